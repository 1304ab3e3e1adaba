//! Which lapses matter most.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Feature, Verdict};
use crate::code::ChangeKind;

/// How many features changed each file. One that changes often is more likely to be broken again.
pub struct Activity<'a>(FxHashMap<&'a str, usize>);

impl Feature {
    /// Whether it firmly fails the policy. A doubtful verdict accuses nobody.
    pub fn is_lapse(&self) -> bool {
        self.judged && !self.compliant && !self.doubtful
    }
}

impl<'a> Activity<'a> {
    /// The features are of one repository.
    pub fn of(features: &'a [Feature]) -> Self {
        let mut counts = FxHashMap::default();
        for feature in features {
            let changed = feature.changes.iter().filter(|change| change.verdict < Verdict::Unknown);
            for path in changed.map(|change| &*change.path).collect::<FxHashSet<_>>() {
                *counts.entry(path).or_default() += 1;
            }
        }
        Self(counts)
    }

    /// Of the files that have the feature's verdict, the one that most features changed, and how many did.
    pub fn busiest<'f>(&self, feature: &'f Feature) -> (&'f str, usize) {
        let own =
            feature.changes.iter().filter(|it| it.verdict == feature.verdict && it.kind == feature.kind);
        let paths = own.map(|change| &*change.path).chain([&*feature.source_path]);
        let counted = paths.map(|path| (path, self.0.get(path).copied().unwrap_or(0)));
        counted.max_by_key(|(_, count)| *count).unwrap_or_default()
    }

    /// Sorts lapses first, and among them the riskiest: logic before wording and data, then by a score in which
    /// a missing test, a bug fix and a busy file each count. Size only breaks ties.
    pub fn rank(&self, feature: &Feature) -> impl Ord + use<> {
        let weight = match feature.verdict {
            Verdict::Untested => 4,
            Verdict::TestAfter => 2,
            _ => 1,
        };
        let score =
            weight * if feature.is_fix { 3 } else { 1 } * (2 + self.busiest(feature).1.max(1).ilog2());
        let fails = feature.judged && !feature.compliant;
        (
            (feature.verdict >= Verdict::Unknown, !fails, !feature.is_lapse()),
            fails.then_some((feature.kind != ChangeKind::Logic, Reverse(score))),
            (feature.verdict == Verdict::Exempt, Reverse(feature.verdict)),
            Reverse(feature.lines.get(&feature.verdict).copied()),
        )
    }
}
