//! The `[agents]` table: how each coding agent signs its commits.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::one_or_many::one_or_many;
use super::pattern::NamePatterns;

#[derive(Debug, Default, Deserialize)]
pub struct DeclaredAgents(BTreeMap<String, Marks>);

#[derive(Debug)]
struct Marks(NamePatterns);

impl DeclaredAgents {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The agent that has this mark, which is in lower case.
    pub fn find(&self, mark: &str) -> Option<&str> {
        self.0.iter().find(|(_, marks)| marks.0.matches(mark)).map(|(name, _)| name.as_str())
    }
}

impl<'de> Deserialize<'de> for Marks {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let marks: Vec<String> = one_or_many(input)?.iter().map(|mark| mark.trim().to_lowercase()).collect();
        match marks.iter().find(|mark| mark.is_empty() || mark.matches('*').count() > 1) {
            Some(mark) => Err(D::Error::custom(format!("\"{mark}\" must be some text with at most one `*`"))),
            None => Ok(Self(marks.into())),
        }
    }
}
