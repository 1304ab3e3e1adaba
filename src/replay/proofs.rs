//! Finds the stored replay that speaks for a commit: its own, or else one of the same patch.

use rustc_hash::FxHashMap;

use super::outcome::{Outcome, Replay, TestOutcome};
use super::patch::Patch;
use super::store::{Filed, PatchName, Record, Store};
use crate::audit::{Proof, RedTest};
use crate::code::Classifier;
use crate::config::Settings;
use crate::history::{Commit, Id, Repo};
use crate::mine::REACH;

/// How far the clocks of two committers may differ, in seconds.
const SKEW: i64 = 86_400;

pub struct Proofs<'a> {
    repo: &'a Repo,
    classifier: Classifier<'a>,
    by_commit: FxHashMap<Id, Vec<Filed>>,
    by_paths: FxHashMap<u64, Vec<(u128, Filed)>>,
    /// When the oldest stored patch was committed.
    oldest: i64,
}

impl<'a> Proofs<'a> {
    /// None if nothing is stored.
    pub fn stored(repo: &'a Repo, settings: &'a Settings) -> Option<Self> {
        let mut files = Store::of(repo).list().peekable();
        files.peek()?;
        let (by_commit, by_paths) = Default::default();
        let mut proofs =
            Self { repo, classifier: Classifier::new(settings), by_commit, by_paths, oldest: i64::MAX };
        for file in files {
            if let Ok(patch) = file.under.parse::<PatchName>() {
                proofs.oldest = proofs.oldest.min(patch.committed);
                proofs.by_paths.entry(patch.paths).or_default().push((patch.lines, file));
            } else if let Ok(commit) = file.under.parse() {
                proofs.by_commit.entry(commit).or_default().push(file);
            }
        }
        Some(proofs)
    }

    /// From the newest replay, whichever command gave it.
    pub fn of(&self, commit: &Commit) -> Option<Proof> {
        let record = self.own(commit).or_else(|| self.carried_over(commit))?;
        Some(proof(record.replay, commit.id))
    }

    fn own(&self, commit: &Commit) -> Option<Record> {
        let files = self.by_commit.get(&commit.id)?;
        // The gate judges a request as one commit that has its tip's id, and another parent.
        self.repo.commit(commit.id).ok().filter(|real| real.parents == commit.parents)?;
        newest(files.iter())
    }

    fn carried_over(&self, commit: &Commit) -> Option<Record> {
        if commit.committed < self.oldest.saturating_sub(SKEW) {
            return None;
        }
        let patch = Patch::of(self.repo, &self.classifier, commit).ok()?;
        let (alike, lines) = (self.by_paths.get(&patch.hash_of_paths())?, patch.hash(self.repo).ok()?);
        let mut record = newest(alike.iter().filter(|(stored, _)| *stored == lines).map(|(_, file)| file))?;
        for (patch, id) in record.test_patches.iter().zip(&mut record.replay.test_commits) {
            let copy = self.copy_before(commit, patch)?;
            let own = record.replay.judgement.tests.iter_mut().filter(|test| test.commit == Some(*id));
            own.for_each(|test| test.commit = Some(copy));
            *id = copy;
        }
        Some(record)
    }

    /// The commit shortly before `commit` that has this patch.
    fn copy_before(&self, commit: &Commit, wanted: &PatchName) -> Option<Id> {
        let parent = |commit: &Commit| self.repo.commit(*commit.parents.first()?).ok();
        let has_it = |commit: &Commit| {
            Patch::of(self.repo, &self.classifier, commit).is_ok_and(|it| {
                it.hash_of_paths() == wanted.paths && it.hash(self.repo).ok() == Some(wanted.lines)
            })
        };
        std::iter::successors(parent(commit), parent).take(REACH).find(has_it).map(|it| it.id)
    }
}

fn newest<'f>(files: impl Iterator<Item = &'f Filed>) -> Option<Record> {
    let telling =
        |record: &Record| !record.is_void && record.replay.judgement.outcome != Outcome::Inconclusive;
    files.filter_map(Filed::read).filter(telling).max_by_key(|record| (record.replayed_at, record.key))
}

fn proof(replay: Replay, commit: Id) -> Proof {
    let Replay { judgement, test_files, test_commits, undoing, .. } = replay;
    let red = |test: &TestOutcome| RedTest {
        failed_a_check: test.outcome == Outcome::RedGreen,
        is_new: test.added,
        path: test.path.as_deref().or(test_files.first().map(String::as_str)).map(Into::into),
        commit: test.commit.map(|own| if own == replay.commit { commit } else { own }),
    };
    let undoing = undoing.unwrap_or_default();
    let mut tried = undoing.noticed;
    tried.extend(undoing.untried.into_iter().map(|it| it.definition));
    let refutes = judgement.outcome == Outcome::NeverRed && replay.changes_behaviour && !judgement.partial;
    let named = judgement.tests.iter().filter_map(|test| test.path.clone());
    Proof {
        outcome: judgement.outcome,
        red_tests: judgement.tests.iter().filter(|test| test.outcome.was_red()).map(red).collect(),
        refuted_files: test_files.iter().cloned().chain(named).filter(|_| refutes).collect(),
        test_commits,
        unnoticed: undoing.unnoticed,
        maybe_noticed: tried,
    }
}
