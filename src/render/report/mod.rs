//! The report: an opening and a list of sections, written as one HTML page and as Markdown.

mod attention;
mod breakdowns;
mod html;
mod limits;
mod markdown;
mod opening;
mod page;
mod proof;
mod suite;
mod timing;

pub use opening::sentence;
use page::{Block, Line, Section};
pub use suite::Suite;

use super::text::shortened;
use crate::audit::{Audit, Digest, Feature, GroupKey, Window};
use crate::gate::ExpectedTests;
use crate::history::{Forge, Id};

/// In the order of the page. A section with nothing to say returns none.
const SECTIONS: &[fn(&Report) -> Option<Section>] = &[
    breakdowns::repositories,
    breakdowns::periods,
    timing::lanes,
    timing::gaps,
    breakdowns::areas,
    attention::features,
    attention::bypasses,
    suite::tampering,
    suite::requirements,
    suite::floors,
    proof::section,
    breakdowns::agents,
    breakdowns::requested,
    timing::cycles,
    limits::left_out,
    limits::provisional,
    limits::method,
];

/// Both pages hold this, which tells them from files that are not ours to replace.
pub const SIGNATURE: &str = "Made by testfirst";

pub struct Report<'a> {
    /// Of the report's window, one for each repository.
    pub audits: &'a [Audit],
    pub sources: Vec<Source<'a>>,
    pub total: Digest,
    /// Of the window and as many of the months before it as the clones hold.
    pub history: &'a [Audit],
    pub previous: Option<Digest>,
    /// A breakdown that was asked for.
    pub group: Option<GroupKey>,
    pub opens_squashes: bool,
}

/// What the report needs of a repository besides its audit.
pub struct Source<'a> {
    pub forge: Option<Forge>,
    pub expected: ExpectedTests<'a>,
    pub is_shallow: bool,
    /// A hash of its `testfirst.toml`, if it has one.
    pub settings: Option<u64>,
    pub suite: Suite,
}

/// A feature with all that surrounds it.
#[derive(Clone, Copy)]
struct Item<'a> {
    feature: &'a Feature,
    audit: &'a Audit,
    source: &'a Source<'a>,
}

impl Report<'_> {
    /// The name and text of every file, the page first.
    pub fn files(&self) -> Vec<(String, String)> {
        let opening = opening::Opening::of(self);
        let sections: Vec<Section> = SECTIONS.iter().filter_map(|section| section(self)).collect();
        let mut files = vec![
            ("index.html".into(), html::page(&opening, &sections)),
            ("report.md".into(), markdown::page(&opening, &sections)),
        ];
        for block in sections.into_iter().flat_map(|section| section.blocks) {
            if let Block::Chart(chart) = block {
                files.push((chart.file_name, chart.wide + "\n"));
            }
        }
        files
    }

    fn window(&self) -> &Window {
        &self.audits[0].window
    }

    fn is_fleet(&self) -> bool {
        self.audits.len() > 1
    }

    fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.audits.iter().zip(&self.sources).flat_map(|(audit, source)| {
            audit.findings.features.iter().map(move |feature| Item { feature, audit, source })
        })
    }

    /// A feature's title, behind its repository's name if there are several.
    fn title(&self, item: Item) -> String {
        let title = shortened(&item.feature.title, 140);
        if self.is_fleet() { format!("{}: {title}", item.audit.repository) } else { title }
    }

    /// The title and the main commit.
    fn mention(&self, item: Item) -> Line {
        Line::from(self.title(item)).then(" ").then(item.source.commit(item.feature.source_commit))
    }
}

impl Source<'_> {
    fn commit(&self, id: Id) -> Line {
        Line::code(&id.short()).linked(self.forge.as_ref().map(|forge| forge.commit(id)))
    }
}
