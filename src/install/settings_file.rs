//! Merges our hooks into an agent's JSON settings, and takes them out again. Comments and layout stay.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use serde_json::{Value, json};

use crate::hook::{Agent, is_our_command, parse_settings};

/// Seconds that an agent waits for a hook. Longer than a hook waits for the tests.
const TIMEOUT: u32 = 600;

/// The agent's names for the events that we answer.
pub struct Events {
    pub before: &'static str,
    pub after: &'static str,
    /// Where work begins and ends.
    pub turns: &'static [&'static str],
    pub tools: &'static str,
    pub edit_tools: &'static str,
}

pub fn events(agent: Agent) -> Events {
    let claude = Events {
        before: "PreToolUse",
        after: "PostToolUse",
        turns: &["UserPromptSubmit", "Stop", "SubagentStop"],
        tools: "Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell",
        edit_tools: "Write|Edit|MultiEdit|NotebookEdit",
    };
    match agent {
        Agent::Claude => claude,
        // A patch can also come inside a shell command.
        Agent::Codex => Events { tools: "apply_patch|Bash", edit_tools: "apply_patch|Bash", ..claude },
        // Its shell is left out, since the only answer that lets a command through may also approve it.
        Agent::Cursor => Events {
            before: "preToolUse",
            after: "postToolUse",
            turns: &["beforeSubmitPrompt", "stop"],
            tools: "Write|Delete",
            edit_tools: "Write|Delete",
        },
    }
}

pub fn install(text: &str, agent: Agent, command: &str, after_edit: bool) -> Result<String> {
    edit(text, |root| {
        let settings = root.object_value_or_set();
        if agent == Agent::Cursor && settings.get("version").is_none() {
            settings.append("version", input(&json!(1)));
        }
        let hooks = settings.object_value_or_create("hooks").context("`hooks` is not an object")?;
        let Events { before, after, turns, tools, edit_tools } = events(agent);
        let on_tools =
            [(before, Some(tools))].into_iter().chain(after_edit.then_some((after, Some(edit_tools))));
        for (event, matcher) in on_tools.chain(turns.iter().map(|&event| (event, None))) {
            let groups = hooks
                .array_value_or_create(event)
                .with_context(|| format!("`hooks.{event}` is not a list"))?;
            let ours = group(agent, command, matcher);
            if !groups.elements().iter().any(|group| group.to_serde_value().as_ref() == Some(&ours)) {
                remove_ours(&groups);
                groups.append(input(&ours));
            }
        }
        Ok(())
    })
}

/// Empty if nothing of the user's is left.
pub fn uninstall(text: &str) -> Result<String> {
    let rest = edit(text, |root| {
        let Some(hooks) = root.object_value().and_then(|settings| settings.get("hooks")) else {
            return Ok(());
        };
        let events = || hooks.object_value().map(|events| events.properties()).unwrap_or_default();
        let had_events = !events().is_empty();
        for event in events() {
            if event.array_value().is_some_and(|groups| remove_ours(&groups) && groups.elements().is_empty())
            {
                event.remove();
            }
        }
        if had_events && events().is_empty() {
            hooks.remove();
        }
        Ok(())
    })?;
    let bare: String = rest.split_whitespace().collect();
    Ok(if rest != text && ["{}", r#"{"version":1}"#].contains(&bare.as_str()) { String::new() } else { rest })
}

/// The command and the matcher of our hook on `event`.
pub fn installed<'a>(settings: &'a Value, event: &str) -> Option<(&'a str, &'a str)> {
    settings["hooks"][event].as_array()?.iter().find_map(|group| {
        let mut handlers = group["hooks"].as_array().into_iter().flatten().chain([group]);
        let command =
            handlers.find_map(|handler| handler["command"].as_str().filter(|it| is_our_command(it)))?;
        Some((command, group["matcher"].as_str().unwrap_or_default()))
    })
}

fn edit(text: &str, change: impl FnOnce(&CstRootNode) -> Result<()>) -> Result<String> {
    parse_settings(text)?;
    let json = text.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(json, &Default::default())?;
    change(&root)?;
    Ok(format!("{}{root}", &text[..text.len() - json.len()]))
}

fn group(agent: Agent, command: &str, matcher: Option<&str>) -> Value {
    let mut group = match agent {
        Agent::Cursor => json!({"command": command, "timeout": TIMEOUT}),
        _ => json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}),
    };
    if let (Some(matcher), Some(fields)) = (matcher, group.as_object_mut()) {
        fields.shift_insert(0, "matcher".into(), matcher.into());
    }
    group
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}

/// Tells whether there was anything to remove.
fn remove_ours(groups: &CstArray) -> bool {
    let is_ours = |node: &CstNode| {
        node.to_serde_value().is_some_and(|it| it["command"].as_str().is_some_and(is_our_command))
    };
    let mut doomed = Vec::new();
    for group in groups.elements() {
        let handlers = group
            .as_object()
            .and_then(|it| it.array_value("hooks"))
            .map(|it| it.elements())
            .unwrap_or_default();
        if is_ours(&group) || (!handlers.is_empty() && handlers.iter().all(is_ours)) {
            doomed.push(group);
        } else {
            doomed.extend(handlers.into_iter().filter(is_ours));
        }
    }
    let found = !doomed.is_empty();
    doomed.into_iter().for_each(CstNode::remove);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_line_ends_outlast_installing_and_undoing() {
        for own in [
            "{\n  // Ours.\n  \"model\": \"mine\" /* for now */\n}\n",
            "\u{feff}{\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{ \"hooks\": [] },\r\n\t\t],\r\n\t},\r\n}\r\n",
            "",
        ] {
            let add = |text: &str| install(text, Agent::Claude, "testfirst hook claude", false).unwrap();
            let once = add(own);
            assert!(installed(&parse_settings(&once).unwrap(), "Stop").is_some());
            assert_eq!((add(&once), uninstall(&once).unwrap()), (once, own.into()));
        }
    }
}
