//! The working tree at one moment, and what was done to it since: commits, but not pulls or checkouts.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::assess::FileTexts;
use super::copies;
use super::journal::Entry;
use super::workspace::Workspace;
use crate::code::Role;
use crate::history::{Content, Id, Move};

/// After more moves of `HEAD` than this, none of them is taken for work of this conversation.
const MAX_MOVES: usize = 200;

#[derive(Default, Deserialize, PartialEq, Serialize)]
pub struct Snapshot {
    pub head: Option<Id>,
    /// How far the log of `HEAD` went.
    log: u64,
    /// The id of each uncommitted file's text. Only code is kept as a copy.
    uncommitted: BTreeMap<String, String>,
}

#[derive(Default)]
pub struct Progress {
    pub files: Vec<Changed>,
    /// Made here since the snapshot, oldest first.
    pub commits: Vec<Id>,
    /// The paths that those commits change.
    pub committed: Vec<String>,
}

/// A file that differs. A side that does not exist, or is not code, has no text.
#[derive(Clone)]
pub struct Changed {
    pub path: String,
    pub role: Role,
    pub before: String,
    pub after: String,
}

#[derive(Clone)]
enum TextOrigin {
    Copy(String),
    Git(Option<Content>),
}

impl Changed {
    pub fn version(&self) -> FileTexts<'_> {
        FileTexts { path: &self.path, before: &self.before, after: &self.after }
    }
}

impl Progress {
    pub fn sources(&self) -> impl Iterator<Item = &Changed> {
        self.files.iter().filter(|file| file.role == Role::Source)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path == path)
    }
}

impl Snapshot {
    /// The id of a file's text, if it was uncommitted.
    pub fn copy_of(&self, path: &str) -> Option<&String> {
        self.uncommitted.get(path)
    }
}

impl Workspace<'_> {
    /// Takes a snapshot, and gives the id by which an entry of the journal can name it.
    pub(super) fn snapshot(&self) -> Result<String> {
        let mut uncommitted = BTreeMap::new();
        for change in self.changes()? {
            let text = self.text_of(&change.new)?;
            let id = if self.is_code(&change.path) { self.copies.keep(&text)? } else { copies::id(&text) };
            uncommitted.insert(change.path.clone(), id);
        }
        self.copies.keep(&serde_json::to_string(&Snapshot { uncommitted, ..self.last_commit() })?)
    }

    /// The working tree as if nothing were uncommitted.
    pub(super) fn last_commit(&self) -> Snapshot {
        Snapshot { head: self.head, log: self.repo.log_end(), uncommitted: BTreeMap::new() }
    }

    pub(super) fn snapshot_of(&self, entry: &Entry) -> Option<Snapshot> {
        serde_json::from_str(&self.copies.get(entry.snapshot.as_ref()?)?).ok()
    }

    pub(super) fn since(&self, then: &Snapshot) -> Result<Progress> {
        let (mut origins, commits) = self.committed_since(then)?;
        let committed = origins.keys().cloned().collect();
        for change in self.changes()? {
            let earlier = then.uncommitted.get(&change.path).cloned().map(TextOrigin::Copy);
            origins
                .entry(change.path.clone())
                .or_insert(earlier.unwrap_or(TextOrigin::Git(change.old.clone())));
        }
        for (path, id) in &then.uncommitted {
            origins.entry(path.clone()).or_insert(TextOrigin::Copy(id.clone()));
        }
        let mut files = Vec::new();
        for (path, origin) in origins {
            files.extend(self.compare(path, &origin)?);
        }
        Ok(Progress { files, commits, committed })
    }

    /// What each file was before the commits that were made here, and those commits.
    fn committed_since(&self, then: &Snapshot) -> Result<(BTreeMap<String, TextOrigin>, Vec<Id>)> {
        let moves = self.repo.moves_since(then.log);
        let is_whole = moves.len() <= MAX_MOVES && moves.first().is_some_and(|first| first.from == then.head);
        let (mut origins, mut own, mut commits) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for &Move { from, to, is_commit } in moves.iter().filter(|_| is_whole) {
            let tree = |commit: Id| anyhow::Ok(self.repo.commit(commit)?.tree);
            commits.extend(is_commit.then_some(to));
            for file in self.repo.diff(from.map(tree).transpose()?, tree(to)?)? {
                let version = (file.path.clone(), file.new.map(|id| id.to_string()));
                if is_commit {
                    let earlier = then.uncommitted.get(&file.path).cloned().map(TextOrigin::Copy);
                    let origin = earlier.unwrap_or(TextOrigin::Git(file.old.map(Content::Stored)));
                    own.insert(version, origins.entry(file.path).or_insert(origin).clone());
                } else if let Some(origin) = own.get(&version) {
                    // Work of this conversation comes back, as when its branch is merged.
                    origins.insert(file.path, origin.clone());
                } else {
                    origins.remove(&file.path);
                }
            }
        }
        Ok((origins, commits))
    }

    fn compare(&self, path: String, origin: &TextOrigin) -> Result<Option<Changed>> {
        let after = self.text(&path);
        let before = match origin {
            TextOrigin::Copy(id) if *id == copies::id(&after) => return Ok(None),
            TextOrigin::Copy(id) => self.copies.get(id).map_or_else(|| self.committed_text(&path), Ok)?,
            TextOrigin::Git(content) => self.text_of(content)?,
        };
        if before == after {
            return Ok(None);
        }
        let role = self.role_of_edit(&path, &before, &after)?;
        let (before, after) = if self.is_code(&path) { (before, after) } else { Default::default() };
        Ok(Some(Changed { path, role, before, after }))
    }
}
