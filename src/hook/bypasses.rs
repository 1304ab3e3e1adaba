//! Every way round the loop that was taken, from history and from the journal, by week.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::journal::{Entry, Journal, Kind};
use crate::audit::{Window, instant};
use crate::history::{Id, Repo};
use crate::mine::Step;

/// A bypass in the journal is the same one as a commit's with that reason within this time.
const UNTIL_COMMITTED: TimeDelta = TimeDelta::days(7);

#[derive(Serialize)]
pub struct Bypasses {
    pub weeks: Vec<Week>,
    /// Oldest first.
    pub bypasses: Vec<Bypass>,
}

#[derive(Serialize)]
pub struct Week {
    /// The ISO week, as in `2026-W09`.
    pub week: String,
    pub count: usize,
}

#[derive(Serialize)]
pub struct Bypass {
    pub week: String,
    pub time: DateTime<Utc>,
    /// `commit`, or from the journal `edit` or `stop`.
    pub kind: &'static str,
    pub commit: Option<Id>,
    pub path: Option<String>,
    pub reason: String,
}

impl Bypasses {
    pub fn gather(repo: &Repo, steps: &[Step], window: &Window) -> Result<Self> {
        let bypass = |time: DateTime<Utc>, kind, reason: String| {
            let week = time.with_timezone(&window.timezone).format("%G-W%V").to_string();
            Bypass { week, time, kind, commit: None, path: None, reason }
        };
        let mut all = Vec::new();
        for step in steps.iter().filter(|step| step.in_range) {
            let trailers = step.commit.trailers("TDD-Bypass").filter(|reason| !reason.is_empty());
            let mut reasons: Vec<&str> = step.facts.bypass.as_deref().into_iter().chain(trailers).collect();
            reasons.dedup();
            let of_commit = |reason: &str| Bypass {
                commit: Some(step.commit.id),
                ..bypass(instant(step.landed), "commit", reason.into())
            };
            all.extend(reasons.into_iter().map(of_commit));
        }
        for entry in Journal::new(repo.git_dir(), "").all()? {
            match entry.kind {
                Kind::StopBypass => all.push(bypass(entry.time, "stop", entry.reason)),
                Kind::Bypass if !all.iter().any(|known| known.is_the_same_as(&entry)) => {
                    all.push(Bypass { path: Some(entry.path), ..bypass(entry.time, "edit", entry.reason) });
                }
                _ => {}
            }
        }
        all.retain(|bypass| window.span().holds(bypass.time.timestamp()));
        all.sort_by_key(|bypass| bypass.time);
        let mut counts = BTreeMap::new();
        all.iter().for_each(|bypass| *counts.entry(bypass.week.clone()).or_default() += 1);
        Ok(Self {
            weeks: counts.into_iter().map(|(week, count)| Week { week, count }).collect(),
            bypasses: all,
        })
    }
}

impl Bypass {
    /// An edit is in the journal twice if it was retried, and in history too once it is committed.
    fn is_the_same_as(&self, edit: &Entry) -> bool {
        let same_place = self.commit.is_some() || self.path.as_ref() == Some(&edit.path);
        same_place && self.reason == edit.reason && (self.time - edit.time).abs() < UNTIL_COMMITTED
    }
}
