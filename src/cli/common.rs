//! Arguments and steps that most commands share.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Serialize;

use crate::config::{self, FILE_NAME, Settings};
use crate::history::{Id, Repo};
use crate::render::sheet::Sheet;

#[derive(clap::Args)]
pub struct RepoArg {
    /// The repository to read [default: the one you are in]
    #[arg(long, value_name = "PATH")]
    pub repo: Option<PathBuf>,
}

impl RepoArg {
    pub fn open(&self) -> Result<Repo> {
        self.repo.as_deref().map_or_else(Repo::here, Repo::open)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// How to write the answer
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

impl Format {
    /// Whether it is for people to read.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Table | Self::Markdown)
    }

    /// Writes `sheet` for people, if it has rows, between lines of text.
    pub fn write_prose(
        self,
        out: &mut dyn Write,
        above: &[String],
        sheet: &Sheet,
        below: &[String],
    ) -> Result<()> {
        match self {
            Self::Markdown => sheet.write_markdown_between(above, below, out)?,
            _ => sheet.write_table_between(above, below, out)?,
        }
        Ok(())
    }

    /// Writes `answer` as JSON, or else its `sheet` in this format.
    pub fn write(
        self,
        out: &mut dyn Write,
        answer: &impl Serialize,
        sheet: impl FnOnce() -> Sheet,
    ) -> Result<()> {
        match self {
            Self::Json => write_json(out, answer)?,
            Self::Table => sheet().write_table(out)?,
            Self::Jsonl => sheet().write_json_lines(out)?,
            Self::Csv => sheet().write_csv(out)?,
            Self::Markdown => sheet().write_markdown(out)?,
        }
        Ok(())
    }
}

pub fn write_json(out: &mut dyn Write, answer: &impl Serialize) -> Result<()> {
    out.write_all(&serde_json::to_vec_pretty(answer)?)?;
    Ok(writeln!(out)?)
}

/// The working tree's settings, else those committed at `tip`.
pub fn settings(repo: &Repo, tip: Option<Id>) -> Result<Settings> {
    Settings::parse(settings_text(repo, tip)?.as_bytes())
}

/// The text of those settings.
pub fn settings_text(repo: &Repo, tip: Option<Id>) -> Result<String> {
    match (saved_text(repo)?, tip) {
        (None, Some(tip)) => committed_text(repo, tip),
        (text, _) => Ok(text.unwrap_or_default()),
    }
}

/// The settings committed at `commit`. A gate reads its base's, so that a branch cannot loosen them.
pub fn committed_settings(repo: &Repo, commit: Id) -> Result<Settings> {
    Settings::parse(committed_text(repo, commit)?.as_bytes())
}

/// The working tree's settings if they are not those of `HEAD`. They are then the user's own, and no branch's.
pub fn uncommitted_settings(repo: &Repo) -> Result<Option<Settings>> {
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
