//! Recognises a line that defines a function, a type or a value.

use super::dialect::Dialect;
use super::token::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defines {
    Function,
    Type,
    Value,
}

pub fn find(dialect: &Dialect, tokens: &[Token], in_function: bool) -> Option<(Defines, Token)> {
    by_keyword(dialect, tokens)
        .or_else(|| by_assignment(tokens, in_function))
        .or_else(|| by_shape(tokens, in_function).filter(|_| dialect.language.typed_functions))
}

/// `def total`, `func (c *Cart) Total`, `fun <T> List<T>.total`, `class Cart`.
fn by_keyword(dialect: &Dialect, tokens: &[Token]) -> Option<(Defines, Token)> {
    let leads = |token: &Token| {
        !matches!(token.kind, TokenKind::Text | TokenKind::Branch)
            && !token.is_any(["=", ".", ":", "return", "<", "->"])
    };
    let lead = tokens.iter().take(7).take_while(|token| leads(token)).count();
    let named = |list: &[u32]| tokens[..lead].iter().rposition(|token| list.contains(&token.hash));
    // In `call(function () {`, the keyword defines nothing.
    let outside_brackets = |at: &usize| depth_change(&tokens[..*at]) == 0;
    if let Some(at) = tokens[..lead]
        .iter()
        .position(|token| dialect.functions.contains(&token.hash))
        .filter(outside_brackets)
    {
        let mut rest = &tokens[at + 1..];
        if rest.first().is_some_and(|token| token.is("(")) {
            rest = &rest[rest.iter().position(|token| token.is(")"))? + 1..];
            rest.get(1).filter(|token| token.is_any(["(", "["]))?;
        }
        return Some((Defines::Function, function_name(rest)?));
    }
    let at = named(&dialect.types).filter(outside_brackets)?;
    let name = *tokens[at + 1..].iter().find(|token| token.kind != TokenKind::Modifier && !token.is("<"))?;
    let is_value = tokens[at].is_any(["const", "static"]);
    let returns_struct = dialect.language.typed_functions
        && tokens[at].is_any(["struct", "enum"])
        && tokens.iter().any(|token| token.is("("));
    (name.kind == TokenKind::Name && !returns_struct)
        .then_some((if is_value { Defines::Value } else { Defines::Type }, last_part(tokens, name)))
}

/// The last name of `self.total(`, `List<T>.total(` or `:total`.
fn function_name(tokens: &[Token]) -> Option<Token> {
    let (mut name, mut angles, mut expects_name) = (None, 0, true);
    for token in tokens {
        angles += i32::from(token.is("<")) - i32::from(token.is(">"));
        match token.kind {
            _ if angles > 0 => {}
            TokenKind::Name | TokenKind::Keyword | TokenKind::Branch | TokenKind::Text if expects_name => {
                (name, expects_name) = (Some(*token), false)
            }
            TokenKind::Symbol if token.is_any([".", "?."]) => expects_name = true,
            TokenKind::Operator | TokenKind::Symbol if name.is_none() || token.is(">") => {}
            _ => break,
        }
    }
    name
}

/// `User` in `class Admin::User` or `defmodule Admin.User`.
fn last_part(tokens: &[Token], first: Token) -> Token {
    let rest = &tokens[tokens.partition_point(|token| token.start <= first.start)..];
    rest.chunks_exact(2).take_while(|pair| pair[0].is_any(["::", "."])).last().map_or(first, |pair| pair[1])
}

/// `const total = (a) => {`, `Cart.prototype.total = function`, `total: function`, `LIMIT = 5`.
fn by_assignment(tokens: &[Token], in_function: bool) -> Option<(Defines, Token)> {
    let is_array_type = |at: usize| tokens[at].is("[") && tokens.get(at + 1).is_some_and(|next| next.is("]"));
    let stops = |&at: &usize| {
        tokens[at].is_any(["=", ":"])
            || (matches!(tokens[at].kind, TokenKind::Open | TokenKind::Branch) && !is_array_type(at))
    };
    let at = (0..tokens.len()).find(stops)?;
    let name = *tokens
        .get(at.checked_sub(1)?)
        .filter(|name| name.kind == TokenKind::Name && tokens[at].kind == TokenKind::Symbol)?;
    let value = &tokens[tokens.iter().position(|token| token.is("=")).unwrap_or(at) + 1..];
    let is_arrow =
        value.iter().any(|token| token.is("=>")) || value.last().is_some_and(|token| token.is("("));
    let is_function = value.first().is_some_and(|first| {
        first.is_any(["function", "async"]) || (first.is_any(["(", "<"]) && is_arrow && value.len() > 1)
    });
    match (is_function, in_function) {
        (true, false) => Some((Defines::Function, name)),
        (true, true) if value[0].is("function") => Some((Defines::Function, name)),
        (false, false) if tokens.iter().any(|token| token.is("=")) => Some((Defines::Value, name)),
        _ => None,
    }
}

/// `int total(int cents) {`, `total(cents) {` in a class, `public int Total { get; }`.
fn by_shape(tokens: &[Token], in_function: bool) -> Option<(Defines, Token)> {
    let is_default_method =
        matches!(tokens, [first, next, ..] if first.is("default") && !next.is_any([":", "->", "=>", "("]));
    let is_member =
        is_default_method || tokens.first()?.is_any(["public", "private", "protected", "internal"]);
    if in_function && !is_member {
        return None;
    }
    let at = tokens.iter().position(|token| token.is_any(["(", "=", "{", "=>"])).unwrap_or(tokens.len());
    let mut head = &tokens[..at];
    if head.last()?.is(">") {
        head = &head[..head.iter().rposition(|token| token.is("<"))?];
    }
    let (name, before) = head.split_last().filter(|(name, _)| name.kind == TokenKind::Name)?;
    let is_expression = |token: &Token| {
        matches!(token.kind, TokenKind::Text | TokenKind::Branch)
            || token.is_any(["return", "new", "await", "throw", "else", "default", "+", "#"])
    };
    let is_of_the_library = matches!(before, [namespace, colons] if namespace.is("std") && colons.is("::"));
    if before.last().is_some_and(|token| token.is_any([".", "@", "[", ":", ","]))
        || is_of_the_library
        || (!is_member && before.iter().any(is_expression))
    {
        return None;
    }
    let (opener, last) = (tokens.get(at), tokens.last()?);
    if !opener.is_some_and(|token| token.is("(")) {
        let is_property = is_member && before.len() > 1 && !last.is(";") || (is_member && opener.is_some());
        return is_property.then_some((Defines::Function, *name));
    }
    let is_call = tokens[at..].iter().any(|token| token.is_any(["=>", "function"]))
        || depth_change(tokens) != 1
        || !last.is("{");
    (!before.is_empty() || !is_call).then_some((Defines::Function, *name))
}

pub fn depth_change(tokens: &[Token]) -> i32 {
    tokens
        .iter()
        .map(|token| i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close))
        .sum()
}
