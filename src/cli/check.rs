//! `testfirst check`

use std::fs::OpenOptions;
use std::io::Write;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::args::{CoverageArg, FilterArgs, MethodArgs, RepoArg, WindowArgs};
use super::exit::Exit;
use super::format::write_json;
use crate::config::{Check, Percent};
use crate::gate::GateOutcome;
use crate::render::gate as render;
use crate::task;
use crate::task::check::GateRun;

/// Fail a build whose features do not comply (the CI gate)
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst check main..HEAD                    a branch must come with its tests
  testfirst check main..HEAD --warn             report the same, and pass
  testfirst check --min 80                      80% of the last 30 days' features must comply
  testfirst check --month last --max-drop 10    no more than 10 points below the month before
  testfirst check origin/main..HEAD --format github
  testfirst check main..HEAD --coverage lcov.info

Status 1 means that the gate failed. On a range, testfirst.toml and .gitattributes are read from
the base.")]
pub struct Args {
    /// A range such as main..HEAD, or a branch [default: HEAD]
    revision: Option<String>,
    /// Pass if at least this percentage of features complies [default: all must]
    #[arg(long, value_name = "PERCENT", value_parser = Percent::minimum)]
    min: Option<Percent>,
    /// Fail only if compliance fell by more than this since the previous period
    #[arg(long, value_name = "POINTS")]
    max_drop: Option<Percent>,
    /// Require that a bug fix has its test in an earlier commit
    #[arg(long)]
    strict_fixes: bool,
    /// Also require that `testfirst verify` saw each feature's tests fail without it and pass with it
    #[arg(long)]
    require_replay: bool,
    /// Report the same findings, but exit with status 0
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
    let (repo, filter) = (args.repo.open()?, args.filter.filter()?);
    let target = task::check::target(repo, args.revision.as_deref(), args.method.method(), &filter)?;
    let demands = args.over(&target.settings.check);
    let gate = GateRun {
        target: &target,
        demands,
        filter,
        dates: args.window.dates(),
        coverage: &args.coverage.coverage,
    };
    let outcome = gate.outcome()?;
    write(&outcome, args.format, out)?;
    Ok(Exit::failed_if(!outcome.passed))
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
