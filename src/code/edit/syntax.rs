//! Asks the syntax diff about a draft's changed lines of code.

use super::draft::{Draft, Side};
use super::elsewhere::Elsewhere;
use crate::code::component;
use crate::code::diff::{self, FileVersion};
use crate::code::lex::{Class, Line};
use crate::model::Behaviour;

/// Past this much changed code, an edit is weighed by its tokens alone: tree-sitter reads 8 MB a second.
const MAX_BYTES: usize = 5000;
/// Less is parsed where the tree can hardly move the verdict: beside new tests, in a large commit, or of pure additions.
const MAX_BYTES_IF_MINOR: usize = 1000;
const FEW_FILES: usize = 4;
/// More is allowed where only the tree can prove that nothing but formatting changes.
const MAX_BYTES_TO_PROVE: usize = 20_000;

impl Draft<'_> {
    /// The kinds of edit that it makes; empty if the trees are equal. None if it was not compared.
    pub(super) fn syntax_edits(&self, commit: &Elsewhere, may_be_formatting: bool) -> Option<Vec<Behaviour>> {
        let (removed, added) = self.sides(false);
        let is_code = |line: &Line| !matches!(line.class, Class::Import | Class::Declaration);
        let (removed, added) = (removed.only(is_code), added.only(is_code));
        let is_one_of_many = commit.files_with_new_code > FEW_FILES;
        let max_bytes = match () {
            () if may_be_formatting && !is_one_of_many => MAX_BYTES_TO_PROVE,
            () if commit.has_new_cases || is_one_of_many || removed.lines.is_empty() => MAX_BYTES_IF_MINOR,
            () => MAX_BYTES,
        };
        let size: usize = removed.lines.iter().chain(&added.lines).map(|line| line.bytes.len()).sum();
        if self.old.is_empty() || size * 3 > max_bytes * 2 {
            return None;
        }
        let (old, new) = (self.version(&removed), self.version(&added));
        let mut edits = diff::edits(self.dialect, [&old, &new], &self.hunks, commit, max_bytes)?;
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
