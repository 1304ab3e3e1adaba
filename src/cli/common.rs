//! Arguments and steps that most commands share.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Serialize;

use crate::config::{FILE_NAME, Settings};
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

/// Makes the folders above `path` too.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    crate::file::write(path, contents).with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; give --out a place that you can write to", path.display())
}

/// The working tree's settings, else those committed at `tip`.
pub fn settings(repo: &Repo, tip: Option<Id>) -> Result<Settings> {
    match repo.workdir().map(|root| std::fs::read(root.join(FILE_NAME))) {
        Some(Ok(text)) => Settings::parse(&text),
        Some(Err(error)) if error.kind() != ErrorKind::NotFound => {
            Err(error).context(format!("cannot read {FILE_NAME}"))
        }
        _ => tip.map_or_else(|| Settings::parse(b""), |tip| committed_settings(repo, tip)),
    }
}

/// The settings committed at `commit`. A gate reads its base's, so that a branch cannot loosen them.
pub fn committed_settings(repo: &Repo, commit: Id) -> Result<Settings> {
    Settings::parse(&repo.file(repo.commit(commit)?.tree, FILE_NAME)?.unwrap_or_default())
}
