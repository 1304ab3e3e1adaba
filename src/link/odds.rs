//! The log-odds that a link is real, for each order. It stands above zero.
//!
//! The weights are fitted to the model-labelled changes of `tests/accuracy`.

use super::suit::Suit;
use super::{Rule, when};
use crate::mine::{TestFile, TestKind};

/// Lines of an edit.
const LARGE: u32 = 60;

impl Suit<'_> {
    pub(super) fn odds_first(&self) -> f32 {
        let (evidence, edit, theirs, ours) =
            (&self.fit.evidence, &self.test.edit, &self.test_step.facts, &self.change_step.facts);
        let minutes = (self.change_step.commit.authored - self.test_step.commit.authored).abs() as f32 / 60.0;
        let edits_it = |own: &&TestFile| own.edit.removed_lines.meets(&edit.added_lines);
        let own_edit = ours.tests.iter().find(edits_it).map(|own| &own.edit);
        let is_lifted = own_edit.is_some_and(|own| own.switches_on);
        -4.80
            + 0.65 * evidence.occasion
            + 0.25 * self.behaviour()
            + 1.75 * self.behaviour().min(0.0)
            + 0.45 * self.share
            + 0.80 * self.titles_echo()
            + 0.80 * self.test.name.nearness(&self.source.name)
            - 0.10 * minutes.ln_1p()
            + when(evidence.rules.has(Rule::MarkedRed) || theirs.intent.red, 0.70)
            + when(evidence.is_decisive, 1.00)
            + when(evidence.content < 0.3, -0.45)
            + when(self.test_step.shares_topic(self.change_step), 0.70)
            + when(theirs.intent.adds, 0.60)
            + when(theirs.intent.refactors, -1.30)
            + when(ours.intent.fixes, 0.80)
            + when(theirs.sources.iter().all(|source| !source.is_open()), 1.15)
            + when(self.source.is_new, 0.95)
            + when(self.source.is_new && !self.names_the_file(), -1.75)
            + when(evidence.rules.has(Rule::SharesNewName), 0.40)
            + when(self.source.edit.lines > LARGE, 0.80)
            + when(edit.added_lines.len() > LARGE as usize, -0.70)
            + when(self.test.kind == TestKind::Inline, -1.20)
            + when(theirs.intent.fixes || theirs.intent.tidies, -0.55)
            + when(evidence.has_other_subject, -0.55)
            + when(self.is_next_door(), 0.35)
            + when(theirs.tests.len() >= 4, -0.35)
            + when(!edit.demands_more(), -0.50)
            + when(self.test.kind == TestKind::Support, -0.65)
            + when(is_lifted && edit.marks_waiting, 1.00)
            + when(own_edit.is_some() && !is_lifted && !theirs.intent.red && !evidence.is_decisive, -2.45)
            - 0.30 * self.own.same_commit.min(8.0)
            - 0.85 * self.threat(self.rivals.between)
            - 0.35 * self.threat(self.own.later)
            - 1.30 * self.threat(self.rivals.before_the_test)
    }

    pub(super) fn odds_same(&self) -> f32 {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        -0.70
            + 1.10 * evidence.place
            + 0.95 * self.behaviour()
            + 0.60 * self.share
            + when(edit.adds_cases, 1.25)
            + when(edit.changes_values, 1.00)
            + when(evidence.content < 0.3, -0.50)
            + when(edit.switches_on, 1.10)
            + when(!edit.demands_more(), -1.35)
            + when(evidence.rules.has(Rule::ChangesTogether), 0.65)
            + when(evidence.rules.has(Rule::SharesSubject), 1.00)
            + when(evidence.has_other_subject, -0.75)
            + when(self.change_step.facts.intent.refactors, -0.75)
            + when(self.is_blind(), 2.0)
            - 0.60 * self.threat(self.rivals.beside)
            - 0.40 * self.threat(self.rivals.before_the_test)
            - 0.70 * self.threat(self.own.later - 1.0)
    }

    pub(super) fn odds_after(&self) -> f32 {
        let (evidence, edit, theirs) = (&self.fit.evidence, &self.test.edit, &self.test_step.facts);
        let titles_in_code = self
            .source
            .edit
            .about
            .as_ref()
            .map_or(0.0, |about| edit.title_words.share_in(&about.content.words));
        -4.10
            + 0.25 * self.score()
            + 0.85 * self.behaviour()
            + 0.80 * self.titles_echo()
            + 0.35 * titles_in_code
            + when(edit.adds_cases, 0.35)
            + when(edit.adds_checks, 1.10)
            + when(edit.changes_values, 0.60)
            + when(self.names_the_file(), 0.75)
            + when(evidence.has_other_subject, -0.50)
            + when(self.test_step.shares_topic(self.change_step), 0.75)
            - 0.10 * (self.fit.distance as f32).ln()
            - 0.20 * (self.open_changes as f32).ln()
            + when(self.source.edit.lines > LARGE, 0.65)
            + when(edit.added_lines.len() > LARGE as usize, 0.55)
            + when(self.test.kind != TestKind::Cases, -0.40)
            + when(self.change_step.facts.intent.refactors, -0.50)
            + when(evidence.rules.has(Rule::SharesText) || evidence.is_decisive, 0.45)
            + when(self.is_next_door(), 0.55)
            + when(theirs.intent.adds, 0.60)
            + when(theirs.intent.refactors || theirs.intent.tidies, -0.60)
            + when(evidence.rules.has_any(&[Rule::CallsChanged, Rule::CallsCaller, Rule::UsesNewName]), 0.40)
            + when(self.is_blind(), 2.0)
            - 0.90 * self.threat(self.own.earlier)
            - 0.60 * self.threat(self.rivals.with_the_test)
            - 0.60 * self.threat(self.rivals.after_the_test)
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
