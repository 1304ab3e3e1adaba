//! Compares the runs before and after a change, test by test.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::outcome::{Judgement, Outcome, TestOutcome};
use super::plan::Plan;
use super::selection::{CaseState, Origin};
use crate::code::Classifier;
use crate::runner::{Case, Missing, Run, RunnerMessages, Status, failures_before_time_out};

pub struct Judge<'a> {
    plan: &'a Plan,
    classifier: &'a Classifier<'a>,
    vocabulary: RunnerMessages,
    /// Thousands of cases can lack one name.
    introduced: RefCell<FxHashMap<String, bool>>,
}

/// One test's outcome, with what decides its weight among the others.
struct Judged {
    test: TestOutcome,
    state: CaseState,
    /// It failed on both sides, and was there before the work: perhaps an old failure.
    is_old_failure: bool,
}

impl<'a> Judge<'a> {
    pub fn new(plan: &'a Plan, classifier: &'a Classifier<'a>) -> Self {
        Self {
            plan,
            classifier,
            introduced: RefCell::default(),
            vocabulary: RunnerMessages::for_files(&plan.test_files),
        }
    }

    /// The judgement that the run on the new code settles by itself, if it does.
    pub fn without_before(&self, after: &Run) -> Option<Judgement> {
        if after.timed_out {
            return Some(Judgement::inconclusive("the tests timed out on the new code"));
        }
        after
            .cases
            .iter()
            .all(|case| case.status == Status::Skipped)
            .then(|| Judgement::inconclusive("no tests ran"))
    }

    /// Also tells whether the result rests on tests that the work did not touch.
    pub fn compare(&self, before: &Run, after: &Run) -> (Judgement, bool) {
        if before.timed_out {
            let known = failures_before_time_out(before, after);
            let judged = (!known.cases.is_empty()).then(|| self.compare(&known, after));
            return judged
                .filter(|(judgement, _)| judgement.outcome.was_red())
                .unwrap_or((Judgement::inconclusive("the tests timed out on the old code"), false));
        }
        let mut judged = self.each_test(before, after);
        let is_own = |it: &Judged| it.state >= CaseState::Changed;
        let own_was_red = judged.iter().any(|it| is_own(it) && it.test.outcome.was_red());
        if self.plan.selection.has_changed_tests() {
            judged.retain(|it| {
                is_own(it) || (!own_was_red && it.state == CaseState::Affected && it.test.outcome.was_red())
            });
        } else if judged.iter().any(|it| it.state >= CaseState::Affected) {
            judged.retain(|it| it.state >= CaseState::Affected);
        }
        let Some(deciding) = judged.iter().min_by_key(|it| it.rank()) else {
            return (
                Judgement::inconclusive("the added or changed tests were skipped, or did not run"),
                false,
            );
        };
        let outcome = deciding.test.outcome;
        let mut cause = format!("{} {}", deciding.test.name, deciding.test.cause);
        let alike = judged.iter().filter(|it| it.test.outcome == outcome).count() - 1;
        if alike > 0 {
            cause += &format!(" (and {alike} more)");
        }
        let failing = judged.iter().filter(|it| it.test.outcome == Outcome::NeverGreen).count();
        if failing > 0 && outcome != Outcome::NeverGreen {
            cause += &format!("; {failing} still failing");
        }
        let origins = after.cases.iter().zip(self.plan.selection.origins(&after.cases));
        let skipped = origins
            .filter(|(case, origin)| case.status == Status::Skipped && origin.state >= CaseState::Changed)
            .count();
        if skipped > 0 && outcome == Outcome::NeverRed {
            cause += &format!("; {skipped} skipped");
        }
        let is_indirect = !is_own(deciding);
        let tests = judged.into_iter().map(|it| it.test).collect();
        (Judgement { outcome, cause, tests, partial: skipped > 0 }, is_indirect)
    }

    fn each_test(&self, before: &Run, after: &Run) -> Vec<Judged> {
        let mut earlier: FxHashMap<(&str, &str), &Case> = FxHashMap::default();
        for case in before.cases.iter().chain(before.failing()) {
            earlier.insert((&case.scope, &case.name), case);
        }
        let cases = after.cases.iter().zip(self.plan.selection.origins(&after.cases));
        let judge = |(case, Origin { state, path, commit }): (&Case, Origin)| {
            let earlier = earlier.get(&(case.scope.as_str(), case.name.as_str())).copied();
            let (outcome, cause) = match case.status {
                Status::Passed => self.passed_after(earlier.or_else(|| stand_in(before, case, path)), path),
                _ => self.failed_after(case, before),
            };
            let is_old_failure = state < CaseState::Added && earlier.is_some_and(Case::is_failing);
            // A nameless case stands for all the tests of its file or command.
            let holds_own = path.is_none_or(|path| self.plan.selection.changes_tests_in(path));
            let state = if case.name.is_empty() && holds_own { CaseState::Changed } else { state };
            let added = state == CaseState::Added
                || (case.name.is_empty() && self.plan.selection.adds_tests_in(path));
            let test = TestOutcome {
                name: case.title().into(),
                path: path.map(String::from),
                outcome,
                cause,
                commit,
                added,
            };
            Judged { test, state, is_old_failure }
        };
        cases.filter(|(case, _)| case.status != Status::Skipped).map(judge).collect()
    }

