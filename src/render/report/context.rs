//! What the sections of a report are written from.

use chrono::Datelike;
use rustc_hash::FxHashMap;

use super::page::StyledText;
use super::selections::Selections;
use crate::audit::{
    Activity, Audit, CommitRow, Digest, Feature, GroupKey, Headline, Measure, Rate, Summary, Unit, Window,
};
use crate::coverage::Area;
use crate::gate::ExpectedTests;
use crate::guard::Review;
use crate::history::{Forge, Id};
use crate::render::text::shortened;
use crate::trace::Matrix;

/// What a command gathers for a report.
pub struct Material<'a> {
    /// Of the report's window, one for each repository.
    pub audits: &'a [Audit],
    pub sources: &'a [Source<'a>],
    /// Of the window and as many of the months before it as the clones hold.
    pub history: &'a [Audit],
    pub previous: Option<Digest>,
    /// A breakdown that was asked for.
    pub group: Option<GroupKey>,
    pub rate: Option<Measure>,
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

/// What the guard, the trace and the coverage floors found in one repository.
pub struct Suite {
    pub review: Review,
    pub matrix: Option<Matrix>,
    pub areas: Vec<Area>,
    pub has_floors: bool,
    /// Whether the guard read only the newest commits.
    pub is_review_partial: bool,
}

pub struct Report<'a> {
    material: Material<'a>,
    pub total: Digest,
    pub headline: Headline,
    /// For each repository.
    activity: Vec<Activity<'a>>,
    pub commits: FxHashMap<Id, &'a CommitRow>,
    pub selections: Selections,
}

/// A feature with all that surrounds it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// Its place among all features, and among the members of the total.
    pub at: usize,
    pub feature: &'a Feature,
    pub audit: &'a Audit,
    pub source: &'a Source<'a>,
    pub activity: &'a Activity<'a>,
}

impl<'a> std::ops::Deref for Report<'a> {
    type Target = Material<'a>;
    fn deref(&self) -> &Material<'a> {
        &self.material
    }
}

impl<'a> Report<'a> {
    pub fn new(material: Material<'a>) -> Self {
        let total = Digest::of(material.audits);
        Self {
            headline: total.headline(material.rate),
            total,
            activity: material.history.iter().map(|audit| Activity::of(&audit.findings.features)).collect(),
            commits: material
                .audits
                .iter()
                .flat_map(|audit| &audit.findings.commits)
                .map(|row| (row.commit, row))
                .collect(),
            selections: Selections::default(),
            material,
        }
    }

    pub fn window(&self) -> &Window {
        &self.audits[0].window
    }

    /// The previous period's name, if it has a short one.
    pub fn previous_name(&self) -> Option<String> {
        self.window()
            .previous()
            .filter(|it| it.is(Unit::Month) || it.is(Unit::Quarter))
            .as_ref()
            .map(period_name)
    }

    pub fn is_fleet(&self) -> bool {
        self.audits.len() > 1
    }

    /// The rate that leads, of some of the features.
    pub fn rate_of(&self, summary: &Summary) -> Rate {
        self.headline.measure.rate(summary)
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let repositories = self.audits.iter().zip(self.sources).zip(&self.activity);
        let all = repositories.flat_map(|((audit, source), activity)| {
            audit.findings.features.iter().map(move |feature| (feature, audit, source, activity))
        });
        all.enumerate().map(|(at, (feature, audit, source, activity))| Item {
            at,
            feature,
            audit,
            source,
            activity,
        })
    }

    /// Those that firmly fail the policy, riskiest first.
    pub fn lapses(&self) -> Vec<Item<'_>> {
        let mut lapses: Vec<Item> = self.items().filter(|item| item.feature.is_lapse()).collect();
        lapses.sort_by_cached_key(|item| item.activity.rank(item.feature));
        lapses
    }

    /// `text`, linked to the features that pass `is_meant`. The caption stands above them.
    pub fn linked(
        &self,
        text: impl Into<StyledText>,
        caption: &str,
        is_meant: impl Fn(&Item) -> bool,
    ) -> StyledText {
        let members = self.items().filter(is_meant).map(|item| item.at).collect();
        text.into().linked(self.selections.link(caption, members))
    }

    /// How many features pass `is_meant`, linked to them.
    pub fn count(&self, caption: &str, is_meant: impl Fn(&Item) -> bool) -> StyledText {
        self.linked(StyledText::figure(self.items().filter(&is_meant).count()), caption, is_meant)
    }

    /// A feature's title, behind its repository's name if there are several.
    pub fn title(&self, item: Item) -> String {
        let title = shortened(&item.feature.title, 140);
        if self.is_fleet() { format!("{}: {title}", item.audit.repository) } else { title }
    }

    /// The title, linked to the evidence, and the main commit.
    pub fn mention(&self, item: Item) -> StyledText {
        let title = self.title(item);
        self.linked(&title, &title, |other| other.at == item.at)
            .then(" ")
            .then(item.source.commit(item.feature.source_commit))
    }
}

impl Source<'_> {
    pub fn commit(&self, id: Id) -> StyledText {
        StyledText::code(&id.short()).linked(self.forge.as_ref().map(|forge| forge.commit(id)))
    }

    pub fn file(&self, commit: Id, path: &str, line: u32) -> StyledText {
        StyledText::code(path).linked(self.forge.as_ref().map(|forge| forge.file(commit, path, line)))
    }
}

/// `April 2026`, `2026-Q1` or `21 July to 20 August 2026`.
pub fn period_name(window: &Window) -> String {
    match window.first_day().zip(window.last_day()) {
        Some((first, _)) if window.is(Unit::Month) => first.format("%B %Y").to_string(),
        Some((first, last)) if !window.is(Unit::Quarter) => {
            let start = first.format(if first.year() == last.year() { "%-d %B" } else { "%-d %B %Y" });
            format!("{start} to {}", last.format("%-d %B %Y"))
        }
        _ => window.label.clone(),
    }
}
