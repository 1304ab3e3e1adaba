//! Replays history: runs the tests of each piece of work on the code before it and after it.

mod checkout;
mod each;
mod job;
mod judge;
mod outcome;
mod patch;
mod plan;
mod production;
mod proofs;
mod reaching;
mod saved;
mod selection;
mod store;
mod trial;
mod undo;
mod work;

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
pub use each::TimeLeft;
use job::Job;
pub use job::ReplayOptions;
pub use outcome::{Judgement, Obstacle, Outcome, Replay, TestOutcome, Undoing, Untried};
use patch::Patch;
pub use proofs::Proofs;
pub use saved::{load, save};
use serde::Serialize;
pub use work::Work;

use crate::code::Classifier;
use crate::history::Repo;
use crate::runner;

/// The replays of a range.
#[derive(Serialize)]
pub struct Verified {
    /// In the range's order, for each commit that has both code and tests.
    pub commits: Vec<Replay>,
    /// Of its net change, if that is not just one commit's.
    pub request: Option<Replay>,
}

/// `announce` is told the position of a piece of work, and what is about to be done for it.
pub fn run(
    repo: &Repo,
    options: &ReplayOptions,
    works: &[Work],
    jobs: usize,
    announce: &(dyn Fn(usize, &str) + Sync),
) -> Result<Verified> {
    runner::check_interrupt()?;
    let next = AtomicUsize::new(usize::from(starts_with_a_repeat(repo, options, works)));
    let take_work = |repo: Repo| {
        let (mut job, mut done) = (Job::new(options, &repo)?, Vec::new());
        loop {
            runner::check_interrupt()?;
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(work) = works.get(position) else { return anyhow::Ok(done) };
            done.extend(
                job.replay(work, &|doing| announce(position, doing))?
                    .into_iter()
                    .map(|replay| (position, replay)),
            );
        }
    };
    let done: Result<Vec<_>> = std::thread::scope(|scope| {
        let spawn = |_| {
            let (repo, next, take_work) = (repo.clone(), &next, &take_work);
            scope.spawn(move || take_work(repo).inspect_err(|_| next.store(works.len(), Ordering::Relaxed)))
        };
        let jobs: Vec<_> = (0..jobs.min(works.len())).map(spawn).collect();
        jobs.into_iter().map(|job| job.join().expect("a replay does not panic")).collect()
    });
    let mut done = done?.concat();
    done.sort_by_key(|(position, _)| *position);
    let request =
        done.extract_if(.., |(position, _)| works[*position].is_request).next().map(|(_, replay)| replay);
    Ok(Verified { commits: done.into_iter().map(|(_, replay)| replay).collect(), request })
}

/// Whether the first work is a request whose code and tests all come from one commit, which then speaks for it.
fn starts_with_a_repeat(repo: &Repo, options: &ReplayOptions, works: &[Work]) -> bool {
    let [request, commits @ ..] = works else { return false };
    let classifier = Classifier::new(options.settings);
    let hash = |work: &Work| Patch::of(repo, &classifier, &work.commits[0]).and_then(|it| it.hash(repo)).ok();
    request.is_request
        && hash(request).is_some_and(|whole| commits.iter().any(|work| hash(work) == Some(whole)))
}
