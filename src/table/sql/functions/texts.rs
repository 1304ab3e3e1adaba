//! Functions of text. They count characters, from 1.

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

use super::arguments::{Arguments, SqlFunction};
use crate::table::sql::cast::{self, integers};
use crate::table::sql::series::{Series, of};

pub const FUNCTIONS: &[SqlFunction] = &[
    ("lower", 1..=1, |it| rewrite(it, str::to_lowercase)),
    ("upper", 1..=1, |it| rewrite(it, str::to_uppercase)),
    ("reverse", 1..=1, |it| rewrite(it, |text| text.chars().rev().collect())),
    ("normalize", 1..=1, |it| rewrite(it, |text| text.nfc().collect())),
    ("length char_length character_length", 1..=1, |it| count(it, |text, _| text.chars().count())),
    ("octet_length", 1..=1, |it| count(it, |text, _| text.len())),
    ("bit_length", 1..=1, |it| count(it, |text, _| text.len() * 8)),
    ("strpos instr", 2..=2, |it| {
        count(it, |text, part| text.find(part).map_or(0, |at| text[..at].chars().count() + 1))
    }),
    ("starts_with", 2..=2, |it| test(it, |text, part| text.starts_with(part))),
    ("ends_with", 2..=2, |it| test(it, |text, part| text.ends_with(part))),
    ("substr", 2..=3, |it| cut(it, from_start)),
    ("left", 2..=2, |it| cut(it, |all, n, _| (0, if n < 0 { all + n } else { n }))),
    ("right", 2..=2, |it| cut(it, |all, n, _| (if n < 0 { -n } else { all - n }, all))),
    ("trim", 1..=2, |it| trim(it, |text, unwanted| text.trim_matches(unwanted))),
    ("ltrim", 1..=2, |it| trim(it, |text, unwanted| text.trim_start_matches(unwanted))),
    ("rtrim", 1..=2, |it| trim(it, |text, unwanted| text.trim_end_matches(unwanted))),
    ("lpad", 2..=3, |it| pad(it, |text, filling| filling + &text)),
    ("rpad", 2..=3, |it| pad(it, |text, filling| text + &filling)),
    ("replace", 3..=3, replace),
    ("split_part", 3..=3, split_part),
    ("concat", 1..=usize::MAX, |it| join(it, &of(vec![""; it.height]), it)),
    ("concat_ws", 2..=usize::MAX, |it| join(it, &it[0], &it[1..])),
];

fn rewrite(arguments: &Arguments, work: fn(&str) -> String) -> Result<Series> {
    let text = arguments.text(0)?;
    arguments.write(&|row| Some(Ok(work(text.get(row)?))))
}

fn count(arguments: &Arguments, work: fn(&str, &str) -> usize) -> Result<Series> {
    let (text, part) = (arguments.text(0)?, arguments.text(1)?);
    Ok(of(text.iter().zip(part.iter()).map(|(text, part)| Some(work(text?, part?) as i64)).collect()))
}

fn test(arguments: &Arguments, work: fn(&str, &str) -> bool) -> Result<Series> {
    let (text, part) = (arguments.text(0)?, arguments.text(1)?);
    Ok(of(text.iter().zip(part.iter()).map(|(text, part)| Some(work(text?, part?))).collect()))
}

/// Gives the first character to keep and the one after the last, from the text's length and two arguments.
type CutRule = fn(i128, i128, Option<i128>) -> (i128, i128);

/// The first character is 1, and the last is -1.
fn from_start(all: i128, start: i128, length: Option<i128>) -> (i128, i128) {
    let from = if start < 0 { all + start } else { start - 1 };
    length.map_or((from, all), |length| (from.min(from + length), from.max(from + length)))
}

fn cut(arguments: &Arguments, rule: CutRule) -> Result<Series> {
    let (text, first) = (arguments.text(0)?, integers(&arguments[1])?);
    let second = arguments.get(2).map(integers).transpose()?;
    arguments.write(&|row| {
        let second = match &second {
            Some(values) => Some(values[row]?.into()),
            None => None,
        };
        let text = text.get(row)?;
        let all = text.chars().count() as i128;
        let (from, to) = rule(all, first[row]?.into(), second);
        Some(Ok(text.chars().take(to.clamp(0, all) as usize).skip(from.clamp(0, all) as usize).collect()))
    })
}

/// Without a second argument, white space goes.
fn trim(
    arguments: &Arguments,
    work: for<'t> fn(&'t str, &dyn Fn(char) -> bool) -> &'t str,
) -> Result<Series> {
    let (text, listed) = (arguments.text(0)?, arguments.text(1)?);
    arguments.write(&|row| {
        let listed = listed.get(row)?;
        let unwanted = |c: char| if arguments.len() == 1 { c.is_whitespace() } else { listed.contains(c) };
        Some(Ok(work(text.get(row)?, &unwanted).to_owned()))
    })
}

/// Text that is already too wide is cut.
fn pad(arguments: &Arguments, join: fn(String, String) -> String) -> Result<Series> {
    let (text, widths, filler) = (arguments.text(0)?, integers(&arguments[1])?, arguments.text_or(2, " ")?);
    let width = |row: usize| Some(widths[row]?.max(0) as usize);
    arguments.budget.check((0..arguments.height).filter_map(width).fold(0, usize::saturating_add))?;
    arguments.write(&|row| {
        let kept: String = text.get(row)?.chars().take(width(row)?).collect();
        let filling = filler.get(row)?.chars().cycle().take(width(row)? - kept.chars().count()).collect();
        Some(Ok(join(kept, filling)))
    })
}

fn replace(arguments: &Arguments) -> Result<Series> {
    let (text, old, new) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
    arguments.write(&|row| {
        let (text, old, new) = (text.get(row)?, old.get(row)?, new.get(row)?);
        let room = arguments.budget.check(text.matches(old).count().saturating_mul(new.len()));
        Some(room.map(|()| if old.is_empty() { text.to_owned() } else { text.replace(old, new) }))
    })
}

/// The last part is -1. One that does not exist is empty.
fn split_part(arguments: &Arguments) -> Result<Series> {
    let (text, separator, places) = (arguments.text(0)?, arguments.text(1)?, integers(&arguments[2])?);
    ensure!(!places.contains(&Some(0)), "parts are counted from 1, or from -1 at the end");
    arguments.write(&|row| {
        let (parts, place) = (split(text.get(row)?, separator.get(row)?), places[row]?);
        let at = if place < 0 { parts.len() as i64 + place } else { place - 1 };
        Some(Ok(usize::try_from(at)
            .ok()
            .and_then(|at| parts.get(at))
            .copied()
            .unwrap_or_default()
            .to_owned()))
    })
}

/// An empty separator gives the characters.
pub fn split<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty()).collect()
}

/// NULLs among the parts are passed over.
fn join(arguments: &Arguments, separator: &Series, parts: &[Series]) -> Result<Series> {
    arguments.budget.check(parts.iter().map(|part| part.text_bytes() + separator.text_bytes()).sum())?;
    let (separator, parts) =
        (cast::texts(separator)?, parts.iter().map(cast::texts).collect::<Result<Vec<_>>>()?);
    arguments.write(&|row| {
        Some(Ok(parts.iter().filter_map(|part| part.get(row)).collect::<Vec<_>>().join(separator.get(row)?)))
    })
}
