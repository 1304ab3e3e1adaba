//! The badge, as SVG and as a Shields endpoint object.

use askama::Template;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::chart::text_width;
use super::text::{count, plain};
use crate::audit::{
    Audit, Digest, Direction, FEWEST, Measure, Member, Rate, Shift, TwoPeriods, Unit, Window,
};

const FONT_SIZE: i32 = 11;
const PADDING: i32 = 5;
const SPARK_WIDTH: i32 = 20;

/// From which percentage a colour holds, its Shields name, and a shade that white text is legible on.
const COLOURS: [(usize, &str, &str); 4] = [
    (80, "brightgreen", "#17824f"),
    (60, "green", "#5a7f12"),
    (30, "yellow", "#9a6b00"),
    (0, "orange", "#c2500f"),
];

pub struct Badge {
    label: String,
    /// In words, and as briefly as the badge shows it.
    period: String,
    date: String,
    /// Of successive windows; the last is the badge's own.
    rates: Vec<Rate>,
    shift: Option<Shift>,
}

fn label(measure: Measure) -> &'static str {
    match measure {
        Measure::WithTests => "shipped with tests",
        Measure::TestFirst => "test-first",
        Measure::Compliance => "TDD compliance",
        Measure::Proven => "proven by tests",
    }
}

/// Always a date, so that a dormant repository does not look current.
fn date(window: &Window, tip: DateTime<Utc>) -> String {
    let month = window.last_day().unwrap_or(window.day(tip)).format("%b %Y");
    match window.start.zip(window.end) {
        _ if window.is(Unit::Month) || window.is(Unit::Quarter) => window.label.clone(),
        Some((start, end)) if (end - start).num_days() <= 31 => month.to_string(),
        _ => format!("to {month}"),
    }
}

fn period(window: &Window, tip: DateTime<Utc>) -> String {
    match (window.start.zip(window.end), window.last_day()) {
        _ if window.is(Unit::Month) || window.is(Unit::Quarter) => window.label.clone(),
        (Some((start, end)), Some(last)) => {
            format!("{} to {last}", count((((end - start).num_hours() + 12) / 24).max(1) as usize, "day"))
        }
        (_, Some(_)) => window.label.clone(),
        (_, None) => format!("{} to {}", window.label.trim_start_matches("since "), window.day(tip)),
    }
}

struct BadgePart {
    text: String,
    fill: &'static str,
    x: i32,
    width: i32,
    text_width: i32,
}

#[derive(Template)]
#[template(path = "badge.svg")]
struct Picture {
    title: String,
    parts: Vec<BadgePart>,
    width: i32,
    sparkline: Vec<(i32, i32)>,
}

impl Badge {
    /// `windows` follow one another, and end with the badge's own.
    pub fn of(audits: &[Audit], windows: &[Window], asked: Option<Measure>) -> Self {
        let total = Digest::of(audits);
        let measure = total.headline(asked).measure;
        let during =
            |window: &Window| total.members.iter().filter(|it| window.holds(it.landed)).cloned().collect();
        let members: Vec<Vec<Member>> = windows.iter().map(during).collect();
        let sides = members.last_chunk().map(|[before, after]| TwoPeriods {
            before,
            after,
            is_fleet: total.is_fleet,
        });
        let estimate = if total.paths_only { " (estimate)" } else { "" };
        let filter = total.filter.as_ref().map(|filter| format!(", {filter}")).unwrap_or_default();
        let (own, tip) =
            (&windows[windows.len() - 1], audits.iter().map(|audit| audit.newest).max().unwrap_or_default());
        Self {
            label: format!("{}{estimate}{filter}", label(measure)),
            period: period(own, tip),
            date: date(own, tip),
            rates: members.iter().map(|all| measure.rate(&all.iter().map(|it| it.summary).sum())).collect(),
            shift: sides.and_then(|sides| sides.movement(measure).shift),
        }
    }

    fn rate(&self) -> Rate {
        self.rates[self.rates.len() - 1]
    }

    fn figure(&self) -> String {
        let Some(percent) = self.rate().percent() else { return "nothing judged".into() };
        if self.rate().whole < FEWEST {
            return self.rate().to_string();
        }
        let arrow = self.shift.map_or("", |shift| match shift.direction {
            Direction::Up => " ↑",
            Direction::Down => " ↓",
            Direction::WithinNoise => " →",
        });
        format!("{percent}%{arrow}")
    }

    fn colour(&self) -> (&'static str, &'static str) {
        let reached = COLOURS.iter().find(|(least, ..)| self.rate().percent() >= Some(*least));
        reached
            .filter(|_| self.rate().whole >= FEWEST)
            .map_or(("lightgrey", "#767676"), |(_, name, shade)| (name, shade))
    }

    pub fn shields(&self) -> Value {
        let message = format!("{} · {}", self.figure(), self.date);
        json!({"schemaVersion": 1, "label": self.label, "message": message, "color": self.colour().0})
    }

    /// From the left edge, on a fixed scale of 0 to 100%, so that noise looks flat.
    fn sparkline(&self) -> Vec<(i32, i32)> {
        let rated = self.rates.iter().skip_while(|rate| rate.whole == 0).zip(0..);
        let step = SPARK_WIDTH / (rated.clone().count() as i32 - 1).max(1);
        let points: Vec<_> = rated
            .filter_map(|(rate, at)| Some((at * step, 16 - (12.0 * rate.fraction()?).round() as i32)))
            .collect();
        if points.len() > 1 && self.rate().whole >= FEWEST { points } else { Vec::new() }
    }

    pub fn svg(&self) -> String {
        let mut sparkline = self.sparkline();
        let spark_room = sparkline.last().map_or(0, |(x, _)| x + PADDING + 2);
        let texts = [
            (&self.label.trim_start_matches("shipped ").to_owned(), "#444c56", 0),
            (&self.figure(), self.colour().1, spark_room),
            (&self.date, "#636e7b", 0),
        ];
        let (mut parts, mut x) = (Vec::new(), 0);
        for (text, fill, room) in texts {
            let text_width = text_width(text, FONT_SIZE);
            let width = text_width + 2 * PADDING + room;
            parts.push(BadgePart { text: plain(text).into(), fill, x, width, text_width });
            x += width;
        }
        sparkline.iter_mut().for_each(|point| point.0 += parts[2].x - spark_room);
        let moved = self.shift.map(|shift| format!(", {}", super::rates::shift(shift))).unwrap_or_default();
        let title = format!("{}: {}{moved}; {}", plain(&self.label), self.rate(), self.period);
        Picture { title, parts, width: x, sparkline }.to_string()
    }
}
