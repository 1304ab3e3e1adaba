//! SVG charts, each drawn once for a page's width and once for a phone's.

mod bars;
mod canvas;
mod columns;
mod timeline;

pub use bars::bars;
use canvas::Canvas;
pub use canvas::text_width;
pub use columns::{ChartColumn, RateColumn, columns, rates};
pub use timeline::{Lane, timeline};

use crate::audit::{Summary, Verdict};

const WIDE: i32 = 800;
const NARROW: i32 = 330;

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

/// Mid tones, which hold on light and dark paper. Neighbours in a stack differ in lightness too.
pub fn colour(verdict: Verdict) -> u32 {
    [0x14_8F_63, 0x6A_A6_E8, 0x8B_7F_C7, 0xF0_B0_3F, 0xD6_45_55, 0x7D_85_90, 0xB6_BE_C9][verdict as usize]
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
