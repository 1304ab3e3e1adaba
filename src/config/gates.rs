//! The settings of the gates beside the audit: requirements and coverage floors.

use serde::Deserialize;

use super::{Globs, Pattern, Percent};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    /// The documents that state requirements.
    pub requirements: Option<Globs>,
    /// What a requirement's id looks like.
    pub pattern: Option<Pattern>,
}

/// The share of an area's lines that the tests must run.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Floor {
    pub name: Option<String>,
    pub paths: Globs,
    #[serde(deserialize_with = "super::check::minimum")]
    pub min: Percent,
    #[serde(default, deserialize_with = "super::check::optional_minimum")]
    pub min_branches: Option<Percent>,
}
