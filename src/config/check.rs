//! The `[check]` table: what the CI gate demands.

use std::str::FromStr;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    pub min: Option<Percent>,
    pub max_drop: Option<Percent>,
    pub strict_fixes: bool,
    pub require_replay: bool,
}

/// From 0 to 100.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

const EXPECTED: &str = "expected a percentage from 0 to 100, such as 80";

impl TryFrom<f64> for Percent {
    type Error = &'static str;
    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0).contains(&number).then_some(Self(number)).ok_or(EXPECTED)
    }
}

impl FromStr for Percent {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().trim_end_matches('%').trim_end().parse::<f64>().map_err(|_| EXPECTED)?.try_into()
    }
}
