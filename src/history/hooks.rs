//! What a git hook needs to ask of git.

use std::path::PathBuf;

use anyhow::Result;
use gix::worktree::stack::state::ignore::Source;

use super::{Id, Repo};

/// One line of the log of `HEAD`.
pub struct Move {
    pub from: Option<Id>,
    pub to: Id,
    /// Made by `git commit`, and so not brought in by a checkout, a pull, a merge or a rebase.
    pub is_commit: bool,
}

impl Repo {
    /// Where git looks for this repository's hooks.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        Ok(self
            .ask_git(&["rev-parse", "--path-format=absolute", "--git-path", "hooks"], "")?
            .trim_end()
            .into())
    }

    /// How far the log of `HEAD` goes, for [`Self::moves_since`].
    pub fn log_end(&self) -> u64 {
        self.git_dir().join("logs/HEAD").metadata().map_or(0, |log| log.len())
    }

    pub fn moves_since(&self, end: u64) -> Vec<Move> {
        if self.log_end() <= end {
            return Vec::new();
        }
        let log = std::fs::read(self.git_dir().join("logs/HEAD")).unwrap_or_default();
        let lines =
            gix::refs::file::log::iter::forward(log.get(end as usize..).unwrap_or_default()).flatten();
        let is_commit = |action: &[u8]| {
            ["commit:", "commit (initial):", "commit (amend):"]
                .iter()
                .any(|it| action.starts_with(it.as_bytes()))
        };
        lines
            .filter(|line| !line.new_oid().is_null())
            .map(|line| Move {
                from: Some(line.previous_oid()).filter(|id| !id.is_null()).map(Id),
                to: Id(line.new_oid()),
                is_commit: is_commit(line.message),
            })
            .collect()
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
