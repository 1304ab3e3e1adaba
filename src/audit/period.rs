//! A window as calendar periods, the window before it, and the part of it that a history misses.

use std::collections::BTreeMap;
use std::iter::successors;

use chrono::{DateTime, Datelike, Months, NaiveDate, TimeDelta, Utc};
use serde::Serialize;

use super::{Audit, Member, Summary, Unit, Window, midnight};

/// A long weekend without a commit leaves a period whole.
const QUIET: TimeDelta = TimeDelta::days(3);
/// A clone whose newest commit is older than this has probably not been fetched.
const STALE: TimeDelta = TimeDelta::days(30);

#[derive(Clone, Debug, Serialize)]
pub struct Period {
    /// `2026-03-02`, `2026-W10`, `2026-03`, `2026-Q1` or `2026`.
    pub period: String,
    pub start: NaiveDate,
    /// Whether the window or the history covers only a part of it.
    pub partial: bool,
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip)]
    pub members: Vec<Member>,
}

/// Why the figures may not be those of the whole period, or of today.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    /// The period is not over.
    Unfinished,
    /// The history stops before the period does.
    EndsEarly,
    /// The window ends at the newest commit, and that is old.
    Stale,
}

impl Shortfall {
    pub fn of(end: DateTime<Utc>, newest: DateTime<Utc>, now: DateTime<Utc>) -> Option<Self> {
        match end - newest {
            gap if gap == TimeDelta::seconds(1) => (now - newest > STALE).then_some(Self::Stale),
            gap if gap <= TimeDelta::zero() => None,
            _ if now < end => Some(Self::Unfinished),
            gap => (gap > QUIET).then_some(Self::EndsEarly),
        }
    }
}

impl Audit {
    /// A range or a named revision ends where it was asked to.
    pub fn shortfall(&self) -> Option<Shortfall> {
        let shortfall = Shortfall::of(self.window.end?, self.newest, Utc::now())?;
        let is_asked = if shortfall == Shortfall::Stale {
            self.revision != "HEAD"
        } else {
            self.revision.contains("..")
        };
        (!is_asked).then_some(shortfall)
    }
}

impl Unit {
    /// Every period of `window`, empty ones too. An open end of the window is its outermost feature.
    /// `newest` is when the history ends.
    pub fn periods(self, window: &Window, members: Vec<Member>, newest: DateTime<Utc>) -> Vec<Period> {
        let mut held: BTreeMap<NaiveDate, Vec<Member>> = BTreeMap::new();
        for member in members {
            held.entry(self.start(window.day(member.landed))).or_default().push(member);
        }
        let first = window.first_day().map(|day| self.start(day)).or(held.keys().next().copied());
        let last = window.last_day().or(held.keys().next_back().copied());
        let starts =
            successors(first, |start| Some(self.next(*start))).take_while(|start| Some(*start) <= last);
        let now = Utc::now();
        let period = |start| {
            let [from, to] = [start, self.next(start)].map(|day| midnight(day, window.timezone));
            let members = held.remove(&start).unwrap_or_default();
            Period {
                period: self.label(start),
                start,
                partial: window.start > Some(from)
                    || window.end.is_some_and(|end| end < to && end <= newest)
                    || matches!(
                        Shortfall::of(to, newest, now),
                        Some(Shortfall::Unfinished | Shortfall::EndsEarly)
                    ),
                summary: members.iter().map(|member| member.summary).sum(),
                members,
            }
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

    /// Whether it is one month, one quarter, and so on.
    pub fn is(&self, unit: Unit) -> bool {
        self.first_day().is_some_and(|day| self.label == unit.label(day))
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
            1 => return Some(Self::calendar(Unit::Month, first - Months::new(1), zone)),
            3 if self.is(Unit::Quarter) => {
                return Some(Self::calendar(Unit::Quarter, first - Months::new(3), zone));
            }
            months => midnight(first - Months::new(months.unsigned_abs()), zone),
        };
        Some(Self::between(Some(earlier), Some(start), zone))
    }
}
