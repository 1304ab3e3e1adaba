//! Which `testfirst.toml` a command goes by.

use std::io::ErrorKind;

use anyhow::{Context, Result};

use crate::config::{self, FILE_NAME, Settings};
use crate::history::{Id, Repo};

/// The working tree's settings, else those committed at `tip`.
pub fn current(repo: &Repo, tip: Option<Id>) -> Result<Settings> {
    Settings::parse(current_text(repo, tip)?.as_bytes())
}

/// The text of those settings.
pub fn current_text(repo: &Repo, tip: Option<Id>) -> Result<String> {
    match (saved_text(repo)?, tip) {
        (None, Some(tip)) => committed_text(repo, tip),
        (text, _) => Ok(text.unwrap_or_default()),
    }
}

/// The settings committed at `commit`. The gate reads its base's, so that a branch cannot loosen them.
pub fn committed(repo: &Repo, commit: Id) -> Result<Settings> {
    Settings::parse(committed_text(repo, commit)?.as_bytes())
}

/// The working tree's settings if they are not those of `HEAD`. They are then the user's own, and no branch's.
pub fn uncommitted(repo: &Repo) -> Result<Option<Settings>> {
    let committed = repo.head()?.map(|head| committed_text(repo, head)).transpose()?.unwrap_or_default();
    let edited = saved_text(repo)?.filter(|saved| !saved.lines().eq(committed.lines()));
    edited.map(|text| Settings::parse(text.as_bytes())).transpose()
}

fn saved_text(repo: &Repo) -> Result<Option<String>> {
    let Some(root) = repo.workdir() else { return Ok(None) };
    match crate::file::read_text(config::path_in(root)?) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).context(format!("cannot read {FILE_NAME}")),
    }
}

fn committed_text(repo: &Repo, commit: Id) -> Result<String> {
    let tree = repo.commit(commit)?.tree;
    Ok(String::from_utf8(repo.file(tree, &config::name_among(repo.names(tree)?)?)?.unwrap_or_default())?)
}
