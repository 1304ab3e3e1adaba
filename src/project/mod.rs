//! A view of a whole project at one moment: what ships, and what a test's calls lead to.
//!
//! It lists every file of code, and reads one only when a question needs it.

mod reach;
mod ships;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
pub use reach::{Answer, Budget, Reach};
use rustc_hash::FxHashMap;
pub use ships::is_in_doubt;

use crate::code::{Classifier, IMPORT_BYTES, Import, Outline, Role, module_name};
use crate::config::LAYOUT;
use crate::file::file_name;
use crate::history::{Blob, Bytes, Id, Linguist, Repo};

/// Gives a file's contents, from its path and its blob if it has one.
pub type Read<'a> = Box<dyn Fn(&str, Option<Id>) -> Option<Bytes> + 'a>;

pub struct Project<'a> {
    classifier: &'a Classifier<'a>,
    read: Read<'a>,
    files: BTreeMap<Arc<str>, ProjectFile>,
    /// The files that an import could mean by a name.
    modules: FxHashMap<u32, BTreeSet<Arc<str>>>,
    /// The tree that it shows, if it shows one.
    tree: Option<Id>,
}

#[derive(Default)]
struct ProjectFile {
    blob: Option<Id>,
    linguist: Linguist,
    role: OnceCell<Role>,
    size: OnceCell<Option<usize>>,
    outline: OnceCell<Option<Outline>>,
    /// Those near its top, which cost less to read than the outline.
    imports: OnceCell<Vec<Import>>,
}

impl<'a> Project<'a> {
    /// An empty project, to be filled by [`Self::insert`].
    pub fn new(classifier: &'a Classifier<'a>, read: Read<'a>) -> Self {
        Self { classifier, read, files: BTreeMap::new(), modules: FxHashMap::default(), tree: None }
    }

    /// An empty project that reads a repository's blobs, to be filled by [`Self::move_to`].
    pub fn in_repository(classifier: &'a Classifier<'a>, repo: Repo) -> Self {
        Self::new(classifier, Box::new(move |_, blob| repo.blob(blob?).ok().and_then(Blob::shared)))
    }

    /// Shows `tree` instead. This costs as much as the two trees differ.
    pub fn move_to(&mut self, repo: &Repo, tree: Id) -> Result<()> {
        for file in repo.compare(self.tree, tree)?.files {
            match file.new {
                Some(_) => self.insert(&file.path, file.new, file.linguist),
                None => self.remove(&file.path),
            }
        }
        self.tree = Some(tree);
        Ok(())
    }

    /// Adds a file, or says that it has changed. Only code and manifests are kept.
    pub fn insert(&mut self, path: &str, blob: Option<Id>, linguist: Linguist) {
        let language = self.classifier.language(path);
        if language.is_some() || LAYOUT.manifests.matches(file_name(path)) {
            let path: Arc<str> = path.into();
            if self
                .files
                .insert(path.clone(), ProjectFile { blob, linguist, ..ProjectFile::default() })
                .is_none()
                && let Some(language) = language
            {
                self.modules.entry(module_name(&path, language)).or_default().insert(path);
            }
        }
    }

    fn remove(&mut self, path: &str) {
        self.files.remove(path);
        if let Some(language) = self.classifier.language(path) {
            self.modules.entry(module_name(path, language)).or_default().remove(path);
        }
    }

    /// Whether a source that a search has read defines the name with this key.
    pub fn is_seen_to_define(&self, name: u32) -> bool {
        let mut outlines =
            self.files.iter().filter_map(|(path, file)| Some((path, file.outline.get()?.as_ref()?)));
        outlines
            .any(|(path, it)| it.definitions.contains_key(&name) && self.likely_role(path) == Role::Source)
    }

    /// The role that a listed file's path suggests.
    fn likely_role(&self, path: &str) -> Role {
        let file = &self.files[path];
        *file.role.get_or_init(|| self.classifier.place(path, file.linguist).likely)
    }

    fn text(&self, path: &str) -> Option<Bytes> {
        (self.read)(path, self.files.get(path)?.blob)
    }

    fn size(&self, path: &str) -> Option<usize> {
        *self.files.get(path)?.size.get_or_init(|| Some(self.text(path)?.len()))
    }

    fn outline(&self, path: &str) -> Option<&Outline> {
        let read = || Some(Outline::of(self.classifier.dialect(path), self.text(path)?));
        self.files.get(path)?.outline.get_or_init(read).as_ref()
    }

    fn imports(&self, path: &str) -> &[Import] {
        self.files[path].imports.get_or_init(|| {
            let text = self.text(path).unwrap_or_default();
            let top = &text[..text.len().min(IMPORT_BYTES / 2)];
            Outline::of(self.classifier.dialect(path), top.to_vec().into()).imports
        })
    }

    /// The listed files under a folder, whose path is empty or ends in a slash.
    fn under(&self, folder: &str) -> impl Iterator<Item = &Arc<str>> {
        let from =
            self.files.range::<str, _>((std::ops::Bound::Included(folder), std::ops::Bound::Unbounded));
        from.map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
    }
}

/// The folders above a path, nearest first. Each ends in a slash, but for the top, which is empty.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]).chain([""])
}
