//! `testfirst hook`, which ends with its caller's statuses and not with ours.

use std::io::Write;
use std::path::PathBuf;
use std::{io, process};

use anyhow::Result;
use clap::Subcommand;

use super::args::RepoArg;
use crate::hook::{Agent, DeclaredStep, Reply};
use crate::render::text;
use crate::task::hook::{FAILED, answer, commit_msg, declare, guarded, pre_commit};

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
    /// Run the guard, which accepts a TDD-Accept trailer, and add the TDD-Evidence trailer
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

fn reply(args: &Args) -> Result<Reply> {
    let here = || RepoArg { repo: args.repo.clone() }.open();
    match &args.caller {
        Caller::Claude => answer(Agent::Claude, args.repo.as_deref()),
        Caller::Codex => answer(Agent::Codex, args.repo.as_deref()),
        Caller::Cursor => answer(Agent::Cursor, args.repo.as_deref()),
        Caller::Git { event: Some(GitEvent::CommitMsg { file }) } => commit_msg(&here()?, file),
        Caller::Git { .. } => pre_commit(&here()?),
        Caller::Refactor { reason } => declare(&here()?, DeclaredStep::Refactor, reason),
        Caller::Mend { reason } => declare(&here()?, DeclaredStep::Mend, reason),
        Caller::Pause { reason } => declare(&here()?, DeclaredStep::Pause, reason),
    }
}
