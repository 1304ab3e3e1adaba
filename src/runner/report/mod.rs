//! Reads the runners' reports into cases.

mod json;
mod text;
mod xml;

use anyhow::Result;
use serde::Deserialize;

use super::{Case, Run};

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum ReportFormat {
    #[default]
    Junit,
    Trx,
    JestJson,
    RspecJson,
    GoJson,
    Libtest,
    Unittest,
    Exunit,
    TestingPlatform,
}

impl ReportFormat {
    /// The cases in a run's report `files` or its `output`, which is left readable.
    pub fn read(self, files: &[String], output: &mut String) -> Vec<Case> {
        // A report cut short by a crash counts as no report.
        let each = |read: fn(&str) -> Result<Vec<Case>>| {
            files.iter().flat_map(|file| read(file).unwrap_or_default()).collect()
        };
        match self {
            Self::Junit => each(xml::junit),
            Self::Trx => each(xml::trx),
            Self::JestJson => each(json::jest),
            Self::RspecJson => each(json::rspec),
            Self::GoJson => json::go(output),
            Self::Libtest => text::libtest(output),
            Self::Exunit => text::exunit(output),
            Self::TestingPlatform => text::testing_platform(output),
            Self::Unittest => text::unittest(output),
        }
    }
}

/// What a run that `timed_out` had already printed as failed, of the tests in a `whole` run.
/// In Node.js, a failed check often skips the clean-up that would let the process end.
pub fn failures_before_time_out(timed_out: &Run, whole: &Run) -> Run {
    let located = |failure: Case| {
        let mut namesakes = whole.cases.iter().filter(|case| case.name == failure.name);
        let case = namesakes.next().filter(|_| namesakes.next().is_none())?;
        Some(Case { scope: case.scope.clone(), file: case.file.clone(), ..failure })
    };
    let failures = text::node_failures(&timed_out.output);
    Run { cases: failures.into_iter().filter_map(located).collect(), ..Run::default() }
}
