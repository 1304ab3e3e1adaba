//! `testfirst report`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::args::{CoverageArg, FleetArgs, RateArg, WindowArgs};
use super::exit::Exit;
use crate::audit::GroupKey;
use crate::render::{destination, text};
use crate::task::report::{self, Contents};

/// Write a report to share, as HTML and Markdown, with charts and JSON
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
    let fleet = args.fleet.spec()?.open()?.for_groups(args.group)?;
    let window = fleet.window(args.window.dates())?;
    let folder = args.out.clone().unwrap_or_else(|| report::default_folder(&fleet.targets[0], &window));
    if args.out.is_none() {
        destination::refuse_linked(&folder)?;
    }
    let contents = Contents {
        group: args.group,
        rate: args.rate.rate,
        guard_limit: args.guard_limit,
        coverage: &args.coverage.coverage,
    };
    let written = report::compose(fleet, &window, &contents)?;
    destination::write_report(&folder, &written.files)?;
    writeln!(out, "{}", written.sentence)?;
    writeln!(out, "Wrote {}", text::plain(&folder.join("index.html").display().to_string()))?;
    Ok(Exit::Answered)
}
