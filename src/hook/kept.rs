//! The tests that allowed work that is still there, each as it was then.

use anyhow::Result;

use super::journal::{Entry, Kind, Test};
use super::outcome::Outcome;
use super::same_test::is_kept;
use super::workspace::Workspace;
use crate::code::Role;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// It has not been seen to pass yet, and must stay as it is.
    Waiting,
    /// It passed unchanged.
    Passed,
    /// It was declared to be mistaken.
    Mended,
}

pub struct Kept {
    pub test: Test,
    pub state: State,
    /// Its file as it was.
    pub text: String,
}

impl Kept {
    pub fn is_waiting(&self) -> bool {
        self.state == State::Waiting
    }
}

/// What became of a test after the entry at `at`.
pub fn state(entries: &[Entry], at: usize, test: &Test) -> State {
    let settles = |entry: &Entry| match entry.kind {
        Kind::Green if entry.cases.contains(test) => Some(State::Passed),
        Kind::Mend => Some(State::Mended),
        _ => None,
    };
    entries[at..].iter().find_map(settles).unwrap_or(State::Waiting)
}

impl Workspace<'_> {
    /// Oldest first. A test whose edit was undone is free again.
    pub(super) fn kept_tests(&self) -> Result<Vec<Kept>> {
        let entries = self.journal.recent()?;
        if entries.iter().all(|entry| entry.kind != Kind::Red) {
            return Ok(Vec::new());
        }
        let mut places = Vec::new();
        for then in self.beginning()?.into_iter().chain([self.last_commit()]) {
            for source in self.since(&then)?.sources() {
                if entries.iter().any(|entry| entry.kind == Kind::Red && entry.path == source.path) {
                    places.extend(self.trail(&source.version())?.into_iter().flatten());
                }
            }
        }
        places.sort_unstable();
        let mut kept: Vec<Kept> = Vec::new();
        for (at, test) in places.into_iter().flat_map(|at| entries[at].cases.iter().map(move |it| (at, it))) {
            kept.retain(|earlier| earlier.test != *test);
            let (state, text) = (state(&entries, at, test), self.copies.get(&test.copy));
            kept.extend(text.map(|text| Kept { test: test.clone(), state, text }));
        }
        Ok(kept)
    }

    /// Whether the second text of the file at `path` still holds the test `name` of the first.
    pub(super) fn is_same_test(&self, path: &str, name: &str, texts: [&str; 2]) -> bool {
        let is_inline = self.classifier.place(path, Default::default()).likely == Role::Source;
        is_kept(name, texts, is_inline, |text| self.cases.parse(path, text))
    }

    pub(super) fn still_holds(&self, Kept { test, text: old, .. }: &Kept, text: &str) -> bool {
        let changed = (old != text).then(|| self.cases.changed(&self.classifier, &test.file, [old, text]));
        changed.flatten().is_none_or(|[old, new]| self.is_same_test(&test.file, &test.name, [&old, &new]))
    }

    /// Records the kept tests that passed unchanged in this run.
    pub(super) fn note_passes(&self, outcome: &Outcome) -> Result<()> {
        if outcome.files.is_empty() {
            return Ok(());
        }
        let passed = self.kept_tests()?.into_iter().filter(|kept| {
            kept.is_waiting()
                && outcome.passes(&kept.test)
                && self.still_holds(kept, &self.text(&kept.test.file))
        });
        let passed: Vec<Test> = passed.map(|kept| kept.test).collect();
        let Some(file) = passed.first().map(|test| test.file.clone()) else { return Ok(()) };
        self.journal.record(Entry::new(Kind::Green, &file).under(passed))
    }
}
