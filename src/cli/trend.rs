//! `testfirst trend`

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

use super::Status;
use super::common::FormatArg;
use super::fleet::FleetArgs;
use super::scope::WindowArgs;
use crate::audit::{SCHEMA, Unit, all_features};
use crate::render::{audit, rates, trend};

/// Show the rates month by month, or week by week
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst trend                               the 12 months that end with the tip's
  testfirst trend --by week --since 2026-03-01
  testfirst trend --all --format csv")]
pub struct Args {
    /// The length of a period
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    by: By,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum By {
    Day,
    Week,
    #[default]
    Month,
    Year,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let fleet = args.fleet.open()?;
    let unit = [Unit::Day, Unit::Week, Unit::Month, Unit::Year][args.by as usize];
    let mut window = fleet.window(&args.window)?;
    if fleet.is_default(&args.window) {
        window = window.with_months(12, unit);
    }
    let audits = fleet.audit(&window)?;
    let periods = unit.periods(&window, all_features(&audits));
    let format = args.output.format;
    if format.is_prose() {
        let mut above = vec![audit::scope(&audits)];
        above.extend(fleet.method.paths_only.then(|| audit::ROUGH.into()));
        format.write_prose(out, &above, &trend::periods(&periods), &trend::latest_shift(&periods))?;
    } else {
        let rows = periods.iter().map(|period| (period.period.as_str(), period.summary));
        let answer = json!({"schema": SCHEMA, "window": window, "paths_only": fleet.method.paths_only, "periods": periods});
        format.write(out, &answer, || rates::counts_sheet("period", rows))?;
    }
    Ok(Status::Answered)
}
