//! `testfirst trace`

use std::io::Write;

use anyhow::{Error, Result, ensure};

use super::args::RepoArg;
use super::exit::Exit;
use super::format::{Format, FormatArg};
use crate::config::{Globs, Trace, UserPattern};
use crate::render::trace::{matrix_rows, write_markdown, write_table};
use crate::task::settings;
use crate::trace;

/// Match the requirements in the docs to the tests that name them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  testfirst trace                       the working tree, as [trace] in testfirst.toml says
  testfirst trace v2.0 --format csv     a release, for a spreadsheet
  testfirst trace --requirements 'spec/*.md' --pattern 'R[0-9]+'

Status 1 means that a requirement has no running test, that a test names an unknown one, or
that a table lists a test that is gone.")]
pub struct Args {
    /// The commit to read [default: the working tree]
    revision: Option<String>,
    /// The documents that state requirements [default: *.md, *.rst, *.adoc, *.txt]
    #[arg(long, value_name = "GLOB")]
    requirements: Vec<String>,
    /// What an id looks like [default: ids such as REQ-7, FR-2.1 and NFR-3]
    #[arg(long, value_name = "REGEX")]
    pattern: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let repo = args.repo.open()?;
    ensure!(
        !args.revision.iter().any(|revision| revision.contains("..")),
        "trace reads one commit, not a range; name the range's end"
    );
    let commit = args.revision.as_deref().map(|revision| repo.resolve(revision)).transpose()?;
    let settings = settings::current(&repo, commit.or(repo.head()?))?;
    let wanted = args.over(settings.trace.clone().unwrap_or_default()).map_err(Error::msg)?;
    let matrix = trace::matrix(&repo, &settings, &wanted, &repo.project_files(commit)?)?;
    match args.output.format {
        Format::Table => write_table(&matrix, out)?,
        Format::Markdown => write_markdown(&matrix, out)?,
        format => format.write(out, &matrix, || matrix_rows(&matrix))?,
    }
    Ok(Exit::failed_if(matrix.gaps().next().is_some()))
}

impl Args {
    fn over(&self, configured: Trace) -> Result<Trace, String> {
        let documents = (!self.requirements.is_empty()).then(|| Globs::new(self.requirements.clone()));
        Ok(Trace {
            requirements: documents.transpose()?.or(configured.requirements),
            pattern: self.pattern.clone().map(UserPattern::try_from).transpose()?.or(configured.pattern),
        })
    }
}
