//! Turns a stretch of history into a list of steps, each a commit with its facts.

mod author;
mod branches;
mod cache;
mod edits;
mod facts;
#[cfg(test)]
pub mod imagined;
mod listed_file;
mod listing;
mod marks;
mod merges;
mod message;
mod miner;
mod pool;
mod pulls;
mod renames;
mod repeats;
mod request;
mod reverts;
mod step;
mod timeline;
mod touched;

use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
pub use author::Maker;
use cache::Cache;
pub use cache::cache_key;
pub use facts::{CommitFacts, SourceFile, TestFile, TestKind};
pub use listed_file::ListedFile;
pub use listing::listing;
pub use marks::{Mark, MarkStanding};
pub use message::Ticket;
pub use pool::{OnProgress, Options};
pub use pulls::landing_of;
use rayon::prelude::*;
pub use request::Request;
pub use reverts::Undone;
pub use step::{REACH, Squash, Step};
pub use timeline::{Focus, Span};

use crate::config::Settings;
use crate::history::{Commit, Id, Repo, Revisions};

/// Mined commits, parents first. Squashes are as they landed until `open` is called.
pub struct Mined {
    pub steps: Vec<Step>,
    /// For each step, the commits behind it. Empty if no step has any.
    openings: Vec<Vec<Step>>,
}

impl Mined {
    fn new(
        repo: &Repo,
        settings: &Settings,
        mut steps: Vec<Step>,
        mut openings: Vec<Vec<Step>>,
        options: &Options,
    ) -> Self {
        let mailmap = repo.mailmap();
        steps.par_iter_mut().chain(openings.par_iter_mut().flatten()).for_each(|step| {
            step.leave_out_if_routine(settings, options.paths_only);
            mailmap.apply(&mut step.commit.author);
        });
        branches::mark(&mut steps);
        relate(&mut steps);
        if openings.iter().all(Vec::is_empty) {
            openings.clear();
        }
        Self { steps, openings }
    }

    pub fn can_open(&self) -> bool {
        !self.openings.is_empty()
    }

    /// Puts a pull request's own commits in place of each squash that is shown to be their work.
    pub fn open(&mut self) {
        if self.can_open() {
            self.steps = pulls::open(take(&mut self.steps), take(&mut self.openings));
            relate(&mut self.steps);
        }
    }
}

fn relate(steps: &mut [Step]) {
    step::trace_ancestry(steps);
    repeats::exempt(steps);
}

/// The cache, if it may be used, and a handle that recalls commits from it.
fn with_cache(repo: &Repo, settings: &Settings, options: &Options) -> (Repo, Option<Arc<Cache>>) {
    if !options.cache || options.paths_only || repo.is_overruled() {
        return (repo.clone(), None);
    }
    let cache = Arc::new(Cache::open(repo, settings));
    let recalled = cache.clone();
    (repo.recalling(Arc::new(move |id| recalled.commit(id))), Some(cache))
}

/// The commits in `focus`, and enough on either side to judge them.
pub fn steps(
    repo: &Repo,
    settings: &Settings,
    revisions: Revisions,
    focus: &Focus,
    options: &Options,
) -> Result<Mined> {
    let (repo, cache) = &with_cache(repo, settings, options);
    let refs = if options.pull_refs { repo.pull_refs()? } else { Vec::new() };
    let pull_requests = pulls::PullRequests::new(repo, refs);
    let mut steps = timeline::load(repo, revisions, focus, &pull_requests)?;
    steps.iter_mut().for_each(|step| step.is_requested = options.is_request && step.in_range);
    let mut openings = pull_requests.openings(repo, &steps);
    let mut unmined: Vec<&mut Step> = Vec::new();
    for (step, inside) in steps.iter_mut().zip(&mut openings) {
        unmined.extend(inside.iter_mut().chain([step]));
    }
    pool::mine_all(repo, settings, unmined, cache.as_deref(), options)?;
    Ok(Mined::new(repo, settings, steps, openings, options))
}

/// Only the commits within `margin` of `ids` in the history of `tip`, so that the fit need not read it all.
pub fn around(
    repo: &Repo,
    settings: &Settings,
    tip: Id,
    ids: &[Id],
    margin: usize,
    options: &Options,
) -> Result<Mined> {
    let (repo, cache) = &with_cache(repo, settings, options);
    let (focus, pull_requests) = (Focus::Commits(ids.to_vec()), pulls::PullRequests::new(repo, Vec::new()));
    let mut steps = timeline::load(repo, Revisions { base: None, tip }, &focus, &pull_requests)?;
    let wanted: Vec<usize> = (0..steps.len()).filter(|&at| ids.contains(&steps[at].commit.id)).collect();
    let mut places = 0..;
    steps.retain(|_| {
        places.next().is_some_and(|at| wanted.iter().any(|it| at + margin >= *it && at <= it + margin / 2))
    });
    pool::mine_all(repo, settings, steps.iter_mut().collect(), cache.as_deref(), options)?;
    Ok(Mined::new(repo, settings, steps, Vec::new(), options))
}

/// A request's [`Request::squashed`] commit as the last step, after the history that it builds on.
pub fn squashed(repo: &Repo, settings: &Settings, squash: &Commit, options: &Options) -> Result<Mined> {
    let (recalling, cache) = &with_cache(repo, settings, options);
    let margin = squash.parents.first().map(|fork| timeline::margin(recalling, *fork));
    let mut steps = margin.transpose()?.unwrap_or_default();
    pool::mine_all(recalling, settings, steps.iter_mut().collect(), cache.as_deref(), options)?;
    let mut last = Step::new(squash.clone(), squash.committed, true);
    (last.squash, last.is_requested) = (Squash::Closed, true);
    // It borrows the tip's id, so it must stay out of the cache.
    pool::mine_all(repo, settings, vec![&mut last], None, options)?;
    steps.push(last);
    Ok(Mined::new(repo, settings, steps, Vec::new(), options))
}
