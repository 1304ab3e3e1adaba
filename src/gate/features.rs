//! Findings about single features: those that do not comply, are bypassed or corrected, or leave a file untested.

use std::cmp::Reverse;

use anyhow::{Result, bail};

use super::claims::order_on_trust;
use super::finding::{at, listed};
use super::{ExpectedTests, GateFinding, Level};
use crate::audit::{Audit, Change, Feature, Summary, Verdict};
use crate::code::ChangeKind;
use crate::config::{Check, Lesser, Policy};

/// How many files of one feature get a finding of their own. The last names the rest.
const FILES_PER_FEATURE: usize = 3;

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

pub struct FeatureJudge<'a> {
    pub policy: Policy,
    pub demands: &'a Check,
    /// Whether the work has yet to land.
    pub is_request: bool,
    pub expected: ExpectedTests<'a>,
}

impl FeatureJudge<'_> {
    pub fn findings(&self, feature: &Feature) -> Vec<GateFinding> {
        let (title, verdict) = (&feature.title, feature.verdict.name());
        let notice = |rule, message| {
            vec![GateFinding { level: Level::Notice, rule, message, ..at(feature.main_change()) }]
        };
        let fails = feature.judged && !feature.compliant;
        match (&feature.bypass_reason, &feature.correction_reason) {
            (Some(reason), _) => {
                notice("bypassed", format!("\"{title}\" is {verdict}, and bypassed: {reason}"))
            }
            (_, Some(reason)) => {
                let message = format!("\"{title}\" was corrected to {verdict}: {reason}");
                if fails {
                    vec![GateFinding {
                        level: self.level(feature),
                        rule: verdict,
                        message,
                        ..at(feature.main_change())
                    }]
                } else {
                    notice("corrected", message)
                }
            }
            _ if fails => self.breaches(feature),
            _ if feature.compliant => self.untested_beside(feature),
            _ => Vec::new(),
        }
    }

    /// Only for a tested feature that is held to the test-first policy.
    pub fn about_order(&self, feature: &Feature) -> Vec<GateFinding> {
        match feature.policy == Policy::TestFirst && feature.verdict < Verdict::Untested {
            true if feature.judged && !feature.compliant => self.findings(feature),
            true => order_on_trust(feature).into_iter().collect(),
            false => Vec::new(),
        }
    }

    /// Once a rate decides, single features only warn.
    fn level(&self, feature: &Feature) -> Level {
        let only_warns =
            lesser(feature.doubtful, feature.kind).any(|it| !self.demands.also_fail.contains(&it));
        if only_warns || self.demands.has_rate() { Level::Warning } else { Level::Error }
    }

    fn breaches(&self, feature: &Feature) -> Vec<GateFinding> {
        let (level, caveats) = (self.level(feature), caveats(feature));
        // No file is named on weaker grounds than the feature fails on.
        let is_as_grave = |change: &Change| {
            std::ptr::eq(change, feature.main_change()) || (!change.doubtful && change.kind <= feature.kind)
        };
        let mut culprits = largest(feature, |change| {
            (feature.verdict..Verdict::Unknown).contains(&change.verdict) && is_as_grave(change)
        });
        // The commits behind a squash may have had a test that did not land.
        let main = Change {
            verdict: feature.verdict,
            test_path: feature.test_path.clone(),
            ..feature.main_change().clone()
        };
        if culprits.is_empty() {
            culprits.push(&main);
        }
        a_few(&culprits, |change| {
            let finding = self.breach(feature, change);
            GateFinding { level, message: format!("{}{caveats}", finding.message), ..finding }
        })
    }

    fn untested_beside(&self, feature: &Feature) -> Vec<GateFinding> {
        let has_test =
            |path: &str| feature.changes.iter().any(|it| *it.path == *path && it.verdict < Verdict::Untested);
        let untested = largest(feature, |change| {
            change.verdict == Verdict::Untested
                && lesser(change.doubtful, change.kind).next().is_none()
                && !has_test(&change.path)
        });
        a_few(&untested, |change| {
            let finding = self.breach(feature, change);
            let test = finding.expected_test.as_deref().unwrap_or("a test file");
            let message =
                format!("\"{}\" has tests, but none for this file; expected one in {test}.", feature.title);
            GateFinding { level: Level::Warning, message, ..finding }
        })
    }

    fn breach(&self, feature: &Feature, change: &Change) -> GateFinding {
        let expected_test =
            change.test_path.as_deref().map(str::to_owned).or_else(|| self.expected.of(&change.path));
        let test = expected_test.as_deref().unwrap_or("a test file");
        let (problem, remedy) = match (change.verdict, feature.policy) {
            (Verdict::Untested, _) if change.verdict_before_replay.is_some() => (
                "changes behaviour, but a replay showed that its tests pass without it too".into(),
                "Bring a test that fails without the change and passes with it.",
            ),
            (Verdict::Untested, policy) => (
                format!("changes behaviour without a test; expected one in {test}"),
                match policy {
                    Policy::WithTests if self.is_request => "Push a test for it to this branch.",
                    Policy::WithTests => "Land tests in the same pull request as their code.",
                    Policy::SameCommit => "Add a test in or before the commit with the code.",
                    Policy::TestFirst => "Add a test in a commit before the one with the code.",
                },
            ),
            (Verdict::TestAfter, Policy::WithTests) => (
                format!("landed before its test in {test}"),
                "Land tests in the same pull request as their code.",
            ),
            (Verdict::TestAfter, _) => (
                format!("came before its test in {test}"),
                "Move the test's commit before the code's, with `git rebase --interactive`.",
            ),
            _ => {
                let held =
                    if self.policy == Policy::TestFirst { "the test-first policy" } else { "a bug fix" };
                (
                    format!("has its test in the same commit ({test}), and {held} needs it first"),
                    "Commit the failing test on its own, then the code.",
                )
            }
        };
        GateFinding {
            message: format!("\"{}\" {problem}.", feature.title),
            remedy: Some(remedy.into()),
            expected_test,
            ..at(change)
        }
    }
}

