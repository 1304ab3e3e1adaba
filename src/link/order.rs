//! Gives each change its deciding test: one that came first, else one in its commit, else a later one.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::evidence::{At, Evidence, Fit, Order};
use super::odds::SERIOUS;
use super::proposal::{OwnTests, Proposal, Rivals};
use super::rule::Rule;
use crate::code::{Shape, words};
use crate::mine::{SourceFile, Step, TestFile};
use crate::model;

const MAX_CALLERS: usize = 50;
/// The least log-odds of a plain case.
const PLAIN: f32 = 1.5;

/// A test that may belong to a change.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub change: At,
    pub test: At,
    pub order: Order,
    pub evidence: Evidence,
    /// The log-odds that it belongs. It stands above zero.
    pub odds: f32,
    pub is_plain: bool,
}

impl Link {
    /// Whether it stands, or falls only a little short.
    pub fn is_worth_naming(&self) -> bool {
        self.odds > -1.0
    }
}

fn source_of<'a>(steps: &'a [Step], fit: &Fit) -> &'a SourceFile {
    &steps[fit.change.step].facts.sources[fit.change.file]
}

fn test_of<'a>(steps: &'a [Step], fit: &Fit) -> &'a TestFile {
    &steps[fit.test.step].facts.tests[fit.test.file]
}

/// Hands every possible link and its signals to `keep`. `fits` come in runs of whole tests.
pub(super) fn weigh<T: Send>(
    steps: &[Step],
    fits: &[Vec<Fit>],
    keep: impl Fn(Link, Vec<(model::Link, f32)>) -> Option<T> + Sync,
) -> Vec<T> {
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
    let weighed = |fit: &Fit, others: &[Fit]| {
        let (source, (open_changes, open_lines)) = (source_of(steps, fit), sizes[fit.change.step]);
        let proposal = Proposal {
            fit,
            test: test_of(steps, fit),
            source,
            test_step: &steps[fit.test.step],
            change_step: &steps[fit.change.step],
            rivals: rivals(fit, others),
            own: own_tests.get(&fit.change).copied().unwrap_or_default(),
            open_changes,
            share: source.edit.lines as f32 / open_lines as f32,
        };
        let signals = proposal.is_possible().then(|| proposal.signals())?;
        let (odds, is_plain) = (model::odds(fit.order() as usize, &signals), proposal.is_plain());
        let odds = if is_plain { odds.max(PLAIN) } else { odds };
        let Fit { change, test, evidence, .. } = *fit;
        keep(Link { change, test, order: fit.order(), evidence, odds, is_plain }, signals)
    };
    let of_one_test = |of_test: &[Fit]| {
        let is_serious =
            |fit: &&Fit| fit.score() > SERIOUS && source_of(steps, fit).edit.shape == Shape::Behaviour;
        let mut contenders: Vec<Fit> = of_test.iter().filter(is_serious).copied().collect();
        for contender in contenders
            .iter_mut()
            .filter(|contender| contender.order() == Order::After && !contender.evidence.is_decisive)
        {
            // Earlier work that had as good a test of its own has less claim to this one.
            let own = own_tests.get(&contender.change).copied().unwrap_or_default();
            if own.earlier.max(own.same_commit) >= contender.score() - 0.5 {
                contender.evidence.doubts -= SERIOUS;
            }
        }
        of_test.iter().filter_map(|fit| weighed(fit, &contenders)).collect::<Vec<_>>()
    };
    let by_test = fits.par_iter().flat_map(|run| run.par_chunk_by(|one, other| one.test == other.test));
    by_test.flat_map_iter(of_one_test).collect()
}

/// `links` are sorted by change, and then best first.
pub(super) fn decide(steps: &[Step], links: &[Link]) -> Vec<Link> {
    let by_change = links.chunk_by(|one, other| one.change == other.change);
    let direct: Vec<Link> = by_change.filter_map(|links| deciding(steps, links)).collect();
    direct
        .chunk_by(|one, other| one.change.step == other.change.step)
        .flat_map(|links| with_helpers(steps, links))
        .collect()
}

pub(super) fn rivals(fit: &Fit, contenders: &[Fit]) -> Rivals {
    let mut rivals = Rivals::default();
    for rival in contenders.iter().filter(|rival| rival.change != fit.change) {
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

/// `links` are one change's, best first.
fn deciding(steps: &[Step], links: &[Link]) -> Option<Link> {
    let own_tests = &steps[links[0].change.step].facts.tests;
    // An earlier test that pinned the old behaviour, and that this commit rewrites, was not waiting.
    let rewriting = |earlier: &Link| {
        let test = &steps[earlier.test.step].facts.tests[earlier.test.file];
        let cannot_have_passed = earlier.evidence.is_decisive || test.edit.marks_waiting;
        let rewrites = |own: &TestFile| own.edit.changes_values && own.rewrites(test);
        own_tests.iter().position(rewrites).filter(|_| !cannot_have_passed)
    };
    let standing = |order| links.iter().copied().filter(move |link| link.order == order && link.odds > 0.0);
    let rewritten = || {
        let earlier = standing(Order::First).next()?;
        Some(Link {
            test: At { step: earlier.change.step, file: rewriting(&earlier)? },
            order: Order::Same,
            ..earlier
        })
    };
    let first = standing(Order::First).find(|link| rewriting(link).is_none());
    first
        .or_else(|| standing(Order::Same).next())
        .or_else(rewritten)
        .or_else(|| standing(Order::After).next())
}
