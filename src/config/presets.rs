//! The built-in languages, which are written as a user would write them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::{Language, parse};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PresetFile {
    language: BTreeMap<String, Language>,
}

static PRESET_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/config/languages");

pub static PRESETS: LazyLock<BTreeMap<String, Language>> = LazyLock::new(|| {
    let read =
        |file: &include_dir::File| parse::read::<PresetFile>(&String::from_utf8_lossy(file.contents()));
    PRESET_FILES.files().flat_map(|file| read(file).expect("presets are valid").language).collect()
});

/// The name of the built-in language whose files have this ending.
pub fn language_of(ending: &str) -> Option<&'static str> {
    let has_it = |preset: &Language| preset.extensions.iter().any(|known| known == ending);
    PRESETS.iter().find(|(_, preset)| has_it(preset)).map(|(name, _)| name.as_str())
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
