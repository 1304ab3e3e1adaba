//! Finds one side of a comparison: a saved audit, or a period to audit now.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::FleetSpec;
use crate::audit::{Digest, GroupKey, Window};
use crate::file;
use crate::render::rates;

/// One side, and what it misses of its period. A saved audit needs no repository.
pub fn side(text: &str, fleet: &FleetSpec, group: Option<GroupKey>) -> Result<(Digest, Vec<String>)> {
    if Path::new(text).is_file() || text.to_lowercase().ends_with(".json") {
        let read = || Digest::parse(&file::read_text(Path::new(text))?);
        let digest = read().with_context(|| format!("cannot read {text}"))?;
        ensure!(
            group.is_none() || digest.members.len() == digest.summary.features,
            "{text} lists no features to group; save it again without --group"
        );
        return Ok((digest, Vec::new()));
    }
    let fleet = fleet.open()?.for_groups(group)?;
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
