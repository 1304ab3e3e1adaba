//! The features, changes and commits of an audit's answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::{Definition, ReplayOutcome, Verdict, Weighing, instant};
use crate::code::{ChangeKind, Exemption};
use crate::config::{Policy, Settings};
use crate::history::Id;
use crate::link::Rules;
use crate::mine::Step;
use crate::model::Behaviour;

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub features: Vec<Feature>,
    pub commits: Vec<CommitRow>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Feature {
    /// The start of the id of its first commit that changes production code.
    pub id: String,
    pub title: String,
    pub verdict: Verdict,
    /// The chance that the verdict is right, from 0 to 1.
    pub confidence: f32,
    /// Whether that is too low to hold it against anyone.
    pub doubtful: bool,
    pub kind: ChangeKind,
    /// The policy that `judged` and `compliant` follow.
    #[serde(skip)]
    pub policy: Policy,
    pub judged: bool,
    pub compliant: bool,
    /// Whether its tests landed with it, in whatever order.
    pub with_tests: bool,
    pub bypassed: bool,
    pub bypass_reason: Option<String>,
    /// Whether `verdict` is a person's. Then `original_verdict` is ours.
    pub corrected: bool,
    pub correction_reason: Option<String>,
    pub original_verdict: Option<Verdict>,
    /// Which `[[correction]]` of the settings that is, from 0.
    #[serde(skip)]
    pub correction_number: Option<usize>,
    #[serde(skip)]
    pub late_tests_land_with_it: bool,
    pub evidence: Option<SelfReport>,
    /// What `verify` found, if its result is in this clone.
    pub replay: Option<ReplayOutcome>,
    /// Whether a test was seen to fail without it.
    pub proven: bool,
    /// What history alone says, if a replay decided otherwise.
    pub verdict_before_replay: Option<Verdict>,
    pub gap_seconds: Option<i64>,
    pub first_test: Option<DateTime<Utc>>,
    pub first_code: DateTime<Utc>,
    pub landed: DateTime<Utc>,
    /// Whether a test that is yet to be written could still change the verdict.
    pub provisional: bool,
    pub is_fix: bool,
    /// Only where a command has traced it.
    #[serde(skip)]
    pub rework: Option<Rework>,
    pub pull_request: Option<u64>,
    pub grouped_by: Grouping,
    pub author: String,
    pub agent: Option<String>,
    /// These five describe its main change, which has the feature's own verdict.
    pub source_path: Arc<str>,
    pub source_commit: Id,
    pub test_path: Option<Arc<str>>,
    pub test_commit: Option<Id>,
    pub area: String,
    pub language: String,
    /// The owners of `source_path`, by `CODEOWNERS` at the tip.
    pub teams: Vec<String>,
    /// Changed lines of production code, by verdict.
    pub lines: BTreeMap<Verdict, u32>,
    pub commits: Vec<Id>,
    #[serde(skip)]
    pub steps: Vec<usize>,
    /// Never empty. The JSON lists them beside the features.
    #[serde(skip)]
    pub changes: Vec<Change>,
    #[serde(skip)]
    pub weighing: Weighing,
}

/// What became of a feature.
#[derive(Clone, Debug, Default)]
pub struct Rework {
    /// The first bug fix that changed its lines.
    pub fix: Option<LaterFix>,
    /// Whether the history goes on for the whole 30 days. Only such features can be compared fairly.
    pub is_complete: bool,
}

#[derive(Clone, Debug)]
pub struct LaterFix {
    pub id: String,
    pub title: String,
    pub commit: Id,
    pub landed: DateTime<Utc>,
}

impl Rework {
    /// None while a fix could still come.
    pub fn was_fixed(&self) -> Option<bool> {
        (self.is_complete || self.fix.is_some()).then_some(self.fix.is_some())
    }
}

/// The strongest evidence that made several commits one feature.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    Merge,
    Squash,
    Ticket,
    Closeness,
    Alone,
}

/// What a `TDD-Evidence:` trailer claims.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelfReport {
    Witnessed,
    SavedFirst,
}

