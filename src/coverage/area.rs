//! Holds an area of the project to its floors.

use anyhow::{Result, bail, ensure};

use super::entry::CoveredLines;
use crate::config::{FILE_NAME, Floor};

#[derive(Debug)]
pub struct Area {
    pub name: String,
    pub min: f64,
    pub min_branches: Option<f64>,
    pub passed: bool,
    pub covered: usize,
    pub lines: usize,
    pub branches_taken: usize,
    pub branches: usize,
    /// The file with the most lines that were not run.
    pub least_covered: String,
    /// Source files of the area that no report mentions. They count neither way.
    pub unreported: Vec<String>,
}

/// Rounded down, so that a figure under its floor never looks equal to it.
pub(super) fn percent_text(part: usize, whole: usize) -> String {
    format!("{:.1}%", (1000 * part / whole) as f64 / 10.0)
}

/// How many more it takes to reach `min` percent.
pub(super) fn shortfall(part: usize, whole: usize, min: f64) -> usize {
    ((min * whole as f64 / 100.0 - 1e-9).ceil() as usize).saturating_sub(part)
}

pub(super) fn against(part: usize, whole: usize, min: f64) -> String {
    format!("{} its floor of {min}%", if shortfall(part, whole, min) == 0 { "which meets" } else { "under" })
}

impl Area {
    pub(super) fn of<'a>(
        floor: &Floor,
        reported: impl Iterator<Item = (&'a str, &'a CoveredLines)> + Clone,
        unreported: &[String],
    ) -> Result<Self> {
        let name = floor.name.clone().unwrap_or_else(|| floor.paths.patterns.join(", "));
        let files: Vec<_> = reported
            .clone()
            .filter(|(path, lines)| floor.paths.matches(path) && !lines.0.is_empty())
            .collect();
        let missed = |lines: &CoveredLines| lines.0.values().filter(|line| !line.was_run).count();
        let Some((least_covered, _)) = files.iter().max_by_key(|(_, lines)| missed(lines)) else {
            let example = reported.map(|(path, _)| path).next().unwrap_or_default();
            bail!(
                "the coverage area {name} matches no file with lines in the reports, which have paths like {example}; correct its `paths` in {FILE_NAME}, or add its report"
            );
        };
        let all = || files.iter().flat_map(|(_, lines)| lines.0.values());
        let mut area = Self {
            name,
            min: floor.min.0,
            min_branches: floor.min_branches.map(|min| min.0),
            passed: false,
            covered: all().filter(|line| line.was_run).count(),
            lines: all().count(),
            branches_taken: all().map(|line| line.taken.count_ones() as usize).sum(),
            branches: all().map(|line| line.branches as usize).sum(),
            least_covered: least_covered.to_string(),
            unreported: unreported.iter().filter(|path| floor.paths.matches(path)).cloned().collect(),
        };
        ensure!(
            area.branches > 0 || area.min_branches.is_none(),
            "the reports have no branches in {}; have the tool measure them, or remove `min_branches`",
            area.name
        );
        area.passed = area.remedy().is_none();
        Ok(area)
    }

    pub fn percent_text(&self) -> String {
        percent_text(self.covered, self.lines)
    }

    pub fn summary(&self) -> String {
        let &Self { ref name, covered, lines, min, branches_taken, branches, .. } = self;
        let mut text = format!(
            "{name} is {} covered ({covered} of {lines} lines), {}.",
            self.percent_text(),
            against(covered, lines, min)
        );
        if branches > 0 {
            let floor = self.min_branches.map(|min| format!(", {}", against(branches_taken, branches, min)));
            let percent = percent_text(branches_taken, branches);
            text += &format!(
                " Tests took {branches_taken} of {branches} branches ({percent}){}.",
                floor.unwrap_or_default()
            );
        }
        text + &match &self.unreported[..] {
            [] => String::new(),
            [only] => format!(" {only} is in no report, and is not counted."),
            [first, rest @ ..] => {
                format!(" {first} and {} more are in no report, and are not counted.", rest.len())
            }
        }
    }

    pub fn remedy(&self) -> Option<String> {
        let branches = self.min_branches.map_or(0, |min| shortfall(self.branches_taken, self.branches, min));
        match (shortfall(self.covered, self.lines, self.min), branches) {
            (0, 0) => None,
            (0, 1) => Some("Test 1 branch more.".into()),
            (0, branches) => Some(format!("Test {branches} branches more.")),
            (1, _) => Some(format!("Test 1 line more, starting in {}.", self.least_covered)),
            (lines, _) => Some(format!("Test {lines} lines more, starting in {}.", self.least_covered)),
        }
    }
}
