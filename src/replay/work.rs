//! Cuts a range into the pieces of work that are replayed.

use super::{Judgement, Replay};
use crate::history::{Commit, Id};

/// One commit, or the commits that together answer a test that was committed first.
pub struct Work {
    pub commits: Vec<Commit>,
    /// The commit with the old production code; none for the first commit of all.
    pub(super) before: Option<Id>,
    pub(super) after: Id,
    /// Earlier commits with its tests, and the files in them.
    pub(super) earlier_tests: Vec<(Id, Vec<String>)>,
    pub(super) changes_behaviour: bool,
}

impl Work {
    pub fn in_range(commits: Vec<Commit>) -> Vec<Self> {
        let alone = |commit: Commit| Self {
            before: commit.parents.first().copied(),
            after: commit.id,
            earlier_tests: Vec::new(),
            changes_behaviour: true,
            commits: vec![commit],
        };
        commits.into_iter().filter(|commit| !commit.is_merge()).map(alone).collect()
    }

    pub(super) fn replays(&self, judgement: &Judgement, command: &str, brings_tests: bool) -> Vec<Replay> {
        let replay = |commit: &Commit| Replay {
            commit: commit.id,
            subject: commit.subject().into(),
            judgement: judgement.clone(),
            test_commits: self.earlier_tests.iter().map(|(commit, _)| *commit).collect(),
            changes_behaviour: self.changes_behaviour && brings_tests,
            command: command.into(),
        };
        self.commits.iter().map(replay).collect()
    }
}
