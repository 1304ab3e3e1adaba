//! Which failing tests allow an edit: those that fail for a reason that the edit can remove.

use std::rc::Rc;

use anyhow::Result;

use super::assess::FileTexts;
use super::journal::Test;
use super::outcome::{Outcome, is_run_of};
use super::reach::View;
use super::workspace::Workspace;
use crate::code::mentions;
use crate::code::syntax::TestSyntax;
use crate::file::file_name;
use crate::runner::{Case, Missing, RunnerMessages, Status};

#[derive(Default)]
pub struct Reds {
    pub tests: Vec<Test>,
    /// Failing tests that do not reach the edit.
    pub unrelated: Vec<Test>,
    /// Failures that are no red, such as a syntax error or a missing dependency.
    pub stuck: Vec<Case>,
}

impl Workspace<'_> {
    pub(super) fn reds(&self, outcome: &Outcome, view: &View) -> Result<Reds> {
        let source = &view.source;
        let (mut reds, vocabulary) = (Reds::default(), RunnerMessages::for_files(&outcome.paths()));
        let (red, stuck): (Vec<&Case>, Vec<&Case>) =
            outcome.run.failing().partition(|case| is_red(case, source, &vocabulary));
        reds.stuck = stuck.into_iter().cloned().collect();
        if red.is_empty() {
            return Ok(reds);
        }
        let kept = self.kept_tests()?;
        for (file, copy) in &outcome.files {
            let Some(text) = self.copies.get(copy) else { continue };
            for name in self.failing_names(file, &text, &red)? {
                let test = Test { file: file.clone(), name, copy: copy.clone() };
                // A test that was changed while it waited for its code is not that red any more.
                let is_tampered_with = kept.iter().any(|it| {
                    it.is_waiting() && it.test.is_version_of(&test) && !self.still_holds(it, &text)
                });
                if !view.is_reached_by(file, &test.name, &text) {
                    reds.unrelated.push(test);
                } else if !is_tampered_with {
                    reds.tests.push(test);
                }
            }
        }
        Ok(reds)
    }

    /// The full names of the tests of a file that these failures are of. An empty name is the whole file.
    fn failing_names(&self, file: &str, text: &str, failures: &[&Case]) -> Result<Vec<String>> {
        let own: Vec<&&Case> = failures.iter().filter(|it| it.file.is_none() || it.is_in(file)).collect();
        let full_names = |parsed: Option<Rc<TestSyntax>>| -> Vec<String> {
            parsed.iter().flat_map(|it| &it.cases).map(|it| it.full_name()).collect()
        };
        let spelled: Vec<&str> = own.iter().map(|case| case.bare_name()).collect();
        let is_named = spelled.iter().any(|name| !name.is_empty());
        let all =
            full_names(is_named.then(|| self.cases.named(&self.classifier, file, text, &spelled)).flatten());
        let mut names: Vec<String> =
            all.iter().filter(|name| own.iter().any(|case| is_run_of(case, name))).cloned().collect();
        // Some runners run a whole package, so a name that is not spelled here may be another file's.
        let is_whole = |case: &&&Case| {
            case.name.is_empty() || (case.is_in(file) && !all.iter().any(|name| is_run_of(case, name)))
        };
        if own.iter().any(is_whole) {
            // Of a file that fails as a whole, the tests that are new or changed are the red.
            let [old, now] =
                self.cases.differing(&self.classifier, file, [&self.committed_text(file)?, text]);
            let mut new = full_names(self.cases.parse(file, &now));
            new.retain(|name| !self.is_same_test(file, name, [&now, &old]));
            names.extend(if new.is_empty() { vec![String::new()] } else { new });
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}

/// A test that cannot start counts only if what it lacks is something that this file would supply.
fn is_red(case: &Case, source: &FileTexts, vocabulary: &RunnerMessages) -> bool {
    let stem = file_name(source.path).split('.').next().unwrap_or_default();
    let missing = vocabulary.missing(&case.message);
    let is_wanted_here = |missing: &Missing| match missing {
        Missing::Module(_) => missing.is_supplied_by(source.path),
        Missing::Name(name) => {
            has_word(source.after, name)
                || missing.is_supplied_by(source.path)
                || has_word(&case.headline(), stem)
        }
        Missing::Signature => true,
    };
    let lacks_module = missing.iter().any(|missing| matches!(missing, Missing::Module(_)));
    missing.iter().any(is_wanted_here)
        || (case.status == Status::Failed && !lacks_module && vocabulary.broken(&case.message).is_none())
}

fn has_word(text: &str, word: &str) -> bool {
    mentions(text.as_bytes(), word.as_bytes())
}
