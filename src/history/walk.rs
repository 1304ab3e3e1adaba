//! Finds the commits of a range, parents first.

use std::collections::BinaryHeap;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Commit, Id, Repo};

/// How far to read on once only hidden commits are left, in case their clocks are wrong.
pub(super) const SLOP: usize = 20;

struct Seen {
    /// Boxed, since the table would otherwise move every commit each time that it grows.
    commit: Box<Commit>,
    hidden: bool,
    queued: bool,
}

/// Commits read so far, and those whose parents are still to read, newest first.
#[derive(Default)]
struct Walk {
    seen: FxHashMap<Id, Seen>,
    queue: BinaryHeap<(i64, Id)>,
    wanted_in_queue: usize,
}

impl Walk {
    fn add(&mut self, commit: Commit, hidden: bool) {
        self.queue.push((commit.committed, commit.id));
        self.wanted_in_queue += usize::from(!hidden);
        self.seen.insert(commit.id, Seen { commit: commit.into(), hidden, queued: true });
    }

    fn reach(&mut self, repo: &Repo, id: Id, hidden: bool) -> Result<()> {
        if !self.seen.contains_key(&id) {
            self.add(repo.commit(id)?, hidden);
        } else if hidden {
            self.hide(id);
        }
        Ok(())
    }

    fn hide(&mut self, id: Id) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            if let Some(seen) = self.seen.get_mut(&id).filter(|seen| !seen.hidden) {
                seen.hidden = true;
                self.wanted_in_queue -= usize::from(seen.queued);
                stack.extend(&seen.commit.parents);
            }
        }
    }
}

impl Repo {
    /// What `tip` has and `base` lacks, as `git rev-list base..tip` would list it. Parents come
    /// before children, and what a merge brings in comes directly before that merge.
    pub fn range(&self, base: Option<Id>, tip: Id) -> Result<Vec<Commit>> {
        self.range_knowing(base, tip, Vec::new())
    }

    /// The `count` newest commits that `tip` has, newest first.
    pub fn newest(&self, tip: Id, count: usize) -> Result<Vec<Commit>> {
        let (mut walk, mut found) = (Walk::default(), Vec::new());
        walk.reach(self, tip, false)?;
        while let Some((_, id)) = walk.queue.pop().filter(|_| found.len() < count) {
            let commit = Commit::clone(&walk.seen[&id].commit);
            commit.parents.iter().try_for_each(|parent| walk.reach(self, *parent, false))?;
            found.push(commit);
        }
        Ok(found)
    }

    /// The same, where the caller has already read some commits that are in the range.
    pub fn range_knowing(&self, base: Option<Id>, tip: Id, known: Vec<Commit>) -> Result<Vec<Commit>> {
        let mut walk = Walk::default();
        known.into_iter().for_each(|commit| walk.add(commit, false));
        walk.reach(self, tip, false)?;
        if let Some(base) = base {
            walk.reach(self, base, true)?;
        }
        let (mut slop, mut oldest_wanted) = (SLOP, i64::MAX);
        while let Some((time, id)) = walk.queue.pop() {
            let seen = walk.seen.get_mut(&id).expect("queued commits were read");
            seen.queued = false;
            let (hidden, parents) = (seen.hidden, seen.commit.parents.clone());
            if !hidden {
                walk.wanted_in_queue -= 1;
                // A commit dated 1970 must not send us through all of history.
                oldest_wanted = if time > 86_400 * 365 { oldest_wanted.min(time) } else { oldest_wanted };
            }
            for parent in parents {
                walk.reach(self, parent, hidden)?;
            }
            slop = if walk.wanted_in_queue > 0 || time >= oldest_wanted { SLOP } else { slop - 1 };
            if slop == 0 {
                break;
            }
        }
        Ok(parents_first(walk.seen, tip))
    }
}

fn parents_first(mut seen: FxHashMap<Id, Seen>, tip: Id) -> Vec<Commit> {
    let mut ordered = Vec::with_capacity(seen.len());
    let mut take = |id: &Id| seen.remove(id).filter(|seen| !seen.hidden).map(|seen| (seen.commit, 0));
    let mut stack: Vec<(Box<Commit>, usize)> = take(&tip).into_iter().collect();
    while let Some((commit, next_parent)) = stack.last_mut() {
        match commit.parents.get(*next_parent).map(&mut take) {
            Some(parent) => {
                *next_parent += 1;
                stack.extend(parent);
            }
            None => ordered.extend(stack.pop().map(|(commit, _)| *commit)),
        }
    }
    ordered
}
