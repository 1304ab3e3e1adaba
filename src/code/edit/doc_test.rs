//! Tests that live in documentation comments.

use std::ops::Range;

use super::doc_examples::examples;
use super::draft::{Draft, mentions};
use super::{EditContent, TestEdit};
use crate::code::{Bag, words};

const MAX_NAMES: usize = 100;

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
