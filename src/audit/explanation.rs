//! One feature with all that bears on its verdict.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Change, CommitRow, Feature, Findings, TurnedDown, Verdict};
use crate::model::{self, Reason};

/// A signal that moves the log-odds by less than this is not worth a line.
const TELLING: f32 = 0.3;
const MAX_REASONS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub feature: Feature,
    /// Its commits and those of its tests, parents first.
    pub timeline: Vec<CommitRow>,
    pub changes: Vec<Change>,
    /// For each change, why its test belongs to it.
    pub reasons: Vec<Vec<String>>,
    /// What speaks for the verdict, and against it, the most telling first.
    pub supporting: Vec<&'static str>,
    pub opposing: Vec<&'static str>,
    /// For each change, the tests that were considered and not taken.
    pub turned_down: Vec<Vec<TurnedDown>>,
}

impl Feature {
    /// The signals whose weight for our own verdict has this `sign`.
    fn telling_reasons(&self, sign: f32) -> Vec<&'static str> {
        let verdict = self.original_verdict.unwrap_or(self.verdict);
        let towards = if verdict == Verdict::Exempt { -1.0 } else { 1.0 };
        let of_the_diff = model::reasons(0, &self.main_change().signals).into_iter();
        let mut reasons = self.weighing.reasons(verdict);
        // That a change may be no behaviour says nothing against the test that was found for it.
        let of_the_diff = of_the_diff
            .filter(|_| matches!(verdict, Verdict::Exempt | Verdict::TestAfter | Verdict::Untested));
        reasons.extend(of_the_diff.map(|reason| Reason { weight: towards * reason.weight, ..reason }));
        reasons.sort_by(|one, other| (sign * other.weight).total_cmp(&(sign * one.weight)));
        let telling = reasons.into_iter().take_while(|reason| sign * reason.weight >= TELLING);
        let mut said = FxHashSet::default();
        telling.map(|reason| reason.text).filter(|text| said.insert(*text)).take(MAX_REASONS).collect()
    }
}

impl Findings {
    /// The features that hold a change that is `wanted`.
    pub fn explain(&self, wanted: impl Fn(&Change) -> bool) -> Vec<Explanation> {
        let explain = |feature: &Feature| {
            let bears = |row: &&CommitRow| {
                feature.commits.contains(&row.commit)
                    || feature.changes.iter().any(|change| change.test_commit == Some(row.commit))
            };
            Explanation {
                feature: feature.clone(),
                timeline: self.commits.iter().filter(bears).cloned().collect(),
                changes: feature.changes.clone(),
                reasons: Vec::new(),
                supporting: feature.telling_reasons(1.0),
                opposing: feature.telling_reasons(-1.0),
                turned_down: feature.changes.iter().map(|change| change.turned_down.clone()).collect(),
            }
        };
        self.features.iter().filter(|feature| feature.changes.iter().any(&wanted)).map(explain).collect()
    }
}
