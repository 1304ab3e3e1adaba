//! Groups commits into pieces of work, by the strongest evidence first.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Grouping;
use crate::link::{At, Bond, Links, WEEK};
use crate::mine::{REACH, Squash, Step, Ticket};

/// The strength of bond at which two commits join, and the mean that two groups must keep.
const JOINS: f32 = 0.5;
const MEAN: f32 = 0.25;
/// Tests with no code of their own join more readily.
const TESTS_MEAN: f32 = 0.15;
/// What a pair of commits with no recorded bond adds to that mean.
const UNRECORDED: f32 = 0.04;
const MAX_PAIRS: usize = 2500;

pub(super) struct StepGroup {
    pub steps: Vec<usize>,
    pub joined_by: Grouping,
}

struct StepGroups<'a> {
    steps: &'a [Step],
    /// For each step, the index of its group.
    home: Vec<usize>,
    groups: Vec<StepGroup>,
}

pub(super) fn groups(steps: &[Step], links: &Links) -> Vec<StepGroup> {
    let alone = |(at, step): (usize, &Step)| {
        let joined_by = match (step.squash, &step.topic) {
            (Squash::No, None) => Grouping::Alone,
            (Squash::No, Some(_)) => Grouping::Merge,
            _ => Grouping::Squash,
        };
        StepGroup { steps: vec![at], joined_by }
    };
    let mut all = StepGroups {
        steps,
        home: (0..steps.len()).collect(),
        groups: steps.iter().enumerate().map(alone).collect(),
    };
    all.join_branches_and_tickets();
    all.join_tests_to_their_code(links);
    all.join_close_commits(&links.bonds);
    all.join_reverts();
    let mut groups: Vec<StepGroup> = all.groups.into_iter().filter(|group| !group.steps.is_empty()).collect();
    groups.iter_mut().for_each(|group| group.steps.sort_unstable());
    groups.sort_by_key(|group| group.steps.iter().rfind(|&&at| !steps[at].facts.sources.is_empty()).copied());
    groups
}

