//! Opens a squash through its pull request's ref, once the ref is shown to be that work.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CommitFacts, SourceFile, Squash, Step, message};
use crate::history::{Commit, Id, PullRef, Repo};

/// A ref with more commits than this holds other people's work too.
const MAX_COMMITS: usize = 500;
/// GitLab deletes refs after two weeks, so a clone has few; more are a mirror's old ones.
const MAX_UNNUMBERED: usize = 2000;

pub(super) struct PullRequests {
    by_number: FxHashMap<u64, Id>,
    /// GitLab's squashes name no number, but a rebased merge request has the squash's very tree.
    by_tree: FxHashMap<Id, Id>,
}

impl PullRequests {
    pub fn new(repo: &Repo, mut refs: Vec<PullRef>) -> Self {
        refs.sort_by_key(|pull| (pull.number, pull.head));
        let unnumbered = refs.iter().rev().filter(|pull| pull.from_gitlab).take(MAX_UNNUMBERED);
        Self {
            by_tree: unnumbered
                .filter_map(|pull| Some((repo.commit(pull.head).ok()?.tree, pull.head)))
                .collect(),
            by_number: refs.iter().map(|pull| (pull.number, pull.head)).collect(),
        }
    }

    fn head(&self, squash: &Commit) -> Option<Id> {
        if squash.parents.len() != 1 || self.by_number.is_empty() {
            return None;
        }
        let numbered = message::pull_request(squash).and_then(|number| self.by_number.get(&number));
        numbered.or_else(|| self.by_tree.get(&squash.tree)).copied()
    }

    /// The commits behind a squash, if its ref is here whole.
    fn commits(&self, repo: &Repo, squash: &Commit) -> Vec<Commit> {
        let found = self.head(squash).and_then(|head| repo.range(Some(squash.parents[0]), head).ok());
        found
            .filter(|commits| commits.len() <= MAX_COMMITS && commits.iter().all(|commit| !commit.cut_off))
            .unwrap_or_default()
    }

    pub fn may_hold(&self, repo: &Repo, squash: &Commit, ids: &[Id]) -> bool {
        self.commits(repo, squash).iter().any(|commit| ids.contains(&commit.id))
    }

    /// For each step, the steps that would take its place.
    pub fn openings(&self, repo: &Repo, steps: &[Step]) -> Vec<Vec<Step>> {
        let shared = Mutex::new(repo.clone());
        let opening = |repo: &mut Repo, step: &Step| {
            let own = self.commits(repo, &step.commit).into_iter().filter(|commit| !commit.is_merge());
            own.map(|commit| step.part(commit)).collect()
        };
        steps
            .par_iter()
            .with_min_len(256)
            .map_init(|| shared.lock().expect("no holder panics").clone(), opening)
            .collect()
    }
}

/// No commit is among the result twice, even if it was squashed and later also merged.
pub(super) fn open(steps: Vec<Step>, openings: Vec<Vec<Step>>) -> Vec<Step> {
    let merged: FxHashSet<Id> = steps.iter().map(|step| step.commit.id).collect();
    let mut seen: FxHashSet<Id> = FxHashSet::default();
    let mut opened = Vec::with_capacity(steps.len());
    for (squash, mut inside) in steps.into_iter().zip(openings) {
        if !seen.insert(squash.commit.id) {
            continue;
        }
        // A stacked pull request also holds the commits of the one under it.
        inside.retain(|step| !seen.contains(&step.commit.id));
        let landed_names: FxHashSet<u32> =
            squash.facts.sources.iter().map(|source| source.name.subject).collect();
        let has_landed = |source: &SourceFile| landed_names.contains(&source.name.subject);
        let lands_more_later =
            |step: &Step| merged.contains(&step.commit.id) && !step.facts.sources.iter().all(has_landed);
        if !is_same_work(&squash.facts, &inside) || inside.iter().any(lands_more_later) {
            opened.push(squash);
            continue;
        }
        let mut parent = squash.commit.parents[0];
        let topic = Arc::new(squash.commit);
        for mut step in inside {
            // Work that was undone in review never landed.
            step.facts.sources.retain(has_landed);
            step.commit.parents = vec![std::mem::replace(&mut parent, step.commit.id)];
            (step.topic, step.squash) = (Some(topic.clone()), Squash::Opened);
            seen.insert(step.commit.id);
            opened.push(step);
        }
    }
    opened
}

/// Whether the commits touch nearly all the files, and bring nearly all the names, that the squash does.
fn is_same_work(squash: &CommitFacts, inside: &[Step]) -> bool {
    let marks = |facts: &CommitFacts| -> (Vec<u32>, Vec<u32>) {
        let files = facts
            .sources
            .iter()
            .map(|source| source.name.subject)
            .chain(facts.tests.iter().map(|test| test.name.subject));
        let topics = facts.sources.iter().filter_map(|source| source.edit.about.as_ref());
        (files.collect(), topics.flat_map(|about| about.content.fresh.iter()).collect())
    };
    let (mut files, mut names) = (FxHashSet::default(), FxHashSet::default());
    for (step_files, step_names) in inside.iter().map(|step| marks(&step.facts)) {
        files.extend(step_files);
        names.extend(step_names);
    }
    let (squash_files, squash_names) = marks(squash);
    let covered = |wanted: &[u32], found: &FxHashSet<u32>, percent| {
        wanted.iter().filter(|mark| found.contains(mark)).count() * 100 >= wanted.len() * percent
    };
    !squash_files.is_empty() && covered(&squash_files, &files, 80) && covered(&squash_names, &names, 60)
}

/// The newest commit under `tip` that landed this pull request; else the head of its ref.
pub fn landing_of(repo: &Repo, tip: Id, number: u64) -> anyhow::Result<Option<Id>> {
    // Most questions are about recent work, so look there first.
    for count in [500, usize::MAX] {
        let newest = repo.newest(tip, count)?;
        if let Some(commit) = newest.iter().find(|commit| message::pull_request(commit) == Some(number)) {
            return Ok(Some(commit.id));
        }
    }
    Ok(repo.pull_refs()?.iter().find(|pull| pull.number == number).map(|pull| pull.head))
}
