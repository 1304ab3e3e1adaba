//! The reasons that people give for work without a test in time.

use super::{Feature, Verdict};
use crate::config::Policy;
use crate::history::Commit;
use crate::mine::{REACH, Step};

pub const BYPASS_TRAILER: &str = "TDD-Bypass";

fn reason(commit: &Commit) -> Option<&str> {
    commit.trailers(BYPASS_TRAILER).find(|reason| !reason.is_empty())
}

/// Gives each feature its own bypass, or else, if it needs one, that of an empty commit after it.
pub(super) fn mark(features: &mut [Feature], steps: &[Step], policy: Policy) {
    let afterthoughts: Vec<(usize, &str)> =
        (0..steps.len()).filter_map(|at| Some((at, afterthought(steps, at)?))).collect();
    for feature in features {
        let own = feature.steps.iter().map(|&at| &steps[at]).filter(|step| step.in_range).find_map(|step| {
            step.facts
                .bypass
                .as_deref()
                .or_else(|| reason(&step.commit))
                .or_else(|| reason(step.topic.as_ref()?))
        });
        // The gate may yet hold a fix to the strictest policy.
        let strictest = if feature.is_fix { Policy::TestFirst } else { policy };
        let needs_one = feature.verdict != Verdict::Exempt && !feature.meets(strictest);
        let later = || {
            afterthoughts
                .iter()
                .find(|(at, _)| needs_one && excuses(steps, *at, feature))
                .map(|(_, reason)| *reason)
        };
        feature.bypass_reason = own.or_else(later).map(str::to_owned);
        feature.bypassed = feature.bypass_reason.is_some();
    }
}

/// The reason of a commit that changes no file, and so can only speak of earlier ones.
fn afterthought(steps: &[Step], at: usize) -> Option<&str> {
    let commit = &steps[at].commit;
    let reason = reason(commit).filter(|_| steps[at].in_range && !commit.is_merge())?;
    let parent = steps[..at].iter().rev().find(|step| commit.parents.contains(&step.commit.id))?;
    (parent.commit.tree == commit.tree).then_some(reason)
}

/// In a request, it excuses all the work before it. Elsewhere, only the last.
fn excuses(steps: &[Step], at: usize, feature: &Feature) -> bool {
    if steps[at].is_requested {
        let mut coding = feature.steps.iter().filter(|&&own| !steps[own].facts.sources.is_empty());
        return coding.all(|&own| own < at);
    }
    let is_work =
        |&places: &usize| steps[at].descends_from(places) && steps[at - places].facts.has_substance();
    (1..=at.min(REACH)).find(is_work).is_some_and(|places| feature.steps.contains(&(at - places)))
}
