//! Sets a repository up (`init`), undoes that, and checks that it works (`doctor`).

mod change;
mod codex;
pub mod doctor;
mod git_hook;
mod lefthook;
mod marked;
mod settings_file;
mod survey;

use std::path::Path;

use anyhow::{Result, ensure};

pub use change::FileUpdate;
pub use survey::Survey;

use crate::config;
use crate::history::Repo;
use crate::hook::{self, Agent};
use marked::MARKDOWN;

const RULES: &str = include_str!("templates/rules.md");
const GUARDIAN: &str = include_str!("templates/test-guardian.md");
const CURSOR_RULE: &str = include_str!("templates/cursor-rule.mdc");
/// A file that says this is ours to replace or remove.
const SIGNATURE: &str = "Written by `testfirst init`";
/// Claude Code reads AGENTS.md only where there is no CLAUDE.md.
const AGENTS_IMPORT: &str =
    "@AGENTS.md\n<!-- Written by `testfirst init`, so that Claude Code still reads that file. -->\n";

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
    pub fn changes(&self) -> Result<Vec<FileUpdate>> {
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
                    vec![self.claude_rules()?, self.own_file(hook::GUARDIAN_FILE, GUARDIAN)?]
                }
                Agent::Codex => vec![self.edit("AGENTS.md", |text| self.with_rules(text))?],
                Agent::Cursor => {
                    vec![self.own_file(".cursor/rules/testfirst.mdc", &[CURSOR_RULE, RULES].concat())?]
                }
            });
        }
        if self.git {
            let program = (!self.undo).then(program).transpose()?;
            changes.extend(git_hook::changes(self.repo, self.root, program.as_deref())?);
        }
        Ok(changes)
    }

    pub fn uses_lefthook(&self) -> bool {
        lefthook::settings_file(self.root).is_some()
    }

    /// Settings that the user has written or edited are never replaced or removed.
    pub fn settings(&self, starter: &str) -> Result<FileUpdate> {
        let file = config::path_in(self.root)?;
        self.edit(&file.file_name().unwrap_or_default().to_string_lossy(), |text| {
            Ok(match self.undo {
                false if text.is_empty() => starter.into(),
                true if text.lines().eq(starter.lines()) => String::new(),
                _ => text.into(),
            })
        })
    }

    fn edit(&self, path: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<FileUpdate> {
        let file = self.root.join(path);
        let is_inside = hook::resolve(&file).starts_with(hook::resolve(self.root))
            && (file.exists() || !file.is_symlink());
        ensure!(is_inside, "nothing was written, because {path} is a link that leads out of the repository");
        FileUpdate::new(file, edit)
    }

    fn with_rules(&self, text: &str) -> Result<String> {
        if self.undo { MARKDOWN.remove(text) } else { MARKDOWN.insert(text, RULES, text.len()) }
    }

    fn claude_rules(&self) -> Result<FileUpdate> {
        let has = |path: &str| self.root.join(path).exists();
        let hides_agents_file =
            has("AGENTS.md") && !has(".claude/CLAUDE.md") && !self.root.join("CLAUDE.md").is_symlink();
        self.edit("CLAUDE.md", |text| match MARKDOWN.remove(text)? {
            own if self.undo && own.lines().eq(AGENTS_IMPORT.lines()) => Ok(String::new()),
            own if !self.undo && own.is_empty() && hides_agents_file => self.with_rules(AGENTS_IMPORT),
            _ => self.with_rules(text),
        })
    }

    fn own_file(&self, path: &str, contents: &str) -> Result<FileUpdate> {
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
