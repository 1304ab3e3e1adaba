//! The outcomes of replays, attached to changes and features. They never alter a verdict.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Findings, Verdict};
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

impl Findings {
    /// A commit inside a squash has the squash's outcome, and a feature the weakest of its changes'.
    pub fn attach_replays(&mut self, outcomes: &FxHashMap<Id, ReplayOutcome>) {
        if outcomes.is_empty() {
            return;
        }
        let of_row = |commit: Id, landed_with: Option<Id>| {
            outcomes.get(&commit).or_else(|| outcomes.get(&landed_with?))
        };
        let by_commit: FxHashMap<Id, ReplayOutcome> = self
            .commits
            .iter()
            .filter_map(|row| Some((row.commit, *of_row(row.commit, row.landed_with)?)))
            .collect();
        for feature in &mut self.features {
            let changes = &mut feature.changes;
            changes.iter_mut().for_each(|change| change.replay = by_commit.get(&change.commit).copied());
            let counted = changes
                .iter()
                .filter(|it| it.verdict != Verdict::Exempt || feature.verdict == Verdict::Exempt);
            feature.replay = counted.filter_map(|change| change.replay).max();
        }
    }
}
