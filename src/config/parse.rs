//! Turns the text of a settings file into its values, or into an error with its line and a fix.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::FILE_NAME;

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    let read = || {
        let mut document = DeTable::parse(text)?;
        lower_keys(document.get_mut());
        T::deserialize(toml::de::Deserializer::from(document))
    };
    read().map_err(|mut error| {
        error.set_input(Some(text));
        let hint = nearest_choice(error.message()).map(|key| format!("did you mean `{key}`?"));
        anyhow!("{FILE_NAME}: {error}{}", hint.unwrap_or_default())
    })
}

/// Keys are read in any letter case. The names of areas are the user's own, so they stay.
fn lower_keys(table: &mut DeTable) {
    for (key, mut value) in std::mem::take(table) {
        let lowered = Spanned::new(key.span(), key.get_ref().to_lowercase().into());
        match value.get_mut() {
            _ if key.get_ref().eq_ignore_ascii_case("areas") => {}
            DeValue::Table(inner) => lower_keys(inner),
            DeValue::Array(items) => {
                for item in items.iter_mut() {
                    if let DeValue::Table(inner) = item.get_mut() {
                        lower_keys(inner);
                    }
                }
            }
            _ => {}
        }
        // Of two spellings of one key, one keeps its capitals and is then refused as unknown.
        if let Some(earlier) = table.insert(lowered.clone(), value) {
            table.insert(Spanned::new(lowered.span(), key.get_ref().to_uppercase().into()), earlier);
        }
    }
}

/// In "unknown field `a`, expected one of `b`, `c`", the choice most like `a`.
fn nearest_choice(message: &str) -> Option<&str> {
    let mut quoted = message.strip_prefix("unknown")?.split('`').skip(1).step_by(2);
    let typed = quoted.next()?;
    quoted
        .min_by_key(|choice| strsim::levenshtein(typed, choice))
        .filter(|choice| strsim::jaro(typed, choice) > 0.75)
}
