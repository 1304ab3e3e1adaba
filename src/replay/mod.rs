//! Replays history: runs the tests of each piece of work on the code before it and after it.

mod checkout;
mod judge;
mod outcome;
mod plan;
mod production;
mod selection;
mod store;
mod trial;
mod work;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

pub use outcome::{Judgement, Outcome, Replay, TestOutcome};
pub use store::Store;
pub use work::Work;

use crate::code::Classifier;
use crate::config::Settings;
use crate::history::Repo;
use crate::runner::{self, Invocation, Runner, UnsafeName};
use checkout::Checkout;
use plan::Plan;
use trial::Trial;

pub struct Replayer<'a> {
    pub settings: &'a Settings,
    /// The user's test command, in place of the presets.
    pub command: Option<&'a str>,
    pub timeout: Duration,
    pub jobs: usize,
    /// Whether stored results are read. New ones are stored either way.
    pub reuse: bool,
    /// Told the position of a piece of work and its command, before that command runs.
    pub announce: &'a (dyn Fn(usize, &str) + Sync),
}

impl Replayer<'_> {
    /// A replay for each commit of `works` that has both code and tests, in their order.
    pub fn run(&self, repo: &Repo, works: &[Work]) -> Result<Vec<Replay>> {
        runner::check_interrupt()?;
        let next = AtomicUsize::new(0);
        let done: Result<Vec<_>> = std::thread::scope(|scope| {
            let spawn = |_| {
                let (repo, next) = (repo.clone(), &next);
                scope.spawn(move || {
                    self.job(&repo, works, next).inspect_err(|_| next.store(works.len(), Ordering::Relaxed))
                })
            };
            let jobs: Vec<_> = (0..self.jobs.min(works.len())).map(spawn).collect();
            jobs.into_iter().map(|job| job.join().expect("a replay does not panic")).collect()
        });
        let mut replays = done?.concat();
        replays.sort_by_key(|(position, _)| *position);
        Ok(replays.into_iter().map(|(_, replay)| replay).collect())
    }

    /// Takes work until there is none left. Each job has a checkout of its own.
    fn job(&self, repo: &Repo, works: &[Work], next: &AtomicUsize) -> Result<Vec<(usize, Replay)>> {
        let (classifier, store) = (Classifier::new(self.settings), Store::of(repo));
        let (mut checkout, mut done) = (Checkout::new()?, Vec::new());
        loop {
            runner::check_interrupt()?;
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(work) = works.get(position) else { return Ok(done) };
            let key = self.key(work);
            let stored = work.commits.iter().map(|commit| store.get(commit.id, key).filter(|_| self.reuse));
            if let Some(stored) = stored.collect::<Option<Vec<_>>>() {
                for replay in stored {
                    done.push((position, self.with_own_command(replay, checkout.root())?));
                }
            } else if let Some(plan) = Plan::of(repo, &classifier, work)? {
                let (judgement, command) = self.replay(repo, &mut checkout, work, &plan, position)?;
                for replay in
                    work.replays(&judgement, &command, &plan.test_files, plan.selection.brings_tests())
                {
                    // A read-only repository still gets its answer.
                    let command = if self.command.is_some() { String::new() } else { command.clone() };
                    let _ = store.put(&Replay { command, ..replay.clone() }, key);
                    done.push((position, replay));
                }
            }
        }
    }

    /// The store leaves out the user's own command, so it is spelled out again.
    fn with_own_command(&self, mut replay: Replay, root: &Path) -> Result<Replay> {
        if self.command.is_some() {
            let runner =
                Runner { root, work_tree: None, command: self.command, sources: &[], timeout: self.timeout };
            replay.command = display(&runner.plan(&replay.test_files), root)?;
        }
        Ok(replay)
    }

    fn key(&self, work: &Work) -> u64 {
        let Work { before, after, earlier_tests, changes_behaviour, .. } = work;
        let way = (self.command, self.settings.fingerprint, env!("CARGO_PKG_VERSION"));
        xxh3_64(
            &serde_json::to_vec(&(before, after, earlier_tests, changes_behaviour, way)).expect("plain data"),
        )
    }

    /// The judgement, and the command that was run for it.
    fn replay(
        &self,
        repo: &Repo,
        checkout: &mut Checkout,
        work: &Work,
        plan: &Plan,
        position: usize,
    ) -> Result<(Judgement, String)> {
        if work.commits.iter().any(|commit| commit.cut_off) {
            let cause = "this shallow clone lacks the code from before; run `git fetch --unshallow`";
            return Ok((Judgement::inconclusive(cause), String::new()));
        }
        let (before, after) = plan.trees(repo, work)?;
        checkout.switch_to(repo, &after)?;
        let (root, sources) = (checkout.root().to_owned(), plan.production.paths());
        let (work_tree, timeout) = (repo.workdir(), self.timeout);
        let runner = Runner { root: &root, work_tree, command: self.command, sources: &sources, timeout };
        let invocations = runner.plan(&plan.test_files);
        if invocations.is_empty() {
            let cause = format!("no runner is known for {}; give one with --command", plan.test_files[0]);
            return Ok((Judgement::inconclusive(cause), String::new()));
        }
        let command = match display(&invocations, &root) {
            Err(error) if error.is::<UnsafeName>() => {
                return Ok((Judgement::inconclusive(error.to_string()), String::new()));
            }
            command => command?,
        };
        (self.announce)(position, &command);
        let mut trial = Trial { repo, checkout, plan, runner, invocations, before, after };
        Ok((trial.judge(work.changes_behaviour)?, command))
    }
}

fn display(invocations: &[Invocation], root: &Path) -> Result<String> {
    let commands: Result<Vec<_>> = invocations.iter().map(|it| it.display(root)).collect();
    Ok(commands?.join("; "))
}
