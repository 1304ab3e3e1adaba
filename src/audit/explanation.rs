//! One feature with all that bears on its verdict.

use serde::Serialize;

use super::{Change, CommitRow, Feature, Findings};

#[derive(Debug, Serialize)]
pub struct Explanation {
    #[serde(flatten)]
    pub feature: Feature,
    /// Its commits and those of its tests, parents first.
    pub timeline: Vec<CommitRow>,
    pub changes: Vec<Change>,
    /// For each change, why its test belongs to it.
    pub reasons: Vec<Vec<String>>,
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
            }
        };
        self.features.iter().filter(|feature| feature.changes.iter().any(&wanted)).map(explain).collect()
    }
}
