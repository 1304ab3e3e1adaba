//! `testfirst badge`

use std::io::Write;
use std::iter::successors;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::Status;
use super::common::write_json;
use super::fleet::FleetArgs;
use super::scope::WindowArgs;
use crate::audit::{Summary, Window, all_features, instant};
use crate::render::badge::{self, Badge};
use crate::render::destination;

/// How many windows the sparkline shows, the badge's own included.
const POINTS: usize = 6;

/// Draw a badge with the rate, its period and its trend
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst badge --out badge.svg
  testfirst badge --month last --rate compliance --out badge.svg
  testfirst badge --format json        for a Shields endpoint")]
pub struct Args {
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Which rate to show
    #[arg(long, value_enum, default_value = "test-first", ignore_case = true)]
    rate: Measure,
    /// A picture, or a Shields endpoint object [default: svg, or json for --out FILE.json]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    TestFirst,
    Compliance,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Svg,
    Json,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let badge = measure(args)?;
    let names_json = args
        .out
        .as_ref()
        .and_then(|path| path.extension())
        .is_some_and(|end| end.eq_ignore_ascii_case("json"));
    let mut bytes = Vec::new();
    match args.format.unwrap_or(if names_json { Format::Json } else { Format::Svg }) {
        Format::Svg => writeln!(bytes, "{}", badge.svg())?,
        Format::Json => write_json(&mut bytes, &badge.shields())?,
    }
    match &args.out {
        Some(path) => destination::write_badge(path, &bytes)?,
        None => out.write_all(&bytes)?,
    }
    Ok(Status::Answered)
}

fn measure(args: &Args) -> Result<Badge> {
    let fleet = args.fleet.open()?;
    let window = fleet.window(&args.window)?;
    let mut windows: Vec<Window> =
        successors(Some(window.clone()), |later| fleet.previous(later)).take(POINTS).collect();
    windows.reverse();
    let reaches: Vec<Window> = windows.iter().map(|earlier| window.reaching_back_to(earlier.start)).collect();
    let audits = fleet.audit_longest(&reaches)?;
    let (name, rate): (_, fn(&Summary) -> _) = match args.rate {
        Measure::TestFirst => ("test-first", Summary::test_first_rate),
        Measure::Compliance => ("TDD compliance", Summary::compliance_rate),
    };
    let rate_in =
        |window: &Window| rate(&Summary::of(all_features(&audits).filter(|it| window.holds(it.landed))));
    let estimate = if fleet.method.paths_only { " (estimate)" } else { "" };
    let filter = audits[0].filter.as_ref().map(|filter| format!(", {filter}")).unwrap_or_default();
    Ok(Badge {
        label: format!("{name}{estimate}{filter}"),
        period: badge::period(&window, instant(fleet.tip_time())),
        rates: windows.iter().map(rate_in).collect(),
    })
}
