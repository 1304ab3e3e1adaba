//! `testfirst explain`

use std::io::Write;

use anyhow::Result;

use super::args::{MethodArgs, RepoArg, WindowArgs};
use super::exit::Exit;
use super::format::{Format, FormatArg, write_json};
use crate::render::explain;
use crate::render::findings::write_finding;
use crate::task::{self, Target};

const EXAMPLES: &str = "Examples:
  testfirst explain HEAD             the feature that a commit belongs to
  testfirst explain 3f2a9c1e         a feature, by its id in the audit
  testfirst explain '#6407'          a pull request, by its number
  testfirst explain src/cart.py      the latest work on a file";

/// Show the timeline and the evidence behind a verdict
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A commit, a feature's id, a pull request such as '#12', or a file
    #[arg(value_name = "COMMIT|FEATURE|PATH")]
    subject: String,
    /// The branch or range that was audited [default: HEAD, or the commit if HEAD lacks it]
    revision: Option<String>,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let target = Target::new(args.repo.open()?, args.revision.as_deref(), args.method.method())?;
    let (stories, findings) = task::explain::explain(&target, &args.subject, args.window.dates())?;
    match args.output.format {
        Format::Json => write_json(out, &serde_json::json!({ "features": stories, "findings": findings }))?,
        _ if stories.is_empty() => {
            writeln!(out, "That commit changes no production code, and is part of no feature.")?
        }
        Format::Jsonl => explain::sheet(&stories).write_json_lines(out)?,
        Format::Csv => explain::sheet(&stories).write_csv(out)?,
        Format::Markdown => explain::sheet(&stories).write_markdown(out)?,
        Format::Table => {
            stories.iter().try_for_each(|story| explain::write(story, target.settings.timezone.0, out))?
        }
    }
    if args.output.format == Format::Table && !findings.is_empty() {
        writeln!(out, "\nThe guard found:\n")?;
        findings.iter().try_for_each(|finding| write_finding(out, finding))?;
    }
    Ok(Exit::Answered)
}
