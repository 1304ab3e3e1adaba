//! SVG charts, each drawn once for a page's width and once for a phone's.

mod bars;
mod canvas;
mod columns;
mod timeline;

pub use bars::bars;
use canvas::{Canvas, NARROW, WIDE};
pub use canvas::{colour, text_width};
pub use columns::{ChartColumn, RateColumn, columns, rates};
pub use timeline::{Lane, timeline};

use crate::audit::{Summary, Verdict};

pub struct Chart {
    pub file_name: String,
    /// What it shows, for those who cannot see it.
    pub title: String,
    pub wide: String,
    pub narrow: String,
}

impl Chart {
    /// `draw` returns the height that it used.
    fn new(name: &str, title: &str, draw: impl Fn(&Canvas) -> i32) -> Self {
        let [wide, narrow] = [WIDE, NARROW].map(|width| Canvas::svg(width, title, &draw));
        Self { file_name: format!("{name}.svg"), title: title.into(), wide, narrow }
    }
}

/// The verdicts that say something about tests, with their counts.
fn stack(summary: Summary) -> impl Iterator<Item = (Verdict, usize)> {
    let told = Verdict::ALL.into_iter().filter(|verdict| *verdict < Verdict::Unknown);
    told.map(move |verdict| (verdict, summary.count(verdict))).filter(|(_, count)| *count > 0)
}

fn stack_size(summary: Summary) -> usize {
    stack(summary).map(|(_, count)| count).sum()
}

/// `part` of `whole`, in pixels of `length`.
fn scaled(part: usize, whole: usize, length: i32) -> i32 {
    (part as f64 / whole.max(1) as f64 * f64::from(length)).round() as i32
}
