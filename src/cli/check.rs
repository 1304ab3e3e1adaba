//! `testfirst check`

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::Status;
use super::common::{self, RepoArg, write_json};
use super::fleet::FilterArgs;
use super::gates::CoverageArg;
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Audit, Window};
use crate::config::Percent;
use crate::gate::{self, ExpectedTests, Finding, Level, Outcome};
use crate::history::Revisions;
use crate::render::gate as render;

/// Fail a build whose features do not comply (the CI gate)
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst check main..HEAD                    every feature of a branch must comply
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
    #[command(flatten)]
    coverage: CoverageArg,
    #[command(flatten)]
    repo: RepoArg,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    filter: FilterArgs,
    #[command(flatten)]
    method: MethodArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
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

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let (repo, revision) = (args.repo.open()?, args.revision.as_deref());
    let target = match repo.revisions(revision)?.base {
        Some(_) => Target::held_to_base(repo, revision, args.method.paths_only)?,
        None => Target::new(repo, revision)?,
    };
    let whole = target.audit(args.window.window(&target)?, &args.method)?;
    // Before the filter, which keeps only features: a commit that bends a test may be in none.
    let about_suite = suite_findings(args, &target, &whole)?;
    let audit = args.gated(&target, whole)?;
    gate::ensure_judged(&audit)?;
    let mut findings = order_findings(args, &target, &audit)?;
    findings.extend(gate::of_claims(&audit));
    findings.extend(target.request.iter().flat_map(|request| gate::of_marks(&request.marks)));
    findings.extend(about_suite);
    let outcome = Outcome::new(audit, findings);
    write(&outcome, args.format, out)?;
    Ok(if outcome.passed { Status::Answered } else { Status::GateFailed })
}

impl Args {
    fn audit(&self, target: &Target, window: Window) -> Result<Audit> {
        self.gated(target, target.audit(window, &self.method)?)
    }

    /// The features that the gate is about, under its policy.
    fn gated(&self, target: &Target, whole: Audit) -> Result<Audit> {
        let mut audit = self.filter.filter()?.apply(whole);
        if self.strict_fixes || target.settings.check.strict_fixes {
            gate::hold_fixes_to_test_first(&mut audit);
        }
        Ok(audit)
    }
}

/// Once a rate decides, single features only warn.
fn order_findings(args: &Args, target: &Target, audit: &Audit) -> Result<Vec<Finding>> {
    let configured = &target.settings.check;
    let (min, max_drop) = (args.min.or(configured.min), args.max_drop.or(configured.max_drop));
    let level = if min.or(max_drop).is_some() { Level::Warning } else { Level::Error };
    let expected = ExpectedTests::new(&target.repo, audit.tip, &target.settings);
    let mut findings = gate::of_features(audit, level, &expected);
    findings.extend(min.and_then(|min| gate::below_minimum(audit, min)));
    if args.require_replay || configured.require_replay {
        findings.extend(gate::unproven(audit));
    }
    if let Some(most) = max_drop {
        findings.extend(gate::dropped(&previous(args, target, &audit.window)?, audit, most));
    }
    Ok(findings)
}

/// A rate over past work cannot undo that work's tampering, so there it only warns.
fn suite_findings(args: &Args, target: &Target, audit: &Audit) -> Result<Vec<Finding>> {
    let configured = &target.settings.check;
    let has_rate = args.min.or(configured.min).or(args.max_drop).or(configured.max_drop).is_some();
    let level = if has_rate && target.revisions.base.is_none() { Level::Warning } else { Level::Error };
    let mut findings = gate::of_floors(&target.floors(&args.coverage)?, &target.settings.coverage);
    findings.extend(gate::of_review(&target.review(audit, &audit.window, &args.method)?, level));
    findings.extend(target.matrix()?.iter().flat_map(gate::of_matrix));
    Ok(findings)
}

/// The window before this one; for a range, the 30 days that end at its base.
fn previous(args: &Args, target: &Target, window: &Window) -> Result<Audit> {
    let Some(base) = target.revisions.base else {
        let remedy = "a drop needs a previous period; give --month, both --since and --until, or a range";
        return args.audit(target, window.previous().context(remedy)?);
    };
    let base =
        Target::with_settings(args.repo.open()?, Some(&base.to_string()), |repo, Revisions { tip, .. }| {
            common::committed_settings(repo, tip)
        })?;
    args.audit(&base, Window::ending_at(base.tip_time, window.timezone))
}

fn write(outcome: &Outcome, format: Format, out: &mut dyn Write) -> Result<()> {
    match format {
        Format::Table => render::write_text(outcome, out)?,
        Format::Markdown => render::write_markdown(outcome, out)?,
        Format::Json => write_json(out, outcome)?,
        Format::Jsonl => render::sheet(outcome).write_json_lines(out)?,
        Format::Csv => render::sheet(outcome).write_csv(out)?,
        Format::Gitlab => write_json(out, &render::code_quality(outcome))?,
        Format::Github => {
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
