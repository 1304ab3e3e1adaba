//! The lengths of calendar periods.

use std::str::FromStr;

use chrono::{Datelike, Days, Months, NaiveDate};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Day,
    /// An ISO week, from Monday.
    Week,
    Month,
    Quarter,
    Year,
}

impl Unit {
    const ALL: [Self; 5] = [Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year];

    pub fn name(self) -> &'static str {
        ["day", "week", "month", "quarter", "year"][self as usize]
    }

    pub fn label(self, day: NaiveDate) -> String {
        day.format(["%F", "%G-W%V", "%Y-%m", "%Y-Q%q", "%Y"][self as usize]).to_string()
    }

    /// The first day of the period that holds `day`.
    pub fn start(self, day: NaiveDate) -> NaiveDate {
        let back = |days: u32| day - Days::new(days.into());
        match self {
            Self::Day => day,
            Self::Week => back(day.weekday().num_days_from_monday()),
            Self::Month => back(day.day0()),
            Self::Quarter => back(day.day0()) - Months::new(day.month0() % 3),
            Self::Year => back(day.ordinal0()),
        }
    }

    pub fn next(self, start: NaiveDate) -> NaiveDate {
        match self {
            Self::Day => start + Days::new(1),
            Self::Week => start + Days::new(7),
            Self::Month => start + Months::new(1),
            Self::Quarter => start + Months::new(3),
            Self::Year => start + Months::new(12),
        }
    }
}

impl FromStr for Unit {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|unit| unit.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
