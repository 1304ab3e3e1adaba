//! Functions of timestamps, dates and times of day.

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, Datelike, Timelike, Utc};

use super::arguments::{Arguments, SqlFunction};
use crate::table::sql::calendar::{self, SECOND};
use crate::table::sql::cast::{self, cast};
use crate::table::sql::series::{Series, SqlType, decimals, nulls, of, whole};

pub const FUNCTIONS: &[SqlFunction] = &[
    ("date_part", 2..=2, date_part),
    ("strftime", 2..=2, |it| {
        let (times, format) = (micros(&it[0])?, it.text(1)?);
        it.write(&|row| Some(calendar::write_as(times[row]?, format.get(row)?)))
    }),
    ("strptime", 2..=2, |it| read(it, SqlType::Timestamp)),
    ("timestamp datetime", 1..=2, |it| read(it, SqlType::Timestamp)),
    ("date", 1..=2, |it| read(it, SqlType::Date)),
    ("time", 1..=2, |it| read(it, SqlType::TimeOfDay)),
];

/// A part of a time by its names, and how to take it.
type WholePart = (&'static str, fn(DateTime<Utc>) -> i64);

const WHOLE_PARTS: &[WholePart] = &[
    ("millennium millennia", |it| i64::from(it.year() - 1) / 1000 + 1),
    ("century centuries c", |it| i64::from(it.year() - 1) / 100 + 1),
    ("decade decades", |it| i64::from(it.year()) / 10),
    ("year years y", |it| it.year().into()),
    ("isoyear", |it| it.iso_week().year().into()),
    ("quarter quarters", |it| it.quarter().into()),
    ("month months mon mons", |it| it.month().into()),
    ("week weeks isoweek", |it| it.iso_week().week().into()),
    ("day days dayofmonth d", |it| it.day().into()),
    ("doy dayofyear", |it| it.ordinal().into()),
    ("dow dayofweek", |it| it.weekday().num_days_from_sunday().into()),
    ("isodow", |it| it.weekday().number_from_monday().into()),
    ("hour hours h", |it| it.hour().into()),
    ("minute minutes min mins m", |it| it.minute().into()),
    ("second seconds sec secs s", |it| it.second().into()),
    ("millisecond milliseconds ms", |it| it.timestamp_millis().rem_euclid(60_000)),
    ("microsecond microseconds us", |it| it.timestamp_micros().rem_euclid(60 * SECOND)),
    ("nanosecond nanoseconds ns", |it| it.timestamp_micros().rem_euclid(60 * SECOND) * 1000),
];

fn date_part(arguments: &Arguments) -> Result<Series> {
    let (parts, times) = (arguments.text(0)?, &arguments[1]);
    let Some(part) = parts.iter().flatten().next() else { return Ok(nulls(arguments.height)) };
    ensure!(parts.iter().all(|it| it == Some(part)), "the part must be the same in every row");
    let seconds =
        |micros: Vec<Option<i64>>| decimals(micros.iter().map(|it| Some((*it)? as f64 / SECOND as f64)));
    match part.to_lowercase().as_str() {
        "epoch" if times.sql_type() == SqlType::Duration => {
            Ok(seconds(cast::stored_as(times, SqlType::Duration)?))
        }
        "epoch" => Ok(seconds(micros(times)?)),
        "time" => cast(times, SqlType::TimeOfDay),
        part => {
            let known = WHOLE_PARTS.iter().find(|(names, _)| names.split(' ').any(|it| it == part));
            let (_, take) = known.with_context(|| {
                format!("a time has no part '{part}'; use year, quarter, month, week, day, doy, dow, isodow, hour, minute, second or epoch")
            })?;
            let found =
                micros(times)?.into_iter().map(|it| it.map(|it| calendar::moment(it).map(take)).transpose());
            Ok(of(found.collect::<Result<_>>()?))
        }
    }
}

fn micros(times: &Series) -> Result<Vec<Option<i64>>> {
    match times.sql_type() {
        SqlType::TimeOfDay => cast::stored_as(times, SqlType::TimeOfDay),
        SqlType::Timestamp | SqlType::Date | SqlType::Text | SqlType::Null => {
            cast::stored_as(times, SqlType::Timestamp)
        }
        other => bail!("a timestamp is needed, not {other}"),
    }
}

/// A second argument is the format of the first.
fn read(arguments: &Arguments, sql_type: SqlType) -> Result<Series> {
    if arguments.len() == 1 {
        return cast(&arguments[0], sql_type);
    }
    let (text, format) = (arguments.text(0)?, arguments.text(1)?);
    let read = text.iter().zip(format.iter()).map(|(text, format)| Some(calendar::read_as(text?, format?)));
    cast(&whole(SqlType::Timestamp, read.map(Option::transpose).collect::<Result<_>>()?), sql_type)
}
