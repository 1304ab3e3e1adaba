//! The working tree as a hook sees it. What is slow to read is read only when it is needed.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::copies::Copies;
use super::edit::{plain, read_text, resolve};
use super::journal::{Journal, Speaker};
use crate::code::{Classifier, Role};
use crate::config::Settings;
use crate::history::{Content, FileChange, Id, Linguist, Repo, Work};

pub struct Workspace<'a> {
    pub repo: &'a Repo,
    pub root: PathBuf,
    pub classifier: Classifier<'a>,
    pub(super) journal: Journal,
    pub(super) copies: Copies,
    pub(super) head: Option<Id>,
    committed: OnceCell<Vec<(String, Linguist)>>,
    changes: OnceCell<Vec<FileChange>>,
}

impl<'a> Workspace<'a> {
    pub fn new(repo: &'a Repo, settings: &'a Settings, speaker: Speaker) -> Result<Self> {
        Ok(Self {
            root: resolve(repo.workdir().context("this is a bare repository; hooks need a working tree")?),
            classifier: Classifier::new(settings),
            journal: Journal::new(repo.git_dir(), speaker),
            copies: Copies::new(repo.git_dir()),
            head: repo.head()?,
            committed: OnceCell::new(),
            changes: OnceCell::new(),
            repo,
        })
    }

    /// The path as git writes it, if the file is in this working tree.
    pub(super) fn relative(&self, path: &Path) -> Option<String> {
        let inside = resolve(path).strip_prefix(&self.root).ok()?.to_owned();
        Some(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    pub(super) fn role(&self, path: &str, text: &str) -> Result<Role> {
        let role_with = |linguist| self.classifier.place(path, linguist).role(text.as_bytes());
        // Attributes can only take a file out of production, so other files need not wait for them.
        Ok(match role_with(Linguist::default()) {
            Role::Source => {
                role_with(self.committed()?.iter().find(|it| it.0 == path).map(|it| it.1).unwrap_or_default())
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

    /// Every file that is committed or new, and not deleted, with its likely role.
    pub fn files(&self) -> Result<Vec<(String, Role)>> {
        let changes = self.changes()?;
        let is_deleted = |path: &str| changes.iter().any(|it| it.new.is_none() && it.path == path);
        let kept = self
            .committed()?
            .iter()
            .filter(|(path, _)| !is_deleted(path))
            .map(|(path, linguist)| (path, *linguist));
        let added = changes.iter().filter(|it| it.old.is_none()).map(|it| (&it.path, it.linguist));
        let role = |path: &str, linguist| match self.classifier.place(path, linguist) {
            // In a test folder, only its contents tell a test with a plain name from a helper.
            place if place.likely == Role::Support && place.needs_contents() => {
                place.role(&self.start_of(path, u64::MAX))
            }
            place => place.likely,
        };
        Ok(kept.chain(added).map(|(path, linguist)| (path.clone(), role(path, linguist))).collect())
    }

    /// Uncommitted work, untracked files included. A file that was only touched is left out.
    pub(super) fn changes(&self) -> Result<&[FileChange]> {
        once(&self.changes, || {
            let mut changes = self.repo.work(self.head, Work::Uncommitted)?;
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

    /// The first bytes of a file: quicker than its text, where many files are looked at.
    pub(super) fn start_of(&self, path: &str, length: u64) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(length.min(1 << 14) as usize);
        // A file that cannot be read holds no tests and no imports.
        let _ = File::open(self.root.join(path)).and_then(|file| file.take(length).read_to_end(&mut bytes));
        crate::file::decode(&bytes).into_owned().into_bytes()
    }

    pub(super) fn committed_text(&self, path: &str) -> Result<String> {
        let Some(head) = self.head else { return Ok(String::new()) };
        let bytes = self.repo.file(self.repo.commit(head)?.tree, path)?;
        Ok(plain(&String::from_utf8_lossy(&bytes.unwrap_or_default())))
    }

    pub(super) fn text_of(&self, content: &Option<Content>) -> Result<String> {
        let bytes = content.as_ref().map(|content| self.repo.content(content)).transpose()?.flatten();
        Ok(plain(&String::from_utf8_lossy(&bytes.unwrap_or_default())))
    }

    fn committed(&self) -> Result<&[(String, Linguist)]> {
        once(&self.committed, || {
            let files = self.head.map(|head| self.repo.files(self.repo.commit(head)?.tree)).transpose()?;
            Ok(files.into_iter().flatten().map(|file| (file.path, file.linguist)).collect())
        })
    }
}

fn once<T>(cell: &OnceCell<Vec<T>>, read: impl FnOnce() -> Result<Vec<T>>) -> Result<&[T]> {
    match cell.get() {
        Some(items) => Ok(items),
        None => read().map(|items| cell.get_or_init(|| items).as_slice()),
    }
}
