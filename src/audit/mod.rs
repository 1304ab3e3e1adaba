//! Verdicts, features and policy: pure functions of the facts.

mod answer;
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
mod linked;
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

pub use answer::Audit;
pub use breakdown::{Group, GroupKey, Member, NO_AGENT, all_features};
pub use bypass::BYPASS_TRAILER;
pub use corrections::names;
pub use declared::REFACTORED_TRAILER;
pub use explanation::Explanation;
pub use filter::Filter;
use linked::LinkedSteps;
pub use linked::Terms;
pub use measure::{Headline, Measure};
pub use model::*;
pub use movement::{GroupMovement, Movement, TwoPeriods};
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
pub use window::{Window, instant, midnight};

pub use crate::config::Verdict;
use crate::mine::{Mined, Step};

/// The format of a saved audit.
pub const SCHEMA: u32 = 1;

/// Opens the squashes of `mined`, and judges its features, oldest first.
pub fn judge(mined: &mut Mined, terms: Terms, proofs: Option<FindProof>) -> Findings {
    let settled = |steps: &[Step]| {
        let mut features = features(&LinkedSteps::new(steps, terms));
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

/// With our own verdicts, and as yet no policy.
fn features(linked: &LinkedSteps) -> Vec<Feature> {
    let judge = |group: &grouping::StepGroup| {
        let mut feature = feature::judge(linked, group, linked.terms.span, linked.terms.now)?;
        feature.late_tests_land_with_it = policy::late_tests_land_with(&feature, linked.steps);
        Some(feature)
    };
    grouping::groups(linked.steps, &linked.links).par_iter().filter_map(judge).collect()
}
