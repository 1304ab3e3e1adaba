//! Finds the code that a merge has and none of its parents did.
//!
//! It opens only the folders that differ from every parent, and needs a merge base only where a file has
//! moved, so that it is cheap enough for every merge of a history.

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::renames::Deleted;
use crate::history::{Blob, Bytes, Commit, Compared, FileDiff, Id, Repo, changed_lines};

/// The files that a merge has as none of its parents does.
#[derive(Default)]
pub(super) struct MergeSides {
    /// Each against the first parent, and with every parent's version.
    files: Vec<(FileDiff, Vec<Option<Id>>)>,
    /// For each parent that lacks one of them, the files that it changed and that the merge lacks.
    moved: Vec<Vec<FileDiff>>,
}

/// A file in which a merge did work of its own.
pub(super) struct OwnWork {
    pub file: FileDiff,
    /// The file without that work; none if all of it is new.
    pub before: Option<Bytes>,
}

impl MergeSides {
    pub fn of(repo: &Repo, merge: &Commit, is_wanted: impl Fn(&FileDiff) -> bool) -> Result<Self> {
        let mut files = Vec::new();
        for file in
            reworked(repo, merge)?.files.into_iter().filter(|file| file.new.is_some() && is_wanted(file))
        {
            let version = |parent: &Id| repo.file_id(repo.commit(*parent)?.tree, &file.path);
            let versions = merge.parents.iter().map(version).collect::<Result<Vec<_>>>()?;
            files.push((file, versions));
        }
        let moved = |side: usize| match files.iter().any(|(_, versions)| versions[side].is_none()) {
            true => left_behind(repo, merge, side, &is_wanted),
            false => Ok(Vec::new()),
        };
        let moved = (0..merge.parents.len()).map(moved).collect::<Result<_>>()?;
        Ok(Self { files, moved })
    }

    /// What `own_work` reads.
    pub fn blobs(&self) -> impl Iterator<Item = Id> {
        let versions = self.files.iter().flat_map(|(file, versions)| versions.iter().chain([&file.new]));
        versions.chain(self.moved.iter().flatten().map(|file| &file.new)).flatten().copied()
    }

    pub fn own_work(&self, repo: &Repo) -> Result<Vec<OwnWork>> {
        let read =
            |blob: Option<Id>| anyhow::Ok(blob.map(|id| repo.blob(id)).transpose()?.and_then(Blob::shared));
        let mut gone: Vec<Deleted> = self.moved.iter().map(|_| Deleted::default()).collect();
        for (files, deleted) in self.moved.iter().zip(&mut gone) {
            for file in files {
                read(file.new)?.into_iter().for_each(|text| deleted.add(&file.path, text));
            }
        }
        let mut found = Vec::new();
        for (file, blobs) in &self.files {
            let Some(result) = read(file.new)? else { continue };
            let mut versions = Vec::new();
            for (blob, deleted) in blobs.iter().zip(&mut gone) {
                versions.extend(read(*blob)?.or_else(|| deleted.take_original(&file.path, &result)));
            }
            let before = match versions.as_slice() {
                [] => None,
                versions if only_joins(&result, versions) => continue,
                versions => match without_own_work(&result, versions) {
                    before if before == *result => continue,
                    before => Some(before.into()),
                },
            };
            found.push(OwnWork { file: file.clone(), before });
        }
        Ok(found)
    }
}

/// How a merge differs from its first parent, where it differs from all the others too.
pub(super) fn reworked(repo: &Repo, merge: &Commit) -> Result<Compared> {
    let trees = merge.parents.iter().map(|parent| Ok(Some(repo.commit(*parent)?.tree)));
    let trees = trees.collect::<Result<Vec<_>>>()?;
    if trees.contains(&Some(merge.tree)) {
        return Ok(Compared::default());
    }
    repo.compare_with_all(trees[0], &trees[1..], merge.tree)
}

/// The files that one parent changed since the sides parted, and that the merge does not have at that path.
fn left_behind(
    repo: &Repo,
    merge: &Commit,
    side: usize,
    is_wanted: impl Fn(&FileDiff) -> bool,
) -> Result<Vec<FileDiff>> {
    let (parent, other) = (merge.parents[side], merge.parents[usize::from(side == 0)]);
    let fork = repo.merge_base(parent, other).map(|fork| repo.commit(fork)).transpose()?;
    let changed =
        repo.compare_with_all(Some(merge.tree), &[fork.map(|fork| fork.tree)], repo.commit(parent)?.tree)?;
    Ok(changed.files.into_iter().filter(|file| file.old.is_none() && is_wanted(file)).collect())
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

/// Whether no line is added to, or taken from, every parent. That is quick to see, and true of most merges.
fn only_joins(result: &[u8], parents: &[Bytes]) -> bool {
    let edits = |parent: &Bytes| -> [FxHashSet<u64>; 2] {
        let hunks = changed_lines(parent, result);
        let gone = hunks.iter().flat_map(|hunk| lines(&parent[hunk.old.clone()]));
        let came = hunks.iter().flat_map(|hunk| lines(&result[hunk.new.clone()]));
        let has_words = |line: &&[u8]| line.iter().any(u8::is_ascii_alphanumeric);
        [gone.filter(has_words).map(xxh3_64).collect(), came.filter(has_words).map(xxh3_64).collect()]
    };
    let common = parents.iter().map(edits).reduce(|one, other| [0, 1].map(|side| &one[side] & &other[side]));
    common.iter().flatten().all(FxHashSet::is_empty)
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
