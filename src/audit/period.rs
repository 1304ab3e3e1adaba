//! Calendar periods, and the window that came before another.

use std::collections::BTreeMap;
use std::iter::successors;

use chrono::{DateTime, Datelike, Days, Months, NaiveDate, Utc};
use serde::Serialize;

use super::{Feature, Summary, Window, midnight};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Day,
    /// An ISO week, from Monday.
    Week,
    Month,
    Year,
}

#[derive(Clone, Debug, Serialize)]
pub struct Period {
    /// `2026-03-02`, `2026-W10`, `2026-03` or `2026`.
    pub period: String,
    pub start: NaiveDate,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Unit {
    pub fn name(self) -> &'static str {
        ["day", "week", "month", "year"][self as usize]
    }

    pub fn label(self, day: NaiveDate) -> String {
        day.format(["%F", "%G-W%V", "%Y-%m", "%Y"][self as usize]).to_string()
    }

    /// The first day of the period that holds `day`.
    pub fn start(self, day: NaiveDate) -> NaiveDate {
        let into = [0, day.weekday().num_days_from_monday(), day.day0(), day.ordinal0()][self as usize];
        day - Days::new(into.into())
    }

    fn next(self, start: NaiveDate) -> NaiveDate {
        match self {
            Self::Day => start + Days::new(1),
            Self::Week => start + Days::new(7),
            Self::Month => start + Months::new(1),
            Self::Year => start + Months::new(12),
        }
    }

    /// Every period of `window`, empty ones too. An open end of the window is its outermost feature.
    pub fn periods<'a>(
        self,
        window: &Window,
        features: impl IntoIterator<Item = &'a Feature>,
    ) -> Vec<Period> {
        let mut members: BTreeMap<NaiveDate, Vec<&Feature>> = BTreeMap::new();
        for feature in features {
            members.entry(self.start(window.day(feature.landed))).or_default().push(feature);
        }
        let first = window.first_day().map(|day| self.start(day)).or(members.keys().next().copied());
        let last = window.last_day().or(members.keys().next_back().copied());
        let starts =
            successors(first, |start| Some(self.next(*start))).take_while(|start| Some(*start) <= last);
        let period = |start| Period {
            period: self.label(start),
            start,
            summary: Summary::of(members.remove(&start).unwrap_or_default()),
        };
        starts.map(period).collect()
    }
}

impl Window {
    pub fn day(&self, time: DateTime<Utc>) -> NaiveDate {
        time.with_timezone(&self.timezone).date_naive()
    }

    pub fn first_day(&self) -> Option<NaiveDate> {
        Some(self.day(self.start?))
    }

    pub fn last_day(&self) -> Option<NaiveDate> {
        Some(self.day(self.end? - chrono::Duration::seconds(1)))
    }

    pub fn holds(&self, time: DateTime<Utc>) -> bool {
        self.span().holds(time.timestamp())
    }

    /// This window, grown where needed to start at `start`.
    pub fn reaching_back_to(&self, start: Option<DateTime<Utc>>) -> Self {
        Self::between(self.start.min(start), self.end, self.timezone)
    }

    /// This window, grown to hold its last `count` calendar months and to start with a whole `unit`.
    pub fn with_months(&self, count: u32, unit: Unit) -> Self {
        let first = self.last_day().map(|last| unit.start(Unit::Month.start(last) - Months::new(count - 1)));
        self.reaching_back_to(first.map(|day| midnight(day, self.timezone)).or(self.start))
    }

    /// The window of the same length just before: whole months or days if this one is.
    pub fn previous(&self) -> Option<Self> {
        let (start, end, zone) = (self.start?, self.end?, self.timezone);
        let (first, after) = (self.day(start), self.day(end));
        let is_whole_days = midnight(first, zone) == start && midnight(after, zone) == end;
        let month = |day: NaiveDate| day.year() * 12 + day.month0() as i32;
        let earlier = match month(after) - month(first) {
            _ if !is_whole_days => start - (end - start),
            _ if first.day() > 1 || after.day() > 1 => midnight(first - (after - first), zone),
            1 => return Some(Self::month(first - Months::new(1), zone)),
            months => midnight(first - Months::new(months.unsigned_abs()), zone),
        };
        Some(Self::between(Some(earlier), Some(start), zone))
    }
}
