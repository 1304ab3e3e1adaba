//! Features counted by who or what they belong to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use serde::Serialize;

use super::{Audit, Feature, Summary};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupKey {
    Author,
    Area,
    File,
    Language,
    Agent,
    Repository,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl GroupKey {
    const ALL: [Self; 6] =
        [Self::Author, Self::Area, Self::File, Self::Language, Self::Agent, Self::Repository];

    pub fn name(self) -> &'static str {
        ["author", "area", "file", "language", "agent", "repository"][self as usize]
    }

    fn of(self, audit: &Audit, feature: &Feature, is_fleet: bool) -> String {
        let within =
            |place: &str| if is_fleet { format!("{}: {place}", audit.repository) } else { place.into() };
        match self {
            Self::Author => feature.author.clone(),
            Self::Area => within(&feature.area),
            Self::File => within(&feature.source_path),
            Self::Language => feature.language.clone(),
            Self::Agent => feature.agent.clone().unwrap_or("(none)".into()),
            Self::Repository => audit.repository.clone(),
        }
    }

    /// People and repositories by name, which ranks nobody; the rest largest first.
    pub fn groups(self, audits: &[Audit]) -> Vec<Group> {
        let mut members: BTreeMap<String, Vec<&Feature>> = BTreeMap::new();
        for audit in audits {
            if self == Self::Repository {
                members.insert(audit.repository.clone(), Vec::new());
            }
            for feature in &audit.findings.features {
                members.entry(self.of(audit, feature, audits.len() > 1)).or_default().push(feature);
            }
        }
        let mut groups: Vec<Group> = members
            .into_iter()
            .map(|(name, features)| Group { name, summary: Summary::of(features) })
            .collect();
        match self {
            Self::Author | Self::Repository => groups.sort_by_cached_key(|group| group.name.to_lowercase()),
            _ => groups.sort_by_key(|group| Reverse(group.summary.features - group.summary.exempt)),
        }
        groups
    }
}

impl FromStr for GroupKey {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|key| key.name().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// The features of several audits.
pub fn all_features(audits: &[Audit]) -> impl Iterator<Item = &Feature> + Clone {
    audits.iter().flat_map(|audit| &audit.findings.features)
}
