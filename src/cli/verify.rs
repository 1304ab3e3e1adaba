//! `testfirst verify`

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Status;
use super::common::{self, Format, FormatArg, RepoArg};
use super::scope::{MethodArgs, Target};
use crate::audit::Window;
use crate::render::{replays, text};
use crate::replay::{Replay, Replayer, Work};
use crate::runner;

/// Replay each commit's tests on the code before and after it, to prove that they could fail
///
/// This runs the repository's own code, in a scratch checkout. The status is 1 when a change of
/// behaviour is never-red or never-green.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst verify main..HEAD
  testfirst verify HEAD~20..HEAD --jobs 2
  testfirst verify HEAD --command 'PYTHONPATH=src python -m pytest -q {files}'")]
pub struct Args {
    /// The commits to replay: A..B, or one commit
    range: String,
    /// Run the test files named by {files} with this [default: from [run], else detected]
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// How many commits to replay at once, each in its own checkout
    #[arg(long, short, default_value = "1", value_name = "N")]
    jobs: NonZeroUsize,
    /// End a test run that takes longer; the commit is then inconclusive [default: from [run], else 540]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// Run the tests again even where a result is stored
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    repo: RepoArg,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Status> {
    let mut target = Target::held_to_base(args.repo.open()?, Some(&args.range), false)?;
    if let Some(own) = common::uncommitted_settings(&target.repo)? {
        target.settings = own;
    }
    let range = &mut target.revisions;
    range.base = range.base.or(target.repo.commit(range.tip)?.parents.first().copied());
    let Target { repo, settings, revisions: range, .. } = &target;
    let command = args.command.as_deref().or(settings.run.command.as_deref());
    ensure!(
        command.is_none_or(|it| !it.trim().is_empty()),
        "the test command is empty; give one, or leave it out"
    );
    let method = MethodArgs { no_pr_refs: true, no_cache: args.no_cache, ..MethodArgs::default() };
    let audit = target.audit(Window::all(settings.timezone.0), &method)?;
    let works = Work::cut(repo.range(range.base, range.tip)?, audit.findings.changes_to_prove());

    let announce = |position: usize, command: &str| {
        let commit = works[position].commits[0].id.short();
        eprintln!("[{}/{}] {commit}: running {}", position + 1, works.len(), text::plain(command));
    };
    let replayer = Replayer {
        settings,
        command,
        timeout: runner::timeout(args.timeout.or(settings.run.timeout)),
        jobs: args.jobs.get(),
        reuse: !args.no_cache,
        announce: &announce,
    };
    let done = replayer.run(repo, &works)?;

    let format = args.output.format;
    let is_prose = matches!(format, Format::Table | Format::Markdown);
    if !is_prose || !done.is_empty() {
        format.write(out, &json!({"commits": done}), || replays::sheet(&done))?;
    }
    if is_prose {
        writeln!(out, "\n{}", replays::summary(&done))?;
    }
    Ok(if done.iter().any(Replay::fails_gate) { Status::GateFailed } else { Status::Answered })
}
