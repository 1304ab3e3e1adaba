//! Gives each test edit to the work that explains it best, and each change its deciding test.

use rustc_hash::FxHashMap;

use super::fit::{Evidence, Fit};
use super::{At, Rule};
use crate::code::{Shape, words};
use crate::mine::{SourceFile, Step, TestFile, TestKind};

/// The evidence that a test needs in the change's own commit, and in any other.
const SAME_COMMIT_BAR: f32 = 2.0;
const OTHER_COMMIT_BAR: f32 = 3.4;
const MAX_CALLERS: usize = 50;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Order {
    First,
    Same,
    After,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub change: At,
    pub test: At,
    pub order: Order,
    pub evidence: Evidence,
}

impl Fit {
    fn order(&self) -> Order {
        [Order::First, Order::Same, Order::After][(self.test.step.cmp(&self.change.step) as i8 + 1) as usize]
    }

    fn score(&self) -> f32 {
        self.evidence.total()
    }
}

fn test_of<'a>(steps: &'a [Step], fit: &Fit) -> &'a TestFile {
    &steps[fit.test.step].facts.tests[fit.test.file]
}

/// `fits` come grouped by test.
pub(super) fn decide(steps: &[Step], mut fits: Vec<Fit>) -> Vec<Link> {
    fits.retain(|fit| fit.score() >= bar(steps, fit));
    let mut best_for_change: FxHashMap<At, f32> = FxHashMap::default();
    for fit in &fits {
        let best = best_for_change.entry(fit.change).or_default();
        *best = best.max(fit.score());
    }
    let mut kept: Vec<Fit> = Vec::new();
    for rivals in fits.chunk_by(|one, other| one.test == other.test) {
        // A change that has a better test of its own has less claim to this one.
        let claim = |fit: &Fit| {
            fit.score() - if best_for_change[&fit.change] > fit.score() + 0.01 { 0.8 } else { 0.0 }
        };
        let strongest = |keep: &dyn Fn(&Fit) -> bool| {
            rivals.iter().filter(|rival| keep(rival)).map(claim).fold(f32::MIN, f32::max)
        };
        for of_commit in rivals.chunk_by(|one, other| one.change.step == other.change.step) {
            let step = of_commit[0].change.step;
            let own = strongest(&|rival| rival.change.step == step);
            let wins = match of_commit[0].order() {
                Order::Same => true,
                Order::First => {
                    own > strongest(&|rival| rival.change.step < step) + 0.2
                        && own > strongest(&|rival| rival.change.step > step) - 1.0
                }
                Order::After => own > strongest(&|rival| rival.change.step != step) - 0.5,
            };
            let is_bystander =
                |fit: &Fit| fit.evidence.place + fit.evidence.content < 1.5 && claim(fit) < own - 2.5;
            kept.extend(
                of_commit.iter().filter(|fit| (wins || stands_alone(fit, rivals)) && !is_bystander(fit)),
            );
        }
    }
    kept.sort_by(|one, other| {
        one.change
            .cmp(&other.change)
            .then(other.score().total_cmp(&one.score()))
            .then(one.test.cmp(&other.test))
    });
    let direct: Vec<Link> = kept
        .chunk_by(|one, other| one.change == other.change)
        .filter_map(|fits| deciding(steps, fits))
        .collect();
    direct
        .chunk_by(|one, other| one.change.step == other.change.step)
        .flat_map(|links| with_helpers(steps, links))
        .collect()
}

/// One commit's links, and one more for each untested change whose new names a tested change uses.
fn with_helpers(steps: &[Step], links: &[Link]) -> Vec<Link> {
    let step = links[0].change.step;
    let sources = &steps[step].facts.sources;
    let link_of = |(file, source): (usize, &SourceFile)| {
        if let Ok(found) = links.binary_search_by_key(&file, |link| link.change.file) {
            return Some(links[found]);
        }
        let defined = &source.edit.about.as_ref().filter(|_| source.edit.shape == Shape::Behaviour)?.defined;
        let calls_it = |link: &&Link| {
            sources[link.change.file].edit.about.as_ref().is_some_and(|caller| {
                caller.content.names.shared(defined).any(|name| words::distinctiveness(name) > 0.5)
            })
        };
        let mut evidence = Evidence::default();
        evidence.rules.insert(Rule::ThroughCaller);
        links.iter().take(MAX_CALLERS).find(calls_it).map(|caller| Link {
            change: At { step, file },
            evidence,
            ..*caller
        })
    };
    sources.iter().enumerate().filter_map(link_of).collect()
}

