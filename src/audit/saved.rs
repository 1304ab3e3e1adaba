//! Audits as they are saved, and the part of them that every later release reads back.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Audit, SCHEMA, Summary, all_features};
use crate::config::Policy;

/// One audit as it is, or several under their total.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Saved<'a> {
    One(&'a Audit),
    Many {
        schema: u32,
        #[serde(flatten)]
        total: Digest,
        repositories: &'a [Audit],
    },
}

impl<'a> Saved<'a> {
    pub fn of(audits: &'a [Audit]) -> Self {
        match audits {
            [audit] => Self::One(audit),
            _ => Self::Many { schema: SCHEMA, total: Digest::of(audits), repositories: audits },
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
        }
    }

    pub fn parse(json: &str) -> Result<Self> {
        const UNREADABLE: &str = "it is not a saved audit; write one with `testfirst audit --format json`";
        let json = json.trim_start_matches('\u{feff}');
        let Versioned { schema } = serde_json::from_str(json).context(UNREADABLE)?;
        ensure!(schema <= SCHEMA, "it has schema {schema}, from a newer release; upgrade testfirst");
        let digest: Self = serde_json::from_str(json).context(UNREADABLE)?;
        ensure!(digest.summary.adds_up(), "its counts do not add up; save the audit again");
        Ok(digest)
    }
}

impl Summary {
    fn adds_up(&self) -> bool {
        let verdicts: u128 = super::Verdict::ALL.iter().map(|verdict| self.count(*verdict) as u128).sum();
        verdicts == self.features as u128 && self.compliant <= self.judged && self.judged <= self.features
    }
}
