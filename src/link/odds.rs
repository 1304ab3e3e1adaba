//! Whether a fit is good enough, given the circumstances and the test's other suitors.
//!
//! A few rules settle the plain cases. For the rest, the weights follow the model-labelled changes
//! of `tests/accuracy`; they are log-odds, so a link stands above zero.

use super::evidence::Fit;
use super::{Order, Rule, when};
use crate::code::{Exemption, Shape};
use crate::mine::{SourceFile, Step, TestFile, TestKind};

/// The best scores of other changes that the same test edit fits, by where they lie.
#[derive(Default)]
pub(super) struct Rivals {
    pub before_the_test: f32,
    pub with_the_test: f32,
    pub after_the_test: f32,
    /// After the test and before this change.
    pub between: f32,
    /// In this change's own commit.
    pub beside: f32,
    /// Whether earlier work already defined the new names that the test uses.
    pub have_satisfied_it: bool,
    /// Whether a file of the same name lies nearer to the test.
    pub has_nearer_namesake: bool,
}

/// The best scores of the tests before, in and after a change's commit.
#[derive(Clone, Copy, Default)]
pub(super) struct OwnTests {
    pub earlier: f32,
    pub same_commit: f32,
    pub later: f32,
}

pub(super) struct Suit<'a> {
    pub fit: &'a Fit,
    pub test: &'a TestFile,
    pub source: &'a SourceFile,
    pub test_step: &'a Step,
    pub change_step: &'a Step,
    pub rivals: Rivals,
    pub own: OwnTests,
    /// The commit's changes that a test could decide, and this one's share of their lines.
    pub open_changes: usize,
    pub share: f32,
}

