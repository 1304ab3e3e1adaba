//! The links that stand whatever the odds.

use super::evidence::Order;
use super::proposal::Proposal;
use super::rule::Rule;
use crate::code::Shape;
use crate::mine::TestKind;

impl Proposal<'_> {
    pub(super) fn is_plain(&self) -> bool {
        match self.fit.order() {
            Order::First => {
                self.was_plainly_waiting()
                    || self.is_a_plain_cycle()
                    || self.is_first_by_name()
                    || self.awaits_its_file()
            }
            Order::Same => self.is_blind() || self.is_plainly_its_test(),
            Order::After => self.is_blind() || self.plainly_follows(),
        }
    }

    /// The source's own test gains a case that uses what changes.
    fn is_plainly_its_test(&self) -> bool {
        let uses_it =
            [Rule::UsesNewName, Rule::CallsChanged, Rule::CallsCaller, Rule::Reaches, Rule::SharesText];
        self.names_the_file()
            && (self.test.edit.adds_cases || self.test.edit.changes_values)
            && self.source.edit.shape == Shape::Behaviour
            && self.fit.evidence.rules.has_any(&uses_it)
    }

    /// New cases that are named after a file, and next that file is born.
    pub(super) fn awaits_its_file(&self) -> bool {
        self.source.is_new
            && self.test.edit.adds_cases
            && self.test.name.subject == self.source.name.subject
            && self.is_next_door()
            && !self.rivals.has_nearer_namesake
            && self.rivals.before_the_test == 0.0
    }

    /// It uses a name that only this change defines, so it cannot have passed.
    fn was_plainly_waiting(&self) -> bool {
        let theirs = &self.test_step.facts;
        // A commit of much else uses many names that some later change happens to define.
        let is_a_red = !theirs.changes_behaviour() && theirs.tests.len() <= 3 && !theirs.intent.refactors;
        let names_a_missing_file = self.source.is_new && self.fit.evidence.rules.has(Rule::SameName);
        let is_close = self.own.same_commit < 2.0 && self.fit.distance <= 3 && self.open_changes <= 3;
        let is_its_test = self.fit.evidence.rules.has_any(&[Rule::PairRule, Rule::Inline, Rule::SameName])
            || (is_close && (self.names_the_file() || self.fit.evidence.content >= 3.5));
        self.fit.evidence.is_decisive
            && is_its_test
            && self.source.edit.shape == Shape::Behaviour
            && self.rivals.between < self.fit.score() - 2.0
            && self.rivals.with_the_test < self.fit.score() - 2.0
            && (is_a_red || names_a_missing_file)
            && self.test.kind != TestKind::Support
    }

    /// New checks on one function, and then that function changes.
    fn is_a_plain_cycle(&self) -> bool {
        let follows_at_once = self.fit.distance == 1
            && (self.change_step.commit.authored - self.test_step.commit.authored).abs() <= 3600
            && (self.fit.evidence.rules.has_any(&[Rule::CallsChanged, Rule::CallsCaller, Rule::Reaches])
                || self.is_its_test_by_import())
            && self.rivals.before_the_test < self.fit.score();
        // After a longer pause, only a small test that does nothing but ask for more looks like a red.
        let edit = &self.test.edit;
        let only_asks = edit.added_lines.len() <= 10
            && (edit.removed_lines.is_empty() || (edit.changes_values && edit.removed_lines.len() == 1))
            && self.test_step.facts.sources.is_empty();
        self.are_a_couple()
            && (follows_at_once
                || (only_asks && self.covers_the_change() && self.rivals.between < self.fit.score() - 1.0))
            && self.own.later < self.fit.score() + 1.0
    }

    /// Where names are all there is to go by: the file's own test, just before it, with no rival.
    fn is_first_by_name(&self) -> bool {
        let rivals = &self.rivals;
        self.is_blind()
            && self.fit.distance <= 3
            && self.own.same_commit < 2.0
            && rivals.between.max(rivals.with_the_test).max(rivals.before_the_test) < self.fit.score() - 1.0
    }

    fn plainly_follows(&self) -> bool {
        let uses_its_new_name = self.fit.evidence.is_decisive
            && self.names_the_file()
            && self.test.edit.demands_more()
            && self.source.edit.shape == Shape::Behaviour;
        uses_its_new_name
            || (self.are_a_couple()
                && self.covers_the_change()
                && self.rivals.after_the_test < self.fit.score())
    }

    /// One commit only adds checks to a test of the source, and the other only changes that source.
    pub(super) fn are_a_couple(&self) -> bool {
        let (evidence, theirs) = (&self.fit.evidence, &self.test_step.facts);
        // Where the diff alone is a close call, a name that both bring in settles it.
        let is_behaviour = (self.source.edit.shape == Shape::Behaviour && self.source.edit.odds >= 0.75)
            || (self.source.edit.odds > -0.5 && evidence.rules.has(Rule::SharesNewName));
        self.open_changes == 1
            && theirs.tests.len() == 1
            && !theirs.changes_behaviour()
            && self.change_step.facts.tests.is_empty()
            && self.test.edit.demands_more()
            && is_behaviour
            && (evidence.place >= 1.5 || self.is_its_test_by_import() || evidence.rules.has(Rule::Reaches))
            && evidence.doubts == 0.0
    }

    /// The test imports the source or its caller, and they have something to say in common.
    fn is_its_test_by_import(&self) -> bool {
        let rules = self.fit.evidence.rules;
        rules.has_any(&[Rule::Imports, Rule::ImportsCaller])
            && rules.has_any(&[Rule::SharesText, Rule::SharesSubject])
    }

    /// The same author's checks call every function that changes, and no earlier work has a claim on them.
    pub(super) fn covers_the_change(&self) -> bool {
        self.source.edit.about.as_ref().is_some_and(|about| {
            self.test.edit.used.covers(&about.functions)
                || (about.functions.len() == 1
                    && (self.test.edit.used.meets(&about.callers)
                        || self.fit.evidence.rules.has(Rule::Reaches)))
        }) && self.test_step.commit.author.name == self.change_step.commit.author.name
            && self.rivals.before_the_test < self.fit.score() - 1.0
    }
}
