//! Asks the syntax diff about a draft's changed lines of code.

use super::draft::{Draft, Side};
use super::elsewhere::Elsewhere;
use super::rewrite::Rewrite;
use crate::code::component;
use crate::code::diff::{self, FileVersion};
use crate::code::lex::{Class, Line};
use crate::model::Behaviour;

/// tree-sitter reads a few megabytes a second, so an edit is parsed only where its tree can move the verdict.
/// On the labelled work, these limits cost no accuracy.
struct ParseLimits {
    /// Gained and lost, not counting those that only move.
    tokens: usize,
    bytes: usize,
}

impl ParseLimits {
    fn of(commit: &Elsewhere, may_be_formatting: bool) -> Option<Self> {
        let (tokens, bytes) = match (commit.files_with_new_code, commit.has_new_cases) {
            // Only the tree can prove that nothing but formatting changes.
            (..=3, _) if may_be_formatting => (0, 20_000),
            _ if may_be_formatting => (0, 1000),
            (..=1, false) => (48, 3000),
            (..=3, false) => (20, 1500),
            (..=2, true) | (..=6, false) => (8, 800),
            _ => return None,
        };
        Some(Self { tokens, bytes })
    }
}

impl Draft<'_> {
    /// The kinds of edit that it makes; empty if the trees are equal. None if it was not compared.
    pub(super) fn syntax_edits(&self, rewrite: &Rewrite, may_be_formatting: bool) -> Option<Vec<Behaviour>> {
        let limits = ParseLimits::of(rewrite.commit, may_be_formatting)?;
        let (removed, added) = self.sides(false);
        let is_code = |line: &Line| !matches!(line.class, Class::Import | Class::Declaration);
        let (removed, added) = (removed.only(is_code), added.only(is_code));
        let tokens = if may_be_formatting { 0 } else { rewrite.gained.len() + rewrite.lost.len() };
        let bytes: usize = removed.lines.iter().chain(&added.lines).map(|line| line.bytes.len()).sum();
        if self.old.is_empty() || tokens > limits.tokens || bytes * 3 > limits.bytes * 2 {
            return None;
        }
        let (old, new) = (self.version(&removed), self.version(&added));
        let mut edits = diff::edits(self.dialect, [&old, &new], &self.hunks, rewrite.commit, limits.bytes)?;
        let (gone, came) = (markup(&removed, &old), markup(&added, &new));
        if !gone.reads_like(&came) {
            let is_logic = !directives(&gone).reads_like(&directives(&came));
            edits.push(if is_logic { Behaviour::ConditionChanged } else { Behaviour::MarkupChanged });
        }
        Some(edits)
    }

    fn version<'a>(&self, side: &Side<'a>) -> FileVersion<'a> {
        let code = if self.dialect.is_component { component::script(side.text) } else { 0..side.text.len() };
        let starts = side.lines.iter().map(|line| line.bytes.start as usize);
        FileVersion { text: side.text, changed: starts.filter(|start| code.contains(start)).collect(), code }
    }
}

fn directives<'a>(side: &Side<'a>) -> Side<'a> {
    side.only(|line| component::has_directive(side.text_of(line)))
}

/// The changed lines of a component that lie outside its script.
fn markup<'a>(side: &Side<'a>, version: &FileVersion) -> Side<'a> {
    side.only(|line| !version.code.contains(&(line.bytes.start as usize)))
}
