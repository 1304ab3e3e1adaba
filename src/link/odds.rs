//! Measures the signals that say how likely a possible link is.

use super::proposal::Proposal;
use super::rule::Rule;
use crate::mine::TestKind;
use crate::model::{Link, flag};

/// Lines of an edit.
const LARGE: usize = 60;
/// A rival with a lower score than this is none.
pub(super) const SERIOUS: f32 = 2.5;

impl Proposal<'_> {
    pub(super) fn signals(&self) -> Vec<(Link, f32)> {
        let flags =
            self.of_the_test().into_iter().chain(self.of_the_commits()).map(|(it, holds)| (it, flag(holds)));
        self.amounts().into_iter().chain(flags).filter(|(_, value)| *value != 0.0).collect()
    }

    fn amounts(&self) -> [(Link, f32); 21] {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        let minutes = (self.change_step.commit.authored - self.test_step.commit.authored).abs() as f32 / 60.0;
        let behaviour = self.source.edit.odds.clamp(-4.0, 4.0) / 2.0;
        let code_words = self.source.edit.about.as_ref().map(|about| &about.content.words);
        [
            (Link::Place, evidence.place),
            (Link::Content, evidence.content.ln_1p()),
            (Link::Occasion, evidence.occasion),
            (Link::Doubts, -evidence.doubts / SERIOUS),
            (Link::Behaviour, behaviour.max(0.0)),
            (Link::NoBehaviour, (-behaviour).max(0.0)),
            (Link::Share, self.share),
            (Link::ManyChanges, (self.open_changes as f32).ln()),
            (Link::TitlesEcho, self.change_step.facts.subject_words.share_in(&edit.title_words)),
            (Link::TitlesInCode, code_words.map_or(0.0, |words| edit.title_words.share_in(words))),
            (Link::Nearness, self.test.name.nearness(&self.source.name)),
            (Link::Minutes, minutes.ln_1p() / 4.0),
            (Link::Distance, (self.fit.distance.max(1) as f32).ln()),
            (Link::OwnTestBeside, self.own.same_commit.min(8.0) / 4.0),
            (Link::OwnTestEarlier, self.rivalry(self.own.earlier)),
            (Link::OwnTestLater, self.rivalry(self.own.later)),
            (Link::RivalBeside, self.rivalry(self.rivals.beside)),
            (Link::RivalBetween, self.rivalry(self.rivals.between)),
            (Link::RivalBefore, self.rivalry(self.rivals.before_the_test)),
            (Link::RivalWith, self.rivalry(self.rivals.with_the_test)),
            (Link::RivalAfter, self.rivalry(self.rivals.after_the_test)),
        ]
    }

    fn of_the_test(&self) -> [(Link, bool); 22] {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        let has = |rule| evidence.rules.has(rule);
        [
            (Link::NoContent, evidence.content < 0.3),
            (Link::NamesTheFile, self.names_the_file()),
            (Link::Decisive, evidence.is_decisive),
            (Link::SharesNewName, has(Rule::SharesNewName)),
            (Link::SharesText, has(Rule::SharesText)),
            (Link::SharesSubject, has(Rule::SharesSubject)),
            (Link::ChangesTogether, has(Rule::ChangesTogether)),
            (Link::Calls, has(Rule::CallsChanged) || has(Rule::CallsCaller) || has(Rule::UsesNewName)),
            (Link::Reaches, has(Rule::Reaches)),
            (Link::OtherSubject, evidence.has_other_subject),
            (Link::AddsCases, edit.adds_cases),
            (Link::AddsChecks, edit.adds_checks),
            (Link::AddsAssertions, edit.adds_assertions),
            (Link::ChangesValues, edit.changes_values),
            (Link::SwitchesOn, edit.switches_on),
            (Link::DemandsNothing, !edit.demands_more()),
            (Link::Inline, self.test.kind == TestKind::Inline),
            (Link::Helper, self.test.kind == TestKind::Support),
            (Link::LargeChange, self.source.edit.lines as usize > LARGE),
            (Link::LargeTest, edit.added_lines.len() > LARGE),
            (Link::NewSource, self.source.is_new),
            (Link::NewSourceUnnamed, self.source.is_new && !self.names_the_file()),
        ]
    }

    fn of_the_commits(&self) -> [(Link, bool); 17] {
        let (evidence, edit) = (&self.fit.evidence, &self.test.edit);
        let (theirs, ours) = (&self.test_step.facts, &self.change_step.facts);
        let own_edits = || ours.tests.iter().filter(|_| self.fit.distance > 0);
        let own_checks = || own_edits().filter(|own| own.edit.demands_more() && !own.edit.switches_on);
        let is_lifted =
            own_edits().any(|own| own.edit.switches_on && own.edit.removed_lines.meets(&edit.added_lines));
        let is_rewritten = !evidence.is_decisive && own_edits().any(|own| own.rewrites(self.test));
        [
            (Link::SameBranch, self.test_step.shares_topic(self.change_step)),
            (Link::NextDoor, self.is_next_door()),
            (Link::MarkedRed, evidence.rules.has(Rule::MarkedRed) || theirs.intent.red),
            (Link::ManyTests, theirs.tests.len() >= 4),
            (Link::TestsAlone, theirs.sources.iter().all(|source| !source.is_open())),
            (Link::TestSaysAdd, theirs.intent.adds),
            (Link::TestSaysTidy, theirs.intent.refactors || theirs.intent.tidies),
            (Link::TestSaysFix, theirs.intent.fixes),
            (Link::ChangeSaysFix, ours.intent.fixes),
            (Link::ChangeSaysRefactor, ours.intent.refactors),
            (Link::SameFileEdited, own_checks().any(|own| own.path == self.test.path)),
            (Link::OwnValuesChange, own_checks().any(|own| own.edit.changes_values)),
            (Link::SkipLifted, is_lifted && edit.marks_waiting),
            (Link::Rewritten, is_rewritten),
            (Link::TestSaysPin, theirs.intent.pins),
            (Link::OtherAuthor, self.test_step.commit.author.name != self.change_step.commit.author.name),
            (Link::SubjectsAgree, self.subjects_agree()),
        ]
    }

    /// From 0 to 1.5: how well another pair's score competes with this one.
    fn rivalry(&self, rival: f32) -> f32 {
        flag(rival > SERIOUS) * (rival - self.fit.score() + 1.0).clamp(0.0, 3.0) / 2.0
    }
}
