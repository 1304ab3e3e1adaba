//! Functions of lists. Most are an aggregate of each row's items.

use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

use anyhow::{Result, bail};

use super::arguments::{Arguments, SqlFunction};
use super::texts;
use crate::table::sql::aggregates::{SqlCall, aggregate};
use crate::table::sql::budget;
use crate::table::sql::cast::{self, Mixing, cast};
use crate::table::sql::groups::Groups;
use crate::table::sql::operators::{self, choose, coalesce};
use crate::table::sql::series::{Series, SqlType, lists, nulls, of, rows};

pub const FUNCTIONS: &[SqlFunction] = &[
    ("string_to_array", 2..=2, string_to_array),
    ("array_to_string", 2..=2, |it| {
        let (items, groups) = unnest(&it[0])?;
        let joined = of_items(it, "string_agg", vec![items, it[1].take_rows(&groups.of_row)?], &groups)?;
        unless_null(it, coalesce(joined, of(vec![""; it.height]))?)
    }),
    ("array_length", 1..=1, |it| {
        Ok(of(parts(&it[0])?.1.iter().map(|span| Some(span.clone()?.len() as i64)).collect()))
    }),
    ("array_get", 2..=2, item),
    ("array_contains", 2..=2, |it| {
        let (items, groups) = unnest(&it[0])?;
        let equal = operators::compare(&items, &it[1].take_rows(&groups.of_row)?, Ordering::is_eq)?;
        unless_null(it, operators::is(&of_items(it, "max", vec![equal], &groups)?, true, false)?)
    }),
    ("array_lower", 1..=1, |it| summary(it, "min")),
    ("array_upper", 1..=1, |it| summary(it, "max")),
    ("array_sum", 1..=1, |it| summary(it, "sum")),
    ("array_mean", 1..=1, |it| summary(it, "avg")),
    ("array_reverse", 1..=1, |it| {
        let (items, spans) = parts(&it[0])?;
        let end = items.height() as u32;
        let mirrored = spans.iter().map(|span| span.as_ref().map(|span| end - span.end..end - span.start));
        Ok(Series::List(items.take(&rows((0..end).rev()))?.into(), mirrored.collect()))
    }),
    ("array_unique", 1..=1, |it| {
        let (items, groups) = unnest(&it[0])?;
        aggregate(&SqlCall { distinct: true, ..SqlCall::plain("array_agg", vec![items]) }, &groups, it.budget)
    }),
];

type Spans = Rc<[Option<Range<u32>>]>;

fn parts(lists: &Series) -> Result<(Rc<Series>, Spans)> {
    match cast(lists, SqlType::List) {
        Ok(Series::List(items, spans)) => Ok((items, spans)),
        _ => bail!("a list is needed, not {}; string_to_array and array_agg make lists", lists.sql_type()),
    }
}

/// The items of all lists, grouped by the row that they come from.
pub fn unnest(lists: &Series) -> Result<(Series, Groups)> {
    let (items, spans) = parts(lists)?;
    budget::check_rows(spans.iter().flatten().map(ExactSizeIterator::len).sum())?;
    let with_row =
        |(row, span): (u32, &Option<Range<u32>>)| span.clone().unwrap_or(0..0).map(move |at| (row, at));
    let (of_row, places): (Vec<u32>, Vec<u32>) = (0..).zip(spans.iter()).flat_map(with_row).unzip();
    Ok((items.take_rows(&places)?, Groups { of_row, count: spans.len() }))
}

/// `ARRAY[a, b]`
pub fn list_of(columns: &[Series], height: usize) -> Result<Series> {
    budget::check_rows(columns.len() * height)?;
    let places =
        (0..height).flat_map(|row| (0..columns.len()).map(move |column| (column * height + row) as u32));
    lists(cast::stacked(columns, Mixing::AsText)?.take(&rows(places))?, vec![Some(columns.len()); height])
}

fn string_to_array(arguments: &Arguments) -> Result<Series> {
    arguments.budget.check(arguments[0].text_bytes() * 4)?;
    let (text, separator) = (arguments.text(0)?, arguments.text(1)?);
    let (mut items, mut lengths) = (Vec::new(), Vec::new());
    for (text, separator) in text.iter().zip(separator.iter()) {
        let parts = text.zip(separator).map(|(text, separator)| texts::split(text, separator));
        lengths.push(parts.as_ref().map(Vec::len));
        items.extend(parts.into_iter().flatten());
        budget::check_rows(items.len())?;
    }
    lists(of(items), lengths)
}

/// The first item is 1, and the last is -1.
fn item(arguments: &Arguments) -> Result<Series> {
    let (items, spans) = parts(&arguments[0])?;
    let find = |(span, place): (&Option<Range<u32>>, Option<i64>)| {
        let (mut span, steps) = (span.clone()?, place?.unsigned_abs().checked_sub(1)? as usize);
        if place? < 0 { span.nth_back(steps) } else { span.nth(steps) }
    };
    items.take(&rows(spans.iter().zip(cast::integers(&arguments[1])?).map(find)))
}

fn summary(arguments: &Arguments, name: &str) -> Result<Series> {
    let (items, groups) = unnest(&arguments[0])?;
    of_items(arguments, name, vec![items], &groups)
}

fn of_items(arguments: &Arguments, name: &str, items: Vec<Series>, groups: &Groups) -> Result<Series> {
    aggregate(&SqlCall::plain(name, items), groups, arguments.budget)
}

/// A list that is NULL has no answer, though an empty one has.
fn unless_null(arguments: &Arguments, answers: Series) -> Result<Series> {
    choose(&of(arguments[0].is_null()), nulls(arguments.height), answers)
}
