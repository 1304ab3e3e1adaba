//! Upright stacks of verdicts, on an axis of features.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordusize;
use plotters::style::text_anchor::HPos;

use super::canvas::{BAND, Canvas, GRID, INK, MUTED, label_width};
use super::{Chart, colour, scaled, stack, stack_size};
use crate::audit::Summary;

const WIDEST: i32 = 52;

pub struct Column {
    /// Two lines below it. Neighbours with the same second line share it.
    pub label: [String; 2],
    /// Written above it.
    pub figure: String,
    pub summary: Summary,
    pub is_shaded: bool,
}

struct Plot {
    left: i32,
    top: i32,
    base: i32,
    most: usize,
}

impl Plot {
    fn y(&self, count: usize) -> i32 {
        self.base - scaled(count, self.most, self.base - self.top - 22)
    }
}

pub fn columns(name: &str, title: &str, columns: &[Column]) -> Chart {
    let total: Summary = columns.iter().map(|column| column.summary).sum();
    let most = columns.iter().map(|column| stack_size(column.summary)).max().unwrap_or(0).max(1);
    Chart::new(name, title, |canvas| {
        let top = canvas.legend(stack(total).map(|(verdict, _)| verdict));
        let base = top + if canvas.is_narrow() { 160 } else { 190 };
        let plot = Plot { left: label_width(&most.to_string()) + 8, top, base, most };
        let edge = |at: usize| plot.left + scaled(at, columns.len(), canvas.width - plot.left);
        if let Some(first) = columns.iter().position(|column| column.is_shaded) {
            let count = columns.iter().filter(|column| column.is_shaded).count();
            canvas.rect((edge(first), top), (edge(first + count), base), BAND);
        }
        for tick in RangedCoordusize::from(0..most).key_points(6) {
            canvas.rect((plot.left, plot.y(tick)), (canvas.width, plot.y(tick) + 1), GRID);
            canvas.text(&tick.to_string(), (plot.left - 7, plot.y(tick)), HPos::Right, MUTED);
        }
        let centres: Vec<i32> = (0..columns.len()).map(|at| (edge(at) + edge(at + 1)) / 2).collect();
        let slot = edge(1) - edge(0);
        draw_stacks(canvas, &plot, columns, &centres, slot);
        draw_labels(canvas, base, columns, &centres, slot);
        base + 44
    })
}

/// Of how many columns one can have a text without touching the next.
fn stride<'a>(texts: impl Iterator<Item = &'a String>, slot: i32) -> usize {
    (texts.map(|text| label_width(text)).max().unwrap_or(0) / slot.max(1) + 1) as usize
}

fn draw_stacks(canvas: &Canvas, plot: &Plot, columns: &[Column], centres: &[i32], slot: i32) {
    let half = (slot * 7 / 10).clamp(2, WIDEST) / 2;
    let has_room = stride(columns.iter().map(|column| &column.figure), slot + 4) == 1;
    for (column, &x) in columns.iter().zip(centres) {
        let mut below = 0;
        for (verdict, count) in stack(column.summary) {
            let bottom = plot.y(below);
            below += count;
            canvas.rect((x - half, plot.y(below).min(bottom - 1)), (x + half, bottom), colour(verdict));
        }
        if has_room && !column.figure.is_empty() {
            canvas.text(&column.figure, (x, plot.y(below) - 10), HPos::Center, INK);
        }
    }
}

/// The last column always has its label.
fn draw_labels(canvas: &Canvas, base: i32, columns: &[Column], centres: &[i32], slot: i32) {
    let inside = |text: &str, x: i32| x.min(canvas.width + 8 - label_width(text) / 2);
    let placed: Vec<(&[String; 2], i32)> =
        columns.iter().map(|column| &column.label).zip(centres.iter().copied()).collect();
    let stride = stride(columns.iter().map(|column| &column.label[0]), slot);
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
