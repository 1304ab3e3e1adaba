//! The log-odds that a link is real, for each order. It stands above zero.
//!
//! The weights are fitted to the model-labelled changes of `tests/accuracy`.

use super::suit::Suit;
use super::{Rule, when};
use crate::mine::{TestFile, TestKind};

impl Suit<'_> {
    pub(super) fn odds_first(&self) -> f32 {
        let (evidence, edit, theirs, ours) =
            (&self.fit.evidence, &self.test.edit, &self.test_step.facts, &self.change_step.facts);
        let minutes = (self.change_step.commit.authored - self.test_step.commit.authored).abs() as f32 / 60.0;
        let edits_it = |own: &&TestFile| own.edit.removed_lines.meets(&edit.added_lines);
        let own_edit = ours.tests.iter().find(edits_it).map(|own| &own.edit);
        let is_lifted = own_edit.is_some_and(|own| own.switches_on);
        -5.05
            + 0.05 * self.score()
            + 0.55 * evidence.occasion
            + 0.25 * self.behaviour()
            + 1.70 * self.behaviour().min(0.0)
            + 0.40 * self.share
            + 1.00 * self.titles_echo()
            + 0.95 * self.test.name.nearness(&self.source.name)
            - 0.10 * minutes.ln_1p()
            + when(evidence.rules.has(Rule::SharesText), 0.55)
            + when(evidence.rules.has(Rule::MarkedRed) || theirs.intent.red, 0.80)
            + when(evidence.is_decisive, 0.85)
            + when(evidence.content < 0.3, -0.55)
            + when(self.test_step.shares_topic(self.change_step), 0.80)
            + when(theirs.intent.adds, 0.90)
            + when(theirs.intent.refactors, -1.00)
            + when(ours.intent.fixes, 0.60)
            + when(theirs.sources.iter().all(|source| !source.is_open()), 0.95)
            + when(self.is_next_door(), 0.35)
            + when(theirs.tests.len() >= 4, -0.45)
            + when(edit.adds_cases, 0.25)
            + when(!edit.demands_more(), -0.30)
            + when(self.test.kind == TestKind::Support, -0.80)
            + when(is_lifted && edit.marks_waiting, 0.30)
            + when(own_edit.is_some() && !is_lifted && !theirs.intent.red && !evidence.is_decisive, -2.05)
            - 0.35 * self.own.same_commit.min(8.0)
            - 1.35 * self.threat(self.rivals.between)
            - 0.60 * self.threat(self.own.later)
            - 1.20 * self.threat(self.rivals.before_the_test)
    }

    pub(super) fn odds_same(&self) -> f32 {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        -1.00
            + 1.15 * evidence.place
            + 0.95 * self.behaviour()
            + 0.70 * self.share
            + when(edit.adds_cases, 1.35)
            + when(edit.changes_values, 1.05)
            + when(evidence.content < 0.3, -0.45)
            + when(edit.switches_on, 1.15)
            + when(!edit.demands_more(), -1.50)
            + when(evidence.rules.has(Rule::ChangesTogether), 0.55)
            + when(evidence.rules.has(Rule::SharesSubject), 1.00)
            + when(evidence.has_other_subject, -0.85)
            + when(self.change_step.facts.intent.refactors, -0.80)
            + when(self.is_blind(), 2.0)
            - 0.45 * self.threat(self.rivals.beside)
            - 0.45 * self.threat(self.rivals.before_the_test)
            - 0.85 * self.threat(self.own.later - 1.0)
    }

    pub(super) fn odds_after(&self) -> f32 {
        let (evidence, edit, theirs) = (&self.fit.evidence, &self.test.edit, &self.test_step.facts);
        let titles_in_code = self
            .source
            .edit
            .about
            .as_ref()
            .map_or(0.0, |about| edit.title_words.share_in(&about.content.words));
        -4.35
            + 0.30 * self.score()
            + 0.95 * self.behaviour()
            + 1.20 * self.titles_echo()
            + 0.90 * titles_in_code
            + when(edit.adds_cases, 0.25)
            + when(edit.adds_checks, 1.05)
            + when(edit.changes_values, 0.80)
            + when(self.names_the_file(), 0.75)
            + when(evidence.has_other_subject, -0.70)
            + when(self.test_step.shares_topic(self.change_step), 0.85)
            - 0.20 * (self.fit.distance as f32).ln()
            + when(self.is_next_door(), 0.65)
            + when(theirs.intent.adds, 0.85)
            + when(theirs.intent.refactors || theirs.intent.tidies, -0.80)
            + when(self.test.kind == TestKind::Support, -0.85)
            + when(evidence.rules.has_any(&[Rule::CallsChanged, Rule::CallsCaller, Rule::UsesNewName]), 0.60)
            + when(self.is_blind(), 2.0)
            - 0.85 * self.threat(self.own.earlier)
            - 0.45 * self.threat(self.rivals.with_the_test)
            - 0.45 * self.threat(self.rivals.after_the_test)
    }

    /// From 0 to 1.5: how far a rival's score threatens this one.
    fn threat(&self, rival: f32) -> f32 {
        when(rival > 2.5, (rival - self.fit.score() + 1.0).clamp(0.0, 3.0) / 2.0)
    }

    /// From -2 to 2: how surely the change alters behaviour.
    fn behaviour(&self) -> f32 {
        self.source.edit.odds.clamp(-4.0, 4.0) / 2.0
    }

    fn score(&self) -> f32 {
        self.fit.score().min(10.0)
    }

    /// How much of the change's subject the test's titles repeat.
    fn titles_echo(&self) -> f32 {
        self.change_step.facts.subject_words.share_in(&self.test.edit.title_words)
    }
}
