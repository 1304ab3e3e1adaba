//! `testfirst check`

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::Exit;
use super::common::{self, RepoArg, write_json};
use super::fleet::FilterArgs;
use super::gates::CoverageArg;
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Audit, Window};
use crate::config::{Check, Percent, Policy};
use crate::gate::{self, ExpectedTests, FeatureJudge, GateFinding, GateOutcome, Level};
use crate::guard;
use crate::mine::Request;
use crate::render::gate as render;

/// Fail a build whose features do not comply (the CI gate)
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst check main..HEAD                    a branch must come with its tests
  testfirst check main..HEAD --warn             report the same, and pass
  testfirst check --min 80                      80% of the last 30 days must
  testfirst check --month last --max-drop 10    no more than 10 points below the month before
  testfirst check origin/main..HEAD --format github
  testfirst check main..HEAD --coverage lcov.info

Status 1 means that the gate failed. On a range, testfirst.toml and .gitattributes are read from
the base.")]
pub struct Args {
    /// A range such as main..HEAD, or a branch [default: HEAD]
    revision: Option<String>,
    /// Pass when at least this share of features complies, instead of all
    #[arg(long, value_name = "PERCENT", value_parser = Percent::minimum)]
    min: Option<Percent>,
    /// Pass unless compliance is more than this far below the previous period's
    #[arg(long, value_name = "POINTS")]
    max_drop: Option<Percent>,
    /// Hold bug fixes to the test-first policy
    #[arg(long)]
    strict_fixes: bool,
    /// Also require that `testfirst verify` saw each feature's tests go from red to green
    #[arg(long)]
    require_replay: bool,
    /// Report everything, and end with status 0
    #[arg(long)]
    warn: bool,
    #[command(flatten)]
    coverage: CoverageArg,
    /// On a range, require that tests ran this share of the changed lines
    #[arg(long, value_name = "PERCENT", value_parser = Percent::minimum, requires = "coverage")]
    min_changed_coverage: Option<Percent>,
    #[command(flatten)]
    repo: RepoArg,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: CheckFormat,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    method: MethodArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Table,
    Json,
    Jsonl,
    Csv,
    #[value(alias = "md")]
    Markdown,
    /// Annotations, and a job summary
    Github,
    /// A code quality report
    Gitlab,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let (repo, revision) = (args.repo.open()?, args.revision.as_deref());
    let mut target = match repo.revisions(revision)?.base {
        Some(_) => Target::held_to_base(repo, revision, args.method.paths_only)?,
        None => Target::new(repo, revision)?,
    };
    target.paths = args.filter.filter()?.paths;
    let outcome = GateRun { args, demands: args.over(&target.settings.check), target: &target }.outcome()?;
    write(&outcome, args.format, out)?;
    Ok(if outcome.passed { Exit::Answered } else { Exit::Failed })
}

impl Args {
    fn over(&self, configured: &Check) -> Check {
        Check {
            min: self.min.or(configured.min),
            max_drop: self.max_drop.or(configured.max_drop),
            strict_fixes: self.strict_fixes || configured.strict_fixes,
            require_replay: self.require_replay || configured.require_replay,
            min_changed_coverage: self.min_changed_coverage.or(configured.min_changed_coverage),
            warn: self.warn || configured.warn,
            also_fail: configured.also_fail.clone(),
        }
    }
}

/// Gathers what the gate needs to know.
struct GateRun<'a> {
    args: &'a Args,
    demands: Check,
    target: &'a Target,
}

