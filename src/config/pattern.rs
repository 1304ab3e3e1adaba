//! The patterns that users and presets write: globs, pair patterns and regular expressions.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;
use rustc_hash::FxHashSet;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::one_or_many::one_or_many;

const MAX_PATTERN_BYTES: usize = 1000;

fn within_limit(text: &str) -> Result<&str, String> {
    if text.len() > MAX_PATTERN_BYTES {
        return Err(format!("a pattern may have at most {MAX_PATTERN_BYTES} bytes; split it into several"));
    }
    Ok(text)
}

/// A path pattern as people type it, made relative to the repository's root.
fn rooted(text: &str) -> Result<String, String> {
    let text = within_limit(text)?.trim().replace('\\', "/");
    Ok(text.trim_start_matches("./").trim_start_matches('/').to_owned())
}

/// Path globs. As in `.gitignore`, one without a `/` matches at any depth, and a folder
/// matches all that it holds.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    pub patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub fn new(patterns: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            let anywhere =
                if pattern.trim_end_matches(['/', '\\']).contains(['/', '\\']) { "" } else { "**/" };
            let base = format!("{anywhere}{}", rooted(pattern)?.trim_end_matches('/'));
            for glob in [format!("{base}/**"), base] {
                let built = GlobBuilder::new(&glob).literal_separator(true).build();
                set.add(built.map_err(|error| format!("\"{pattern}\" is not a glob: {}", error.kind()))?);
            }
        }
        Ok(Self { patterns, set: set.build().map_err(|error| error.to_string())? })
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.patterns.is_empty() && self.set.is_match(path)
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::new(one_or_many(input)?).map_err(D::Error::custom)
    }
}

/// File or folder names, each with at most one `*`. Unlike globs they cost nothing to set up.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct NamePatterns {
    whole: FxHashSet<String>,
    /// What stands before and after the `*`.
    starred: Vec<(String, String)>,
}

impl From<Vec<String>> for NamePatterns {
    fn from(patterns: Vec<String>) -> Self {
        let split = |pattern: &String| pattern.split_once('*').map(|(start, end)| (start.into(), end.into()));
        Self {
            starred: patterns.iter().filter_map(split).collect(),
            whole: patterns.into_iter().filter(|pattern| !pattern.contains('*')).collect(),
        }
    }
}

impl NamePatterns {
    pub fn matches(&self, name: &str) -> bool {
        self.starred_part(name).is_some()
    }

    /// What the first matching pattern's `*` stands for: `cart` for `test_cart` and `test_*`.
    pub fn starred_part<'a>(&self, name: &'a str) -> Option<&'a str> {
        // Byte by byte, since nearly every pattern fails at once and a call to `memcmp` costs more.
        let fits = |(start, end): &&(String, String)| {
            start.len() + end.len() <= name.len()
                && start.bytes().zip(name.bytes()).all(|(wanted, byte)| wanted == byte)
                && end.bytes().rev().zip(name.bytes().rev()).all(|(wanted, byte)| wanted == byte)
        };
        let starred =
            self.starred.iter().find(fits).map(|(start, end)| &name[start.len()..name.len() - end.len()]);
        starred.or_else(|| self.whole.contains(name).then_some(""))
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct UserPattern(pub Regex);

impl TryFrom<String> for UserPattern {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(within_limit(&text)?)
            .map(Self)
            .map_err(|error| format!("not a regular expression: {error}"))
    }
}

/// A path with `{name}` (a file's name), `{dir}` (any folders, or none), `*`, `**` and `?`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PairPattern {
    pub text: String,
    /// Compiled on first use, since most of the presets' patterns never are used.
    regex: OnceLock<Regex>,
}

/// What a path had in place of `{dir}` and `{name}`, where the pattern has them.
#[derive(Debug, PartialEq)]
pub struct Captured<'a> {
    pub dir: Option<&'a str>,
    pub name: Option<&'a str>,
    /// The folders under a leading `**/`: the project's own, in a repository of several.
    project: &'a str,
}

impl Captured<'_> {
    pub fn agrees_with(&self, other: &Captured) -> bool {
        let agree = |a: Option<&str>, b: Option<&str>| a.zip(b).is_none_or(|(a, b)| a == b);
        agree(self.dir, other.dir) && agree(self.name, other.name)
    }
}

impl TryFrom<String> for PairPattern {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let text = rooted(&text)?;
        if text.replace("{name}", "").replace("{dir}", "").contains(['{', '}']) {
            return Err(
                "only {name} and {dir} may stand in braces; write alternatives as separate patterns".into()
            );
        }
        Ok(Self { text, regex: OnceLock::new() })
    }
}

impl PairPattern {
    pub fn capture<'a>(&self, path: &'a str) -> Option<Captured<'a>> {
        let found = self.regex.get_or_init(|| self.compile()).captures(path)?;
        let part = |group: &str, hole: &str| {
            self.text.contains(hole).then(|| found.name(group).map_or("", |part| part.as_str()))
        };
        let project = found.name("project").map_or("", |part| part.as_str());
        let captured = Captured { dir: part("dir", "{dir}"), name: part("name", "{name}"), project };
        // A hole that stands twice must hold the same text twice.
        let repeats_agree = self.text.matches("{name}").count() < 2
            || captured.name.is_some_and(|name| path.matches(name).count() >= 2);
        repeats_agree.then_some(captured)
    }

    /// The path that this pattern names for what another pattern captured.
    pub fn fill(&self, captured: &Captured) -> String {
        let project = if self.text.starts_with("**/") { captured.project } else { "" };
        let path = project.to_owned() + &self.text.replace("**/", "").replace('*', "");
        let path = path.replace("{dir}", captured.dir.unwrap_or_default());
        let path = path.replace("{name}", captured.name.unwrap_or_default());
        path.replace("//", "/").trim_start_matches('/').to_owned()
    }

    fn compile(&self) -> Regex {
        let (project, rest) = match self.text.strip_prefix("**/") {
            Some(rest) => ("(?<project>.+/)?", rest),
            None => ("", self.text.as_str()),
        };
        let expression = regex::escape(rest)
            .replace(r"\*\*/", "(?:.+/)?")
            .replace(r"\*\*", ".*")
            .replace(r"\*", "[^/]*")
            .replace(r"\?", "[^/]")
            .replacen(r"\{dir\}/", "(?:(?<dir>.+)/)?", 1)
            .replace(r"\{dir\}/", "(?:.+/)?")
            .replacen(r"\{name\}", "(?<name>[^/]+)", 1)
            .replace(r"\{name\}", "[^/]+");
        let lone_dir = if expression.contains("(?<dir>") { "(?:.*)" } else { "(?<dir>.*)" };
        let expression = expression.replacen(r"\{dir\}", lone_dir, 1).replace(r"\{dir\}", ".*");
        Regex::new(&format!("^{project}{expression}$")).expect("escaped text within the size limit compiles")
    }
}

pub fn pair_patterns<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<PairPattern>, D::Error> {
    one_or_many(input)?.into_iter().map(|text| text.try_into().map_err(D::Error::custom)).collect()
}
