//! Reads the runners' reports into cases.

mod json;
mod text;
mod xml;

use anyhow::Result;
use serde::Deserialize;
pub use text::node_failures;

use super::Case;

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
