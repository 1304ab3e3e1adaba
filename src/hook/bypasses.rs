//! Every way round the loop that was taken, from history and from the journal, by week.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::journal::{Entry, Journal, Kind, Speaker};
use crate::audit::{Window, instant};
use crate::code::{Classifier, Draft, Elsewhere, Role};
use crate::config::Settings;
use crate::guard::ACCEPT_TRAILER;
use crate::history::{Commit, Id, Repo};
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
    /// From history `commit` or `accept`, and from the journal `edit` or `stop`.
    pub kind: &'static str,
    pub commit: Option<Id>,
    pub path: Option<String>,
    pub reason: String,
}

impl Bypasses {
    pub fn gather(repo: &Repo, settings: &Settings, steps: &[Step], window: &Window) -> Result<Self> {
        let bypass = |time: DateTime<Utc>, kind, path, reason: &str| {
            let week = time.with_timezone(&window.timezone).format("%G-W%V").to_string();
            Bypass { week, time, kind, commit: None, path, reason: reason.into() }
        };
        let (classifier, mut all) = (Classifier::new(settings), Vec::new());
        for step in steps.iter().filter(|step| step.in_range) {
            let of_commit = |kind, path, reason: &str| Bypass {
                commit: Some(step.commit.id),
                ..bypass(instant(step.landed), kind, path, reason)
            };
            let comments = if step.facts.bypass.is_some() {
                comments(repo, &classifier, &step.commit)?
            } else {
                Vec::new()
            };
            let trailers = |key| step.commit.trailers(key).filter(|reason| !reason.is_empty());
            // A trailer that repeats a comment is about the same code.
            let own = trailers("TDD-Bypass").filter(|reason| comments.iter().all(|(_, it)| it != reason));
            all.extend(own.map(|reason| of_commit("commit", None, reason)));
            all.extend(comments.iter().map(|(path, reason)| of_commit("commit", Some(path.clone()), reason)));
            all.extend(trailers(ACCEPT_TRAILER).map(|reason| of_commit("accept", None, reason)));
        }
        let mut unclaimed: Vec<usize> = (0..all.len()).filter(|&at| all[at].kind == "commit").collect();
        for entry in without_retries(Journal::new(repo.git_dir(), Speaker::default()).all()?) {
            if entry.kind == Kind::StopBypass {
                all.push(bypass(entry.time, "stop", None, &entry.reason));
            } else if let Some(at) = unclaimed.iter().position(|&at| all[at].is_commit_of(&entry)) {
                unclaimed.remove(at);
            } else {
                all.push(bypass(entry.time, "edit", Some(entry.path), &entry.reason));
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
    fn is_commit_of(&self, edit: &Entry) -> bool {
        self.path.as_ref().is_none_or(|path| *path == edit.path)
            && self.reason == edit.reason
            && (self.time - edit.time).abs() < UNTIL_COMMITTED
    }
}

/// Each `tdd-bypass:` comment that a commit adds to production code: its path and its reason.
fn comments(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Vec<(String, String)>> {
    let text = |id: Option<Id>| {
        anyhow::Ok(id.map(|id| repo.blob(id)).transpose()?.and_then(|it| it.bytes()).unwrap_or_default())
    };
    let (mut drafts, mut elsewhere) = (Vec::new(), Elsewhere::default());
    for file in repo.diff(repo.parent_tree(commit)?, commit.tree)? {
        if classifier.place(&file.path, file.linguist).likely == Role::Source {
            let draft = Draft::new(classifier.dialect(&file.path), text(file.old)?, text(file.new)?, false);
            elsewhere.note(&draft);
            drafts.push((file.path, draft));
        }
    }
    let found = drafts
        .iter()
        .flat_map(|(path, draft)| draft.bypasses(&elsewhere).map(|it| (path.clone(), it.clone())));
    Ok(found.collect())
}

/// The journal's bypasses. An edit is there twice if it was tried again, or if two agents' hooks both saw it.
fn without_retries(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut seen = rustc_hash::FxHashSet::default();
    entries.retain(|it| match it.kind {
        Kind::Bypass => {
            seen.insert((it.path.clone(), it.reason.clone(), it.before.clone(), it.time.date_naive()))
        }
        kind => kind == Kind::StopBypass,
    });
    entries
}
