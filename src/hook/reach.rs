//! Asks the project's view whether a test reaches an edit, and settles what that leaves unresolved.

use std::sync::Arc;

use anyhow::Result;

use super::assess::FileTexts;
use super::implicit::{Functions, class_of, is_special};
use super::workspace::Workspace;
use crate::code::routines::{self, Routine};
use crate::code::syntax::name_parts;
use crate::code::{Bag, FileName, imported_names, mentions, words};
use crate::link::expected_tests;
use crate::project::{Answer, Budget, Project, Reach};

const BUDGET: Budget = Budget::files(400);
/// Most tests call the code directly, which a search this small shows.
const NEARBY: Budget = Budget::files(8);
/// Words in what a test calls to drive code from outside, where no call can be followed.
const DRIVERS: &str =
    "browser cli client command exec fetch http httptest importlib mvc page request server spawn subprocess";
/// The first words of calls that only check or fail, or that declare the test.
const CHECKS: &str = "assert assertion async error errorf expect fail fatal fatalf func function it panic should test \
                      to todo unimplemented";

/// The project as it will be after one edit.
pub struct View<'a> {
    pub workspace: &'a Workspace<'a>,
    pub source: FileTexts<'a>,
    pub name: FileName,
    project: Project<'a>,
    /// The definitions that the edit changes.
    changed: Vec<Box<str>>,
}

impl<'a> View<'a> {
    pub fn of(workspace: &'a Workspace<'a>, source: &FileTexts<'a>) -> Result<Self> {
        let &FileTexts { path, after, .. } = source;
        let read = move |wanted: &str, _| {
            Some(Arc::new(if wanted == path { after.into() } else { workspace.text(wanted).into_bytes() }))
        };
        let mut project = workspace.project(Box::new(read))?;
        project.insert(path, None, Default::default());
        let name = FileName::new(path, workspace.classifier.language(path), false);
        Ok(Self { workspace, source: *source, name, project, changed: workspace.changed_definitions(source) })
    }

    /// Whether a test reaches all that the edit changes. `name` is its full name in the file at `path`,
    /// which holds `text`, or empty for the file as a whole.
    pub fn is_reached_by(&self, path: &str, name: &str, text: &str) -> bool {
        let own = self.code_of(path, name, text);
        let code = own.as_deref().unwrap_or(text);
        let reach = self.search(path, code, |reach| {
            !self.changed.is_empty() && self.changed.iter().all(|it| self.reaches(reach, it))
        });
        if self.changed.iter().any(|it| self.reaches(&reach, it)) {
            return !self.has_other_work(&reach, text);
        }
        let (names_it, is_idle) = (self.is_named_in(code), own.is_some() && calls_nothing(code));
        if !reach.opens(&self.name) {
            return !is_idle && self.may_be_meant(path, text, code, &reach);
        }
        // Where tests lie beside their source, they build its routes in code that can be followed.
        let language = self.workspace.classifier.language(path);
        let is_routed = self.drives_from_outside(code) && language.is_none_or(|it| !it.tests_beside_source);
        names_it || (!is_idle && (is_routed || !self.has_other_work(&reach, text)))
    }

    /// Whether the test file at `path` is worth running to look for a red.
    pub fn may_hold_red(&self, path: &str, text: &str) -> bool {
        self.is_paired(path, &self.test_name(path)) || {
            let reach = self.search(path, text, |reach| reach.opens(&self.name));
            reach.opens(&self.name) || self.may_be_meant(path, text, text, &reach)
        }
    }

    /// Whether a short search leaves it open that the test file at `path` reaches the source.
    pub fn may_be_called_from(&self, path: &str, text: &str) -> bool {
        self.project.calls(path, &keys(text), NEARBY).to(&self.name, []) != Answer::CannotReach
            || self.drives_from_outside(text)
    }

    /// False only if no test in the file at `path` can run any of the source, even by loading it.
    pub fn may_be_reached_from(&self, path: &str) -> bool {
        let text = self.workspace.text(path);
        self.project.reach(path, &keys(&text), BUDGET).to(&self.name, []) != Answer::CannotReach
            || self.drives_from_outside(&text)
            || self.is_ruled(path)
    }

    /// What `code` in the file at `path` calls. It looks far only if what is nearby is not enough.
    fn search(&self, path: &str, code: &str, is_enough: impl Fn(&Reach) -> bool) -> Reach {
        let names = keys(code);
        let nearby = Some(self.project.calls(path, &names, NEARBY)).filter(is_enough);
        nearby.unwrap_or_else(|| self.project.calls(path, &names, BUDGET))
    }

    /// For a test whose `code` is not seen to lead to the source at all.
    fn may_be_meant(&self, path: &str, text: &str, code: &str, reach: &Reach) -> bool {
        let (test, language) = (self.test_name(path), self.workspace.classifier.language(path));
        let awaits_another_file =
            language.is_some_and(|it| imported_names(it, text.as_bytes()).has(test.subject));
        self.drives_from_outside(code)
            || self.is_ruled(path)
            || (reach.to(&self.name, []) == Answer::Unresolved
                && (self.is_paired(path, &test)
                    || keys(code).has(self.name.subject)
                    || self.is_named_in(code)
                    || !test.can_test(&self.name)
                    || (reach.is_blind() && !awaits_another_file)))
    }

    /// A `Page` or a `Command` of the project's own drives nothing.
    fn drives_from_outside(&self, code: &str) -> bool {
        let is_own_type = |name: &str| {
            name.starts_with(char::is_uppercase)
                && self.project.is_seen_to_define(words::name_key(name.as_bytes()))
        };
        !drivers(code).all(is_own_type)
    }

