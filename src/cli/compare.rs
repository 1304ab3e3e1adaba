//! `testfirst compare`

use std::io::Write;

use anyhow::Result;

use super::args::{FleetArgs, RateArg};
use super::exit::Exit;
use super::format::FormatArg;
use crate::audit::GroupKey;
use crate::render::compare::SideBySide;
use crate::task;

/// Put two months, quarters, date ranges or saved audits side by side
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst compare 2026-03 2026-04
  testfirst compare 2026-Q1 2026-Q2 --group area      which areas got worse
  testfirst compare 2026-03-01..2026-03-15 2026-03-16..2026-03-31
  testfirst compare reports/2026-03/audit.json last")]
pub struct Args {
    /// A month, a quarter, FIRST-DAY..LAST-DAY, or a file from `audit --format json`
    before: String,
    /// The later side, in any of the same forms
    after: String,
    /// Show a row for each area, team, file, language, agent, author or repository
    #[arg(long, value_name = "KEY")]
    group: Option<GroupKey>,
    #[command(flatten)]
    rate: RateArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let side = |text| task::compare::side(text, &args.fleet.spec()?, args.group);
    let ((before, _), (after, caveats)) = (side(&args.before)?, side(&args.after)?);
    let both = SideBySide::new(&before, &after, args.rate.rate, args.group);
    match args.output.format {
        format if format.is_prose() => format.write_prose(out, &both.prose(&caveats))?,
        format => format.write(out, &both.json(), || both.rows())?,
    }
    Ok(Exit::Answered)
}
