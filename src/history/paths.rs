//! Finds a file that a user names, and the commits that touched it.

use std::path::Path;

use anyhow::Result;

use super::{Id, Repo};

impl Repo {
    /// A path as typed, relative to the present folder if it exists there, as git stores it.
    pub fn repository_path(&self, typed: &str) -> String {
        let inside = || {
            let (root, file) =
                (dunce::canonicalize(self.workdir()?).ok()?, dunce::canonicalize(Path::new(typed)).ok()?);
            Some(file.strip_prefix(root).ok()?.to_string_lossy().into_owned())
        };
        inside().unwrap_or(typed.into()).replace('\\', "/").trim_start_matches("./").to_owned()
    }

    /// The latest commits on the first-parent line of `tip` that brought a change to `path`.
    pub fn commits_touching(&self, tip: Id, path: &str, most: usize) -> Result<Vec<Id>> {
        let version = |tree: Id| -> Result<_> {
            Ok(self.root(tree)?.lookup_entry(path.split('/'))?.map(|entry| entry.object_id()))
        };
        let (mut found, mut commit) = (Vec::new(), self.commit(tip)?);
        let mut newer = version(commit.tree)?;
        while found.len() < most && (newer.is_some() || found.is_empty()) {
            let parent = commit.parents.first().map(|parent| self.commit(*parent)).transpose()?;
            let older = parent.as_ref().map_or(Ok(None), |parent| version(parent.tree))?;
            found.extend((older != newer).then_some(commit.id));
            let Some(parent) = parent else { break };
            (commit, newer) = (parent, older);
        }
        Ok(found)
    }
}