    fn code_of(&self, path: &str, name: &str, text: &str) -> Option<String> {
        let own = name.rsplit(" > ").next().filter(|own| !own.is_empty())?;
        let parsed = self.workspace.cases.named(&self.workspace.classifier, path, text, &[own])?;
        let lines = &parsed.cases.iter().find(|case| case.full_name() == name)?.lines;
        Some(text.split_inclusive('\n').take(*lines.end()).skip(lines.start() - 1).collect())
    }

    fn is_named_in(&self, code: &str) -> bool {
        self.changed.iter().any(|it| mentions(code.as_bytes(), it.as_bytes()))
    }

    fn test_name(&self, path: &str) -> FileName {
        FileName::new(path, self.workspace.classifier.language(path), true)
    }

    /// Whether calls from the test file at `path` are seen to lead to the source, within a few files.
    pub fn is_called_from(&self, path: &str, text: &str, budget: Budget) -> bool {
        let reach = self.project.calls(path, &keys(text), budget);
        match &self.changed[..] {
            [] => reach.opens(&self.name),
            changed => changed.iter().any(|it| self.reaches(&reach, it)),
        }
    }

    pub fn is_paired(&self, path: &str, test: &FileName) -> bool {
        self.is_ruled(path)
            || (test.subject == self.name.subject && test.can_test(&self.name))
            || expected_tests(&self.workspace.classifier, self.source.path).iter().any(|it| it == path)
    }

    fn is_ruled(&self, path: &str) -> bool {
        self.workspace.classifier.settings.pair.iter().any(|rule| rule.pairs(self.source.path, path))
    }

    fn reaches(&self, reach: &Reach, definition: &str) -> bool {
        reach.to(&self.name, [words::name_key(definition.as_bytes())]) == Answer::Reaches
    }

    /// Whether a changed function that is not reached gains behaviour of its own, and could only be run by its name.
    fn has_other_work(&self, reach: &Reach, test_text: &str) -> bool {
        let (reached, unreached): (Vec<&str>, Vec<&str>) =
            self.changed.iter().map(|it| &**it).partition(|it| self.reaches(reach, it));
        if unreached.is_empty() {
            return false;
        }
        let FileTexts { path, before, after } = self.source;
        let [old, new] = [before, after]
            .map(|text| Functions { text, all: routines::find(path, text).unwrap_or_default() });
        let is_other_work = |function: &Routine| {
            let was = old.all.iter().rfind(|it| (&it.owner, &it.name) == (&function.owner, &function.name));
            let is_new_helper =
                was.is_none() && function.name.starts_with(['_', '#']) && !is_special(function);
            // A caller has to follow what it calls.
            let follows = reached.iter().any(|it| mentions(new.code(function).as_bytes(), it.as_bytes()));
            !is_new_helper && !follows && !new.may_run_unnamed(function, test_text) && {
                let mut without = after.to_owned();
                without.replace_range(function.bytes.clone(), was.map_or("", |it| old.code(it)));
                self.workspace.changes_behaviour(&FileTexts { path, before: &without, after })
            }
        };
        let is_unreached = |it: &&Routine| match is_special(it) {
            true => {
                [it.name.as_str(), class_of(it)].iter().any(|name| unreached.contains(name))
                    && !self.reaches(reach, class_of(it))
            }
            false => it.body.is_some() && unreached.contains(&it.name.as_str()),
        };
        // Several functions may have the name of one that changed.
        let is_edited =
            |it: &&Routine| !old.all.iter().any(|was| was.owner == it.owner && old.code(was) == new.code(it));
        new.all.iter().filter(is_unreached).filter(is_edited).any(is_other_work)
    }
}

fn keys(code: &str) -> Bag {
    Bag::whole(words::names(code.as_bytes()).map(words::name_key).collect())
}

/// Each name in `code` that one of the `marks` follows directly.
fn names_before<'c>(code: &'c str, marks: &'c [char]) -> impl Iterator<Item = &'c str> {
    let pieces = code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    pieces.filter_map(move |piece| piece.strip_suffix(marks)).filter(|name| !name.is_empty())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word)
}

fn drivers(code: &str) -> impl Iterator<Item = &str> {
    names_before(code, &['.', '(', ':', '-']).filter(|name| {
        let parts = name_parts(name);
        // The test's own name says nothing, but `test_client` does.
        let is_title = parts.first().is_some_and(|it| it == "test") && parts[1..] != ["client"];
        !is_title && parts.iter().any(|it| is_among(DRIVERS, it))
    })
}

/// As with a bare `assert False`.
fn calls_nothing(code: &str) -> bool {
    let is_heading =
        |name: &str| ["def", "fn", "void"].iter().any(|it| code.contains(&format!("{it} {name}(")));
    let is_check = |name: &str| name_parts(name).first().is_none_or(|first| is_among(CHECKS, first));
    names_before(code, &['(', '!']).all(|name| is_check(name) || is_heading(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_is_something_that_the_test_calls() {
        for code in ["self.client.get('/')", "run_cli('a')", "Command::new(BIN)", "app.test_client().get(a)"]
        {
            assert!(drivers(code).next().is_some(), "{code}");
        }
        for code in ["def test_request_total():\n    assert rows(page) == 2", "total(command, 'a server')"] {
            assert_eq!(drivers(code).next(), None, "{code}");
        }
    }
}
