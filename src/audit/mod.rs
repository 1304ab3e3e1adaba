//! Verdicts, features and policy: pure functions of the facts.

mod breakdown;
mod bypass;
mod change;
mod corrections;
mod declared;
mod explanation;
mod feature;
mod filter;
mod fixes;
mod grouping;
mod measure;
mod model;
mod movement;
mod period;
mod policy;
mod proof;
mod rework;
mod risk;
mod saved;
mod settle;
mod shift;
mod squashes;
mod summary;
#[cfg(test)]
mod tests;
mod trend;
mod unit;
mod weighing;
mod window;
mod work;

pub use breakdown::{Group, GroupKey, Member, NO_AGENT, all_features};
pub use bypass::BYPASS_TRAILER;
pub use corrections::names;
pub use declared::REFACTORED_TRAILER;
pub use explanation::Explanation;
pub use filter::Filter;
pub use measure::{Headline, Measure};
pub use model::*;
pub use movement::{GroupMovement, Movement, Sides};
pub use period::{Period, Shortfall};
pub use proof::{Definition, Proof, RedTest, ReplayOutcome};
use rayon::prelude::*;
pub use risk::Activity;
pub use saved::{Digest, Saved};
pub use settle::FindProof;
pub use shift::{Direction, FEWEST, Shift};
pub use summary::{Rate, Summary};
pub use trend::{GroupTrend, Trend};
pub use unit::Unit;
pub use weighing::{Weighing, confidence};
pub use window::{Window, midnight};

use crate::code::Classifier;
pub use crate::config::Verdict;
use crate::config::{Globs, Policy, Settings};
use crate::link::{self, At, Links};
use crate::mine::{Mined, SourceFile, Span, Step, TestFile};

/// The format of a saved audit.
pub const SCHEMA: u32 = 1;

/// What to judge, and by which rules.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub settings: &'a Settings,
    /// Only the features whose last code landed in it are judged.
    pub span: Span,
    /// Unless it is empty, only the changes to these files are judged.
    pub paths: &'a Globs,
    pub policy: Policy,
    pub now: i64,
}

/// Opens the squashes of `mined`, and judges its features, oldest first.
pub fn judge(mined: &mut Mined, terms: Terms, proofs: Option<FindProof>) -> Findings {
    let settled = |steps: &[Step]| {
        let mut features = LinkedSteps::new(steps, terms).features();
        declared::exempt(&mut features, steps);
        proofs.into_iter().for_each(|find| settle::apply(&mut features, steps, find));
        features
    };
    let closed = if mined.can_open() { settled(&mined.steps) } else { Vec::new() };
    mined.open();
    let steps = &mined.steps;
    let mut features = settled(steps);
    squashes::agree(&mut features, steps, &closed);
    corrections::apply(&mut features, steps, &terms.settings.correction);
    bypass::mark(&mut features, steps, terms.policy);
    let mut homes = vec![None; steps.len()];
    for feature in &mut features {
        feature.apply(terms.policy);
        feature.steps.iter().for_each(|&step| homes[step] = Some(feature.id.clone()));
    }
    let is_listed = |(step, home): &(&Step, Option<String>)| {
        home.is_some() || (step.in_range && terms.span.holds(step.landed))
    };
    let rows = steps
        .par_iter()
        .zip(homes)
        .filter(is_listed)
        .map(|(step, home)| CommitRow::new(step, home, terms.settings));
    Findings { features, commits: rows.collect() }
}

/// Steps with their links: all that judging needs.
struct LinkedSteps<'a> {
    steps: &'a [Step],
    links: Links,
    classifier: Classifier<'a>,
    terms: Terms<'a>,
}

impl<'a> LinkedSteps<'a> {
    fn new(steps: &'a [Step], terms: Terms<'a>) -> Self {
        Self {
            steps,
            links: link::link(steps, terms.settings),
            classifier: Classifier::new(terms.settings),
            terms,
        }
    }

    fn source(&self, at: At) -> &'a SourceFile {
        &self.steps[at.step].facts.sources[at.file]
    }

    fn test(&self, at: At) -> &'a TestFile {
        &self.steps[at.step].facts.tests[at.file]
    }

    /// The changes of a step that are to be judged.
    fn changes_of(&self, step: usize) -> impl Iterator<Item = At> {
        let (sources, paths) = (&self.steps[step].facts.sources, self.terms.paths);
        let is_wanted = move |&file: &usize| paths.patterns.is_empty() || paths.matches(&sources[file].path);
        (0..sources.len()).filter(is_wanted).map(move |file| At { step, file })
    }

    /// With our own verdicts, and as yet no policy.
    fn features(&self) -> Vec<Feature> {
        let judge = |group: &grouping::StepGroup| {
            let mut feature = feature::judge(self, group, self.terms.span, self.terms.now)?;
            feature.late_tests_land_with_it = policy::late_tests_land_with(&feature, self.steps);
            Some(feature)
        };
        grouping::groups(self.steps, &self.links).par_iter().filter_map(judge).collect()
    }
}
