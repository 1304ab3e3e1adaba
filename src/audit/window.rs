//! The stretch of time that an audit covers, and the ways people type dates.

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Datelike, Days, Months, NaiveDate, NaiveDateTime, TimeZone, Utc};
use chrono_tz::Tz;
use serde::Serialize;

use super::unit::Unit;
use crate::mine::Span;

const DEFAULT_DAYS: i64 = 30;
const YEARS: std::ops::RangeInclusive<i32> = 1900..=9998;

#[derive(Clone, Debug, Serialize)]
pub struct Window {
    /// `2026-03`, `2026-03-12 to 2026-04-11` or `all history`.
    pub label: String,
    pub start: Option<DateTime<Utc>>,
    /// The first instant after the window.
    pub end: Option<DateTime<Utc>>,
    #[serde(serialize_with = "zone_name")]
    pub timezone: Tz,
}

fn zone_name<S: serde::Serializer>(zone: &Tz, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(zone.name())
}

impl Window {
    pub fn all(timezone: Tz) -> Self {
        Self::between(None, None, timezone)
    }

    pub fn between(start: Option<DateTime<Utc>>, end: Option<DateTime<Utc>>, timezone: Tz) -> Self {
        let day = |time: DateTime<Utc>| time.with_timezone(&timezone).date_naive();
        let label = match (start.map(day), end.map(|end| day(end - chrono::Duration::seconds(1)))) {
            (Some(first), Some(last)) => format!("{first} to {last}"),
            (Some(first), None) => format!("since {first}"),
            (None, Some(last)) => format!("until {last}"),
            (None, None) => "all history".into(),
        };
        Self { label, start, end, timezone }
    }

    /// The 30 days that end at a commit made at `tip`.
    pub fn ending_at(tip: i64, timezone: Tz) -> Self {
        Self::between(Some(instant(tip - DEFAULT_DAYS * 86_400)), Some(instant(tip + 1)), timezone)
    }

    /// The month, quarter or other calendar period that holds `day`.
    pub fn calendar(unit: Unit, day: NaiveDate, timezone: Tz) -> Self {
        let first = unit.start(day);
        let (start, end) = (midnight(first, timezone), midnight(unit.next(first), timezone));
        Self { label: unit.label(first), start: Some(start), end: Some(end), timezone }
    }

    pub fn month(typed: &str, timezone: Tz) -> Result<Self> {
        Ok(Self::calendar(Unit::Month, parse_month(typed, timezone)?, timezone))
    }

    pub fn quarter(typed: &str, timezone: Tz) -> Result<Self> {
        let this = Unit::Quarter.start(today(timezone));
        let first = match words(typed).trim_end_matches(" quarter") {
            "last" | "previous" => Some(this - Months::new(3)),
            "this" | "current" => Some(this),
            _ => parse_quarter(typed),
        };
        let first =
            first.with_context(|| format!("`{typed}` is not a quarter; write it as 2026-Q1, or `last`"))?;
        Ok(Self::calendar(Unit::Quarter, first, timezone))
    }

    /// A month or a quarter, whichever the text names.
    pub fn named(typed: &str, timezone: Tz) -> Result<Self> {
        let is_quarter = typed.contains(['q', 'Q']);
        if is_quarter { Self::quarter(typed, timezone) } else { Self::month(typed, timezone) }
    }

    /// From the start of the day `since` to the end of the day `until`; either may give a time.
    pub fn typed(since: Option<&str>, until: Option<&str>, timezone: Tz) -> Result<Self> {
        let start = since.map(|text| parse_bound(text, 0, timezone)).transpose()?;
        let end = until.map(|text| parse_bound(text, 1, timezone)).transpose()?;
        if start.zip(end).is_some_and(|(start, end)| start >= end) {
            bail!("the window starts after it ends; swap the two dates");
        }
        Ok(Self::between(start, end, timezone))
    }

    pub fn span(&self) -> Span {
        Span { start: self.start.map(|time| time.timestamp()), end: self.end.map(|time| time.timestamp()) }
    }
}

/// When `day` begins. Where clocks skip midnight, that is an hour later.
pub fn midnight(day: NaiveDate, zone: Tz) -> DateTime<Utc> {
    let hours = (0..24).filter_map(|hour| zone.from_local_datetime(&day.and_hms_opt(hour, 0, 0)?).earliest());
    hours.map(|time| time.to_utc()).next().unwrap_or_else(|| midnight(day + Days::new(1), zone))
}

fn today(zone: Tz) -> NaiveDate {
    Utc::now().with_timezone(&zone).date_naive()
}

/// A time that names its own zone, in any of the forms that git prints.
fn parse_instant(text: &str) -> Option<DateTime<Utc>> {
    let formats = ["%+", "%FT%R%#z", "%F %T %z", "%a %b %e %T %Y %z", "%a, %e %b %Y %T %z", "@%s"];
    let time = formats.iter().find_map(|format| DateTime::parse_from_str(text, format).ok())?;
    YEARS.contains(&time.year()).then(|| time.to_utc())
}

