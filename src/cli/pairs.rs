//! `testfirst pairs`

use std::io::Write;

use anyhow::Result;

use super::args::RepoArg;
use super::exit::Exit;
use super::format::{Format, FormatArg};
use crate::code::Classifier;
use crate::render::pairs::PairListing;
use crate::task::{Method, Target};
use crate::{link, mine};

const EXAMPLES: &str = "Examples:
  testfirst pairs                    tests with their sources, and sources with no test
  testfirst pairs v1.0 --format csv  every file's role at a tag";

/// Show each file's role, each test's sources, and the sources that have no test
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The commit whose files to list [default: HEAD]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    /// Make a rough estimate from file names alone
    #[arg(long)]
    paths_only: bool,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let target = Target::new(args.repo.open()?, args.revision.as_deref(), Method::default())?;
    let files = mine::listing(
        &target.repo,
        &Classifier::new(&target.settings),
        target.revisions.tip,
        args.paths_only,
    )?;
    let listing = PairListing::new(&files, &link::pair_files(&files, &target.settings));
    match args.output.format {
        Format::Table => listing.write_table(out)?,
        format => format.write(out, &listing, || listing.sheet())?,
    }
    Ok(Exit::Answered)
}
