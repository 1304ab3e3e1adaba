//! Reads a hand-kept matrix: a Markdown table whose rows pair a requirement with the names of tests.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::ids::in_text;
use super::model::{Listed, TracedTest};
use crate::file::split_path;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static TEST_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?i)^(?:(?:\w+ )?tests?(?:\(s\))?(?:[ _/]+(?:name|case|id|function|method|file|ref|reference)(?:s|\(s\))?)*|(?:verified|covered|tested) by)$",
    )
});
static RULER: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\s|:]*-[\s|:-]*$"));
static NO_TEST: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)^\W*(?:tbd|todo|n/a|none|yes|no|planned|withdrawn|manual(?:ly)?\b.*|inspection|review)?\W*$")
});
/// A name in backticks or a link's text, a line break, or plain text.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\[`?([^\]`]+)`?\]\([^)]*\)|`([^`]+)`|<br\s*/?>|([^`<\[]+(?:\[[^\]]*\])?)"));

/// Each id with a test that a table lists for it.
pub fn listed(path: &str, document: &str, pattern: &Regex) -> Vec<(String, Listed)> {
    let (mut found, mut test_columns, mut above) = (Vec::new(), Vec::new(), "");
    for (line, text) in (1..).zip(document.lines()) {
        if !text.contains('|') {
            test_columns.clear();
        } else if RULER.is_match(text) {
            test_columns = cells(above)
                .iter()
                .map(|it| TEST_HEADING.is_match(it.trim_matches(['*', '_', '`'])))
                .collect();
        } else if test_columns.contains(&true) {
            let row = cells(text);
            let column = |wanted| {
                row.iter()
                    .zip(&test_columns)
                    .filter(move |(_, is_test)| **is_test == wanted)
                    .map(|(cell, _)| cell)
            };
            // A later cell may mention other requirements in passing.
            let about = column(false).find(|cell| in_text(pattern, cell).next().is_some());
            for (_, id) in about.iter().flat_map(|cell| in_text(pattern, cell)) {
                found.extend(
                    column(true)
                        .flat_map(|cell| names(cell))
                        .map(|name| (id.into(), Listed { name, path: path.into(), line })),
                );
            }
        }
        above = text;
    }
    found
}

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace(r"\|", "\0");
    row.strip_prefix('|').unwrap_or(&row).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}

/// Where a cell marks names, the rest of it is remarks.
fn names(cell: &str) -> Vec<String> {
    let pieces: Vec<_> = PIECE.captures_iter(cell).collect();
    let has_marked = pieces.iter().any(|piece| piece.get(1).or(piece.get(2)).is_some());
    let is_name = |word: &&str| !has_marked || (!word.contains(' ') && word.to_lowercase().contains("test"));
    let mut names = Vec::new();
    for piece in &pieces {
        names.extend(piece.get(1).or(piece.get(2)).map(|marked| marked.as_str()));
        let plain = piece.get(3).map_or("", |plain| plain.as_str());
        let parts = plain.split([',', ';']).map(|part| part.trim_matches([' ', '*', '"']));
        names.extend(parts.filter(is_name));
    }
    names.into_iter().filter(|name| !NO_TEST.is_match(name)).map(String::from).collect()
}

/// Finds tests by any ending of their full name: folder, file, groups and own name.
pub struct TestIndex<'t>(FxHashMap<String, Vec<Ending<'t>>>);

struct Ending<'t> {
    test: &'t TracedTest,
    before: Vec<String>,
    /// The words of its file's name, of one of its groups, or of its own name.
    last: Vec<String>,
}

impl<'t> TestIndex<'t> {
    pub fn new(tests: impl Iterator<Item = &'t TracedTest>) -> Self {
        let mut index: FxHashMap<String, Vec<Ending>> = FxHashMap::default();
        for test in tests {
            let (folder, file) = split_path(&test.path);
            let mut before = words(folder);
            for part in [file].into_iter().chain(test.name.split(" > ")).map(words) {
                let Some(key) = part.last() else { continue };
                index.entry(key.clone()).or_default().push(Ending {
                    test,
                    before: before.clone(),
                    last: part.clone(),
                });
                before.extend(part);
            }
        }
        Self(index)
    }

    /// A file's or a group's name stands for all of its tests. Parameters and a line number are ignored.
    pub fn tests_called(&self, name: &str) -> Vec<&'t TracedTest> {
        static SUFFIX: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\s*[(\[].*[)\]]|(?::|#L)\d+)$"));
        let exact = self.matching(&words(name));
        if exact.is_empty() { self.matching(&words(&SUFFIX.replace(name, ""))) } else { exact }
    }

    fn matching(&self, wanted: &[String]) -> Vec<&'t TracedTest> {
        let fits = |ending: &&Ending| {
            let mut before = ending.before.iter();
            wanted
                .strip_suffix(&ending.last[..])
                .is_some_and(|rest| rest.iter().all(|word| before.any(|it| it == word)))
        };
        wanted
            .last()
            .and_then(|key| self.0.get(key))
            .into_iter()
            .flatten()
            .filter(fits)
            .map(|it| it.test)
            .collect()
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}
