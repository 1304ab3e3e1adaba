//! Audits as they are saved, and the part of them that every later release reads back.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::summary::Counted;
use super::{Audit, Headline, Measure, Member, Movement, SCHEMA, Shift, Summary, TwoPeriods, all_features};
use crate::config::Policy;

/// One audit as it is, or several under their total.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Saved<'a> {
    One(&'a Audit),
    Many {
        schema: u32,
        #[serde(flatten)]
        total: Box<Digest>,
        repositories: &'a [Audit],
    },
}

impl<'a> Saved<'a> {
    pub fn of(audits: &'a [Audit]) -> Self {
        match audits {
            [audit] => Self::One(audit),
            _ => Self::Many { schema: SCHEMA, total: Box::new(Digest::of(audits)), repositories: audits },
        }
    }
}

/// What a comparison needs.
#[derive(Debug, Deserialize, Serialize)]
pub struct Digest {
    pub window: Labelled,
    pub summary: Summary,
    /// None for repositories that do not share one.
    pub policy: Option<Policy>,
    #[serde(default)]
    pub paths_only: bool,
    pub filter: Option<String>,
    /// None for repositories that do not share one.
    pub target: Option<f64>,
    #[serde(skip)]
    pub members: Vec<Member>,
    #[serde(skip)]
    pub is_fleet: bool,
}

/// The features of a saved audit. An audit by groups has none.
#[derive(Deserialize)]
struct SavedFeatures {
    #[serde(default)]
    repository: String,
    #[serde(default)]
    features: Vec<SavedFeature>,
    #[serde(default)]
    repositories: Vec<SavedFeatures>,
}

#[derive(Deserialize)]
struct SavedFeature {
    #[serde(flatten)]
    member: Member,
    #[serde(flatten)]
    standing: Counted,
}

impl SavedFeatures {
    fn members(self) -> Vec<Member> {
        let member = |SavedFeature { mut member, standing }| {
            (member.repository, member.summary) = (self.repository.clone(), standing.summary());
            member
        };
        self.features
            .into_iter()
            .map(member)
            .chain(self.repositories.into_iter().flat_map(Self::members))
            .collect()
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Labelled {
    pub label: String,
}

#[derive(Deserialize)]
struct Versioned {
    schema: u32,
}

impl Digest {
    /// Of one or more audits of the same window.
    pub fn of(audits: &[Audit]) -> Self {
        let first = &audits[0];
        Self {
            window: Labelled { label: first.window.label.clone() },
            summary: Summary::of(all_features(audits)),
            policy: audits.iter().all(|audit| audit.policy == first.policy).then_some(first.policy),
            paths_only: first.paths_only,
            filter: first.filter.clone(),
            target: first.target.filter(|_| audits.iter().all(|audit| audit.target == first.target)),
            members: Member::all(audits),
            is_fleet: audits.len() > 1,
        }
    }

    /// The rate that was asked for, or else the policy's own. The target is for the policy's.
    pub fn headline(&self, asked: Option<Measure>) -> Headline {
        let own = Measure::of_policy(self.policy);
        let measure = asked.unwrap_or(own);
        Headline { measure, target: self.target.filter(|_| measure == own) }
    }

    pub fn since<'a>(&'a self, before: &'a Self) -> TwoPeriods<'a> {
        TwoPeriods {
            before: &before.members,
            after: &self.members,
            is_fleet: self.is_fleet || before.is_fleet,
        }
    }

    pub fn movement_since(&self, before: &Self, measure: Measure) -> Movement {
        if self.is_fleet || before.is_fleet {
            return self.since(before).movement(measure);
        }
        let shift = Shift::between(measure.rate(&before.summary), measure.rate(&self.summary));
        Movement { before: before.summary, after: self.summary, shift, left_out: Vec::new() }
    }

    pub fn parse(json: &str) -> Result<Self> {
        const UNREADABLE: &str = "it is not a saved audit; write one with `testfirst audit --format json`";
        let json = json.trim_start_matches('\u{feff}');
        let Versioned { schema } = serde_json::from_str(json).context(UNREADABLE)?;
        ensure!(schema <= SCHEMA, "it has schema {schema}, from a newer release; upgrade testfirst");
        let mut digest: Self = serde_json::from_str(json).context(UNREADABLE)?;
        ensure!(digest.summary.adds_up(), "its counts do not add up; save the audit again");
        let listed: SavedFeatures = serde_json::from_str(json).context(UNREADABLE)?;
        digest.is_fleet = !listed.repositories.is_empty();
        digest.members = listed.members();
        // An older release saved fewer counts, which its features still show.
        let counted: Summary = digest.members.iter().map(|member| member.summary).sum();
        let summary = &mut digest.summary;
        summary.with_tests =
            summary.with_tests.max(summary.test_first + summary.same_commit + summary.squashed);
        summary.witnessed = summary.witnessed.max(counted.witnessed);
        summary.witnessed_in_squashes = summary.witnessed_in_squashes.max(counted.witnessed_in_squashes);
        Ok(digest)
    }
}

impl Summary {
    fn adds_up(&self) -> bool {
        let verdicts: u128 = super::Verdict::ALL.iter().map(|verdict| self.count(*verdict) as u128).sum();
        verdicts == self.features as u128
            && self.compliant <= self.judged
            && self.judged <= self.features
            && self.with_tests <= self.features - self.exempt - self.unknown
            && self.witnessed_in_squashes <= self.squashed
            && self
                .witnessed
                .checked_sub(self.witnessed_in_squashes)
                .is_some_and(|rest| rest <= self.same_commit)
    }
}
