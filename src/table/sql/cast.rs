//! Turns a column into another type: on request, or so that it goes with other columns.

use anyhow::{Context, Result, anyhow, bail};
use polars::prelude::StringChunked;

use super::calendar::{self, DAY};
use super::series::{Series, SqlType, decimals, nulls, of, whole};

pub const TOO_LARGE: &str = "an integer grew too large; multiply by 1.0 to use decimals";

/// Fails on a value that the type cannot hold.
pub fn cast(values: &Series, to: SqlType) -> Result<Series> {
    converted(values, to, true)
}

/// Gives NULL for such a value.
pub fn try_cast(values: &Series, to: SqlType) -> Result<Series> {
    converted(values, to, false)
}

fn converted(values: &Series, to: SqlType, is_strict: bool) -> Result<Series> {
    use SqlType::{Boolean, Date, Decimal, Duration, Integer, List, Null, Text, TimeOfDay, Timestamp};
    let from = values.sql_type();
    let impossible = || anyhow!("{from} cannot be turned into {to}");
    let settle = |found: Option<Result<i64>>| {
        if is_strict { found.transpose() } else { Ok(found.and_then(Result::ok)) }
    };
    let gather = |found: &mut dyn Iterator<Item = Option<Result<i64>>>| {
        Ok(whole(to, found.map(settle).collect::<Result<_>>()?))
    };
    match (values, to) {
        _ if from == to => Ok(values.clone()),
        (_, Text) => Ok(Series::Text(texts(values)?)),
        (Series::Whole(Null, _), List) => {
            Ok(Series::List(nulls(0).into(), vec![None; values.height()].into()))
        }
        (Series::List(..), _) | (_, List) => Err(impossible()),
        (Series::Text(texts), Decimal) => {
            let read = |text: &str| match text.trim().parse().ok() {
                None if is_strict => bail!("'{text}' is not a number; TRY_CAST gives NULL for it"),
                number => Ok(number),
            };
            Ok(of(texts.iter().map(|text| text.map_or(Ok(None::<f64>), read)).collect::<Result<_>>()?))
        }
        (Series::Text(texts), _) => gather(&mut texts.iter().map(|text| Some(read_whole(text?, to)))),
        (Series::Decimal(values), Boolean) => Ok(of(values.iter().map(|it| Some(it? != 0.0)).collect())),
        (Series::Decimal(values), Integer) => {
            gather(&mut values.iter().map(|it| Some(i64::try_from(it? as i128).ok().context(TOO_LARGE))))
        }
        (Series::Decimal(_), _) => cast(&converted(values, Integer, is_strict)?, to),
        (Series::Whole(Date, _), Decimal) => cast(&cast(values, Integer)?, to),
        (Series::Whole(_, values), Decimal) => Ok(decimals(values.iter().map(|it| Some(it? as f64)))),
        (Series::Whole(_, values), _) => {
            let change: fn(i64) -> i64 = match (from, to) {
                (Integer, Boolean) => |value| i64::from(value != 0),
                (Date, Integer) => |micros| micros / DAY,
                (Integer, Date) => |days| days.saturating_mul(DAY),
                (Timestamp, Date) => |micros| micros.saturating_sub(micros.rem_euclid(DAY)),
                (Timestamp | Date, TimeOfDay) => |micros| micros.rem_euclid(DAY),
                (Null, _) | (_, Integer) | (Integer, Timestamp | Duration) | (Date, Timestamp) => {
                    |value| value
                }
                _ => return Err(impossible()),
            };
            Ok(whole(to, values.iter().map(|it| it.map(change)).collect()))
        }
    }
}

fn read_whole(text: &str, to: SqlType) -> Result<i64> {
    match to {
        SqlType::Timestamp => calendar::read_timestamp(text),
        SqlType::Date => calendar::read_timestamp(text).map(|micros| micros - micros.rem_euclid(DAY)),
        SqlType::TimeOfDay => calendar::read_time_of_day(text),
        SqlType::Duration => fixed_length(calendar::Interval::read(text)?),
        SqlType::Boolean => {
            let truth = text.trim().to_lowercase().parse::<bool>();
            truth.map(i64::from).map_err(|_| anyhow!("'{text}' is neither true nor false"))
        }
        _ => {
            text.trim().parse().map_err(|_| anyhow!("'{text}' is not an integer; TRY_CAST gives NULL for it"))
        }
    }
}

pub fn fixed_length(interval: calendar::Interval) -> Result<i64> {
    match interval.months {
        0 => Ok(interval.micros),
        _ => {
            bail!("months and years differ in length, so they can only be added to a time; write it in days")
        }
    }
}

