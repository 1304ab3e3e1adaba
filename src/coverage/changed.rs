//! Which of the lines that a request adds or changes were run by a test.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::area::{against, percent_text, shortfall};
use super::entry::CoveredLines;
use crate::code::{Classifier, Role, routines, syntax};
use crate::history::{FileDiff, Id, Repo, changed_lines};

/// A new file is compared with this many deleted ones, to see whether it only moved.
const MOST_ORIGINS: usize = 50;

#[derive(Debug, Default)]
pub struct ChangeCoverage {
    /// Changed lines that can be run.
    pub lines: usize,
    /// Only those with a line that was not run, or a branch that was not taken.
    pub files: Vec<ChangedFile>,
}

#[derive(Debug)]
pub struct ChangedFile {
    pub path: String,
    pub not_run: Vec<u64>,
    pub partly_run: Vec<u64>,
    /// False if no test even loaded it, though the reports cover its language.
    pub is_reported: bool,
}

impl ChangeCoverage {
    /// Between two trees, of which the reports describe the newer.
    pub(super) fn of(
        repo: &Repo,
        classifier: &Classifier,
        [old, new]: [Id; 2],
        reported: &BTreeMap<String, CoveredLines>,
    ) -> Result<Self> {
        let mut files = repo.diff(Some(old), new)?;
        files.retain(|file| classifier.place(&file.path, file.linguist).likely == Role::Source);
        repo.fetch_missing(files.iter().flat_map(|file| [file.old, file.new]).flatten())?;
        let deleted: Vec<&FileDiff> = files.iter().filter(|file| file.new.is_none()).collect();
        let endings: FxHashSet<_> = reported.keys().filter_map(|path| Path::new(path).extension()).collect();
        let mut changed = Self::default();
        for file in &files {
            let (place, new) = (classifier.place(&file.path, file.linguist), text(repo, file.new)?);
            let is_measured =
                Path::new(&file.path).extension().is_some_and(|ending| endings.contains(ending));
            if new.is_empty() || !is_measured || place.role(new.as_bytes()) != Role::Source {
                continue;
            }
            let old =
                if file.old.is_some() { text(repo, file.old)? } else { origin(repo, file, &new, &deleted)? };
            let comments = place.language.map_or(&[][..], |language| &language.line_comments);
            changed.add(
                &file.path,
                &new,
                lines_of_code(&file.path, &old, &new, comments),
                reported.get(&file.path),
            );
        }
        Ok(changed)
    }

    /// `changed` has each line's number and the offset of its end.
    fn add(&mut self, path: &str, text: &str, changed: Vec<(u64, usize)>, reported: Option<&CoveredLines>) {
        let mut file = ChangedFile {
            path: path.into(),
            not_run: Vec::new(),
            partly_run: Vec::new(),
            is_reported: reported.is_some(),
        };
        if let Some(reported) = reported {
            for (number, line) in
                changed.iter().filter_map(|(number, _)| Some((*number, reported.0.get(number)?)))
            {
                self.lines += 1;
                file.not_run.extend((!line.was_run).then_some(number));
                file.partly_run
                    .extend((line.was_run && line.taken.count_ones() < line.branches).then_some(number));
            }
        } else {
            let bodies: Vec<_> =
                routines::find(path, text).into_iter().flatten().filter_map(|it| it.body).collect();
            let is_in_body = |end: usize| {
                bodies.get(bodies.partition_point(|body| body.end < end)).is_some_and(|body| body.start < end)
            };
            file.not_run.extend(changed.iter().filter(|(_, end)| is_in_body(*end)).map(|(number, _)| number));
            self.lines += file.not_run.len();
        }
        self.files.extend((file.not_run.len() + file.partly_run.len() > 0).then_some(file));
    }

    pub fn covered(&self) -> usize {
        self.lines - self.files.iter().map(|file| file.not_run.len()).sum::<usize>()
    }

    pub fn meets(&self, min: f64) -> bool {
        shortfall(self.covered(), self.lines, min) == 0
    }

    pub fn summary(&self, min: Option<f64>) -> String {
        let (covered, lines) = (self.covered(), self.lines);
        if lines == 0 {
            return "No changed line is one that the coverage reports measure.".into();
        }
        let floor = min.map(|min| format!(", {}", against(covered, lines, min))).unwrap_or_default();
        format!(
            "The change is {} covered ({covered} of {lines} changed lines){floor}.",
            percent_text(covered, lines)
        )
    }
}

/// With one kind of line ending, so that a change of those alone changes no line.
fn text(repo: &Repo, blob: Option<Id>) -> Result<String> {
    let bytes = blob.map(|id| repo.blob(id)).transpose()?.and_then(|blob| blob.bytes());
    Ok(crate::file::decode(&bytes.unwrap_or_default()).lines().flat_map(|line| [line, "\n"]).collect())
}

/// The text of the deleted file that most of a new one comes from, or nothing.
fn origin(repo: &Repo, file: &FileDiff, new: &str, deleted: &[&FileDiff]) -> Result<String> {
    let mut likeliest = deleted.to_vec();
    likeliest.sort_by_key(|it| {
        (it.old != file.new, Path::new(&it.path).file_name() != Path::new(&file.path).file_name())
    });
    let (mut best, mut fewest) = (String::new(), new.len() / 2);
    for candidate in likeliest.into_iter().take(MOST_ORIGINS) {
        let old = text(repo, candidate.old)?;
        let added = changed_lines(old.as_bytes(), new.as_bytes()).iter().map(|hunk| hunk.new.len()).sum();
        if added < fewest {
            (best, fewest) = (old, added);
        }
        if fewest == 0 {
            break;
        }
    }
    Ok(best)
}

/// The number and the end of each changed line, but for comments, brackets and inline tests.
fn lines_of_code(path: &str, old: &str, new: &str, comments: &[String]) -> Vec<(u64, usize)> {
    let (hunks, tests) = (changed_lines(old.as_bytes(), new.as_bytes()), syntax::inline_tests(path, new));
    let (mut found, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(new.split_inclusive('\n')) {
        let hunk = hunks.get(hunks.partition_point(|hunk| hunk.new.end <= start));
        let is_code = line.contains(char::is_alphanumeric)
            && !comments.iter().any(|mark| line.trim_start().starts_with(mark));
        if is_code
            && hunk.is_some_and(|hunk| hunk.new.contains(&start))
            && !tests.iter().any(|test| test.contains(&start))
        {
            found.push((number, start + line.trim_end().trim_end_matches([';', ',']).len()));
        }
        start += line.len();
    }
    found
}
