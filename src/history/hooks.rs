//! What a git hook needs to ask of git.

use std::path::PathBuf;

use anyhow::Result;
use gix::worktree::stack::state::ignore::Source;

use super::Repo;

impl Repo {
    /// Where git looks for this repository's hooks.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        Ok(self
            .ask_git(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"], "")?
            .trim_end()
            .into())
    }

    /// Puts `trailer` where git would, above any comments and diff.
    pub fn add_trailer(&self, message: &str, trailer: &str) -> Result<String> {
        self.ask_git(&["interpret-trailers", "--no-divider", "--trailer", trailer], message)
    }

    /// Whether nothing is left of `message` without its comments and the diff below them.
    pub fn is_empty_message(&self, message: &str) -> Result<bool> {
        let above_diff = message.split(" ------------------------ >8 ").next().unwrap_or_default();
        Ok(self.ask_git(&["stripspace", "--strip-comments"], above_diff)?.is_empty())
    }

    /// Whether `path` is untracked and ignored, and so will never be committed.
    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        let index = self.git.index_or_empty()?;
        let mut ignored = self.git.excludes(&index, None, Source::WorktreeThenIdMappingIfNotSkipped)?;
        Ok(index.entry_by_path(path.into()).is_none() && ignored.at_entry(path, None)?.is_excluded())
    }
}
