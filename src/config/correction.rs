//! A `[[correction]]`: a person's verdict on the work that holds a commit, and how it is written down.

use std::str::FromStr;

use anyhow::{Context, Result};
use serde::Deserialize;
use toml_edit::{Document, Value};

use super::Verdict;

/// Git abbreviates an id to no fewer digits than this.
const SHORTEST_ID: usize = 7;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub commit: CommitName,
    pub verdict: Corrected,
    pub reason: CorrectionReason,
}

/// A commit's id or the start of one, in lower case. A branch's name would move on to other work.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CommitName(pub String);

/// Any verdict but `unknown`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Corrected(pub Verdict);

/// One line, and not an empty one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CorrectionReason(pub String);

impl TryFrom<String> for CommitName {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let id = text.trim().to_lowercase();
        let is_id = id.len() >= SHORTEST_ID && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_id
            .then_some(Self(id))
            .ok_or_else(|| format!("expected a commit's id, or its first {SHORTEST_ID} digits or more"))
    }
}

impl FromStr for Corrected {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let choices = || Verdict::ALL.into_iter().filter(|verdict| *verdict != Verdict::Unknown);
        let found = choices().find(|verdict| text.parse() == Ok(*verdict)).map(Self);
        found.ok_or_else(|| {
            format!("expected one of {}", choices().map(Verdict::name).collect::<Vec<_>>().join(", "))
        })
    }
}

impl TryFrom<String> for Corrected {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl FromStr for CorrectionReason {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Vec<&str> = text.split_whitespace().collect();
        (!words.is_empty())
            .then(|| Self(words.join(" ")))
            .ok_or("the reason is empty; say why the verdict is wrong")
    }
}

impl TryFrom<String> for CorrectionReason {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Correction {
    /// The text of a settings file with this correction at its end, or in place of the one numbered `replaced`.
    /// Every other byte stays, which writing the whole document again would not ensure.
    pub fn written_into(&self, text: &str, replaced: Option<usize>) -> Result<String> {
        let values =
            [("commit", &*self.commit.0), ("verdict", self.verdict.0.name()), ("reason", &self.reason.0)];
        let values = values.map(|(key, value)| (key, Value::from(value).to_string()));
        let document = Document::parse(text)?;
        let listed = document.iter().find(|(key, _)| key.eq_ignore_ascii_case("correction"));
        let tables = listed
            .map(|(_, item)| {
                item.as_array_of_tables()
                    .context("its corrections are one list; write each as a [[correction]] table")
            })
            .transpose()?;
        let Some(table) = tables.zip(replaced).and_then(|(tables, number)| tables.get(number)) else {
            let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let gap = newline.repeat(if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) });
            let lines = values.map(|(key, value)| format!("{key} = {value}{newline}")).concat();
            return Ok(format!(
                "{text}{gap}[[{}]]{newline}{lines}",
                listed.map_or("correction", |(key, _)| key)
            ));
        };
        let mut text = text.to_owned();
        // From the end, so that the earlier places stay where they are.
        for (key, item) in table.iter().collect::<Vec<_>>().into_iter().rev() {
            let new = values.iter().find(|(name, _)| key.eq_ignore_ascii_case(name));
            if let Some((place, (_, value))) = item.span().zip(new) {
                text.replace_range(place, value);
            }
        }
        Ok(text)
    }
}
