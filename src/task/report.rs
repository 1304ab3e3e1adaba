//! Gathers all that a report shows: the window's audit, the months before it, and the state of the tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Fleet, Target};
use crate::audit::{Audit, Digest, GroupKey, Measure, Saved, Unit, Window};
use crate::gate::ExpectedTests;
use crate::render::report::{self, Material, RenderedReport, Source, Suite};

/// On pytest, six months add 0.14 s of processor time to a cold audit of one, and twelve add 0.43 s.
const CHARTED_MONTHS: u32 = 6;

/// What the user chose to have in a report.
pub struct Contents<'a> {
    pub group: Option<GroupKey>,
    pub rate: Option<Measure>,
    /// How many of the newest commits the guard reads. 0 is all.
    pub guard_limit: usize,
    /// The coverage reports to read.
    pub coverage: &'a [PathBuf],
}

pub fn compose(mut fleet: Fleet, window: &Window, contents: &Contents) -> Result<RenderedReport> {
    fleet.traces_rework = true;
    ensure!(
        contents.coverage.is_empty() || fleet.targets.len() == 1,
        "--coverage is for one repository; give one --repo"
    );

    let previous = fleet.previous(window);
    let history = audit_history(&fleet, window, previous.as_ref())?;
    let during = |window: &Window| history.iter().map(|audit| audit.during(window)).collect::<Vec<Audit>>();
    let audits = during(window);
    let previous = previous.filter(|previous| history[0].window.start <= previous.start);
    let source = |(target, audit)| Ok(source(target, suite(contents, target, audit, window)?));
    let sources: Vec<Source> = fleet.targets.iter().zip(&history).map(source).collect::<Result<_>>()?;
    let mut written = report::write(Material {
        audits: &audits,
        sources: &sources,
        history: &history,
        previous: previous.map(|previous| Digest::of(&during(&previous))),
        group: contents.group,
        rate: contents.rate,
        opens_squashes: fleet.method.pull_refs,
    });

    written.files.push(("audit.json".into(), serde_json::to_string_pretty(&Saved::of(&audits))? + "\n"));
    Ok(written)
}

/// The window with the months before it, or with as much of them as a shallow clone holds.
fn audit_history(fleet: &Fleet, window: &Window, previous: Option<&Window>) -> Result<Vec<Audit>> {
    let Some(previous) = previous else { return fleet.audit(window) };
    let both = window.reaching_back_to(previous.start);
    fleet.audit_longest(&[both.with_months(CHARTED_MONTHS, Unit::Month), both, window.clone()])
}

fn suite(contents: &Contents, target: &Target, history: &Audit, window: &Window) -> Result<Suite> {
    let newest = newest_part(history, window, contents.guard_limit);
    Ok(Suite {
        areas: target.floors(contents.coverage)?,
        has_floors: !target.settings.coverage.is_empty(),
        matrix: target.matrix()?,
        review: target.review(history, newest.as_ref().unwrap_or(window))?,
        is_review_partial: newest.is_some(),
    })
}

/// The end of `window` that holds its newest `limit` commits, if that leaves any out.
/// The guard parses every changed test, which takes three minutes for all of pytest.
fn newest_part(audit: &Audit, window: &Window, limit: usize) -> Option<Window> {
    let mut landings: Vec<_> = audit.findings.commits.iter().map(|row| row.landed).collect();
    landings.retain(|landed| window.holds(*landed));
    landings.sort_unstable();
    let start = *landings.iter().nth_back(limit.checked_sub(1)?)?;
    (start > landings[0]).then(|| Window::between(Some(start), window.end, window.timezone))
}

fn source(target: &Target, suite: Suite) -> Source<'_> {
    Source {
        forge: target.repo.forge(),
        expected: ExpectedTests::new(&target.repo, target.revisions.tip, &target.settings),
        is_shallow: target.repo.is_shallow(),
        settings: target.settings.file_hash(),
        suite,
    }
}

pub fn default_folder(target: &Target, window: &Window) -> PathBuf {
    let name = if target.is_range() { &target.revision } else { &window.label };
    let words: Vec<&str> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Path::new("reports").join(words.join("-"))
}
