//! Recognises an edit that only gives the project a new version number.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::draft::Side;
use crate::code::lex::{Defines, Line, Token, TokenKind};
use crate::code::words;
use crate::file::file_name;

/// Three numbers with dots between them. An address has four.
static RELEASE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)(^|[^.0-9])[0-9]+\.[0-9]+\.[0-9]+([^.0-9]|$)").expect("the pattern is valid")
});

pub(super) fn is_version(path: &str, gone: &Side, came: &Side) -> bool {
    let file_name = file_name(path);
    let is_setting = |line: &&Line| sets_a_version(file_name, came, line);
    let describes_the_release = |line: &Line| {
        let mut parts = words::parts(came.text_of(line));
        line.scope.function.is_none() && parts.any(|part| part.eq_ignore_ascii_case(b"release"))
    };
    let shape = |side: &Side| {
        side.tokens().filter(|token| !token.is_literal()).map(|token| token.hash).collect::<Vec<_>>()
    };
    let stem = file_name.split('.').next().unwrap_or_default().trim_matches('_');
    let sets_a_part = stem.eq_ignore_ascii_case("version")
        && came.lines.iter().all(|line| matches!(line.defines, Some((Defines::Value, _))));
    (1..=4).contains(&came.lines.len())
        && shape(gone) == shape(came)
        && came.lines.iter().any(is_setting)
        && came.lines.iter().all(|line| is_setting(line) || describes_the_release(line))
        && (sets_a_part || changes_the_number(gone, came))
}

fn sets_a_version(file_name: &str, side: &Side, line: &Line) -> bool {
    let tokens = side.all.tokens(line);
    // Inside a function, a whole number is more often an index or a protocol's version.
    let is_fixed = line.scope.function.is_none()
        || line.defines.is_some()
        || tokens.iter().any(|token| is_numbered(side, token) && token.text(side.text).contains(&b'.'));
    let is_named = says_version(side.text_of(line)) || says_version(file_name.as_bytes());
    let decides =
        |token: &Token| token.kind == TokenKind::Branch || token.is_any(["<", ">", "<=", ">=", "=="]);
    (is_named && is_fixed || tokens.iter().any(|token| is_release(side, token)))
        && !tokens.iter().any(decides)
}

fn changes_the_number(gone: &Side, came: &Side) -> bool {
    let has_release = came.tokens().any(|token| is_release(came, token));
    let numbers = |text| RELEASE.find(text).map(|found| found.as_bytes());
    gone.tokens().zip(came.tokens()).any(|(old, new)| {
        let (was, is) = (old.text(gone.text), new.text(came.text));
        // In a sentence, it is the numbers that must change.
        let is_new_release = || is_release(came, new) && (!is.contains(&b' ') || numbers(was) != numbers(is));
        was != is && if has_release { is_new_release() } else { is_numbered(came, new) }
    })
}

fn says_version(text: &[u8]) -> bool {
    words::parts(text).any(|part| part.eq_ignore_ascii_case(b"version") || part.eq_ignore_ascii_case(b"ver"))
}

fn is_release(side: &Side, token: &Token) -> bool {
    token.is_literal() && RELEASE.is_match(token.text(side.text))
}

fn is_numbered(side: &Side, token: &Token) -> bool {
    token.is_literal() && token.text(side.text).iter().take(2).any(u8::is_ascii_digit)
}
