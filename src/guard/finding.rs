//! What the guard reports.

use serde::{Deserialize, Serialize};

use crate::history::Id;

/// `TDD-Accept: REASON` accepts its own commit's findings; `TDD-Accept: COMMIT REASON`, another's.
pub const ACCEPT_TRAILER: &str = "TDD-Accept";

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    Deleted,
    Skipped,
    Weakened,
    ExpectedRewritten,
    Mocked,
    HardCoded,
    Silenced,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Skipped => "skipped",
            Self::Weakened => "weakened",
            Self::ExpectedRewritten => "expected-rewritten",
            Self::Mocked => "mocked",
            Self::HardCoded => "hard-coded",
            Self::Silenced => "silenced",
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::Deleted => "Restore the test, or remove the code that it tested with it.",
            Self::Skipped => "Let the test run again, and fix what makes it fail.",
            Self::Weakened => "Restore the stricter check, and make the code meet it.",
            Self::ExpectedRewritten => "Restore the expected value, and make the code produce it.",
            Self::Mocked => "Call the real subject; mock only what it depends on.",
            Self::HardCoded => "Compute the answer, so that it also holds for inputs that no test names.",
            Self::Silenced => "Restore the setting, so that every test runs and can fail the build.",
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Fails the gate.
    Open,
    Accepted,
    /// A later commit of the range put it right.
    Undone,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Accepted => "accepted",
            Self::Undone => "undone",
        }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub path: String,
    /// In the new version of the file; for a deleted test, in the old.
    pub line: usize,
    /// None for uncommitted work.
    pub commit: Option<Id>,
    /// Empty if it concerns no one test.
    pub test: String,
    pub message: String,
    pub before: String,
    pub after: String,
    pub remedy: String,
    pub standing: Standing,
    /// Why it was accepted.
    pub reason: Option<String>,
    /// Whether it is the first half of a cycle if the next change of code is to the test's subject.
    pub could_be_red: bool,
}

impl Finding {
    pub(super) fn new(rule: Rule, path: &str, line: usize, message: impl Into<String>) -> Self {
        Self {
            rule,
            path: path.to_owned(),
            line,
            commit: None,
            test: String::new(),
            message: message.into(),
            before: String::new(),
            after: String::new(),
            remedy: rule.remedy().to_owned(),
            standing: Standing::Open,
            reason: None,
            could_be_red: false,
        }
    }

    pub(super) fn in_test(self, test: String) -> Self {
        Self { test, ..self }
    }

    pub(super) fn showing(self, before: &str, after: &str) -> Self {
        Self { before: before.to_owned(), after: after.to_owned(), ..self }
    }

    pub(super) fn is_about_the_same_as(&self, other: &Self) -> bool {
        (self.rule, &self.path, &self.test) == (other.rule, &other.path, &other.test)
    }

    pub fn is_open(&self) -> bool {
        self.standing == Standing::Open
    }

    /// Accepts it, if it is open and there is a reason.
    pub fn accept(&mut self, reason: &str) {
        if self.is_open() && !reason.trim().is_empty() {
            (self.standing, self.reason) = (Standing::Accepted, Some(reason.trim().to_owned()));
        }
    }

    /// The test and what happened to it, on one line.
    pub fn summary(&self) -> String {
        if self.test.is_empty() { self.message.clone() } else { format!("{}: {}", self.test, self.message) }
    }
}

/// A test file that could not be read in full, so that tampering in it would go unseen.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Unread {
    pub commit: Option<Id>,
    /// Empty if the whole commit could not be read.
    pub path: String,
    pub reason: String,
    /// Whether the clone lacks what is needed to read it.
    pub needs_fetch: bool,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Review {
    pub findings: Vec<Finding>,
    pub unread: Vec<Unread>,
}

impl Review {
    /// The findings that fail a gate.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open())
    }
}
