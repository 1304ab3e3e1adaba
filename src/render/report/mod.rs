//! The report: an opening and a list of sections, written as one HTML page and as Markdown.

mod attention;
mod breakdowns;
mod conclusions;
mod context;
mod evidence;
mod html;
mod limits;
mod markdown;
mod opening;
mod page;
mod payoff;
mod proof;
mod selections;
mod suite;
mod timing;

use context::Report;
pub use context::{Material, Source, Suite};
pub use page::SIGNATURE;
use page::{Block, Section};

/// In the order of the page. A section with nothing to say returns none.
const SECTIONS: &[fn(&Report) -> Option<Section>] = &[
    conclusions::section,
    attention::lapses,
    breakdowns::repositories,
    breakdowns::periods,
    breakdowns::areas,
    breakdowns::requested,
    breakdowns::agents,
    payoff::section,
    timing::order,
    proof::section,
    suite::tampering,
    attention::bypasses,
    attention::corrections,
    suite::requirements,
    suite::floors,
    limits::trust,
    limits::method,
];

pub struct RenderedReport {
    /// What the page opens with.
    pub sentence: String,
    /// The name and text of every file, the page first.
    pub files: Vec<(String, String)>,
}

pub fn write(material: Material) -> RenderedReport {
    let report = Report::new(material);
    let opening = opening::Opening::of(&report);
    let sections: Vec<Section> = SECTIONS.iter().filter_map(|section| section(&report)).collect();
    let features = evidence::all(&report);
    let selections = report.selections.into_vec();
    let mut files = vec![
        ("index.html".into(), html::page(&opening, &sections, &features, &selections)),
        ("report.md".into(), markdown::page(&opening, &sections, &features)),
    ];
    for block in sections.into_iter().flat_map(|section| section.blocks) {
        if let Block::Chart(chart) | Block::Picture(chart) = block {
            files.push((chart.file_name, chart.wide + "\n"));
        }
    }
    RenderedReport { sentence: opening.sentence.text(), files }
}
