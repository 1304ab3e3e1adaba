//! Settings: the user's `testfirst.toml` on top of the embedded language presets.

mod agents;
mod area;
mod builtin;
mod check;
mod correction;
mod floor;
mod language;
mod location;
mod parse;
mod pattern;
mod policy;
mod queries;
mod settings;
mod trace;
mod verdict;

use std::collections::BTreeMap;
use std::sync::LazyLock;

pub use agents::DeclaredAgents;
use anyhow::Result;
pub use builtin::{AGENTS, LAYOUT, VOCABULARY, embedded};
pub use check::{Check, Lesser, Percent};
pub use correction::{CommitName, Corrected, Correction, CorrectionReason};
pub use floor::Floor;
use include_dir::{Dir, include_dir};
pub use language::{DocTests, Language, Quote};
pub use location::{FILE_NAME, name_among, path_in};
pub use pattern::{Captured, Globs, NamePatterns, PairPattern, UserPattern};
pub use policy::Policy;
pub use queries::NamedQuery;
pub use settings::*;
pub use trace::Trace;
pub use verdict::Verdict;
use xxhash_rust::xxh3::xxh3_64;

static PRESET_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/config/languages");

static PRESETS: LazyLock<BTreeMap<String, Language>> = LazyLock::new(|| {
    let read = |file: &include_dir::File| parse::settings(&String::from_utf8_lossy(file.contents()));
    PRESET_FILES.files().flat_map(|file| read(file).expect("presets are valid").language).collect()
});

/// The name of the built-in language whose files have this ending.
pub fn language_of(ending: &str) -> Option<&'static str> {
    let has_it = |preset: &Language| preset.extensions.iter().any(|known| known == ending);
    PRESETS.iter().find(|(_, preset)| has_it(preset)).map(|(name, _)| name.as_str())
}

impl Settings {
    /// Reads the text of a `testfirst.toml`. No file is the same as an empty one.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::file::decode(bytes);
        let mut settings = parse::settings(&text)?;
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
