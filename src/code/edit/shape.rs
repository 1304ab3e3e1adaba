//! Decides from the diff whether an edit to production code changes behaviour.

use serde::{Deserialize, Serialize};

use super::behaviour::{self, Signals};
use super::draft::{Draft, Side};
use super::elsewhere::Elsewhere;
use super::exemption::Exemption;
use super::kind::ChangeKind;
use super::rewrite::Rewrite;
use super::{certain, plain};
use crate::code::Intent;
use crate::code::lex::{Class, Token, TokenKind};
use crate::model::Behaviour;

/// Log-odds beyond doubt.
const CERTAIN: f32 = 6.0;
/// Imports that change in more files than this follow something that moved.
const MAX_REDIRECTED_FILES: usize = 5;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Shape {
    /// Certainly no change of behaviour.
    Exempt(Exemption),
    /// Exempt unless a test shows otherwise.
    Likely(Exemption),
    Behaviour,
    /// Its contents are missing.
    Unknown,
}

pub(super) struct Reading {
    pub shape: Shape,
    pub kind: ChangeKind,
    /// The log-odds that it changes behaviour, and what they come from.
    pub odds: f32,
    pub signals: Signals,
}

impl Reading {
    fn exempt(exemption: Exemption) -> Self {
        Self { shape: Shape::Exempt(exemption), kind: ChangeKind::Logic, odds: -CERTAIN, signals: Vec::new() }
    }
}

pub(super) fn read(draft: &Draft, path: &str, commit: &Elsewhere, intent: Intent) -> Reading {
    if draft.is_moved {
        return Reading::exempt(Exemption::Moved);
    }
    let (all_removed, all_added) = draft.sides(false);
    let (removed, added) = (all_removed.code(), all_added.code());
    let has_same_words = removed.reads_like(&added);
    if !has_same_words && draft.dialect.language.declaration_files.iter().any(|ending| path.ends_with(ending))
    {
        return Reading::exempt(Exemption::Declarations);
    }
    let rewrite = Rewrite::new(&removed, &added, commit);
    if let Some(exemption) =
        (!has_same_words).then(|| certain::exemption(path, &removed, &added, &rewrite)).flatten()
    {
        return Reading::exempt(exemption);
    }
    let mut edits = match has_same_words && certain::has_same_text(&all_removed, &all_added) {
        true => Some(Vec::new()),
        false => draft.syntax_edits(&rewrite, has_same_words),
    };
    let mut guess = guessed_exemption(&rewrite);
    if has_same_words && edits.as_ref().is_none_or(|edits| *edits == [Behaviour::Misread]) {
        (edits, guess) =
            (Some(vec![Behaviour::Restructured]), certain::cosmetic(draft, &all_removed, &all_added));
    }
    if let Some(edits) = edits.as_mut().filter(|edits| edits.is_empty()) {
        // An import that comes alone with a new test was missing.
        let is_missing =
            commit.has_new_cases && commit.files_without_new_code == 1 && commit.files_with_new_code == 0;
        let added_import = is_missing
            && all_removed.lines.is_empty()
            && all_added.lines.iter().any(|it| it.class == Class::Import);
        let missing = added_import.then_some(Behaviour::PartAdded);
        let Some(edit) = redirected_import(&all_removed, &all_added, commit).or(missing) else {
            return Reading::exempt(certain::cosmetic(draft, &all_removed, &all_added));
        };
        edits.push(edit);
        guess = Exemption::Imports;
    }
    let signals = behaviour::signals(&rewrite, edits.as_deref(), path, intent);
    let odds = plain::odds(&signals);
    Reading {
        shape: if odds > 0.0 { Shape::Behaviour } else { Shape::Likely(guess) },
        kind: ChangeKind::of(path, edits.as_deref(), &rewrite.gone, &rewrite.came),
        odds,
        signals,
    }
}

/// What the edit would be, if it changes no behaviour.
fn guessed_exemption(Rewrite { gone, came, lost, gained, .. }: &Rewrite) -> Exemption {
    let only_declares = came.lines.iter().chain(&gone.lines).all(certain::holds_no_logic);
    match () {
        () if gone.lines.is_empty() && came.lines.is_empty() => Exemption::Refactor,
        () if came.lines.is_empty() || (gained.is_empty() && !lost.is_empty()) => Exemption::Removal,
        () if only_declares && !came.tokens().any(Token::is_literal) => Exemption::Fields,
        () => Exemption::Refactor,
    }
}

/// The edit, if a name that the code goes on using is imported from somewhere else.
fn redirected_import(removed: &Side, added: &Side, commit: &Elsewhere) -> Option<Behaviour> {
    let imports = |side: &Side| -> Vec<Token> {
        side.only(|line| line.class == Class::Import)
            .tokens()
            .filter(|it| it.kind != TokenKind::Symbol)
            .copied()
            .collect()
    };
    let (before, after) = (imports(removed), imports(added));
    let is_in = |list: &[Token], token: &Token| list.iter().take(200).any(|other| other.hash == token.hash);
    let has_news = |list: &[Token], other: &[Token]| list.iter().take(200).any(|token| !is_in(other, token));
    let rebinds =
        |three: &[Token]| three[1].is("as") && !is_in(&before, &three[0]) && is_in(&before, &three[2]);
    let is_sweep = commit.files_with_new_code + commit.files_without_new_code > MAX_REDIRECTED_FILES;
    (!is_sweep && has_news(&before, &after) && has_news(&after, &before)).then(|| {
        match after.windows(3).take(200).any(rebinds) {
            true => Behaviour::ImportRebound,
            false => Behaviour::ImportRedirected,
        }
    })
}
