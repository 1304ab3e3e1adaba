//! A run of some test files, and what it says about each test in them.

use serde::{Deserialize, Serialize};

use super::journal::Test;
use crate::code::mentions;
use crate::runner::{Case, Run, Status};

pub const SHOWN_LINES: usize = 20;

#[derive(Default, Deserialize, Serialize)]
pub struct Outcome {
    /// Each path with the id of its text as it ran. A run of the whole suite keeps no texts.
    pub files: Vec<(String, String)>,
    pub run: Run,
}

impl Outcome {
    pub fn paths(&self) -> Vec<String> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn passes(&self, test: &Test) -> bool {
        self.runs_of(test).iter().any(|case| case.status == Status::Passed) && !self.fails(test)
    }

    pub fn fails(&self, test: &Test) -> bool {
        self.runs_of(test).iter().any(|case| case.is_failing())
    }

    /// The files that are worth running again.
    pub fn failing_files(&self) -> Vec<String> {
        let fails = |path: &String| self.run.failing().any(|case| case.file.is_none() || case.is_in(path));
        self.paths().into_iter().filter(fails).collect()
    }

    /// The files that may hold a case. Not every runner says.
    pub fn files_of(&self, case: &Case, text: impl Fn(&str) -> String) -> Vec<String> {
        let name = case.bare_name();
        let holds = |path: &String| name.is_empty() || mentions(text(path).as_bytes(), name.as_bytes());
        case.file.clone().map_or_else(|| self.paths().into_iter().filter(holds).collect(), |file| vec![file])
    }

    /// What to tell of a run that is red.
    pub fn failure(&self) -> Option<String> {
        self.run.failing().next()?;
        // A build error comes first in the output, and warnings can push it out of the end.
        let unloaded = self.run.failing().find(|case| case.status == Status::NotLoaded);
        let first = unloaded.map(|case| format!("{}\n", case.headline())).unwrap_or_default();
        Some(format!("The test suite is red.\n{first}\n{}", self.run.last_lines(SHOWN_LINES)))
    }

    /// The cases that bear its name; where the runner spells it otherwise, those of its file.
    fn runs_of(&self, test: &Test) -> Vec<&Case> {
        let has_run = self.files.iter().any(|(path, _)| *path == test.file);
        let of_file =
            self.run.cases.iter().filter(|it| has_run && (it.file.is_none() || it.is_in(&test.file)));
        let named: Vec<&Case> =
            of_file.clone().filter(|case| !test.name.is_empty() && is_run_of(case, &test.name)).collect();
        if named.is_empty() { of_file.collect() } else { named }
    }
}

/// Whether the runner's `case` is a run of the test with this full name.
pub fn is_run_of(case: &Case, full_name: &str) -> bool {
    let mut parts = full_name.rsplit(" > ");
    let own = parts.next().unwrap_or_default();
    // Runners spell a scope in their own ways, so only a class of another name rules a case out.
    let class =
        case.scope.rsplit_once('.').map(|(_, class)| class).filter(|it| it.starts_with(char::is_uppercase));
    let is_in_other_class =
        parts.next().zip(class).is_some_and(|(group, class)| !class.contains(' ') && !class.ends_with(group));
    case.is_named(own) && !is_in_other_class
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_judged_by_its_own_cases() {
        let cases = vec![
            Case::new("test_a.Old", "test_it", Status::Failed, ""),
            Case::new("test_a.New", "test_it[1]", Status::Passed, ""),
            Case::new("test_a.New", "test_later", Status::Skipped, ""),
        ];
        let outcome = Outcome {
            files: vec![("test_a.py".into(), String::new())],
            run: Run { cases, ..Run::default() },
        };
        let passes = |file: &str, name: &str| {
            outcome.passes(&Test { file: file.into(), name: name.into(), copy: String::new() })
        };
        assert!(passes("test_a.py", "New > test_it"));
        assert!(!passes("test_a.py", "Old > test_it") && !passes("test_a.py", "New > test_later"));
        assert!(!passes("test_b.py", "New > test_it") && !passes("test_a.py", ""));
    }
}
