//! The names by which tests and sources refer to each other.

use rustc_hash::FxHashSet;

use super::edit::Version;
use crate::code::syntax::name_parts;

/// Spellings differ between a file and what it defines: `rate_limit.rb` holds `RateLimit`.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What a file is about: its name without the words that mark a test.
pub fn topic(path: &str) -> String {
    let mut parts = path.rsplit('/');
    let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let mut words = name_parts(stem);
    words.retain(|word| {
        !["test", "tests", "spec", "specs", "index", "mod", "init", "lib", "main"].contains(&word.as_str())
    });
    if words.is_empty() {
        folded(parts.find(|folder| *folder != "src").unwrap_or(stem))
    } else {
        words.concat()
    }
}

/// The names by which other files refer to a file. In Go that is its folder.
pub fn handles(path: &str) -> Vec<String> {
    let folder = path.rsplit('/').nth(1).filter(|_| path.ends_with(".go"));
    let unnamed_package = path.ends_with(".go").then(|| "package".to_owned()).filter(|_| folder.is_none());
    [topic(path)].into_iter().chain(folder.map(folded)).chain(unnamed_package).collect()
}

pub fn mentions(version: &Version) -> FxHashSet<String> {
    let words: FxHashSet<&str> =
        version.text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').collect();
    let own = [topic(&version.path)].into_iter().chain(handles(&version.path));
    words.into_iter().map(folded).chain(own).collect()
}
