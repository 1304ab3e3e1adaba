//! `testfirst man`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_mangen::Man;

use super::common::cannot_write;
use super::{Cli, Status};
use crate::render::text;

/// Print the man page, or write one for every command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst man > testfirst.1
  testfirst man --out ~/.local/share/man/man1    then: man testfirst-check")]
pub struct Args {
    /// The folder for all pages [default: the main page alone, on standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let command = Cli::command().disable_help_subcommand(true);
    match &args.out {
        None => Man::new(command).render(out)?,
        Some(folder) => {
            fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(command, folder))
                .with_context(|| cannot_write(folder))?;
            writeln!(out, "Wrote the man pages to {}", text::plain(&folder.display().to_string()))?;
        }
    }
    Ok(Status::Answered)
}