/// Any column as text.
pub fn texts(values: &Series) -> Result<StringChunked> {
    let written: Vec<Option<String>> = match values {
        Series::Text(texts) => return Ok(texts.clone()),
        Series::Decimal(values) => values.iter().map(|it| Some(format!("{:?}", it?))).collect(),
        Series::Whole(sql_type, values) => {
            let write = |value: i64| match sql_type {
                SqlType::Boolean => Ok((value != 0).to_string()),
                SqlType::Timestamp => calendar::write_as(value, "%F %T%.6f"),
                SqlType::Date => calendar::write_as(value, "%F"),
                SqlType::TimeOfDay => calendar::write_as(value, "%T%.f"),
                SqlType::Duration => Ok(calendar::write_duration(value)),
                _ => Ok(value.to_string()),
            };
            values.iter().map(|it| it.map(write).transpose()).collect::<Result<_>>()?
        }
        Series::List(items, spans) => {
            let items = texts(items)?;
            let item = |at: u32| items.get(at as usize);
            spans
                .iter()
                .map(|span| Some(span.clone()?.filter_map(item).collect::<Vec<_>>().join(", ")))
                .collect()
        }
    };
    Ok(written.iter().map(Option::as_deref).collect())
}

/// The integers that stand for the values of a column, once it has this type.
pub fn stored_as(values: &Series, sql_type: SqlType) -> Result<Vec<Option<i64>>> {
    match cast(values, sql_type)? {
        Series::Whole(_, values) => Ok(values.iter().collect()),
        other => bail!("{} is not counted in whole numbers", other.sql_type()),
    }
}

/// True is 1, but neither text nor a time is taken for a number.
fn as_number(values: &Series) -> Result<&Series> {
    match values.sql_type() {
        SqlType::Integer | SqlType::Decimal | SqlType::Boolean | SqlType::Null => Ok(values),
        other => bail!("a number is needed, not {other}; convert it with CAST"),
    }
}

pub fn floats(values: &Series) -> Result<Vec<Option<f64>>> {
    match as_number(values)? {
        Series::Decimal(values) => Ok(values.iter().collect()),
        _ => Ok(integers(values)?.into_iter().map(|it| Some(it? as f64)).collect()),
    }
}

pub fn integers(values: &Series) -> Result<Vec<Option<i64>>> {
    stored_as(as_number(values)?, SqlType::Integer)
}

pub fn truths(values: &Series) -> Result<Vec<Option<bool>>> {
    Ok(stored_as(as_number(values)?, SqlType::Boolean)?.into_iter().map(|it| Some(it? != 0)).collect())
}

pub fn true_rows(values: &Series) -> Result<Vec<u32>> {
    Ok((0..).zip(truths(values)?).filter(|(_, truth)| *truth == Some(true)).map(|(row, _)| row).collect())
}

/// What may happen to a number that meets text.
#[derive(Clone, Copy, PartialEq)]
pub enum Mixing {
    /// In a comparison, where it would sort as text.
    Refused,
    AsText,
}

/// The columns, all of one type.
fn alike(columns: &[Series], mixing: Mixing) -> Result<Vec<Series>> {
    use SqlType::{Boolean, Date, Decimal, Duration, Integer, Null, Text, TimeOfDay, Timestamp};
    let mut common = Null;
    for next in columns.iter().map(Series::sql_type) {
        common = match (common, next) {
            (Null, known) | (known, Null) => known,
            (one, other) if one == other => common,
            (Boolean | Integer, Boolean | Integer) => Integer,
            (Boolean | Integer | Decimal, Boolean | Integer | Decimal) => Decimal,
            (Text, _) | (_, Text) if mixing == Mixing::AsText => Text,
            (Date | Timestamp | Text, Date | Timestamp | Text) => Timestamp,
            (Text, known @ (TimeOfDay | Duration)) | (known @ (TimeOfDay | Duration), Text) => known,
            (one, other) => bail!("{one} does not go with {other}; convert one with CAST"),
        };
    }
    columns.iter().map(|values| cast(values, common)).collect()
}

/// Two columns as one type, so that they can be compared.
pub fn comparable(left: &Series, right: &Series) -> Result<(Series, Series)> {
    let mut both = alike(&[left.clone(), right.clone()], Mixing::Refused)?;
    if both[0].sql_type() != SqlType::List {
        return Ok((both.remove(0), both.remove(0)));
    }
    // Stacking makes the items alike too.
    let (all, height) = (stacked(&both, Mixing::Refused)?, left.height() as u32);
    Ok((all.take_rows(&Vec::from_iter(0..height))?, all.take_rows(&Vec::from_iter(height..2 * height))?))
}

/// One under the other.
pub fn stacked(columns: &[Series], mixing: Mixing) -> Result<Series> {
    let mut columns = alike(columns, mixing)?.into_iter().peekable();
    if !matches!(columns.peek(), Some(Series::List(..))) {
        return columns.next().unwrap_or_else(|| nulls(0)).above(columns);
    }
    let (mut all_items, mut all_spans, mut start) = (Vec::new(), Vec::new(), 0);
    while let Some(Series::List(items, spans)) = columns.next() {
        all_spans.extend(spans.iter().map(|span| span.as_ref().map(|it| start + it.start..start + it.end)));
        start += items.height() as u32;
        super::budget::check_rows(start as usize)?;
        all_items.push(Series::clone(&items));
    }
    Ok(Series::List(stacked(&all_items, mixing)?.into(), all_spans.into()))
}
