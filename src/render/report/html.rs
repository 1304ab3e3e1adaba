//! A report as one page that needs no other file, no script and no network.

use askama::Template;

use super::SIGNATURE;
use super::opening::Opening;
use super::page::{Block, Line, Section, Style};
use crate::audit::{Direction, Verdict};
use crate::render::chart::colour;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    opening: &'a Opening,
    sections: &'a [Section],
    version: &'a str,
}

#[derive(Template)]
#[template(path = "block.html")]
struct BlockHtml<'a> {
    block: &'a Block,
}

#[derive(Template)]
#[template(path = "line.html")]
struct LineHtml<'a> {
    line: &'a Line,
}

fn block(block: &Block) -> BlockHtml<'_> {
    BlockHtml { block }
}

fn line(line: &Line) -> LineHtml<'_> {
    LineHtml { line }
}

/// The charts' colours, as a class for each verdict.
fn verdict_classes() -> String {
    Verdict::ALL
        .map(|verdict| format!(".{} {{ --verdict: #{:06x} }}\n", verdict.name(), colour(verdict)))
        .concat()
}

fn anchor(title: &str) -> String {
    title.to_lowercase().replace(',', "").replace(' ', "-")
}

pub fn page(opening: &Opening, sections: &[Section]) -> String {
    Page { opening, sections, version: env!("CARGO_PKG_VERSION") }.to_string() + "\n"
}
