//! `testfirst init`

use std::io::Write;

use anyhow::Result;

use super::Exit;
use super::common::RepoArg;
use super::hook::within;
use crate::hook::{Agent, Workspace};
use crate::install::{self, FileUpdate, Setup, Survey};
use crate::render::text::{count, plain};

const SHOWN: usize = 3;

/// Show what is detected, write a short testfirst.toml, and install hooks
///
/// What is already in a file stays. If any file cannot be understood, nothing is written.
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
    within(&args.repo.open()?, |workspace| set_up(args, workspace, out))?;
    Ok(Exit::Answered)
}

fn set_up(args: &Args, workspace: &Workspace, out: &mut dyn Write) -> Result<()> {
    let chosen = [args.claude, args.codex, args.cursor];
    let undoes_all = args.undo && !args.git && !chosen.contains(&true);
    let setup = Setup {
        repo: workspace.repo,
        root: &workspace.root,
        agents: Agent::ALL
            .into_iter()
            .zip(chosen)
            .filter(|(_, is_chosen)| *is_chosen || undoes_all)
            .map(|it| it.0)
            .collect(),
        git: args.git || undoes_all,
        after_edit: args.after_edit,
        undo: args.undo,
    };
    let (survey, mut changes) = (Survey::of(workspace)?, setup.changes()?);
    if undoes_all || !args.undo {
        changes.insert(0, setup.settings(&survey.starter_settings())?);
    }
    if !args.dry_run {
        changes.iter().try_for_each(FileUpdate::apply)?;
    }
    if !args.undo {
        write_survey(&survey, out)?;
    }
    write_changes(&changes, workspace, args.dry_run, out)?;
    if !args.undo && !args.dry_run {
        next_steps(&setup).iter().try_for_each(|step| writeln!(out, "{step}"))?;
    }
    Ok(())
}

fn write_survey(survey: &Survey, out: &mut dyn Write) -> Result<()> {
    for (language, &(sources, tests)) in &survey.languages {
        writeln!(
            out,
            "Language: {}, {} and {}",
            plain(language),
            count(sources, "source file"),
            count(tests, "test file")
        )?;
    }
    writeln!(
        out,
        "Pairs:    {} with a known source; `testfirst pairs` lists them",
        count(survey.pairs.len(), "test")
    )?;
    for (test, source) in survey.pairs.iter().take(SHOWN) {
        writeln!(out, "          {} tests {}", plain(test), plain(source))?;
    }
    for invocation in survey.suite.iter().take(SHOWN) {
        let folder = invocation.folder.to_string_lossy();
        let place = if folder.is_empty() { String::new() } else { format!(" in {}", plain(&folder)) };
        writeln!(out, "Runner:   {}{place}", plain(&invocation.template))?;
    }
    match survey.suite.len() {
        0 => writeln!(out, "Runner:   none yet; it is detected from the first test, or set under [run]")?,
        1..=SHOWN => {}
        all => writeln!(out, "          and {} more", all - SHOWN)?,
    }
    Ok(writeln!(out)?)
}

fn write_changes(
    changes: &[FileUpdate],
    workspace: &Workspace,
    dry_run: bool,
    out: &mut dyn Write,
) -> Result<()> {
    for (change, action) in changes.iter().filter_map(|change| Some((change, change.action()?))) {
        let file = change.file.strip_prefix(&workspace.root).unwrap_or(&change.file).display();
        if dry_run { writeln!(out, "would {action} {file}") } else { writeln!(out, "{action}d {file}") }?;
    }
    if changes.iter().all(|change| change.action().is_none()) {
        writeln!(out, "Nothing to change.")?;
    }
    Ok(())
}

fn next_steps(setup: &Setup) -> Vec<&'static str> {
    let has_hooks = setup.git || !setup.agents.is_empty();
    let steps = [
        (!has_hooks, "Add --claude, --codex, --cursor or --git to install hooks."),
        (
            has_hooks && !install::is_on_path(),
            "testfirst is not on PATH, so the hooks name it by a path that works only on this machine.",
        ),
        (
            setup.agents.contains(&Agent::Codex),
            "Codex runs a hook only once you approve it: type /hooks there.",
        ),
        (
            setup.agents.contains(&Agent::Claude),
            "Start Claude Code in the repository's top folder, or it will not load the hooks.",
        ),
        (
            setup.agents.contains(&Agent::Claude) && install::doctor::has_comments(setup.root),
            install::doctor::COMMENTS,
        ),
        (setup.git && setup.uses_lefthook(), "Run `lefthook install`, so that git starts the new command."),
        (has_hooks, "Run `testfirst doctor` to see the hooks block an edit."),
    ];
    steps.into_iter().filter(|(applies, _)| *applies).map(|(_, step)| step).collect()
}
