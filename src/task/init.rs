//! Works out what `init` installs or removes, and what the user must do next.

use anyhow::Result;

use crate::hook::{Agent, Workspace};
use crate::install::{self, FileUpdate, Setup, Survey};

/// What the user chose. Undoing with nothing chosen undoes everything.
pub struct InitChoices {
    pub agents: Vec<Agent>,
    pub git: bool,
    pub after_edit: bool,
    pub undo: bool,
    pub dry_run: bool,
}

pub struct InitOutcome {
    pub survey: Survey,
    pub changes: Vec<FileUpdate>,
    pub next_steps: Vec<&'static str>,
}

pub fn set_up(workspace: &Workspace, choices: InitChoices) -> Result<InitOutcome> {
    let InitChoices { agents, git, after_edit, undo, dry_run } = choices;
    let undoes_all = undo && !git && agents.is_empty();
    let agents = if undoes_all { Agent::ALL.into() } else { agents };
    let setup = Setup {
        repo: workspace.repo,
        root: &workspace.root,
        agents,
        git: git || undoes_all,
        after_edit,
        undo,
    };
    let (survey, mut changes) = (Survey::of(workspace)?, setup.changes()?);
    if undoes_all || !undo {
        changes.insert(0, setup.settings(&survey.starter_settings())?);
    }
    if !dry_run {
        changes.iter().try_for_each(FileUpdate::apply)?;
    }
    let next_steps = if undo || dry_run { Vec::new() } else { next_steps(&setup) };
    Ok(InitOutcome { survey, changes, next_steps })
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
