//! SQL's operators on columns, with its rules for NULL.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};

use super::budget::CellBudget;
use super::calendar::{self, DAY, Interval};
use super::cast::{self, Mixing, cast, truths};
use super::groups::Groups;
use super::series::{Series, SqlType, decimals, of, rows, whole};

pub fn compare(left: &Series, right: &Series, holds: fn(Ordering) -> bool) -> Result<Series> {
    let (left, right) = cast::comparable(left, right)?;
    Ok(of(left.compare(&right)?.into_iter().map(|order| order.map(holds)).collect()))
}

/// As `=`, but NULL equals NULL and nothing else.
pub fn is_same(left: &Series, right: &Series) -> Result<Series> {
    let both_null = logic(&is_null(left, false), &is_null(right, false), false)?;
    coalesce(compare(left, right, Ordering::is_eq)?, both_null)
}

pub fn add(left: &Series, right: &Series) -> Result<Series> {
    use SqlType::{Date, Duration, Timestamp};
    match (left.sql_type(), right.sql_type()) {
        (Timestamp | Date, Duration) | (Duration, Timestamp | Date) => {
            on_micros(left, right, i64::checked_add, Timestamp)
        }
        (Duration, Duration) => on_micros(left, right, i64::checked_add, Duration),
        _ => arithmetic(left, right, |a, b| Some(a + b), |a, b| a + b),
    }
}

pub fn subtract(left: &Series, right: &Series) -> Result<Series> {
    use SqlType::{Date, Duration, TimeOfDay, Timestamp};
    match (left.sql_type(), right.sql_type()) {
        (Timestamp | Date, Duration) => on_micros(left, right, i64::checked_sub, Timestamp),
        (Timestamp | Date, Timestamp | Date) | (Duration, Duration) | (TimeOfDay, TimeOfDay) => {
            on_micros(left, right, i64::checked_sub, Duration)
        }
        _ => arithmetic(left, right, |a, b| Some(a - b), |a, b| a - b),
    }
}

fn on_micros(
    left: &Series,
    right: &Series,
    work: fn(i64, i64) -> Option<i64>,
    gives: SqlType,
) -> Result<Series> {
    let pairs =
        cast::stored_as(left, left.sql_type())?.into_iter().zip(cast::stored_as(right, right.sql_type())?);
    let found = pairs.map(|(a, b)| Some(work(a?, b?).context(calendar::OUT_OF_RANGE)));
    Ok(whole(gives, found.map(Option::transpose).collect::<Result<_>>()?))
}

/// `times + INTERVAL '...'`. A date stays one if it moves by whole days.
pub fn shift(times: &Series, interval: Interval) -> Result<Series> {
    let gives = match times.sql_type() {
        SqlType::Duration => return add(times, &duration(interval, times.height())?),
        SqlType::Date if interval.micros % DAY == 0 => SqlType::Date,
        SqlType::Date | SqlType::Timestamp | SqlType::Text | SqlType::Null => SqlType::Timestamp,
        other => bail!("an interval goes with a timestamp, not with {other}"),
    };
    let moved =
        cast::stored_as(times, gives)?.into_iter().map(|it| it.map(|it| interval.after(it)).transpose());
    Ok(whole(gives, moved.collect::<Result<_>>()?))
}

pub fn duration(interval: Interval, height: usize) -> Result<Series> {
    Ok(whole(SqlType::Duration, vec![Some(cast::fixed_length(interval)?); height]))
}

pub fn multiply(left: &Series, right: &Series) -> Result<Series> {
    arithmetic(left, right, |a, b| Some(a * b), |a, b| a * b)
}

/// `//`, which rounds down to an integer.
pub fn divide_down(left: &Series, right: &Series) -> Result<Series> {
    let down = |a: i128, b: i128| (a * b.signum()).checked_div_euclid(b.abs());
    cast(&arithmetic(left, right, down, |a, b| (a / b).floor())?, SqlType::Integer)
}

/// Two booleans give a boolean.
pub fn bitwise(left: &Series, right: &Series, work: fn(i64, i64) -> i64) -> Result<Series> {
    let types = [left.sql_type(), right.sql_type()];
    ensure!(!types.contains(&SqlType::Decimal), "only integers and booleans have bits");
    let found =
        cast::integers(left)?.into_iter().zip(cast::integers(right)?).map(|(a, b)| Some(work(a?, b?)));
    Ok(match types {
        [SqlType::Boolean, SqlType::Boolean] => of(found.map(|it| Some(it? & 1 == 1)).collect()),
        _ => of(found.collect()),
    })
}

