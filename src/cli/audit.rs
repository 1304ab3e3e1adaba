//! `testfirst audit`

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::args::{FleetArgs, RateArg, VerdictArgs, WindowArgs};
use super::exit::Exit;
use super::format::{Format, FormatArg, write_json};
use crate::audit::{GroupKey, SCHEMA, Saved, Summary, all_features};
use crate::render::audit::Listing;
use crate::render::rates;
use crate::render::sheet::{Prose, Sheet};
use crate::table;

pub const EXAMPLES: &str = "Examples:
  testfirst                          the last 30 days
  testfirst --month 2026-03          one month
  testfirst audit main..HEAD         one branch
  testfirst --verdict untested       only the features without a test
  testfirst --group area             a row for each part of the project
  testfirst --repo api --repo web    a row for each repository
  testfirst --all --format csv       everything, for a spreadsheet";

/// Judge each piece of work: did its test come first? (the default command)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    output: FormatArg,
    /// How many features to list before summing up the rest; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Show a row for each area, team, file, language, agent, author or repository, instead of each feature
    #[arg(long, value_name = "KEY")]
    group: Option<GroupKey>,
    #[command(flatten)]
    rate: RateArg,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    verdicts: VerdictArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let mut fleet =
        args.fleet.spec()?.open()?.with_verdicts(&args.verdicts.verdict).for_groups(args.group)?;
    fleet.traces_rework = args.group.is_none() && matches!(args.output.format, Format::Csv | Format::Jsonl);
    let audits = fleet.audit(&fleet.window(args.window.dates())?)?;
    let listing = Listing {
        audits: &audits,
        limit: if args.limit == 0 { usize::MAX } else { args.limit },
        group: args.group,
        rate: args.rate.rate,
        has_rates: args.verdicts.verdict.is_empty(),
    };
    match (args.output.format, args.group) {
        (format, _) if format.is_prose() => {
            let (sheet, below) = listing.body();
            format.write_prose(out, &Prose { above: listing.headline(), sheet, below })?;
        }
        (Format::Json, None) => write_json(out, &Saved::of(&audits))?,
        (format, None) => format.write(out, &(), || Sheet::from(table::features(&audits)))?,
        (format, Some(key)) => {
            let (groups, summary) = (key.groups_of(&audits), Summary::of(all_features(&audits)));
            let answer = json!({"schema": SCHEMA, "window": audits[0].window, "paths_only": fleet.method.paths_only, "summary": summary, "groups": groups});
            let rows = groups.iter().map(|group| ([group.name.as_str()], group.summary));
            format.write(out, &answer, || rates::counts_sheet([key.name()], rows))?;
        }
    }
    // The process is about to end, which frees a long history faster.
    std::mem::forget(audits);
    Ok(Exit::Answered)
}
