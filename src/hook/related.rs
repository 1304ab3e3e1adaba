//! Chooses which test files to run for an edit, since running them all would take too long.

use anyhow::Result;

use super::assess::FileTexts;
use super::reach::View;
use crate::code::{FileName, Role};
use crate::link::expected_tests;
use crate::project::Budget;

const OLDER_RUN: usize = 8;
/// Older tests are followed nearest first, until this much of them has been read.
const SEARCHED_BYTES: usize = 60_000;
const SEARCH: Budget = Budget { files: 30, bytes: 150_000 };

impl View<'_> {
    /// The test files with uncommitted edits that may reach the source: the likely place of a red.
    pub fn changed_tests(&self) -> Result<Vec<String>> {
        let (workspace, path) = (self.workspace, self.source.path);
        let mut tests = Vec::new();
        for change in workspace.changes()?.iter().filter(|change| workspace.is_code(&change.path)) {
            let (before, after) = (workspace.text_of(&change.old)?, workspace.text_of(&change.new)?);
            let role = workspace.role(&change.path, &after)?;
            let holds_tests = role == Role::Test
                || (role == Role::Source
                    && workspace.touches_tests(
                        &FileTexts { path: &change.path, before: &before, after: &after },
                        role,
                    ));
            if holds_tests
                && !after.is_empty()
                && (change.path == path || self.may_hold_red(&change.path, &after))
            {
                tests.push(change.path.clone());
            }
        }
        Ok(tests)
    }

    /// Other test files that may be failing: of the last commit, paired with the source, or seen to call it.
    pub fn older_tests(&self) -> Result<Vec<String>> {
        let (workspace, path) = (self.workspace, self.source.path);
        let (just_committed, mut unread) = (workspace.last_commit_paths()?, SEARCHED_BYTES);
        let (mut first, mut calling) = (Vec::new(), Vec::new());
        let inline = Some(path.to_owned()).filter(|path| workspace.has_inline_tests(path));
        for (test, name) in self.nearest_tests()?.into_iter().filter(|(test, _)| !workspace.is_changed(test))
        {
            if just_committed.contains(&test)
                && first.len() < OLDER_RUN
                && (self.is_paired(&test, &name) || self.may_be_called_from(&test, &workspace.text(&test)))
            {
                first.insert(0, test);
            } else if self.is_paired(&test, &name) {
                first.push(test);
            } else if unread > 0 {
                let text = workspace.text(&test);
                unread = unread.saturating_sub(text.len());
                calling.extend(self.is_called_from(&test, &text, SEARCH).then_some(test));
            }
        }
        Ok(inline.into_iter().chain(first).chain(calling).take(OLDER_RUN).collect())
    }

    /// Where a new test should go. `calling` are the test files that were found for the source.
    pub fn expected_test(&self, calling: &[String]) -> Result<String> {
        let (workspace, path) = (self.workspace, self.source.path);
        let paired =
            self.nearest_tests()?.into_iter().find(|(test, name)| self.is_paired(test, name)).map(|it| it.0);
        let inline = Some(path.to_owned()).filter(|path| workspace.has_inline_tests(path));
        let usual = expected_tests(&workspace.classifier, path).into_iter().next();
        Ok(paired.or(inline).or(calling.first().cloned()).or(usual).unwrap_or("a test file for it".into()))
    }

    fn nearest_tests(&self) -> Result<Vec<(String, FileName)>> {
        let named = |path: String| {
            let name = FileName::new(&path, self.workspace.classifier.language(&path), true);
            (path, name)
        };
        let tests = self.workspace.files()?.into_iter().filter(|(_, role)| *role == Role::Test);
        let mut tests: Vec<_> = tests.map(|(path, _)| named(path)).collect();
        tests.sort_by(|a, b| b.1.nearness(&self.name).total_cmp(&a.1.nearness(&self.name)));
        Ok(tests)
    }
}