impl StepGroups<'_> {
    fn join(&mut self, one: usize, other: usize, by: Grouping) {
        let (mut kept, mut emptied) = (self.home[one], self.home[other]);
        if kept == emptied {
            return;
        }
        if self.groups[kept].steps.len() < self.groups[emptied].steps.len() {
            (kept, emptied) = (emptied, kept);
        }
        let moved = std::mem::take(&mut self.groups[emptied].steps);
        moved.iter().for_each(|&step| self.home[step] = kept);
        self.groups[kept].steps.extend(moved);
        self.groups[kept].joined_by = by.min(self.groups[kept].joined_by).min(self.groups[emptied].joined_by);
    }

    fn members(&self, step: usize) -> &[usize] {
        &self.groups[self.home[step]].steps
    }

    /// The members that say what a group is about. Formatter passes and the like say nothing.
    fn substance(&self, step: usize) -> Vec<usize> {
        let says_something = |member: &usize| self.steps[*member].facts.has_substance();
        let members = self.members(step).iter().copied();
        Some(members.clone().filter(says_something).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| members.collect())
    }

    fn join_branches_and_tickets(&mut self) {
        let (mut topics, mut tickets) = (FxHashMap::default(), FxHashMap::<&Ticket, usize>::default());
        let is_work = |step: &Step| step.in_range && (!step.commit.is_merge() || step.facts.has_substance());
        for (at, step) in self.steps.iter().enumerate().filter(|(_, step)| is_work(step)) {
            // A merge's own work is part of the branch that it lands.
            let landing = step.topic.as_deref().or(Some(&step.commit).filter(|commit| commit.is_merge()));
            if let Some(earlier) = landing.and_then(|landing| topics.insert(landing.id, at)) {
                self.join(earlier, at, Grouping::Alone);
            }
            let Some((ticket, earlier)) =
                step.facts.ticket.as_ref().and_then(|ticket| Some((ticket, tickets.insert(ticket, at)?)))
            else {
                continue;
            };
            let (reach, patience) =
                if matches!(ticket, Ticket::Plan { .. }) { (10, WEEK / 7) } else { (REACH, WEEK) };

            if at - earlier <= reach
                && (step.commit.authored - self.steps[earlier].commit.authored).abs() <= patience
            {
                self.join(earlier, at, Grouping::Ticket);
            }
        }
    }

    fn join_reverts(&mut self) {
        let steps = self.steps;
        for (at, step) in
            steps.iter().enumerate().filter(|(_, step)| step.in_range && !step.is_in_pull_request())
        {
            let Some(undone) = step.reverts() else { continue };
            let is_it = |other: &Step| {
                other.commit.id == undone && other.in_range && step.landed - other.landed <= WEEK
            };
            if let Some(earlier) = (at.saturating_sub(REACH)..at).find(|&earlier| is_it(&steps[earlier])) {
                self.join(earlier, at, Grouping::Closeness);
            }
        }
    }

    /// Work that changes no behaviour itself goes with the change that its test fits best.
    fn join_tests_to_their_code(&mut self, links: &Links) {
        let mut between_commits: Vec<_> =
            links.deciding.iter().filter(|link| link.test.step != link.change.step).collect();
        between_commits.sort_by(|one, other| {
            other.evidence.total().total_cmp(&one.evidence.total()).then(one.change.cmp(&other.change))
        });
        let is_judged = |step: usize| {
            let facts = &self.steps[step].facts;
            facts.changes_behaviour()
                || (0..facts.sources.len()).any(|file| links.of(At { step, file }).is_some())
        };
        let judged: Vec<bool> = (0..self.steps.len()).map(is_judged).collect();
        for link in between_commits {
            let (test, change) = (link.test.step, link.change.step);
            let crosses_the_range = !self.steps[test].in_range && !self.steps[test].facts.sources.is_empty();
            if self.steps[change].in_range
                && !crosses_the_range
                && !self.members(test).iter().any(|&member| judged[member])
            {
                self.join(test, change, Grouping::Closeness);
            }
        }
    }

    /// Strongest first, and only while the groups stay close as a whole, or chains swallow a day's work.
    fn join_close_commits(&mut self, bonds: &[Bond]) {
        let mut strong: Vec<&Bond> = bonds
            .iter()
            .filter(|bond| {
                self.steps[bond.earlier].in_range && self.steps[bond.later].in_range && bond.strength >= MEAN
            })
            .collect();
        strong.sort_by(|one, other| {
            other
                .strength
                .total_cmp(&one.strength)
                .then((one.later, one.earlier).cmp(&(other.later, other.earlier)))
        });
        // A join changes the means, so a second pass finds more.
        for bond in strong.iter().chain(&strong).filter(|bond| bond.shares_content && bond.strength >= JOINS)
        {
            if self.home[bond.earlier] != self.home[bond.later] && self.mean_closeness(bond, bonds) >= MEAN {
                self.join(bond.earlier, bond.later, Grouping::Closeness);
            }
        }
        let has_code = |all: &Self, step: usize| {
            all.members(step).iter().any(|&member| !all.steps[member].facts.sources.is_empty())
        };
        for bond in strong {
            if has_code(self, bond.earlier) != has_code(self, bond.later)
                && self.mean_closeness(bond, bonds) >= TESTS_MEAN
            {
                self.join(bond.earlier, bond.later, Grouping::Closeness);
            }
        }
    }

    /// Between the groups at a bond's two ends; zero if they are known to be different work.
    fn mean_closeness(&self, bond: &Bond, bonds: &[Bond]) -> f32 {
        let (ones, others) = (self.substance(bond.earlier), self.substance(bond.later));
        if ones.len() * others.len() > MAX_PAIRS {
            return 0.0;
        }
        let pairs =
            || ones.iter().flat_map(|&one| others.iter().map(move |&other| (one.min(other), one.max(other))));
        if pairs().any(|(earlier, later)| self.steps[earlier].is_other_work_than(&self.steps[later])) {
            return 0.0;
        }
        // Bonds are sorted by their later step, and then by falling earlier step.
        let strength = |(earlier, later)| {
            let found = bonds
                .binary_search_by_key(&(later, Reverse(earlier)), |bond| (bond.later, Reverse(bond.earlier)));
            f64::from(found.map_or(UNRECORDED, |found| bonds[found].strength))
        };
        (pairs().map(strength).sum::<f64>() / (ones.len() * others.len()) as f64) as f32
    }
}
