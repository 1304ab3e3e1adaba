//! The schema of `testfirst.toml`.

use std::collections::BTreeMap;

use chrono_tz::Tz;
use serde::Deserialize;

use super::pattern::pair_patterns;
use super::{Globs, Language, PRESETS, PairPattern, Policy, UserPattern};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub policy: Policy,
    /// What a ticket id looks like in a commit message.
    pub ticket: Option<UserPattern>,
    /// What the message of a bug fix looks like.
    pub fix: Option<UserPattern>,
    /// What the team aims for, in the rate that its policy leads with.
    #[serde(deserialize_with = "super::check::optional_minimum")]
    pub target: Option<super::Percent>,
    pub agents: super::DeclaredAgents,
    pub queries: BTreeMap<String, super::NamedQuery>,
    pub timezone: Timezone,
    pub ignore: Globs,
    pub disable: Vec<PresetName>,
    pub roles: RoleGlobs,
    pub areas: BTreeMap<String, Globs>,
    pub pair: Vec<PairRule>,
    pub language: BTreeMap<String, Language>,
    pub run: RunSettings,
    pub check: super::check::Check,
    pub trace: Option<super::Trace>,
    pub coverage: Vec<super::Floor>,
    pub correction: Vec<super::Correction>,
    /// Differs whenever the file's text does.
    #[serde(skip)]
    pub fingerprint: u64,
}

/// The time zone in which days and months begin.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Timezone(pub Tz);

impl TryFrom<String> for Timezone {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        Tz::from_str_insensitive(text.trim()).map(Self).map_err(|_| {
            format!("\"{text}\" is not a time zone; use a name such as \"Europe/Berlin\" or \"UTC\"")
        })
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PresetName(pub String);

impl TryFrom<String> for PresetName {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim().to_lowercase();
        if PRESETS.contains_key(&name) {
            return Ok(Self(name));
        }
        let known: Vec<_> = PRESETS.keys().map(|preset| format!("`{preset}`")).collect();
        Err(format!("unknown preset `{text}`, expected one of {}", known.join(", ")))
    }
}

/// Paths whose role the user sets.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleGlobs {
    pub source: Globs,
    pub test: Globs,
    pub support: Globs,
    pub generated: Globs,
    pub vendored: Globs,
    pub other: Globs,
}

/// Says that files matching `test` are the tests of the file matching `source`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PairRule {
    pub source: PairPattern,
    #[serde(deserialize_with = "pair_patterns")]
    pub test: Vec<PairPattern>,
}

impl PairRule {
    pub fn pairs(&self, source: &str, test: &str) -> bool {
        let Some(source) = self.source.capture(source) else { return false };
        self.test.iter().filter_map(|pattern| pattern.capture(test)).any(|test| test.agrees_with(&source))
    }
}

/// Commands that only `verify` and `hook` run.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// Runs the test files named by `{files}`.
    pub command: Option<String>,
    pub suite: Option<String>,
    /// Seconds after which a test run is ended.
    pub timeout: Option<std::num::NonZeroU32>,
}
