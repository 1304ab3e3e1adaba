//! Findings about features whose tests were not seen to go from red to green.

use super::Finding;
use super::finding::at;
use crate::audit::{Audit, Feature, ReplayOutcome, Verdict};

/// Features without a test in time have a finding already, and nothing to replay.
pub fn unproven(audit: &Audit) -> Vec<Finding> {
    let lacks_proof = |feature: &&Feature| {
        (feature.verdict <= Verdict::Squashed || feature.compliant)
            && !feature.bypassed
            && !feature.replay.is_some_and(ReplayOutcome::was_red)
    };
    let finding = |feature: &Feature| {
        let refuted = feature
            .changes
            .iter()
            .find(|it| it.replay.is_some() && it.replay == feature.replay && it.verdict != Verdict::Exempt);
        let (problem, remedy) = match feature.replay {
            Some(outcome) => (
                format!("is {}: {}", outcome.name(), outcome.meaning()),
                "Bring a test that fails without the change and passes with it.",
            ),
            None if feature.verdict == Verdict::TestAfter => (
                "has no replay, since its test came in a later commit".into(),
                "Move the test into or before the code's commit, and run `testfirst verify` again.",
            ),
            None => (
                "has not been replayed, or its replay was inconclusive".into(),
                "Run `testfirst verify` on the same range in this clone first.",
            ),
        };
        Finding {
            rule: feature.replay.map_or("not-replayed", ReplayOutcome::name),
            message: format!("\"{}\" {problem}.", feature.title),
            remedy: Some(remedy.into()),
            ..at(refuted.unwrap_or(feature.main_change()))
        }
    };
    audit.findings.features.iter().filter(lacks_proof).map(finding).collect()
}
