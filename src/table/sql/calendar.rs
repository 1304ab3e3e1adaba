//! Reads, writes and shifts single times, which are all counted in microseconds.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, ensure};
use chrono::{DateTime, Months, NaiveDate, NaiveDateTime, NaiveTime, Utc};

pub const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const OUT_OF_RANGE: &str = "a time is too far in the past or the future";

/// Each unit of an interval by its names, with its months and its microseconds.
const UNITS: &[(&[&str], i64, i64)] = &[
    (&["year", "years", "y"], 12, 0),
    (&["quarter", "quarters", "q"], 3, 0),
    (&["month", "months", "mon", "mons", "mo"], 1, 0),
    (&["week", "weeks", "w"], 0, 7 * DAY),
    (&["day", "days", "d"], 0, DAY),
    (&["hour", "hours", "h"], 0, HOUR),
    (&["minute", "minutes", "min", "mins", "m"], 0, MINUTE),
    (&["second", "seconds", "sec", "secs", "s"], 0, SECOND),
    (&["millisecond", "milliseconds", "ms"], 0, 1000),
    (&["microsecond", "microseconds", "us"], 0, 1),
];

pub fn moment(micros: i64) -> Result<DateTime<Utc>> {
    DateTime::from_timestamp_micros(micros).context(OUT_OF_RANGE)
}

pub fn read_timestamp(text: &str) -> Result<i64> {
    let spaced = text.trim_end_matches('Z').replacen('T', " ", 1);
    let filled = spaced.clone() + "0000-00-00 00:00:00".get(spaced.len().max(10)..).unwrap_or_default();
    NaiveDateTime::parse_from_str(&filled, "%Y-%m-%d %H:%M:%S%.f")
        .or_else(|_| DateTime::parse_from_rfc3339(text).map(|time| time.naive_utc()))
        .map(|time| time.and_utc().timestamp_micros())
        .map_err(|_| anyhow!("'{text}' is not a time; write it as '2026-03-01' or '2026-03-01 14:30'"))
}

pub fn read_time_of_day(text: &str) -> Result<i64> {
    let time = read_timestamp(&format!("1970-01-01 {text}")).or_else(|_| read_timestamp(text));
    Ok(time.map_err(|_| anyhow!("'{text}' is not a time of day; write it as '14:30'"))?.rem_euclid(DAY))
}

/// The format may leave out the zone, the time of day or the date.
pub fn read_as(text: &str, format: &str) -> Result<i64> {
    let time = DateTime::parse_from_str(text, format)
        .map(|time| time.naive_utc())
        .or_else(|_| NaiveDateTime::parse_from_str(text, format))
        .or_else(|_| NaiveDate::parse_from_str(text, format).map(NaiveDateTime::from))
        .or_else(|_| NaiveTime::parse_from_str(text, format).map(|time| NaiveDate::default().and_time(time)));
    Ok(time.map_err(|_| anyhow!("'{text}' does not fit the format '{format}'"))?.and_utc().timestamp_micros())
}

pub fn write_as(micros: i64, format: &str) -> Result<String> {
    let mut text = String::new();
    write!(text, "{}", moment(micros)?.format(format))
        .map_err(|_| anyhow!("'{format}' is not a format for times; write one such as '%Y-%m-%d %H:%M'"))?;
    Ok(text)
}

/// Such as `1d 2h 30s`.
pub fn write_duration(micros: i64) -> String {
    let (mut parts, mut left) = (Vec::new(), micros);
    let fraction = if micros % 1000 == 0 { ("ms", 1000) } else { ("µs", 1) };
    for (unit, length) in [("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND), fraction] {
        parts.extend((left / length != 0).then(|| format!("{}{unit}", left / length)));
        left %= length;
    }
    if parts.is_empty() { "0s".into() } else { parts.join(" ") }
}

/// What `INTERVAL '1 month 2 days'` stands for. Months are apart, since they differ in length.
#[derive(Clone, Copy, Default)]
pub struct Interval {
    pub months: i64,
    pub micros: i64,
}

impl Interval {
    pub fn read(text: &str) -> Result<Self> {
        let invalid =
            || format!("'{text}' is not an interval; write one such as '2 days' or '1 hour 30 minutes'");
        let lowered = text.to_lowercase().replace([' ', ','], "");
        ensure!(!lowered.is_empty(), invalid());
        let (mut sum, mut rest) = (Self::default(), lowered.as_str());
        while !rest.is_empty() {
            let (count, after) = rest.split_at(rest.find(char::is_alphabetic).with_context(invalid)?);
            let (unit, after) =
                after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
            let (_, months, micros) = UNITS.iter().find(|it| it.0.contains(&unit)).with_context(invalid)?;
            let count: i64 = count.parse().ok().with_context(invalid)?;
            let add = |sum: i64, each| count.checked_mul(each)?.checked_add(sum);
            sum.months = add(sum.months, *months).context(OUT_OF_RANGE)?;
            sum.micros = add(sum.micros, *micros).context(OUT_OF_RANGE)?;
            rest = after;
        }
        Ok(sum)
    }

    pub fn backwards(self) -> Self {
        Self { months: self.months.saturating_neg(), micros: self.micros.saturating_neg() }
    }

    /// A month after 31 January is the last of February.
    pub fn after(self, micros: i64) -> Result<i64> {
        let months = Months::new(self.months.unsigned_abs().try_into().ok().context(OUT_OF_RANGE)?);
        let time = moment(micros)?;
        let moved =
            if self.months < 0 { time.checked_sub_months(months) } else { time.checked_add_months(months) };
        moved.and_then(|time| time.timestamp_micros().checked_add(self.micros)).context(OUT_OF_RANGE)
    }
}