/// `decisive` settles the answer whatever the other side is: false for AND, true for OR.
pub fn logic(left: &Series, right: &Series, decisive: bool) -> Result<Series> {
    let both = |(a, b): (Option<bool>, Option<bool>)| match [a, b].contains(&Some(decisive)) {
        true => Some(decisive),
        false => a.and(b),
    };
    Ok(of(truths(left)?.into_iter().zip(truths(right)?).map(both).collect()))
}

pub fn negated_if(negated: bool, values: &Series) -> Result<Series> {
    Ok(of(truths(values)?.into_iter().map(|truth| Some(truth? != negated)).collect()))
}

/// `IS TRUE` and its kin, which are never NULL.
pub fn is(values: &Series, wanted: bool, negated: bool) -> Result<Series> {
    Ok(of(truths(values)?.into_iter().map(|truth| (truth == Some(wanted)) != negated).collect()))
}

/// Integers are worked out in 128 bits, so that an overflow is seen.
fn arithmetic(
    left: &Series,
    right: &Series,
    whole: fn(i128, i128) -> Option<i128>,
    decimal: fn(f64, f64) -> f64,
) -> Result<Series> {
    if left.sql_type() == SqlType::Decimal || right.sql_type() == SqlType::Decimal {
        return on_decimals(left, right, decimal);
    }
    let pairs = cast::integers(left)?.into_iter().zip(cast::integers(right)?);
    narrowed(pairs.map(|(a, b)| whole(a?.into(), b?.into())))
}

pub fn narrowed(values: impl Iterator<Item = Option<i128>>) -> Result<Series> {
    let values: Result<Vec<_>, _> = values.map(|value| value.map(i64::try_from).transpose()).collect();
    Ok(of(values.ok().context(cast::TOO_LARGE)?))
}

pub fn on_decimals(left: &Series, right: &Series, work: fn(f64, f64) -> f64) -> Result<Series> {
    let pairs = cast::floats(left)?.into_iter().zip(cast::floats(right)?);
    Ok(decimals(pairs.map(|(a, b)| Some(work(a?, b?)))))
}

/// It has the sign of the left side.
pub fn remainder(left: &Series, right: &Series) -> Result<Series> {
    arithmetic(left, right, i128::checked_rem, |a, b| a % b)
}

pub fn concatenate(left: &Series, right: &Series, budget: &CellBudget) -> Result<Series> {
    budget.check(left.text_bytes() + right.text_bytes())?;
    let (left, right) = (cast::texts(left)?, cast::texts(right)?);
    Ok(of(left.iter().zip(right.iter()).map(|(a, b)| Some([a?, b?].concat())).collect()))
}

/// `CASE WHEN condition THEN chosen ELSE otherwise END`
pub fn choose(condition: &Series, chosen: Series, otherwise: Series) -> Result<Series> {
    let height = condition.height() as u32;
    let place = |(row, truth)| if truth == Some(true) { row } else { height + row };
    cast::stacked(&[chosen, otherwise], Mixing::AsText)?
        .take(&rows((0..height).zip(truths(condition)?).map(place)))
}

pub fn is_null(values: &Series, negated: bool) -> Series {
    of(values.is_null().into_iter().map(|null| null != negated).collect())
}

pub fn coalesce(first: Series, second: Series) -> Result<Series> {
    choose(&is_null(&first, true), first, second)
}

/// A value that is not found might still be the set's NULL, so that answer is unknown.
pub fn is_in(values: &Series, set: &Series) -> Result<Series> {
    let both = cast::stacked(&[set.clone(), values.clone()], Mixing::Refused)?;
    let groups = Groups::new(std::slice::from_ref(&both), both.height())?;
    let (members, asked) = groups.of_row.split_at(set.height());
    // The set comes first, so it has the lowest numbers.
    let highest = members.iter().max();
    let has_null = set.is_null().contains(&true);
    let answer = |(group, null): (&u32, bool)| match highest {
        None => Some(false),
        Some(_) if null => None,
        Some(highest) if group <= highest => Some(true),
        Some(_) => (!has_null).then_some(false),
    };
    Ok(of(asked.iter().zip(values.is_null()).map(answer).collect()))
}

/// An operation that gives the type which it was given: an integer, a decimal or a duration.
pub fn unary(values: &Series, whole: fn(i128) -> i128, decimal: fn(f64) -> f64) -> Result<Series> {
    match values.sql_type() {
        SqlType::Decimal => Ok(decimals(cast::floats(values)?.into_iter().map(|it| it.map(decimal)))),
        SqlType::Duration => {
            cast(&unary(&cast(values, SqlType::Integer)?, whole, decimal)?, SqlType::Duration)
        }
        _ => narrowed(cast::integers(values)?.into_iter().map(|it| Some(whole(it?.into())))),
    }
}
