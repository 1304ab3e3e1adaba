//! Cuts a range into the pieces of work that are replayed.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Judgement, Replay};
use crate::audit::{Change, Verdict};
use crate::history::{Commit, Id};

/// One commit, or the commits that together answer a test that was committed first.
pub struct Work {
    pub commits: Vec<Commit>,
    /// The commit with the old production code; none for the first commit of all.
    pub(super) before: Option<Id>,
    pub(super) after: Id,
    /// Earlier commits with its tests, each with a test file.
    pub(super) earlier_tests: BTreeSet<(Id, String)>,
    pub(super) changes_behaviour: bool,
}

impl Work {
    /// `changes` are the audit's for these `commits`, with squashes left closed.
    pub fn cut<'a>(commits: Vec<Commit>, changes: impl Iterator<Item = &'a Change>) -> Vec<Self> {
        let mut by_commit: FxHashMap<Id, Vec<&Change>> = FxHashMap::default();
        changes.for_each(|change| by_commit.entry(change.commit).or_default().push(change));
        let mut works: Vec<Self> = Vec::new();
        for commit in commits.into_iter().filter(|commit| !commit.is_merge()) {
            let changes = by_commit.remove(&commit.id).unwrap_or_default();
            let work = Self::of(commit, &changes);
            match works.last_mut().filter(|last| last.is_continued_by(&work)) {
                Some(last) => {
                    last.after = work.after;
                    last.commits.extend(work.commits);
                    last.earlier_tests.extend(work.earlier_tests);
                }
                None => works.push(work),
            }
        }
        works
    }

    fn of(commit: Commit, changes: &[&Change]) -> Self {
        let test_first = changes.iter().filter(|change| change.verdict == Verdict::TestFirst);
        let tests =
            test_first.filter_map(|change| Some((change.test_commit?, change.test_path.as_deref()?.into())));
        Self {
            before: commit.parents.first().copied(),
            after: commit.id,
            earlier_tests: tests.collect(),
            changes_behaviour: changes.iter().any(|change| change.verdict != Verdict::Exempt),
            commits: vec![commit],
        }
    }

    /// A test may take several commits to turn green, and is not "never green" halfway.
    fn is_continued_by(&self, next: &Self) -> bool {
        next.before == Some(self.after) && !self.earlier_tests.is_disjoint(&next.earlier_tests)
    }

    pub(super) fn replays(
        &self,
        judgement: &Judgement,
        command: &str,
        test_files: &[String],
        brings_tests: bool,
    ) -> Vec<Replay> {
        let test_commits: BTreeSet<Id> = self.earlier_tests.iter().map(|(commit, _)| *commit).collect();
        let replay = |commit: &Commit| Replay {
            commit: commit.id,
            subject: commit.subject().into(),
            judgement: judgement.clone(),
            test_commits: test_commits.iter().copied().collect(),
            changes_behaviour: self.changes_behaviour && brings_tests,
            test_files: test_files.to_vec(),
            command: command.into(),
        };
        self.commits.iter().map(replay).collect()
    }
}
