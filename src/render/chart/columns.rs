//! Upright columns: a rate for each period, or stacks of verdicts.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordusize;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, GRID, INK, MUTED, PAPER, label_width};
use super::{Chart, colour, scaled, stack, stack_size};
use crate::audit::{Rate, Summary, Verdict};

const WIDEST: i32 = 52;
/// For a period that is only partly covered.
const PALE: u32 = 0x8A_C7_B1;

pub struct ChartColumn {
    /// Two lines below it. Neighbours with the same second line share it.
    pub label: [String; 2],
    pub summary: Summary,
}

pub struct RateColumn {
    pub label: [String; 2],
    pub rate: Rate,
    pub is_partial: bool,
}

struct Plot {
    left: i32,
    top: i32,
    base: i32,
    most: usize,
    centres: Vec<i32>,
    /// The room of one column.
    slot: i32,
}

impl Plot {
    /// Draws the lines of an axis from 0 to `most`.
    fn new(canvas: &Canvas, top: i32, columns: usize, most: usize, unit: &str) -> Self {
        let left = label_width(&format!("{most}{unit}")) + 8;
        let edge = |at: usize| left + scaled(at, columns, canvas.width - left);
        let centres = (0..columns).map(|at| (edge(at) + edge(at + 1)) / 2).collect();
        let plot = Self { left, top, base: top + 150, most, centres, slot: edge(1) - edge(0) };
        for tick in RangedCoordusize::from(0..most).key_points(4) {
            canvas.rect((left, plot.y(tick)), (canvas.width, plot.y(tick) + 1), GRID);
            canvas.text(&format!("{tick}{unit}"), (left - 7, plot.y(tick)), HPos::Right, MUTED);
        }
        plot
    }

    fn y(&self, count: usize) -> i32 {
        self.base - scaled(count, self.most, self.base - self.top)
    }

    /// A part of a column, at least a pixel high.
    fn draw(&self, canvas: &Canvas, x: i32, [from, to]: [usize; 2], colour: u32) {
        let half = (self.slot * 7 / 10).clamp(2, WIDEST) / 2;
        canvas.rect((x - half, self.y(to).min(self.y(from) - 1)), (x + half, self.y(from)), colour);
    }

    /// One for each column, if they do not touch.
    fn write_row(&self, canvas: &Canvas, texts: &[String], y: impl Fn(usize) -> i32, colour: u32) {
        if stride(texts.iter(), self.slot + 4) == 1 {
            for (at, text) in texts.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
                canvas.text(text, (self.centres[at], y(at)), HPos::Center, colour);
            }
        }
    }
}

/// Each column has its percentage and its counts in rows above the plot, clear of the target's line.
pub fn rates(name: &str, title: &str, columns: &[RateColumn], target: Option<f64>) -> Chart {
    let row = |text: fn(usize, Rate) -> String| -> Vec<String> {
        columns
            .iter()
            .map(|it| it.rate.percent().map(|percent| text(percent, it.rate)).unwrap_or_default())
            .collect()
    };
    let (percents, counts) =
        (row(|percent, _| format!("{percent}%")), row(|_, rate| format!("{}/{}", rate.part, rate.whole)));
    let label = |RateColumn { label: [own, shared], is_partial, .. }: &RateColumn| {
        [format!("{own}{}", if *is_partial { "*" } else { "" }), shared.clone()]
    };
    Chart::new(name, title, |canvas| {
        let plot = Plot::new(canvas, 40, columns.len(), 100, "%");
        for (column, x) in columns.iter().zip(&plot.centres) {
            let shade = if column.is_partial { PALE } else { colour(Verdict::TestFirst) };
            column.rate.percent().into_iter().for_each(|percent| plot.draw(canvas, *x, [0, percent], shade));
        }
        plot.write_row(canvas, &percents, |_| 8, INK);
        plot.write_row(canvas, &counts, |_| 24, MUTED);
        draw_labels(canvas, &plot, &columns.iter().map(label).collect::<Vec<_>>());
        let Some(target) = target else { return plot.base + 44 };
        let y = plot.y(target.round() as usize);
        let dashes = |from: i32, to: i32, y: i32| {
            for x in (from..to - 5).step_by(9) {
                canvas.rect((x, y - 2), (x + 5, y + 2), PAPER);
                canvas.rect((x, y - 1), (x + 5, y + 1), INK);
            }
        };
        dashes(plot.left, canvas.width, y);
        dashes(plot.left, plot.left + 27, plot.base + 54);
        canvas.text(&format!("target {target}%"), (plot.left + 30, plot.base + 54), HPos::Left, MUTED);
        plot.base + 62
    })
}

/// Each column has its count above it.
pub fn columns(name: &str, title: &str, columns: &[ChartColumn]) -> Chart {
    let total: Summary = columns.iter().map(|column| column.summary).sum();
    let sizes: Vec<usize> = columns.iter().map(|column| stack_size(column.summary)).collect();
    let figures: Vec<String> =
        sizes.iter().map(|size| if *size == 0 { String::new() } else { size.to_string() }).collect();
    Chart::new(name, title, |canvas| {
        let top = canvas.legend(stack(total).map(|(verdict, _)| verdict)) + 16;
        let plot = Plot::new(canvas, top, columns.len(), sizes.iter().copied().max().unwrap_or(0).max(1), "");
        for (column, x) in columns.iter().zip(&plot.centres) {
            let mut below = 0;
            for (verdict, count) in stack(column.summary) {
                plot.draw(canvas, *x, [below, below + count], colour(verdict));
                below += count;
            }
        }
        plot.write_row(canvas, &figures, |at| plot.y(sizes[at]) - 10, INK);
        draw_labels(canvas, &plot, &columns.iter().map(|column| column.label.clone()).collect::<Vec<_>>());
        plot.base + 44
    })
}

/// Of how many columns one can have a text without touching the next.
fn stride<'a>(texts: impl Iterator<Item = &'a String>, slot: i32) -> usize {
    (texts.map(|text| label_width(text)).max().unwrap_or(0) / slot.max(1) + 1) as usize
}

/// The last column always has its label.
fn draw_labels(canvas: &Canvas, plot: &Plot, labels: &[[String; 2]]) {
    let Plot { base, slot, .. } = *plot;
    let inside = |text: &str, x: i32| x.min(canvas.width + 8 - label_width(text) / 2);
    let placed: Vec<(&[String; 2], i32)> = labels.iter().zip(plot.centres.iter().copied()).collect();
    let stride = stride(labels.iter().map(|label| &label[0]), slot);
    for ([text, _], x) in placed.iter().rev().step_by(stride) {
        canvas.text(text, (inside(text, *x), base + 14), HPos::Center, MUTED);
    }
    let mut taken_from = i32::MAX;
    for run in placed.chunk_by(|one, other| one.0[1] == other.0[1]).rev() {
        let (text, left, right) = (&run[0].0[1], run[0].1, run[run.len() - 1].1);
        let (x, half) = (inside(text, left.midpoint(right)), label_width(text) / 2);
        if x + half <= taken_from && !text.is_empty() {
            canvas.rect((left - slot * 2 / 5, base + 25), (right + slot * 2 / 5, base + 26), GRID);
            canvas.text(text, (x, base + 36), HPos::Center, MUTED);
            taken_from = x - half;
        }
    }
}
