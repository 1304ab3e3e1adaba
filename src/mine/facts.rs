//! What one commit did. Facts never change, so they can be cached.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Ticket;
use crate::code::{Bag, Exemption, FileName, Intent, Shape, SourceEdit, TestEdit};
use crate::history::Id;
use crate::project::{Answer, Budget, Project, Reach};

/// Calls are followed from commits with at most this many tests, and this far.
const MAX_FOLLOWED_TESTS: usize = 3;
const FOLLOWED: Budget = Budget { files: 16, bytes: 24_000 };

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
    /// What its changed cases lead to, where that was worth following.
    pub reach: Option<Box<Reach>>,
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
    /// Whether its changed cases lead to what the change edits.
    pub fn reaches(&self, source: &SourceFile) -> Answer {
        let Some((reach, about)) = self.reach.as_ref().zip(source.edit.about.as_ref()) else {
            return Answer::Unresolved;
        };
        reach.to(&source.name, about.functions.iter().chain(about.defined.iter()))
    }

    /// Whether it alters what the test `earlier` expected.
    pub fn rewrites(&self, earlier: &TestFile) -> bool {
        self.path == earlier.path && self.edit.rewrites(&earlier.edit)
    }

    fn is_worth_following(&self) -> bool {
        self.kind == TestKind::Cases
            && self.edit.demands_more()
            && self.name.family != 0
            && self.edit.file_bytes < FOLLOWED.bytes / 2
    }

    /// Whether it is named after the source, imports it, or uses what changes in it.
    fn mentions(&self, source: &SourceFile) -> bool {
        let (subject, used) = (source.name.subject, &self.edit.used);
        self.name.subject == subject
            || self.edit.content.imports.has(subject)
            || source
                .edit
                .about
                .as_ref()
                .is_some_and(|about| used.meets(&about.functions) || used.meets(&about.defined))
    }

    /// Whether it imports or uses something that has its own file's name.
    pub fn names_its_subject(&self) -> bool {
        self.edit.content.imports.has(self.name.subject) || self.edit.used.has(self.name.subject)
    }
}

impl CommitFacts {
    /// Following calls is slow, so it is done only for tests that stand alone, or beside a few changes
    /// that they do not mention.
    pub(super) fn needs_reach(&self) -> bool {
        let changes = || self.sources.iter().filter(|source| source.edit.shape == Shape::Behaviour);
        let is_unmentioned = |source: &SourceFile| !self.tests.iter().any(|test| test.mentions(source));
        self.tests.len() <= MAX_FOLLOWED_TESTS
            && self.tests.iter().any(TestFile::is_worth_following)
            && (changes().next().is_none()
                || (changes().count() <= MAX_FOLLOWED_TESTS && changes().any(is_unmentioned)))
    }

    /// `project` must show this commit.
    pub(super) fn add_reach(&mut self, project: &Project) {
        for test in self.tests.iter_mut().filter(|test| test.is_worth_following()) {
            test.reach = Some(project.reach(&test.path, &test.edit.used, FOLLOWED).into());
        }
    }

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
