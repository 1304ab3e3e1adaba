//! Mines many commits on all cores, through the cache.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Step;
use super::cache::Cache;
use super::miner::Miner;
use crate::code::Classifier;
use crate::config::Settings;
use crate::history::{Id, Repo};

/// Told how many commits are done, and of how many.
pub type OnProgress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub pull_refs: bool,
    pub paths_only: bool,
    pub cache: bool,
    /// Whether the range is a request, which lands as one.
    pub is_request: bool,
    pub progress: OnProgress<'a>,
}

pub(super) fn mine_all(
    repo: &Repo,
    settings: &Settings,
    mut steps: Vec<&mut Step>,
    cache: Option<&Cache>,
    options: &Options,
) -> Result<()> {
    let trees: FxHashMap<Id, Id> = steps.iter().map(|step| (step.commit.id, step.commit.tree)).collect();
    let is_news = |step: &&&mut Step| cache.is_some_and(|cache| !cache.has_commit(step.commit.id));
    let encoded = |step: &&mut Step| Some((step.commit.id, postcard::to_stdvec(&step.commit).ok()?));
    let new_commits: Vec<_> = if repo.commits_are_fixed() {
        steps.par_iter().filter(is_news).filter_map(encoded).collect()
    } else {
        Vec::new()
    };
    steps.retain(|step| !(step.commit.cut_off || (step.commit.is_merge() && options.paths_only)));

    let is_mined = |step: &mut &mut Step| {
        let cached = cache.and_then(|cache| cache.facts(&step.commit));
        cached.map(|facts| step.facts = facts).is_some()
    };
    let mut steps: Vec<&mut Step> =
        steps.into_par_iter().filter_map(|mut step| (!is_mined(&mut step)).then_some(step)).collect();
    if steps.is_empty() && new_commits.is_empty() {
        return Ok(());
    }
    let classifier = Classifier::new(settings);
    let parent_tree = |miner: &Miner, step: &Step| {
        let tree =
            |parent: &Id| trees.get(parent).copied().map_or_else(|| Ok(miner.repo.commit(*parent)?.tree), Ok);
        step.commit.parents.first().map(tree).transpose() as Result<Option<Id>>
    };
    if repo.promisor().is_some() {
        let miner = Miner::new(repo.clone(), &classifier, options.paths_only);
        let with_parent = steps.iter().map(|step| Ok((&step.commit, parent_tree(&miner, step)?)));
        miner.fetch(&with_parent.collect::<Result<Vec<_>>>()?)?;
    }

    // Newest first: packs store old versions as deltas of newer ones.
    steps.reverse();
    let (total, done) = (steps.len(), AtomicUsize::new(0));
    // A new run starts with cold caches, so runs shorten only towards the end, to finish together.
    let mut rest = &mut steps[..];
    let runs = std::iter::from_fn(|| {
        let length = (rest.len() / (rayon::current_num_threads() * 2)).max(8).min(rest.len());
        rest.split_off_mut(..length).filter(|run| !run.is_empty())
    });
    let work = Mutex::new((repo.for_a_while(), runs));
    let lock = || work.lock().expect("no holder panics");
    let outcomes = rayon::broadcast(|_| {
        let miner = Miner::new(lock().0.clone(), &classifier, options.paths_only);
        for step in std::iter::from_fn(|| lock().1.next()).flatten() {
            step.facts = miner.mine(&step.commit, parent_tree(&miner, step)?)?;
            (options.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        }
        Ok(())
    });
    drop(work);
    outcomes.into_iter().collect::<Result<()>>()?;
    if let Some(cache) = cache {
        // The cache only saves time, so a repository that cannot be written to is no error.
        let _ = cache.store(
            steps.iter().filter(|step| step.facts.is_complete()).map(|step| (&step.commit, &step.facts)),
            &new_commits,
        );
    }
    Ok(())
}