    fn passed_after(&self, before: Option<&Case>, path: Option<&str>) -> (Outcome, String) {
        let is_new_source = |path: &&str| self.plan.production.is_new_file(path);
        match (before, path.filter(is_new_source)) {
            (Some(case), _) if case.status == Status::Passed => {
                (Outcome::NeverRed, "passes on the old code too".into())
            }
            (Some(case), _) if case.is_failing() && !case.name.is_empty() => self.why_red(case),
            (_, Some(path)) => (Outcome::RedByMissingSymbol, format!("needs the new file {path}")),
            (Some(case), _) if case.is_failing() => self.why_red(case),
            _ => (Outcome::Inconclusive, "did not run on the old code".into()),
        }
    }

    fn why_red(&self, case: &Case) -> (Outcome, String) {
        let missing = self.vocabulary.missing(&case.message);
        let is_introduced = |name: &&Missing| {
            let ask = || self.plan.production.introduces(self.classifier, name);
            *self.introduced.borrow_mut().entry(name.to_string()).or_insert_with(ask)
        };
        if let Some(name) = missing.iter().find(is_introduced) {
            return (Outcome::RedByMissingSymbol, format!("needs {name}"));
        }
        let not_loaded = case.status == Status::NotLoaded;
        let is_compiled = self.plan.is_compiled();
        match missing.iter().find(|name| not_loaded || matches!(name, Missing::Module(_))) {
            Some(name) => {
                (Outcome::Inconclusive, format!("lacks {name} on the old code, which this work does not add"))
            }
            None if case.name.is_empty()
                && (not_loaded && is_compiled || self.vocabulary.broken(&case.message).is_some()) =>
            {
                (Outcome::Inconclusive, format!("did not build on the old code: {}", case.headline()))
            }
            None => (Outcome::RedGreen, format!("failed on the old code: {}", case.headline())),
        }
    }

    fn failed_after(&self, case: &Case, before: &Run) -> (Outcome, String) {
        let missing = self.vocabulary.missing(&case.message);
        if let Some(module) = missing.iter().find(|name| matches!(name, Missing::Module(_))) {
            return (
                Outcome::Inconclusive,
                format!("needs {module}, which is not installed; install it and run this again"),
            );
        }
        if let Some(words) = self.vocabulary.broken(&case.message) {
            return (Outcome::Inconclusive, format!("cannot run here: {words}"));
        }
        let loaded_before =
            !before.cases.is_empty() && before.cases.iter().all(|it| it.status != Status::NotLoaded);
        if case.status == Status::NotLoaded && !loaded_before {
            return (
                Outcome::Inconclusive,
                format!("does not build or load on either side: {}", case.headline()),
            );
        }
        (Outcome::NeverGreen, format!("fails on the new code: {}", case.headline()))
    }
}

impl Judged {
    /// The lowest rank decides: one test that went from red to green is proof, and "never red"
    /// may be said only when no test is in doubt.
    fn rank(&self) -> u8 {
        match self.test.outcome {
            Outcome::RedGreen => 0,
            Outcome::RedByMissingSymbol => 1,
            Outcome::NeverGreen if !self.is_old_failure => 2,
            Outcome::Inconclusive => 3,
            Outcome::NeverRed => 4,
            Outcome::NeverGreen => 5,
        }
    }
}

/// What speaks for a test that the earlier run does not list: the same test with other
/// parameters, else the failure to load its file.
fn stand_in<'a>(before: &'a Run, case: &Case, path: Option<&str>) -> Option<&'a Case> {
    if case.name.is_empty() {
        return before.failing().chain(&before.cases).next();
    }
    let function = case.name.split(['[', '(']).next().unwrap_or_default();
    let mut siblings = before.cases.iter().filter(|it| it.scope == case.scope && it.is_named(function));
    let mut unloaded = before.failing().filter(|it| it.name.is_empty());
    let own_file = unloaded.clone().find(|it| it.file.is_some() && it.file.as_deref() == path);
    let any_file = unloaded.find(|it| it.file.is_none() || path.is_none());
    let all_agree = |first: &&Case| siblings.clone().all(|it| it.status == first.status);
    let sibling = siblings.clone().next().filter(all_agree);
    sibling.or(own_file).or(any_file).or_else(|| siblings.find(|it| it.status == Status::Passed))
}
