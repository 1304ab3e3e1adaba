//! What a merge did of its own, beyond joining its two sides.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Content, FileChange, Id, Repo, changed_lines};

/// The sides of most merges meet within this many commits.
const NEAR: usize = 2000;

/// A merge's result beside what joining the sides line by line would have given.
pub struct Merge {
    /// With each conflict settled for the first parent, and for the second.
    pub own_work: [Vec<FileChange>; 2],
    /// The tree at which the sides parted, and those of the sides.
    base: Id,
    sides: [Id; 2],
}

impl Merge {
    /// What the two sides had changed since they parted.
    pub fn brought_in(&self, repo: &Repo) -> Result<Vec<FileChange>> {
        let [ours, theirs] = self.sides.map(|side| repo.diff(Some(self.base), side));
        Ok(ours?.into_iter().chain(theirs?).map(FileChange::from).collect())
    }
}

impl Repo {
    /// The newest commit that both have, if they share one in reach.
    pub fn merge_base(&self, one: Id, other: Id) -> Option<Id> {
        Some(Id(self.git.merge_base(one.0, other.0).ok()??.detach()))
    }

    /// The first commit that both have, going back by date. None if dates cannot tell, or it is far.
    ///
    /// [`Self::merge_base`] goes on until it has ruled out a second one, which on a branch that is merged
    /// again and again means reading back to the branch's start for every merge.
    fn first_shared(&self, sides: [Id; 2]) -> Option<Id> {
        const BOTH: u8 = 3;
        let (mut reached, mut queue) = (FxHashMap::<Id, u8>::default(), BinaryHeap::new());
        let mut next = vec![(sides[0], 1), (sides[1], 2)];
        for _ in 0..NEAR {
            for (id, from) in next {
                let known = reached.entry(id).or_default();
                if *known | from != *known {
                    *known |= from;
                    let commit = self.commit(id).ok()?;
                    queue.push((commit.committed, id, commit.parents));
                }
            }
            let (date, id, parents) = queue.pop()?;
            if reached[&id] == BOTH {
                return queue.iter().all(|other| other.1 == id || other.0 < date).then_some(id);
            }
            next = parents.into_iter().map(|parent| (parent, reached[&id])).collect();
        }
        None
    }

    /// `result` is how the merge differs from `ours`. None if the sides share no ancestor in reach.
    pub fn merge(&self, ours: Id, theirs: Id, result: Vec<FileChange>) -> Result<Option<Merge>> {
        let base = self.first_shared([ours, theirs]).or_else(|| self.merge_base(ours, theirs));
        let Some(base) = base else { return Ok(None) };
        let (base, sides) = (self.commit(base)?.tree, [self.commit(ours)?.tree, self.commit(theirs)?.tree]);
        let mut result: BTreeMap<String, FileChange> =
            result.into_iter().map(|file| (file.path.clone(), file)).collect();
        let mut own_work = [Vec::new(), Vec::new()];
        for theirs in self.diff(Some(base), sides[1])? {
            let ours = match result.get(&theirs.path).map(|file| &file.old) {
                Some(Some(Content::Stored(id))) => Some(*id),
                Some(None) => None,
                _ => self.file_id(sides[0], &theirs.path)?,
            };
            let new = result.remove(&theirs.path).map_or(ours.map(Content::Stored), |file| file.new);
            for (work, old) in own_work.iter_mut().zip(self.joined(theirs.old, [ours, theirs.new])?) {
                work.push(FileChange { old, new: new.clone(), ..theirs.clone().into() });
            }
        }
        for work in &mut own_work {
            work.extend(result.values().cloned());
            work.retain(|file| file.old != file.new);
        }

        Ok(Some(Merge { own_work, base, sides }))
    }

    fn joined(&self, base: Option<Id>, sides: [Option<Id>; 2]) -> Result<[Option<Content>; 2]> {
        let stored = |id: Option<Id>| id.map(Content::Stored);
        let bytes = |id: Option<Id>| {
            anyhow::Ok(id.map(|id| self.blob(id)).transpose()?.and_then(|blob| blob.bytes()))
        };
        if sides[0] == base || sides[0] == sides[1] {
            return Ok([stored(sides[1]), stored(sides[1])]);
        }
        Ok(match (bytes(base)?, bytes(sides[0])?, bytes(sides[1])?) {
            (Some(base), Some(ours), Some(theirs)) => {
                [join(&base, &ours, &theirs), join(&base, &theirs, &ours)]
                    .map(|bytes| Some(Content::Bytes(bytes)))
            }
            _ => sides.map(stored),
        })
    }
}

/// Applies both sides' edits. Where they overlap the winner's stand; two insertions are both kept.
fn join(base: &[u8], winner: &[u8], loser: &[u8]) -> Vec<u8> {
    let edits = |side| changed_lines(base, side).into_iter().map(move |hunk| (hunk.old, &side[hunk.new]));
    let won: Vec<(Range<usize>, &[u8])> = edits(winner).collect();
    let clashes = |edit: &(Range<usize>, &[u8])| {
        won.iter().any(|other| other == edit || (other.0.start < edit.0.end && edit.0.start < other.0.end))
    };
    let mut all: Vec<_> = won.iter().cloned().chain(edits(loser).filter(|edit| !clashes(edit))).collect();
    all.sort_by_key(|(old, _)| (old.start, old.end));
    let (mut joined, mut at) = (Vec::new(), 0);
    for (old, new) in all {
        joined.extend_from_slice(&base[at..old.start]);
        joined.extend_from_slice(new);
        at = old.end;
    }
    joined.extend_from_slice(&base[at..]);
    joined
}
