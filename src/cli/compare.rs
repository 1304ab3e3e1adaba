//! `testfirst compare`

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::Status;
use super::common::FormatArg;
use super::fleet::FleetArgs;
use crate::audit::{Digest, SCHEMA, Shift, Window, parse_month};
use crate::render::{rates, trend};

/// Put two months, date ranges or saved audits side by side
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst compare 2026-03 2026-04
  testfirst compare 2026-01-01..2026-03-31 2026-04-01..2026-06-30
  testfirst compare reports/2026-03/audit.json last")]
pub struct Args {
    /// A month, FIRST-DAY..LAST-DAY, or a file from `audit --format json`
    before: String,
    /// The same, for the other side
    after: String,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let (before, after) = (side(&args.before, &args.fleet)?, side(&args.after, &args.fleet)?);
    let format = args.output.format;
    if format.is_prose() {
        let filter = after.filter.iter().filter(|_| before.filter == after.filter);
        let above: Vec<String> = filter.map(|filter| format!("Only {filter}")).collect();
        format.write_prose(
            out,
            &above,
            &trend::comparison(&before, &after),
            &trend::conclusions(&before, &after),
        )?;
        return Ok(Status::Answered);
    }
    let (old, new) = (before.summary, after.summary);
    let answer = json!({
        "schema": SCHEMA,
        "periods": [before.window.label, after.window.label],
        "paths_only": before.paths_only || after.paths_only,
        "before": old,
        "after": new,
        "test_first_shift": Shift::between(old.test_first_rate(), new.test_first_rate()),
        "compliance_shift": Shift::between(old.compliance_rate(), new.compliance_rate()),
    });
    let rows = [&before, &after].map(|side| (side.window.label.as_str(), side.summary));
    format.write(out, &answer, || rates::counts_sheet("period", rows.into_iter()))?;
    Ok(Status::Answered)
}

/// A saved audit needs no repository.
fn side(text: &str, fleet: &FleetArgs) -> Result<Digest> {
    if Path::new(text).is_file() || text.to_lowercase().ends_with(".json") {
        let read = || Digest::parse(&std::fs::read_to_string(text)?);
        return read().with_context(|| format!("cannot read {text}"));
    }
    let fleet = fleet.open()?;
    let zone = fleet.targets[0].settings.timezone.0;
    let window = match text.split_once("..").or_else(|| text.split_once(" to ")) {
        Some((since, until)) => {
            let [since, until] = [since, until].map(|day| Some(day).filter(|day| !day.is_empty()));
            Window::typed(since, until, zone)?
        }
        None => {
            let remedy = "each side is a month, FIRST-DAY..LAST-DAY or a saved audit";
            Window::month(parse_month(text, zone).context(remedy)?, zone)
        }
    };
    Ok(Digest::of(&fleet.audit(&window)?))
}
