//! Weighs each rule for one test edit and one change.

use super::evidence::{Evidence, Fit};
use super::rarity::Rarity;
use super::{At, Rule};
use crate::code::{Bag, SourceTopic, words};
use crate::config::Settings;
use crate::mine::{SourceFile, Step, TestFile, TestKind, Ticket};
use crate::model::{Clue, Signal};
use crate::project::Answer;

pub(super) struct FitContext<'a> {
    pub steps: &'a [Step],
    pub settings: &'a Settings,
    pub rarity: &'a Rarity<'a>,
    pub distance: usize,
    /// Nearby edits of the file that the test is named after.
    pub subject: &'a [&'a SourceFile],
    pub times_together: usize,
}

impl FitContext<'_> {
    pub fn fit(&self, test_at: At, change: At) -> Option<Fit> {
        let (test_step, change_step) = (&self.steps[test_at.step], &self.steps[change.step]);
        let (test, source) = (&test_step.facts.tests[test_at.file], &change_step.facts.sources[change.file]);
        if test.edit.mocked.has(source.name.subject) && test.name.subject != source.name.subject {
            return None;
        }
        let has_other_subject =
            !self.subject.is_empty() && self.subject.iter().all(|subject| subject.path != source.path);
        let mut evidence = Evidence { has_other_subject, ..Evidence::default() };
        self.place(test, source, &mut evidence);
        if let Some(about) = &source.edit.about {
            self.content(test, source, about, test_at.step > change.step, &mut evidence);
            evidence.doubts = doubts(test, source, change_step, about, &evidence)
                + Clue::Contradicted.when(self.is_about_a_neighbour(test, source, about, &evidence));
        }
        self.occasion(test_step, test, change_step, source, test_at.step < change.step, &mut evidence);
        (evidence.total() > 0.5).then_some(Fit { test: test_at, change, distance: self.distance, evidence })
    }

    /// The test calls other functions of the source, and none that leads to the change.
    fn is_about_a_neighbour(
        &self,
        test: &TestFile,
        source: &SourceFile,
        about: &SourceTopic,
        evidence: &Evidence,
    ) -> bool {
        let used = &test.edit.used;
        // A test in the same commit mostly gets there through other files, unless this one is young.
        let edits =
            self.subject.iter().filter(|edit| edit.path == source.path && (self.distance > 0 || edit.is_new));
        evidence.content < 0.3
            && !about.functions.is_empty()
            && !used.meets(&about.functions)
            && !used.meets(&about.callers)
            && edits.filter_map(|edit| edit.edit.about.as_ref()).any(|other| used.meets(&other.functions))
    }

    fn place(&self, test: &TestFile, source: &SourceFile, evidence: &mut Evidence) {
        let nearness = test.name.nearness(&source.name);
        let subject = source.name.subject;
        let shared_words = test.name.words.shared(&source.name.words).count() as f32;
        let word_count = test.name.words.len().max(source.name.words.len()).max(1) as f32;
        evidence.place = if self.settings.pair.iter().any(|rule| rule.pairs(&source.path, &test.path)) {
            evidence.weigh(Rule::PairRule, Clue::PairRule.weight())
        } else if test.kind == TestKind::Inline && test.path == source.path {
            evidence.weigh(Rule::Inline, Clue::Inline.weight())
        } else if test.name.subject == subject || shared_words == word_count {
            evidence.weigh(
                Rule::SameName,
                if nearness > 0.5 { Clue::SameName.times(nearness) } else { Clue::DistantNamesake.weight() },
            )
        } else {
            let after_folder = test.name.words.covers(&source.name.parent_words);
            let in_its_folder = test.name.parent_words.covers(&source.name.words);
            let similar = Clue::SimilarName
                .times(shared_words / word_count)
                .max(Clue::NamedAfterFolder.when(after_folder || in_its_folder));
            let is_package = test.name.is_beside_sources && test.name.folder == source.name.folder;
            let imports =
                test.edit.content.imports.has(subject) || (test.edit.used.has(subject) && subject & 3 > 0);
            let calls = |caller: &&SourceFile| {
                let (Some(caller), Some(about)) = (&caller.edit.about, &source.edit.about) else {
                    return false;
                };
                caller.content.imports.has(subject)
                    || caller.content.names.has(subject)
                    || caller.content.names.meets(&about.defined)
            };
            let reached = if imports {
                evidence.weigh(
                    Rule::Imports,
                    Clue::Imports.weight() + Clue::RareImport.times(self.rarity.of(subject)),
                )
            } else if test.reaches(source) == Answer::Reaches {
                evidence.weigh(Rule::ImportsCaller, Clue::Opens.weight())
            } else {
                evidence.weigh(
                    Rule::ImportsCaller,
                    if self.subject.iter().any(calls) {
                        Clue::ImportsCaller.weight()
                    } else {
                        Clue::SamePackage.when(is_package)
                    },
                )
            };
            let together = evidence
                .weigh(Rule::ChangesTogether, Clue::ChangesTogether.times(self.times_together.min(3) as f32));
            (evidence.weigh(Rule::SimilarName, similar * nearness) + reached + together).min(1.6)
        };
    }

    fn content(
        &self,
        test: &TestFile,
        source: &SourceFile,
        about: &SourceTopic,
        test_is_later: bool,
        evidence: &mut Evidence,
    ) {
        let (ours, theirs, rarity) = (&about.content, &test.edit.content, self.rarity);
        let worth = |name: u32| rarity.of(name) * words::distinctiveness(name);
        let best = |one: &Bag, other: &Bag| one.shared(other).max_by(|a, b| worth(*a).total_cmp(&worth(*b)));

        let is_placed = evidence.place >= 0.8;
        // A later test whose file already had the name is not the first to use it.
        let if_known = if test_is_later { Clue::LaterUseOfNewName } else { Clue::EarlierUseOfNewName };
        let new_name = best(&about.defined, &theirs.fresh)
            .map(|name| (name, Clue::FirstUseOfNewName))
            .or_else(|| Some((best(&about.defined, &test.edit.used)?, if_known)));
        let uses = new_name.map_or(0.0, |(name, clue)| {
            clue.times(if is_placed { worth(name).max(0.6) } else { worth(name) })
        });
        // All that a new file mentions is new to it, so there it says less.
        let novelty = if source.is_new { 0.4 } else { 1.0 };
        let shared = |one: &Bag, other: &Bag| {
            one.shared(other).filter(|name| !about.defined.has(*name)).map(worth).sum::<f32>()
        };
        let brought = Clue::SharesFreshName.times(novelty * shared(&ours.fresh, &theirs.fresh))
            + Clue::SharesName.times(shared(&ours.names, &theirs.names));
        let dropped = Clue::DropsName.times(shared(&ours.dropped_names, &theirs.dropped_names));
        let phrases = rarity.of_shared(&ours.phrases, &theirs.phrases)
            + rarity.of_shared(&ours.dropped_phrases, &theirs.dropped_phrases);
        let call = |functions: &Bag| {
            functions
                .shared(&test.edit.used)
                .map(|name| rarity.of(name).sqrt() * words::distinctiveness(name).max(0.5))
                .fold(0.0, f32::max)
        };
        let called = call(&about.functions);
        let reached = if called == 0.0 && is_placed { call(&about.callers) } else { 0.0 };
        let titled = rarity.of_shared(&about.function_words, &test.edit.title_words)
            / about.function_words.len().clamp(1, 3) as f32;
        // Two long edits share some words by chance.
        let spread = ((ours.words.len() * (theirs.words.len() + test.edit.title_words.len())) as f32 / 150.0)
            .max(1.0)
            .powf(0.35);
        let common = ours
            .words
            .iter()
            .filter(|&word| theirs.words.has(word) || test.edit.title_words.has(word))
            .map(|word| rarity.of(word))
            .sum::<f32>();

        evidence.content = evidence.weigh(Rule::UsesNewName, uses)
            + evidence.weigh(Rule::SharesNewName, (brought + dropped).min(2.5))
            + evidence.weigh(Rule::SharesText, Clue::SharesText.times(phrases).min(3.0))
            + evidence.weigh(
                Rule::CallsChanged,
                (Clue::CallsChanged.times(called) + Clue::TitledAfterChanged.times(titled)).min(1.6),
            )
            + evidence.weigh(Rule::CallsCaller, reached)
            + evidence.weigh(
                Rule::Reaches,
                Clue::Reaches.when(called + reached == 0.0 && test.reaches(source) == Answer::Reaches),
            )
            + evidence.weigh(Rule::SharesWords, Clue::SharesWords.times(common / spread).min(1.5));
        evidence.is_decisive = uses >= 2.0 && new_name.is_some_and(|(name, _)| theirs.fresh.has(name));
        evidence.name = new_name
            .filter(|_| uses >= 0.3)
            .map(|(name, _)| name)
            .or_else(|| best(&ours.names, &theirs.names))
            .or_else(|| best(&ours.dropped_names, &theirs.dropped_names));
    }

    fn occasion(
        &self,
        test_step: &Step,
        test: &TestFile,
        change_step: &Step,
        source: &SourceFile,
        test_is_earlier: bool,
        evidence: &mut Evidence,
    ) {
        let (theirs, ours) = (&test_step.facts, &change_step.facts);
        let says = |word: u32| {
            test.edit.title_words.has(word) || (self.distance > 0 && theirs.subject_words.has(word))
        };
        let echoes = |word: u32| {
            if says(word) {
                Clue::SubjectInTitle.weight()
            } else {
                Clue::SubjectInBody.when(test.edit.content.words.has(word) || test.name.words.has(word))
            }
        };
        // That both name the file has been counted already.
        let is_news = |word: &u32| !(source.name.words.has(*word) && test.name.words.has(*word));
        let subject: f32 =
            ours.subject_words.iter().filter(is_news).map(|word| echoes(word) * self.rarity.of(word)).sum();
        evidence.occasion += evidence.weigh(Rule::SharesSubject, subject.min(2.0));
        if self.distance == 0 {
            let open = ours.sources.iter().filter(|source| source.is_open()).take(5).count();
            let is_about_another = evidence.has_other_subject || test.names_its_subject();
            let unclaimed = Clue::Unclaimed.when(test.edit.adds_cases && !is_about_another && !source.is_new);
            evidence.occasion += evidence
                .weigh(Rule::Neighbour, Clue::SameCommit.times((6 - open.max(1)) as f32 / 5.0) + unclaimed);
            return;
        }
        let minutes = (test_step.commit.authored - change_step.commit.authored).abs() / 60;
        let by_distance = match (self.distance, theirs.changes_behaviour()) {
            (1, false) => Clue::NextCommit.weight(),
            (2..=3, false) => Clue::NearCommit.times(1.0 / (self.distance - 1) as f32),
            (..=3, _) => Clue::NearOtherWork.weight(),
            (..=10, false) => Clue::FarCommit.weight(),
            _ => Clue::VeryFarCommit.weight(),
        };
        let by_time = Clue::WithinHours.when(minutes <= 30)
            + Clue::WithinHours.when(minutes <= 180)
            + Clue::DaysApart.when(minutes > 1440);
        let by_author =
            Clue::OtherAuthor.when(test_step.commit.author.name != change_step.commit.author.name);
        let by_branch = match test_step.shares_topic(change_step) {
            true => Clue::SameBranch.weight(),
            false => Clue::OtherBranch.when(test_step.topic.is_some() && change_step.topic.is_some()),
        };
        evidence.occasion += evidence.weigh(Rule::Neighbour, by_distance + by_time + by_author + by_branch);
        evidence.occasion += match theirs.ticket.as_ref().zip(ours.ticket.as_ref()) {
            Some((Ticket::Issue(one), Ticket::Issue(other))) if one == other => {
                evidence.weigh(Rule::SameTicket, Clue::SameTicket.weight())
            }
            Some((one, other)) if !one.goes_with(other) && !test_step.shares_topic(change_step) => {
                Clue::OtherTicket.weight()
            }
            _ => 0.0,
        };
        if test_is_earlier
            && (theirs.intent.red || test.edit.marks_waiting)
            && evidence.place + evidence.content + subject >= 0.6
        {
            evidence.occasion += evidence.weigh(Rule::MarkedRed, Clue::MarkedRed.weight());
        }
    }
}

/// What speaks against the link, as a negative weight.
fn doubts(
    test: &TestFile,
    source: &SourceFile,
    change_step: &Step,
    about: &SourceTopic,
    evidence: &Evidence,
) -> f32 {
    let is_unquoted = about.only_rewords && !evidence.rules.has_any(&[Rule::SharesText, Rule::SharesNewName]);
    let mut siblings =
        change_step.facts.sources.iter().filter_map(|sibling| sibling.edit.about.as_ref()).take(30);
    let is_wiring = evidence.place < 0.3
        && !evidence.rules.has(Rule::UsesNewName)
        && siblings
            .any(|sibling| sibling.defined.shared(&about.content.names).any(|name| test.edit.used.has(name)));
    let only_adds_functions = !source.is_new && about.defined.covers(&about.functions);
    let ignores_them = only_adds_functions && evidence.content < 0.3;
    let is_out_of_reach =
        test.reaches(source) == Answer::CannotReach && evidence.place + evidence.content < 1.5;
    [is_unquoted, ignores_them, is_out_of_reach]
        .map(|holds| Clue::Contradicted.when(holds))
        .iter()
        .sum::<f32>()
        + Clue::OnlyWiring.when(is_wiring)
}
