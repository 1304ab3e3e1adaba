//! Findings about features whose tests were not seen to go from red to green.

use super::finding::at;
use super::{GateFinding, Level};
use crate::audit::{Audit, Feature, ReplayOutcome, Verdict};

/// Features without a test in time have a finding already, and nothing to replay.
pub fn unproven(audit: &Audit) -> Vec<GateFinding> {
    let lacks_proof = |feature: &&Feature| {
        (feature.verdict <= Verdict::Squashed
            || feature.compliant
            || (feature.judged && feature.verdict_before_replay.is_some()))
            && !feature.bypassed
            && !feature.proven
            && !(feature.corrected && feature.replay.is_some_and(ReplayOutcome::was_red))
    };
    let finding = |feature: &Feature| {
        let refuted = feature
            .changes
            .iter()
            .find(|it| it.replay.is_some() && it.replay == feature.replay && it.verdict != Verdict::Exempt);
        let (problem, remedy) = match feature.replay {
            Some(outcome) if outcome.was_red() => (
                "has a test that was red, but none that misses any part of the change".into(),
                "Bring a test that checks what the code does.",
            ),
            Some(outcome) => (
                format!("is {}: {}", outcome.name(), outcome.meaning()),
                "Bring a test that fails without the change and passes with it.",
            ),
            None => (
                "has not been replayed, or its replay was inconclusive".into(),
                "Run `testfirst verify` on the same range in this clone first.",
            ),
        };
        GateFinding {
            rule: feature
                .replay
                .map_or("not-replayed", |it| if it.was_red() { "unproven" } else { it.name() }),
            message: format!("\"{}\" {problem}.", feature.title),
            remedy: Some(remedy.into()),
            ..at(refuted.unwrap_or(feature.main_change()))
        }
    };
    audit.findings.features.iter().filter(lacks_proof).map(finding).collect()
}

/// What `verify --each` could undo without any test failing.
pub fn unnoticed(audit: &Audit) -> impl Iterator<Item = GateFinding> {
    let features = audit.findings.features.iter().filter(|feature| feature.judged && !feature.bypassed);
    features.flat_map(|feature| &feature.changes).flat_map(|change| {
        change.unnoticed.iter().map(move |definition| GateFinding {
            level: Level::Warning,
            rule: "unnoticed",
            message: format!("No test fails when the change to `{}` is undone.", definition.name),
            remedy: Some("Add a test that checks what it does.".into()),
            line: Some(definition.line),
            ..at(change)
        })
    })
}
