//! Matches the requirement ids in a project's documents to the tests that name them.

mod ids;
mod naming;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use regex::Regex;
use serde::Serialize;

use crate::code::{Classifier, Role};
use crate::config::{FILE_NAME, Globs, Settings, Trace};
use crate::history::{Content, FileChange, Repo};

const DOCUMENTS: [&str; 7] = ["*.md", "*.markdown", "*.mdx", "*.rst", "*.adoc", "*.asciidoc", "*.txt"];
const ID: &str = r"(?:REQ|NFR|FR)-[0-9]+(?:\.[0-9]+)*";

#[derive(Debug, Serialize)]
pub struct Matrix {
    pub requirements: Vec<Requirement>,
    /// Ids that tests name and no document has.
    pub unknown: Vec<Requirement>,
}

#[derive(Debug, Serialize)]
pub struct Requirement {
    pub id: String,
    pub status: Standing,
    /// The line that states it; for an unknown id, the first test that names it.
    pub path: String,
    pub line: usize,
    pub text: String,
    pub tests: Vec<Test>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Tested,
    /// It has tests, and none of them runs.
    Skipped,
    Untested,
    Unknown,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tested => "tested",
            Self::Skipped => "skipped",
            Self::Untested => "untested",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    pub name: String,
    pub path: String,
    pub line: usize,
    pub skipped: bool,
}

impl Requirement {
    /// What is wrong with one that is not tested, and what to do.
    pub fn gap(&self) -> String {
        let id = &self.id;
        match self.status {
            Standing::Unknown => format!(
                "{} names {id}, which no document has. Correct the id, or write the requirement down.",
                self.tests[0].name
            ),
            Standing::Skipped => format!("Every test of {id} is skipped. Let one run."),
            Standing::Untested | Standing::Tested => {
                format!("No test names {id}. Put the id in a test's name, or in the comment above it.")
            }
        }
    }
}

impl Test {
    pub fn label(&self) -> String {
        format!("{}{}", self.name, if self.skipped { " (skipped)" } else { "" })
    }
}

impl Matrix {
    pub fn rows(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().chain(&self.unknown)
    }

    /// What fails the gate.
    pub fn gaps(&self) -> impl Iterator<Item = &Requirement> {
        self.rows().filter(|requirement| requirement.status != Standing::Tested)
    }
}

/// `files` is every file of the project, as [`Repo::project_files`] lists them.
pub fn matrix(repo: &Repo, settings: &Settings, trace: &Trace, files: &[FileChange]) -> Result<Matrix> {
    let pattern = trace.pattern.as_ref().map_or_else(|| Regex::new(ID), |pattern| Ok(pattern.0.clone()))?;
    let documents = trace
        .requirements
        .clone()
        .map_or_else(|| Globs::new(DOCUMENTS.map(String::from).into()), Ok)
        .map_err(anyhow::Error::msg)?;
    let classifier = Classifier::new(settings);
    // Left to the default, other people's documents and hidden templates state nothing.
    let is_foreign = |file: &FileChange| {
        file.path.starts_with('.')
            || matches!(classifier.place(&file.path, file.linguist).likely, Role::Vendored | Role::Generated)
    };
    let is_document = |path: &str| {
        let lowered = path.rsplit_once('.').map(|(name, ending)| format!("{name}.{}", ending.to_lowercase()));
        documents.matches(path) || lowered.is_some_and(|path| documents.matches(&path))
    };
    let stating: Vec<&FileChange> = files
        .iter()
        .filter(|file| is_document(&file.path) && (trace.requirements.is_some() || !is_foreign(file)))
        .collect();
    fetch(repo, stating.iter().copied())?;
    let mut found = stated(repo, &stating, &pattern)?;
    if found.is_empty() {
        let (count, globs) = (stating.len(), documents.patterns.join(", "));
        bail!(
            "no requirement id like {pattern} is in the {count} files that match {globs}; set `requirements` and `pattern` under [trace] in {FILE_NAME}"
        );
    }
    let may_hold_tests = |file: &&FileChange| {
        let place = classifier.place(&file.path, file.linguist);
        let has_inline_tests = place.language.is_some_and(|language| !language.inline_tests.is_empty());
        !place.is_test_data
            && (place.likely.is_test_side() || (place.likely == Role::Source && has_inline_tests))
    };
    let files: Vec<&FileChange> = files.iter().filter(may_hold_tests).collect();
    fetch(repo, files.iter().copied())?;
    let names = ids::NameReader::new(&pattern, found.keys().map(String::as_str));
    let of_file = |repo: &mut Repo, file: &&FileChange| {
        let place = classifier.place(&file.path, file.linguist);
        let inline_marks = place.language.map_or(&[][..], |language| &language.inline_tests);
        let text = text_of(repo, file)?;
        let holds_tests =
            place.role(text.as_bytes()) == Role::Test || inline_marks.iter().any(|mark| text.contains(mark));
        Ok(if holds_tests { naming::find(&file.path, &text, &pattern, &names) } else { Vec::new() })
    };
    let named: Vec<Vec<(String, Test)>> =
        files.par_iter().map_with(repo.clone(), of_file).collect::<Result<_>>()?;
    for (id, test) in named.into_iter().flatten() {
        add_test(&mut found, id, test);
    }
    let mut all: Vec<Requirement> = found.into_values().collect();
    all.sort_by(|a, b| ids::natural_order(&a.id, &b.id));
    let (unknown, requirements) =
        all.into_iter().partition(|requirement| requirement.status == Standing::Unknown);
    Ok(Matrix { requirements, unknown })
}

