//! The test files that belong to a source file in the working tree.

use std::cell::OnceCell;

use anyhow::Result;

use super::assess::Version;
use super::journal::Test;
use super::workspace::Workspace;
use crate::code::{Bag, Elsewhere, FileName, IMPORT_BYTES, Intent, Role, imported_names};
use crate::link::expected_tests;

/// Older tests are searched for imports only this far, nearest first, and only so many are run.
const SEARCHED: usize = 300;
const OLDER_RUN: usize = 8;

pub struct Related {
    /// With uncommitted edits: the likely place of a red.
    pub changed: Vec<String>,
    older: Vec<String>,
    /// Where a new test should go.
    pub expected: String,
}

impl Related {
    /// The files to run first, and those to run if none of them fails.
    pub fn rounds(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.changed, &self.older].into_iter().filter(|files| !files.is_empty())
    }
}

struct Search<'a> {
    workspace: &'a Workspace<'a>,
    path: &'a str,
    name: FileName,
    files: Vec<(String, Role)>,
    sources: OnceCell<Vec<(String, FileName)>>,
}

impl Workspace<'_> {
    /// `text` is what the source file is about to become.
    pub(super) fn related_tests(&self, path: &str, text: &str) -> Result<Related> {
        let search = Search {
            workspace: self,
            path,
            name: self.name_of(path, false),
            files: self.files()?,
            sources: OnceCell::new(),
        };
        let (committed, expected) = (self.committed_text(path)?, expected_tests(&self.classifier, path));
        let topic = self.topic(path, &committed, text);
        let just_committed = self.last_commit_paths()?;

        let (mut changed, mut named, mut importing) = (Vec::new(), Vec::new(), Vec::new());
        for (rank, (test, name)) in search.nearest_tests().into_iter().enumerate() {
            let is_ruled = self.classifier.settings.pair.iter().any(|rule| rule.pairs(path, test));
            let is_named = is_ruled || expected.contains(test) || search.is_named_after(&name);
            let is_changed = self.is_changed(test);
            if is_named {
                named.push(test.clone());
            }
            if is_changed && (is_named || search.is_about(test, &name, &self.committed_text(test)?, &topic)) {
                changed.push(test.clone());
            } else if !is_named && just_committed.contains(test) && search.is_about(test, &name, "", &topic) {
                importing.insert(0, test.clone());
            } else if !is_named
                && rank < SEARCHED
                && importing.len() < OLDER_RUN
                && search.imports_source(test)
            {
                importing.push(test.clone());
            }
        }
        if self.has_inline_tests(path) {
            let draft = self.draft(&Version { path, before: &committed, after: &self.text(path) }, false);
            changed.extend(draft.test_edit(&Elsewhere::default()).map(|_| path.to_owned()));
            named.push(path.to_owned());
        }
        let expected =
            named.iter().chain(&expected).next().map_or("a test file for it", String::as_str).to_owned();
        let older = named
            .into_iter()
            .chain(importing)
            .filter(|test| !changed.contains(test))
            .take(OLDER_RUN)
            .collect();
        Ok(Related { changed, older, expected })
    }

    pub(super) fn reaches(&self, test: &Test, source: &Version) -> Result<bool> {
        self.may_reach(std::slice::from_ref(&test.file), source)
    }

    pub(super) fn may_reach(&self, tests: &[String], source: &Version) -> Result<bool> {
        Ok(self.related_tests(source.path, source.after)?.rounds().flatten().any(|it| tests.contains(it)))
    }

    pub(super) fn has_inline_tests(&self, path: &str) -> bool {
        let marks = self.classifier.language(path).map_or(&[][..], |language| &language.inline_tests);
        !marks.is_empty() && {
            let text = self.text(path);
            marks.iter().any(|mark| text.contains(mark))
        }
    }

    fn name_of(&self, path: &str, is_test: bool) -> FileName {
        FileName::new(path, self.classifier.language(path), is_test)
    }

    /// The names that uncommitted work on a source defines or changes.
    fn topic(&self, path: &str, committed: &str, text: &str) -> Bag {
        let edit = self.draft(&Version { path, before: committed, after: text }, false).source_edit(
            path,
            &Elsewhere::default(),
            Intent::default(),
        );
        let about = edit.and_then(|edit| edit.about).unwrap_or_default();
        about.defined.iter().chain(about.functions.iter()).collect()
    }

    fn last_commit_paths(&self) -> Result<Vec<String>> {
        let Some(head) = self.head.map(|head| self.repo.commit(head)).transpose()? else {
            return Ok(Vec::new());
        };
        let Some(parent) = head.parents.first() else { return Ok(Vec::new()) };
        let files = self.repo.diff(Some(self.repo.commit(*parent)?.tree), head.tree)?;
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    fn imports(&self, path: &str) -> Bag {
        let language = self.classifier.language(path);
        language
            .map(|language| imported_names(language, &self.start_of(path, IMPORT_BYTES as u64)))
            .unwrap_or_default()
    }
}

impl Search<'_> {
    fn nearest_tests(&self) -> Vec<(&String, FileName)> {
        let tests = self.files.iter().filter(|(_, role)| *role == Role::Test);
        let mut tests: Vec<_> = tests.map(|(path, _)| (path, self.workspace.name_of(path, true))).collect();
        tests.retain(|(_, name)| name.can_test(&self.name));
        tests.sort_by(|a, b| b.1.nearness(&self.name).total_cmp(&a.1.nearness(&self.name)));
        tests
    }

    /// Of several sources with one name, a test is named after the nearest.
    fn is_named_after(&self, test: &FileName) -> bool {
        let is_nearer = |(_, other): &(String, FileName)| {
            other.subject == test.subject
                && test.can_test(other)
                && test.nearness(other) > test.nearness(&self.name)
        };
        test.subject == self.name.subject && !self.sources().iter().any(is_nearer)
    }

    fn imports_source(&self, path: &str) -> bool {
        self.workspace.imports(path).has(self.name.subject)
    }

    /// Whether a test imports the source, or uses what changes in it since `old`, or tests its caller.
    fn is_about(&self, test: &str, name: &FileName, old: &str, topic: &Bag) -> bool {
        let uses_topic = || {
            let edit = self
                .workspace
                .draft(&Version { path: test, before: old, after: &self.workspace.text(test) }, true)
                .test_edit(&Elsewhere::default());
            edit.is_some_and(|edit| edit.used.meets(topic))
        };
        self.imports_source(test)
            || uses_topic()
            || self.subjects(test, name).iter().any(|it| self.imports_source(it))
    }

    /// The sources that a test is named after, else those that it imports.
    fn subjects(&self, test: &str, name: &FileName) -> Vec<&String> {
        let imports = self.workspace.imports(test);
        let those = |fits: &dyn Fn(u32) -> bool| -> Vec<&String> {
            let fitting = self
                .sources()
                .iter()
                .filter(|(path, it)| path != self.path && fits(it.subject) && name.can_test(it));
            fitting.map(|(path, _)| path).take(SEARCHED).collect()
        };
        Some(those(&|subject| subject == name.subject))
            .filter(|named| !named.is_empty())
            .unwrap_or_else(|| those(&|it| imports.has(it)))
    }

    fn sources(&self) -> &[(String, FileName)] {
        self.sources.get_or_init(|| {
            let sources = self.files.iter().filter(|(_, role)| *role == Role::Source);
            sources.map(|(path, _)| (path.clone(), self.workspace.name_of(path, false))).collect()
        })
    }
}
