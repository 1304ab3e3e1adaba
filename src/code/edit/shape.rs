//! Decides from the diff whether an edit to production code can change behaviour.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::behaviour;
use super::draft::{Draft, Elsewhere, Side, mentions};
use super::rewrite::Rewrite;
use crate::code::lex::{Class, Kind, Line, Token};
use crate::code::{Intent, words};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exemption {
    Comments,
    Formatting,
    Imports,
    Declarations,
    Rename,
    Moved,
    Version,
    Stub,
    Revert,
    /// A cherry-pick, or any other copy of an earlier change.
    Repeat,
    Removal,
    Fields,
    Refactor,
}

impl Exemption {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Comments => "only comments or documentation change",
            Self::Formatting => "only layout, quotes or modifiers change",
            Self::Imports => "only imports change",
            Self::Declarations => "only types or annotations change",
            Self::Rename => "things are only renamed",
            Self::Moved => "code only moves",
            Self::Version => "only a version number changes",
            Self::Stub => "it only adds signatures or empty stubs",
            Self::Revert => "it undoes an earlier commit",
            Self::Repeat => "it repeats an earlier commit, which is the one judged",
            Self::Removal => "it only removes code, and no test belongs to that",
            Self::Fields => "it only declares fields, and no test belongs to them",
            Self::Refactor => "it looks like a restructuring, and no test belongs to it",
        }
    }
}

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

/// Three numbers with dots between them. An address has four.
static RELEASE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[^.0-9][0-9]+\.[0-9]+\.[0-9]+[^.0-9]").expect("the pattern is valid"));

/// Log-odds beyond doubt.
pub(super) const CERTAIN: f32 = 4.0;

/// The edit's shape, and the log-odds that it changes behaviour.
pub(super) fn of(draft: &Draft, path: &str, elsewhere: &Elsewhere, intent: Intent) -> (Shape, f32) {
    let exempt = |exemption| (Shape::Exempt(exemption), -CERTAIN);
    let behaviour = (Shape::Behaviour, behaviour::PLAIN);
    let (all_removed, all_added) = draft.sides(false);
    let (removed, added) = (all_removed.code(), all_added.code());
    if removed.reads_like(&added) {
        let is_regrouped = regrouped(&all_removed, &all_added);
        return if is_regrouped { behaviour } else { exempt(cosmetic(draft, &all_removed, &all_added)) };
    }
    if draft.dialect.language.declaration_files.iter().any(|ending| path.ends_with(ending)) {
        return exempt(Exemption::Declarations);
    }
    let (gone, came) = (removed.minus(&added), added.minus(&removed));
    if gone.lines.is_empty() && came.lines.is_empty() {
        let is_reordered = reorders_statements(&removed, &added) && !intent.refactors;
        return if is_reordered { behaviour } else { exempt(Exemption::Moved) };
    }
    if gone.reads_like(&came) {
        return exempt(Exemption::Moved);
    }
    if is_version(path, &gone, &came) {
        return exempt(Exemption::Version);
    }
    if is_rename(&removed, &added, elsewhere) || is_rename(&gone, &came, elsewhere) {
        return exempt(Exemption::Rename);
    }
    let own: FxHashSet<u32> = gone.lines.iter().map(|line| line.hash).collect();
    let unmoved = came.only(|line| !elsewhere.source_lines.contains(&line.hash) || own.contains(&line.hash));
    let holds_no_logic = |line: &&Line| matches!(line.class, Class::Heading | Class::Field);
    let moved = (came.lines.len() - unmoved.lines.len()) as f32 / came.lines.len().max(1) as f32;
    if moved > 0.5 && came.lines.len() > 2 && unmoved.lines.iter().all(holds_no_logic) {
        return exempt(Exemption::Moved);
    }
    if gone.lines.is_empty() && is_stub(&came) {
        return exempt(Exemption::Stub);
    }
    let only_declares =
        came.lines.iter().chain(&gone.lines).all(holds_no_logic) && !came.tokens().any(Token::is_literal);
    let is_shuffled = gone.lines.len() < removed.lines.len();
    let rewrite = Rewrite::new(gone, unmoved, moved, is_shuffled, elsewhere);
    let odds = behaviour::odds(&rewrite, intent);
    let shape = match odds > 0.0 {
        _ if came.lines.is_empty() => Shape::Likely(Exemption::Removal),
        _ if only_declares => Shape::Likely(Exemption::Fields),
        true => Shape::Behaviour,
        false if rewrite.gained.is_empty() && !rewrite.lost.is_empty() => Shape::Likely(Exemption::Removal),
        false => Shape::Likely(Exemption::Refactor),
    };
    (shape, odds)
}

