//! Gathers what the gate needs to know, and asks it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Dates, Method, Target, settings};
use crate::audit::{Audit, Filter, Window};
use crate::config::{Check, Policy};
use crate::gate::{self, ExpectedTests, FeatureJudge, GateFinding, GateOutcome, Level};
use crate::guard;
use crate::history::Repo;
use crate::mine::Request;

/// A range is held to the settings of its base.
pub fn target(repo: Repo, revision: Option<&str>, method: Method, filter: &Filter) -> Result<Target> {
    let mut target = match repo.revisions(revision)?.base {
        Some(_) => Target::held_to_base(repo, revision, method)?,
        None => Target::new(repo, revision, method)?,
    };
    target.paths = filter.paths.clone();
    Ok(target)
}

pub struct GateRun<'a> {
    pub target: &'a Target,
    pub demands: Check,
    pub filter: Filter,
    pub dates: Dates<'a>,
    /// The coverage reports to read.
    pub coverage: &'a [PathBuf],
}

impl GateRun<'_> {
    pub fn outcome(&self) -> Result<GateOutcome> {
        let Self { target, demands, filter, dates, .. } = self;
        let window = dates.window(target)?;
        let judge = FeatureJudge {
            policy: target.policy(),
            demands,
            is_request: target.request.is_some(),
            expected: ExpectedTests::new(&target.repo, target.revisions.tip, &target.settings),
        };
        let landing =
            target.request.as_ref().filter(|_| judge.policy == Policy::WithTests && !dates.is_given());
        let one_piece = landing
            .filter(|request| gate::is_one_piece(request, demands, filter, &target.settings.correction));
        let (audit, mut findings, about_suite) = match one_piece.and_then(|it| Some((it, it.squashed()?))) {
            Some((request, squash)) => {
                let mut audit = target.audit_squashed(&squash)?;
                gate::lay_to_commits(&mut audit, request);
                let about_suite = self.suite_findings(&audit, landing)?;
                (audit, self.order_findings(&judge, window)?, about_suite)
            }
            None => {
                let whole = target.audit(window)?;
                // Before the filter, which keeps only features: a commit that weakens a test may be in none.
                let about_suite = self.suite_findings(&whole, landing)?;
                let audit = self.gated(whole);
                let findings = self.rate_findings(&audit)?.chain(self.replay_findings(&audit)).collect();
                (audit, findings, about_suite)
            }
        };
        gate::ensure_judged(&audit)?;
        findings.splice(..0, audit.findings.features.iter().flat_map(|feature| judge.findings(feature)));
        findings.extend(gate::unnoticed(&audit));
        findings.extend(gate::of_claims(&audit));
        findings.extend(target.request.iter().flat_map(|request| gate::of_marks(&request.marks)));
        findings.extend(about_suite);
        Ok(GateOutcome::new(
            audit,
            findings,
            |path| judge.expected.is_within(&target.paths, path),
            demands.warn,
        ))
    }

    /// The features that the gate is about, under its policy.
    fn gated(&self, whole: Audit) -> Audit {
        let mut audit = self.filter.apply(whole);
        if self.demands.strict_fixes {
            gate::hold_fixes_to_test_first(&mut audit);
        }
        audit
    }

    /// Beside a net diff, what only the order of the request's commits can show.
    fn order_findings(&self, judge: &FeatureJudge, window: Window) -> Result<Vec<GateFinding>> {
        if !self.demands.strict_fixes && !self.demands.require_replay {
            return Ok(Vec::new());
        }
        let audit = self.gated(self.target.audit(window)?);
        let of_fixes = audit.findings.features.iter().flat_map(|feature| judge.about_order(feature));
        Ok(of_fixes.chain(self.replay_findings(&audit)).collect())
    }

    fn replay_findings(&self, audit: &Audit) -> Vec<GateFinding> {
        if self.demands.require_replay { gate::unproven(audit) } else { Vec::new() }
    }

    fn rate_findings(&self, audit: &Audit) -> Result<impl Iterator<Item = GateFinding> + use<>> {
        let too_low = self.demands.min.and_then(|min| gate::below_minimum(audit, min));
        let dropped = |most| anyhow::Ok(gate::dropped(&self.previous(&audit.window)?, audit, most));
        Ok(too_low.into_iter().chain(self.demands.max_drop.map(dropped).transpose()?.flatten()))
    }

    /// `landing` is a request of which only the net diff counts.
    fn suite_findings(&self, audit: &Audit, landing: Option<&Request>) -> Result<Vec<GateFinding>> {
        let Self { target, demands, dates, .. } = self;
        let review = match (landing, &target.request) {
            (Some(request), _) if !target.method.paths_only => {
                guard::review_request(&target.repo, &target.settings, request)?
            }
            (_, Some(request)) if !dates.is_given() => target.review_commits(&request.commits)?,
            _ => target.review(audit, &audit.window)?,
        };
        // A rate over past work cannot undo that work's tampering, so there it only warns.
        let level =
            if demands.has_rate() && target.request.is_none() { Level::Warning } else { Level::Error };
        let mut findings = target.coverage_findings(self.coverage, demands.min_changed_coverage)?;
        findings.extend(gate::of_review(&review, level));
        findings.extend(target.matrix()?.iter().flat_map(gate::of_matrix));
        Ok(findings)
    }

    /// The window before this one; for a range, the 30 days that end at its base.
    fn previous(&self, window: &Window) -> Result<Audit> {
        let Some(base) = self.target.revisions.base else {
            let remedy = "a drop needs a previous period; give --month, both --since and --until, or a range";
            return Ok(self.gated(self.target.audit(window.previous().context(remedy)?)?));
        };
        // Opened again, since the first handle has been told how to read the request.
        let folder = self.target.repo.workdir().unwrap_or(self.target.repo.git_dir());
        let mut base = Target::with_settings(
            Repo::open(folder)?,
            Some(&base.to_string()),
            self.target.method,
            |repo, revisions| settings::committed(repo, revisions.tip),
        )?;
        base.paths = self.target.paths.clone();
        Ok(self.gated(base.audit(Window::ending_at(base.tip_time, window.timezone))?))
    }
}
