//! What a replay shows.

use serde::{Deserialize, Serialize};

use crate::history::Id;

/// From the strongest proof to the weakest.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    RedGreen,
    RedByMissingSymbol,
    Inconclusive,
    NeverRed,
    NeverGreen,
}

impl Outcome {
    pub const ALL: [Self; 5] =
        [Self::RedGreen, Self::RedByMissingSymbol, Self::Inconclusive, Self::NeverRed, Self::NeverGreen];

    pub fn name(self) -> &'static str {
        match self {
            Self::RedGreen => "red-green",
            Self::RedByMissingSymbol => "red-by-missing-symbol",
            Self::Inconclusive => "inconclusive",
            Self::NeverRed => "never-red",
            Self::NeverGreen => "never-green",
        }
    }

    pub fn was_red(self) -> bool {
        self <= Self::RedByMissingSymbol
    }
}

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
    pub command: String,
}

impl Replay {
    pub fn fails_gate(&self) -> bool {
        self.changes_behaviour && self.judgement.outcome >= Outcome::NeverRed
    }
}