/// What makes a missing or late test less than a firm finding about logic.
fn lesser(is_doubtful: bool, kind: ChangeKind) -> impl Iterator<Item = Lesser> {
    let of_kind = match kind {
        ChangeKind::Logic => None,
        ChangeKind::Presentation => Some(Lesser::Presentation),
        ChangeKind::Data => Some(Lesser::Data),
    };
    is_doubtful.then_some(Lesser::Doubtful).into_iter().chain(of_kind)
}

fn caveats(feature: &Feature) -> String {
    let sentence = |lesser| match lesser {
        Lesser::Doubtful => {
            format!(" This verdict is doubtful: we are {:.0}% sure.", 100.0 * feature.confidence)
        }
        Lesser::Presentation | Lesser::Data => format!(" It changes only {}.", feature.kind.name()),
    };
    lesser(feature.doubtful, feature.kind).map(sentence).collect()
}

/// For each file its largest change that is wanted, the largest first.
fn largest(feature: &Feature, is_wanted: impl Fn(&Change) -> bool) -> Vec<&Change> {
    let mut found: Vec<&Change> = feature.changes.iter().filter(|change| is_wanted(change)).collect();
    found.sort_by_key(|change| (&change.path, Reverse(change.lines)));
    found.dedup_by_key(|change| &change.path);
    found.sort_by_key(|change| Reverse(change.lines));
    found
}

fn a_few(changes: &[&Change], finding: impl Fn(&Change) -> GateFinding) -> Vec<GateFinding> {
    let (first, rest) = changes.split_at(changes.len().min(FILES_PER_FEATURE));
    let mut findings: Vec<GateFinding> = first.iter().map(|change| finding(change)).collect();
    if let Some(last) = findings.last_mut().filter(|_| !rest.is_empty()) {
        let paths: Vec<&str> = rest.iter().map(|change| &*change.path).collect();
        let files = if rest.len() == 1 { "file" } else { "files" };
        last.message += &format!(" The same goes for {} more {files}: {}.", rest.len(), listed(&paths));
    }
    findings
}
