//! The result of a test run, test by test.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

const HEADLINE_LENGTH: usize = 160;

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Status {
    Passed,
    Skipped,
    Failed,
    /// Not a test, but a file or package that did not build or load.
    NotLoaded,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Case {
    /// The file, module, class or group that the runner names for it.
    pub scope: String,
    /// As reported, with any parameters. Empty if the runner gave only an exit status.
    pub name: String,
    pub status: Status,
    /// Why it failed.
    pub message: String,
    /// Which of the requested files holds it, where the scope tells.
    pub file: Option<String>,
}

impl Case {
    pub fn new(scope: &str, name: &str, status: Status, message: &str) -> Self {
        Self { scope: scope.into(), name: name.into(), status, message: message.into(), file: None }
    }

    /// From a name such as `Shop.CartTests.Adds(price: 1.5)`.
    pub(super) fn dotted(full: &str, status: Status, message: &str) -> Self {
        let parameters = full.find(['(', ' ']).unwrap_or(full.len());
        let (scope, name) = full.split_at(full[..parameters].rfind('.').map_or(0, |dot| dot + 1));
        Self::new(scope, name, status, message)
    }

    pub fn is_failing(&self) -> bool {
        matches!(self.status, Status::Failed | Status::NotLoaded)
    }

    /// Without its parameters or its subtest.
    pub fn bare_name(&self) -> &str {
        self.name.split(['[', '(', '/']).next().unwrap_or_default()
    }

    /// Whether this is a run of the test declared as `declared`, with whatever parameters.
    pub fn is_named(&self, declared: &str) -> bool {
        let rest = self.name.strip_prefix(declared);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '(', '/']) || rest.starts_with(" with data set "))
            // ExUnit puts the title of the `describe` block first.
            || self.scope.ends_with(".exs") && self.name.strip_suffix(declared).is_some_and(|it| it.ends_with(' '))
            // Generated cases are often a module named after the declared function.
            || self.name.starts_with("case_") && self.scope.rsplit("::").next() == Some(declared)
    }

    pub fn is_in(&self, file: &str) -> bool {
        self.file.as_deref() == Some(file)
    }

    /// Whether it runs inside the class, module or group called `group`.
    pub fn has_in_scope(&self, group: &str) -> bool {
        let (scope, group) = (segments(&self.scope), segments(group));
        group.is_empty() || scope.windows(group.len()).any(|run| run == group)
    }

    /// The line of its message that says most.
    pub fn headline(&self) -> String {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(E  |assert|Failed:)|(Error|Exception|error( ?\[?\w+\]?)?):|\.go:\d+:")
                .expect("the pattern is valid")
        });
        let mut lines = self.message.lines().map(str::trim).filter(|line| !line.is_empty());
        let line = lines.clone().find(|line| ERROR.is_match(line)).or(lines.next()).unwrap_or("no message");
        line.trim_start_matches("E  ").trim().chars().take(HEADLINE_LENGTH).collect()
    }

    /// What to call it in a sentence.
    pub fn title(&self) -> &str {
        let names = [&self.name, self.file.as_ref().unwrap_or(&self.scope)];
        names.into_iter().find(|name| !name.is_empty()).map_or("the test command", |name| name)
    }

    /// Sets `file` to the one of `files` whose path the scope spells most fully.
    pub(super) fn locate(&mut self, files: &[String]) {
        let scope = segments(&self.scope);
        let spelled = |file: &&String| {
            let without_extension = Path::new(file).with_extension("");
            let path = segments(without_extension.to_str().unwrap_or_default());
            let is_spelled = |n: &usize| scope.windows(*n).any(|run| run == &path[path.len() - n..]);
            (1..=path.len()).take_while(is_spelled).count()
        };
        self.file = files.iter().filter(|file| spelled(file) > 0).max_by_key(spelled).cloned();
    }
}

fn segments(text: &str) -> Vec<&str> {
    text.split(['/', '\\', '.', ':', ' ']).filter(|segment| !segment.is_empty()).collect()
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Run {
    pub cases: Vec<Case>,
    pub timed_out: bool,
    /// What the runner printed, as plain text.
    pub output: String,
}

impl Run {
    pub fn failing(&self) -> impl Iterator<Item = &Case> + Clone {
        self.cases.iter().filter(|case| case.is_failing())
    }

    pub fn last_lines(&self, count: usize) -> String {
        let lines: Vec<&str> = self.output.trim_end().lines().collect();
        lines[lines.len().saturating_sub(count)..].join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_located_by_the_longest_spelling_of_its_path() {
        let files = ["tests/a/test_x.py".to_owned(), "tests/b/test_x.py".to_owned()];
        let located = |scope| {
            let mut case = Case::new(scope, "test_it", Status::Passed, "");
            case.locate(&files);
            case.file
        };
        assert_eq!(located("tests.a.test_x.TestIt").as_ref(), Some(&files[0]));
        assert_eq!(located("/tmp/tests/b/test_x.py").as_ref(), Some(&files[1]));
        assert_eq!(located("tests.a.test_y"), None);
    }

    #[test]
    fn parameters_are_no_part_of_a_declared_name() {
        let named = |name| Case::new("", name, Status::Passed, "").is_named("test_a");
        assert!(named("test_a") && named("test_a[1-2]") && named("test_a/empty"));
        assert!(!named("test_ab"));
    }
}
