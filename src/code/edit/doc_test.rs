//! Tests that live in documentation comments.

use std::ops::Range;

use bstr::ByteSlice;

use super::draft::{Draft, mentions};
use super::{EditContent, TestEdit};
use crate::code::{Bag, words};
use crate::config::DocTests;

const MAX_NAMES: usize = 100;

fn examples<'a>(marks: &DocTests, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    text.lines().filter_map(|line| {
        let line = line.trim_ascii();
        marks.openings.iter().find_map(|opening| line.strip_prefix(opening.as_bytes()))
    })
}

/// Whether the new side of a hunk has more checks in its documentation than the old.
pub(super) fn gains_checks(marks: &DocTests, old: &[u8], new: &[u8]) -> bool {
    let is_check = |line: &&[u8]| line.contains_str(&marks.check) && line.contains(&b'(');
    let checks = |text| examples(marks, text).filter(is_check).count();
    new.contains_str(&marks.check) && checks(new) > checks(old)
}

impl Draft<'_> {
    /// The examples with checks that the edit adds to the documentation.
    pub fn doc_test_edit(&self) -> Option<TestEdit> {
        let marks = self.dialect.language.doc_tests.as_ref().filter(|_| !self.doc_tests.is_empty())?;
        let lines = |range: &Range<usize>| examples(marks, &self.new[range.clone()]);
        let code = self.doc_tests.iter().flat_map(lines).filter(|line| line.contains(&b'('));
        let names: Vec<&[u8]> =
            code.flat_map(words::names).filter(|name| name.len() > 2).take(MAX_NAMES).collect();
        let used: Bag = names.iter().copied().map(words::name_key).collect();
        let content = EditContent {
            names: used.clone(),
            fresh: names
                .iter()
                .copied()
                .filter(|name| !mentions(&self.old, name))
                .map(words::name_key)
                .collect(),
            words: names.iter().copied().flat_map(words::telling).collect(),
            ..EditContent::default()
        };
        Some(TestEdit { content, used, adds_cases: true, adds_checks: true, ..TestEdit::default() })
    }
}
