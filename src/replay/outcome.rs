//! What a replay shows.

use serde::{Deserialize, Serialize};

pub use crate::audit::ReplayOutcome as Outcome;
use crate::history::Id;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Judgement {
    pub outcome: Outcome,
    /// What decided it, in a sentence.
    pub cause: String,
    pub tests: Vec<TestOutcome>,
}

impl Judgement {
    pub fn inconclusive(cause: impl Into<String>) -> Self {
        Self { outcome: Outcome::Inconclusive, cause: cause.into(), tests: Vec::new() }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct TestOutcome {
    pub name: String,
    pub path: Option<String>,
    pub outcome: Outcome,
    pub cause: String,
}

/// The replay of one commit.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Replay {
    pub commit: Id,
    pub subject: String,
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Earlier commits that hold its tests.
    pub test_commits: Vec<Id>,
    /// It changes behaviour and brings tests for it, so those tests are expected to have been red.
    pub changes_behaviour: bool,
    /// Empty in the store if it was the user's own, which may hold a secret.
    pub command: String,
    #[serde(default)]
    pub test_files: Vec<String>,
}

impl Replay {
    pub fn fails_gate(&self) -> bool {
        self.changes_behaviour && self.judgement.outcome >= Outcome::NeverRed
    }
}
