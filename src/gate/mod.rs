//! The CI gate: findings of any kind, and whether they let the work pass.

mod claims;
mod expected;
mod features;
mod rates;
mod replays;
mod suite;

pub use claims::{of_claims, of_marks};
pub use expected::ExpectedTests;
pub use features::{ensure_judged, hold_fixes_to_test_first, of_features};
pub use rates::{below_minimum, dropped};
pub use replays::unproven;
use serde::Serialize;
pub use suite::{of_floors, of_matrix, of_review};

use crate::audit::{Audit, SCHEMA, Summary, Window};
use crate::config::Policy;
use crate::history::Id;

/// Only an error fails the gate.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[default]
    Error,
    Warning,
    Notice,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["error", "warning", "notice"][self as usize]
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub level: Level,
    /// Its kind, such as `untested` or `below-minimum`.
    pub rule: &'static str,
    pub message: String,
    pub remedy: Option<String>,
    /// None for a finding about the whole window.
    pub path: Option<String>,
    pub line: Option<u32>,
    pub commit: Option<Id>,
    pub feature: Option<String>,
    pub expected_test: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub schema: u32,
    pub passed: bool,
    pub revision: String,
    pub window: Window,
    pub policy: Policy,
    pub paths_only: bool,
    pub summary: Summary,
    /// Errors first.
    pub findings: Vec<Finding>,
}

impl Outcome {
    pub fn new(audit: Audit, mut findings: Vec<Finding>) -> Self {
        findings.sort_by_key(|finding| finding.level);
        let Audit { revision, window, policy, paths_only, summary, .. } = audit;
        let passed = findings.iter().all(|finding| finding.level != Level::Error);
        Self { schema: SCHEMA, passed, revision, window, policy, paths_only, summary, findings }
    }
}
