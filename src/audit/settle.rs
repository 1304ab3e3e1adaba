//! Lets replays settle what history could only suggest: which test belongs to a change, and whether any does.

use rustc_hash::FxHashMap;

use super::change::verdict_of;
use super::proof::{Proof, RedTest, ReplayOutcome};
use super::weighing::confidence;
use super::{Change, Feature, Verdict, instant, policy};
use crate::code::Shape;
use crate::history::{Commit, Id};
use crate::link::{Order, Rule, Rules};
use crate::mine::{REACH, Step};
use crate::model::chance;

/// Finds what is stored about a commit.
pub type FindProof<'a> = &'a dyn Fn(&Commit) -> Option<Proof>;

pub(super) fn apply(features: &mut [Feature], steps: &[Step], find: FindProof) {
    let mut landings: FxHashMap<Id, Option<Proof>> = FxHashMap::default();
    for feature in features {
        let places: FxHashMap<Id, usize> =
            feature.steps.iter().map(|&at| (steps[at].commit.id, at)).collect();
        let main = places[&feature.source_commit];
        let landing = steps[main]
            .topic
            .as_ref()
            .and_then(|it| landings.entry(it.id).or_insert_with(|| find(it)).as_ref());
        let is_proven_whole = landing.is_some_and(|it| it.outcome.was_red());
        let (verdict, source_path) = (feature.verdict, feature.source_path.clone());
        for changes in feature.changes.chunk_by_mut(|one, other| one.commit == other.commit) {
            let at = places[&changes[0].commit];
            let main_path = (at == main).then_some(&*source_path);
            match (find(&steps[at].commit), landing) {
                (Some(proof), _) if proof.outcome.was_red() || !is_proven_whole => {
                    Settler { steps, at, proof: &proof, is_own: true, main_path }.settle(changes);
                }
                (_, Some(proof)) => Settler { steps, at, proof, is_own: false, main_path }.settle(changes),
                _ => {}
            }
        }
        let counted =
            feature.changes.iter().filter(|it| it.verdict != Verdict::Exempt || verdict == Verdict::Exempt);
        feature.replay = landing.map(|it| it.outcome).or(counted.filter_map(|change| change.replay).max());
        if feature.changes.iter().any(|change| change.replay.is_some()) {
            feature.verdict_before_replay = feature.follow_its_changes(steps);
        }
    }
}

/// A proof, and the step whose changes it is about.
struct Settler<'a> {
    steps: &'a [Step],
    at: usize,
    proof: &'a Proof,
    /// Otherwise it is the proof of the whole request that the step landed with.
    is_own: bool,
    /// The feature's main change, if it is among them.
    main_path: Option<&'a str>,
}

impl Settler<'_> {
    fn settle(&self, changes: &mut [Change]) {
        let proof = self.proof;
        let any_is = |wanted: fn(Verdict) -> bool| {
            changes.iter().any(|it| wanted(it.verdict) && proof.holds_for(&it.path))
        };
        let (has_tested, has_logic) =
            (any_is(|it| it < Verdict::Untested), any_is(|it| it < Verdict::Unknown));
        for change in changes {
            change.replay = Some(proof.outcome);
            change.unnoticed = proof.unnoticed.iter().filter(|it| it.path == *change.path).cloned().collect();
            let is_main = self.main_path == Some(&change.path);
            // A red says nothing of which file turned it green, so it goes to the likeliest.
            let is_claimed = match change.verdict {
                Verdict::Untested => is_main || (self.is_own && !has_tested),
                Verdict::Exempt => is_main && self.is_own && change.inferred && !has_logic,
                verdict => verdict != Verdict::Unknown,
            };
            if !proof.holds_for(&change.path) {
                self.refute(change);
            } else if is_claimed {
                self.confirm(change);
            }
        }
    }

    fn confirm(&self, change: &mut Change) {
        let reds = || self.proof.red_tests.iter();
        let is_its_test =
            |red: &RedTest| !self.is_own || red.commit.is_none() || red.commit == change.test_commit;
        if change.verdict >= Verdict::Untested || !(reds().any(is_its_test) || reds().next().is_none()) {
            // Tests that only follow a rename lack a name too.
            let is_telling =
                |red: &&RedTest| red.failed_a_check || (red.is_new && change.verdict != Verdict::Exempt);
            let placed = reds().filter(is_telling).filter_map(|red| Some((red, self.step_of(red)?)));
            // One missing name can fail every test of a build, so among equals the plainest order is claimed.
            let Some((red, at)) = placed.max_by_key(|(red, at)| (red.failed_a_check, *at == self.at, *at))
            else {
                return;
            };
            let order = [Order::First, Order::Same, Order::After][(at.cmp(&self.at) as isize + 1) as usize];
            let (test, own) = (&self.steps[at].commit, &self.steps[self.at]);
            change.verdict_before_replay = change.overrule(verdict_of(order, own));
            (change.test_commit, change.test_path) = (Some(test.id), red.path.clone());
            change.gap_seconds = Some((test.authored - own.commit.authored).abs());
            change.turned_down.retain(|it| (it.commit, Some(&it.path)) != (test.id, red.path.as_ref()));
        }
        change.rules.insert(Rule::WentGreen);
        (change.confidence, change.doubtful, change.proven) = (1.0, false, true);
    }

    /// The step that brought a test.
    fn step_of(&self, red: &RedTest) -> Option<usize> {
        let own = &self.steps[self.at];
        let brings_it = |step: &Step| match red.commit.filter(|_| self.is_own) {
            Some(commit) => step.commit.id == commit,
            None => {
                let was_run = if self.is_own {
                    step.commit.id == own.commit.id || self.proof.test_commits.contains(&step.commit.id)
                } else {
                    step.lands_with(own)
                };
                was_run && step.facts.tests.iter().any(|test| Some(&test.path) == red.path.as_ref())
            }
        };
        let mut near = (self.at.saturating_sub(REACH)..self.steps.len().min(self.at + REACH + 1)).rev();
        let alone = (self.is_own && self.proof.test_commits.is_empty()).then_some(self.at);
        alone.or_else(|| near.find(|&at| brings_it(&self.steps[at])))
    }

    /// Takes the credit from a test that passes without the change.
    fn refute(&self, change: &mut Change) {
        let (Some(commit), Some(path)) = (change.test_commit, change.test_path.as_deref()) else { return };
        let was_run = commit == change.commit || self.proof.test_commits.contains(&commit);
        let is_refuted = self.proof.outcome == ReplayOutcome::NeverRed
            && self.proof.refuted_files.iter().any(|it| it == path);
        let source = self.steps[self.at].facts.sources.iter().find(|source| source.path == change.path);
        let Some(edit) = source.map(|it| &it.edit).filter(|_| self.is_own && was_run && is_refuted) else {
            return;
        };
        let (verdict, exemption, sure) = match edit.shape {
            Shape::Likely(exemption) => (Verdict::Exempt, Some(exemption), 1.0 - chance(edit.odds)),
            _ => (Verdict::Untested, None, chance(edit.odds)),
        };
        change.verdict_before_replay = change.overrule(verdict);
        (change.exemption, change.inferred) = (exemption, exemption.is_some());
        (change.confidence, change.doubtful) = confidence(sure);
    }
}

