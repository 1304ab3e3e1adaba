//! `testfirst audit`

use std::io::Write;

use anyhow::Result;

use super::Status;
use super::common::{Format, FormatArg, RepoArg, write_json};
use super::scope::{MethodArgs, Target, WindowArgs};
use crate::render::audit;

pub const EXAMPLES: &str = "Examples:
  testfirst                          the last 30 days
  testfirst --month 2026-03          one month
  testfirst main..HEAD               one branch
  testfirst --all --format csv       everything, for a spreadsheet";

/// Judge each piece of work: did its test come first? (the default command)
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A branch, a commit, or a range such as main..HEAD [default: HEAD]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    /// How many features the table lists before it sums up the rest; 0 lists all
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: usize,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let target = Target::new(args.repo.open()?, args.revision.as_deref())?;
    let audit = target.audit(args.window.window(&target)?, &args.method)?;
    let limit = if args.limit == 0 { usize::MAX } else { args.limit };
    match args.output.format {
        Format::Table => audit::write_table(&audit, limit, out)?,
        Format::Markdown => audit::write_markdown(&audit, limit, out)?,
        Format::Csv => audit::feature_sheet(&audit).write_csv(out)?,
        Format::Json => write_json(out, &audit)?,
    }
    Ok(Status::Answered)
}
