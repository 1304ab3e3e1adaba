//! `testfirst trend`

use std::io::Write;

use anyhow::Result;

use super::args::{FleetArgs, RateArg, WindowArgs};
use super::exit::Exit;
use super::format::FormatArg;
use crate::audit::{GroupKey, Trend, Unit};
use crate::render;

/// Show the rates month by month, or by week or quarter
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst trend                               the 12 months up to the newest commit
  testfirst trend --by week --since 2026-03-01
  testfirst trend --by quarter --group area     which areas got worse
  testfirst trend --all --format csv")]
pub struct Args {
    /// The length of a period: day, week, month, quarter or year
    #[arg(long, value_name = "UNIT", default_value = "month")]
    by: Unit,
    /// Show a row for each area, team, file, language, agent, author or repository
    #[arg(long, value_name = "KEY")]
    group: Option<GroupKey>,
    #[command(flatten)]
    rate: RateArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let fleet = args.fleet.spec()?.open()?.for_groups(args.group)?;
    let mut window = fleet.window(args.window.dates())?;
    if fleet.is_default(args.window.dates()) {
        window = window.with_months(12, args.by);
    }
    let audits = fleet.audit(&window)?;
    let trend = Trend::of(&audits, args.by, args.rate.rate);
    let groups = args.group.map(|key| (key, trend.by_group(key)));
    match args.output.format {
        format if format.is_prose() => {
            format.write_prose(out, &render::trend::prose(&audits, &trend, &groups))?
        }
        format => format.write(out, &render::trend::json(&audits, &trend, &groups), || {
            render::trend::rows(&trend, &groups)
        })?,
    }
    Ok(Exit::Answered)
}
