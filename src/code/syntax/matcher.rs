//! What a matcher's name means, from `frameworks/matchers.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::pattern::Pattern;
use super::word::name_parts;
use crate::config::embedded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// Adds a message or an option, and checks nothing.
    Note,
    Either,
    Holds,
    Fails,
    Near,
    Between,
    Above,
    Below,
    /// Its second argument names a comparison.
    Operator,
    Equal,
    Raises,
    Presence,
    Partial,
    /// Equality with a value that the name gives, such as null or empty.
    State,
    Size,
    /// Nothing but filler: `assert`, `toBe`.
    Plain,
    Unknown,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MatcherWords {
    filler: Pattern,
    macro_filler: Pattern,
    negation: Pattern,
    pub wildcard: Pattern,
    pub approximation: Pattern,
    pub any_error: Pattern,
    pub version: Pattern,
    expectation: Pattern,
    meanings: Vec<(Meaning, Pattern)>,
}

pub static VOCABULARY: LazyLock<MatcherWords> =
    LazyLock::new(|| embedded(include_str!("frameworks/matchers.toml")));

/// Whether a variable or a field of this name holds what a test expects.
pub fn is_expectation(name: &str) -> bool {
    VOCABULARY.expectation.matches(name.trim_start_matches('@'))
}

/// Whether a name tells one version of a language or a library from another.
pub fn names_a_version(name: &str) -> bool {
    VOCABULARY.version.matches(name)
}

#[derive(Clone, Debug)]
pub struct Matcher {
    /// The last name, as written.
    pub name: String,
    /// The words that carry the meaning.
    pub phrase: String,
    pub meaning: Meaning,
    pub negated: bool,
}

impl Matcher {
    /// Reads the names that spell one matcher, such as `not`, `to` and `beNull`.
    pub fn read(names: &[&str]) -> Self {
        let mut parts: Vec<String> = names.iter().flat_map(|name| name_parts(name)).collect();
        if names.last().is_some_and(|name| !name.contains(char::is_lowercase)) {
            parts.retain(|part| !VOCABULARY.macro_filler.matches(part));
        }
        let negations = parts.extract_if(.., |part| VOCABULARY.negation.matches(part)).count();
        let is_identity = matches!(&parts[..], [.., error, is] if error.starts_with("error") && is == "is");
        parts.retain(|part| !VOCABULARY.filler.matches(part) || (is_identity && part == "is"));
        let phrase = parts.join(" ");
        let known = || VOCABULARY.meanings.iter().find(|(_, pattern)| pattern.matches(&phrase));
        let meaning = match names.last() {
            Some(name) if (name.ends_with("ne") || name.ends_with("_NE")) && phrase.is_empty() => {
                Meaning::Equal
            }
            Some(&("a" | "an" | "be_a" | "be_an")) => Meaning::Presence,
            _ if phrase.is_empty() => Meaning::Plain,
            _ => known().map_or(Meaning::Unknown, |(meaning, _)| *meaning),
        };
        let name = names.last().copied().unwrap_or_default().to_owned();
        Self { name, phrase, meaning, negated: negations % 2 == 1 }
    }

    pub fn of(meaning: Meaning, name: &str, negated: bool) -> Self {
        Self { name: name.to_owned(), phrase: String::new(), meaning, negated }
    }
}
