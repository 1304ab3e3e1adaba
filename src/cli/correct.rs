//! `testfirst correct`

use std::io::Write;

use anyhow::Result;

use super::args::RepoArg;
use super::exit::Exit;
use crate::config::{Corrected, CorrectionReason, FILE_NAME};
use crate::render::text::plain;
use crate::task;

/// Replace a feature's verdict with your own
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst correct 3f2a9c1e --verdict exempt --reason 'only moves code'
  testfirst correct HEAD~2 --verdict same-commit --reason 'tests/e2e/till.sh covers it'

It adds a [[correction]] to testfirst.toml. Commit that file to share it.")]
pub struct Args {
    /// A feature's id, or one of its commits
    #[arg(value_name = "ID")]
    subject: String,
    /// test-first, same-commit, squashed, test-after, untested or exempt
    #[arg(long)]
    verdict: Corrected,
    /// Why the computed verdict is wrong
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: CorrectionReason,
    #[command(flatten)]
    repo: RepoArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let own = task::correct::record(args.repo.open()?, &args.subject, args.verdict, &args.reason)?;
    let (ours, theirs) = (own.verdict.name(), args.verdict.0.name());
    writeln!(
        out,
        "{}",
        plain(&format!("\"{}\" is now {theirs}; the computed verdict is {ours}.", own.title))
    )?;
    writeln!(
        out,
        "Commit {FILE_NAME} to share this. `check` uses it for a branch once it is in the base branch."
    )?;
    Ok(Exit::Answered)
}
