//! `testfirst badge`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{FleetArgs, RateArg, WindowArgs};
use super::exit::Exit;
use super::format::write_json;
use crate::render::destination;
use crate::task;

/// Draw a badge with the rate, its period and its trend
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst badge --out badge.svg
  testfirst badge --month last --rate test-first --out badge.svg
  testfirst badge --format json        for a Shields endpoint")]
pub struct Args {
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    rate: RateArg,
    /// An SVG picture, or JSON for a shields.io badge [default: svg, or json for --out FILE.json]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<BadgeFormat>,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum BadgeFormat {
    Svg,
    Json,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let badge = task::badge::measure(&args.fleet.spec()?.open()?, args.window.dates(), args.rate.rate)?;
    let names_json = args
        .out
        .as_ref()
        .and_then(|path| path.extension())
        .is_some_and(|end| end.eq_ignore_ascii_case("json"));
    let mut bytes = Vec::new();
    match args.format.unwrap_or(if names_json { BadgeFormat::Json } else { BadgeFormat::Svg }) {
        BadgeFormat::Svg => writeln!(bytes, "{}", badge.svg())?,
        BadgeFormat::Json => write_json(&mut bytes, &badge.shields())?,
    }
    match &args.out {
        Some(path) => destination::write_badge(path, &bytes)?,
        None => out.write_all(&bytes)?,
    }
    Ok(Exit::Answered)
}
