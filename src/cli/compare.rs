//! `testfirst compare`

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Exit;
use super::common::FormatArg;
use super::fleet::{FleetArgs, RateArg};
use crate::audit::{Digest, GroupKey, Measure, SCHEMA, Window};
use crate::file;
use crate::render::{rates, trend};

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
    /// The same, for the other side
    after: String,
    /// A row for each area, team, file, language, agent, author or repository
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
    let ((before, _), (after, caveats)) = (side(&args.before, args)?, side(&args.after, args)?);
    let headline = after.headline(args.rate.rate);
    let groups = args.group.map(|key| (key, after.since(&before).by_group(key, headline.measure)));
    let labels = [&before, &after].map(|side| side.window.label.as_str());
    let format = args.output.format;
    if format.is_prose() {
        let filter = after.filter.iter().filter(|_| before.filter == after.filter);
        let mut above: Vec<String> = filter.map(|filter| format!("Only {filter}")).collect();
        let mut below = trend::conclusions(headline, &before, &after);
        below.extend(caveats.iter().map(|caveat| format!("{}: {caveat}", labels[1])));
        let sheet = match &groups {
            Some((key, groups)) => {
                above.insert(0, format!("{}, by {}", rates::title(headline.measure), key.name()));
                below.insert(
                    0,
                    trend::fallen(*key, groups.iter().map(|it| (it.name.as_str(), it.movement.shift))),
                );
                trend::compared_groups(*key, headline.measure, labels, groups)
            }
            None => trend::comparison(headline, &before, &after),
        };
        format.write_prose(out, &above, &sheet, &below)?;
        return Ok(Exit::Answered);
    }
    let shift = |measure| after.movement_since(&before, measure).shift;
    let mut answer = json!({
        "schema": SCHEMA,
        "periods": labels,
        "paths_only": before.paths_only || after.paths_only,
        "rate": headline.measure,
        "before": before.summary,
        "after": after.summary,
        "shift": shift(headline.measure),
        "test_first_shift": shift(Measure::TestFirst),
        "compliance_shift": shift(Measure::Compliance),
    });
    if let Some((_, groups)) = &groups {
        answer["groups"] = json!(groups);
    }
    format.write(out, &answer, || match &groups {
        Some((key, groups)) => {
            let rows = groups.iter().flat_map(|it| {
                [([&*it.name, labels[0]], it.movement.before), ([&*it.name, labels[1]], it.movement.after)]
            });
            rates::counts_sheet([key.name(), "period"], rows)
        }
        None => rates::counts_sheet(
            ["period"],
            [([labels[0]], before.summary), ([labels[1]], after.summary)].into_iter(),
        ),
    })?;
    Ok(Exit::Answered)
}

/// One side, and what it misses of its period. A saved audit needs no repository.
fn side(text: &str, args: &Args) -> Result<(Digest, Vec<String>)> {
    if Path::new(text).is_file() || text.to_lowercase().ends_with(".json") {
        let read = || Digest::parse(&file::read_text(Path::new(text))?);
        let digest = read().with_context(|| format!("cannot read {text}"))?;
        ensure!(
            args.group.is_none() || digest.members.len() == digest.summary.features,
            "{text} lists no features to group; save it again without --group"
        );
        return Ok((digest, Vec::new()));
    }
    let fleet = args.fleet.open()?.for_groups(args.group)?;
    let zone = fleet.targets[0].settings.timezone.0;
    let window = match text.split_once("..").or_else(|| text.split_once(" to ")) {
        Some((since, until)) => {
            let [since, until] = [since, until].map(|day| Some(day).filter(|day| !day.is_empty()));
            Window::typed(since, until, zone)?
        }
        None => Window::named(text, zone)
            .context("each side is a month, a quarter, FIRST-DAY..LAST-DAY or a saved audit")?,
    };
    let audits = fleet.audit(&window)?;
    Ok((Digest::of(&audits), rates::shortfalls(&audits)))
}
