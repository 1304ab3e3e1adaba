//! Runs one piece of work's tests on both sides, and again if the result is surprising.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::checkout::{Checkout, Tree};
use super::judge::Judge;
use super::plan::Plan;
use super::{Judgement, Outcome};
use crate::history::Repo;
use crate::runner::{Invocation, Run, Runner};

/// Old code often hangs on a new test. With nothing to build, it gets ten times what the new code
/// took, and this much more.
const HANG: Duration = Duration::from_secs(60);

pub struct Trial<'a> {
    pub repo: &'a Repo,
    pub checkout: &'a mut Checkout,
    pub plan: &'a Plan,
    pub runner: Runner<'a>,
    pub invocations: Vec<Invocation>,
    pub before: Tree,
    pub after: Tree,
}

impl Trial<'_> {
    pub fn judge(&mut self, changes_behaviour: bool) -> Result<Judgement> {
        let (first, is_indirect) = self.attempt()?;
        if self.plan.is_guess && first.outcome >= Outcome::NeverRed {
            return Ok(Judgement::inconclusive(
                "only test helpers or data changed, and no test near them turned green",
            ));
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
        let (judge, limit, started) = (Judge::new(self.plan), self.runner.timeout, Instant::now());
        self.checkout.switch_to(self.repo, &self.after)?;
        let on_new = self.run(limit)?;
        if let Some(judgement) = judge.without_before(&on_new) {
            return Ok((judgement, false));
        }
        let patience = if self.plan.is_compiled() { limit } else { limit.min(HANG + 10 * started.elapsed()) };
        self.checkout.switch_to(self.repo, &self.before)?;
        Ok(judge.compare(&self.run(patience)?, &on_new))
    }

    fn run(&self, timeout: Duration) -> Result<Run> {
        if let Some(work_tree) = self.runner.work_tree {
            for preset in self.invocations.iter().filter_map(|invocation| invocation.preset) {
                self.checkout.borrow(work_tree, preset)?;
            }
        }
        Runner { timeout, ..self.runner }.run(&self.invocations)
    }
}
