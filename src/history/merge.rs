//! What a merge did of its own, beyond joining its two sides.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::{Content, FileChange, FileDiff, Id, Repo, changed_lines};

/// A merge's result beside what joining the sides line by line would have given.
pub struct Merge {
    /// With each conflict settled for the first parent, and for the second.
    pub own_work: [Vec<FileChange>; 2],
    /// What the two sides had changed since they parted.
    pub brought_in: Vec<FileChange>,
}

impl Repo {
    /// The newest commit that both have, if they share one in reach.
    pub fn merge_base(&self, one: Id, other: Id) -> Option<Id> {
        Some(Id(self.git.merge_base(one.0, other.0).ok()??.detach()))
    }

    /// `result` is how the merge differs from `ours`. None if the sides share no ancestor in reach.
    pub fn merge(&self, ours: Id, theirs: Id, result: Vec<FileChange>) -> Result<Option<Merge>> {
        let Some(base) = self.merge_base(ours, theirs) else { return Ok(None) };
        let base = self.commit(base)?.tree;
        let since_base = |side: Id| self.diff(Some(base), self.commit(side)?.tree);
        let (our_files, their_files) = (since_base(ours)?, since_base(theirs)?);
        let ours: BTreeMap<&str, &FileDiff> =
            our_files.iter().map(|file| (file.path.as_str(), file)).collect();
        let mut result: BTreeMap<String, FileChange> =
            result.into_iter().map(|file| (file.path.clone(), file)).collect();
        let mut own_work = [Vec::new(), Vec::new()];
        for theirs in &their_files {
            let ours = ours.get(theirs.path.as_str()).map_or(theirs.old, |ours| ours.new);
            let new = result.remove(&theirs.path).map_or(ours.map(Content::Stored), |file| file.new);
            for (work, old) in own_work.iter_mut().zip(self.joined(theirs.old, [ours, theirs.new])?) {
                work.push(FileChange { old, new: new.clone(), ..theirs.clone().into() });
            }
        }
        for work in &mut own_work {
            work.extend(result.values().cloned());
            work.retain(|file| file.old != file.new);
        }
        let brought_in = our_files.iter().chain(&their_files).cloned().map(FileChange::from).collect();
        Ok(Some(Merge { own_work, brought_in }))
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
