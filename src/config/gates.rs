//! The settings of the gates beside the audit: requirements and coverage floors.

use serde::Deserialize;

use super::{Globs, Pattern};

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
    pub min: Percent,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Percent(pub f64);

impl TryFrom<toml::Value> for Percent {
    type Error = String;
    fn try_from(value: toml::Value) -> Result<Self, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match text.trim().trim_end_matches('%').trim_end().parse::<f64>() {
            // Read as a percentage, it would let nearly everything through.
            Ok(share) if share > 0.0 && share < 1.0 => {
                Err(format!("a floor is a percentage: write {:.0}, not {share}", share * 100.0))
            }
            Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(Self(percent)),
            _ => Err(format!("a floor is a percentage from 0 to 100, not {text}")),
        }
    }
}
