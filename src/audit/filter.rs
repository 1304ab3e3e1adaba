//! A part of an audit: some of its features, or a shorter window.

use rustc_hash::FxHashSet;

use super::{Audit, Feature, Findings, Summary, Verdict, Window};
use crate::config::Globs;
use crate::history::Id;

/// A feature must match every list that is not empty, and one entry of a list is enough.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Parts of a name or an address, in any letter case.
    pub authors: Vec<String>,
    pub paths: Globs,
    /// Areas by name, or folders that hold the main change.
    pub areas: Vec<String>,
    pub teams: Vec<String>,
    pub verdicts: Vec<Verdict>,
}

impl Filter {
    /// `author ann; path src/core`, or none if it lets everything through.
    pub fn describe(&self) -> Option<String> {
        let verdicts = self.verdicts.iter().map(|verdict| verdict.name().to_owned()).collect();
        let lists = [
            ("author", &self.authors),
            ("path", &self.paths.patterns),
            ("area", &self.areas),
            ("team", &self.teams),
            ("verdict", &verdicts),
        ];
        let given = lists.iter().filter(|(_, list)| !list.is_empty());
        let parts: Vec<String> = given.map(|(name, list)| format!("{name} {}", list.join(" or "))).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    pub fn apply(&self, audit: Audit) -> Audit {
        let Some(description) = self.describe() else { return audit };
        let authors: Vec<String> = self.authors.iter().map(|author| author.trim().to_lowercase()).collect();
        let by_authors = audit.findings.commits.iter().filter(|row| {
            let person = format!("{} <{}>", row.author, row.email).to_lowercase();
            authors.iter().any(|author| person.contains(author))
        });
        let written: FxHashSet<Id> = by_authors.map(|row| row.commit).collect();
        let kept = audit.findings.select(|feature| {
            (authors.is_empty() || written.contains(&feature.source_commit))
                && (self.areas.is_empty() || self.areas.iter().any(|area| feature.is_in_area(area)))
                && (self.teams.is_empty() || self.teams.iter().any(|team| feature.is_owned_by(team)))
                && (self.verdicts.is_empty() || self.verdicts.contains(&feature.verdict))
                && (self.paths.patterns.is_empty()
                    || feature.changes.iter().any(|change| self.paths.matches(&change.path)))
        });
        Audit { filter: Some(description), ..audit.with(kept) }
    }
}

impl Feature {
    /// A folder counts too, since a large area is shown as its folders.
    fn is_in_area(&self, typed: &str) -> bool {
        let area = typed.trim().replace('\\', "/").trim_start_matches("./").trim_matches('/').to_lowercase();
        self.area.to_lowercase() == area || self.source_path.to_lowercase().starts_with(&(area + "/"))
    }

    /// `@shop/billing` may be typed as `shop/billing` or `billing`.
    fn is_owned_by(&self, typed: &str) -> bool {
        let team = typed.trim().trim_start_matches('@').to_lowercase();
        self.teams.iter().any(|own| own.trim_start_matches('@') == team || own.ends_with(&format!("/{team}")))
    }
}

impl Findings {
    /// The features that are wanted, with their commits.
    fn select(&self, is_wanted: impl Fn(&Feature) -> bool) -> Self {
        let features: Vec<Feature> = self.features.iter().filter(|it| is_wanted(it)).cloned().collect();
        let ids: FxHashSet<Id> = features.iter().flat_map(|feature| &feature.commits).copied().collect();
        let commits = self.commits.iter().filter(|row| ids.contains(&row.commit)).cloned().collect();
        Self { features, commits }
    }
}

impl Audit {
    /// The features that landed in `window`, which lies within this audit's.
    pub fn during(&self, window: &Window) -> Self {
        let kept = self.findings.select(|feature| window.holds(feature.landed));
        Self { window: window.clone(), ..self.with(kept) }
    }

    fn with(&self, findings: Findings) -> Self {
        let summary = Summary::of(&findings.features);
        Self {
            repository: self.repository.clone(),
            revision: self.revision.clone(),
            window: self.window.clone(),
            filter: self.filter.clone(),
            summary,
            reveal_squashes: self.reveal_squashes.clone().filter(|_| summary.squashed > 0),
            unmatched_corrections: self.unmatched_corrections.clone(),
            findings,
            ..*self
        }
    }
}
