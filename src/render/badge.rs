//! The badge, as SVG and as a Shields endpoint object.

use askama::Template;
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::chart::text_width;
use super::text::{count, plain};
use crate::audit::{Direction, Rate, Shift, Unit, Window};

const FONT_SIZE: i32 = 11;
const PADDING: i32 = 6;
const SPARK_WIDTH: i32 = 30;

/// From which percentage a colour holds, its Shields name, and a shade that white text is legible on.
const COLOURS: [(usize, &str, &str); 4] = [
    (80, "brightgreen", "#17824f"),
    (60, "green", "#5a7f12"),
    (30, "yellow", "#9a6b00"),
    (0, "orange", "#c2500f"),
];

pub struct Badge {
    pub label: String,
    pub period: String,
    /// Of successive windows; the last is the badge's own.
    pub rates: Vec<Rate>,
}

/// Always ends in a date, so that a dormant repository does not look current.
pub fn period(window: &Window, tip: DateTime<Utc>) -> String {
    match (window.start.zip(window.end), window.last_day()) {
        (Some(_), Some(last)) if window.label == Unit::Month.label(last) => window.label.clone(),
        (Some((start, end)), Some(last)) => {
            format!("{} to {last}", count((((end - start).num_hours() + 12) / 24).max(1) as usize, "day"))
        }
        (_, Some(_)) => window.label.clone(),
        (_, None) => format!("{} to {}", window.label.trim_start_matches("since "), window.day(tip)),
    }
}

struct Part {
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
    parts: Vec<Part>,
    width: i32,
    sparkline: Vec<(i32, i32)>,
}

impl Badge {
    fn rate(&self) -> Rate {
        self.rates[self.rates.len() - 1]
    }

    fn shift(&self) -> Option<Shift> {
        Shift::between(*self.rates.iter().nth_back(1)?, self.rate())
    }

    fn figure(&self) -> String {
        let Some(percent) = self.rate().percent() else { return "nothing judged".into() };
        let arrow = self.shift().map_or("", |shift| match shift.direction {
            Direction::Up => " ↑",
            Direction::Down => " ↓",
            Direction::WithinNoise => " →",
        });
        format!("{percent}%{arrow}")
    }

    fn colour(&self) -> (&'static str, &'static str) {
        let reached = COLOURS.iter().find(|(least, ..)| self.rate().percent() >= Some(*least));
        reached.map_or(("lightgrey", "#767676"), |(_, name, shade)| (name, shade))
    }

    pub fn shields(&self) -> Value {
        let message = format!("{} · {}", self.figure(), self.period);
        json!({"schemaVersion": 1, "label": self.label, "message": message, "color": self.colour().0})
    }

    /// From the left edge, on a fixed scale of 0 to 100%, so that noise looks flat.
    fn sparkline(&self) -> Vec<(i32, i32)> {
        let rated = self.rates.iter().skip_while(|rate| rate.whole == 0).zip(0..);
        let step = SPARK_WIDTH / (rated.clone().count() as i32 - 1).max(1);
        let points: Vec<_> = rated
            .filter_map(|(rate, at)| Some((at * step, 16 - (12.0 * rate.fraction()?).round() as i32)))
            .collect();
        if points.len() > 1 && self.rate().whole > 0 { points } else { Vec::new() }
    }

    pub fn svg(&self) -> String {
        let mut sparkline = self.sparkline();
        let spark_room = sparkline.last().map_or(0, |(x, _)| x + PADDING + 2);
        let texts = [
            (&self.label, "#444c56", 0),
            (&self.figure(), self.colour().1, spark_room),
            (&self.period, "#636e7b", 0),
        ];
        let (mut parts, mut x) = (Vec::new(), 0);
        for (text, fill, room) in texts {
            let text_width = text_width(text, FONT_SIZE);
            let width = text_width + 2 * PADDING + room;
            parts.push(Part { text: plain(text).into(), fill, x, width, text_width });
            x += width;
        }
        sparkline.iter_mut().for_each(|point| point.0 += parts[2].x - spark_room);
        let moved = self.shift().map(|shift| format!(", {}", super::rates::shift(shift))).unwrap_or_default();
        let title = format!("{}: {}{moved}; {}", plain(&self.label), self.rate(), self.period);
        Picture { title, parts, width: x, sparkline }.to_string()
    }
}
