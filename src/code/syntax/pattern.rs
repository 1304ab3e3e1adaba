//! A regular expression from a data file, compiled when it is first needed.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

/// Matches whole texts only. One that a data file leaves out matches nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        let compiled = OnceLock::new();
        Self { source, compiled }
    }
}

impl Pattern {
    pub fn is_set(&self) -> bool {
        !self.source.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.is_set() && self.regex().is_match(text.as_bytes())
    }

    /// What the pattern's first group to take part matched.
    pub fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let groups = self.matches(text).then(|| self.regex().captures(text.as_bytes()))??;
        text.get(groups.iter().skip(1).flatten().next()?.range())
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            // Without Unicode tables, compiling takes microseconds.
            RegexBuilder::new(&format!("^(?:{})$", self.source))
                .unicode(false)
                .dot_matches_new_line(true)
                .build()
                .expect("embedded patterns are valid")
        })
    }
}
