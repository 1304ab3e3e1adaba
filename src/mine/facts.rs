//! What one commit did. Facts never change, so they can be cached.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Ticket;
use crate::code::{Bag, Exemption, FileName, Intent, Shape, SourceEdit, TestEdit};
use crate::history::Id;

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct CommitFacts {
    pub sources: Vec<SourceFile>,
    /// Only edits that are more than cosmetic.
    pub tests: Vec<TestFile>,
    /// Whether it touches a test file at all.
    pub touches_tests: bool,
    /// Whether a test's contents were missing.
    pub has_unread_test: bool,
    /// The reason given by a comment that it adds.
    pub bypass: Option<String>,
    pub intent: Intent,
    pub subject_words: Bag,
    pub ticket: Option<Ticket>,
    /// The commit whose production code it undoes.
    pub reverts: Option<Id>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct SourceFile {
    pub path: Arc<str>,
    pub name: Arc<FileName>,
    pub is_new: bool,
    pub edit: SourceEdit,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct TestFile {
    pub path: Arc<str>,
    pub name: Arc<FileName>,
    pub kind: TestKind,
    pub edit: TestEdit,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum TestKind {
    Cases,
    /// Tests inside a source file.
    Inline,
    /// Helpers and fixtures.
    Support,
    /// Input or recorded output.
    Data,
}

impl SourceFile {
    /// Whether a test could decide its verdict.
    pub fn is_open(&self) -> bool {
        matches!(self.edit.shape, Shape::Behaviour | Shape::Likely(_))
    }
}

impl TestFile {
    /// Whether it imports or uses something that has its own file's name.
    pub fn names_its_subject(&self) -> bool {
        self.edit.content.imports.has(self.name.subject) || self.edit.used.has(self.name.subject)
    }
}

impl CommitFacts {
    pub fn changes_behaviour(&self) -> bool {
        self.sources.iter().any(|source| source.edit.shape == Shape::Behaviour)
    }

    pub fn sets_a_version(&self) -> bool {
        self.sources.iter().any(|source| source.edit.shape == Shape::Exempt(Exemption::Version))
    }

    /// Whether any of it is more than certainly exempt.
    pub fn has_substance(&self) -> bool {
        !self.tests.is_empty() || self.sources.iter().any(SourceFile::is_open)
    }

    pub fn is_complete(&self) -> bool {
        !self.has_unread_test && self.sources.iter().all(|source| source.edit.shape != Shape::Unknown)
    }
}
