//! One thing that the gate has to say.

use serde::Serialize;

use crate::audit::Change;
use crate::history::Id;

/// Past this many, a list of files ends with a count.
const NAMED_FILES: usize = 3;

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
pub struct GateFinding {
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

/// A finding at a change's first line, with its verdict as the rule.
pub(super) fn at(change: &Change) -> GateFinding {
    GateFinding {
        rule: change.verdict.name(),
        path: Some(change.path.to_string()),
        line: Some(change.line.max(1)),
        commit: Some(change.commit),
        feature: Some(change.feature.clone()),
        ..GateFinding::default()
    }
}

pub(super) fn listed(paths: &[&str]) -> String {
    match paths.split_at_checked(NAMED_FILES) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}
