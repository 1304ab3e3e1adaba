//! Finds the tests of one file and the requirements that they name.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::ids::{NameReader, as_typed, in_text};
use super::model::TracedTest;
use crate::code::syntax::{self, TestCase, TestSyntax, Word, WordKind};

/// Whether a file is worth parsing for the ids that its tests name.
pub fn may_name_ids(text: &str, pattern: &Regex, names: &NameReader) -> bool {
    in_text(pattern, &as_typed(text)).next().is_some() || names.may_be_in(text)
}

/// Each test, with the ids that it names.
pub fn find(path: &str, text: &str, pattern: &Regex, names: &NameReader) -> Vec<(TracedTest, Vec<String>)> {
    let ids_in =
        |text: &str| in_text(pattern, &as_typed(text)).map(|(_, id)| id.to_owned()).collect::<Vec<_>>();
    let Some(file) = syntax::parse(path, text) else { return in_whole_file(path, &as_typed(text), pattern) };
    let shared: Vec<_> = shared_tags(&file, text)
        .map(|(bytes, tags)| (bytes, ids_in(&tags)))
        .filter(|(_, ids)| !ids.is_empty())
        .collect();
    let mut found = Vec::new();
    for (index, case) in file.cases.iter().enumerate() {
        let titles = || case.groups.iter().chain([&case.name]);
        let own = own_text(text, case, &file.cases[index + 1..]);
        let written =
            titles().chain([&case.comment, &own]).chain(&case.attributes).flat_map(|text| ids_in(text));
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
        ids.extend(
            shared
                .iter()
                .filter(|(bytes, _)| bytes.contains(&case.bytes.start))
                .flat_map(|(_, ids)| ids.clone()),
        );
        let (name, skipped) = (case.full_name(), case.is_skipped() || is_out_of_focus(&file, case));
        found.push((
            TracedTest { name, path: path.to_owned(), line: case.line, skipped, is_empty: is_empty(case) },
            ids,
        ));
    }
    found
}

/// Text that speaks for every test in a stretch of the file: a group's heading, and pytest's `pytestmark`.
fn shared_tags<'a>(file: &'a TestSyntax, text: &'a str) -> impl Iterator<Item = (Range<usize>, String)> + 'a {
    static REST_OF_HEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^.*(?:\s*r?"""(?s:.*?)""")?"#).expect("the pattern is valid"));
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*pytestmark\b[^\[\n]*(?:\[[^\]]*\])?").expect("the pattern is valid")
    });
    let headings = file.groups.iter().map(|group| {
        let end = group.name_end + REST_OF_HEADING.find(&text[group.name_end..]).map_or(0, |rest| rest.end());
        let first_test = file.cases.get(file.cases.partition_point(|case| case.bytes.start < group.name_end));
        let end = first_test.map_or(end, |case| end.min(case.bytes.start));
        (group.bytes.clone(), format!("{}\n{}", group.comment, &text[group.bytes.start..end]))
    });
    headings.chain(MARK.find_iter(text).map(|mark| {
        let group = file.groups.iter().rfind(|group| group.bytes.contains(&mark.start()));
        (group.map_or(0..text.len(), |group| group.bytes.clone()), mark.as_str().to_owned())
    }))
}

/// Whether its body holds nothing but comments, a docstring, `pass` or `...`.
fn is_empty(case: &TestCase) -> bool {
    let is_any =
        |word: &Word, texts: &[&str]| word.kind != WordKind::Text && texts.contains(&word.text.as_str());
    let mut backwards = case.words.iter().rev().skip_while(|word| is_any(word, &[")", ";"])).peekable();
    let closer = backwards.next_if(|word| is_any(word, &["}", "end"]));
    let is_filler =
        |word: &&Word| word.kind == WordKind::Text || is_any(word, &["pass", "...", ";", "return", "null"]);
    let mut heading = backwards.skip_while(is_filler);
    let is_bare = match (closer, heading.next()) {
        (Some(_), Some(opener)) if is_any(opener, &["{"]) => {
            heading.next().is_none_or(|it| !is_any(it, &["(", ",", "=", ":"]))
        }
        (Some(_), Some(opener)) => is_any(opener, &["do", "def"]),
        (None, Some(opener)) if is_any(opener, &[":"]) => {
            // The colon is the `def`'s if no statement stands between them.
            let mut depth = 0;
            heading.take_while(|word| !is_any(word, &["def"])).all(|word| {
                depth += i32::from(word.kind == WordKind::Close) - i32::from(word.kind == WordKind::Open);
                depth > 0 || !is_any(word, &[":"])
            }) && case.words.iter().any(|word| is_any(word, &["def"]))
        }
        _ => false,
    };
    (is_bare || case.words.is_empty())
        && case.assertions.is_empty()
        && !case.has_subtests
        && !case.is_skipped()
}

/// A test's attributes and body to the end of its last line, without its name and without the subtests among those that follow it.
fn own_text(text: &str, case: &TestCase, following: &[TestCase]) -> String {
    let last = case.bytes.end - usize::from(text[case.bytes.clone()].ends_with('\n'));
    let line_end = text[last..].find('\n').map_or(text.len(), |at| last + at);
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

fn is_out_of_focus(file: &TestSyntax, case: &TestCase) -> bool {
    let holds = |marker: &syntax::Skip| {
        case.lines.contains(&marker.line) || case.groups.iter().any(|group| marker.text.contains(group))
    };
    !file.focus.is_empty() && !file.focus.iter().any(holds)
}

/// Without a grammar, the file as a whole stands for its tests.
fn in_whole_file(path: &str, text: &str, pattern: &Regex) -> Vec<(TracedTest, Vec<String>)> {
    let mentions = (1..)
        .zip(text.lines())
        .flat_map(|(line, text)| in_text(pattern, text).map(move |(_, id)| (id, line)));
    let test = |line| TracedTest {
        name: "(the file, whose tests cannot be told apart)".to_owned(),
        path: path.to_owned(),
        line,
        skipped: false,
        is_empty: false,
    };
    mentions.map(|(id, line)| (test(line), vec![id.to_owned()])).collect()
}
