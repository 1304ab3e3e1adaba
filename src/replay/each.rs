//! Undoes each changed definition on its own, and sees whether any test misses it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checkout::{Overlay, Tree};
use super::outcome::{Obstacle, Undoing, Untried};
use super::trial::Trial;
use super::undo::Undo;
use crate::audit::Definition;
use crate::runner::{Run, Status};

/// Undone code may hang. It gets five times what the tests took on the new code, and this much more.
const HANG: Duration = Duration::from_secs(20);

/// The time that is left for undoing, shared by all jobs.
pub struct TimeLeft(Mutex<Duration>);

impl TimeLeft {
    pub fn new(time: Duration) -> Self {
        Self(Mutex::new(time))
    }

    fn left(&self) -> Duration {
        *self.0.lock().expect("no job panics")
    }

    fn take(&self, time: Duration) {
        let mut left = self.0.lock().expect("no job panics");
        *left = left.saturating_sub(time);
    }
}

pub struct Undoer<'t, 'a> {
    pub trial: &'t mut Trial<'a>,
    pub budget: &'t TimeLeft,
    /// The test files besides the work's own that may reach a definition.
    pub other_tests: &'t dyn Fn(&Definition) -> Vec<String>,
    pub announce: &'t dyn Fn(&str),
}

/// What some test files do on the new code.
struct Baseline {
    passing: FxHashSet<(String, String)>,
    took: Duration,
}

/// Whether a test failed, or why none could tell.
type UndoAnswer = Result<bool, Obstacle>;

impl Undoer<'_, '_> {
    pub fn run(&mut self, undos: Vec<Undo>) -> Result<Undoing> {
        let (mut undoing, mut baselines, count) = (Undoing::default(), FxHashMap::default(), undos.len());
        if let Some((run, took)) = &self.trial.on_new {
            baselines.insert(self.trial.plan.test_files.clone(), Baseline::of(run, *took));
        }
        for (number, undo) in (1..).zip(undos) {
            let answer = if self.budget.left().is_zero() {
                Err(Obstacle::OutOfTime)
            } else {
                (self.announce)(&format!(
                    "undoing {} in {} ({number} of {count})",
                    undo.definition.name, undo.definition.path
                ));
                self.is_noticed(&undo, &mut baselines)?
            };
            match answer {
                Ok(true) => undoing.noticed.push(undo.definition),
                Ok(false) => undoing.unnoticed.push(undo.definition),
                Err(reason) => undoing.untried.push(Untried { definition: undo.definition, reason }),
            }
        }
        Ok(undoing)
    }

    /// The work's own tests go first, since they are few and the likeliest to fail.
    fn is_noticed(
        &mut self,
        undo: &Undo,
        baselines: &mut FxHashMap<Vec<String>, Baseline>,
    ) -> Result<UndoAnswer> {
        for version in &undo.versions {
            let mut tree = self.trial.after.clone();
            tree.insert(undo.definition.path.clone(), Overlay::Spliced(version.clone()));
            match self.fails(&tree, self.trial.plan.test_files.clone(), baselines)? {
                Err(Obstacle::DoesNotBuild) => continue,
                Ok(false) => {}
                answer => return Ok(answer),
            }
            let others = (self.other_tests)(&undo.definition);
            return Ok(
                match if others.is_empty() { Ok(false) } else { self.fails(&tree, others, baselines)? } {
                    Err(Obstacle::NoPassingTest) => Ok(false),
                    answer => answer,
                },
            );
        }
        Ok(Err(Obstacle::DoesNotBuild))
    }

    /// Whether a test in `files` that passes on the new code fails on `tree`.
    fn fails(
        &mut self,
        tree: &Tree,
        files: Vec<String>,
        baselines: &mut FxHashMap<Vec<String>, Baseline>,
    ) -> Result<UndoAnswer> {
        if !baselines.contains_key(&files) {
            let after = self.trial.after.clone();
            let Some((run, took)) = self.run_within_budget(&after, &files, self.trial.runner.timeout)? else {
                return Ok(Err(Obstacle::OutOfTime));
            };
            baselines.insert(files.clone(), Baseline::of(&run, took));
        }
        let baseline = &baselines[&files];
        if baseline.passing.is_empty() {
            return Ok(Err(Obstacle::NoPassingTest));
        }
        let limit = self.trial.runner.timeout;
        // A build can take far longer than the one that found nothing to do.
        let patience = if self.trial.plan.is_compiled() {
            limit.min(6 * HANG + 5 * baseline.took)
        } else {
            limit.min(HANG + 5 * baseline.took)
        };
        Ok(self
            .run_within_budget(tree, &files, patience)?
            .map_or(Err(Obstacle::OutOfTime), |(run, _)| baseline.is_broken_in(&run)))
    }

    /// None if the budget ended it.
    fn run_within_budget(
        &mut self,
        tree: &Tree,
        files: &[String],
        limit: Duration,
    ) -> Result<Option<(Run, Duration)>> {
        let (left, started) = (self.budget.left(), Instant::now());
        let run = self.trial.run(tree, files, limit.min(left))?;
        self.budget.take(started.elapsed());
        Ok((!run.timed_out || limit <= left).then(|| (run, started.elapsed())))
    }
}

impl Baseline {
    fn of(run: &Run, took: Duration) -> Self {
        let key = |case: &crate::runner::Case| (case.scope.clone(), case.name.clone());
        let mut passing: FxHashSet<_> =
            run.cases.iter().filter(|case| case.status == Status::Passed).map(key).collect();
        run.failing().for_each(|case| _ = passing.remove(&key(case)));
        Self { passing, took }
    }

    fn is_broken_in(&self, run: &Run) -> UndoAnswer {
        // A command that lists no tests when they pass may still list those that fail.
        let all_passed = self.passing.contains(&Default::default());
        let mut failed = run.cases.iter().filter(|case| case.status == Status::Failed);
        if run.timed_out
            || failed
                .any(|case| all_passed || self.passing.contains(&(case.scope.clone(), case.name.clone())))
        {
            return Ok(true);
        }
        let now = Self::of(run, self.took).passing;
        let is_unloaded = run.cases.iter().any(|case| case.status == Status::NotLoaded);
        if now.is_empty() || (is_unloaded && !self.passing.is_subset(&now)) {
            Err(Obstacle::DoesNotBuild)
        } else {
            Ok(false)
        }
    }
}
