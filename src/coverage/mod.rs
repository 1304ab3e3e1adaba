//! Reads coverage reports, and measures the project's areas and a request's changed lines by them.

mod area;
mod changed;
mod entry;
mod go;
mod lcov;
mod paths;
mod xml;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use area::Area;
pub use changed::{ChangeCoverage, ChangedFile};
use entry::{CoveredFile, CoveredLines};

use crate::code::{Classifier, Role};
use crate::config::{Floor, Settings};
use crate::file;
use crate::history::{FileChange, Id, Repo};

const MAX_REPORT_BYTES: u64 = 1 << 30;

/// Several reports as one, by the repository's own paths.
pub struct Coverage<'a> {
    classifier: Classifier<'a>,
    reported: BTreeMap<String, CoveredLines>,
    /// Source files that no report mentions.
    unreported: Vec<String>,
}

impl<'a> Coverage<'a> {
    /// `files` is every file of the project, and `root` its working tree, if it has one.
    pub fn read(
        settings: &'a Settings,
        reports: &[PathBuf],
        files: &[FileChange],
        root: Option<&Path>,
    ) -> Result<Self> {
        let index = paths::FileIndex::new(files.iter().map(|file| file.path.as_str()));
        let mut reported: BTreeMap<String, CoveredLines> = BTreeMap::new();
        for report in reports {
            let entries = read(report)
                .with_context(|| format!("cannot use the coverage report {}", report.display()))?;
            let located = index.locate(&entries, &folder_within(report, root));
            ensure!(
                located.iter().any(Option::is_some),
                "no file of {} is in this repository (the first is {}); give a report of this project",
                report.display(),
                entries[0].paths[0]
            );
            for (path, entry) in
                located.into_iter().zip(entries).filter_map(|(path, entry)| Some((path?, entry)))
            {
                let lines = reported.entry(path.into()).or_default();
                entry.lines.0.into_iter().for_each(|(number, line)| lines.note(number, line));
            }
        }
        let classifier = Classifier::new(settings);
        let is_source =
            |file: &&FileChange| classifier.place(&file.path, file.linguist).likely == Role::Source;
        let absent = files.iter().filter(|file| !reported.contains_key(&file.path));
        let unreported = absent.filter(is_source).map(|file| file.path.clone()).collect();
        Ok(Self { classifier, reported, unreported })
    }

    pub fn areas(&self, floors: &[Floor]) -> Result<Vec<Area>> {
        let reported = self.reported.iter().map(|(path, lines)| (path.as_str(), lines));
        floors.iter().map(|floor| Area::of(floor, reported.clone(), &self.unreported)).collect()
    }

    /// Of what `tip` adds to `base`. CI often tests a trial merge of the two, whose lines the reports then number.
    pub fn of_change(&self, repo: &Repo, base: Id, tip: Id) -> Result<ChangeCoverage> {
        let head = repo.head()?.map(|head| repo.commit(head)).transpose()?;
        let (old, new) = match head.filter(|head| head.parents.get(1) == Some(&tip)) {
            Some(merge) => (merge.parents[0], merge.id),
            None => (repo.merge_base(base, tip).unwrap_or(base), tip),
        };
        ChangeCoverage::of(
            repo,
            &self.classifier,
            [repo.commit(old)?.tree, repo.commit(new)?.tree],
            &self.reported,
        )
    }
}

fn read(report: &Path) -> Result<Vec<CoveredFile>> {
    ensure!(
        fs::metadata(report)?.len() <= MAX_REPORT_BYTES,
        "it is over 1 GiB; make a report for each package, and repeat --coverage"
    );
    let text = file::read_text(report)?;
    let text = text.trim_start();
    let entries = match text {
        _ if text.starts_with('<') => xml::read(text)?,
        _ if text.starts_with("mode:") => go::read(text)?,
        _ => lcov::read(text)?,
    };
    ensure!(
        entries.iter().any(|entry| !entry.lines.0.is_empty()),
        "it lists no lines; have the coverage tool write LCOV, Cobertura, JaCoCo, Clover or a Go profile"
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
