//! A whole file's lines of code, arranged into blocks by their indentation.

use std::ops::Range;

use super::cursor::{Cursor, is_name_byte};
use super::dialect::Dialect;
use super::line::indentation;
use super::span;

/// At the indentation of a block's first line, these words carry that block on.
const CONTINUING: [&[u8]; 16] = [
    b"end", b"else", b"elif", b"elsif", b"elseif", b"except", b"finally", b"catch", b"rescue", b"ensure",
    b"after", b"when", b"where", b"case", b"default", b"do",
];
const ACCESS_LABELS: [&[u8]; 3] = [b"public:", b"private:", b"protected:"];

/// A line of code, with the lines of any string or comment that opens on it.
pub struct Row {
    pub bytes: Range<usize>,
    /// The first row of its block: itself, unless it is a line such as `} else {`.
    pub head: usize,
    /// The head of the block that it is indented under.
    pub parent: Option<usize>,
    /// For a head, the row after the last of its block.
    pub end: usize,
}

/// The rows of `range`, which must start outside any comment or string. Comments make no rows.
pub fn rows(dialect: &Dialect, text: &[u8], range: Range<usize>) -> Vec<Row> {
    rows_until(dialect, text, range, usize::MAX)
}

/// The same, but it stops once it has one whole statement at the margin after the byte `enough`.
pub fn rows_until(dialect: &Dialect, text: &[u8], range: Range<usize>, enough: usize) -> Vec<Row> {
    let mut statements_after = 0;
    let mut cursor = Cursor::new(dialect, text, range.start);
    let (mut rows, mut open) = (Vec::<Row>::new(), Vec::<(usize, usize)>::new());
    while cursor.at < range.end {
        let start = cursor.at;
        let indent = indentation(&text[start..range.end]);
        cursor.at += indent;
        cursor.skim(range.end);
        let (at, line) = (rows.len(), &text[start + indent..cursor.at]);
        if matches!(line, [] | [b'\n' | b'\r', ..]) || is_comment(dialect, text, start + indent..cursor.at) {
            continue;
        }
        statements_after +=
            u8::from(start >= enough && indent == 0 && line[0].is_ascii_alphabetic() && !continues(line));
        if statements_after > 1 {
            break;
        }
        let mut head = at;
        // A directive to the preprocessor stands at the margin wherever it belongs.
        let is_directive = matches!(line, [b'#', b'a'..=b'z' | b' ', ..]) && dialect.language.characters;
        while let Some(&(outer_indent, outer)) = open.last().filter(|it| it.0 >= indent && !is_directive) {
            open.pop();
            rows[outer].end = at;
            if outer_indent == indent && continues(line) {
                head = outer;
                break;
            }
        }
        rows.push(Row { bytes: start..cursor.at, head, parent: open.last().map(|it| it.1), end: at + 1 });
        open.extend((!is_directive).then_some((indent, head)));
    }
    let count = rows.len();
    open.iter().for_each(|&(_, head)| rows[head].end = count);
    rows
}

fn is_comment(dialect: &Dialect, text: &[u8], line: Range<usize>) -> bool {
    dialect.stops[text[line.start] as usize]
        && span::opening_at(dialect, text, line.start).is_some_and(|span| {
            span.is_comment && text[span.end.min(line.end)..line.end].trim_ascii().is_empty()
        })
}

fn continues(line: &[u8]) -> bool {
    let word = &line[..line.iter().take(8).take_while(|&&byte| is_name_byte(byte)).count()];
    matches!(line, [b')' | b']' | b'}' | b'{' | b'>', ..] | [b'<', b'/', ..] | [b'/', b'>', ..])
        || CONTINUING.contains(&word)
        || ACCESS_LABELS.iter().any(|label| line.starts_with(label))
}
