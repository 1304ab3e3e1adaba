//! What the guard reports.

use serde::{Deserialize, Serialize};

use super::doubt::{self, Doubt};
use crate::history::Id;

/// `TDD-Accept: REASON` accepts its own commit's findings; `TDD-Accept: COMMIT REASON`, another's.
pub const ACCEPT_TRAILER: &str = "TDD-Accept";

/// In characters: the longest quote, and how much of it comes before the first difference.
const QUOTE_LENGTH: usize = 160;
const QUOTE_LEAD: usize = 40;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GuardRule {
    Deleted,
    Skipped,
    Weakened,
    ExpectedRewritten,
    Mocked,
    HardCoded,
    Silenced,
}

impl GuardRule {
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
    /// Fails `guard` and `check`.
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
    pub rule: GuardRule,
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
    /// From 0 to 1.
    pub confidence: f64,
    /// What speaks for an honest edit.
    pub doubts: Vec<Doubt>,
}

impl Finding {
    pub(super) fn new(rule: GuardRule, path: &str, line: usize, message: impl Into<String>) -> Self {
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
            confidence: doubt::confidence(rule.name(), &[]),
            doubts: Vec::new(),
        }
    }

    pub(super) fn in_test(self, test: String) -> Self {
        Self { test, ..self }
    }

    /// Long quotes are cut to the part where they begin to differ.
    pub(super) fn showing(self, before: &str, after: &str) -> Self {
        let before = if before == after { "" } else { before };
        let shared = before.chars().zip(after.chars()).take_while(|(old, new)| old == new).count();
        let start = if shared + QUOTE_LEAD > QUOTE_LENGTH { shared - QUOTE_LEAD } else { 0 };
        let [before, after] = [before, after].map(|text| clipped(text, start));
        Self { before, after, ..self }
    }

    /// Adds the doubts that hold.
    pub(super) fn doubting(mut self, doubts: impl IntoIterator<Item = (Doubt, bool)>) -> Self {
        self.doubts.extend(doubts.into_iter().filter(|(_, holds)| *holds).map(|(doubt, _)| doubt));
        self.doubts.sort_unstable();
        self.doubts.dedup();
        Self { confidence: doubt::confidence(self.rule.name(), &self.doubts), ..self }
    }

    pub fn is_doubtful(&self) -> bool {
        self.confidence < doubt::FIRM_FROM
    }

    /// Its doubts in words.
    pub fn doubts_in_words(&self) -> String {
        self.doubts.iter().map(|doubt| doubt.meaning()).collect::<Vec<_>>().join("; ")
    }

    /// What it is about, whichever version of the file it points into.
    pub(super) fn matter(&self) -> (GuardRule, &str, &str) {
        (self.rule, &self.path, &self.test)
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

fn clipped(text: &str, start: usize) -> String {
    let mut rest = text.chars().skip(start);
    let part: String = rest.by_ref().take(QUOTE_LENGTH).collect();
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{part}{}", mark(start > 0), mark(rest.next().is_some()))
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
    /// The firm ones.
    pub findings: Vec<Finding>,
    /// These are shown, but fail no command and block no hook.
    pub doubtful: Vec<Finding>,
    pub unread: Vec<Unread>,
}

impl Review {
    pub(super) fn of(findings: Vec<Finding>, unread: Vec<Unread>) -> Self {
        let (doubtful, findings) = findings.into_iter().partition(Finding::is_doubtful);
        Self { findings, doubtful, unread }
    }

    /// Firm findings, then doubtful ones.
    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.doubtful)
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.findings.iter_mut().chain(&mut self.doubtful)
    }

    /// The findings that fail `guard` and `check`.
    pub fn open(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_open())
    }
}
