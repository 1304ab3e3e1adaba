//! What replays show about commits.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::history::Id;

/// From the strongest proof to the weakest.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReplayOutcome {
    RedGreen,
    RedByMissingSymbol,
    Inconclusive,
    NeverRed,
    NeverGreen,
}

impl ReplayOutcome {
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

    pub fn meaning(self) -> &'static str {
        match self {
            Self::RedGreen => "a test fails on the old code and passes on the new",
            Self::RedByMissingSymbol => "a test fails on the old code, but only for want of a new name",
            Self::Inconclusive => "the tests could not be compared",
            Self::NeverRed => "its tests pass on the old code too",
            Self::NeverGreen => "its tests fail on the new code",
        }
    }

    pub fn was_red(self) -> bool {
        self <= Self::RedByMissingSymbol
    }
}

/// What the replay of one commit, or of a whole request, found.
#[derive(Clone, Debug)]
pub struct Proof {
    pub outcome: ReplayOutcome,
    pub red_tests: Vec<RedTest>,
    /// Test files whose new tests all pass without the change.
    pub refuted_files: Vec<String>,
    /// The other commits whose tests were run.
    pub test_commits: Vec<Id>,
    /// Definitions that can be undone without any test failing.
    pub unnoticed: Vec<Definition>,
    /// The other definitions that were to be undone.
    pub maybe_noticed: Vec<Definition>,
}

/// A test that went from red to green.
#[derive(Clone, Debug)]
pub struct RedTest {
    /// It did not just lack a name.
    pub failed_a_check: bool,
    pub is_new: bool,
    pub path: Option<Arc<str>>,
    /// The commit that brought it, where that can be told.
    pub commit: Option<Id>,
}

/// A function or a constant.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Definition {
    pub path: String,
    pub line: u32,
    pub name: String,
}

impl Proof {
    /// Whether a test was red, and may have been so for the change to `path`.
    pub fn holds_for(&self, path: &str) -> bool {
        let has = |definitions: &[Definition]| definitions.iter().any(|it| it.path == path);
        // A failed check shows that something is pinned, even if two definitions each make up for the other.
        let needs_several = self.outcome == ReplayOutcome::RedGreen && self.maybe_noticed.is_empty();
        self.outcome.was_red() && (needs_several || has(&self.maybe_noticed) || !has(&self.unnoticed))
    }
}