impl Change {
    /// Drops all that history said of its test. Gives the old verdict, if that was another.
    pub(super) fn overrule(&mut self, verdict: Verdict) -> Option<Verdict> {
        (self.test_commit, self.test_path, self.gap_seconds, self.name, self.exemption) = Default::default();
        (self.rules, self.inferred) = (Rules::default(), false);
        self.evidence = self.evidence.filter(|_| verdict <= Verdict::Squashed);
        Some(std::mem::replace(&mut self.verdict, verdict)).filter(|old| *old != verdict)
    }
}

impl Feature {
    /// Takes its verdict from its main change again. If that lost its test, most of the other lines decide.
    /// Gives the old verdict, if that was another.
    pub(super) fn follow_its_changes(&mut self, steps: &[Step]) -> Option<Verdict> {
        self.lines.clear();
        self.changes.iter().for_each(|change| *self.lines.entry(change.verdict).or_default() += change.lines);
        let lines = |verdicts: std::ops::Range<Verdict>| {
            self.lines.range(verdicts).map(|(_, lines)| lines).sum::<u32>()
        };
        let mut main = self.main_change();
        if main.verdict != self.verdict && main.verdict >= Verdict::Untested {
            let is_tested =
                lines(Verdict::TestFirst..Verdict::Untested) > lines(Verdict::Untested..Verdict::Unknown);
            let rank = |it: &&Change| {
                (it.verdict < Verdict::Unknown, (it.verdict < Verdict::Untested) == is_tested, it.lines)
            };
            main =
                self.changes.iter().max_by_key(rank).filter(|it| it.verdict != main.verdict).unwrap_or(main);
        }
        let main = main.clone();
        if main.proven || main.verdict != self.verdict {
            (self.confidence, self.doubtful) = (main.confidence, main.doubtful);
        }
        self.proven = main.verdict < Verdict::Untested
            && self.replay.is_some_and(ReplayOutcome::was_red)
            && self.changes.iter().any(|change| change.proven);
        if (main.verdict, main.test_commit) == (self.verdict, self.test_commit) {
            return None;
        }
        let old = Some(std::mem::replace(&mut self.verdict, main.verdict)).filter(|old| *old != main.verdict);
        let near = &steps[self.steps[0].saturating_sub(REACH)..];
        let test = main.test_commit.and_then(|id| near.iter().find(|step| step.commit.id == id));
        self.first_test = test.map(|step| instant(step.commit.authored));
        self.gap_seconds = self.first_test.map(|test| (test - self.first_code).num_seconds().abs());
        (self.source_path, self.source_commit) = (main.path, main.commit);
        (self.test_path, self.test_commit) = (main.test_path, main.test_commit);
        self.evidence = self.evidence.filter(|_| main.verdict <= Verdict::Squashed);
        self.provisional = false;
        self.late_tests_land_with_it = policy::late_tests_land_with(self, steps);
        old
    }
}
