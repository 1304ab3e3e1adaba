//! `testfirst guard`

use std::io::Write;

use anyhow::Result;

use super::args::RepoArg;
use super::exit::Exit;
use super::format::{Format, FormatArg};
use crate::history::WorkState;
use crate::render::findings;
use crate::task::guard::{review_range, review_work};

/// Catch tests that were deleted, skipped, weakened or otherwise changed to pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst guard                 uncommitted work
  testfirst guard --staged        what `git commit` would record
  testfirst guard main..HEAD      each commit of a branch
  testfirst guard HEAD            the last commit

Status 1 means that there is a finding which is neither doubtful nor accepted. To accept one, add the line
`TDD-Accept: REASON` to the commit message.")]
pub struct Args {
    /// The commits to read, or one commit [default: uncommitted work]
    #[arg(value_name = "A..B")]
    range: Option<String>,
    /// Read the index instead of the working tree
    #[arg(long, visible_alias = "cached", conflicts_with = "range")]
    staged: bool,
    /// Neither read nor write the cache of findings
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let repo = args.repo.open()?;
    let (review, scope) = match &args.range {
        Some(range) => review_range(repo, range, !args.no_cache)?,
        None if args.staged => (review_work(&repo, WorkState::Staged)?, "staged work".to_owned()),
        None => (review_work(&repo, WorkState::Uncommitted)?, "uncommitted work".to_owned()),
    };
    match args.output.format {
        Format::Table => findings::write_review(out, &review, &scope)?,
        Format::Markdown => findings::write_markdown(out, &review, &scope)?,
        format => format.write(out, &review, || findings::sheet(review.all()))?,
    }
    Ok(Exit::failed_if(review.open().next().is_some()))
}
