//! Level stacks of verdicts, a row for each group.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, INK, MUTED, fitted, label_width};
use super::{Chart, colour, scaled, stack, stack_size};
use crate::audit::{Group, Measure, Summary};

fn figure(bar: &Group, measure: Measure) -> String {
    let rate = measure.rate(&bar.summary);
    if rate.whole == 0 { "no rate".into() } else { rate.to_string() }
}

/// The end of a long path says more than its start.
fn fitted_path(name: &str, room: i32) -> String {
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    reversed(&fitted(&reversed(name), room))
}

/// Each bar shows shares, since one large group would flatten the rest, and ends in its rate.
pub fn bars(name: &str, title: &str, bars: &[Group], measure: Measure) -> Chart {
    let figure = |bar: &Group| figure(bar, measure);
    let total: Summary = bars.iter().map(|bar| bar.summary).sum();
    let widest =
        |text: &dyn Fn(&Group) -> String| bars.iter().map(|bar| label_width(&text(bar))).max().unwrap_or(0);
    let (names, figures) = (widest(&|bar| bar.name.clone()), widest(&figure));
    Chart::new(name, title, |canvas| {
        let mut y = canvas.legend(stack(total).map(|(verdict, _)| verdict)) + 12;
        for bar in bars {
            let (room, left, right, drop) = if canvas.is_narrow() {
                (canvas.width - label_width(&figure(bar)) - 8, 0, canvas.width, 18)
            } else {
                (names.min(270), names.min(270) + 12, canvas.width - figures - 12, 0)
            };
            canvas.text(&fitted_path(&bar.name, room), (0, y), HPos::Left, INK);
            canvas.text(&figure(bar), (canvas.width, y), HPos::Right, MUTED);
            draw_stack(canvas, bar.summary, y + drop, |count| {
                left + scaled(count, stack_size(bar.summary), right - left)
            });
            y += 28 + drop;
        }
        y - 16
    })
}

fn draw_stack(canvas: &Canvas, summary: Summary, y: i32, x: impl Fn(usize) -> i32) {
    let half = if canvas.is_narrow() { 5 } else { 7 };
    let mut before = 0;
    for (verdict, count) in stack(summary) {
        let start = x(before);
        before += count;
        canvas.rect((start, y - half), (x(before).max(start + 1), y + half), colour(verdict));
    }
}
