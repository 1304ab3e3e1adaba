//! Shapes and text in pixels, through plotters, with the title and dark mode that it lacks.

use askama::Template;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::audit::Verdict;
use crate::render::text::plain;

/// `chart.svg` swaps these for their dark counterparts.
pub const INK: u32 = 0x1F_23_28;
pub const MUTED: u32 = 0x59_63_6E;
pub const GRID: u32 = 0xDD_E2_E8;
pub const BAND: u32 = 0xF3_F5_F8;
pub const PAPER: u32 = 0xFF_FF_FF;

const FONT_SIZE: i32 = 12;
pub const WIDE: i32 = 800;
pub const NARROW: i32 = 330;
/// plotters divides every font size by this.
const FONT_SCALE: f64 = 1.24;
/// Taller than any chart. The real height is known only after drawing.
const ROOM: u32 = 100_000;

pub type Point = (i32, i32);

pub struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    pub width: i32,
}

#[derive(Template)]
#[template(path = "chart.svg")]
struct SvgFrame<'a> {
    width: i32,
    height: i32,
    title: &'a str,
    shapes: &'a str,
}

/// Mid tones, which hold on light and dark paper. Neighbours in a stack differ in lightness too.
pub fn colour(verdict: Verdict) -> u32 {
    [0x14_8F_63, 0x6A_A6_E8, 0x8B_7F_C7, 0xF0_B0_3F, 0xD6_45_55, 0x7D_85_90, 0xB6_BE_C9][verdict as usize]
}

fn rgb(colour: u32) -> RGBColor {
    let [_, red, green, blue] = colour.to_be_bytes();
    RGBColor(red, green, blue)
}

/// An estimate for a wide sans-serif face, since the reader's font is unknown.
pub fn text_width(text: &str, size: i32) -> i32 {
    let hundredths = |c: char| match c {
        'i' | 'j' | 'l' | '\'' => 28,
        ' ' | 'f' | 't' | 'r' | 'I' | '.' | ',' | ':' | '/' | '-' | '(' | ')' | '·' => 38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2000}'.. => 100,
        'A'..='Z' | '#' | '<' | '>' | '=' | '+' | '&' => 74,
        _ => 62,
    };
    text.chars().map(hundredths).sum::<i32>() * size / 100
}

/// As much of `text` as fits in `room` pixels.
pub fn fitted(text: &str, room: i32) -> String {
    let shortened = |most| crate::render::text::shortened(text, most);
    (1..=room as usize / 3)
        .rev()
        .map(shortened)
        .find(|text| text_width(text, FONT_SIZE) <= room)
        .unwrap_or_default()
}

pub fn label_width(text: &str) -> i32 {
    text_width(text, FONT_SIZE)
}

impl Canvas<'_> {
    pub fn svg(width: i32, title: &str, draw: impl Fn(&Canvas) -> i32) -> String {
        let mut drawn = String::new();
        let height = {
            let area = SVGBackend::with_string(&mut drawn, (width as u32, ROOM)).into_drawing_area();
            draw(&Canvas { area, width })
        };
        let shapes =
            drawn.split_once('\n').map_or("", |(_root, rest)| rest.trim_end().trim_end_matches("</svg>"));
        let shapes = shapes.replace(" opacity=\"1\"", "").replace(" font-family=\"sans-serif\"", "");
        SvgFrame { width, height, title: &plain(title), shapes: &shapes }.to_string()
    }

    pub fn is_narrow(&self) -> bool {
        self.width <= NARROW
    }

    pub fn rect(&self, corner: Point, opposite: Point, colour: u32) {
        self.area
            .draw(&Rectangle::new([corner, opposite], rgb(colour).filled()))
            .expect("a string takes any shape");
    }

    pub fn dot(&self, centre: Point, radius: i32, colour: u32) {
        self.area.draw(&Circle::new(centre, radius, rgb(colour).filled())).expect("a string takes any shape");
    }

    /// Centred vertically on `at`.
    pub fn text(&self, text: &str, at: Point, anchor: HPos, colour: u32) {
        let font = ("sans-serif", f64::from(FONT_SIZE) * FONT_SCALE).into_font();
        let style = font.color(&rgb(colour)).pos(Pos::new(anchor, VPos::Center));
        self.area.draw(&Text::new(plain(text), at, style)).expect("a string takes any text");
    }

    /// Names the colours along the top, and returns the height that this took.
    pub fn legend(&self, verdicts: impl IntoIterator<Item = Verdict>) -> i32 {
        let (mut x, mut y) = (0, 10);
        for verdict in verdicts {
            let width = 15 + label_width(verdict.name());
            if x + width > self.width {
                (x, y) = (0, y + 20);
            }
            self.rect((x, y - 5), (x + 10, y + 5), colour(verdict));
            self.text(verdict.name(), (x + 15, y), HPos::Left, MUTED);
            x += width + 12;
        }
        y + 20
    }
}
