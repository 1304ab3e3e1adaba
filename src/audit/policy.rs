//! Whether a feature complies.

use super::{Change, Feature, Verdict};
use crate::config::Policy;
use crate::mine::{REACH, Step};

impl Feature {
    /// Sets `judged` and `compliant` as `policy` has them.
    pub fn apply(&mut self, policy: Policy) {
        let is_order_hidden = policy == Policy::TestFirst && self.verdict == Verdict::Squashed;
        self.policy = policy;
        self.with_tests = self.lands_with_tests();
        self.judged = self.verdict < Verdict::Unknown && !is_order_hidden;
        self.compliant = self.judged && (self.meets(policy) || self.bypassed);
    }

    pub(super) fn meets(&self, policy: Policy) -> bool {
        match policy {
            Policy::WithTests => self.lands_with_tests(),
            Policy::SameCommit => self.verdict <= Verdict::Squashed,
            Policy::TestFirst => {
                self.verdict == Verdict::TestFirst
                    || (self.verdict == Verdict::SameCommit && self.evidence.is_some())
            }
        }
    }

    pub fn lands_with_tests(&self) -> bool {
        self.verdict <= Verdict::Squashed
            || (self.verdict == Verdict::TestAfter && self.late_tests_land_with_it)
    }
}

/// Whether most of the lines whose test came later have it in their own merge, squash or request.
pub(super) fn late_tests_land_with(feature: &Feature, steps: &[Step]) -> bool {
    let lands_with_test = |change: &&Change| {
        let Some(&at) = feature.steps.iter().find(|&&at| steps[at].commit.id == change.commit) else {
            return false;
        };
        let mut later = steps[at..].iter().take(REACH + 1);
        later.any(|test| Some(test.commit.id) == change.test_commit && test.lands_with(&steps[at]))
    };
    let late = || feature.changes.iter().filter(|change| change.verdict == Verdict::TestAfter);
    let lines = |change: &Change| change.lines;
    2 * late().filter(lands_with_test).map(lines).sum::<u32>() > late().map(lines).sum()
}
