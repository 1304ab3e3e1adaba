//! Which test cases a piece of work adds or changes, and which reported results are theirs.

use rustc_hash::FxHashSet;

use crate::code::syntax::{self, TestCase};
use crate::config::Language;
use crate::history::Id;
use crate::runner::Case;

/// A file with tests in it, before and after a commit. A side that does not exist is empty.
pub struct Versions<'a> {
    pub path: String,
    pub language: Option<&'a Language>,
    pub old: String,
    pub new: String,
}

#[derive(Default)]
pub struct Selection {
    declared: Vec<Declared>,
    /// Files in which something that tests share has changed: a fixture, a constant, a table.
    shared_changed: FxHashSet<String>,
    /// Each commit that was taken in, with a test file that it changes.
    edits: Vec<(Id, String)>,
}

struct Declared {
    path: String,
    name: String,
    groups: Vec<String>,
    state: CaseState,
    commit: Id,
}

/// Where a reported case comes from, as far as can be told.
pub struct Origin<'a> {
    pub state: CaseState,
    pub path: Option<&'a str>,
    pub commit: Option<Id>,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum CaseState {
    Untouched,
    /// Its own text is the same, but what it may use is not.
    Affected,
    Changed,
    Added,
}

impl Selection {
    /// Takes in what one commit did. A test that only moves, or is only laid out anew, is untouched.
    pub fn add(&mut self, commit: Id, files: &[Versions], sources: &[String]) {
        let cases =
            |path: &str, text: &str| syntax::parse(path, text).map(|file| file.cases).unwrap_or_default();
        let old: Vec<Vec<TestCase>> = files.iter().map(|file| cases(&file.path, &file.old)).collect();
        let code = |case: &TestCase| case.words.iter().map(|word| word.text.to_string()).collect::<Vec<_>>();
        let known: FxHashSet<_> = old.iter().flatten().map(|case| (case.name.as_str(), code(case))).collect();
        for (file, old) in files.iter().zip(&old) {
            self.edits.push((commit, file.path.clone()));
            let new = cases(&file.path, &file.new);
            let shared_differs = || shared_lines(file, &file.old, old) != shared_lines(file, &file.new, &new);
            if !sources.contains(&file.path) && !file.new.is_empty() && shared_differs() {
                self.shared_changed.insert(file.path.clone());
            }
            for case in new {
                let state = if known.contains(&(case.name.as_str(), code(&case))) {
                    CaseState::Untouched
                } else if old.iter().any(|old| old.name == case.name && old.groups == case.groups) {
                    CaseState::Changed
                } else {
                    CaseState::Added
                };
                self.declared.push(Declared {
                    path: file.path.clone(),
                    name: case.name,
                    groups: case.groups,
                    state,
                    commit,
                });
            }
        }
    }

    /// Marks `files` as using a helper or data file that changed.
    pub fn affect(&mut self, files: &[String]) {
        self.shared_changed.extend(files.iter().cloned());
    }

    pub fn has_changed_tests(&self) -> bool {
        self.declared.iter().any(|test| test.state >= CaseState::Changed)
    }

    /// False when tests are only removed, moved or laid out anew.
    pub fn brings_tests(&self) -> bool {
        self.has_changed_tests() || !self.shared_changed.is_empty()
    }

    pub fn changes_tests_in(&self, path: &str) -> bool {
        self.declared.iter().any(|test| test.state >= CaseState::Changed && test.path == path)
    }

    /// The one commit that changes the tests in `path`, or else any tests at all.
    fn only_editor(&self, path: Option<&str>) -> Option<Id> {
        let mut editors = self.edits.iter().filter(|(_, edited)| path.is_none_or(|path| path == edited));
        let (first, _) = editors.next()?;
        editors.all(|(other, _)| other == first).then_some(*first)
    }

    pub fn adds_tests_in(&self, path: Option<&str>) -> bool {
        self.declared
            .iter()
            .any(|test| test.state == CaseState::Added && path.is_none_or(|path| path == test.path))
    }

    pub fn origins<'a>(&'a self, cases: &'a [Case]) -> Vec<Origin<'a>> {
        let declarations: Vec<_> = cases.iter().map(|case| self.declaration(case)).collect();
        // A title built at run time is reported under a name that no declaration has.
        let is_unreported = |test: &&Declared| {
            test.state >= CaseState::Changed && !cases.iter().any(|case| case.is_named(&test.name))
        };
        let unreported: Vec<&Declared> = self.declared.iter().filter(is_unreported).collect();
        let state = |(case, declared): (&'a Case, Option<&'a Declared>)| {
            let declared =
                declared.or_else(|| unreported.iter().copied().find(|test| case.is_in(&test.path)));
            let path = declared.map(|test| test.path.as_str()).or(case.file.as_deref());
            let is_affected = path.is_some_and(|path| self.shared_changed.contains(path));
            let least = if is_affected { CaseState::Affected } else { CaseState::Untouched };
            let commit = declared.filter(|test| test.state >= CaseState::Changed).map(|test| test.commit);
            let state = declared.map_or(least, |test| test.state.max(least));
            Origin { state, path, commit: commit.or_else(|| self.only_editor(path)) }
        };
        cases.iter().zip(declarations).map(state).collect()
    }

    /// Of the tests with this name, the one whose groups fit best. Inherited tests fit none.
    fn declaration(&self, case: &Case) -> Option<&Declared> {
        let named = self.declared.iter().filter(|test| case.is_named(&test.name));
        named.max_by_key(|test| {
            let is_in_scope = |group: &String| case.has_in_scope(group);
            let depth = test.groups.iter().all(is_in_scope).then_some(test.groups.len());
            (case.is_in(&test.path), depth, test.state)
        })
    }
}

/// The code of a file outside its tests, without imports and comments.
fn shared_lines<'a>(file: &Versions, text: &'a str, cases: &[TestCase]) -> Vec<&'a str> {
    let in_tests: FxHashSet<usize> = cases.iter().flat_map(|case| case.lines.clone()).collect();
    let starts = || file.language.iter().flat_map(|it| it.imports.iter().chain(&it.line_comments));
    let lines = text.lines().map(str::trim).zip(1..).filter(|(_, number)| !in_tests.contains(number));
    let is_code = |line: &&str| !line.is_empty() && !starts().any(|start| line.starts_with(start.as_str()));
    lines.map(|(line, _)| line).filter(is_code).collect()
}
