//! Finds the tests of one file that name a requirement.

use regex::Regex;

use super::Test;
use super::ids::{NameReader, as_typed, in_text};
use crate::code::syntax::{self, TestCase, TestFile};

/// Each id with a test that names it.
pub fn find(path: &str, text: &str, pattern: &Regex, names: &NameReader) -> Vec<(String, Test)> {
    if in_text(pattern, &as_typed(text)).next().is_none() && !names.may_be_in(text) {
        return Vec::new();
    }
    let Some(file) = syntax::parse(path, text) else { return in_whole_file(path, &as_typed(text), pattern) };
    let mut found = Vec::new();
    for (index, case) in file.cases.iter().enumerate() {
        let titles = || case.groups.iter().chain([&case.name]);
        let own = own_text(text, case, &file.cases[index + 1..]);
        let written = titles().chain([&case.comment, &own]).flat_map(|text| {
            in_text(pattern, &as_typed(text)).map(|(_, id)| id.to_owned()).collect::<Vec<_>>()
        });
        let mut ids: Vec<String> =
            titles().filter(|title| !title.contains(' ')).flat_map(|name| names.read(name)).collect();
        // `test_R1_2` holds `R1` as text, but its name was read more closely.
        let is_misread = |id: &String| {
            ids.iter().any(|read| read != id && read.starts_with(id))
                && !own.contains(id)
                && !case.comment.contains(id)
        };
        let written: Vec<String> = written.filter(|id| !is_misread(id)).collect();
        ids.extend(written);
        ids.sort();
        ids.dedup();
        let skipped = case.is_skipped() || is_out_of_focus(&file, case);
        let test = Test { name: case.full_name(), path: path.to_owned(), line: case.line, skipped };
        found.extend(ids.into_iter().map(|id| (id, test.clone())));
    }
    found
}

/// A test's attributes and body to the end of its last line, without its name and without the subtests among those that follow it.
fn own_text(text: &str, case: &TestCase, following: &[TestCase]) -> String {
    let line_end = text[case.bytes.end..].find('\n').map_or(text.len(), |at| case.bytes.end + at);
    let end = following
        .iter()
        .map(|other| other.bytes.start)
        .take_while(|start| *start < line_end)
        .find(|start| *start >= case.bytes.end);
    let mut own = text[case.bytes.start..end.unwrap_or(line_end)].replacen(&case.name, " ", 1);
    for subtest in following.iter().take_while(|other| other.bytes.end <= case.bytes.end) {
        own = own.replacen(&text[subtest.bytes.clone()], " ", 1);
        own = subtest.comment.lines().fold(own, |own, line| own.replacen(line, " ", 1));
    }
    own
}

fn is_out_of_focus(file: &TestFile, case: &TestCase) -> bool {
    let holds = |marker: &syntax::Skip| {
        case.lines.contains(&marker.line) || case.groups.iter().any(|group| marker.text.contains(group))
    };
    !file.focus.is_empty() && !file.focus.iter().any(holds)
}

/// Without a grammar, the file as a whole stands for its tests.
fn in_whole_file(path: &str, text: &str, pattern: &Regex) -> Vec<(String, Test)> {
    let mentions = (1..)
        .zip(text.lines())
        .flat_map(|(line, text)| in_text(pattern, text).map(move |(_, id)| (id, line)));
    let test = |line| Test {
        name: "(the file, whose tests cannot be told apart)".to_owned(),
        path: path.to_owned(),
        line,
        skipped: false,
    };
    mentions.map(|(id, line)| (id.to_owned(), test(line))).collect()
}
