//! Cuts the bodies of unchanged test cases out of an edited file, so that only the others are parsed.
//!
//! The lexer finds the cases, which takes a small part of the time that parsing them would.

use std::ops::Range;

use crate::code::lex::{Class, Dialect, Line, Lines, Reader, indentation};
use crate::history::{Hunk, changed_lines};

const MAX_ATTRIBUTE_LINES: usize = 100;

pub enum Excerpts {
    /// The edit leaves the tests as they were.
    Nothing,
    /// The text before and after. Every line keeps its number.
    Cut([String; 2]),
    /// The edit is to something that the cases share, and may bear on any of them.
    Whole,
}

/// A test case of the old text.
struct OldCase {
    end: usize,
    body: Option<Range<usize>>,
}

/// `is_source` says that only the file's inline tests matter.
pub fn excerpts(dialect: &Dialect, old: &str, new: &str, is_source: bool) -> Excerpts {
    let hunks = changed_lines(old.as_bytes(), new.as_bytes());
    let sides = [(old, false), (new, true)].map(|(text, is_new)| {
        let mut all = Lines::default();
        Reader::new(dialect, text.as_bytes()).read(0..text.len(), &mut all);
        let changed = hunks.iter().map(|hunk| if is_new { hunk.new.clone() } else { hunk.old.clone() });
        let before = |at: usize| all.lines.partition_point(|line| (line.bytes.start as usize) < at);
        let changed = changed.flat_map(|bytes| before(bytes.start)..before(bytes.end));
        let changed: Vec<usize> =
            changed.filter(|&at| !is_source || all.lines[at].scope.in_inline_test).collect();
        (all.lines, changed)
    });
    if is_source && sides.iter().all(|(_, changed)| changed.is_empty()) {
        return Excerpts::Nothing;
    }
    let [old_runs, new_runs] = [runs(old, &sides[0].0), runs(new, &sides[1].0)];
    let stays_in_cases = |(lines, changed): &(Vec<Line>, Vec<usize>), runs: &[Range<usize>]| {
        changed.iter().all(|&at| {
            lines[at].class == Class::Import
                || runs.get(runs.partition_point(|run| run.end <= at)).is_some_and(|run| run.contains(&at))
        })
    };
    if !stays_in_cases(&sides[0], &old_runs) || !stays_in_cases(&sides[1], &new_runs) {
        return Excerpts::Whole;
    }
    let by_indent = dialect.language.significant_indent;
    let cases = old_runs.into_iter().map(|run| case(old, &sides[0].0[run], by_indent));
    let bodies = unchanged_bodies(cases, &hunks);
    let filler = if by_indent { "pass" } else { "" };
    Excerpts::Cut([
        without(old, bodies.iter().map(|[old, _]| old.clone()), filler),
        without(new, bodies.iter().map(|[_, new]| new.clone()), filler),
    ])
}

/// The lines of each outermost case, from the mark that makes it one.
fn runs(text: &str, lines: &[Line]) -> Vec<Range<usize>> {
    let text_of = |at: usize| &text[lines[at].bytes.start as usize..lines[at].bytes.end as usize];
    let indent = |at: usize| indentation(text_of(at).as_bytes());
    let (mut runs, mut at) = (Vec::new(), 0);
    while let Some(first) = (at..lines.len()).find(|&line| lines[line].is_case) {
        // An attribute encloses nothing: the function under it does.
        let is_attribute = text_of(first).trim_start().starts_with(['@', '#', '[']);
        let mut heading = first..lines.len().min(first + MAX_ATTRIBUTE_LINES);
        let head =
            heading.find(|&line| is_attribute && lines[line].defined_function().is_some()).unwrap_or(first);
        let is_inside = |&line: &usize| {
            let own = lines[line].scope.case;
            own.is_some() && (own == lines[head].scope.case || indent(line) > indent(head))
        };
        at = head + 1 + (head + 1..lines.len()).take_while(is_inside).count();
        runs.push(first..at);
    }
    runs
}

