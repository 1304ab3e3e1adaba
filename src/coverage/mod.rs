//! Holds each configured area to its floor of line coverage, from LCOV and Cobertura reports.

mod cobertura;
mod lcov;
mod paths;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use crate::code::{Classifier, Role};
use crate::config::{FILE_NAME, Floor, Settings};
use crate::file;
use crate::history::FileChange;

const MAX_REPORT_BYTES: u64 = 1 << 30;

/// Whether each instrumented line was run.
type Lines = FxHashMap<u64, bool>;

/// One file of a report.
struct Entry {
    /// The paths that it may have had where the report was made.
    paths: Vec<String>,
    lines: Lines,
}

#[derive(Debug)]
pub struct Area {
    pub name: String,
    pub min: f64,
    pub passed: bool,
    pub covered: usize,
    pub lines: usize,
    /// The file with the most lines that were not run.
    pub least_covered: String,
    /// Source files of the area that no report mentions. They count neither way.
    pub unreported: Vec<String>,
}

impl Area {
    /// Rounded down, so that a figure under its floor never looks equal to it.
    pub fn percent_text(&self) -> String {
        format!("{:.1}%", (1000 * self.covered / self.lines) as f64 / 10.0)
    }

    pub fn summary(&self) -> String {
        let Self { name, covered, lines, min, .. } = self;
        let standing = if self.passed { "which meets" } else { "under" };
        let caveat = match &self.unreported[..] {
            [] => String::new(),
            [only] => format!(" {only} is in no report, and is not counted."),
            [first, rest @ ..] => {
                format!(" {first} and {} more are in no report, and are not counted.", rest.len())
            }
        };
        format!(
            "{name} is {} covered ({covered} of {lines} lines), {standing} its floor of {min}%.{caveat}",
            self.percent_text()
        )
    }

    pub fn remedy(&self) -> Option<String> {
        let needed = ((self.min * self.lines as f64 / 100.0).ceil() as usize).saturating_sub(self.covered);
        let lines = if needed == 1 { "line" } else { "lines" };
        (!self.passed).then(|| format!("Test {needed} {lines} more, starting in {}.", self.least_covered))
    }
}

/// `files` is every file of the project, and `root` its working tree, if it has one.
pub fn measure(
    settings: &Settings,
    reports: &[PathBuf],
    files: &[FileChange],
    root: Option<&Path>,
) -> Result<Vec<Area>> {
    ensure!(
        !settings.coverage.is_empty(),
        "--coverage needs a floor; add a [[coverage]] table with `paths` and `min` to {FILE_NAME}"
    );
    let index = paths::Index::new(files.iter().map(|file| file.path.as_str()));
    let mut merged: BTreeMap<&str, Lines> = BTreeMap::new();
    for report in reports {
        let entries =
            read(report).with_context(|| format!("cannot use the coverage report {}", report.display()))?;
        let located = index.locate(&entries, &folder_within(report, root));
        ensure!(
            located.iter().any(Option::is_some),
            "no file of {} is in this repository (the first is {}); give a report of this project",
            report.display(),
            entries[0].paths[0]
        );
        for (path, entry) in located.into_iter().zip(entries).filter_map(|(path, entry)| Some((path?, entry)))
        {
            let lines = merged.entry(path).or_default();
            entry.lines.into_iter().for_each(|(line, was_run)| note(lines, line, was_run));
        }
    }
    let classifier = Classifier::new(settings);
    let is_source = |file: &&FileChange| classifier.place(&file.path, file.linguist).likely == Role::Source;
    let unreported: Vec<&str> = files
        .iter()
        .filter(is_source)
        .map(|file| file.path.as_str())
        .filter(|path| !merged.contains_key(path))
        .collect();
    settings.coverage.iter().map(|floor| area(floor, &merged, &unreported)).collect()
}

/// A line counts as run if any record says so.
fn note(lines: &mut Lines, line: u64, was_run: bool) {
    *lines.entry(line).or_default() |= was_run;
}

fn read(report: &Path) -> Result<Vec<Entry>> {
    ensure!(
        fs::metadata(report)?.len() <= MAX_REPORT_BYTES,
        "it is over 1 GiB; make a report for each package, and repeat --coverage"
    );
    let text = file::read_text(report)?;
    let text = text.trim_start();
    let entries = if text.starts_with('<') { cobertura::read(text)? } else { lcov::read(text)? };
    ensure!(
        entries.iter().any(|entry| !entry.lines.is_empty()),
        "it lists no lines; have the coverage tool write LCOV or Cobertura XML"
    );
    Ok(entries)
}

/// The report's folder as the repository names it; empty if it lies outside.
fn folder_within(report: &Path, root: Option<&Path>) -> String {
    let within = || {
        let (report, root) = (dunce::canonicalize(report).ok()?, dunce::canonicalize(root?).ok()?);
        Some(report.parent()?.strip_prefix(root).ok()?.to_string_lossy().into_owned())
    };
    within().unwrap_or_default()
}

fn area(floor: &Floor, merged: &BTreeMap<&str, Lines>, unreported: &[&str]) -> Result<Area> {
    let name = floor.name.clone().unwrap_or_else(|| floor.paths.patterns.join(", "));
    let counted = |(path, lines): (&&str, &Lines)| {
        (path.to_string(), lines.values().filter(|was_run| **was_run).count(), lines.len())
    };
    let files: Vec<(String, usize, usize)> =
        merged.iter().filter(|(path, _)| floor.paths.matches(path)).map(counted).collect();
    let (covered, lines) = files.iter().fold((0, 0), |sum, file| (sum.0 + file.1, sum.1 + file.2));
    let Some((least_covered, ..)) =
        files.iter().max_by_key(|(_, covered, lines)| lines - covered).filter(|_| lines > 0)
    else {
        let example = merged.keys().next().unwrap_or(&"");
        bail!(
            "the coverage area {name} matches no file with lines in the reports, which have paths like {example}; correct its `paths` in {FILE_NAME}, or add its report"
        );
    };
    let percent = 100.0 * covered as f64 / lines as f64;
    Ok(Area {
        name,
        min: floor.min.0,
        passed: percent >= floor.min.0,
        covered,
        lines,
        least_covered: least_covered.clone(),
        unreported: unreported
            .iter()
            .filter(|path| floor.paths.matches(path))
            .map(|path| path.to_string())
            .collect(),
    })
}
