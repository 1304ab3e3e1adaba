//! Measures a piece of work as a whole: does it alter behaviour, and when did tests come for it?

use super::LinkedSteps;
use crate::code::{Bag, ChangeKind, DISPUTED, Intent, Shape, words};
use crate::link::{At, FAINTEST, Link, Order, Rule};
use crate::mine::{SourceFile, TestFile, TestKind};
use crate::model::{Alters, Tested, chance, flag};
use crate::project::Answer;

/// How much a line of presentation or data counts beside one of logic.
const LESSER_KINDS: f32 = 0.3;
/// Only the largest changes of a huge piece of work are read against its tests.
const MAX_COMPARED: usize = 20;
const QUOTING: [Rule; 2] = [Rule::SharesText, Rule::UsesNewName];
const CALLING: [Rule; 4] = [Rule::SharesNewName, Rule::CallsChanged, Rule::CallsCaller, Rule::Reaches];

pub(super) struct FeatureWork<'a> {
    case: &'a LinkedSteps<'a>,
    steps: &'a [usize],
    /// The changes that a test could decide, each with how much behaviour it holds, the most first.
    open: Vec<(At, f32)>,
    /// For each order, the work's own test edits, but for those that cannot reach any of its changes.
    tests: [Vec<(At, &'a TestFile)>; 3],
    exempt_lines: u32,
    intent: Intent,
    title_words: Bag,
}

impl<'a> FeatureWork<'a> {
    /// None if every change is certainly exempt, or could not be read.
    pub fn new(case: &'a LinkedSteps, steps: &'a [usize], changes: &[At], title: &str) -> Option<Self> {
        let (open, settled): (Vec<At>, Vec<At>) = changes.iter().partition(|&&at| case.source(at).is_open());
        let substance = |at: At| {
            let edit = &case.source(at).edit;
            let worth = if edit.kind == ChangeKind::Logic { 1.0 } else { LESSER_KINDS };
            // An edited line is counted twice, as removed and as added.
            let lines = edit.lines << u8::from(case.source(at).is_new);
            (at, chance(edit.odds) * worth * (lines as f32).sqrt())
        };
        let mut open: Vec<(At, f32)> = open.into_iter().map(substance).collect();
        open.sort_by(|one, other| other.1.total_cmp(&one.1));
        let (main, mut tests) = (open.first()?.0, [const { Vec::new() }; 3]);
        let may_reach = |test: &TestFile| {
            open.iter()
                .take(MAX_COMPARED)
                .any(|&(at, _)| test.reaches(case.source(at)) != Answer::CannotReach)
        };
        for &step in steps {
            let facts = &case.steps[step].facts;
            let order = if facts.changes_behaviour() { Order::Same } else { Order::of(step, main.step) };
            let own = facts.tests.iter().enumerate().filter(|(_, test)| may_reach(test));
            tests[order as usize].extend(own.map(|(file, test)| (At { step, file }, test)));
        }
        Some(Self {
            case,
            steps,
            open,
            tests,
            exempt_lines: settled.iter().map(|&at| case.source(at).edit.lines).sum(),
            intent: Intent::of_subject(title),
            title_words: words::telling(title.as_bytes()).collect(),
        })
    }

    pub fn main(&self) -> At {
        self.open[0].0
    }

    /// Those that a test could decide, the main one first.
    pub fn changes(&self) -> impl Iterator<Item = At> {
        self.open.iter().map(|(at, _)| *at)
    }

    /// The test to name for a verdict of that order.
    pub fn likeliest_test(&self, order: Order) -> Option<At> {
        let own = self
            .tests(order)
            .max_by_key(|(_, test)| (test.edit.adds_cases, test.edit.demands_more()))
            .map(|it| it.0);
        let linked = self.best_link(order).filter(|link| link.is_worth_naming() || own.is_none());
        linked.map(|link| link.test).or(own)
    }

    fn sources(&self) -> impl Iterator<Item = &'a SourceFile> {
        self.open.iter().map(|&(at, _)| self.case.source(at))
    }

    /// Logic if any likely change of behaviour is.
    pub fn kind(&self) -> ChangeKind {
        let is_logic = |source: &SourceFile| {
            source.edit.shape == Shape::Behaviour && source.edit.kind == ChangeKind::Logic
        };
        if self.sources().any(is_logic) { ChangeKind::Logic } else { self.case.source(self.main()).edit.kind }
    }

    /// From 0 to 1: how much of its behaviour lies in the changes for which `holds`.
    fn share(&self, holds: impl Fn(At) -> bool) -> f32 {
        let part: f32 = self.open.iter().filter(|(at, _)| holds(*at)).map(|(_, substance)| substance).sum();
        part / self.open.iter().map(|(_, substance)| substance).sum::<f32>()
    }

    fn lines(&self) -> f32 {
        self.sources().map(|source| source.edit.lines as f32).sum()
    }

    fn link(&self, change: At, order: Order) -> Option<&'a Link> {
        self.case.links.considered(change).iter().find(|link| link.order == order)
    }

    fn stands(&self, change: At, order: Order) -> bool {
        self.case.links.of(change).is_some_and(|link| link.order == order)
    }

    /// The likeliest link in that order, the larger changes' first.
    pub fn best_link(&self, order: Order) -> Option<&'a Link> {
        let links = self.open.iter().rev().filter_map(|&(at, _)| self.link(at, order));
        links.max_by(|one, other| one.odds.total_cmp(&other.odds))
    }

    fn tests(&self, order: Order) -> impl Iterator<Item = (At, &'a TestFile)> {
        self.tests[order as usize].iter().copied()
    }

    pub fn alters(&self) -> Vec<(Alters, f32)> {
        let odds = |source: &SourceFile| source.edit.odds.clamp(-5.0, 5.0);
        let size = |source: &SourceFile| (source.edit.lines as f32).sqrt();
        let typical =
            self.sources().map(|it| odds(it) * size(it)).sum::<f32>() / self.sources().map(size).sum::<f32>();
        let tests: Vec<&TestFile> =
            Order::ALL.iter().flat_map(|&order| self.tests(order)).map(|it| it.1).collect();
        let any = |holds: fn(&TestFile) -> bool| flag(tests.iter().any(|test| holds(test)));
        let linked =
            Order::ALL.iter().filter_map(|&order| self.best_link(order)).map(|link| chance(link.odds));
        let links = || {
            self.changes().flat_map(|at| self.case.links.considered(at)).filter(|link| link.is_worth_naming())
        };
        // One plain edit among many that look harmless is mostly a part of their restructuring.
        let floor = self.case.source(self.main()).edit.floor().unwrap_or(0.0);
        let intent = self.intent;
        vec![
            (Alters::Strongest, self.sources().map(odds).fold(f32::MIN, f32::max)),
            (Alters::Plain, if typical < 0.0 { floor.min(DISPUTED) } else { floor }),
            (Alters::Typical, typical),
            (
                Alters::Several,
                self.sources().map(|source| chance(source.edit.odds)).sum::<f32>().max(1.0).ln(),
            ),
            (Alters::MostlyExempt, self.exempt_lines as f32 / (self.exempt_lines as f32 + self.lines())),
            (Alters::Large, self.lines().ln() / 4.0),
            (Alters::ManyFiles, (self.open.len() as f32).ln()),
            (Alters::AddsCases, any(|test| test.edit.adds_cases)),
            (Alters::AddsChecks, any(|test| test.edit.adds_checks)),
            (Alters::AddsAssertions, any(|test| test.edit.adds_assertions)),
            (Alters::QuotedByTests, flag(links().any(|link| link.evidence.rules.has_any(&QUOTING)))),
            (Alters::NewCasesFit, flag(links().any(|link| self.case.test(link.test).edit.adds_cases))),
            (Alters::ChangesValues, any(|test| test.edit.changes_values)),
            (Alters::TestsFollow, any(|_| true) - any(|test| test.edit.demands_more())),
            (Alters::RemovesTests, any(|test| test.edit.only_removes)),
            (Alters::Linked, linked.fold(0.0, f32::max)),
            (
                Alters::TestsCameFirst,
                flag(self.tests(Order::First).any(|(_, test)| test.edit.demands_more())),
            ),
            (Alters::Presentation, flag(self.kind() == ChangeKind::Presentation)),
            (Alters::SaysRefactor, flag(intent.refactors)),
            (Alters::SaysTidy, flag(intent.tidies)),
            (Alters::SaysTools, flag(intent.serves_tools)),
            (Alters::SaysFaster, flag(intent.speeds_up)),
            (Alters::SaysFix, flag(intent.fixes)),
            (Alters::SaysAdd, flag(intent.adds)),
            (Alters::MarkedFeatureOrFix, flag(intent.is_marked_for_users)),
            (Alters::MarkedChore, flag(intent.is_marked_as_chore)),
        ]
    }

    /// Whether its code comes with an edit to what one of its earlier tests expected.
    fn rewrites_an_earlier_test(&self) -> bool {
        let few = |order| self.tests(order).take(MAX_COMPARED).map(|(_, test)| test);
        few(Order::Same)
            .any(|own| own.edit.changes_values && few(Order::First).any(|earlier| own.rewrites(earlier)))
    }

    fn behaviour_before(&self, step: usize) -> impl Iterator<Item = At> {
        self.changes()
            .filter(move |&at| at.step < step && self.case.source(at).edit.shape == Shape::Behaviour)
    }

    /// Whether it edits an old file that imports one whose change has a test.
    fn follows_a_tested_change(&self, at: At, order: Order) -> bool {
        let source = self.case.source(at);
        let mut tested = self.changes().take(MAX_COMPARED).filter(|&other| self.stands(other, order));
        let imports =
            source.edit.about.as_ref().filter(|_| !source.is_new).map(|about| &about.content.imports);
        imports.is_some_and(|imports| tested.any(|other| imports.has(self.case.source(other).name.subject)))
    }

    /// Whether plain links in that order cover most of its behaviour.
    pub fn is_plainly_tested(&self, order: Order) -> bool {
        self.share(|at| self.case.links.of(at).is_some_and(|link| link.order == order && link.is_plain)) > 0.5
    }

    /// Empty if there is no test at that time to weigh.
    pub fn tested(&self, order: Order) -> Vec<(Tested, f32)> {
        let best = self.best_link(order);
        let tests: Vec<&TestFile> = self
            .tests(order)
            .map(|it| it.1)
            .filter(|it| it.kind == TestKind::Data || !it.edit.only_removes)
            .collect();
        let main_step = &self.case.steps[self.main().step];
        // In another commit, a test that nothing links to a change counts only as a late part of its request.
        let counts_unlinked = order == Order::Same || (order == Order::After && main_step.topic.is_some());
        if best.is_none() && (tests.is_empty() || !counts_unlinked) {
            return Vec::new();
        }
        let any = |holds: &dyn Fn(&TestFile) -> bool| flag(tests.iter().any(|test| holds(test)));
        let is_foreign =
            |at: At| !tests.iter().take(MAX_COMPARED).any(|it| it.name.can_test(&self.case.source(at).name));
        let echo = |test: &&TestFile| {
            let echoes = |word: &u32| test.edit.title_words.has(*word) || test.edit.content.words.has(*word);
            self.title_words.iter().filter(echoes).count() as f32 / (self.title_words.len() + 1) as f32
        };
        let is_out_of_reach = |at: At| {
            self.case.links.of(at).is_none()
                && !self.follows_a_tested_change(at, order)
                && tests
                    .iter()
                    .take(MAX_COMPARED)
                    .all(|test| test.reaches(self.case.source(at)) == Answer::CannotReach)
        };
        let own = || main_step.facts.tests.iter();
        let is_same_file = |own: &TestFile| {
            own.edit.demands_more() && best.is_some_and(|link| self.case.test(link.test).path == own.path)
        };
        let strength =
            |link: Option<&Link>| link.map_or(0.0, |link| (link.odds.min(-FAINTEST) - FAINTEST) / 2.0);
        let of_best = |holds: &dyn Fn(&Link) -> bool| flag(best.is_some_and(holds));
        let earlier_code = |link: &Link| self.behaviour_before(link.test.step);
        let is_late_for = |at: At, link: &Link| {
            self.link(at, Order::After).is_some_and(|late| late.test == link.test && late.is_worth_naming())
        };
        vec![
            (Tested::BestLink, strength(best)),
            (Tested::Share, self.share(|at| self.link(at, order).is_some_and(|link| link.is_worth_naming()))),
            (Tested::MainLinked, strength(self.link(self.main(), order))),
            (Tested::PlainLink, flag(self.is_plainly_tested(order))),
            (Tested::EarlierShare, self.share(|at| self.stands(at, Order::First))),
            (Tested::BesideShare, self.share(|at| self.stands(at, Order::Same))),
            (Tested::LaterShare, self.share(|at| self.stands(at, Order::After))),
            (
                Tested::CodeCameFirst,
                of_best(&|link| order != Order::After && earlier_code(link).next().is_some()),
            ),
            (
                Tested::TestsEarlierCode,
                of_best(&|link| order != Order::After && earlier_code(link).any(|at| is_late_for(at, link))),
            ),
            (
                Tested::NoCall,
                of_best(&|link| {
                    !link.evidence.rules.has_any(&QUOTING) && !link.evidence.rules.has_any(&CALLING)
                }),
            ),
            (Tested::TestOfOtherWork, of_best(&|link| !self.steps.contains(&link.test.step))),
            (Tested::AddsCases, any(&|test| test.edit.adds_cases)),
            (Tested::AddsChecks, any(&|test| test.edit.adds_checks)),
            (Tested::AddsAssertions, any(&|test| test.edit.adds_assertions)),
            (Tested::OwnValuesChange, flag(own().any(|test| test.edit.changes_values))),
            (Tested::OwnSkipLifted, flag(own().any(|test| test.edit.switches_on))),
            (Tested::SameFileBeside, flag(order != Order::Same && own().any(is_same_file))),
            (Tested::RewrittenBeside, flag(order != Order::After && self.rewrites_an_earlier_test())),
            (Tested::ChangesValues, any(&|test| test.edit.changes_values)),
            (Tested::AddsData, any(&|test| test.kind == TestKind::Data && !test.edit.only_removes)),
            (Tested::OnlyHelpers, any(&|_| true) - any(&|test| test.kind != TestKind::Support)),
            (Tested::TestsEchoSubject, tests.iter().take(MAX_COMPARED).map(echo).fold(0.0, f32::max)),
            (Tested::OutOfReach, any(&|_| true) * self.share(is_out_of_reach)),
            (Tested::OtherLanguage, any(&|_| true) * self.share(is_foreign)),
            (Tested::OwnCasesBeside, flag(own().any(|test| test.edit.adds_cases))),
            (Tested::Large, self.lines().ln() / 4.0),
            (Tested::ManyCommits, (self.steps.len() as f32).ln()),
            (Tested::OneRequest, flag(main_step.is_in_pull_request())),
            (Tested::Presentation, flag(self.kind() == ChangeKind::Presentation)),
            (Tested::SaysFix, flag(self.intent.fixes)),
        ]
    }
}
