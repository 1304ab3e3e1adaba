//! `testfirst hook`, which ends with its caller's statuses and not with ours.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io, panic, process};

use anyhow::{Context, Result};
use clap::Subcommand;

use super::common::{self, RepoArg};
use crate::history::Repo;
use crate::hook::{self, Agent, Decision, DeclaredStep, Payload, Reply, Speaker, Workspace, commit};
use crate::render::text;

/// Every agent shows this status as a fault of the hook, and lets the action through.
const FAILED: u8 = 1;

/// Answer one event from a coding agent or from git; `testfirst init` installs these
///
/// An agent's event comes as JSON on standard input. The status is 2 for a deliberate block,
/// and 1 if the hook itself fails.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst hook claude < event.json
  testfirst hook git commit-msg .git/COMMIT_EDITMSG
  testfirst hook pause \"the user asked for the failing test only\"")]
pub struct Args {
    #[command(subcommand)]
    caller: Caller,
    /// Where to start if the event names no folder [default: the present folder]
    #[arg(long, global = true, value_name = "PATH")]
    repo: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Caller {
    /// An event from Claude Code
    #[command(after_help = "Examples:\n  testfirst hook claude < event.json")]
    Claude,
    /// An event from Codex
    #[command(after_help = "Examples:\n  testfirst hook codex < event.json")]
    Codex,
    /// An event from Cursor
    #[command(after_help = "Examples:\n  testfirst hook cursor < event.json")]
    Cursor,
    /// An event from git [default: pre-commit]
    #[command(after_help = "Examples:\n  testfirst hook git pre-commit")]
    Git {
        #[command(subcommand)]
        event: Option<GitEvent>,
    },
    /// Let edits through without a failing test, for as long as the tests stay untouched; they must pass
    #[command(after_help = "Examples:\n  testfirst hook refactor \"split the cart into two modules\"")]
    Refactor { reason: String },
    /// Allow a change to a failing test that code was already written for; the user is told
    #[command(after_help = "Examples:\n  testfirst hook mend \"the cap is 25, not 20\"")]
    Mend { reason: String },
    /// Let the agent's next stop through although tests are red or changed; the user is told
    #[command(after_help = "Examples:\n  testfirst hook pause \"the user asked for the test only\"")]
    Pause { reason: String },
}

#[derive(Subcommand)]
enum GitEvent {
    /// Run the guard on what is staged
    #[command(after_help = "Examples:\n  testfirst hook git pre-commit")]
    PreCommit,
    /// Run the guard, heeding a TDD-Accept trailer, and add the TDD-Evidence trailer
    #[command(after_help = "Examples:\n  testfirst hook git commit-msg .git/COMMIT_EDITMSG")]
    CommitMsg { file: PathBuf },
}

/// clap ends a bad command line with status 2, which an agent would take for a block.
pub fn exit_for(error: &clap::Error) -> ! {
    if !error.use_stderr() || std::env::args_os().nth(1).is_none_or(|command| command != "hook") {
        error.exit();
    }
    let _ = error.print();
    process::exit(FAILED.into())
}

pub fn run(args: &Args) -> ! {
    let reply = guarded(|| reply(args));
    // A caller that has stopped listening still gets the status.
    let _ = reply.stdout.map(|json| writeln!(io::stdout(), "{json}"));
    if !reply.stderr.is_empty() {
        let _ = writeln!(io::stderr(), "{}", text::plain_lines(&reply.stderr));
    }
    process::exit(reply.status.into())
}

fn guarded(reply: impl FnOnce() -> Result<Reply> + panic::UnwindSafe) -> Reply {
    match panic::catch_unwind(reply) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => Reply { status: FAILED, stdout: None, stderr: format!("testfirst: {error:#}") },
        Err(_) => Reply { status: FAILED, ..Reply::default() },
    }
}

fn reply(args: &Args) -> Result<Reply> {
    let here = || RepoArg { repo: args.repo.clone() }.open();
    match &args.caller {
        Caller::Claude => answer(Agent::Claude, args),
        Caller::Codex => answer(Agent::Codex, args),
        Caller::Cursor => answer(Agent::Cursor, args),
        Caller::Git { event: Some(GitEvent::CommitMsg { file }) } => {
            within(&here()?, |it| commit_msg(it, file))
        }
        Caller::Git { .. } => within(&here()?, |it| commit::objection(it, "").map(refusal)),
        Caller::Refactor { reason } => declare(&here()?, DeclaredStep::Refactor, reason),
        Caller::Mend { reason } => declare(&here()?, DeclaredStep::Mend, reason),
        Caller::Pause { reason } => declare(&here()?, DeclaredStep::Pause, reason),
    }
}

fn declare(repo: &Repo, step: DeclaredStep, reason: &str) -> Result<Reply> {
    let elsewhere = || format!("not recorded (in a sandbox, run `echo \"{} REASON\"` instead)", step.mark());
    Ok(match within(repo, |workspace| workspace.declare(step, reason).with_context(elsewhere))? {
        None => Reply { stderr: "Recorded.".into(), ..Reply::default() },
        objection => refusal(objection),
    })
}

fn answer(agent: Agent, args: &Args) -> Result<Reply> {
    let input = io::read_to_string(io::stdin()).context("cannot read the event from standard input")?;
    let reply = guarded(|| {
        let cwd = std::env::current_dir()?.join(args.repo.clone().unwrap_or_default());
        let payload = Payload::read(agent, &input, &cwd)?;
        for repo in payload.repositories() {
            let settings = common::settings(&repo, repo.head()?)?;
            match Workspace::new(&repo, &settings, payload.speaker.clone())?.answer(&payload)? {
                Decision::NoObjection => {}
                decision => return Ok(Reply::new(&payload, decision)),
            }
        }
        Ok(Reply::new(&payload, Decision::NoObjection))
    });
    // Copilot CLI takes any other status for a refusal.
    Ok(if reply.status == FAILED && hook::is_from_copilot(&input) {
        Reply { status: 0, ..reply }
    } else {
        reply
    })
}

fn commit_msg(workspace: &Workspace, file: &Path) -> Result<Reply> {
    let bytes =
        fs::read(file).with_context(|| format!("cannot read the commit message in {}", file.display()))?;
    let objection = commit::objection(workspace, &String::from_utf8_lossy(&bytes))?;
    // A message in another encoding is left as it is.
    if let (None, Ok(message)) = (&objection, str::from_utf8(&bytes)) {
        crate::file::write(file, commit::with_evidence(workspace, message)?)?;
    }
    Ok(refusal(objection))
}

fn refusal(objection: Option<String>) -> Reply {
    objection.map_or_else(Reply::default, |reason| Reply {
        status: hook::BLOCKED,
        stdout: None,
        stderr: format!("testfirst: {reason}"),
    })
}

pub fn within<T>(repo: &Repo, act: impl FnOnce(&Workspace) -> Result<T>) -> Result<T> {
    let settings = common::settings(repo, repo.head()?)?;
    act(&Workspace::new(repo, &settings, Speaker::default())?)
}
