//! `testfirst bypasses`

use std::io::Write;

use anyhow::Result;

use super::args::{RepoArg, WindowArgs};
use super::exit::Exit;
use super::format::FormatArg;
use crate::render::bypasses;
use crate::task;

/// List the bypasses of each week with their reasons, from history and from the hooks' journal
#[derive(clap::Args)]
#[command(
    mut_arg("all", |all| all.help("All history [default: since 12 weeks before the tip commit]")),
    after_help = "Examples:
  testfirst bypasses
  testfirst bypasses --month last --format markdown"
)]
pub struct Args {
    /// A branch, a commit, or a range such as main..HEAD [default: HEAD]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let found = task::bypasses::gather(args.repo.open()?, args.revision.as_deref(), args.window.dates())?;
    let format = args.output.format;
    if format.is_prose() {
        if found.weeks.is_empty() {
            writeln!(out, "No bypasses.")?;
            return Ok(Exit::Answered);
        }
        writeln!(out, "{}\n", bypasses::summary(&found))?;
    }
    format.write(out, &found, || bypasses::sheet(&found))?;
    Ok(Exit::Answered)
}
