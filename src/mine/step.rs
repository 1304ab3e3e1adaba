//! One commit, in the order in which work landed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{CommitFacts, Maker};
use crate::config::Settings;
use crate::history::{Commit, Id};

/// How many steps apart a test and its change may be.
pub const REACH: usize = u64::BITS as usize;

#[derive(Debug)]
pub struct Step {
    pub commit: Commit,
    pub facts: CommitFacts,
    /// When the first-parent commit that brought it in was committed.
    pub landed: i64,
    /// That first-parent commit.
    pub landing: Id,
    /// Whether it is in a range that a gate was asked about, which lands as one.
    pub is_requested: bool,
    /// Whether it is in the range asked for, and not just context.
    pub in_range: bool,
    /// The merge or squash commit of its topic branch.
    pub topic: Option<Arc<Commit>>,
    pub squash: Squash,
    /// The production files of a bot's routine commit, which are not in `facts`.
    pub left_out: Vec<Arc<str>>,
    /// Bit `n` is set if the step `n + 1` places earlier is an ancestor.
    ancestors: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Squash {
    No,
    /// A squash whose own commits are out of reach.
    Closed,
    /// One of a squashed pull request's own commits.
    Opened,
}

impl Step {
    pub(super) fn new(commit: Commit, landed: i64, in_range: bool) -> Self {
        Self {
            landing: commit.id,
            is_requested: false,
            commit,
            facts: CommitFacts::default(),
            landed,
            in_range,
            topic: None,
            squash: Squash::No,
            left_out: Vec::new(),
            ancestors: 0,
        }
    }

    /// One of the commits behind this squash.
    pub(super) fn part(&self, commit: Commit) -> Self {
        Self {
            landing: self.landing,
            is_requested: self.is_requested,
            ..Self::new(commit, self.landed, self.in_range)
        }
    }

    /// Whether the step `places` earlier is an ancestor of this one.
    pub fn descends_from(&self, places: usize) -> bool {
        (1..=REACH).contains(&places) && self.ancestors >> (places - 1) & 1 == 1
    }

    pub fn shares_topic(&self, other: &Step) -> bool {
        self.topic.as_ref().zip(other.topic.as_ref()).is_some_and(|(one, other)| one.id == other.id)
    }

    /// Whether one merge, one squash or one request brings both.
    pub fn lands_with(&self, other: &Step) -> bool {
        self.landing == other.landing || (self.is_requested && other.is_requested)
    }

    pub fn is_in_pull_request(&self) -> bool {
        self.topic.is_some() || self.squash != Squash::No
    }

    /// Two squashes, or two tickets, are never one piece of work by mere closeness.
    pub fn is_other_work_than(&self, other: &Step) -> bool {
        let tickets = self.facts.ticket.as_ref().zip(other.facts.ticket.as_ref());
        (self.squash != Squash::No && other.squash != Squash::No)
            || tickets.is_some_and(|(one, other)| !one.goes_with(other))
    }

    /// The commit that this one undoes, if it brings no new behaviour besides.
    pub fn reverts(&self) -> Option<Id> {
        self.facts.reverts.filter(|_| !self.facts.changes_behaviour())
    }

    /// A dependency, release or formatting bot's commit is no piece of work, unless it changes behaviour.
    /// Without contents, the bot's name is all that there is to go by.
    pub(super) fn leave_out_if_routine(&mut self, settings: &Settings, paths_only: bool) {
        let has_facts = self.facts.touches_tests || !self.facts.sources.is_empty();
        if has_facts
            && (paths_only || !self.facts.changes_behaviour())
            && Maker::may_be_automation(&self.commit)
            && self.maker(settings) == Maker::Automation
        {
            self.left_out =
                std::mem::take(&mut self.facts).sources.into_iter().map(|source| source.path).collect();
        }
    }

    /// A squash may credit an agent that its own commits do not.
    pub fn maker(&self, settings: &Settings) -> Maker {
        let squash = self.topic.as_deref().filter(|_| self.squash == Squash::Opened);
        match (Maker::of(&self.commit, &settings.agents), squash.map(|it| Maker::of(it, &settings.agents))) {
            (Maker::Human, Some(agent @ Maker::Agent(_))) => agent,
            (own, _) => own,
        }
    }

    /// The number of the pull request that brought it in.
    pub fn pull_request(&self) -> Option<u64> {
        super::message::pull_request(self.topic.as_deref().unwrap_or(&self.commit))
    }
}

pub(super) fn positions(steps: &[Step]) -> FxHashMap<Id, usize> {
    steps.iter().enumerate().map(|(at, step)| (step.commit.id, at)).collect()
}

pub(super) fn trace_ancestry(steps: &mut [Step]) {
    let mut position = positions(steps);
    for at in 0..steps.len() {
        // The children of an opened squash descend from the last of its own commits.
        if let Some(squash) = steps[at].topic.as_ref().filter(|_| steps[at].squash == Squash::Opened) {
            position.insert(squash.id, at);
        }
        let parents = steps[at].commit.parents.iter().filter_map(|parent| position.get(parent).copied());
        let in_reach = parents.filter(|&parent| parent < at && at - parent <= REACH);
        steps[at].ancestors =
            in_reach.fold(0, |mask, parent| mask | (steps[parent].ancestors << 1 | 1) << (at - parent - 1));
    }
}
