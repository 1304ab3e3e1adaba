//! Upright stacks of verdicts, on an axis of features.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordusize;
use plotters::style::text_anchor::HPos;

use super::canvas::{BAND, Canvas, GRID, INK, MUTED, label_width};
use super::{Chart, colour, scaled, stack, stack_size};
use crate::audit::Summary;

const WIDEST: i32 = 52;

pub struct Column {
    /// Two lines below it. The second is left out where it repeats the one before.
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
        for tick in RangedCoordusize::from(0..most).key_points(5) {
            canvas.rect((plot.left, plot.y(tick)), (canvas.width, plot.y(tick) + 1), GRID);
            canvas.text(&tick.to_string(), (plot.left - 7, plot.y(tick)), HPos::Right, MUTED);
        }
        let centres: Vec<i32> = (0..columns.len()).map(|at| (edge(at) + edge(at + 1)) / 2).collect();
        let slot = edge(1) - edge(0);
        draw_stacks(canvas, &plot, columns, &centres, slot);
        draw_labels(canvas, base, columns, &centres, slot);
        base + 38
    })
}

/// Of how many columns one can have a text without touching the next.
fn stride<'a>(texts: impl Iterator<Item = &'a String>, slot: i32) -> usize {
    (texts.map(|text| label_width(text)).max().unwrap_or(0) / slot.max(1) + 1) as usize
}

fn draw_stacks(canvas: &Canvas, plot: &Plot, columns: &[Column], centres: &[i32], slot: i32) {
    let half = (slot * 7 / 10).clamp(2, WIDEST) / 2;
    let has_room = stride(columns.iter().map(|column| &column.figure), slot) == 1;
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
    let stride = stride(columns.iter().map(|column| &column.label[0]), slot);
    let (mut said, mut free_from) = ("", i32::MIN);
    for (column, &x) in
        columns.iter().zip(centres).skip(columns.len().saturating_sub(1) % stride).step_by(stride)
    {
        let inside = |text: &str| x.min(canvas.width + 8 - label_width(text) / 2);
        let [first, second] = &column.label;
        canvas.text(first, (inside(first), base + 14), HPos::Center, MUTED);
        if second != said && inside(second) - label_width(second) / 2 >= free_from {
            canvas.text(second, (inside(second), base + 30), HPos::Center, MUTED);
            (said, free_from) = (second, inside(second) + label_width(second) / 2);
        }
    }
}
