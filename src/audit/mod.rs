//! Verdicts, features and policy: pure functions of the facts.

mod breakdown;
mod change;
mod explanation;
mod feature;
mod filter;
mod grouping;
mod model;
mod period;
mod proof;
mod saved;
mod shift;
mod summary;
mod verdict;
mod window;

pub use breakdown::{Group, GroupKey, all_features};
pub use explanation::Explanation;
pub use filter::Filter;
pub use model::*;
pub use period::{Period, Unit};
pub use proof::ReplayOutcome;
use rayon::prelude::*;
pub use saved::{Digest, Saved};
pub use shift::{Direction, Shift};
pub use summary::{Rate, Summary};
pub use verdict::Verdict;
pub use window::{Window, midnight, parse_month};

use crate::code::Classifier;
use crate::config::{Policy, Settings};
use crate::link::{self, Links};
use crate::mine::{Span, Step};

/// The format of a saved audit.
pub const SCHEMA: u32 = 1;

/// Steps with their links: all that judging needs.
pub struct Case<'a> {
    pub steps: &'a [Step],
    pub links: Links,
    classifier: Classifier<'a>,
}

impl<'a> Case<'a> {
    pub fn new(steps: &'a [Step], settings: &'a Settings) -> Self {
        Self { steps, links: link::link(steps, settings), classifier: Classifier::new(settings) }
    }

    /// Judges the features whose last code landed in `span`, oldest first.
    pub fn judge(&self, span: Span, policy: Policy, now: i64) -> Findings {
        let groups = grouping::groups(self.steps, &self.links);
        let judged = groups.par_iter().filter_map(|group| feature::judge(self, group, span, policy, now));
        let features: Vec<Feature> = judged.collect();
        let mut homes = vec![None; self.steps.len()];
        for feature in &features {
            feature.steps.iter().for_each(|&step| homes[step] = Some(feature.id.clone()));
        }
        let is_listed = |(step, home): &(&Step, Option<String>)| {
            home.is_some() || (step.in_range && span.holds(step.landed))
        };
        let commits = self
            .steps
            .par_iter()
            .zip(homes)
            .filter(is_listed)
            .map(|(step, home)| CommitRow::new(step, home))
            .collect();
        Findings { features, commits }
    }
}
