//! A lane for each feature: its code in the middle, and its test before or after.

use std::collections::BTreeSet;

use plotters::style::text_anchor::HPos;

use super::canvas::{BAND, Canvas, GRID, INK, MUTED, PAPER, fitted, label_width};
use super::{Chart, colour};
use crate::audit::Verdict;
use crate::render::text::duration;

const TICKS: [(i64, &str); 4] = [(60, "1 min"), (3600, "1 h"), (86_400, "1 day"), (604_800, "1 wk")];
/// Longer gaps are drawn at the edge.
const LONGEST: i64 = 14 * 86_400;
/// Keeps a test that is seconds away clear of its code.
const CLEARANCE: f64 = 12.0;

pub struct Lane {
    pub date: String,
    pub title: String,
    pub is_test_first: bool,
    pub gap_seconds: i64,
}

impl Lane {
    fn verdict(&self) -> Verdict {
        if self.is_test_first { Verdict::TestFirst } else { Verdict::TestAfter }
    }
}

/// Logarithmic, since gaps run from seconds to days.
struct Axis {
    centre: i32,
    reach: i32,
}

impl Axis {
    fn offset(&self, seconds: i64) -> i32 {
        let log = |seconds: i64| (seconds as f64 / 20.0).ln_1p();
        (CLEARANCE + log(seconds.min(LONGEST)) / log(LONGEST) * (f64::from(self.reach) - CLEARANCE)) as i32
    }
}

pub fn timeline(name: &str, title: &str, lanes: &[Lane]) -> Chart {
    Chart::new(name, title, |canvas| {
        let top = canvas.legend(lanes.iter().map(Lane::verdict).collect::<BTreeSet<_>>()) + 22;
        let (left, pitch, drop) = if canvas.is_narrow() { (0, 42, 17) } else { (350, 24, 0) };
        let axis = Axis { centre: (left + canvas.width) / 2, reach: (canvas.width - left) / 2 - 12 };
        let bottom = top + pitch * lanes.len() as i32;
        let tops = (top..bottom).step_by(pitch as usize);
        tops.clone().step_by(2).for_each(|y| canvas.rect((-6, y), (canvas.width + 6, y + pitch), BAND));
        draw_axis(canvas, &axis, top, bottom);
        for (lane, y) in lanes.iter().zip(tops) {
            let indent = label_width(&lane.date).max(42) + 8;
            let room = if canvas.is_narrow() { canvas.width } else { left } - indent;
            canvas.text(&lane.date, (0, y + 12), HPos::Left, MUTED);
            canvas.text(&fitted(&lane.title, room), (indent, y + 12), HPos::Left, INK);
            draw_marks(canvas, &axis, lane, y + 12 + drop);
        }
        bottom + 22
    })
}

fn draw_axis(canvas: &Canvas, axis: &Axis, top: i32, bottom: i32) {
    canvas.text("← test earlier", (axis.centre - 36, top - 14), HPos::Right, MUTED);
    canvas.text("code", (axis.centre, top - 14), HPos::Center, INK);
    canvas.text("test later →", (axis.centre + 36, top - 14), HPos::Left, MUTED);
    // On a phone the titles lie across the axis, so it has only ticks, and fewer.
    let (from, shown) = if canvas.is_narrow() { (bottom - 4, 3) } else { (top, TICKS.len()) };
    for (seconds, label) in &TICKS[..shown] {
        for x in [axis.centre - axis.offset(*seconds), axis.centre + axis.offset(*seconds)] {
            canvas.rect((x, from), (x + 1, bottom + 4), GRID);
            canvas.text(label, (x, bottom + 14), HPos::Center, MUTED);
        }
    }
}

/// A bar for the code and a dot for the test, with words on the side that is free.
fn draw_marks(canvas: &Canvas, axis: &Axis, lane: &Lane, y: i32) {
    let (centre, gap, shade) = (axis.centre, lane.gap_seconds, colour(lane.verdict()));
    let (test, side, words_at, anchor) = match lane.is_test_first {
        true => (centre - axis.offset(gap), "before", centre + 11, HPos::Left),
        false => (centre + axis.offset(gap), "after", centre - 11, HPos::Right),
    };
    canvas.rect((test.min(centre), y - 1), (test.max(centre), y + 1), shade);
    canvas.rect((centre - 2, y - 8), (centre + 2, y + 8), MUTED);
    canvas.dot((test, y), 6, PAPER);
    canvas.dot((test, y), 5, shade);
    canvas.text(&format!("{} {side}", duration(gap)), (words_at, y), anchor, MUTED);
}
