//! Cuts a range into the pieces of work that are replayed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::audit::{Change, Verdict};
use crate::history::{Commit, Id};
use crate::mine::Request;

/// A longer range is taken for a stretch of history, and is not also replayed as a whole.
const LONGEST_REQUEST: usize = 50;

/// A commit, and a test file that it changes.
pub type TestAt = (Id, String);

/// One commit, the commits that together answer one test, or a whole request.
pub struct Work {
    pub commits: Vec<Commit>,
    /// It is the net change of a request, under the id of its tip.
    pub is_request: bool,
    /// The commit with the old production code; none for the first commit of all.
    pub(super) before: Option<Id>,
    pub(super) after: Id,
    /// The tests of other commits that history gives to it.
    pub(super) linked: BTreeSet<TestAt>,
    /// Those that may belong to it, where history leaves a doubt.
    pub(super) candidates: BTreeSet<TestAt>,
    pub(super) changes_behaviour: bool,
    /// Files whose edits need no test.
    pub(super) exempt: BTreeSet<String>,
}

impl Work {
    /// `changes` are the audit's for the request's commits, with squashes left closed.
    pub fn cut<'a>(request: &Request, changes: impl Iterator<Item = &'a Change>) -> Vec<Self> {
        let mut by_commit: FxHashMap<Id, Vec<&Change>> = FxHashMap::default();
        changes.for_each(|change| by_commit.entry(change.commit).or_default().push(change));
        let mut works: Vec<Self> = Vec::new();
        for commit in request.commits.iter().filter(|commit| !commit.is_merge()) {
            let work = Self::of(commit.clone(), by_commit.get(&commit.id).map_or(&[], Vec::as_slice));
            match works.last_mut().filter(|last| last.is_continued_by(&work)) {
                Some(last) => last.absorb(work),
                None => works.push(work),
            }
        }
        let is_one_piece =
            (2..=LONGEST_REQUEST).contains(&request.commits.len()) && !request.holds_several_landings();
        if let Some(squash) = request.squashed().filter(|_| is_one_piece) {
            let all: Vec<&Change> = by_commit.into_values().flatten().collect();
            let (linked, candidates) = Default::default();
            works.insert(0, Self { is_request: true, linked, candidates, ..Self::of(squash, &all) });
        }
        works
    }

    fn of(commit: Commit, changes: &[&Change]) -> Self {
        let is_elsewhere = |(other, _): &TestAt| *other != commit.id;
        let linked = changes
            .iter()
            .filter_map(|change| Some((change.test_commit?, change.test_path.as_deref()?.into())));
        let unsure = changes.iter().filter(|change| change.doubtful || change.verdict == Verdict::Untested);
        let candidates =
            unsure.flat_map(|change| &change.turned_down).map(|test| (test.commit, test.path.to_string()));
        let paths = |is_exempt: bool| -> BTreeSet<String> {
            let alike = changes.iter().filter(|change| (change.verdict == Verdict::Exempt) == is_exempt);
            alike.map(|change| change.path.to_string()).collect()
        };
        Self {
            is_request: false,
            before: commit.parents.first().copied(),
            after: commit.id,
            linked: linked.filter(is_elsewhere).collect(),
            candidates: candidates.filter(is_elsewhere).collect(),
            changes_behaviour: !paths(false).is_empty(),
            exempt: &paths(true) - &paths(false),
            commits: vec![commit],
        }
    }

    /// A test may take several commits to turn green, and is not "never green" halfway.
    fn is_continued_by(&self, next: &Self) -> bool {
        next.before == Some(self.after) && !self.linked.is_disjoint(&next.linked)
    }

    fn absorb(&mut self, next: Self) {
        self.after = next.after;
        self.commits.extend(next.commits);
        self.linked.extend(next.linked);
        self.candidates.extend(next.candidates);
        self.exempt.retain(|path| next.exempt.contains(path));
    }

    /// The tests of other commits that are worth running.
    pub(super) fn other_tests(&self) -> impl Iterator<Item = &TestAt> {
        let is_elsewhere = |(other, _): &&TestAt| self.commits.iter().all(|own| own.id != *other);
        self.linked.union(&self.candidates).filter(is_elsewhere)
    }
}
