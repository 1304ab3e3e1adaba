//! Sets a repository up (`init`), undoes that, and checks that it works (`doctor`).

mod change;
pub mod doctor;
mod marked;
mod settings_file;
mod survey;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use change::Change;
pub use survey::Survey;

use crate::config::FILE_NAME;
use crate::history::Repo;
use crate::hook::{self, Agent, BLOCKED};
use marked::{MARKDOWN, SHELL};

const RULES: &str = include_str!("templates/rules.md");
const GUARDIAN: &str = include_str!("templates/test-guardian.md");
const CURSOR_RULE: &str = include_str!("templates/cursor-rule.mdc");
/// A file that says this is ours to replace or remove.
const SIGNATURE: &str = "Written by `testfirst init`";
const SHEBANG: &str = "#!/bin/sh\n";

pub struct Setup<'a> {
    pub repo: &'a Repo,
    pub root: &'a Path,
    pub agents: Vec<Agent>,
    pub git: bool,
    /// Also run the related tests after each edit.
    pub after_edit: bool,
    pub undo: bool,
}

impl Setup<'_> {
    /// Fails, before anything is written, if any file cannot be understood.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for &agent in &self.agents {
            changes.push(self.edit(agent.settings_file(), |text| match self.undo {
                true => settings_file::uninstall(text),
                false => {
                    let command = format!("{} hook {}", program()?, agent.name());
                    settings_file::install(text, agent, &command, self.after_edit)
                }
            })?);
            changes.extend(match agent {
                Agent::Claude => {
                    vec![self.rules("CLAUDE.md")?, self.own_file(hook::GUARDIAN_FILE, GUARDIAN)?]
                }
                Agent::Codex => vec![self.rules("AGENTS.md")?],
                Agent::Cursor => {
                    vec![self.own_file(".cursor/rules/testfirst.mdc", &[CURSOR_RULE, RULES].concat())?]
                }
            });
        }
        changes.extend(self.git.then(|| self.git_hook()).transpose()?);
        Ok(changes)
    }

    /// Settings that the user has written or edited are never replaced or removed.
    pub fn settings(&self, starter: &str) -> Result<Change> {
        self.edit(FILE_NAME, |text| {
            Ok(match self.undo {
                false if text.is_empty() => starter.into(),
                true if text.lines().eq(starter.lines()) => String::new(),
                _ => text.into(),
            })
        })
    }

    fn edit(&self, path: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<Change> {
        let file = self.root.join(path);
        let is_inside = hook::resolve(&file).starts_with(hook::resolve(self.root))
            && (file.exists() || !file.is_symlink());
        ensure!(is_inside, "nothing was written, because {path} is a link that leads out of the repository");
        Change::new(file, edit)
    }

    fn rules(&self, path: &str) -> Result<Change> {
        self.edit(path, |text| {
            if self.undo { MARKDOWN.remove(text) } else { MARKDOWN.insert(text, RULES, text.len()) }
        })
    }

    fn own_file(&self, path: &str, contents: &str) -> Result<Change> {
        self.edit(path, |text| {
            let is_users = !text.is_empty() && !text.contains(SIGNATURE);
            Ok(if is_users {
                text
            } else if self.undo {
                ""
            } else {
                contents
            }
            .into())
        })
    }

    fn git_hook(&self) -> Result<Change> {
        let file = git_hook_file(self.repo)?;
        let own_places = [self.root, &self.repo.state_dir().with_file_name("")].map(hook::resolve);
        let is_own = own_places.iter().any(|place| hook::resolve(&file).starts_with(place));
        let by_hand = "have it run `testfirst hook git commit-msg FILE` yourself";
        ensure!(
            is_own || self.undo,
            "nothing was written, because {} serves other repositories too; {by_hand}",
            file.display()
        );
        let mut change = Change::new(file, |text| {
            if self.undo {
                return Ok(Some(SHELL.remove(text)?)
                    .filter(|rest| rest != SHEBANG || text == SHEBANG)
                    .unwrap_or_default());
            }
            let text = if text.is_empty() { SHEBANG } else { text };
            let first_line = text.split_inclusive('\n').next().unwrap_or_default();
            let is_shell = |word: &str| ["sh", "bash", "dash", "zsh"].contains(&word);
            let is_script = first_line.starts_with("#!") && first_line.trim().split(['/', ' ']).any(is_shell);
            ensure!(is_script, "it is not a shell script; {by_hand}");
            // Ours goes first, since the user's own lines may end in `exit` or `exec`.
            // Git stops at any status, so only a deliberate block is passed on.
            SHELL.insert(
                text,
                &format!("{} hook git commit-msg \"$1\" || [ $? != {BLOCKED} ] || exit 1\n", program()?),
                first_line.len(),
            )
        })?;
        change.is_program = true;
        Ok(change)
    }
}

/// `commit-msg` is the one hook that can both read a trailer and add one.
fn git_hook_file(repo: &Repo) -> Result<PathBuf> {
    Ok(repo.hooks_dir()?.join("commit-msg"))
}

/// Whether a plain `testfirst` starts this program, as it should in settings that a team shares.
pub fn is_on_path() -> bool {
    which::which("testfirst").is_ok()
}

/// How a hook starts this program. Agents let an edit through when the hook is not found.
fn program() -> Result<String> {
    if is_on_path() {
        return Ok("testfirst".into());
    }
    let path = std::env::current_exe()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Ok(shlex::try_quote(&path)?.into_owned())
}
