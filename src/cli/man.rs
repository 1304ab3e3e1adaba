//! `testfirst man`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;

use super::exit::Exit;
use crate::render::{destination, text};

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

pub fn run(args: &Args, command: Command, out: &mut dyn Write) -> Result<Exit> {
    let command = command.disable_help_subcommand(true);
    match &args.out {
        None => Man::new(command).render(out)?,
        Some(folder) => {
            let drafts = tempfile::tempdir()?;
            clap_mangen::generate_to(command, &drafts)?;
            for page in fs::read_dir(&drafts)? {
                let page = page?;
                destination::write(&folder.join(page.file_name()), &fs::read(page.path())?)?;
            }
            writeln!(out, "Wrote the man pages to {}", text::plain(&folder.display().to_string()))?;
        }
    }
    Ok(Exit::Answered)
}