/// A partial clone gets what it lacks in one batch.
fn fetch<'f>(repo: &Repo, files: impl Iterator<Item = &'f FileChange>) -> Result<()> {
    let stored =
        files.filter_map(|file| if let Some(Content::Stored(id)) = file.new { Some(id) } else { None });
    repo.fetch_missing(stored).context("this partial clone lacks documents or tests; clone without --filter")
}

fn text_of(repo: &Repo, file: &FileChange) -> Result<String> {
    let bytes =
        file.new.as_ref().map(|content| repo.content(content)).transpose()?.flatten().unwrap_or_default();
    Ok(crate::file::decode(&bytes).into_owned())
}

/// A line that opens with an id states it. Failing one, its first mention does.
fn stated(repo: &Repo, documents: &[&FileChange], pattern: &Regex) -> Result<BTreeMap<String, Requirement>> {
    let mut mentions = Vec::new();
    for document in documents {
        for (line, text) in (1..).zip(ids::as_typed(&text_of(repo, document)?).lines()) {
            for (at, id) in ids::in_text(pattern, text) {
                let opens = !text[..at].contains(char::is_alphabetic);
                let text = wording(if opens { &text[at + id.len()..] } else { text });
                let path = document.path.clone();
                mentions.push((
                    opens,
                    Requirement {
                        id: id.to_owned(),
                        status: Standing::Untested,
                        path,
                        line,
                        text,
                        tests: Vec::new(),
                    },
                ));
            }
        }
    }
    mentions.sort_by_key(|(opens, _)| !opens);
    Ok(mentions.into_iter().rev().map(|(_, requirement)| (requirement.id.clone(), requirement)).collect())
}

/// A line without the markup round it, and no longer than a table can hold.
fn wording(line: &str) -> String {
    const LONGEST: usize = 100;
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || "*_`:.|])-–—#".contains(c));
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || "*|".contains(c));
    text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn add_test(found: &mut BTreeMap<String, Requirement>, id: String, test: Test) {
    let (path, line) = (test.path.clone(), test.line);
    let unknown = Requirement {
        id: id.clone(),
        status: Standing::Unknown,
        path,
        line,
        text: String::new(),
        tests: Vec::new(),
    };
    let requirement = found.entry(id).or_insert(unknown);
    requirement.status = match requirement.status {
        Standing::Untested | Standing::Skipped if test.skipped => Standing::Skipped,
        Standing::Untested | Standing::Skipped => Standing::Tested,
        settled => settled,
    };
    requirement.tests.push(test);
}
