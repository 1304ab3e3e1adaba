//! Uncommitted work, read straight from the index and the disk, so that no filter program runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::worktree::stack::state::ignore::Source;

use super::{FileDiff, Id, Linguist, MAX_FILE_BYTES, Repo};

/// Which state to compare with `HEAD`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorkState {
    /// The index, or the one that `GIT_INDEX_FILE` names: what `git commit` would record.
    Staged,
    /// The files on disk, with untracked ones and without ignored ones.
    Uncommitted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Stored(Id),
    Bytes(Vec<u8>),
}

/// A file that may differ between two states. Line endings alone can make it so.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: String,
    pub old: Option<Content>,
    pub new: Option<Content>,
    pub linguist: Linguist,
}

impl From<FileDiff> for FileChange {
    fn from(FileDiff { path, old, new, linguist }: FileDiff) -> Self {
        Self { path, old: old.map(Content::Stored), new: new.map(Content::Stored), linguist }
    }
}

impl Repo {
    /// How the work differs from the commit `head`, by path.
    pub fn work(&self, head: Option<Id>, work: WorkState) -> Result<Vec<FileChange>> {
        Ok(self.beside_work(head, work)?.filter(|file| file.old != file.new).collect())
    }

    /// Every file of a commit, as `new`. Without one, those of the working tree, or of `HEAD` if there is none.
    pub fn project_files(&self, commit: Option<Id>) -> Result<Vec<FileChange>> {
        if commit.is_none() && self.workdir().is_some() {
            return Ok(self
                .beside_work(self.head()?, WorkState::Uncommitted)?
                .filter(|file| file.new.is_some())
                .collect());
        }
        let commit = commit.map_or_else(|| self.resolve("HEAD"), Ok)?;
        Ok(self.files(self.commit(commit)?.tree)?.into_iter().map(FileChange::from).collect())
    }

    /// Every file of the commit `head` or of the work, changed or not.
    pub fn beside_work(&self, head: Option<Id>, work: WorkState) -> Result<impl Iterator<Item = FileChange>> {
        let root = self
            .workdir()
            .context("a bare repository has no uncommitted work; name a range, as in main..topic")?;
        let index = self.git.index_or_empty().context("cannot read the index; `git status` may say why")?;
        let committed = head.map(|head| self.files(self.commit(head)?.tree)).transpose()?.unwrap_or_default();
        let mut files: BTreeMap<String, FileChange> = BTreeMap::new();
        for file in committed {
            files.insert(
                file.path.clone(),
                FileChange { old: file.new.map(Content::Stored), new: None, ..file.into() },
            );
        }
        for entry in index.entries() {
            let path = entry.path(&index).to_str_lossy();
            if entry.mode.is_sparse() {
                // A folder outside a sparse checkout is one entry.
                let inside =
                    files.range_mut(path.to_string()..).take_while(|(name, _)| name.starts_with(&*path));
                inside.for_each(|(_, file)| file.new.clone_from(&file.old));
            } else if matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE) {
                let is_stored = work == WorkState::Staged
                    || entry.flags.contains(Flags::SKIP_WORKTREE)
                    || is_untouched(entry, &index, &root.join(&*path));
                let content =
                    if is_stored { Some(Content::Stored(Id(entry.id))) } else { read(&root.join(&*path)) };
                set_new(&mut files, &path, content);
            }
        }
        if work == WorkState::Uncommitted {
            for path in self.untracked(root, &index)? {
                set_new(&mut files, &path, read(&root.join(&path)));
            }
        }
        Ok(files.into_values())
    }

    /// The commit that an unfinished merge is bringing in.
    pub fn merging(&self) -> Option<Id> {
        fs::read_to_string(self.git_dir().join("MERGE_HEAD")).ok()?.lines().next()?.parse().ok()
    }

    /// None for what is too large, or missing from a partial clone.
    pub fn content(&self, content: &Content) -> Result<Option<Vec<u8>>> {
        match content {
            Content::Stored(id) => Ok(self.blob(*id)?.bytes()),
            Content::Bytes(bytes) => Ok(Some(bytes.clone())),
        }
    }

    fn untracked(&self, root: &Path, index: &gix::index::State) -> Result<Vec<String>> {
        let mut ignored = self.git.excludes(index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
        let (mut folders, mut found) = (vec![String::new()], Vec::new());
        while let Some(folder) = folders.pop() {
            // Git, too, passes over a folder that it may not list.
            for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
                let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                let kind = entry.file_type()?;
                let mode = if kind.is_dir() { Mode::DIR } else { Mode::FILE };
                let is_known =
                    entry.file_name() == ".git" || index.entry_by_path(path.as_str().into()).is_some();
                if is_known || ignored.at_entry(path.as_str(), Some(mode))?.is_excluded() {
                    continue;
                }
                if kind.is_file() {
                    found.push(path);
                } else if kind.is_dir() && !entry.path().join(".git").exists() {
                    folders.push(path + "/");
                }
            }
        }
        Ok(found)
    }
}

fn set_new(files: &mut BTreeMap<String, FileChange>, path: &str, content: Option<Content>) {
    let added = || FileChange { path: path.to_owned(), old: None, new: None, linguist: Linguist::default() };
    files.entry(path.to_owned()).or_insert_with(added).new = content;
}

/// Whether a file's times and size show that it still is what was staged.
fn is_untouched(entry: &gix::index::Entry, index: &gix::index::State, file: &Path) -> bool {
    // In whole seconds, every file of a fresh clone looks as if it may have changed.
    let options = stat::Options { use_nsec: true, ..Default::default() };
    let now =
        gix::index::fs::Metadata::from_path_no_follow(file).ok().and_then(|found| Stat::from_fs(&found).ok());
    now.is_some_and(|now| entry.stat.matches(&now, options))
        && !entry.stat.is_racy(index.timestamp(), options)
}

/// A regular file's text. One that is too large reads as a NUL byte, which no reader takes for code.
fn read(file: &Path) -> Option<Content> {
    let found = fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?;
    let text = (found.len() <= MAX_FILE_BYTES as u64).then(|| crate::file::read_text(file).ok()).flatten();
    Some(Content::Bytes(text.map_or_else(|| vec![0], String::into_bytes)))
}
