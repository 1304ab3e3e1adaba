//! Finds where two lines of history part.
//!
//! Git and gix go on down the longer line after the answer is known. Where release branches are merged
//! forward every day, that is months of commits for each merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::walk::SLOP;
use super::{Id, Repo};

/// Which of the two tips lead to a commit, as bits.
type Tips = u8;
const BOTH: Tips = 0b11;
/// The commit lies below one that both tips lead to.
const BELOW: Tips = 0b100;

struct Marked {
    marks: Tips,
    time: i64,
    parents: Vec<Id>,
    is_queued: bool,
}

#[derive(Default)]
struct ForkSearch {
    seen: FxHashMap<Id, Marked>,
    /// Newest first, and among equals in the order of arrival.
    queue: BinaryHeap<(i64, Reverse<usize>, Id)>,
    /// How many queued commits have each set of marks.
    queued: [usize; 8],
}

impl ForkSearch {
    fn mark(&mut self, repo: &Repo, id: Id, marks: Tips) -> Result<()> {
        let arrival = Reverse(self.seen.len());
        let commit = match self.seen.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let read = repo.commit(id)?;
                new.insert(Marked { marks: 0, time: read.committed, parents: read.parents, is_queued: false })
            }
        };
        if commit.marks & marks != marks {
            match std::mem::replace(&mut commit.is_queued, true) {
                true => self.queued[usize::from(commit.marks)] -= 1,
                false => self.queue.push((commit.time, arrival, id)),
            }
            commit.marks |= marks;
            self.queued[usize::from(commit.marks)] += 1;
        }
        Ok(())
    }

    /// How many of the tips still lead to a queued commit that is not below a common one.
    fn open_lines(&self) -> usize {
        let [_, one, other, both, ..] = self.queued;
        usize::from(one + both > 0) + usize::from(other + both > 0)
    }
}

impl Repo {
    /// The newest commit that both have, if they share one in reach.
    pub fn merge_base(&self, one: Id, other: Id) -> Option<Id> {
        // Equal or wrong dates can bring up a common commit before its descendant.
        let later = |best: Id, next: Id| match self.common_commits(best, next) {
            Ok(common) if common.contains(&best) => next,
            _ => best,
        };
        self.common_commits(one, other).ok()?.into_iter().reduce(later)
    }

    fn common_commits(&self, one: Id, other: Id) -> Result<Vec<Id>> {
        let (mut search, mut found) = (ForkSearch::default(), Vec::new());
        search.mark(self, one, 0b01)?;
        search.mark(self, other, 0b10)?;
        let (mut slop, mut oldest_open) = (SLOP, i64::MAX);
        while search.open_lines() > 0 && slop > 0 {
            let are_both_open = search.open_lines() == 2;
            let (time, _, id) = search.queue.pop().expect("an open line has a queued commit");
            let commit = search.seen.get_mut(&id).expect("queued commits were read");
            let (mut marks, parents) = (commit.marks, commit.parents.clone());
            commit.is_queued = false;
            search.queued[usize::from(marks)] -= 1;
            if marks == BOTH {
                found.push(id);
                marks |= BELOW;
            }
            parents.into_iter().try_for_each(|parent| search.mark(self, parent, marks))?;
            // A line that goes on alone can still meet the other only where that one has been.
            oldest_open = if are_both_open { oldest_open.min(time) } else { oldest_open };
            slop = if found.is_empty() || are_both_open || time >= oldest_open { SLOP } else { slop - 1 };
        }
        Ok(found)
    }
}