/// One test edit can cover several commits, if it has evidence for each that no nearer one shares.
fn stands_alone(fit: &Fit, rivals: &[Fit]) -> bool {
    let shares_the_name = |rival: &Fit| {
        rival.change.step < fit.change.step
            && rival.evidence.is_decisive
            && rival.evidence.name == fit.evidence.name
    };
    match fit.order() {
        Order::First => fit.evidence.is_decisive && !rivals.iter().any(shares_the_name),
        Order::Same | Order::After => {
            fit.evidence.is_decisive || (fit.evidence.content >= 3.0 && fit.distance <= 3)
        }
    }
}

fn bar(steps: &[Step], fit: &Fit) -> f32 {
    let (test, evidence) = (test_of(steps, fit), &fit.evidence);
    let source = &steps[fit.change.step].facts.sources[fit.change.file];
    let demands_more = test.edit.demands_more() || evidence.is_decisive;
    let for_shape = match source.edit.shape {
        Shape::Likely { .. } if !demands_more => 4.0,
        Shape::Likely { doubt: true, .. } => 1.0,
        Shape::Likely { doubt: false, .. } => 4.0,
        _ => 0.0,
    };
    let for_kind = match test.kind {
        TestKind::Support => 1.5,
        TestKind::Data => {
            if test.edit.changes_values {
                0.5
            } else {
                1.5
            }
        }
        TestKind::Cases | TestKind::Inline => 0.0,
    };
    if fit.order() == Order::Same {
        return SAME_COMMIT_BAR + for_shape + for_kind + if demands_more { 0.0 } else { 1.0 };
    }
    if test.edit.only_removes || test.edit.switches_on && !demands_more {
        return f32::MAX;
    }
    // Without contents, or without a preset, where the files lie is all there is to go by.
    let is_blind = test.edit.is_unread || evidence.rules.has(Rule::PairRule);
    let is_specific = is_blind
        || evidence.content >= 0.8
        || evidence.rules.has_any(&[Rule::SameTicket, Rule::MarkedRed, Rule::SharesSubject]);
    let tests_own_code = steps[fit.test.step].facts.changes_behaviour() && !evidence.is_decisive;
    let doubts = [
        (!demands_more, 1.5),
        (!is_specific && (fit.order() == Order::First || fit.distance > 1), 0.6),
        (tests_own_code, if fit.order() == Order::First { 3.0 } else { 0.8 }),
        (is_blind, -1.2),
    ];
    OTHER_COMMIT_BAR
        + for_shape
        + for_kind
        + doubts.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f32>()
}

/// `fits` are one change's, best first.
fn deciding(steps: &[Step], fits: &[Fit]) -> Option<Link> {
    let best = |order| fits.iter().find(|fit| fit.order() == order);
    let was_waiting = |earlier: &&Fit| {
        let red = &test_of(steps, earlier).edit;
        let is_alone = !steps[earlier.test.step].facts.changes_behaviour();
        let cannot_have_passed =
            (earlier.evidence.is_decisive && is_alone) || earlier.evidence.rules.has(Rule::MarkedRed);
        let own_tests = &steps[earlier.change.step].facts.tests;
        let rewritten = own_tests
            .iter()
            .any(|own| own.edit.changes_values && own.edit.removed_lines.meets(&red.added_lines));
        let outdone = |fit: &Fit| match fit.order() {
            Order::First => false,
            Order::Same => test_of(steps, fit).edit.demands_more() && fit.score() > earlier.score() - 2.0,
            Order::After => fit.score() > earlier.score() + 2.0,
        };
        cannot_have_passed || !(rewritten || fits.iter().any(outdone))
    };
    let first = fits.iter().filter(|fit| fit.order() == Order::First).find(was_waiting);
    let pinned = || {
        steps[fits[0].change.step]
            .facts
            .tests
            .iter()
            .position(|own| own.edit.removed_lines.meets(&test_of(steps, &fits[0]).edit.added_lines))
    };
    let fit = match first.or(best(Order::Same)).or(best(Order::After)) {
        Some(fit) => *fit,
        // The earlier test pinned the old behaviour, so its rewriting here is the test.
        None => Fit { test: At { step: fits[0].change.step, file: pinned()? }, ..fits[0] },
    };
    Some(Link { change: fit.change, test: fit.test, order: fit.order(), evidence: fit.evidence })
}
