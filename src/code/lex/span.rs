//! Finds where a comment or string that opens at some byte ends.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memchr3};

use super::dialect::{Dialect, begins, starts_with};
use crate::config::Quote;

/// Heredocs and regular expressions that do not close within this many bytes are something else.
const HEREDOC_BYTES: usize = 32_000;
const REGEX_BYTES: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct TextSpan {
    pub is_comment: bool,
    /// Without the quotes.
    pub inside: Range<usize>,
    pub end: usize,
}

pub fn line_end(text: &[u8], from: usize) -> usize {
    memchr(b'\n', &text[from..]).map_or(text.len(), |length| from + length)
}

pub fn opening_at(dialect: &Dialect, text: &[u8], at: usize) -> Option<TextSpan> {
    let (language, rest) = (dialect.language, &text[at..]);
    let comment = |end| Some(TextSpan { is_comment: true, inside: at..end, end });
    if begins(rest, &language.line_comments) {
        return comment(line_end(text, at));
    }
    for (open, close) in &language.block_comments {
        if starts_with(rest, open) && (!open.starts_with('=') || at == 0 || text[at - 1] == b'\n') {
            return comment(
                block_end(&rest[open.len()..], close)
                    .map_or(text.len(), |length| at + open.len() + length + close.len()),
            );
        }
    }
    for (quote, &offset) in language.strings.iter().zip(&dialect.quote_offsets) {
        if at >= offset && starts_with(&text[at - offset..], &quote.open) {
            let mut span = string(quote, text, at - offset + quote.open.len())?;
            span.is_comment = quote.multiline && is_documentation(&language.doc_strings, text, at);
            return Some(span);
        }
    }
    match rest[0] {
        b'\'' if language.characters => character(text, at),
        b'/' if language.regex_literals => regex(text, at),
        _ => None,
    }
}

/// Searches for the last byte, since comments are often ruled with the first.
fn block_end(text: &[u8], close: &str) -> Option<usize> {
    let ends = memchr::memchr_iter(*close.as_bytes().last()?, text);
    ends.map(|last| last + 1)
        .find(|&end| text[..end].ends_with(close.as_bytes()))
        .map(|end| end - close.len())
}

fn string(quote: &Quote, text: &[u8], start: usize) -> Option<TextSpan> {
    let close = quote.close.as_ref().unwrap_or(&quote.open);
    let mark = *close.as_bytes().first()?;
    let (escape, line_break) =
        (if quote.raw { mark } else { b'\\' }, if quote.multiline { mark } else { b'\n' });
    let mut at = start;
    while let Some(length) = text.get(at..).and_then(|rest| memchr3(mark, escape, line_break, rest)) {
        at += length;
        if starts_with(&text[at..], close) {
            return Some(TextSpan { is_comment: false, inside: start..at, end: at + close.len() });
        }
        match text[at] {
            // A lone apostrophe, as in JSX text, is taken to reach the end of its line.
            b'\n' => {
                let inside = start..start + text[start..at].trim_ascii_end().len();
                return Some(TextSpan { is_comment: false, inside, end: at });
            }
            b'\\' if !quote.raw && text[at + 1..].starts_with(b"\r\n") => at += 3,
            b'\\' if !quote.raw => at += 2,
            _ => at += 1,
        }
    }
    Some(TextSpan { is_comment: false, inside: start..text.len(), end: text.len() })
}

fn is_documentation(prefixes: &[String], text: &[u8], at: usize) -> bool {
    let before = text[..at].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text[..at]);
    let mut rests =
        prefixes.iter().filter_map(|prefix| without_blanks(before).strip_suffix(prefix.as_bytes()));
    rests.any(|rest| {
        let is_argument = rest.trim_ascii_end().last().is_some_and(|byte| b"([,=\\".contains(byte));
        !is_argument && without_blanks(rest).last().is_none_or(|&byte| byte == b'\n')
    })
}

/// Without the spaces and tabs at its end.
fn without_blanks(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)]
}

fn character(text: &[u8], at: usize) -> Option<TextSpan> {
    let rest = &text[at + 1..];
    let length = match rest.first()? {
        b'\\' => 2 + rest.get(2..)?.iter().take(10).position(|&byte| byte == b'\'')?,
        _ => bstr::decode_utf8(rest).1,
    };
    (rest.get(length) == Some(&b'\'')).then(|| TextSpan {
        is_comment: false,
        inside: at + 1..at + 1 + length,
        end: at + length + 2,
    })
}

/// A slash opens a regular expression only where no value stands before it.
fn regex(text: &[u8], at: usize) -> Option<TextSpan> {
    let before = text[..at].trim_ascii_end();
    let after_word =
        ["return", "when", "match", "assert_match"].iter().any(|word| before.ends_with(word.as_bytes()));
    if !after_word && !before.last().is_none_or(|byte| b"(,=:[!&|?{;~".contains(byte)) {
        return None;
    }
    let (mut end, mut in_class) = (at + 1, false);
    while end < at + REGEX_BYTES {
        match text.get(end)? {
            b'\n' => return None,
            b'\\' => end += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => {
                return Some(TextSpan { is_comment: false, inside: at + 1..end, end: end + 1 });
            }
            _ => {}
        }
        end += 1;
    }
    None
}

/// The word that would close a heredoc that opens at `at`.
pub fn heredoc_tag<'a>(dialect: &Dialect, text: &'a [u8], at: usize) -> Option<&'a [u8]> {
    let rest = text[at..].strip_prefix(dialect.language.heredoc.as_ref()?.as_bytes())?;
    let rest = rest.trim_start_with(|c| "~-'\"".contains(c));
    let tag = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()];
    tag.first()?.is_ascii_uppercase().then_some(tag)
}

/// The body of that heredoc, which begins on the next line.
pub fn heredoc_body(tag: &[u8], text: &[u8], at: usize) -> Option<TextSpan> {
    let start = (line_end(text, at) + 1).min(text.len());
    let mut end = start;
    for line in text[start..text.len().min(start + HEREDOC_BYTES)].lines_with_terminator() {
        if line
            .trim_ascii_start()
            .strip_prefix(tag)
            .is_some_and(|after| !after.first().is_some_and(u8::is_ascii_alphanumeric))
        {
            return Some(TextSpan { is_comment: false, inside: start..end, end: line_end(text, end) });
        }
        end += line.len();
    }
    None
}