/// Why an edit that leaves every significant token of the code alone is exempt.
fn cosmetic(draft: &Draft, removed: &Side, added: &Side) -> Exemption {
    let differs =
        |class| !removed.only(|line| line.class == class).reads_like(&added.only(|line| line.class == class));
    let hints = |side: &Side| side.lines.iter().filter(|line| line.has_type_hint).count();
    if differs(Class::Declaration) || hints(removed) != hints(added) {
        Exemption::Declarations
    } else if differs(Class::Import) {
        Exemption::Imports
    } else if removed.lines.is_empty()
        && added.lines.is_empty()
        && (draft.removed.has_comments || draft.added.has_comments)
    {
        Exemption::Comments
    } else {
        Exemption::Formatting
    }
}

/// The same tokens, but a bracket has moved or a statement has changed its place.
fn regrouped(removed: &Side, added: &Side) -> bool {
    let brackets = |side: &Side| {
        let (mut found, mut tokens_before) = (Vec::new(), 0);
        for line in side.lines.iter().filter(|line| line.class == Class::Code && !line.has_type_hint) {
            found.extend(side.all.brackets(line).iter().map(|(bracket, at)| (*bracket, tokens_before + at)));
            tokens_before += side.all.tokens(line).len() as u32;
        }
        (found, tokens_before)
    };
    let ((before, old_length), (after, new_length)) = (brackets(removed), brackets(added));
    let same_brackets =
        before.iter().map(|(bracket, _)| bracket).eq(after.iter().map(|(bracket, _)| bracket));
    let (removed, added) = (removed.code(), added.code());
    let pairs = || removed.lines.iter().zip(&added.lines);
    let place = |line: &Line| (line.scope.nesting, line.hunk);
    let relocated = pairs().all(|(old, new)| old.hash == new.hash && old.class == Class::Code)
        && pairs().any(|(old, new)| {
            place(old) != place(new) && old.scope.function.is_some() && !old.is_item && !new.is_item
        });
    // In a sweep of formatting, the diff itself may pair brackets wrongly.
    removed.lines.len() <= 10 && (relocated || (same_brackets && old_length == new_length && before != after))
}

/// With the same lines on both sides: whether some function now runs its statements in another order.
fn reorders_statements(removed: &Side, added: &Side) -> bool {
    let is_statement = |line: &&Line| !line.is_item && line.scope.function.is_some();
    let moves_definitions = added.lines.iter().any(|line| line.class == Class::Heading);
    !moves_definitions && added.lines.iter().chain(&removed.lines).any(is_statement)
}

fn is_version(path: &str, gone: &Side, came: &Side) -> bool {
    let says_version = |text: &[u8]| {
        words::parts(text)
            .any(|part| words::stem(part) == words::stem(b"version") || part.eq_ignore_ascii_case(b"ver"))
    };
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let is_numbered =
        |token: &Token| token.is_literal() && token.text(came.text).iter().take(2).any(u8::is_ascii_digit);
    let is_setting = |line: &&Line| {
        (says_version(came.text_of(line))
            || says_version(file_name.as_bytes())
            || RELEASE.is_match(came.text_of(line)))
            && came
                .all
                .tokens(line)
                .iter()
                .all(|token| token.kind != Kind::Branch && !token.is_any(["<", ">", "<=", ">=", "=="]))
    };
    let shape = |side: &Side| {
        side.tokens().filter(|token| !token.is_literal()).map(|token| token.hash).collect::<Vec<_>>()
    };
    (1..=4).contains(&came.lines.len())
        && shape(gone) == shape(came)
        && came.lines.iter().all(is_setting)
        && (came.tokens().any(is_numbered) || RELEASE.is_match(came.text_of(came.lines[0])))
}

fn is_rename(removed: &Side, added: &Side, elsewhere: &Elsewhere) -> bool {
    let is_local = |old: &Token, new: &Token| {
        let is_member = |token: &Token| {
            let before = &added.text[..token.start as usize];
            let own = [&b"self."[..], b"this.", b"this->"].iter().any(|owner| before.ends_with(owner));
            !own && (before.ends_with(b".") || before.ends_with(b"->") || before.ends_with(b"::"))
        };
        // A name that is bound here stands at least twice; one that stands once is a swap.
        let uses = added.tokens().filter(|token| token.hash == new.hash).count();
        let was_there =
            mentions(removed.text, new.text(added.text)) && mentions(added.text, old.text(removed.text));
        uses > 1
            && !is_member(new)
            && !was_there
            && !added.text[new.end as usize..].starts_with(b"(")
            && !new.text(added.text)[0].is_ascii_uppercase()
    };
    removed.swapped_names(added).is_some_and(|swaps| {
        swaps.len() < 200 && swaps.iter().all(|(old, new)| elsewhere.renames(old, new) || is_local(old, new))
    })
}

/// New signatures, with bodies that only say that there is none yet.
fn is_stub(came: &Side) -> bool {
    let is_new = |function: Token| {
        came.lines.iter().any(|line| line.defines.is_some_and(|(_, name)| name.hash == function.hash))
    };
    let has_stub = came.lines.iter().any(|line| line.class == Class::Stub);
    came.lines.len() < 400
        && came.lines.iter().all(|line| match line.class {
            Class::Heading | Class::Stub => line.scope.function.is_none_or(is_new),
            Class::Field => has_stub,
            _ => false,
        })
}
