//! Whether a change is a revert: its message must say so, and its diff must bear that out.

use anyhow::Result;
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{REACH, message};
use crate::code::Classifier;
use crate::file::file_name;
use crate::history::{Commit, Content, FileChange, Id, Repo};

/// The files in which a change exactly undoes an earlier commit, each with that commit.
#[derive(Default)]
pub struct Undone(FxHashMap<String, Id>);

impl Undone {
    /// `changes` is how the work differs from `parent`.
    pub fn of(
        repo: &Repo,
        classifier: &Classifier,
        parent: Id,
        message: &str,
        changes: &[FileChange],
    ) -> Result<Self> {
        let originals = originals(repo, parent, message)?;
        if originals.is_empty() {
            return Ok(Self::default());
        }
        let names: FxHashSet<&str> = changes.iter().map(|file| file_name(&file.path)).collect();
        let mut earlier = Vec::new();
        for original in originals {
            let files = repo.compare(repo.parent_tree(&original)?, original.tree)?.files;
            let namesakes = files.into_iter().filter(|file| names.contains(file_name(&file.path)));
            earlier.extend(namesakes.map(|file| (original.id, file)));
        }
        repo.fetch_contents(earlier.iter().flat_map(|(_, file)| [file.old, file.new]).flatten())?;
        let mut opposites = FxHashMap::default();
        for (commit, file) in earlier {
            let effect = effect(repo, classifier, &file.into())?;
            opposites.extend(effect.map(|effect| (effect.wrapping_neg(), commit)));
        }
        let mut undone = FxHashMap::default();
        for file in changes {
            let original = effect(repo, classifier, file)?.and_then(|effect| opposites.get(&effect));
            undone.extend(original.map(|commit| (file.path.clone(), *commit)));
        }
        Ok(Self(undone))
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    /// The commit that the change to `path` undoes.
    pub fn original(&self, path: &str) -> Option<Id> {
        self.0.get(path).copied()
    }
}

/// The ancestors that the message names; if it only speaks of a revert, the latest commits.
fn originals(repo: &Repo, parent: Id, message: &str) -> Result<Vec<Commit>> {
    let is_ancestor = |commit: &Commit| repo.merge_base(commit.id, parent) == Some(commit.id);
    let named = message::reverted(message).take(REACH).filter_map(|id| repo.commit(id).ok());
    let mut found: Vec<Commit> = named.filter(is_ancestor).collect();
    if found.is_empty() && message::announces_revert(message) {
        found = repo.newest(parent, REACH)?;
    }
    found.retain(|commit| !commit.cut_off);
    Ok(found)
}

/// A sum over the lines of code that an edit adds, less those that it removes. None if there are none.
fn effect(repo: &Repo, classifier: &Classifier, file: &FileChange) -> Result<Option<u64>> {
    let comments = classifier.language(&file.path).map_or(&[][..], |language| &language.line_comments);
    let is_code = |line: &&[u8]| !line.is_empty() && !comments.iter().any(|mark| line.starts_with_str(mark));
    let sum = |side: &Option<Content>| {
        let text = side.as_ref().map(|side| repo.content(side)).transpose()?.flatten().unwrap_or_default();
        anyhow::Ok(
            text.lines().map(<[u8]>::trim_ascii).filter(is_code).map(xxh3_64).fold(0, u64::wrapping_add),
        )
    };
    Ok(Some(sum(&file.new)?.wrapping_sub(sum(&file.old)?)).filter(|effect| *effect != 0))
}
