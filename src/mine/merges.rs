//! Finds the code that a merge has and none of its parents did.
//!
//! It compares lines and needs no merge base, so that it is cheap enough for every merge of a history.

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::renames::Deleted;
use crate::history::{Blob, Bytes, Commit, FileDiff, Id, Repo, changed_lines};

/// How a merge differs from each of its parents, sorted by path.
#[derive(Default)]
pub(super) struct Sides(Vec<Vec<FileDiff>>);

/// A file in which a merge did work of its own.
pub(super) struct OwnWork {
    pub file: FileDiff,
    /// The file without that work; none if all of it is new.
    pub before: Option<Bytes>,
}

impl Sides {
    pub fn of(repo: &Repo, merge: &Commit, is_wanted: impl Fn(&FileDiff) -> bool) -> Result<Self> {
        let trees = merge.parents.iter().map(|parent| Ok(repo.commit(*parent)?.tree));
        let trees = trees.collect::<Result<Vec<Id>>>()?;
        if trees.contains(&merge.tree) {
            return Ok(Self::default());
        }
        let mut sides = Vec::new();
        for tree in trees {
            let mut files = repo.compare(Some(tree), merge.tree)?.files;
            files.retain(&is_wanted);
            if files.is_empty() {
                return Ok(Self::default());
            }
            files.sort_by(|one, other| one.path.cmp(&other.path));
            sides.push(files);
        }
        Ok(Self(sides))
    }

    /// Each file that is as no parent has it, against each parent.
    pub fn reworked(&self) -> impl Iterator<Item = Vec<&FileDiff>> {
        let kept = self.0.first().into_iter().flatten().filter(|file| file.new.is_some());
        kept.filter_map(|file| {
            let place = |side: &[FileDiff]| side.binary_search_by(|other| other.path.cmp(&file.path)).ok();
            self.0.iter().map(|side| Some(&side[place(side)?])).collect()
        })
    }

    /// The files of one parent that are gone, if it lacks a reworked file, which may be one of them.
    fn gone(&self, side: usize) -> impl Iterator<Item = (&str, Id)> {
        let may_have_moved = self.reworked().any(|sides| sides[side].old.is_none());
        let deleted = self.0[side].iter().filter(move |file| may_have_moved && file.new.is_none());
        deleted.filter_map(|file| Some((file.path.as_str(), file.old?)))
    }

    /// What `own_work` reads.
    pub fn blobs(&self) -> impl Iterator<Item = Id> {
        let gone = (0..self.0.len()).flat_map(|side| self.gone(side)).map(|(_, blob)| blob);
        self.reworked().flatten().flat_map(|file| [file.old, file.new]).flatten().chain(gone)
    }

    pub fn own_work(&self, repo: &Repo) -> Result<Vec<OwnWork>> {
        let read =
            |blob: Option<Id>| anyhow::Ok(blob.map(|id| repo.blob(id)).transpose()?.and_then(Blob::shared));
        let mut gone: Vec<Deleted> = self.0.iter().map(|_| Deleted::default()).collect();
        for (side, deleted) in gone.iter_mut().enumerate() {
            for (path, blob) in self.gone(side) {
                read(Some(blob))?.into_iter().for_each(|text| deleted.add(path, text));
            }
        }
        let mut found = Vec::new();
        for sides in self.reworked() {
            let Some(result) = read(sides[0].new)? else { continue };
            let mut versions = Vec::new();
            for (file, deleted) in sides.iter().zip(&mut gone) {
                versions.extend(read(file.old)?.or_else(|| deleted.take_original(&file.path, &result)));
            }
            let before = match versions.as_slice() {
                [] => None,
                versions => match without_own_work(&result, versions) {
                    before if before == *result => continue,
                    before => Some(before.into()),
                },
            };
            found.push(OwnWork { file: sides[0].clone(), before });
        }
        Ok(found)
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines().map(<[u8]>::trim_ascii)
}

/// Words, and single symbols.
fn pieces(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    line.chunk_by(move |one, next| is_letter(one) && is_letter(next))
        .filter(|piece| !piece[0].is_ascii_whitespace())
}

/// `result`, with the first parent's text wherever it adds what no parent had or drops what all had.
fn without_own_work(result: &[u8], parents: &[Bytes]) -> Vec<u8> {
    let had: Vec<FxHashSet<&[u8]>> = parents.iter().map(|text| lines(text).collect()).collect();
    let kept: FxHashSet<&[u8]> = lines(result).collect();
    // Settling a conflict makes a new line out of the pieces of two old ones.
    let spare: FxHashSet<&[u8]> =
        had.iter().flat_map(|had| had.difference(&kept)).flat_map(|line| pieces(line)).collect();
    let is_born = |line: &[u8]| {
        !had.iter().any(|had| had.contains(line)) && pieces(line).any(|piece| !spare.contains(piece))
    };
    let is_lost = |line: &[u8]| !kept.contains(line) && had.iter().all(|had| had.contains(line));
    let (first, mut before, mut copied) = (&parents[0], Vec::new(), 0);
    for hunk in changed_lines(first, result) {
        if lines(&result[hunk.new.clone()]).any(is_born) || lines(&first[hunk.old.clone()]).any(is_lost) {
            before.extend_from_slice(&result[copied..hunk.new.start]);
            before.extend_from_slice(&first[hunk.old]);
            copied = hunk.new.end;
        }
    }
    before.extend_from_slice(&result[copied..]);
    before
}
