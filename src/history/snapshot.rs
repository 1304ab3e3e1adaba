//! A tree with all that a checkout needs: links, submodules and executable bits too.

use std::collections::BTreeMap;

use anyhow::Result;
use gix::objs::tree::EntryKind;

use super::repo::damaged;
use super::{Id, Repo};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SnapshotEntry {
    pub id: Id,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
    Submodule,
}

impl Repo {
    pub fn snapshot(&self, tree: Id) -> Result<BTreeMap<String, SnapshotEntry>> {
        let root = self.root(tree)?;
        let entries = root.traverse().breadthfirst.files()?.into_iter().filter_map(|entry| {
            let mode = match entry.mode.kind() {
                EntryKind::Tree => return None,
                EntryKind::Blob => Mode::Plain,
                EntryKind::BlobExecutable => Mode::Executable,
                EntryKind::Link => Mode::Link,
                EntryKind::Commit => Mode::Submodule,
            };
            Some((entry.filepath.to_string(), SnapshotEntry { id: Id(entry.oid), mode }))
        });
        Ok(entries.collect())
    }

    /// A file's contents, even past the size that is worth reading as code.
    pub fn whole_blob(&self, id: Id) -> Result<Vec<u8>> {
        Ok(self.git.find_object(id.0).map_err(|error| damaged(id, error))?.detach().data)
    }
}
