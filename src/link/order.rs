//! Gives each change its deciding test: one that came first, else one in its commit, else a later one.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Fit};
use super::suit::{OwnTests, Rivals, Suit};
use super::{At, Rule};
use crate::code::{Shape, words};
use crate::mine::{SourceFile, Step, TestFile};

const MAX_CALLERS: usize = 50;
const SERVED: f32 = 2.5;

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

fn source_of<'a>(steps: &'a [Step], fit: &Fit) -> &'a SourceFile {
    &steps[fit.change.step].facts.sources[fit.change.file]
}

fn test_of<'a>(steps: &'a [Step], fit: &Fit) -> &'a TestFile {
    &steps[fit.test.step].facts.tests[fit.test.file]
}

/// `fits` come in runs of whole tests, and within a test by change.
pub(super) fn decide(steps: &[Step], fits: &[Vec<Fit>]) -> Vec<Link> {
    let mut own_tests: FxHashMap<At, OwnTests> = FxHashMap::default();
    for fit in fits.iter().flatten().filter(|fit| test_of(steps, fit).edit.demands_more()) {
        let own = own_tests.entry(fit.change).or_default();
        let best = match fit.order() {
            Order::First => &mut own.earlier,
            Order::Same => &mut own.same_commit,
            Order::After => &mut own.later,
        };
        *best = best.max(fit.score());
    }
    let open_size = |step: &Step| {
        let open = step.facts.sources.iter().filter(|source| source.is_open());
        open.fold((0, 0), |(files, lines), source| (files + 1, lines + source.edit.lines))
    };
    let sizes: Vec<(usize, u32)> = steps.iter().map(open_size).collect();
    let stands = |fit: &Fit, suitors: &[Fit]| {
        let (source, (open_changes, open_lines)) = (source_of(steps, fit), sizes[fit.change.step]);
        let suit = Suit {
            fit,
            test: test_of(steps, fit),
            source,
            test_step: &steps[fit.test.step],
            change_step: &steps[fit.change.step],
            rivals: rivals(fit, suitors),
            own: own_tests.get(&fit.change).copied().unwrap_or_default(),
            open_changes,
            share: source.edit.lines as f32 / open_lines as f32,
        };
        suit.stands()
    };
    let standing = |of_test: &[Fit]| {
        let is_serious =
            |fit: &&Fit| fit.score() > 2.5 && source_of(steps, fit).edit.shape == Shape::Behaviour;
        let mut suitors: Vec<Fit> = of_test.iter().filter(is_serious).copied().collect();
        for suitor in
            suitors.iter_mut().filter(|suitor| suitor.order() == Order::After && !suitor.evidence.is_decisive)
        {
            // Earlier work that had as good a test of its own has less claim to this one.
            let own = own_tests.get(&suitor.change).copied().unwrap_or_default();
            if own.earlier.max(own.same_commit) >= suitor.score() - 0.5 {
                suitor.evidence.doubts -= SERVED;
            }
        }
        of_test.iter().filter(|fit| stands(fit, &suitors)).copied().collect::<Vec<_>>()
    };
    let by_test = fits.par_iter().flat_map(|run| run.par_chunk_by(|one, other| one.test == other.test));
    let mut kept: Vec<Fit> = by_test.flat_map_iter(standing).collect();
    kept.par_sort_by(|one, other| one.change.cmp(&other.change).then(other.score().total_cmp(&one.score())));
    let direct: Vec<Link> = kept
        .chunk_by(|one, other| one.change == other.change)
        .filter_map(|fits| deciding(steps, fits))
        .collect();
    direct
        .chunk_by(|one, other| one.change.step == other.change.step)
        .flat_map(|links| with_helpers(steps, links))
        .collect()
}

fn rivals(fit: &Fit, suitors: &[Fit]) -> Rivals {
    let mut rivals = Rivals::default();
    for rival in suitors.iter().filter(|rival| rival.change != fit.change) {
        let best = match rival.order() {
            _ if rival.change.step == fit.change.step => &mut rivals.beside,
            Order::First => &mut rivals.after_the_test,
            Order::Same => &mut rivals.with_the_test,
            Order::After => &mut rivals.before_the_test,
        };
        *best = best.max(rival.score());
        if rival.order() == Order::First && rival.change.step < fit.change.step {
            rivals.between = rivals.between.max(rival.score());
        }
        let both_named = [fit, rival].iter().all(|fit| fit.evidence.rules.has(Rule::SameName));
        rivals.has_nearer_namesake |=
            both_named && rival.evidence.place > fit.evidence.place && rival.score() > fit.score() - 1.0;
        rivals.have_satisfied_it |=
            rival.order() != Order::First && rival.evidence.is_decisive && rival.score() > fit.score();
    }
    rivals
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

/// `fits` are one change's, best first.
fn deciding(steps: &[Step], fits: &[Fit]) -> Option<Link> {
    let own_tests = &steps[fits[0].change.step].facts.tests;
    // An earlier test that pinned the old behaviour, and that this commit rewrites, was not waiting.
    let rewriting = |earlier: &Fit| {
        let cannot_have_passed = earlier.evidence.is_decisive || earlier.evidence.rules.has(Rule::MarkedRed);
        let rewrites = |own: &TestFile| {
            own.edit.changes_values && own.edit.removed_lines.meets(&test_of(steps, earlier).edit.added_lines)
        };
        own_tests.iter().position(rewrites).filter(|_| !cannot_have_passed)
    };
    let best = |order| {
        fits.iter()
            .find(|fit| fit.order() == order && (order != Order::First || rewriting(fit).is_none()))
            .copied()
    };
    let rewritten = || {
        let earlier = fits.iter().find(|fit| fit.order() == Order::First)?;
        Some(Fit { test: At { step: earlier.change.step, file: rewriting(earlier)? }, ..*earlier })
    };
    let fit =
        best(Order::First).or_else(|| best(Order::Same)).or_else(rewritten).or_else(|| best(Order::After))?;
    Some(Link { change: fit.change, test: fit.test, order: fit.order(), evidence: fit.evidence })
}
