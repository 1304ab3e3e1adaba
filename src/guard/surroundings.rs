//! The little that a rule may need from outside its edit: other files, and the commits just before.

use std::cell::OnceCell;

use anyhow::Result;

use super::edit::{Edit, Version};
use crate::code::{Classifier, Role};
use crate::history::{Commit, FileChange, FileDiff, Id, Merge, Mode, Repo};
use crate::mine::Undone;
use crate::project::Project;

/// How many earlier commits can explain an edit.
const LOOK_BACK: usize = 12;

/// Everything is read on first use, which most commits never come to.
pub struct Surroundings<'a> {
    repo: &'a Repo,
    pub classifier: &'a Classifier<'a>,
    parent: Id,
    commit: Option<&'a Commit>,
    changes: &'a [FileChange],
    merge: Option<&'a Merge>,
    undone: OnceCell<Undone>,
    moves_a_submodule: OnceCell<bool>,
    files: OnceCell<Vec<(Role, FileDiff)>>,
    earlier: [OnceCell<(Edit, Option<Id>)>; LOOK_BACK],
}

/// How a commit differs from its first parent.
pub fn changes_of(repo: &Repo, commit: &Commit) -> Result<Vec<FileDiff>> {
    repo.diff(repo.parent_tree(commit)?, commit.tree)
}

pub fn contents(files: &[FileDiff]) -> impl Iterator<Item = Id> {
    files.iter().flat_map(|file| [file.old, file.new]).flatten()
}

pub fn edit_of(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Edit> {
    let mut files = changes_of(repo, commit)?;
    // Only code can explain what a later commit did to a test.
    files.retain(|file| {
        let place = classifier.place(&file.path, file.linguist);
        place.language.is_some() && (place.likely == Role::Source || place.likely.is_test_side())
    });
    // What cannot be fetched explains nothing.
    let _ = repo.fetch_missing(contents(&files));
    let changes: Vec<FileChange> = files.into_iter().map(FileChange::from).collect();
    let mut edit = Edit::read(repo, classifier, &changes)?;
    edit.subject = commit.subject().to_owned();
    Ok(edit)
}

impl<'a> Surroundings<'a> {
    pub fn new(
        repo: &'a Repo,
        classifier: &'a Classifier,
        parent: Id,
        commit: Option<&'a Commit>,
        changes: &'a [FileChange],
        merge: Option<&'a Merge>,
    ) -> Self {
        Self {
            repo,
            classifier,
            parent,
            commit,
            changes,
            merge,
            undone: OnceCell::new(),
            moves_a_submodule: OnceCell::new(),
            files: OnceCell::new(),
            earlier: Default::default(),
        }
    }

    pub fn is_merge(&self) -> bool {
        self.merge.is_some()
    }

    /// Whether the change to a file undoes that of a commit which the message names. One that cannot be read excuses nothing.
    pub fn undoes(&self, path: &str) -> bool {
        let message = self.commit.map_or("", |commit| &commit.message);
        let read = || Undone::of(self.repo, self.classifier, self.parent, message, self.changes);
        self.undone.get_or_init(|| read().unwrap_or_default()).has(path)
    }

    /// Whether the commit points a submodule at another commit.
    pub fn moves_a_submodule(&self) -> bool {
        let read = |commit: &Commit| {
            if self.repo.file_id(commit.tree, ".gitmodules")?.is_none() {
                return anyhow::Ok(false);
            }
            let old = self.repo.snapshot(self.repo.commit(self.parent)?.tree)?;
            Ok(self.repo.snapshot(commit.tree)?.iter().any(|(path, new)| {
                new.mode == Mode::Submodule && old.get(path).is_some_and(|old| old != new)
            }))
        };
        *self.moves_a_submodule.get_or_init(|| self.commit.is_some_and(|it| read(it).unwrap_or(false)))
    }

    /// The files as they were before the edit, each with the role that its path suggests.
    pub fn all_files(&self) -> Result<&[(Role, FileDiff)]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let with_role = |file: FileDiff| (self.classifier.place(&file.path, file.linguist).likely, file);
        let files = self.repo.files(self.repo.commit(self.parent)?.tree)?;
        Ok(self.files.get_or_init(|| files.into_iter().map(with_role).collect()))
    }

    pub fn files(&self, role: Role) -> Result<impl Iterator<Item = &FileDiff>> {
        Ok(self.all_files()?.iter().filter(move |(found, _)| *found == role).map(|(_, file)| file))
    }

    /// The project as it was before the edit.
    pub fn project(&self) -> Result<Project<'a>> {
        let mut project = Project::in_repository(self.classifier, self.repo.clone());
        project.move_to(self.repo, self.repo.commit(self.parent)?.tree)?;
        Ok(project)
    }

    pub fn version(&self, file: &FileDiff) -> Result<Option<Version>> {
        let _ = self.repo.fetch_missing(file.new);
        let bytes = file.new.map(|id| self.repo.blob(id)).transpose()?.and_then(|blob| blob.bytes());
        Ok(bytes.map(|bytes| Version::new(self.classifier, &file.path, file.linguist, &bytes)))
    }

    /// The first answer that an edit just before this one gives, going back. A merge has its sides' work.
    pub fn look_back<'s, T>(&'s self, mut ask: impl FnMut(&'s Edit) -> Option<T>) -> Result<Option<T>> {
        let mut next = Some(self.parent);
        for slot in &self.earlier {
            let Some(id) = next else { break };
            let (edit, parent) = match slot.get() {
                Some(known) => known,
                None => {
                    let read = self.read_back(id)?;
                    slot.get_or_init(|| read)
                }
            };
            if let Some(answer) = ask(edit) {
                return Ok(Some(answer));
            }
            next = *parent;
        }
        Ok(None)
    }

    /// An earlier edit, and the commit before it.
    fn read_back(&self, id: Id) -> Result<(Edit, Option<Id>)> {
        let commit = self.repo.commit(id)?;
        Ok(match self.merge {
            Some(merge) => (Edit::read(self.repo, self.classifier, &merge.brought_in(self.repo)?)?, None),
            None if commit.cut_off => (Edit::default(), None),
            None => (edit_of(self.repo, self.classifier, &commit)?, commit.parents.first().copied()),
        })
    }
}
