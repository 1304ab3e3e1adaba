//! A `[[coverage]]` table: the floor of one area.

use serde::Deserialize;

use super::{Globs, Percent};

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
