//! The little that a rule may need from outside its edit: other files, and the commits just before.

use std::cell::OnceCell;

use anyhow::Result;

use super::edit::{Edit, Version};
use crate::code::{Classifier, Role};
use crate::history::{Commit, FileChange, FileDiff, Id, Repo};

/// How many earlier commits can explain an edit.
const LOOK_BACK: usize = 12;

/// Everything is read on first use, which most commits never come to.
pub struct Surroundings<'a> {
    repo: &'a Repo,
    classifier: &'a Classifier<'a>,
    parent: Id,
    /// Whether the commit says that it reverts another.
    pub is_revert: bool,
    /// For a merge, what its sides had changed.
    brought_in: &'a [FileChange],
    files: OnceCell<Vec<(FileDiff, Role)>>,
    earlier: OnceCell<Vec<Edit>>,
}

/// How a commit differs from its first parent.
pub fn changes_of(repo: &Repo, commit: &Commit) -> Result<Vec<FileDiff>> {
    let parent = commit.parents.first().map(|&parent| repo.commit(parent)).transpose()?;
    repo.diff(parent.map(|parent| parent.tree), commit.tree)
}

pub fn edit_of(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Edit> {
    let changes: Vec<FileChange> = changes_of(repo, commit)?.into_iter().map(FileChange::from).collect();
    Ok(Edit { subject: commit.subject().to_owned(), ..Edit::read(repo, classifier, &changes)? })
}

fn once<T>(cell: &OnceCell<Vec<T>>, read: impl FnOnce() -> Result<Vec<T>>) -> Result<&[T]> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    let found = read()?;
    Ok(cell.get_or_init(|| found))
}

impl<'a> Surroundings<'a> {
    pub fn new(
        repo: &'a Repo,
        classifier: &'a Classifier,
        parent: Id,
        message: &str,
        brought_in: &'a [FileChange],
    ) -> Self {
        let is_revert = message.starts_with("Revert \"") || message.contains("This reverts commit");
        Self {
            repo,
            classifier,
            parent,
            is_revert,
            brought_in,
            files: OnceCell::new(),
            earlier: OnceCell::new(),
        }
    }

    pub fn is_merge(&self) -> bool {
        !self.brought_in.is_empty()
    }

    /// The files as they were before the edit, each with the role that its path suggests.
    pub fn files(&self, role: Role) -> Result<impl Iterator<Item = &FileDiff>> {
        let files = once(&self.files, || {
            let with_role = |file: FileDiff| {
                let role = self.classifier.place(&file.path, file.linguist).likely;
                (file, role)
            };
            Ok(self.repo.files(self.repo.commit(self.parent)?.tree)?.into_iter().map(with_role).collect())
        })?;
        Ok(files.iter().filter(move |(_, found)| *found == role).map(|(file, _)| file))
    }

    pub fn version(&self, file: &FileDiff) -> Result<Option<Version>> {
        let bytes = file.new.map(|id| self.repo.blob(id)).transpose()?.and_then(|blob| blob.bytes());
        Ok(bytes.map(|bytes| Version::new(self.classifier, &file.path, file.linguist, &bytes)))
    }

    /// The edits just before this one, latest first. For a merge, the work of its sides.
    pub fn earlier(&self) -> Result<&[Edit]> {
        once(&self.earlier, || {
            if self.is_merge() {
                return Ok(vec![Edit::read(self.repo, self.classifier, self.brought_in)?]);
            }
            let (mut edits, mut commit) = (Vec::new(), self.repo.commit(self.parent)?);
            while edits.len() < LOOK_BACK && !commit.cut_off {
                edits.push(edit_of(self.repo, self.classifier, &commit)?);
                let Some(&parent) = commit.parents.first() else { break };
                commit = self.repo.commit(parent)?;
            }
            Ok(edits)
        })
    }
}
