//! Takes one event of an agent or of git to the hooks, and turns what they say into a reply.

use std::path::Path;
use std::{fs, io, panic};

use anyhow::{Context, Result};

use super::settings;
use crate::history::Repo;
use crate::hook::{self, Agent, Decision, DeclaredStep, Payload, Reply, Speaker, Workspace, commit};

/// Every agent shows this status as a fault of the hook, and lets the action through.
pub const FAILED: u8 = 1;

/// Neither an error nor a panic may look like a block.
pub fn guarded(reply: impl FnOnce() -> Result<Reply> + panic::UnwindSafe) -> Reply {
    match panic::catch_unwind(reply) {
        Ok(Ok(reply)) => reply,
        Ok(Err(error)) => Reply { status: FAILED, stdout: None, stderr: format!("testfirst: {error:#}") },
        Err(_) => Reply { status: FAILED, ..Reply::default() },
    }
}

pub fn declare(repo: &Repo, step: DeclaredStep, reason: &str) -> Result<Reply> {
    let elsewhere = || format!("not recorded (in a sandbox, run `echo \"{} REASON\"` instead)", step.mark());
    Ok(match within(repo, |workspace| workspace.declare(step, reason).with_context(elsewhere))? {
        None => Reply { stderr: "Recorded.".into(), ..Reply::default() },
        objection => refusal(objection),
    })
}

/// `start` is where to look if the event names no folder.
pub fn answer(agent: Agent, start: Option<&Path>) -> Result<Reply> {
    let input = io::read_to_string(io::stdin()).context("cannot read the event from standard input")?;
    let reply = guarded(|| {
        let cwd = std::env::current_dir()?.join(start.unwrap_or(Path::new("")));
        let payload = Payload::read(agent, &input, &cwd)?;
        for repo in payload.repositories() {
            let settings = settings::current(&repo, repo.head()?)?;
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

pub fn pre_commit(repo: &Repo) -> Result<Reply> {
    within(repo, |workspace| commit::objection(workspace, "").map(refusal))
}

pub fn commit_msg(repo: &Repo, file: &Path) -> Result<Reply> {
    within(repo, |workspace| review_message(workspace, file))
}

fn review_message(workspace: &Workspace, file: &Path) -> Result<Reply> {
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
    let settings = settings::current(repo, repo.head()?)?;
    act(&Workspace::new(repo, &settings, Speaker::default())?)
}
