//! `testfirst proofs`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::args::RepoArg;
use super::exit::Exit;
use crate::render::text::{count, plain};
use crate::replay;

/// Save the results of `verify` to a file, or load them into another clone
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst proofs save ../proofs.jsonl    add this clone's results to the file
  testfirst proofs load ../*.jsonl         merge saved results into this clone

Load only files that you trust: they change verdicts, and can make `check` pass.")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add this clone's results to those in a file
    #[command(after_help = "Examples:\n  testfirst proofs save ../proofs.jsonl")]
    Save {
        /// The file, which is made if it does not exist
        file: PathBuf,
        #[command(flatten)]
        repo: RepoArg,
    },
    /// Add the results in saved files to this clone's; if a commit has two, the newer is kept
    #[command(after_help = "Examples:\n  testfirst proofs load ../march.jsonl ../april.jsonl")]
    Load {
        /// Files that `proofs save` wrote, and that are not committed to the branch that is checked out
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        repo: RepoArg,
    },
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    match &args.action {
        Action::Save { file, repo } => {
            let held = count(replay::save(&repo.open()?, file)?, "result");
            writeln!(out, "{} holds {held}.", plain(&file.to_string_lossy()))?;
        }
        Action::Load { files, repo } => {
            writeln!(out, "Loaded {}.", count(replay::load(&repo.open()?, files)?, "new result"))?
        }
    }
    Ok(Exit::Answered)
}
