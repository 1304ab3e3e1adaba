//! Finds the files that a request calls generated or vendored, and asks its base whether that is so.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use crate::code::{Classifier, Role};
use crate::history::{Blob, FileDiff, Id, Linguist, Repo};

/// How many of the base's files are read in search of a mark like a new file's.
const MAX_RELATIVES: usize = 200;

pub struct Mark {
    pub path: String,
    pub standing: MarkStanding,
}

#[derive(Debug, PartialEq)]
pub enum MarkStanding {
    /// Only the request's own `.gitattributes` hides it.
    IgnoredAttribute,
    /// Only the request gives it that header.
    IgnoredHeader,
    /// It is new, and the base has this marked file with its name or in a folder with its folder's name.
    Like(String),
    TooLarge,
}

/// `of_base` has the base's attributes for the path of each of the `versions`.
pub(super) fn find(
    repo: &Repo,
    classifier: &Classifier,
    base: Id,
    versions: &[FileDiff],
    of_base: &FxHashMap<&str, Linguist>,
    paths_only: bool,
) -> Result<Vec<Mark>> {
    let mut base = Base { repo, classifier, tree: base, files: None, marked: FxHashMap::default() };
    let mut found: BTreeMap<&str, MarkStanding> = BTreeMap::new();
    for file in versions {
        let (path, linguist) = (file.path.as_str(), of_base[file.path.as_str()]);
        let place = classifier.place(path, linguist);
        let Some(blob) =
            file.new.filter(|_| matches!(place.likely, Role::Source | Role::Test | Role::Support))
        else {
            continue;
        };
        if matches!(classifier.place(path, file.linguist).likely, Role::Generated | Role::Vendored) {
            found.entry(path).or_insert(MarkStanding::IgnoredAttribute);
        }
        if paths_only || place.is_test_data || found.get(path) == Some(&MarkStanding::IgnoredHeader) {
            continue;
        }
        match repo.blob(blob)? {
            Blob::Missing => {
                bail!("the contents of {path} are missing; run `git fsck`, or clone the repository again")
            }
            Blob::TooLarge => _ = found.entry(path).or_insert(MarkStanding::TooLarge),
            Blob::Bytes(text) if place.marked_role(&text).is_some() => {
                found.extend(base.standing(path, linguist)?.map(|standing| (path, standing)));
            }
            Blob::Bytes(_) => {}
        }
    }
    Ok(found.into_iter().map(|(path, standing)| Mark { path: path.into(), standing }).collect())
}

struct Base<'a> {
    repo: &'a Repo,
    classifier: &'a Classifier<'a>,
    tree: Id,
    /// Listed on first need.
    files: Option<Vec<FileDiff>>,
    marked: FxHashMap<Id, bool>,
}

impl Base<'_> {
    /// Of a file with a marked header. None if the base's version has a mark too.
    fn standing(&mut self, path: &str, linguist: Linguist) -> Result<Option<MarkStanding>> {
        if let Some(blob) = self.repo.file_id(self.tree, path)? {
            return Ok((!self.is_marked(path, linguist, blob)?).then_some(MarkStanding::IgnoredHeader));
        }
        let relatives = self.relatives(path)?;
        self.repo.fetch_contents(relatives.iter().filter_map(|file| file.new))?;
        for FileDiff { path, linguist, new, .. } in relatives {
            if new.map_or(Ok(false), |blob| self.is_marked(&path, linguist, blob))? {
                return Ok(Some(MarkStanding::Like(path)));
            }
        }
        Ok(Some(MarkStanding::IgnoredHeader))
    }

    fn relatives(&mut self, path: &str) -> Result<Vec<FileDiff>> {
        if self.files.is_none() {
            self.files = Some(self.repo.files(self.tree)?);
        }
        let is_related = |other: &&FileDiff| {
            let mut names = other.path.rsplit('/').zip(path.rsplit('/')).take(2);
            other.path.rsplit('.').next() == path.rsplit('.').next() && names.any(|(one, other)| one == other)
        };
        Ok(self.files.iter().flatten().filter(is_related).take(MAX_RELATIVES).cloned().collect())
    }

    fn is_marked(&mut self, path: &str, linguist: Linguist, blob: Id) -> Result<bool> {
        if let Some(known) = self.marked.get(&blob) {
            return Ok(*known);
        }
        self.repo.fetch_contents([blob])?;
        let place = self.classifier.place(path, linguist);
        let is_marked = self.repo.blob(blob)?.shared().is_some_and(|text| place.marked_role(&text).is_some());
        self.marked.insert(blob, is_marked);
        Ok(is_marked)
    }
}
