//! Matches the requirement ids in a project's documents to the tests that name them.

mod ids;
mod model;
mod naming;
mod stating;
mod table;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use regex::Regex;

pub use model::{Gap, Listed, Matrix, Requirement, RequirementState, TracedTest};

use crate::code::{Classifier, Role, syntax};
use crate::config::{FILE_NAME, Globs, Settings, Trace};
use crate::history::{Content, FileChange, Repo};

const DOCUMENTS: [&str; 7] = ["*.md", "*.markdown", "*.mdx", "*.rst", "*.adoc", "*.asciidoc", "*.txt"];
const ID: &str = r"(?:REQ|NFR|FR)-[0-9]+(?:\.[0-9]+)*";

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
    let read = |file: &&FileChange| Ok(ids::as_typed(&text_of(repo, file)?).into_owned());
    let texts: Vec<String> = stating.iter().map(read).collect::<Result<_>>()?;
    let texts: Vec<(&str, String)> = stating.iter().map(|file| file.path.as_str()).zip(texts).collect();
    let mut found = stating::requirements(&texts, &pattern);
    if found.is_empty() {
        let (count, globs) = (stating.len(), documents.patterns.join(", "));
        ensure!(
            count > 0,
            "no requirement id was found, as no document matches {globs}; set `requirements` under [trace] in {FILE_NAME}"
        );
        let like = if trace.pattern.is_some() { pattern.as_str() } else { "REQ-7, FR-2.1 or NFR-3" };
        bail!(
            "no requirement id like {like} is in the files that match {globs}; set `requirements` and `pattern` under [trace] in {FILE_NAME}"
        );
    }
    let listed: Vec<_> = texts.iter().flat_map(|(path, text)| table::listed(path, text, &pattern)).collect();
    let names = ids::NameReader::new(&pattern, found.keys().map(String::as_str));
    let is_wanted = |text: &str| !listed.is_empty() || naming::may_name_ids(text, &pattern, &names);
    let tests = read_tests(repo, &classifier, files, |path, text| {
        if is_wanted(text) { naming::find(path, text, &pattern, &names) } else { Vec::new() }
    })?;
    join(&mut found, &tests, listed);
    let mut all: Vec<Requirement> = found.into_values().collect();
    all.sort_by(|a, b| ids::natural_order(&a.id, &b.id));
    let (unknown, requirements) =
        all.into_iter().partition(|requirement| requirement.status == RequirementState::Unknown);
    Ok(Matrix { requirements, unknown })
}

/// What `read` makes of the path and text of each file that holds tests.
fn read_tests<T: Send>(
    repo: &Repo,
    classifier: &Classifier,
    files: &[FileChange],
    read: impl Fn(&str, &str) -> Vec<T> + Sync,
) -> Result<Vec<T>> {
    let may_hold_tests = |file: &&FileChange| {
        let place = classifier.place(&file.path, file.linguist);
        let has_inline_tests = place.language.is_some_and(|language| !language.inline_tests.is_empty());
        let is_code = place.likely.is_test_side() || (place.likely == Role::Source && has_inline_tests);
        (is_code && !place.is_test_data) || (syntax::is_gherkin(&file.path) && place.likely != Role::Vendored)
    };
    let files: Vec<&FileChange> = files.iter().filter(may_hold_tests).collect();
    fetch(repo, files.iter().copied())?;
    let of_file = |repo: &mut Repo, file: &&FileChange| {
        let place = classifier.place(&file.path, file.linguist);
        let inline_marks = place.language.map_or(&[][..], |language| &language.inline_tests);
        let text = text_of(repo, file)?;
        let holds_tests = syntax::is_gherkin(&file.path)
            || place.role(text.as_bytes()) == Role::Test
            || inline_marks.iter().any(|mark| text.contains(mark));
        Ok(if holds_tests { read(&file.path, &text) } else { Vec::new() })
    };
    let found: Vec<Vec<T>> = files.par_iter().map_with(repo.clone(), of_file).collect::<Result<_>>()?;
    Ok(found.into_iter().flatten().collect())
}

/// Gives each requirement the tests that name it, and those that a table lists for it.
fn join(
    found: &mut BTreeMap<String, Requirement>,
    tests: &[(TracedTest, Vec<String>)],
    listed: Vec<(String, Listed)>,
) {
    let mut pairs: Vec<(String, &TracedTest)> =
        tests.iter().flat_map(|(test, ids)| ids.iter().map(move |id| (id.clone(), test))).collect();
    let index = table::TestIndex::new(tests.iter().map(|(test, _)| test).filter(|_| !listed.is_empty()));
    for (id, listed) in listed {
        let tests = index.tests_called(&listed.name);
        if let Some(requirement) = found.get_mut(&id).filter(|_| tests.is_empty()) {
            requirement.missing_tests.push(listed);
        }
        pairs.extend(tests.into_iter().map(|test| (id.clone(), test)));
    }
    pairs.sort_by(|(a, one), (b, other)| {
        (a, &one.path, one.line, &one.name).cmp(&(b, &other.path, other.line, &other.name))
    });
    pairs.dedup();
    for (id, test) in pairs {
        if !test.is_empty || found.contains_key(&id) {
            let unknown = Requirement::new(&id, RequirementState::Unknown, &test.path, test.line);
            found.entry(id).or_insert(unknown).add(test.clone());
        }
    }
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