impl SelfReport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Witnessed => "witnessed",
            Self::SavedFirst => "saved-first",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub commit: Id,
    pub path: Arc<str>,
    pub feature: String,
    pub verdict: Verdict,
    /// The chance that the verdict is right, from 0 to 1.
    pub confidence: f32,
    /// Whether that is too low to hold it against anyone.
    pub doubtful: bool,
    pub kind: ChangeKind,
    pub test_commit: Option<Id>,
    pub test_path: Option<Arc<str>>,
    /// Why the test belongs.
    pub rules: Rules,
    pub exemption: Option<Exemption>,
    /// Whether the exemption is a judgement and not a certainty.
    pub inferred: bool,
    pub evidence: Option<SelfReport>,
    /// What `verify` found, if its result is in this clone.
    pub replay: Option<ReplayOutcome>,
    /// Whether a test was seen to fail without it.
    pub proven: bool,
    /// What history alone says, if a replay decided otherwise.
    pub verdict_before_replay: Option<Verdict>,
    /// Its definitions that can be undone without any test failing.
    pub unnoticed: Vec<Definition>,
    pub gap_seconds: Option<i64>,
    /// The first changed line, and how many lines of code changed.
    pub line: u32,
    pub lines: u32,
    /// The first few definitions that it edits.
    pub definitions: Vec<Box<str>>,
    /// The hashed name behind the strongest rule, for `explain`.
    #[serde(skip)]
    pub name: Option<u32>,
    /// What speaks for and against its altering behaviour.
    #[serde(skip)]
    pub signals: Vec<(Behaviour, f32)>,
    #[serde(skip)]
    pub turned_down: Vec<TurnedDown>,
}

/// A test that was considered for a change, and is more likely about something else.
#[derive(Clone, Debug, Serialize)]
pub struct TurnedDown {
    pub commit: Id,
    pub path: Arc<str>,
    /// The chance that it belongs after all.
    pub confidence: f32,
    /// What spoke for it.
    pub rules: Rules,
}

#[derive(Clone, Debug, Serialize)]
pub struct CommitRow {
    pub commit: Id,
    pub feature: Option<String>,
    pub subject: String,
    pub author: String,
    pub email: String,
    /// `human`, `agent` or `bot`.
    pub maker: &'static str,
    pub agent: Option<String>,
    pub authored: DateTime<Utc>,
    pub landed: DateTime<Utc>,
    pub is_merge: bool,
    pub source_files: usize,
    pub test_files: usize,
    /// The merge or squash commit that brought its topic branch in.
    pub landed_with: Option<Id>,
    /// The production files of a bot's routine commit, which is part of no feature.
    #[serde(skip)]
    pub left_out: Vec<Arc<str>>,
}

impl CommitRow {
    pub fn is_or_landed_with(&self, commit: Id) -> bool {
        self.commit == commit || self.landed_with == Some(commit)
    }

    pub(super) fn new(step: &Step, feature: Option<String>, settings: &Settings) -> Self {
        let (commit, maker) = (&step.commit, step.maker(settings));
        Self {
            commit: commit.id,
            feature,
            subject: commit.subject().into(),
            author: commit.author.name.clone(),
            email: commit.author.email.clone(),
            maker: maker.name(),
            agent: maker.agent(),
            authored: instant(commit.authored),
            landed: instant(step.landed),
            is_merge: commit.is_merge(),
            source_files: step.facts.sources.len(),
            test_files: step.facts.tests.len(),
            landed_with: step.topic.as_ref().map(|merge| merge.id),
            left_out: step.left_out.clone(),
        }
    }
}

impl Feature {
    /// Changed lines of production code that have a known verdict and are not exempt.
    pub fn counted_lines(&self) -> u32 {
        self.lines.range(..Verdict::Unknown).map(|(_, lines)| lines).sum()
    }

    /// The change that `source_path` and `source_commit` describe.
    pub fn main_change(&self) -> &Change {
        let is_main =
            |change: &&Change| change.commit == self.source_commit && change.path == self.source_path;
        self.changes.iter().find(is_main).unwrap_or(&self.changes[0])
    }
}

impl Findings {
    /// In the features' order.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.features.iter().flat_map(|feature| &feature.changes)
    }
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Findings", 2)?;
        fields.serialize_field("features", &self.features)?;
        fields.serialize_field("changes", &self.changes().collect::<Vec<_>>())?;
        fields.end()
    }
}
