//! Findings about single features: those that do not comply, or are bypassed.

use anyhow::{Result, bail};

use super::{ExpectedTests, Finding, Level};
use crate::audit::{Audit, Change, Feature, Summary, Verdict};
use crate::config::Policy;

/// A gate has no answer for work that it could not read.
pub fn ensure_judged(audit: &Audit) -> Result<()> {
    let is_unread = |feature: &&Feature| feature.verdict == Verdict::Unknown && !feature.bypassed;
    if let Some(feature) = audit.findings.features.iter().find(is_unread) {
        bail!(
            "the change to {} in {} cannot be judged, since this clone lacks its contents or the history before it; \
             run `git fetch --unshallow` in a shallow clone, or else `git fsck`",
            feature.source_path,
            feature.source_commit.short()
        );
    }
    Ok(())
}

pub fn hold_fixes_to_test_first(audit: &mut Audit) {
    let fixes = audit.findings.features.iter_mut().filter(|feature| feature.is_fix);
    fixes.for_each(|feature| feature.apply(Policy::TestFirst));
    audit.summary = Summary::of(&audit.findings.features);
}

/// A finding at `level` for each file that keeps a feature from complying, and lesser ones for the rest.
pub fn of_features(audit: &Audit, level: Level, expected: &ExpectedTests) -> Vec<Finding> {
    let mut findings = Vec::new();
    for feature in &audit.findings.features {
        if let Some(reason) = &feature.bypass_reason {
            let message =
                format!("\"{}\" is {}, and bypassed: {reason}", feature.title, feature.verdict.name());
            findings.push(Finding {
                level: Level::Notice,
                rule: "bypassed",
                message,
                ..at(feature.main_change())
            });
        } else if feature.judged && !feature.compliant {
            let breach = |change| breach(audit.policy, feature, change, expected);
            findings.extend(culprits(feature).map(|change| Finding { level, ..breach(change) }));
        }
    }
    findings
}

/// For each file, its largest change that is no better than the feature's verdict.
fn culprits(feature: &Feature) -> impl Iterator<Item = &Change> {
    let mut bad: Vec<&Change> = feature
        .changes
        .iter()
        .filter(|change| (feature.verdict..Verdict::Unknown).contains(&change.verdict))
        .collect();
    bad.sort_by_key(|change| (&change.path, std::cmp::Reverse(change.lines)));
    bad.dedup_by_key(|change| &change.path);
    bad.into_iter()
}

pub(super) fn at(change: &Change) -> Finding {
    Finding {
        rule: change.verdict.name(),
        path: Some(change.path.to_string()),
        line: Some(change.line.max(1)),
        commit: Some(change.commit),
        feature: Some(change.feature.clone()),
        ..Finding::default()
    }
}

fn breach(policy: Policy, feature: &Feature, change: &Change, expected: &ExpectedTests) -> Finding {
    let expected_test = change.test_path.as_deref().map(str::to_owned).or_else(|| expected.of(&change.path));
    let test = expected_test.as_deref().unwrap_or("a test file");
    let held = if policy == Policy::TestFirst { "the test-first policy" } else { "a bug fix" };
    let (problem, remedy) = match change.verdict {
        Verdict::Untested => (
            format!("changes behaviour without a test; expected one in {test}"),
            "Add a test in or before the commit with the code.",
        ),
        Verdict::TestAfter => (
            format!("came before its test in {test}"),
            "Commit the test before the code next time, or say why not.",
        ),
        _ => (
            format!("has its test in the same commit ({test}), and {held} needs it first"),
            "Commit the failing test on its own, then the code.",
        ),
    };
    Finding {
        message: format!("\"{}\" {problem}.", feature.title),
        remedy: Some(remedy.into()),
        expected_test,
        ..at(change)
    }
}
