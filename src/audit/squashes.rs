//! Keeps an opened squash's standing what it is in a clone that cannot open it.
//!
//! The commits behind a squash show the order of its work. But they also hold drafts that never landed,
//! so whether it has tests, or needs any, is decided by the squash itself.

use rustc_hash::FxHashMap;

use super::{Feature, Verdict};
use crate::history::Id;
use crate::mine::{Squash, Step};

/// `closed` are the features as they were before any squash was opened.
pub(super) fn agree(features: &mut [Feature], steps: &[Step], closed: &[Feature]) {
    let by_commit: FxHashMap<Id, &Feature> = closed
        .iter()
        .flat_map(|feature| feature.changes.iter().map(move |change| (change.commit, feature)))
        .collect();
    let standing = |feature: &Feature| (feature.verdict < Verdict::Unknown, feature.lands_with_tests());
    for feature in features {
        let main =
            feature.steps.iter().map(|&at| &steps[at]).find(|step| step.commit.id == feature.source_commit);
        let squash = main.filter(|step| step.squash == Squash::Opened).and_then(|step| step.topic.as_ref());
        let Some(&landed) = squash.and_then(|squash| by_commit.get(&squash.id)) else { continue };
        if standing(landed) != standing(feature) {
            let Feature { id, commits, steps, changes, source_commit, source_path, .. } = feature.clone();
            *feature = Feature { id, commits, steps, changes, source_commit, source_path, ..landed.clone() };
        }
    }
}
