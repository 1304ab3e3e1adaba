//! `testfirst report`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use super::fleet::{Fleet, FleetArgs, RateArg};
use super::gates::CoverageArg;
use super::scope::{Target, WindowArgs};
use crate::audit::{Audit, Digest, GroupKey, Saved, Unit, Window};
use crate::gate::ExpectedTests;
use crate::render::report::{self, Material, Source, Suite};
use crate::render::{destination, text};

/// On pytest, six months add 0.14 s of processor time to a cold audit of one, and twelve add 0.43 s.
const CHARTED_MONTHS: u32 = 6;

/// Write a page to forward: HTML, Markdown, charts and the audit as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst report --month last                 into reports/YYYY-MM/
  testfirst report --all --out public/tdd
  testfirst report --repo api --repo web        one report, with a row for each")]
pub struct Args {
    /// The folder to write [default: reports/PERIOD]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add a table by team, author, language or file
    #[arg(long, value_name = "KEY")]
    group: Option<GroupKey>,
    /// Look for weakened tests in about this many of the newest commits; 0 reads all
    #[arg(long, value_name = "N", default_value_t = 500)]
    guard_limit: usize,
    #[command(flatten)]
    rate: RateArg,
    #[command(flatten)]
    coverage: CoverageArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let mut fleet = args.fleet.open()?.for_groups(args.group)?;
    fleet.traces_rework = true;
    let window = fleet.window(&args.window)?;
    let folder = args.out.clone().unwrap_or_else(|| default_folder(&fleet.targets[0], &window));
    if args.out.is_none() {
        destination::refuse_linked(&folder)?;
    }
    ensure!(
        args.coverage.coverage.is_empty() || fleet.targets.len() == 1,
        "--coverage is for one repository; give one --repo"
    );

    let previous = fleet.previous(&window);
    let history = audit_history(&fleet, &window, previous.as_ref())?;
    let during = |window: &Window| history.iter().map(|audit| audit.during(window)).collect::<Vec<Audit>>();
    let audits = during(&window);
    let previous = previous.filter(|previous| history[0].window.start <= previous.start);
    let source = |(target, audit)| Ok(source(target, suite(args, &fleet, target, audit, &window)?));
    let sources: Vec<Source> = fleet.targets.iter().zip(&history).map(source).collect::<Result<_>>()?;
    let mut written = report::write(Material {
        audits: &audits,
        sources: &sources,
        history: &history,
        previous: previous.map(|previous| Digest::of(&during(&previous))),
        group: args.group,
        rate: args.rate.rate,
        opens_squashes: !fleet.method.no_pr_refs,
    });

    written.files.push(("audit.json".into(), serde_json::to_string_pretty(&Saved::of(&audits))? + "\n"));
    destination::write_report(&folder, &written.files)?;
    writeln!(out, "{}", written.sentence)?;
    writeln!(out, "Wrote {}", text::plain(&folder.join("index.html").display().to_string()))?;
    Ok(Exit::Answered)
}

/// The window with the months before it, or with as much of them as a shallow clone holds.
fn audit_history(fleet: &Fleet, window: &Window, previous: Option<&Window>) -> Result<Vec<Audit>> {
    let Some(previous) = previous else { return fleet.audit(window) };
    let both = window.reaching_back_to(previous.start);
    fleet.audit_longest(&[both.with_months(CHARTED_MONTHS, Unit::Month), both, window.clone()])
}

fn suite(args: &Args, fleet: &Fleet, target: &Target, history: &Audit, window: &Window) -> Result<Suite> {
    let newest = newest_part(history, window, args.guard_limit);
    Ok(Suite {
        areas: target.floors(&args.coverage)?,
        has_floors: !target.settings.coverage.is_empty(),
        matrix: target.matrix()?,
        review: target.review(history, newest.as_ref().unwrap_or(window), &fleet.method)?,
        is_review_partial: newest.is_some(),
    })
}

/// The end of `window` that holds its newest `limit` commits, if that leaves any out.
/// The guard parses every changed test, which takes three minutes for all of pytest.
fn newest_part(audit: &Audit, window: &Window, limit: usize) -> Option<Window> {
    let mut landings: Vec<_> = audit.findings.commits.iter().map(|row| row.landed).collect();
    landings.retain(|landed| window.holds(*landed));
    landings.sort_unstable();
    let start = *landings.iter().nth_back(limit.checked_sub(1)?)?;
    (start > landings[0]).then(|| Window::between(Some(start), window.end, window.timezone))
}

fn source(target: &Target, suite: Suite) -> Source<'_> {
    Source {
        forge: target.repo.forge(),
        expected: ExpectedTests::new(&target.repo, target.revisions.tip, &target.settings),
        is_shallow: target.repo.is_shallow(),
        settings: target.settings.file_hash(),
        suite,
    }
}

fn default_folder(target: &Target, window: &Window) -> PathBuf {
    let name = if target.revisions.base.is_some() { &target.revision } else { &window.label };
    let words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Path::new("reports").join(words.join("-"))
}
