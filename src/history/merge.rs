//! What a merge did of its own, beyond joining its two sides.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::{Content, FileChange, Id, Repo, changed_lines};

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
    /// `result` is how the merge differs from `ours`. None if the sides share no ancestor in reach.
    pub fn merge(&self, ours: Id, theirs: Id, result: Vec<FileChange>) -> Result<Option<Merge>> {
        let Some(base) = self.merge_base(ours, theirs) else { return Ok(None) };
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
