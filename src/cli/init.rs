//! `testfirst init`

use std::io::Write;

use anyhow::Result;

use super::args::RepoArg;
use super::exit::Exit;
use crate::hook::Agent;
use crate::render::init::{write_changes, write_survey};
use crate::task::hook::within;
use crate::task::init::{InitChoices, set_up};

/// Show what is detected, write a short testfirst.toml, and install hooks
///
/// Your own lines in each file are kept. If any file cannot be understood, nothing is written.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  testfirst init                     only the settings
  testfirst init --claude --git      and the hooks for Claude Code and for git
  testfirst init --codex --dry-run   what would change
  testfirst init --undo              take everything out again")]
pub struct Args {
    /// Hooks, rules in CLAUDE.md and a test-guardian subagent for Claude Code
    #[arg(long)]
    claude: bool,
    /// Hooks and rules in AGENTS.md for Codex
    #[arg(long)]
    codex: bool,
    /// Hooks and a rule file for Cursor
    #[arg(long)]
    cursor: bool,
    /// A git hook that runs the guard and adds the TDD-Evidence trailer
    #[arg(long)]
    git: bool,
    /// Also run the related tests after each of the agent's edits
    #[arg(long, conflicts_with = "undo")]
    after_edit: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Remove what the other flags install, or with none of them, everything
    #[arg(long)]
    undo: bool,
    #[command(flatten)]
    repo: RepoArg,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<Exit> {
    let chosen = Agent::ALL.into_iter().zip([args.claude, args.codex, args.cursor]);
    let agents = chosen.filter_map(|(agent, is_chosen)| is_chosen.then_some(agent)).collect();
    let Args { git, after_edit, undo, dry_run, .. } = *args;
    within(&args.repo.open()?, |workspace| {
        let done = set_up(workspace, InitChoices { agents, git, after_edit, undo, dry_run })?;
        if !undo {
            write_survey(&done.survey, out)?;
        }
        write_changes(&done.changes, &workspace.root, dry_run, out)?;
        done.next_steps.iter().try_for_each(|step| writeln!(out, "{step}"))?;
        Ok(Exit::Answered)
    })
}
