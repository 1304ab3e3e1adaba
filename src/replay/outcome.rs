//! What a replay shows.

use serde::{Deserialize, Serialize};

use crate::audit::Definition;
pub use crate::audit::ReplayOutcome as Outcome;
use crate::history::Id;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Judgement {
    pub outcome: Outcome,
    /// What decided it, in a sentence.
    pub cause: String,
    pub tests: Vec<TestOutcome>,
    /// Some of the work's own tests were skipped, or have no runner, and might have been red.
    #[serde(default)]
    pub partial: bool,
}

impl Judgement {
    pub fn inconclusive(cause: impl Into<String>) -> Self {
        Self { outcome: Outcome::Inconclusive, cause: cause.into(), tests: Vec::new(), partial: false }
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct TestOutcome {
    pub name: String,
    pub path: Option<String>,
    pub outcome: Outcome,
    pub cause: String,
    /// The commit that added or changed it, where that can be told.
    #[serde(default)]
    pub commit: Option<Id>,
    #[serde(default)]
    pub added: bool,
}

/// What came of undoing each changed definition on its own.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Undoing {
    pub unnoticed: Vec<Definition>,
    pub noticed: Vec<Definition>,
    pub untried: Vec<Untried>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Untried {
    #[serde(flatten)]
    pub definition: Definition,
    pub reason: Obstacle,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    OutOfTime,
    DoesNotBuild,
    NoPassingTest,
}

impl Obstacle {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::OutOfTime => "the time ran out; raise --budget",
            Self::DoesNotBuild => "the code does not build or load without it",
            Self::NoPassingTest => "no test passes on the new code",
        }
    }
}

impl Undoing {
    pub fn ran_out_of_time(&self) -> bool {
        self.untried.iter().any(|it| it.reason == Obstacle::OutOfTime)
    }
}

/// The replay of one commit.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Replay {
    pub commit: Id,
    pub subject: String,
    #[serde(flatten)]
    pub judgement: Judgement,
    /// Other commits that hold its tests.
    pub test_commits: Vec<Id>,
    /// It changes behaviour and brings tests for it, so those tests are expected to have been red.
    pub changes_behaviour: bool,
    /// Empty in the store if it was the user's own, which may hold a secret.
    pub command: String,
    #[serde(default)]
    pub test_files: Vec<String>,
    /// Only from `verify --each`.
    #[serde(flatten)]
    pub undoing: Option<Undoing>,
}

impl Replay {
    pub fn is_failure(&self) -> bool {
        self.changes_behaviour && self.judgement.outcome >= Outcome::NeverRed
    }
}
