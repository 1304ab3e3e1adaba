//! The schema of `testfirst.toml`.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono_tz::Tz;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::presets::{PRESETS, PresetName};
use super::{Globs, Language, PairRule, Policy, UserPattern, parse};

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

impl Settings {
    /// Reads the text of a `testfirst.toml`. No file is the same as an empty one.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::file::decode(bytes);
        let mut settings: Self = parse::read(&text)?;
        settings.fingerprint = xxh3_64(text.as_bytes());
        for (name, preset) in PRESETS.iter() {
            if !settings.disable.iter().any(|disabled| disabled.0 == *name) {
                settings.language.entry(name.clone()).or_insert_with(|| preset.clone());
            }
        }
        for (name, language) in &mut settings.language {
            language.name.clone_from(name);
        }
        Ok(settings)
    }

    /// None when there was no file, or an empty one.
    pub fn file_hash(&self) -> Option<u64> {
        Some(self.fingerprint).filter(|hash| *hash != xxh3_64(b""))
    }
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
