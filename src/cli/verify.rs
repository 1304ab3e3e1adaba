//! `testfirst verify`

use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::args::RepoArg;
use super::exit::Exit;
use super::format::FormatArg;
use crate::render::{replays, text};
use crate::replay::{self, Replay, ReplayOptions, TimeLeft};
use crate::runner;
use crate::task::{self, Target};

/// Replay each commit's tests on the code before and after it, to prove that they could fail
///
/// This runs the repository's own code, in a scratch checkout. The status is 1 if a change's tests
/// pass without it (never-red) or fail with it (never-green).
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst verify main..HEAD
  testfirst verify main..HEAD --each --budget 300
  testfirst verify HEAD~20..HEAD --jobs 2
  testfirst verify HEAD --command 'PYTHONPATH=src python -m pytest -q {files}'")]
pub struct Args {
    /// The commits to replay: A..B, or one commit
    range: String,
    /// Run the test files named by {files} with this [default: from [run], else detected]
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
    /// Also undo each changed function on its own, and list those for which no test fails
    #[arg(long)]
    each: bool,
    /// The time limit for --each; what it did not get to is listed
    #[arg(long, value_name = "SECONDS", default_value = "600", requires = "each")]
    budget: u32,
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

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let (target, works) = task::verify::plan(args.repo.open()?, &args.range, !args.no_cache)?;
    let Target { repo, settings, .. } = &target;
    let command = args.command.as_deref().or(settings.run.command.as_deref());
    ensure!(
        command.is_none_or(|it| !it.trim().is_empty()),
        "the test command is empty; give one, or leave it out"
    );
    let announce = |position: usize, doing: &str| {
        let work = &works[position];
        let name = if work.is_request { "the whole range".into() } else { work.commits[0].id.short() };
        eprintln!("[{}/{}] {name}: {}", position + 1, works.len(), text::plain(doing));
    };
    let options = ReplayOptions {
        settings,
        command,
        timeout: runner::timeout(args.timeout.or(settings.run.timeout)),
        reuse: !args.no_cache,
        budget: args.each.then(|| TimeLeft::new(Duration::from_secs(args.budget.into()))),
    };
    let done = replay::run(repo, &options, &works, args.jobs.get(), &announce)?;

    let format = args.output.format;
    let is_prose = format.is_prose();
    if !is_prose || !done.commits.is_empty() {
        format.write(out, &done, || replays::sheet(&done.commits))?;
    }
    if is_prose {
        if let Some(sheet) = replays::definitions(&done) {
            writeln!(out)?;
            format.write(out, &done, || sheet)?;
        }
        writeln!(out, "\n{}", replays::summary(&done))?;
    }
    Ok(Exit::failed_if(done.commits.iter().any(Replay::is_failure)))
}
