//! Runs the guard, the trace and the coverage floors for the commands that show them beside an audit.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::{Target, settings};
use crate::audit::{Audit, CommitRow, Window};
use crate::config::{FILE_NAME, Percent};
use crate::coverage::{Area, Coverage};
use crate::gate::{self, GateFinding};
use crate::guard::{self, Review};
use crate::history::{Commit, Id, Revisions};
use crate::trace::{self, Matrix};

impl Target {
    /// The guard's findings in those of an audit's commits that landed in `window`.
    pub fn review(&self, audit: &Audit, window: &Window) -> Result<Review> {
        let mut commits =
            self.as_landed(audit.findings.commits.iter().filter(|row| window.holds(row.landed)))?;
        // An audit also lists the tests from before a range that its features rest on.
        if self.is_range() {
            let range = self.repo.range(self.revisions.base, self.revisions.tip)?;
            let inside: FxHashSet<Id> = range.iter().map(|commit| commit.id).collect();
            commits.retain(|commit| inside.contains(&commit.id));
        }
        self.review_commits(&commits)
    }

    pub fn review_commits(&self, commits: &[Commit]) -> Result<Review> {
        if self.method.paths_only {
            return Ok(Review::default());
        }
        guard::review_commits(
            &self.repo,
            &self.settings,
            commits,
            self.method.cache && !self.repo.is_overruled(),
        )
    }

    /// A squash stands for its pull request's own commits, so that every clone has the same findings.
    pub fn as_landed<'r>(&self, rows: impl Iterator<Item = &'r CommitRow>) -> Result<Vec<Commit>> {
        let (mut commits, mut seen) = (Vec::new(), FxHashSet::default());
        for row in rows {
            let squash = row
                .landed_with
                .map(|id| self.repo.commit(id))
                .transpose()?
                .filter(|commit| !commit.is_merge());
            let commit = squash.map_or_else(|| self.repo.commit(row.commit), Ok)?;
            commits.extend(seen.insert(commit.id).then_some(commit));
        }
        Ok(commits)
    }

    /// At the tip, if requirements are configured.
    pub fn matrix(&self) -> Result<Option<Matrix>> {
        let at_tip = |wanted| {
            trace::matrix(
                &self.repo,
                &self.settings,
                wanted,
                &self.repo.project_files(Some(self.revisions.tip))?,
            )
        };
        self.settings.trace.as_ref().map(at_tip).transpose()
    }

    /// Empty without a report.
    pub fn floors(&self, reports: &[PathBuf]) -> Result<Vec<Area>> {
        if reports.is_empty() {
            return Ok(Vec::new());
        }
        ensure!(
            !self.settings.coverage.is_empty(),
            "--coverage needs a floor or a range; add a [[coverage]] table with `paths` and `min` to {FILE_NAME}, or give `check` a range such as main..HEAD"
        );
        self.coverage(reports)?.areas(&self.settings.coverage)
    }

    /// The floors of the areas, and on a range its changed lines.
    pub fn coverage_findings(
        &self,
        reports: &[PathBuf],
        min_changed: Option<Percent>,
    ) -> Result<Vec<GateFinding>> {
        let (floors, Revisions { base, tip }) = (&self.settings.coverage, self.revisions);
        if reports.is_empty() {
            return Ok(Vec::from_iter(
                (!floors.is_empty() || base.and(min_changed).is_some()).then(gate::floors_unchecked),
            ));
        }
        let Some(base) = base else { return Ok(self.floors(reports)?.iter().map(gate::of_floor).collect()) };
        let coverage = self.coverage(reports)?;
        let mut findings: Vec<GateFinding> = coverage.areas(floors)?.iter().map(gate::of_floor).collect();
        // The request's own settings bind nothing yet, so faults in them are not this gate's to report.
        let mut proposed = settings::committed(&self.repo, tip).unwrap_or_default().coverage;
        proposed.retain(|new| floors.iter().all(|old| old.paths.patterns != new.paths.patterns));
        findings.extend(coverage.areas(&proposed).iter().flatten().map(gate::of_proposed_floor));
        findings.extend(gate::of_changed_lines(&coverage.of_change(&self.repo, base, tip)?, min_changed));
        Ok(findings)
    }

    fn coverage(&self, reports: &[PathBuf]) -> Result<Coverage<'_>> {
        // The tests ran on the working tree, which may have files that the tip lacks.
        let commit = Some(self.revisions.tip).filter(|tip| self.repo.head().ok().flatten() != Some(*tip));
        let files = self.repo.project_files(commit)?;
        Coverage::read(&self.settings, reports, &files, self.repo.workdir())
    }
}
