//! The `[check]` table: what the CI gate demands.

use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    #[serde(deserialize_with = "optional_minimum")]
    pub min: Option<Percent>,
    pub max_drop: Option<Percent>,
    pub strict_fixes: bool,
    pub require_replay: bool,
    /// The share of a request's changed lines that the tests must run.
    #[serde(deserialize_with = "optional_minimum")]
    pub min_changed_coverage: Option<Percent>,
    /// Report everything, and fail on nothing.
    pub warn: bool,
    #[serde(deserialize_with = "lesser_findings")]
    pub also_fail: Vec<Lesser>,
}

/// A missing or late test that only warns, unless `also_fail` lists it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lesser {
    Doubtful,
    Presentation,
    Data,
}

impl Check {
    /// Whether a rate decides, and not each feature.
    pub fn has_rate(&self) -> bool {
        self.min.or(self.max_drop).is_some()
    }
}

fn lesser_findings<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Lesser>, D::Error> {
    let read = |text: &String| match text.trim().to_lowercase().as_str() {
        "doubtful" => Ok(Lesser::Doubtful),
        "presentation" => Ok(Lesser::Presentation),
        "data" => Ok(Lesser::Data),
        _ => Err(D::Error::unknown_variant(text, &["doubtful", "presentation", "data"])),
    };
    super::one_or_many::one_or_many(input)?.iter().map(read).collect()
}

/// From 0 to 100.
#[derive(Clone, Copy, Debug)]
pub struct Percent(pub f64);

const EXPECTED: &str = "expected a percentage from 0 to 100, such as 80";

impl FromStr for Percent {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number: f64 = text.trim().trim_end_matches('%').trim_end().parse().map_err(|_| EXPECTED)?;
        (0.0..=100.0).contains(&number).then_some(Self(number)).ok_or(EXPECTED)
    }
}

impl Percent {
    /// A lower limit. `0.8` is refused: read as a percentage, it would let nearly everything through.
    pub fn minimum(text: &str) -> Result<Self, String> {
        match text.parse()? {
            Self(share) if share > 0.0 && share < 1.0 && !text.contains('%') => {
                let meant = (share * 10_000.0).round() / 100.0;
                Err(format!(
                    "a minimum is a percentage: write {meant} for {meant}%, or \"{share}%\" if you mean that"
                ))
            }
            percent => Ok(percent),
        }
    }
}

impl<'de> Deserialize<'de> for Percent {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        as_typed(input)?.parse().map_err(D::Error::custom)
    }
}

/// `80` and `"80%"` as they would be typed after a flag.
fn as_typed<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a percentage from 0 to 100, such as 80")]
    enum Typed {
        Number(f64),
        Text(String),
    }
    Ok(match Typed::deserialize(input)? {
        Typed::Number(number) => number.to_string(),
        Typed::Text(text) => text,
    })
}

pub(super) fn minimum<'de, D: Deserializer<'de>>(input: D) -> Result<Percent, D::Error> {
    Percent::minimum(&as_typed(input)?).map_err(D::Error::custom)
}

pub(super) fn optional_minimum<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Percent>, D::Error> {
    minimum(input).map(Some)
}
