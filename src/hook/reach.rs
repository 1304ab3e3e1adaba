//! Asks the project's view whether a test reaches an edit, and settles what that leaves unresolved.

use std::sync::Arc;

use anyhow::Result;

use super::assess::FileTexts;
use super::workspace::Workspace;
use crate::code::routines::{self, Routine};
use crate::code::syntax::{TestCase, name_parts};
use crate::code::{Bag, FileName, imported_names, mentions, words};
use crate::link::expected_tests;
use crate::project::{Answer, Budget, Project, Reach};

const BUDGET: Budget = Budget::files(400);
/// Words of a test that drives code from outside, where no call can be followed.
const DRIVERS: [&str; 14] = [
    "browser",
    "cli",
    "client",
    "command",
    "exec",
    "fetch",
    "http",
    "importlib",
    "mvc",
    "page",
    "request",
    "server",
    "spawn",
    "subprocess",
];
/// The first words of calls that only check or fail.
const CHECKS: [&str; 18] = [
    "assert",
    "async",
    "error",
    "errorf",
    "expect",
    "fail",
    "fatal",
    "fatalf",
    "func",
    "function",
    "it",
    "panic",
    "should",
    "test",
    "to",
    "todo",
    "unimplemented",
    "assertion",
];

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

    /// `name` is a test's full name in the file at `path`, or empty for any test there.
    pub fn is_reached_by(&self, path: &str, name: &str, text: &str) -> bool {
        let parsed = (!name.is_empty()).then(|| self.workspace.parse(path, text)).flatten();
        let case = parsed.iter().flat_map(|file| &file.cases).find(|case| case.full_name() == name);
        let code = case.map_or(text, |case| &text[case.bytes.clone()]);
        let reach = self.project.reach(path, &keys(code), BUDGET);
        let (reached, others): (Vec<&str>, Vec<&str>) =
            self.changed.iter().map(|it| &**it).partition(|it| self.reaches(&reach, it));
        if !reached.is_empty() {
            return case.is_none() || !self.has_other_work(&others, &reached, text);
        }
        if case.is_some_and(calls_nothing) && !reach.opens(&self.name) {
            return false;
        }
        let language = self.workspace.classifier.language(path);
        let drives = words::names(code.as_bytes())
            .flat_map(words::parts)
            .any(|word| DRIVERS.iter().any(|driver| word.eq_ignore_ascii_case(driver.as_bytes())));
        if reach.opens(&self.name) {
            // Much is called without being named: operators, hooks of a framework, routes.
            let is_routed = drives && language.is_none_or(|it| !it.tests_beside_source);
            return case.is_none_or(|case| {
                let is_read = others.iter().any(|it| mentions(code.as_bytes(), it.as_bytes()));
                is_read || (!calls_nothing(case) && (is_routed || !self.has_other_work(&others, &[], text)))
            });
        }
        let test = FileName::new(path, language, true);
        let is_of_a_missing_file =
            language.is_some_and(|it| imported_names(it, text.as_bytes()).has(test.subject));
        let names_it = || {
            keys(code).has(self.name.subject)
                || others.iter().any(|it| mentions(code.as_bytes(), it.as_bytes()))
        };
        drives
            || self.is_ruled(path)
            || (reach.to(&self.name, []) == Answer::Unresolved
                && (self.is_paired(path, &test)
                    || names_it()
                    || !test.can_test(&self.name)
                    || (reach.is_blind() && !is_of_a_missing_file)))
    }

    /// False only if no test in the file at `path` can run any of the source.
    pub fn may_be_reached_from(&self, path: &str) -> bool {
        let text = self.workspace.text(path);
        self.project.reach(path, &keys(&text), BUDGET).to(&self.name, []) != Answer::CannotReach
            || self.is_reached_by(path, "", &text)
    }

    /// Whether calls from the test file at `path` are seen to lead to the source, within a few files.
    pub fn is_called_from(&self, path: &str, text: &str, budget: Budget) -> bool {
        let reach = self.project.reach(path, &keys(text), budget);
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

    /// Whether one of the `unreached` definitions gains behaviour of its own, and could only be run by its name.
    fn has_other_work(&self, unreached: &[&str], reached: &[&str], test_text: &str) -> bool {
        if unreached.is_empty() {
            return false;
        }
        let FileTexts { path, before, after } = self.source;
        let [old, new] = [before, after].map(|text| routines::find(path, text).unwrap_or_default());
        let is_other_work = |routine: &Routine| {
            let code = &after[routine.bytes.clone()];
            let is_run_by_name = match routine.owner.is_empty() {
                true => {
                    !code.starts_with('@')
                        && !["main", "init"].contains(&routine.name.as_str())
                        && !routine.name.starts_with('_')
                }
                false => [(test_text, ""), (after, "self"), (after, "this")]
                    .iter()
                    .any(|(text, receiver)| text.contains(&format!("{receiver}.{}(", routine.name))),
            };
            // A caller has to follow what it calls.
            let follows = reached.iter().any(|it| mentions(code.as_bytes(), it.as_bytes()));
            is_run_by_name && !follows && {
                let was = old.iter().find(|it| (&it.owner, &it.name) == (&routine.owner, &routine.name));
                let mut without = after.to_owned();
                without.replace_range(routine.bytes.clone(), was.map_or("", |it| &before[it.bytes.clone()]));
                self.workspace.changes_behaviour(&FileTexts { path, before: &without, after })
            }
        };
        new.iter().filter(|it| it.body.is_some() && unreached.contains(&it.name.as_str())).any(is_other_work)
    }
}

fn keys(code: &str) -> Bag {
    Bag::whole(words::names(code.as_bytes()).map(words::name_key).collect())
}

/// As with a bare `assert False`.
fn calls_nothing(case: &TestCase) -> bool {
    let mut calls =
        case.words.windows(2).filter(|pair| pair[0].is_name() && (pair[1].is("(") || pair[1].is("!")));
    calls.all(|pair| {
        let first = name_parts(&pair[0].text).into_iter().next().unwrap_or_default();
        CHECKS.contains(&first.as_str()) || ["def", "fn", "void"].contains(&pair[0].text.as_str())
    })
}
