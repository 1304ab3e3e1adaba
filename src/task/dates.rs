//! The dates that a user asked for, before a repository's time zone and tip turn them into a window.

use anyhow::Result;

use super::Target;
use crate::audit::Window;

#[derive(Clone, Copy, PartialEq)]
pub enum Dates<'a> {
    NotGiven,
    Month(&'a str),
    Quarter(&'a str),
    /// The first and the last day. With neither, it is all history.
    Between(Option<&'a str>, Option<&'a str>),
}

impl Dates<'_> {
    pub fn is_given(self) -> bool {
        self != Self::NotGiven
    }

    /// Without dates, it is all of a range, or else the 30 days that end at the tip.
    pub fn window(self, target: &Target) -> Result<Window> {
        let zone = target.settings.timezone.0;
        match self {
            Self::Month(month) => Window::named(month, zone),
            Self::Quarter(quarter) => Window::quarter(quarter, zone),
            Self::Between(since, until) => Window::typed(since, until, zone),
            Self::NotGiven if target.is_range() => Window::typed(None, None, zone),
            Self::NotGiven => Ok(Window::ending_at(target.tip_time, zone)),
        }
    }
}
