//! The `--format` flag, and writing an answer in the format that it names.

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use crate::render::sheet::{Prose, Sheet};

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

    pub fn write_prose(self, out: &mut dyn Write, Prose { above, sheet, below }: &Prose) -> Result<()> {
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
