//! Merges our hooks into an agent's JSON settings, and takes them out again.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use crate::hook::{Agent, is_our_command};

/// Seconds that an agent waits for a hook. Longer than a hook waits for the tests.
const TIMEOUT: u32 = 600;

/// The agent's names for the events that we answer.
pub struct Events {
    pub before: &'static str,
    pub after: &'static str,
    pub stops: &'static [&'static str],
    pub edit_tools: &'static str,
}

pub fn events(agent: Agent) -> Events {
    let claude = Events {
        before: "PreToolUse",
        after: "PostToolUse",
        stops: &["Stop", "SubagentStop"],
        edit_tools: "Write|Edit|MultiEdit|NotebookEdit",
    };
    match agent {
        Agent::Claude => claude,
        // A patch can also come inside a shell command.
        Agent::Codex => Events { edit_tools: "apply_patch|Bash", ..claude },
        Agent::Cursor => Events {
            before: "preToolUse",
            after: "postToolUse",
            stops: &["stop"],
            edit_tools: "Write|Delete",
        },
    }
}

pub fn parse(text: &str) -> Result<Map<String, Value>> {
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(Map::new()),
        json => serde_json::from_str(json).context("it is not a JSON object; mend it"),
    }
}

pub fn install(text: &str, agent: Agent, command: &str, after_edit: bool) -> Result<String> {
    let mut settings = parse(text)?;
    if agent == Agent::Cursor {
        settings.entry("version").or_insert(json!(1));
    }
    let hooks =
        settings.entry("hooks").or_insert(json!({})).as_object_mut().context("`hooks` is not an object")?;
    let Events { before, after, stops, edit_tools } = events(agent);
    let on_tools =
        [before].into_iter().chain(after_edit.then_some(after)).map(|event| (event, Some(edit_tools)));
    for (event, matcher) in on_tools.chain(stops.iter().map(|&event| (event, None))) {
        let groups = hooks.entry(event).or_insert(json!([])).as_array_mut();
        let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
        let ours = group(agent, command, matcher);
        if !groups.contains(&ours) {
            remove_ours(groups);
            groups.push(ours);
        }
    }
    write_like(text, settings)
}

/// Empty if nothing of the user's is left.
pub fn uninstall(text: &str) -> Result<String> {
    let mut settings = parse(text)?;
    let Some(hooks) = settings.get_mut("hooks").and_then(Value::as_object_mut) else {
        return Ok(text.into());
    };
    let events = hooks.len();
    hooks.retain(|_, groups| {
        groups.as_array_mut().is_none_or(|groups| !remove_ours(groups) || !groups.is_empty())
    });
    if hooks.is_empty() && events > 0 {
        settings.shift_remove("hooks");
    }
    if settings.keys().all(|key| key == "version") { Ok(String::new()) } else { write_like(text, settings) }
}

/// The command and the matcher of our hook on `event`.
pub fn installed<'a>(settings: &'a Map<String, Value>, event: &str) -> Option<(&'a str, &'a str)> {
    settings.get("hooks")?[event].as_array()?.iter().find_map(|group| {
        let mut handlers = group["hooks"].as_array().into_iter().flatten().chain([group]);
        let command = handlers.find(|handler| is_ours(handler))?["command"].as_str()?;
        Some((command, group["matcher"].as_str().unwrap_or_default()))
    })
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

fn is_ours(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(is_our_command)
}

/// Tells whether there was anything to remove.
fn remove_ours(groups: &mut Vec<Value>) -> bool {
    let before = groups.clone();
    groups.retain_mut(|group| match group.get_mut("hooks").and_then(Value::as_array_mut) {
        Some(handlers) if handlers.iter().any(is_ours) => {
            handlers.retain(|handler| !is_ours(handler));
            !handlers.is_empty()
        }
        _ => !is_ours(group),
    });
    *groups != before
}

/// Keeps the indentation and line ends of `original`, and all of it if nothing changed.
fn write_like(original: &str, settings: Map<String, Value>) -> Result<String> {
    if parse(original)? == settings {
        return Ok(original.into());
    }
    let indents = original.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut bytes = Vec::new();
    settings.serialize(&mut Serializer::with_formatter(
        &mut bytes,
        PrettyFormatter::with_indent(indent.as_bytes()),
    ))?;
    let text = String::from_utf8(bytes)? + "\n";
    Ok(if original.contains("\r\n") { text.replace('\n', "\r\n") } else { text })
}
