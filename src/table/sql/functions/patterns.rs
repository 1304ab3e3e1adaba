//! Matches text with `LIKE` patterns and regular expressions.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use clru::CLruCache;
use regex::Regex;

use super::arguments::SqlFunction;
use crate::table::sql::cast;
use crate::table::sql::series::{Series, of};

/// How many compiled patterns are kept, for a query whose pattern differs from row to row.
const KEPT: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

pub const FUNCTIONS: &[SqlFunction] = &[("regexp_like", 2..=3, |it| {
    let flags = it.text(2)?;
    matches(&it[0], &it[1], &|row, pattern| match flags.get(row)? {
        "" => Some(pattern.to_owned()),
        flags => Some(format!("(?{flags}){pattern}")),
    })
})];

/// `%` stands for any text and `_` for one character, unless it follows `escape`.
pub fn like(text: &Series, patterns: &Series, ignores_case: bool, escape: Option<char>) -> Result<Series> {
    matches(text, patterns, &|_, pattern| {
        let mut expression = String::from(if ignores_case { "(?si)^" } else { "(?s)^" });
        let mut characters = pattern.chars();
        while let Some(next) = characters.next() {
            match next {
                _ if Some(next) == escape => expression += &regex::escape(&String::from(characters.next()?)),
                '%' => expression += ".*",
                '_' => expression += ".",
                _ => expression += &regex::escape(&String::from(next)),
            }
        }
        Some(expression + "$")
    })
}

/// `expression` turns a row's pattern into a regular expression.
fn matches(
    text: &Series,
    patterns: &Series,
    expression: &dyn Fn(usize, &str) -> Option<String>,
) -> Result<Series> {
    let (text, patterns) = (cast::texts(text)?, cast::texts(patterns)?);
    let (mut compiled, mut found) = (CLruCache::<String, Regex>::new(KEPT), Vec::new());
    for (row, (text, pattern)) in text.iter().zip(patterns.iter()).enumerate() {
        let Some((text, expression)) = text.zip(pattern.and_then(|pattern| expression(row, pattern))) else {
            found.push(None);
            continue;
        };
        if compiled.get(&expression).is_none() {
            let regex = Regex::new(&expression).context("the pattern is not a regular expression")?;
            compiled.put(expression.clone(), regex);
        }
        found.push(compiled.peek(&expression).map(|regex| regex.is_match(text)));
    }
    Ok(of(found))
}
