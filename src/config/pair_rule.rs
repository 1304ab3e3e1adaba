//! A `[[pair]]` table: which tests belong to which source.

use serde::Deserialize;

use super::pattern::{PairPattern, pair_patterns};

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
