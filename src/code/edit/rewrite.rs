//! The part of an edit that really differs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Side, mentions};
use super::elsewhere::Elsewhere;
use crate::code::lex::{Token, TokenKind, find};
use crate::code::words;

pub(super) struct Rewrite<'a> {
    pub gone: Side<'a>,
    /// Without the lines that the commit takes from another place.
    pub came: Side<'a>,
    /// The tokens of each side that the other does not have, one for one.
    pub lost: Vec<&'a Token>,
    pub gained: Vec<&'a Token>,
    /// The share of the added lines that the commit takes from another place.
    pub moved: f32,
    /// Some of the file's own lines move too.
    pub is_shuffled: bool,
    /// The share of its hunks that the commit makes many times over.
    pub repeated: f32,
    pub commit: &'a Elsewhere,
}

impl<'a> Rewrite<'a> {
    pub fn new(removed: &Side<'a>, added: &Side<'a>, commit: &'a Elsewhere) -> Self {
        let (gone, came) = (removed.minus(added), added.minus(removed));
        let own: FxHashSet<u32> = gone.lines.iter().map(|line| line.hash).collect();
        let unmoved = came.only(|line| !commit.source_lines.contains(&line.hash) || own.contains(&line.hash));
        Self {
            lost: surplus(&gone, &unmoved),
            gained: surplus(&unmoved, &gone),
            moved: (came.lines.len() - unmoved.lines.len()) as f32 / came.lines.len().max(1) as f32,
            is_shuffled: gone.lines.len() < removed.lines.len(),
            repeated: commit.repeated(&gone, &came),
            gone,
            came: unmoved,
            commit,
        }
    }

    /// Whether it gains or loses a name with one of these keys.
    pub fn has_any_name(&self, keys: &[u32]) -> bool {
        let is_in = |tokens: &[&Token], side: &Side| {
            let names = tokens.iter().take(100).filter(|token| !token.is_literal());
            names.map(|name| words::name_key(name.text(side.text))).any(|key| keys.contains(&key))
        };
        is_in(&self.gained, &self.came) || is_in(&self.lost, &self.gone)
    }

    pub fn new_functions(&self) -> impl Iterator<Item = Token> {
        functions(&self.came).filter(|name| !mentions(self.gone.text, name.text(self.came.text)))
    }

    /// The strings and numbers that appear, and that the code did not hold in any form.
    pub fn new_values(&self) -> Vec<&Token> {
        let Self { gone, came, commit, .. } = self;
        let only_values_change = self.gained.iter().chain(&self.lost).all(|token| token.is_literal());
        let mut old_words: Option<FxHashSet<u32>> = None;
        let mut is_new = |token: &Token| {
            let text = token.text(came.text);
            if commit.literals.contains(&token.hash)
                || token.kind == TokenKind::Constant
                || matches!(text, b"0" | b"1" | b"")
            {
                return false;
            }
            // Another way to format the same message keeps its words.
            if token.kind != TokenKind::Text || ["{", "%", "$"].iter().all(|mark| find(text, mark).is_none())
            {
                return true;
            }
            let known = old_words.get_or_insert_with(|| {
                gone.tokens().flat_map(|old| words::parts(old.text(gone.text))).map(words::stem).collect()
            });
            words::parts(text).any(|word| word.len() > 2 && !known.contains(&words::stem(word)))
        };
        let values = self.gained.iter().copied().filter(|token| token.is_literal());
        values.filter(|token| only_values_change || is_new(token)).take(10).collect()
    }
}

pub(super) fn count(tokens: &[&Token], kind: TokenKind) -> usize {
    tokens.iter().filter(|token| token.kind == kind).count()
}

/// The first of the functions whose headings are among the lines.
pub(super) fn functions(side: &Side) -> impl Iterator<Item = Token> {
    side.lines.iter().filter_map(|line| line.defined_function()).take(50)
}

fn surplus<'a>(side: &Side<'a>, other: &Side) -> Vec<&'a Token> {
    let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
    other.tokens().for_each(|token| *counts.entry(token.hash).or_default() += 1);
    side.tokens()
        .filter(|token| {
            counts.get_mut(&token.hash).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        })
        .collect()
}