impl Suit<'_> {
    pub fn stands(&self) -> bool {
        match self.fit.order() {
            Order::First => {
                self.could_be_red()
                    && (self.was_plainly_waiting() || self.is_a_plain_cycle() || self.odds_first() > 0.0)
            }
            Order::Same => self.has_a_connection() && self.odds_same() > 0.0,
            Order::After => self.is_specific(0.3) && (self.plainly_follows() || self.odds_after() > 0.0),
        }
    }

    /// Without contents, or without a preset, where the files lie is all there is to go by.
    fn is_blind(&self) -> bool {
        self.fit.evidence.place >= 1.5
            && (self.test.edit.is_unread || self.fit.evidence.rules.has(Rule::PairRule))
    }

    /// Whether anything points to this change, and not just to its file.
    fn is_specific(&self, least_content: f32) -> bool {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        let is_neighbour = self.fit.order() == Order::After
            && self.fit.distance == 1
            && evidence.place + evidence.doubts >= 1.5;
        let points_here = evidence.content >= least_content
            || evidence.rules.has_any(&[Rule::SameTicket, Rule::MarkedRed, Rule::SharesSubject]);
        !edit.only_removes
            && (edit.demands_more() || !edit.switches_on)
            && (points_here || is_neighbour || self.is_blind())
    }

    fn could_be_red(&self) -> bool {
        let is_spent = self.rivals.have_satisfied_it || self.rivals.before_the_test > self.fit.score() + 3.0;
        self.is_specific(0.5)
            && !self.rivals.has_nearer_namesake
            && (self.fit.evidence.is_decisive || !is_spent)
    }

    fn names_the_file(&self) -> bool {
        self.fit.evidence.rules.has_any(&[Rule::PairRule, Rule::Inline, Rule::SameName, Rule::Imports])
    }

    /// It uses a name that only this change defines, so it cannot have passed.
    fn was_plainly_waiting(&self) -> bool {
        let is_its_test = self.names_the_file()
            || (self.own.same_commit < 2.0 && self.fit.distance <= 3 && self.fit.evidence.content >= 3.5);
        self.fit.evidence.is_decisive
            && is_its_test
            && self.source.edit.shape == Shape::Behaviour
            && self.rivals.between < self.fit.score() - 2.0
            && self.rivals.with_the_test < self.fit.score() - 2.0
            && !self.test_step.facts.intent.refactors
            && self.test.kind != TestKind::Support
    }

    /// A commit of new checks on one function, and then that function changes, with no test.
    fn is_a_plain_cycle(&self) -> bool {
        let (evidence, theirs) = (&self.fit.evidence, &self.test_step.facts);
        let is_next = self.fit.distance == 1
            && (self.change_step.commit.authored - self.test_step.commit.authored).abs() <= 3600;
        let is_small = self.open_changes == 1
            && theirs.tests.len() == 1
            && !theirs.changes_behaviour()
            && self.change_step.facts.tests.is_empty();
        is_next
            && is_small
            && self.test.edit.demands_more()
            && self.source.edit.shape == Shape::Behaviour
            && evidence.place >= 1.5
            && evidence.doubts == 0.0
            && evidence.rules.has(Rule::CallsChanged)
            && self.rivals.before_the_test < self.fit.score()
            && self.own.later < self.fit.score() + 1.0
    }

    fn plainly_follows(&self) -> bool {
        self.fit.evidence.is_decisive
            && self.names_the_file()
            && self.test.edit.demands_more()
            && self.source.edit.shape == Shape::Behaviour
    }

    /// A test that merely shares the commit, and is about something else, earns nothing.
    fn has_a_connection(&self) -> bool {
        let evidence = &self.fit.evidence;
        let is_about_another =
            evidence.has_other_subject || self.source.is_new || self.test.names_its_subject();
        let connection = evidence.place
            + evidence.content
            + when(evidence.rules.has(Rule::SharesSubject), 0.5)
            + evidence.doubts;
        connection >= if is_about_another { 0.6 } else { 0.0 }
    }

    /// From 0 to 1.5: how far a rival's score threatens this one.
    fn threat(&self, rival: f32) -> f32 {
        when(rival > 2.5, (rival - self.fit.score() + 1.0).clamp(0.0, 3.0) / 2.0)
    }

    /// What counts the same way in any order.
    fn common_odds(&self) -> f32 {
        let by_shape = match self.source.edit.shape {
            Shape::Likely { exemption: Exemption::Removal, doubt: true } => -1.4,
            Shape::Likely { exemption: Exemption::Fields, .. } => -2.6,
            Shape::Likely { doubt: false, .. } => -1.9,
            Shape::Likely { doubt: true, .. } => -1.0,
            _ => 0.0,
        };
        by_shape
            + when(self.change_step.facts.intent.refactors, -0.6)
            + when(matches!(self.test.kind, TestKind::Support | TestKind::Data), -0.6)
    }

    fn odds_first(&self) -> f32 {
        let (evidence, theirs) = (&self.fit.evidence, &self.test_step.facts);
        let seconds_ahead = self.change_step.commit.authored - self.test_step.commit.authored;
        -3.5 + self.common_odds() + 0.33 * self.fit.score().min(10.0) + self.share
            - 0.35 * (self.open_changes as f32).ln()
            + when(evidence.rules.has(Rule::MarkedRed), 1.9)
            + when(self.test_step.shares_topic(self.change_step), 1.0)
            + when(theirs.intent.adds, 0.9)
            + when(
                self.fit.distance == 1
                    && self.test.edit.demands_more()
                    && theirs.sources.is_empty()
                    && self.own.same_commit < 2.0,
                0.4,
            )
            + when(self.is_blind(), 1.6)
            + when(theirs.intent.refactors, -1.1)
            + when(theirs.tests.len() >= 4, -1.0)
            + when(theirs.changes_behaviour(), -0.9)
            + when(seconds_ahead > 3600, -0.4)
            + when(self.test.edit.added_lines.len() > 60, -0.4)
            + when(!self.test.edit.demands_more(), -0.4)
            + when(self.source.is_new && !self.names_the_file(), -0.3)
            - 0.35 * self.own.same_commit.min(8.0)
            - 2.1 * self.threat(self.rivals.between)
            - 0.9 * self.threat(self.own.later)
            - 0.8 * self.threat(self.rivals.before_the_test)
            - 0.6 * self.threat(self.rivals.with_the_test)
            - 0.5 * self.threat(self.rivals.after_the_test)
    }

    fn odds_same(&self) -> f32 {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        -0.6 + self.common_odds() + 0.3 * self.fit.score().min(10.0) + 0.7 * evidence.place + 0.6 * self.share
            - 0.25 * (self.open_changes as f32).ln()
            + when(edit.adds_cases, 1.15)
            + when(edit.changes_values, 0.7)
            + when(!edit.demands_more(), -2.2)
            + when(evidence.has_other_subject, -0.8)
            - 0.3 * self.threat(self.rivals.beside)
            - 0.3 * self.threat(self.own.later - 1.0)
    }

    fn odds_after(&self) -> f32 {
        let (edit, theirs, ours) = (&self.test.edit, &self.test_step.facts, &self.change_step.facts);
        -3.3 + self.common_odds()
            + 0.48 * self.fit.score().min(10.0)
            + 0.7 * self.fit.evidence.place
            + when(edit.adds_cases, 1.0)
            + when(edit.changes_values, 0.3)
            + when(self.test_step.shares_topic(self.change_step), 1.0)
            + when(theirs.intent.adds, 0.8)
            + when(ours.intent.fixes, 0.4)
            + when(self.is_blind(), 0.6)
            + when(theirs.intent.refactors, -0.9)
            + when(!edit.demands_more(), -0.5)
            + when(self.test.kind == TestKind::Support, -0.6)
            + when(theirs.changes_behaviour(), -0.3)
            - 0.6 * self.threat(self.rivals.before_the_test)
            - 0.5 * self.threat(self.rivals.with_the_test)
            - 0.5 * self.threat(self.rivals.after_the_test)
    }
}
