//! Keeps the tokens of a line that can affect behaviour: no punctuation, modifiers or type hints.

use super::dialect::Dialect;
use super::scope::LineScope;
use super::token::{Token, TokenKind};
use crate::config::Language;

/// A hint is looked for within this many tokens, so that a long line costs no more than many short ones.
const HINT_TOKENS: usize = 200;

/// Appends the significant tokens of `line`, and says whether it dropped a type hint.
pub fn keep_significant(dialect: &Dialect, scope: &LineScope, line: &[Token], kept: &mut Vec<Token>) -> bool {
    let (mut at, mut dropped_hint) = (0, false);
    let mut open_brackets: u64 = 0; // Two bits each: 1 for `(`, 2 for any other.
    let mut colon_is_taken = false;
    while let Some(token) = line.get(at) {
        let near = &line[..line.len().min(at + HINT_TOKENS)];
        let hint = || hint_length(dialect.language, scope, near, at, open_brackets & 3, colon_is_taken);
        if token.kind != TokenKind::Name
            && let Some(length) =
                mark_length(dialect, near, at).or_else(|| dialect.language.type_hints.then(hint)?)
        {
            at += length;
            dropped_hint = true;
            continue;
        }
        at += 1;
        colon_is_taken |= token.is_any(["?", "lambda", "case"]);
        match token.kind {
            TokenKind::Open => {
                open_brackets = open_brackets << 2 | if token.is("(") { 1 } else { 2 };
                if token.is("(") && overrides_precedence(line, at - 1) {
                    kept.push(*token);
                }
            }
            TokenKind::Close => open_brackets >>= 2,
            TokenKind::Separator | TokenKind::Modifier => {}
            TokenKind::Keyword
                if token.is_any(["const", "do", "then"])
                    || (token.is("self") && !dialect.language.significant_indent) => {}
            TokenKind::Symbol if token.is(":") && at > 1 && line[at - 2].is("do") => {}
            TokenKind::Symbol
                if token.is(".")
                    && at > 1
                    && line[at - 2].is_any(["this", "self"])
                    && !dialect.language.significant_indent => {}
            _ => kept.push(*token),
        }
    }
    dropped_hint
}

/// Whether the bracket at `open` is like those in `(a + b) * c` or `!(a || b)`.
fn overrides_precedence(line: &[Token], open: usize) -> bool {
    let before = open.checked_sub(1).map(|at| &line[at]);
    if before.is_some_and(|token| matches!(token.kind, TokenKind::Name | TokenKind::Close)) {
        return false;
    }
    let binds = |token: Option<&Token>| {
        token.is_some_and(|token| token.is_any(["*", "/", "%", "&&", "and", "!", "not", "-"]))
    };
    let (mut depth, mut is_loose) = (0, false);
    for (at, token) in line.iter().enumerate().skip(open).take(200) {
        depth += i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
        is_loose |= depth == 1 && token.is_any(["+", "-", "||", "or"]);
        if depth == 0 {
            return is_loose && (binds(before) || binds(line.get(at + 1)));
        }
    }
    false
}

/// The length of `@Nullable`, `@SuppressWarnings("a")`, the `?` of `string? a` or the `!` of `a!.b`.
fn mark_length(dialect: &Dialect, line: &[Token], at: usize) -> Option<usize> {
    let (token, next) = (&line[at], line.get(at + 1)?);
    if token.is("@") && dialect.is_inert(next.hash) {
        let has_arguments = line.get(at + 2).is_some_and(|open| open.is("(") && open.start == next.end);
        return Some(
            2 + line[at + 2..]
                .iter()
                .position(|token| has_arguments && token.is(")"))
                .map_or(0, |close| close + 1),
        );
    }
    let is_suffix = dialect.language.typed_functions
        && token.is_any(["?", "!"])
        && line[at.checked_sub(1)?].end == token.start;
    let follows_value = is_suffix
        && (line[at - 1].is(">")
            || matches!(line[at - 1].kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Close));
    (follows_value && !line[at..].iter().any(|later| token.is("?") && later.is(":"))).then_some(1)
}

/// The length of a type hint that begins at `at`.
fn hint_length(
    language: &Language,
    scope: &LineScope,
    line: &[Token],
    at: usize,
    bracket: u64,
    colon_is_taken: bool,
) -> Option<usize> {
    let (token, before) = (&line[at], &line[at.checked_sub(1)?]);
    let braces = !language.significant_indent;
    if token.is("->") {
        return Some(1 + type_length(&line[at + 1..]));
    }
    if braces && token.is("as") {
        return Some(1 + type_length(&line[at + 1..]));
    }
    if braces && token.is("<") && before.end == token.start && before.kind == TokenKind::Name {
        let length = type_length(&line[at..]);
        let closed = line[at..at + length].iter().rposition(|token| token.is(">"))?;
        return Some(closed + 1);
    }
    let optional = usize::from(token.is("?"));
    if !line.get(at + optional)?.is(":") || colon_is_taken || at + optional + 1 == line.len() {
        return None;
    }
    let declares = || {
        let names = at < HINT_TOKENS
            && line[..at].iter().all(|token| {
                matches!(token.kind, TokenKind::Name | TokenKind::Modifier)
                    || token.is_any([".", "self", "const"])
            });
        names && (!scope.in_brackets || line[0].kind != TokenKind::Name)
    };
    let is_hint =
        bracket == 1 || (bracket == 0 && (scope.in_signature || (braces && before.is(")")) || declares()));
    is_hint.then(|| optional + 1 + type_length(&line[at + optional + 1..]))
}

/// Counts brackets, since a pattern with nested repetition can take forever.
fn type_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        let ends =
            token.kind == TokenKind::Separator || token.is_any(["=", ":", "=>"]) || (token.is("{") && at > 0);
        let call_follows = token.is("(") && at > 0 && tokens[at - 1].is(">");
        if depth == 0 && (ends || call_follows || token.kind == TokenKind::Close) {
            return at;
        }
        depth += i32::from(token.kind == TokenKind::Open || token.is("<"))
            - i32::from(token.kind == TokenKind::Close || token.is(">"));
        depth = depth.max(0);
    }
    tokens.len()
}
