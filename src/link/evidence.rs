//! The evidence that one test edit is about one change.

use std::cmp::Ordering;

use super::rule::{Rule, Rules};

/// How far apart in time a test and its change may be, in seconds.
pub const WEEK: i64 = 7 * 86_400;

/// One file of one step.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct At {
    pub step: usize,
    pub file: usize,
}

/// When a test was committed, as seen from a change.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Order {
    First,
    Same,
    After,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::First, Self::Same, Self::After];

    pub fn of(test_step: usize, change_step: usize) -> Self {
        match test_step.cmp(&change_step) {
            Ordering::Less => Self::First,
            Ordering::Equal => Self::Same,
            Ordering::Greater => Self::After,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub rules: Rules,
    /// That the test is about this file.
    pub place: f32,
    /// That it is about this very change.
    pub content: f32,
    /// That the two commits are one piece of work.
    pub occasion: f32,
    /// What speaks against the link; zero or less.
    pub doubts: f32,
    /// The test is named after another file that changed nearby.
    pub has_other_subject: bool,
    /// The name behind the strongest rule that needs one.
    pub name: Option<u32>,
    /// The test needs something that only this change provides, so before it the test cannot pass.
    pub is_decisive: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub test: At,
    pub change: At,
    /// Steps of work between the two commits; 0 for the same commit.
    pub distance: usize,
    pub evidence: Evidence,
}

impl Fit {
    pub fn order(&self) -> Order {
        Order::of(self.test.step, self.change.step)
    }

    pub fn score(&self) -> f32 {
        self.evidence.total()
    }
}

impl Evidence {
    pub fn total(&self) -> f32 {
        self.place + self.content + self.occasion + self.doubts
    }

    /// Returns `weight`, and names the rule if that is enough to mention.
    pub(super) fn weigh(&mut self, rule: Rule, weight: f32) -> f32 {
        if weight >= 0.3 {
            self.rules.insert(rule);
        }
        weight
    }
}
