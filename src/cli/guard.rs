//! `testfirst guard`

use std::io::Write;

use anyhow::Result;

use super::Exit;
use super::common::{self, Format, FormatArg, RepoArg};
use crate::config::Settings;
use crate::guard::{self, Review};
use crate::history::{Repo, WorkState};
use crate::mine::Request;
use crate::render::{findings, text};

/// Catch tests that were deleted, skipped, weakened or otherwise changed to pass
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst guard                 uncommitted work
  testfirst guard --staged        what `git commit` would record
  testfirst guard main..HEAD      each commit of a branch
  testfirst guard HEAD            the last commit

Status 1 means that a firm finding is open. A `TDD-Accept: REASON` line in the commit message accepts it.")]
pub struct Args {
    /// The commits to read, or one commit [default: uncommitted work]
    #[arg(value_name = "A..B")]
    range: Option<String>,
    /// Read the index instead of the working tree
    #[arg(long, visible_alias = "cached", conflicts_with = "range")]
    staged: bool,
    /// Neither read nor write remembered findings
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

/// Fewer commits than this take less time to read than to remember.
const WORTH_CACHING: usize = 20;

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
    Ok(if review.open().next().is_some() { Exit::Failed } else { Exit::Answered })
}

/// Under the settings of `HEAD`, so that the work cannot loosen the rules that it is held to.
pub fn review_work(repo: &Repo, work: WorkState) -> Result<Review> {
    let settings =
        repo.head()?.map_or_else(|| Settings::parse(b""), |head| common::committed_settings(repo, head))?;
    guard::review_work(repo, &settings, work)
}

fn review_range(mut repo: Repo, range: &str, use_cache: bool) -> Result<(Review, String)> {
    let revisions = repo.revisions(Some(range))?;
    let settings = common::committed_settings(&repo, repo.base_of(revisions)?)?;
    let Request { commits, .. } = Request::read(&mut repo, &settings, revisions, false)?;
    let use_cache = use_cache && commits.len() >= WORTH_CACHING && !repo.is_overruled();
    Ok((guard::review_commits(&repo, &settings, &commits, use_cache)?, text::count(commits.len(), "commit")))
}
