//! Whether a test belongs to a change, given the circumstances and the other changes that it fits.
//!
//! It must be possible by the checks here. `plain` and `odds` then say how likely it is.

use super::evidence::{Fit, Order};
use super::rule::Rule;
use crate::mine::{SourceFile, Step, TestFile};
use crate::model::{Clue, Signal, flag};
use crate::project::Answer;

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

pub struct Proposal<'a> {
    pub(super) fit: &'a Fit,
    pub test: &'a TestFile,
    pub source: &'a SourceFile,
    pub test_step: &'a Step,
    pub change_step: &'a Step,
    pub(super) rivals: Rivals,
    pub(super) own: OwnTests,
    /// The commit's changes that a test could decide, and this one's share of their lines.
    pub open_changes: usize,
    pub share: f32,
}

impl Proposal<'_> {
    /// Whether anything at all connects the two. If not, the link is not weighed.
    pub(super) fn is_possible(&self) -> bool {
        match self.fit.order() {
            Order::First => self.could_be_red() || self.awaits_its_file(),
            Order::Same => self.has_a_connection(),
            Order::After => self.is_specific(0.3),
        }
    }

    /// Without contents, or without a preset, where the files lie is all there is to go by.
    pub(super) fn is_blind(&self) -> bool {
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
            && (points_here
                || is_neighbour
                || self.is_blind()
                || (self.are_a_couple() && self.covers_the_change())
                || (self.is_next_door() && evidence.doubts == 0.0))
    }

    fn could_be_red(&self) -> bool {
        let covers_earlier_work =
            self.rivals.have_satisfied_it || self.rivals.before_the_test > self.fit.score() + 3.0;
        self.is_specific(0.5)
            && (self.fit.evidence.doubts > Clue::Contradicted.weight() || self.is_announced())
            && !self.rivals.has_nearer_namesake
            && (self.fit.evidence.is_decisive || !covers_earlier_work)
    }

    /// Calls cannot always be followed, so the author's word counts where the test stands right before the code.
    fn is_announced(&self) -> bool {
        self.is_next_door() && self.subjects_agree() && self.test.reaches(self.source) != Answer::CannotReach
    }

    /// Whether the two commits' subjects share a word, other than the source's name.
    pub(super) fn subjects_agree(&self) -> bool {
        let (theirs, ours) = (&self.test_step.facts.subject_words, &self.change_step.facts.subject_words);
        self.fit.distance > 0 && theirs.shared(ours).any(|word| !self.source.name.words.has(word))
    }

    /// A test that merely shares the commit, and is about something else, earns nothing.
    fn has_a_connection(&self) -> bool {
        let evidence = &self.fit.evidence;
        let is_about_another =
            evidence.has_other_subject || self.source.is_new || self.test.names_its_subject();
        let connection = evidence.place
            + evidence.content
            + 0.5 * flag(evidence.rules.has(Rule::SharesSubject))
            + evidence.doubts;
        // A check that is only taken out can follow this very change, but tests nothing else.
        let only_removes =
            self.test.edit.only_removes && !self.test.edit.switches_on && evidence.content < 0.3;
        !only_removes && connection >= if is_about_another { 0.6 } else { 0.0 }
    }

    pub(super) fn names_the_file(&self) -> bool {
        self.fit.evidence.rules.has_any(&[Rule::PairRule, Rule::Inline, Rule::SameName, Rule::Imports])
    }

    /// A commit of tests alone, right beside one of code alone.
    pub(super) fn is_next_door(&self) -> bool {
        self.fit.distance == 1
            && self.test_step.facts.sources.iter().all(|source| !source.is_open())
            && self.change_step.facts.tests.iter().all(|test| !test.edit.demands_more())
    }
}
