//! Features counted by who or what they belong to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Audit, Feature, Summary};
use crate::history::Owners;

pub const NO_AGENT: &str = "no agent declared";
const NO_OWNER: &str = "no owner";
/// With fewer features than this, an area is not split.
const FEWEST_TO_SPLIT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupKey {
    Author,
    Area,
    File,
    Language,
    Agent,
    Team,
    Repository,
}

/// What grouping needs of a feature. A saved audit has it too.
#[derive(Clone, Debug, Deserialize)]
pub struct Member {
    #[serde(skip)]
    pub repository: String,
    pub landed: DateTime<Utc>,
    author: String,
    area: String,
    source_path: String,
    language: String,
    agent: Option<String>,
    #[serde(default)]
    teams: Vec<String>,
    /// Of this feature alone.
    #[serde(skip)]
    pub summary: Summary,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub name: String,
    #[serde(flatten)]
    pub summary: Summary,
    /// Their places among the members that were grouped.
    #[serde(skip)]
    pub members: Vec<usize>,
}

impl Audit {
    pub fn assign_teams(&mut self, owners: &Owners) {
        let mut known = BTreeMap::new();
        for feature in &mut self.findings.features {
            let path = &feature.source_path;
            feature.teams.clone_from(known.entry(path.clone()).or_insert_with(|| owners.of(path)));
        }
    }
}

impl Member {
    /// In the order of `all_features`.
    pub fn all(audits: &[Audit]) -> Vec<Self> {
        let member = |audit: &Audit, feature: &Feature| Self {
            repository: audit.repository.clone(),
            landed: feature.landed,
            author: feature.author.clone(),
            area: feature.area.clone(),
            source_path: feature.source_path.to_string(),
            language: feature.language.clone(),
            agent: feature.agent.clone(),
            teams: feature.teams.clone(),
            summary: Summary::of([feature]),
        };
        audits
            .iter()
            .flat_map(|audit| audit.findings.features.iter().map(move |feature| member(audit, feature)))
            .collect()
    }
}

impl GroupKey {
    const ALL: [Self; 7] =
        [Self::Author, Self::Area, Self::File, Self::Language, Self::Agent, Self::Team, Self::Repository];

    pub fn name(self) -> &'static str {
        ["author", "area", "file", "language", "agent", "team", "repository"][self as usize]
    }

    /// People and repositories by name, which ranks nobody; the rest largest first.
    /// A feature that several teams own counts for each.
    pub fn groups(self, members: &[Member], is_fleet: bool) -> Vec<Group> {
        let areas = if self == Self::Area { split_areas(members) } else { Vec::new() };
        let mut places: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, member) in members.iter().enumerate() {
            let within =
                |place: &str| if is_fleet { format!("{}: {place}", member.repository) } else { place.into() };
            let names = match self {
                Self::Author => vec![member.author.clone()],
                Self::Area => vec![within(areas[at])],
                Self::File => vec![within(&member.source_path)],
                Self::Language => vec![member.language.clone()],
                Self::Agent => vec![member.agent.clone().unwrap_or(NO_AGENT.into())],
                Self::Team if member.teams.is_empty() => vec![NO_OWNER.into()],
                Self::Team => member.teams.clone(),
                Self::Repository => vec![member.repository.clone()],
            };
            names.into_iter().for_each(|name| places.entry(name).or_default().push(at));
        }
        let group = |(name, places): (String, Vec<usize>)| Group {
            name,
            summary: places.iter().map(|at| members[*at].summary).sum(),
            members: places,
        };
        let mut groups: Vec<Group> = places.into_iter().map(group).collect();
        match self {
            Self::Author | Self::Repository => groups.sort_by_cached_key(|group| group.name.to_lowercase()),
            _ => groups.sort_by_key(|group| Reverse(group.summary.features - group.summary.exempt)),
        }
        groups
    }

    /// A repository has its row even without features.
    pub fn groups_of(self, audits: &[Audit]) -> Vec<Group> {
        let mut groups = self.groups(&Member::all(audits), audits.len() > 1);
        if self == Self::Repository {
            let idle = audits.iter().filter(|audit| audit.findings.features.is_empty());
            groups.extend(idle.map(|audit| Group {
                name: audit.repository.clone(),
                summary: Summary::default(),
                members: Vec::new(),
            }));
            groups.sort_by_cached_key(|group| group.name.to_lowercase());
        }
        groups
    }
}

/// Each member's area. One that holds most of the work says nothing, so it gives way to its folders.
fn split_areas(members: &[Member]) -> Vec<&str> {
    let mut areas: Vec<&str> = members.iter().map(|member| member.area.as_str()).collect();
    let counts = |member: &Member| member.summary.with_tests_rate().whole;
    let all: usize = members.iter().map(counts).sum();
    loop {
        let mut sizes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        for (member, area) in members.iter().zip(&areas) {
            *sizes.entry((&member.repository, area)).or_default() += counts(member);
        }
        let Some((largest, _)) =
            sizes.into_iter().find(|(_, size)| 2 * size > all && *size >= FEWEST_TO_SPLIT)
        else {
            return areas;
        };
        let mut has_folders = false;
        for (member, area) in
            members.iter().zip(&mut areas).filter(|(it, area)| (&*it.repository, **area) == largest)
        {
            let inside = member.source_path.strip_prefix(*area).and_then(|rest| rest.strip_prefix('/'));
            if let Some(folder) = inside.and_then(|rest| rest.find('/')) {
                *area = &member.source_path[..area.len() + 1 + folder];
                has_folders = true;
            }
        }
        if !has_folders {
            return areas;
        }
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
