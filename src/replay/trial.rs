//! Runs one piece of work's tests on both sides, and again if the result is surprising.

use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::checkout::{Checkout, Tree};
use super::judge::Judge;
use super::outcome::{Judgement, Outcome};
use super::plan::Plan;
use crate::code::Classifier;
use crate::history::Repo;
use crate::runner::{Invocation, Run, Runner};

/// Old code often hangs on a new test. With nothing to build, it gets ten times what the new code
/// took, and this much more.
const HANG: Duration = Duration::from_secs(60);

pub struct Trial<'a> {
    pub repo: &'a Repo,
    pub checkout: &'a mut Checkout,
    pub classifier: &'a Classifier<'a>,
    pub plan: &'a Plan,
    pub runner: Runner<'a>,
    /// The commands for each set of test files that was run.
    pub invocations: FxHashMap<Vec<String>, Vec<Invocation>>,
    pub before: Tree,
    pub after: Tree,
    /// The last run on the new code, and how long it took.
    pub on_new: Option<(Run, Duration)>,
}

impl Trial<'_> {
    pub fn judge(&mut self, changes_behaviour: bool) -> Result<Judgement> {
        let (first, is_indirect) = self.attempt()?;
        if self.plan.is_guess && first.outcome >= Outcome::NeverRed {
            return Ok(Judgement::inconclusive(
                "only test helpers or data changed, and no test near them turned green",
            ));
        }
        if self.plan.is_late() && first.outcome == Outcome::NeverGreen {
            return Ok(Judgement::inconclusive(format!(
                "its later test may need later code: {}",
                first.cause
            )));
        }
        let is_surprising = first.outcome == Outcome::NeverGreen
            || (first.outcome == Outcome::RedGreen && (is_indirect || !changes_behaviour));
        if is_surprising && self.attempt()?.0.outcome != first.outcome {
            return Ok(Judgement::inconclusive(format!("flaky: {}, but not in a second run", first.cause)));
        }
        Ok(first)
    }

    /// The new code goes first: if the tests cannot run there, the old code can show nothing.
    fn attempt(&mut self) -> Result<(Judgement, bool)> {
        let (plan, limit, started) = (self.plan, self.runner.timeout, Instant::now());
        let on_new = self.run(&self.after.clone(), &plan.test_files, limit)?;
        let (judge, took) = (Judge::new(plan, self.classifier), started.elapsed());
        let judged = match judge.without_before(&on_new) {
            Some(judgement) => (judgement, false),
            None => {
                let patience = if plan.is_compiled() { limit } else { limit.min(HANG + 10 * took) };
                judge.compare(&self.run(&self.before.clone(), &plan.test_files, patience)?, &on_new)
            }
        };
        self.on_new = Some((on_new, took));
        Ok(judged)
    }

    pub fn run(&mut self, tree: &Tree, test_files: &[String], timeout: Duration) -> Result<Run> {
        // The new code says which runner a test has, since the old may not have had its project yet.
        let invocations = match self.invocations.entry(test_files.to_vec()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                self.checkout.switch_to(self.repo, &self.after)?;
                place.insert(self.runner.plan(test_files))
            }
        };
        self.checkout.switch_to(self.repo, tree)?;
        if let Some(work_tree) = self.runner.work_tree {
            for preset in invocations.iter().filter_map(|invocation| invocation.preset) {
                self.checkout.borrow(work_tree, preset)?;
            }
        }
        Runner { timeout, ..self.runner }.run(invocations)
    }
}
