//! The settings of the gates beside the audit: requirements and coverage floors.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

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
    #[serde(deserialize_with = "not_a_share")]
    pub min: Percent,
}

/// Read as a percentage, `0.9` would let nearly everything through.
fn not_a_share<'de, D: Deserializer<'de>>(input: D) -> Result<Percent, D::Error> {
    match Percent::deserialize(input)? {
        Percent(share) if share > 0.0 && share < 1.0 => {
            Err(D::Error::custom(format!("a floor is a percentage: write {:.0}, not {share}", share * 100.0)))
        }
        percent => Ok(percent),
    }
}