/// A bare day means its start, plus `days_later`.
fn parse_bound(text: &str, days_later: u64, zone: Tz) -> Result<DateTime<Utc>> {
    let text = text.trim();
    let local = ["%F %T", "%FT%T", "%F %R", "%FT%R"]
        .iter()
        .find_map(|format| NaiveDateTime::parse_from_str(text, format).ok());
    let exact = parse_instant(text).or_else(|| Some(zone.from_local_datetime(&local?).earliest()?.to_utc()));
    if let Some(time) = exact {
        return Ok(time + chrono::Duration::seconds(days_later as i64));
    }
    if let Some(quarter) = parse_quarter(text) {
        return Ok(midnight(quarter + Months::new(3 * days_later as u32), zone));
    }
    match (parse_day(text, zone), parse_month(text, zone)) {
        (Ok(day), _) => Ok(midnight(day + Days::new(days_later), zone)),
        (_, Ok(month)) => Ok(midnight(month + Months::new(days_later as u32), zone)),
        (Err(error), _) => Err(error),
    }
}

fn words(text: &str) -> String {
    let lower = text.to_lowercase().replace("september", "sep").replace("sept", "sep");
    let parts = lower.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let without_ordinal = |part: &'_ str| {
        part.trim_end_matches(|c: char| c.is_alphabetic() && part.starts_with(|c: char| c.is_ascii_digit()))
            .to_owned()
    };
    parts.map(without_ordinal).collect::<Vec<_>>().join(" ")
}

fn first_reading(text: &str, formats: &[&str]) -> Option<NaiveDate> {
    let readings = formats.iter().filter_map(|format| NaiveDate::parse_from_str(text, format).ok());
    readings.into_iter().find(|day| YEARS.contains(&day.year()))
}

fn parse_day(text: &str, zone: Tz) -> Result<NaiveDate> {
    let typed = words(text);
    let ago = |count: &str, unit: &str| match (count.parse::<u16>().ok()?, unit.trim_end_matches('s')) {
        (days, "day") => today(zone).checked_sub_days(Days::new(days.into())),
        (weeks, "week") => today(zone).checked_sub_days(Days::new(7 * u64::from(weeks))),
        (months, "month") => today(zone).checked_sub_months(Months::new(months.into())),
        (years, "year") => today(zone).checked_sub_months(Months::new(12 * u32::from(years))),
        _ => None,
    };
    let found = match typed.split(' ').collect::<Vec<_>>()[..] {
        ["today" | "now"] => Some(today(zone)),
        ["yesterday"] => ago("1", "day"),
        ["a" | "one", unit, "ago"] | ["last", unit @ "week"] => ago("1", unit),
        [count, unit, "ago"] | [count, unit] => ago(count, unit),
        [compact] if compact.len() == 8 => first_reading(compact, &["%Y%m%d"]),
        [_, _, _] => first_reading(&typed, &["%Y %m %d", "%d %B %Y", "%B %d %Y", "%Y %B %d"]),
        _ => None,
    };
    match (found, first_reading(&typed, &["%d %m %Y"]), first_reading(&typed, &["%m %d %Y"])) {
        (None, Some(one), Some(other)) if one != other => {
            bail!("`{text}` is ambiguous: it could be {one} or {other}; write it as YYYY-MM-DD")
        }
        (Some(day), ..) | (_, Some(day), _) | (.., Some(day)) => Ok(day),
        _ => bail!("`{text}` is not a date; write it as YYYY-MM-DD"),
    }
}

/// The first day of `2026-Q1`, `2026q1` or `Q1 2026`.
fn parse_quarter(text: &str) -> Option<NaiveDate> {
    let text = text.to_lowercase();
    let (before, after) = text.split_once('q')?;
    let (number, rest) = after.split_at_checked(1)?;
    let year = format!("{before}{rest}")
        .trim_matches([' ', '-', '/', '_', '.'])
        .parse()
        .ok()
        .filter(|year| YEARS.contains(year))?;
    NaiveDate::from_ymd_opt(year, number.parse::<u32>().ok()?.checked_sub(1)? * 3 + 1, 1)
}

/// The first day of a month. `last` is the one before today's.
fn parse_month(text: &str, zone: Tz) -> Result<NaiveDate> {
    let this_month = today(zone) - Days::new(today(zone).day0().into());
    match words(text).trim_end_matches(" month") {
        "last" | "previous" => Ok(this_month - Months::new(1)),
        "this" | "current" => Ok(this_month),
        typed => match first_reading(
            &format!("{typed} 1"),
            if typed.contains(' ') {
                &["%Y %m %d", "%m %Y %d", "%B %Y %d", "%Y %B %d"]
            } else {
                &["%Y%m %d"]
            },
        ) {
            Some(month) => Ok(month),
            None => bail!("`{text}` is not a month; write it as YYYY-MM, or `last`"),
        },
    }
}

pub fn instant(seconds: i64) -> DateTime<Utc> {
    DateTime::from_timestamp(seconds.clamp(0, 253_402_300_799), 0).unwrap_or_default()
}
