//! A report as one page that needs no other file, no script and no network.

use askama::Template;

use super::opening::Opening;
use super::page::{Block, FeatureEntry, SIGNATURE, Section, Style, StyledText};
use super::selections::FeatureSelection;
use crate::audit::{Direction, Summary, Verdict};
use crate::render::chart::colour;
use crate::render::text::{count, plain};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    opening: &'a Opening,
    sections: &'a [Section],
    /// Each with the classes of the selections that hold it.
    features: Vec<(&'a FeatureEntry, &'a str)>,
    selections: &'a [FeatureSelection],
    version: &'a str,
}

#[derive(Template)]
#[template(path = "block.html")]
struct BlockHtml<'a> {
    block: &'a Block,
}

#[derive(Template)]
#[template(path = "entry.html")]
struct EntryHtml<'a> {
    entry: &'a FeatureEntry,
    classes: &'a str,
}

#[derive(Template)]
#[template(path = "line.html")]
struct LineHtml<'a> {
    line: &'a StyledText,
}

fn block(block: &Block) -> BlockHtml<'_> {
    BlockHtml { block }
}

fn entry<'a>(entry: &'a FeatureEntry, classes: &'a str) -> EntryHtml<'a> {
    EntryHtml { entry, classes }
}

fn line(line: &StyledText) -> LineHtml<'_> {
    LineHtml { line }
}

/// The verdicts that say something about tests, each as wide as its count.
fn bar(summary: &Summary) -> String {
    let told =
        Verdict::ALL.into_iter().filter(|verdict| *verdict < Verdict::Unknown && summary.count(*verdict) > 0);
    let part = |verdict: Verdict| {
        let (name, count) = (verdict.name(), summary.count(verdict));
        format!(r#"<i class="{name}" style="flex: {count}" title="{count} {name}"></i>"#)
    };
    format!(r#"<span class="bar">{}</span>"#, told.map(part).collect::<String>())
}

/// The charts' colours, as a class for each verdict.
fn verdict_classes() -> String {
    Verdict::ALL
        .map(|verdict| format!(".{} {{ --verdict: #{:06x} }}\n", verdict.name(), colour(verdict)))
        .concat()
}

pub fn page(
    opening: &Opening,
    sections: &[Section],
    features: &[FeatureEntry],
    selections: &[FeatureSelection],
) -> String {
    let mut classes = vec![String::new(); features.len()];
    for selection in selections {
        selection.members.iter().for_each(|at| classes[*at] += &format!(" {}", selection.anchor));
    }
    let features = features.iter().map(|entry| (entry, classes[entry.at].as_str())).collect();
    Page { opening, sections, features, selections, version: env!("CARGO_PKG_VERSION") }.to_string() + "\n"
}
