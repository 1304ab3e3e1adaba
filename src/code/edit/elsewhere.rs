//! What a whole commit takes away and brings, by which moves, renames and sweeps across files are seen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, Side};
use crate::code::diff::RestOfCommit;
use crate::code::lex::{Token, TokenKind};

/// An edit that a commit makes this often is a sweep.
const SWEEP: u32 = 3;

#[derive(Default)]
pub struct Elsewhere {
    /// The hashes of the lines that it removes.
    pub(super) source_lines: FxHashSet<u32>,
    pub(super) test_lines: FxHashSet<u32>,
    pub(super) gained_lines: FxHashSet<u32>,
    pub(super) literals: FxHashSet<u32>,
    /// The names and values of the lines that it removes.
    pub(super) lost_words: FxHashSet<u32>,
    /// Names whose definition was removed or rewritten.
    pub(super) undefined: FxHashSet<u32>,
    /// Names whose definition was added or rewritten, in a file that existed before.
    defined: FxHashSet<u32>,
    /// Of the source files that it touches.
    pub(super) files_with_new_code: usize,
    pub(super) files_without_new_code: usize,
    /// Whether it adds test cases to a file that had some.
    pub(super) has_new_cases: bool,
    /// How many hunks make each edit.
    edits: FxHashMap<u32, u32>,
    bypasses: FxHashSet<String>,
}

/// For each hunk, a sum over the tokens that it gains and loses. Equal edits have equal sums.
fn edit_sums(removed: &Side, added: &Side) -> impl Iterator<Item = u32> + use<> {
    let mut sums: FxHashMap<u32, u32> = FxHashMap::default();
    for (side, sign) in [(removed, u32::MAX), (added, 1)] {
        for line in &side.lines {
            let sum = sums.entry(line.hunk).or_default();
            *sum = side
                .all
                .tokens(line)
                .iter()
                .fold(*sum, |sum, it| sum.wrapping_add(it.hash.wrapping_mul(sign)));
        }
    }
    sums.into_values().filter(|sum| *sum != 0)
}

impl Elsewhere {
    pub fn note(&mut self, draft: &Draft) {
        let (removed, added) = draft.sides(false);
        let (gone, came) = (removed.minus(&added), added.minus(&removed));
        if !came.code().lines.is_empty() {
            self.files_with_new_code += 1;
        } else if !removed.lines.is_empty() || !added.lines.is_empty() {
            self.files_without_new_code += 1;
        }
        self.source_lines.extend(gone.lines.iter().map(|line| line.hash));
        self.gained_lines.extend(came.lines.iter().map(|line| line.hash));
        self.literals.extend(removed.tokens().filter(|token| token.is_literal()).map(|token| token.hash));
        let is_word = |token: &&Token| token.kind == TokenKind::Name || token.is_literal();
        self.lost_words.extend(gone.tokens().filter(is_word).map(|token| token.hash));
        let definitions =
            |side: &Side| side.lines.iter().filter_map(|line| Some(line.defines?.1.hash)).collect::<Vec<_>>();
        self.undefined.extend(definitions(&gone));
        self.defined.extend(definitions(&came));
        edit_sums(&gone.code(), &came.code()).for_each(|sum| *self.edits.entry(sum).or_default() += 1);
        let (removed, added) = draft.sides(true);
        let cases = |side: &Side| side.lines.iter().filter(|line| line.is_case).count();
        self.has_new_cases |= cases(&added) > cases(&removed);
        self.test_lines.extend(removed.minus(&added).lines.iter().map(|line| line.hash));
        self.bypasses.extend(draft.removed.bypasses.iter().cloned());
    }

    /// The share of an edit's hunks that are part of a sweep.
    pub(super) fn repeated(&self, gone: &Side, came: &Side) -> f32 {
        let counts: Vec<u32> =
            edit_sums(gone, came).map(|sum| self.edits.get(&sum).copied().unwrap_or(1)).collect();
        counts.iter().filter(|count| **count >= SWEEP).count() as f32 / counts.len().max(1) as f32
    }
}

impl RestOfCommit for Elsewhere {
    fn renames(&self, old: u32, new: u32) -> bool {
        self.undefines(old) && self.defined.contains(&new)
    }

    fn redefines(&self, name: u32) -> bool {
        self.undefined.contains(&name) && self.defined.contains(&name)
    }

    fn undefines(&self, name: u32) -> bool {
        self.undefined.contains(&name) && !self.defined.contains(&name)
    }
}

impl Draft<'_> {
    /// The reason of a `tdd-bypass:` comment that this edit adds.
    pub fn bypass(&self, elsewhere: &Elsewhere) -> Option<&String> {
        self.bypasses(elsewhere).next()
    }

    /// The reasons of all such comments.
    pub fn bypasses(&self, elsewhere: &Elsewhere) -> impl Iterator<Item = &String> {
        self.added.bypasses.iter().filter(|reason| !elsewhere.bypasses.contains(*reason))
    }
}
