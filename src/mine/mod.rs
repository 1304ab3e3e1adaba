//! Turns a stretch of history into a list of steps, each a commit with its facts.

mod author;
mod branches;
mod cache;
mod edits;
mod facts;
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

use std::sync::Arc;

use anyhow::Result;
pub use author::Maker;
use cache::Cache;
pub use cache::cache_key;
pub use facts::{CommitFacts, SourceFile, TestFile, TestKind};
pub use listing::{ListedFile, listing};
pub use marks::{Mark, Standing as MarkStanding};
pub use message::Ticket;
pub use pool::{Options, Progress};
pub use request::Request;
pub use reverts::Undone;
pub use step::{REACH, Squash, Step};
pub use timeline::{Focus, Span};

use crate::config::Settings;
use crate::history::{Repo, Revisions};

/// The commits in `focus`, and enough on either side to judge them, parents first.
pub fn steps(
    repo: &Repo,
    settings: &Settings,
    revisions: Revisions,
    focus: &Focus,
    options: &Options,
) -> Result<Vec<Step>> {
    let is_cached = options.cache && !options.paths_only && !repo.is_overruled();
    let cache = is_cached.then(|| Arc::new(Cache::open(repo, settings)));
    let recalling = cache.clone().map(|cache| repo.recalling(Arc::new(move |id| cache.commit(id))));
    let repo = recalling.as_ref().unwrap_or(repo);
    let refs = if options.pull_refs { repo.pull_refs()? } else { Vec::new() };
    let pull_requests = pulls::PullRequests::new(repo, refs);
    let mut steps = timeline::load(repo, revisions, focus, &pull_requests)?;
    let mut openings = pull_requests.openings(repo, &steps);
    let mut unmined: Vec<&mut Step> = Vec::new();
    for (step, inside) in steps.iter_mut().zip(&mut openings) {
        unmined.extend(inside.iter_mut().chain([step]));
    }
    pool::mine_all(repo, settings, unmined, cache.as_deref(), options)?;
    for step in steps.iter_mut().chain(openings.iter_mut().flatten()) {
        step.leave_out_if_routine(options.paths_only);
    }
    branches::mark(&mut steps);
    let mut steps = pulls::open(steps, openings);
    step::trace_ancestry(&mut steps);
    repeats::exempt(&mut steps);
    let mailmap = repo.mailmap();
    steps.iter_mut().for_each(|step| mailmap.apply(&mut step.commit.author));
    Ok(steps)
}
