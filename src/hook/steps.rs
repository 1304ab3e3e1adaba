//! The steps that an agent declares, each with a reason: a refactoring, a mended test, a pause.

use anyhow::{Result, ensure};

use super::journal::{Entry, Kind};
use super::outside::Author;
use super::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclaredStep {
    Refactor,
    Mend,
    Pause,
}

impl DeclaredStep {
    pub const ALL: [Self; 3] = [Self::Refactor, Self::Mend, Self::Pause];

    pub fn mark(self) -> &'static str {
        match self {
            Self::Refactor => "tdd-refactor:",
            Self::Mend => "tdd-mend:",
            Self::Pause => "tdd-pause:",
        }
    }

    /// The reason in a text such as `tdd-pause: REASON`.
    pub fn reason_in(self, text: &str) -> Option<&str> {
        let decoration = |c: char| c.is_whitespace() || "`*".contains(c);
        let reason = text.trim_matches(decoration).strip_prefix(self.mark())?.trim_matches(decoration);
        Some(reason).filter(|it| !["", "REASON"].contains(it))
    }
}

impl Workspace<'_> {
    /// Records the step, or says why it cannot be taken now.
    pub fn declare(&self, step: DeclaredStep, reason: &str) -> Result<Option<String>> {
        ensure!(!reason.trim().is_empty(), "give a reason, which the user will read");
        let entry = |kind| Entry::new(kind, "").because(reason.trim());
        match step {
            DeclaredStep::Pause => self.journal.record(entry(Kind::Pause))?,
            DeclaredStep::Mend => self.journal.record(entry(Kind::Mend))?,
            DeclaredStep::Refactor => {
                self.catch_up(Author::Agent)?;
                let suite = self.run_suite()?;
                if let Some(failure) = suite.failure() {
                    return Ok(Some(format!("a refactoring starts from passing tests. {failure}")));
                }
                if suite.run.cases.is_empty() {
                    return Ok(Some("a refactoring starts from passing tests, and no test ran.".into()));
                }
                self.note_passes(&suite)?;
                self.mark(entry(Kind::Refactor))?;
            }
        }
        Ok(None)
    }

    /// The reason for the refactoring that is under way. It lasts until a stop, a commit or a change to a test.
    pub(super) fn refactoring(&self) -> Result<Option<String>> {
        let entries = self.journal.recent()?;
        let bounds = |it: &&Entry| {
            matches!(it.kind, Kind::Refactor | Kind::Refactored)
                || (it.kind.begins_work() && it.snapshot.is_some())
        };
        let Some(start) = entries.iter().rfind(bounds).filter(|it| it.kind == Kind::Refactor) else {
            return Ok(None);
        };
        let Some(then) = self.snapshot_of(start) else { return Ok(None) };
        let is_touched =
            self.since(&then)?.files.iter().any(|file| self.touches_tests(&file.version(), file.role));
        Ok((!is_touched).then(|| start.reason.clone()))
    }

    /// Ends any refactoring, or says why it cannot end yet.
    pub(super) fn end_refactoring(&self) -> Result<Option<String>> {
        let Some(reason) = self.refactoring()? else { return Ok(None) };
        if let Some(failure) = self.run_suite()?.failure() {
            return Ok(Some(format!(
                "the refactoring ({reason}) must leave the tests passing as they are; fix the code first. {failure}"
            )));
        }
        self.journal.record(Entry::new(Kind::Refactored, "").because(&reason))?;
        Ok(None)
    }
}
