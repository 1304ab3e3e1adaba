//! Finds requirement ids, as whole ids, in text and in names such as `test_req_12_refund`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::code::syntax::name_parts;

/// An id takes up at most this many words of a name.
const MAX_PARTS: usize = 4;

/// Undoes what editors and Markdown do to a text: other hyphens and line ends, unseen characters, escapes.
pub fn as_typed(text: &str) -> Cow<'_, str> {
    static DISGUISE: LazyLock<Regex> = LazyLock::new(|| {
        let hyphen = r"[\u{2010}-\u{2013}\u{2212}\u{fe63}\u{ff0d}]|&(?:#(?:45|820[89]|821[01]|x2d|x201[0-3])|hyphen|ndash);";
        let unseen = r"[\u{ad}\u{200b}-\u{200d}\u{2060}\u{feff}]";
        Regex::new(&format!(
            r"(?i)(?<hyphen>{hyphen})|(?<space>\u{{a0}}|&nbsp;)|(?<end>\r\n?)|{unseen}|\\(?<escaped>[-._#\[\]])"
        ))
        .expect("the pattern is valid")
    });
    DISGUISE.replace_all(text, |found: &Captures| {
        let plain = found.name("hyphen").map(|_| "-").or(found.name("space").map(|_| " "));
        let plain = plain.or(found.name("end").map(|_| "\n"));
        plain.or(found.name("escaped").map(|it| it.as_str())).unwrap_or_default().to_owned()
    })
}

/// Each id in a text, with its offset. `R1` is not in `PR1`, `R12` or `R1.2`.
pub fn in_text<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
    let is_whole = |found: &regex::Match| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let goes_on =
            after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        !found.is_empty()
            && !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(char::is_alphanumeric)
            && !goes_on
    };
    pattern.find_iter(text).filter(is_whole).map(|found| (found.start(), found.as_str()))
}

/// Reads ids in names, which cannot hold a hyphen or a dot and follow their own rules of case.
pub struct NameReader<'a> {
    pattern: &'a Regex,
    known: FxHashMap<String, &'a str>,
}

impl<'a> NameReader<'a> {
    pub fn new(pattern: &'a Regex, known: impl Iterator<Item = &'a str>) -> Self {
        Self { pattern, known: known.map(|id| (joined(&name_parts(id), ""), id)).collect() }
    }

    /// Whether a text could hold a name with an id. Spares parsing most files.
    pub fn may_be_in(&self, text: &str) -> bool {
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        let mut names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        !self.known.keys().all(|id| has_digit(id))
            || names.any(|name| name.len() > 4 && has_digit(name) && !self.read(name).is_empty())
    }

    pub fn read(&self, name: &str) -> Vec<String> {
        let parts = name_parts(name);
        let (mut ids, mut start) = (Vec::new(), 0);
        while start < parts.len() {
            let ends = || (start + 1..=parts.len().min(start + MAX_PARTS)).rev();
            let known = ends()
                .find_map(|end| Some((self.known.get(&joined(&parts[start..end], ""))?.to_string(), end)));
            let found =
                known.or_else(|| ends().find_map(|end| Some((self.unknown(&parts[start..end])?, end))));
            start = found.as_ref().map_or(start + 1, |(_, end)| *end);
            ids.extend(found.map(|(id, _)| id));
        }
        ids
    }

    fn unknown(&self, parts: &[String]) -> Option<String> {
        let is_id = |id: &String| self.pattern.find(id).is_some_and(|found| found.len() == id.len());
        ["", "-", "_"].into_iter().map(|separator| joined(parts, separator).to_uppercase()).find(is_id)
    }
}

/// Two numbers always keep a dot between them, so that `R1_2` is not `R12`.
fn joined(parts: &[String], separator: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    parts.iter().fold(String::new(), |text, part| match text {
        _ if text.is_empty() => part.clone(),
        _ if text.ends_with(is_digit) && part.starts_with(is_digit) => format!("{text}.{part}"),
        _ => format!("{text}{separator}{part}"),
    })
}

/// `R2` comes before `R10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(id: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run))
    }
    runs(a).cmp(runs(b))
}