fn case(text: &str, lines: &[Line], by_indent: bool) -> OldCase {
    let text_of = |line: &Line| text[line.bytes.start as usize..line.bytes.end as usize].trim();
    let end = lines.last().map_or(0, |last| last.bytes.end as usize);
    let opens = |line: &Line| {
        let text = text_of(line);
        if by_indent {
            text.ends_with(':')
        } else {
            text.ends_with('{') && !line.is_item || text.ends_with(" do")
        }
    };
    let start = lines.iter().find(|line| opens(line)).map(|line| line.bytes.end as usize);
    let closer = lines.last().filter(|last| text_of(last).starts_with('}') || text_of(last) == "end");
    let body_end = if by_indent { Some(end) } else { closer.map(|last| last.bytes.start as usize) };
    let is_balanced = |body: &Range<usize>| {
        let change = |byte: u8| i32::from(b"({[".contains(&byte)) - i32::from(b")}]".contains(&byte));
        let mut depth = 0;
        text[body.clone()].bytes().all(|byte| {
            depth += change(byte);
            depth >= 0
        }) && depth == 0
    };
    OldCase {
        end,
        body: start
            .zip(body_end)
            .map(|(start, end)| start..end)
            .filter(|body| !body.is_empty() && is_balanced(body)),
    }
}

/// In the old text and in the new. An edit since the case before counts as one to this case: it may be an attribute.
fn unchanged_bodies(cases: impl Iterator<Item = OldCase>, hunks: &[Hunk]) -> Vec<[Range<usize>; 2]> {
    let (mut bodies, mut start) = (Vec::new(), 0);
    for OldCase { end, body } in cases {
        let earlier = hunks.partition_point(|hunk| hunk.old.end < start);
        let is_unchanged = hunks.get(earlier).is_none_or(|hunk| hunk.old.start > end);
        let moved = |at: usize| {
            earlier.checked_sub(1).map_or(at, |last| at - hunks[last].old.end + hunks[last].new.end)
        };
        bodies.extend(
            body.filter(|_| is_unchanged).map(|body| [body.clone(), moved(body.start)..moved(body.end)]),
        );
        start = end;
    }
    bodies
}

fn without(text: &str, bodies: impl Iterator<Item = Range<usize>>, filler: &str) -> String {
    let (mut kept, mut at) = (String::new(), 0);
    for body in bodies {
        let cut = &text[body.clone()];
        let first = cut.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        kept.extend([&text[at..body.start], &first[..first.len() - first.trim_start().len()], filler]);
        kept.extend(cut.matches('\n'));
        at = body.end;
    }
    kept + &text[at..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Classifier;
    use crate::config::Settings;

    fn excerpt(path: &str, old: &str, from: &str, to: &str) -> Option<String> {
        let settings = Settings::parse(b"").unwrap();
        match excerpts(Classifier::new(&settings).dialect(path), old, &old.replace(from, to), false) {
            Excerpts::Cut([_, new]) => Some(new),
            _ => None,
        }
    }

    #[test]
    fn only_the_changed_case_keeps_its_body_and_every_line_its_number() {
        let files = [
            ("test_a.py", "def test_a():\n    assert first\n\ndef test_b():\n    assert second\n"),
            (
                "a.test.js",
                "it('a', () => {\n  expect(first);\n});\n\nit('b', () => {\n  expect(second);\n});\n",
            ),
            (
                "ATest.java",
                "class A {\n  @Test\n  void a() {\n    first();\n  }\n\n  @Test\n  void b() {\n    second();\n  }\n}\n",
            ),
            (
                "ATests.cs",
                "class A\n{\n  [Fact]\n  void A()\n  {\n    first();\n  }\n\n  [Fact]\n  void B()\n  {\n    second();\n  }\n}\n",
            ),
            ("a_test.go", "func TestA(t *T) {\n\tfirst()\n}\n\nfunc TestB(t *T) {\n\tsecond()\n}\n"),
            ("a_spec.rb", "it 'a' do\n  first\nend\n\nit 'b' do\n  second\nend\n"),
        ];
        for (path, old) in files {
            let new = excerpt(path, old, "second", "third").expect(path);
            assert!(!new.contains("first") && new.contains("third"), "{new}");
            assert_eq!(new.lines().count(), old.lines().count(), "{new}");
        }
    }

    #[test]
    fn an_edit_outside_the_cases_needs_them_all() {
        assert_eq!(
            excerpt("test_a.py", "LIMIT = 5\ndef test_a():\n    assert size() == LIMIT\n", "5", "6"),
            None
        );
    }
}
