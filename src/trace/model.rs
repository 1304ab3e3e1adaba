//! The matrix of requirements and tests, and what is wrong in it.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Matrix {
    pub requirements: Vec<Requirement>,
    /// Ids that tests name and no document has.
    pub unknown: Vec<Requirement>,
}

#[derive(Debug, Serialize)]
pub struct Requirement {
    pub id: String,
    pub status: RequirementState,
    /// The line that states it; for an unknown id, the first test that names it.
    pub path: String,
    pub line: usize,
    pub text: String,
    pub tests: Vec<TracedTest>,
    /// Tests that name it and do nothing.
    pub empty_tests: Vec<TracedTest>,
    /// Tests that a hand-kept table lists for it, and that do not exist.
    pub missing_tests: Vec<Listed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequirementState {
    Tested,
    /// It has tests, and none of them runs.
    Skipped,
    Untested,
    Unknown,
    Planned,
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TracedTest {
    pub name: String,
    pub path: String,
    pub line: usize,
    pub skipped: bool,
    #[serde(skip)]
    pub(super) is_empty: bool,
}

/// A test's name as a table has it, with the place of its row.
#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub path: String,
    pub line: usize,
}

/// Something that makes `trace` fail.
pub struct Gap<'a> {
    pub rule: &'static str,
    pub path: &'a str,
    pub line: usize,
    /// What is wrong, and what to do.
    pub message: String,
}

impl RequirementState {
    pub fn name(self) -> &'static str {
        ["tested", "skipped", "untested", "unknown", "planned", "withdrawn"][self as usize]
    }

    /// Whether a document says that it needs no test now.
    pub fn is_excused(self) -> bool {
        matches!(self, Self::Planned | Self::Withdrawn)
    }
}

impl TracedTest {
    pub fn label(&self) -> String {
        format!("{}{}", self.name, if self.skipped { " (skipped)" } else { "" })
    }
}

impl Requirement {
    pub(super) fn new(id: &str, status: RequirementState, path: &str, line: usize) -> Self {
        let (tests, empty_tests, missing_tests, text) = Default::default();
        Self { id: id.into(), status, path: path.into(), line, text, tests, empty_tests, missing_tests }
    }

    pub(super) fn add(&mut self, test: TracedTest) {
        if test.is_empty {
            return self.empty_tests.push(test);
        }
        self.status = match self.status {
            RequirementState::Untested if test.skipped => RequirementState::Skipped,
            RequirementState::Untested | RequirementState::Skipped | RequirementState::Planned
                if !test.skipped =>
            {
                RequirementState::Tested
            }
            settled => settled,
        };
        self.tests.push(test);
    }

    fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        let id = &self.id;
        let message = match (self.status, self.empty_tests.first()) {
            (RequirementState::Unknown, _) => Some(format!(
                "{} names {id}, which no document has. Correct the id, or write the requirement down.",
                self.tests[0].name
            )),
            (RequirementState::Skipped, _) => Some(format!("Every test of {id} is skipped. Let one run.")),
            (RequirementState::Untested, Some(test)) => {
                Some(format!("{id} has only an empty test, {}. Write it.", test.name))
            }
            (RequirementState::Untested, None) if self.missing_tests.is_empty() => {
                Some(format!("No test names {id}. Put the id in a test's name, or in the comment above it."))
            }
            _ => None,
        };
        let rule = if self.status == RequirementState::Unknown { "unknown-requirement" } else { "untraced" };
        let own = message.map(|message| Gap { rule, path: &self.path, line: self.line, message });
        let lost = self.missing_tests.iter().filter(|_| !self.status.is_excused()).map(move |listed| Gap {
            rule: "missing-test",
            path: &listed.path,
            line: listed.line,
            message: format!(
                "The row for {id} lists {}, and there is no such test. Correct the row, or restore the test.",
                listed.name
            ),
        });
        own.into_iter().chain(lost)
    }
}

impl Matrix {
    pub fn rows(&self) -> impl Iterator<Item = &Requirement> {
        self.requirements.iter().chain(&self.unknown)
    }

    pub fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        self.rows().flat_map(Requirement::gaps)
    }
}
