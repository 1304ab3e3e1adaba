//! Keeps an agent from editing away the hooks that hold it.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::edit::ProposedEdit;
use super::payload::Agent;
use crate::config::FILE_NAME;

pub const GUARDIAN_FILE: &str = ".claude/agents/test-guardian.md";
/// Our records, and the git hook with the setting that could move it.
const IN_GIT: [&str; 4] = [".git/testfirst/", ".git/worktrees/", ".git/hooks/", ".git/config"];

impl Agent {
    pub fn settings_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }
}

/// An agent's settings, which may hold comments.
pub fn parse_settings(text: &str) -> Result<Value> {
    let options = jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    let read = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &options);
    let settings: Option<Map<String, Value>> = read.context("it is not a JSON object; correct it")?;
    Ok(settings.unwrap_or_default().into())
}

pub fn is_our_command(command: &str) -> bool {
    command.contains("testfirst")
        && Agent::ALL.iter().any(|agent| command.contains(&format!(" hook {}", agent.name())))
}

/// Whether an edit to `path` changes our settings, our records or our hooks.
pub(super) fn touches_the_hooks(path: &str, edit: &ProposedEdit) -> bool {
    // The file systems of macOS and Windows ignore letter case.
    let path = path.to_lowercase();
    if [FILE_NAME, GUARDIAN_FILE].contains(&path.as_str())
        || IN_GIT.iter().any(|start| path.starts_with(start))
    {
        return true;
    }
    // A hook manager's file is the user's to edit, but for our call in it.
    let calls_us = |text: &str| {
        text.lines().any(|line| line.contains(" hook git commit-msg") && !line.trim_start().starts_with('#'))
    };
    if (path.starts_with(".husky/") || path.contains("lefthook")) && calls_us(&edit.before) {
        return !edit.after.as_deref().is_some_and(calls_us);
    }
    let is_settings = Agent::ALL.iter().any(|agent| agent.settings_file() == path.replace(".local", ""));
    let parse = |text: &str| parse_settings(text).unwrap_or_default();
    is_settings && {
        let (before, after) = (parse(&edit.before), parse(edit.after.as_deref().unwrap_or_default()));
        let switches_off = after["disableAllHooks"] == true && before["disableAllHooks"] != true;
        switches_off || our_hooks(&before).any(|hook| !our_hooks(&after).any(|kept| kept == hook))
    }
}

/// Each group of handlers that calls us, with its event.
fn our_hooks(settings: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    let groups =
        events.flat_map(|(event, groups)| groups.as_array().into_iter().flatten().map(move |it| (event, it)));
    groups.filter(|(_, group)| is_our_command(&group.to_string()))
}