impl GateRun<'_> {
    fn outcome(&self) -> Result<GateOutcome> {
        let Self { args, demands, target } = self;
        let (window, filter) = (args.window.window(target)?, args.filter.filter()?);
        let judge = FeatureJudge {
            policy: target.policy(&args.method),
            demands,
            is_request: target.request.is_some(),
            expected: ExpectedTests::new(&target.repo, target.revisions.tip, &target.settings),
        };
        let landing =
            target.request.as_ref().filter(|_| judge.policy == Policy::WithTests && !args.window.is_given());
        let one_piece = landing
            .filter(|request| gate::is_one_piece(request, demands, &filter, &target.settings.correction));
        let (audit, mut findings, about_suite) = match one_piece.and_then(|it| Some((it, it.squashed()?))) {
            Some((request, squash)) => {
                let mut audit = target.audit_squashed(&squash, &args.method)?;
                gate::lay_to_commits(&mut audit, request);
                let about_suite = self.suite_findings(&audit, landing)?;
                (audit, self.order_findings(&judge, window)?, about_suite)
            }
            None => {
                let whole = target.audit(window, &args.method)?;
                // Before the filter, which keeps only features: a commit that bends a test may be in none.
                let about_suite = self.suite_findings(&whole, landing)?;
                let audit = self.gated(whole)?;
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
    fn gated(&self, whole: Audit) -> Result<Audit> {
        let mut audit = self.args.filter.filter()?.apply(whole);
        if self.demands.strict_fixes {
            gate::hold_fixes_to_test_first(&mut audit);
        }
        Ok(audit)
    }

    /// Beside a net diff, what only the order of the request's commits can show.
    fn order_findings(&self, judge: &FeatureJudge, window: Window) -> Result<Vec<GateFinding>> {
        if !self.demands.strict_fixes && !self.demands.require_replay {
            return Ok(Vec::new());
        }
        let audit = self.gated(self.target.audit(window, &self.args.method)?)?;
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
        let Self { args, demands, target } = self;
        let review = match (landing, &target.request) {
            (Some(request), _) if !args.method.paths_only => {
                guard::review_request(&target.repo, &target.settings, request)?
            }
            (_, Some(request)) if !args.window.is_given() => {
                target.review_commits(&request.commits, &args.method)?
            }
            _ => target.review(audit, &audit.window, &args.method)?,
        };
        // A rate over past work cannot undo that work's tampering, so there it only warns.
        let level =
            if demands.has_rate() && target.request.is_none() { Level::Warning } else { Level::Error };
        let mut findings = target.coverage_findings(&args.coverage, demands.min_changed_coverage)?;
        findings.extend(gate::of_review(&review, level));
        findings.extend(target.matrix()?.iter().flat_map(gate::of_matrix));
        Ok(findings)
    }

    /// The window before this one; for a range, the 30 days that end at its base.
    fn previous(&self, window: &Window) -> Result<Audit> {
        let Some(base) = self.target.revisions.base else {
            let remedy = "a drop needs a previous period; give --month, both --since and --until, or a range";
            return self.gated(self.target.audit(window.previous().context(remedy)?, &self.args.method)?);
        };
        let mut base =
            Target::with_settings(self.args.repo.open()?, Some(&base.to_string()), |repo, revisions| {
                common::committed_settings(repo, revisions.tip)
            })?;
        base.paths = self.target.paths.clone();
        self.gated(base.audit(Window::ending_at(base.tip_time, window.timezone), &self.args.method)?)
    }
}

fn write(outcome: &GateOutcome, format: CheckFormat, out: &mut dyn Write) -> Result<()> {
    match format {
        CheckFormat::Table => render::write_text(outcome, out)?,
        CheckFormat::Markdown => render::write_markdown(outcome, out)?,
        CheckFormat::Json => write_json(out, outcome)?,
        CheckFormat::Jsonl => render::sheet(outcome).write_json_lines(out)?,
        CheckFormat::Csv => render::sheet(outcome).write_csv(out)?,
        CheckFormat::Gitlab => write_json(out, &render::code_quality(outcome))?,
        CheckFormat::Github => {
            render::write_annotations(outcome, out)?;
            render::write_text(outcome, out)?;
            if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
                let file = OpenOptions::new().create(true).append(true).open(&path);
                file.and_then(|mut file| render::write_markdown(outcome, &mut file))
                    .with_context(|| format!("cannot write {}; check GITHUB_STEP_SUMMARY", path.display()))?;
            }
        }
    }
    Ok(())
}
