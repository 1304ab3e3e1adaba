//! An audit's answer. Everything shown to users is rendered from this, and it is the JSON too.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{Findings, Summary, Window};
use crate::config::Policy;
use crate::history::Id;

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    pub schema: u32,
    pub version: &'static str,
    pub repository: String,
    /// What was asked for, such as `HEAD` or `main..topic`.
    pub revision: String,
    pub tip: Id,
    /// When the tip was committed.
    pub newest: DateTime<Utc>,
    pub window: Window,
    pub policy: Policy,
    /// The percentage that the team aims for.
    pub target: Option<f64>,
    /// Whether this is a rough estimate from names alone.
    pub paths_only: bool,
    /// In words, the filter that chose its features.
    pub filter: Option<String>,
    pub summary: Summary,
    /// The command that would reveal the order inside squashed features.
    pub reveal_squashes: Option<String>,
    /// The commits of the corrections that match no feature.
    pub unmatched_corrections: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
}
