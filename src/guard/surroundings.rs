//! The little that a rule may need from outside its edit: other files, and the commits just before.

use std::cell::{OnceCell, RefCell};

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
    files: OnceCell<Vec<(Role, FileDiff)>>,
    earlier: RefCell<Vec<(Edit, Option<Id>)>>,
}

/// How a commit differs from its first parent.
pub fn changes_of(repo: &Repo, commit: &Commit) -> Result<Vec<FileDiff>> {
    repo.diff(repo.parent_tree(commit)?, commit.tree)
}

pub fn contents(files: &[FileDiff]) -> impl Iterator<Item = Id> {
    files.iter().flat_map(|file| [file.old, file.new]).flatten()
}

pub fn edit_of(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Edit> {
    let files = changes_of(repo, commit)?;
    // What cannot be fetched explains nothing.
    let _ = repo.fetch_missing(contents(&files));
    let changes: Vec<FileChange> = files.into_iter().map(FileChange::from).collect();
    Ok(Edit { subject: commit.subject().to_owned(), ..Edit::read(repo, classifier, &changes)? })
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
            earlier: RefCell::default(),
        }
    }

    pub fn is_merge(&self) -> bool {
        !self.brought_in.is_empty()
    }

    /// The files as they were before the edit, each with the role that its path suggests.
    pub fn files(&self, role: Role) -> Result<impl Iterator<Item = &FileDiff>> {
        if self.files.get().is_none() {
            let with_role = |file: FileDiff| (self.classifier.place(&file.path, file.linguist).likely, file);
            let files = self.repo.files(self.repo.commit(self.parent)?.tree)?;
            self.files.get_or_init(|| files.into_iter().map(with_role).collect());
        }
        Ok(self
            .files
            .get()
            .into_iter()
            .flatten()
            .filter(move |(found, _)| *found == role)
            .map(|(_, file)| file))
    }

    pub fn version(&self, file: &FileDiff) -> Result<Option<Version>> {
        let _ = self.repo.fetch_missing(file.new);
        let bytes = file.new.map(|id| self.repo.blob(id)).transpose()?.and_then(|blob| blob.bytes());
        Ok(bytes.map(|bytes| Version::new(self.classifier, &file.path, file.linguist, &bytes)))
    }

    /// The first answer that an edit just before this one gives, going back. A merge has its sides' work.
    pub fn look_back<T>(&self, ask: impl Fn(&Edit) -> Option<T>) -> Result<Option<T>> {
        let mut earlier = self.earlier.borrow_mut();
        for at in 0..LOOK_BACK {
            if at == earlier.len() {
                let next = earlier.last().map_or(Some(self.parent), |(_, parent)| *parent);
                let Some(next) = next.map(|id| self.read_back(id)).transpose()? else { break };
                earlier.push(next);
            }
            if let Some(answer) = ask(&earlier[at].0) {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    /// An earlier edit, and the commit before it.
    fn read_back(&self, id: Id) -> Result<(Edit, Option<Id>)> {
        let commit = self.repo.commit(id)?;
        Ok(match commit {
            _ if self.is_merge() => (Edit::read(self.repo, self.classifier, self.brought_in)?, None),
            Commit { cut_off: true, .. } => (Edit::default(), None),
            _ => (edit_of(self.repo, self.classifier, &commit)?, commit.parents.first().copied()),
        })
    }
}
