//! The working tree as a hook sees it. What is slow to read is read only when it is needed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::cases::CaseReader;
use super::copies::Copies;
use super::edit::{plain, read_text, resolve};
use super::journal::{Journal, Speaker};
use crate::code::{Classifier, Role};
use crate::config::Settings;
use crate::history::{Content, FileChange, Id, Linguist, Repo, WorkState};
use crate::project::{self, Project, is_in_doubt};

pub struct Workspace<'a> {
    pub repo: &'a Repo,
    pub root: PathBuf,
    pub classifier: Classifier<'a>,
    pub(super) journal: Journal,
    pub(super) copies: Copies,
    pub(super) head: Option<Id>,
    /// Every file that is committed or in the working tree.
    listing: OnceCell<Vec<FileChange>>,
    changes: OnceCell<Vec<FileChange>>,
    pub(super) cases: CaseReader,
}

impl<'a> Workspace<'a> {
    pub fn new(repo: &'a Repo, settings: &'a Settings, speaker: Speaker) -> Result<Self> {
        Ok(Self {
            root: resolve(repo.workdir().context("this is a bare repository; hooks need a working tree")?),
            classifier: Classifier::new(settings),
            journal: Journal::new(repo.git_dir(), speaker),
            copies: Copies::new(repo.git_dir()),
            head: repo.head()?,
            listing: OnceCell::new(),
            changes: OnceCell::new(),
            cases: CaseReader::default(),
            repo,
        })
    }

    /// The path as git writes it, if the file is in this working tree.
    pub(super) fn relative(&self, path: &Path) -> Option<String> {
        let inside = resolve(path).strip_prefix(&self.root).ok()?.to_owned();
        Some(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub(super) fn role(&self, path: &str, text: &str) -> Result<Role> {
        let place = self.classifier.place(path, Linguist::default());
        if is_in_doubt(path, &place) {
            let mut project =
                self.project(Box::new(|path, _| Some(Arc::new(self.text(path).into_bytes()))))?;
            project.insert(path, None, Linguist::default());
            return Ok(project.settle(path, place).role(text.as_bytes()));
        }
        let role_with = |linguist| self.classifier.place(path, linguist).role(text.as_bytes());
        // Attributes can only take a file out of production, so other files need not wait for them.
        Ok(match role_with(Linguist::default()) {
            Role::Source => {
                role_with(self.paths()?.find(|it| it.0 == path).map(|it| it.1).unwrap_or_default())
            }
            other => other,
        })
    }

    /// Judged by what it was, so that adding a "generated" header is no way out.
    pub(super) fn role_of_edit(&self, path: &str, before: &str, after: &str) -> Result<Role> {
        match self.role(path, if before.is_empty() { after } else { before })? {
            // A file in a test folder becomes a test with its first case.
            Role::Support if !after.is_empty() => self.role(path, after),
            role => Ok(role),
        }
    }

    pub(super) fn is_code(&self, path: &str) -> bool {
        self.classifier.language(path).is_some()
            || matches!(self.classifier.place(path, Linguist::default()).likely, Role::Source | Role::Test)
    }

    /// The project's view of the working tree.
    pub(super) fn project<'p>(&'p self, read: project::Read<'p>) -> Result<Project<'p>> {
        let mut project = Project::new(&self.classifier, read);
        self.paths()?.for_each(|(path, linguist)| project.insert(path, None, linguist));
        Ok(project)
    }

    /// Every file that is committed or new, and not deleted.
    fn paths(&self) -> Result<impl Iterator<Item = (&String, Linguist)>> {
        Ok(self.listing()?.iter().filter(|it| it.new.is_some()).map(|it| (&it.path, it.linguist)))
    }

    pub(super) fn last_commit_paths(&self) -> Result<Vec<String>> {
        let Some(head) = self.head.map(|head| self.repo.commit(head)).transpose()? else {
            return Ok(Vec::new());
        };
        let Some(parent) = head.parents.first() else { return Ok(Vec::new()) };
        let files = self.repo.diff(Some(self.repo.commit(*parent)?.tree), head.tree)?;
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    pub(super) fn has_inline_tests(&self, path: &str) -> bool {
        let marks = self.classifier.language(path).map_or(&[][..], |language| &language.inline_tests);
        !marks.is_empty() && {
            let text = self.text(path);
            marks.iter().any(|mark| text.contains(mark))
        }
    }

    /// Each file with its likely role.
    pub fn files(&self) -> Result<Vec<(String, Role)>> {
        let role = |path: &str, linguist| match self.classifier.place(path, linguist) {
            // In a test folder, only its contents tell a test with a plain name from a helper.
            place if place.likely == Role::Support && place.needs_contents() => {
                place.role(self.text(path).as_bytes())
            }
            place => place.likely,
        };
        Ok(self.paths()?.map(|(path, linguist)| (path.clone(), role(path, linguist))).collect())
    }

    /// Uncommitted work, untracked files included. A file that was only touched is left out.
    pub(super) fn changes(&self) -> Result<&[FileChange]> {
        once(&self.changes, || {
            let mut changes: Vec<_> = self.listing()?.iter().filter(|it| it.old != it.new).cloned().collect();
            changes.retain(|it| {
                it.old.is_none()
                    || it.new.is_none()
                    || self.text_of(&it.old).ok() != self.text_of(&it.new).ok()
            });
            Ok(changes)
        })
    }

    pub(super) fn is_changed(&self, path: &str) -> bool {
        self.changes().is_ok_and(|changes| changes.iter().any(|change| change.path == path))
    }

    pub fn text(&self, path: &str) -> String {
        read_text(&self.root.join(path))
    }

    pub(super) fn committed_text(&self, path: &str) -> Result<String> {
        self.text_in(self.head, path)
    }

    pub(super) fn text_in(&self, commit: Option<Id>, path: &str) -> Result<String> {
        let Some(commit) = commit else { return Ok(String::new()) };
        let bytes = self.repo.file(self.repo.commit(commit)?.tree, path)?;
        Ok(plain(&String::from_utf8_lossy(&bytes.unwrap_or_default())))
    }

    pub(super) fn text_of(&self, content: &Option<Content>) -> Result<String> {
        let bytes = content.as_ref().map(|content| self.repo.content(content)).transpose()?.flatten();
        Ok(plain(&String::from_utf8_lossy(&bytes.unwrap_or_default())))
    }

    fn listing(&self) -> Result<&[FileChange]> {
        once(&self.listing, || Ok(self.repo.beside_work(self.head, WorkState::Uncommitted)?.collect()))
    }
}

fn once<T>(cell: &OnceCell<Vec<T>>, read: impl FnOnce() -> Result<Vec<T>>) -> Result<&[T]> {
    match cell.get() {
        Some(items) => Ok(items),
        None => read().map(|items| cell.get_or_init(|| items).as_slice()),
    }
}
