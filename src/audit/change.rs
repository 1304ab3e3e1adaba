//! The verdict on what one commit did to one file.

use super::{Case, Change, SelfReport, Verdict};
use crate::code::Shape;
use crate::link::{At, Order, WEEK};
use crate::mine::{REACH, Squash, Step};

pub(super) fn judge(case: &Case, at: At, feature: &str) -> Change {
    let step = &case.steps[at.step];
    let source = &step.facts.sources[at.file];
    let link = case.links.of(at);
    let test_step = link.map(|link| &case.steps[link.test.step]);
    let test = link.zip(test_step).map(|(link, step)| &step.facts.tests[link.test.file]);
    let exemption = match source.edit.shape {
        Shape::Exempt(exemption) => Some(exemption),
        Shape::Likely(exemption) if link.is_none() => Some(exemption),
        _ => None,
    };
    let verdict = match link.map(|link| link.order) {
        _ if exemption.is_some() => Verdict::Exempt,
        _ if source.edit.shape == Shape::Unknown => Verdict::Unknown,
        Some(Order::First) => Verdict::TestFirst,
        Some(Order::Same) if step.squash == Squash::Closed => Verdict::Squashed,
        Some(Order::Same) => Verdict::SameCommit,
        _ if follows_a_cut(case.steps, at.step) || (link.is_none() && step.facts.has_unread_test) => {
            Verdict::Unknown
        }
        Some(Order::After) => Verdict::TestAfter,
        None => Verdict::Untested,
    };
    Change {
        commit: step.commit.id,
        path: source.path.clone(),
        feature: feature.into(),
        verdict,
        test_commit: test_step.map(|step| step.commit.id),
        test_path: test.map(|test| test.path.clone()),
        rules: link.map(|link| link.evidence.rules).unwrap_or_default(),
        exemption,
        inferred: exemption.is_some() && matches!(source.edit.shape, Shape::Likely(_)),
        evidence: self_report(step).filter(|_| verdict <= Verdict::Squashed),
        replay: None,
        gap_seconds: test_step.map(|test| (test.commit.authored - step.commit.authored).abs()),
        line: source.edit.line,
        lines: source.edit.lines,
        name: link.and_then(|link| link.evidence.name),
    }
}

/// Whether an earlier test could lie beyond the edge of a shallow clone.
fn follows_a_cut(steps: &[Step], at: usize) -> bool {
    let hides_a_test = |places: usize| {
        let earlier = &steps[at - places].commit;
        earlier.cut_off
            && steps[at].descends_from(places)
            && steps[at].commit.authored - earlier.authored <= WEEK
    };
    steps[0].commit.cut_off && (1..=at.min(REACH)).any(hides_a_test)
}

fn self_report(step: &Step) -> Option<SelfReport> {
    let claim = step.commit.trailers("TDD-Evidence").next()?.to_lowercase();
    [SelfReport::Witnessed, SelfReport::SavedFirst]
        .into_iter()
        .find(|report| claim.starts_with(report.name()))
}
