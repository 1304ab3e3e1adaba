//! `testfirst trend`

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::common::FormatArg;
use super::fleet::{FleetArgs, RateArg};
use super::scope::WindowArgs;
use crate::audit::{GroupKey, SCHEMA, Trend, Unit};
use crate::render::{audit, rates, trend};

/// Show the rates month by month, or by week or quarter
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst trend                               the 12 months that end with the tip's
  testfirst trend --by week --since 2026-03-01
  testfirst trend --by quarter --group area     which areas got worse
  testfirst trend --all --format csv")]
pub struct Args {
    /// The length of a period: day, week, month, quarter or year
    #[arg(long, value_name = "UNIT", default_value = "month")]
    by: Unit,
    /// A row for each area, team, file, language, agent, author or repository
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
    let fleet = args.fleet.open()?.for_groups(args.group)?;
    let mut window = fleet.window(&args.window)?;
    if fleet.is_default(&args.window) {
        window = window.with_months(12, args.by);
    }
    let audits = fleet.audit(&window)?;
    let trend = Trend::of(&audits, args.by, args.rate.rate);
    let groups = args.group.map(|key| (key, trend.by_group(key)));
    let format = args.output.format;
    if format.is_prose() {
        let (mut above, mut below) = (vec![audit::scope(&audits)], trend::latest_shift(&trend));
        above.extend(fleet.method.paths_only.then(|| audit::ROUGH.into()));
        above.extend(rates::shortfalls(&audits));
        let sheet = match &groups {
            Some((key, groups)) => {
                above.push(format!("{}, by {}", rates::title(trend.headline.measure), key.name()));
                below.insert(0, trend::fallen(*key, groups.iter().map(|it| (it.name.as_str(), it.shift))));
                trend::groups(&trend, *key, groups)
            }
            None => trend::periods(&trend),
        };
        format.write_prose(out, &above, &sheet, &below)?;
        return Ok(Exit::Answered);
    }
    let mut answer = json!({
        "schema": SCHEMA,
        "window": window,
        "paths_only": fleet.method.paths_only,
        "rate": trend.headline.measure,
        "target": trend.headline.target,
        "shift": trend.movement().and_then(|movement| movement.shift),
        "periods": trend.periods,
    });
    if let Some((_, groups)) = &groups {
        answer["groups"] = json!(groups);
    }
    format.write(out, &answer, || match &groups {
        Some((key, groups)) => {
            let rows = groups
                .iter()
                .flat_map(|group| group.periods.iter().map(|it| ([&*group.name, &*it.period], it.summary)));
            rates::counts_sheet([key.name(), "period"], rows)
        }
        None => rates::counts_sheet(["period"], trend.periods.iter().map(|it| ([&*it.period], it.summary))),
    })?;
    Ok(Exit::Answered)
}
