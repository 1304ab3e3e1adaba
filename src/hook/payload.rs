//! Reads what Claude Code, Codex and Cursor send to a hook. Every field is optional.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::edit::{Edit, Replacement};
use super::patch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Cursor];

    /// As written after `testfirst hook`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
        }
    }
}

#[derive(Debug)]
pub struct Payload {
    pub agent: Agent,
    pub event_name: String,
    /// The conversation, and the subagent within it.
    pub session: String,
    pub cwd: PathBuf,
    pub event: Event,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    BeforeEdit(Vec<Edit>),
    AfterEdit(Vec<PathBuf>),
    Stop { last_message: String, agent_type: String },
    Other,
}

impl Payload {
    pub fn read(caller: Agent, input: &str, default_cwd: &Path) -> Result<Self> {
        let json: Value = serde_json::from_str(input.trim_start_matches('\u{feff}'))
            .context("the hook's input is not JSON; an agent sends one event on standard input")?;
        let event_name = text(&json["hook_event_name"]);
        ensure!(!event_name.is_empty(), "the hook's input has no `hook_event_name`");
        let mut places = [&json["cwd"], &json["workspace_roots"][0]].into_iter().map(text);
        let cwd = default_cwd.join(places.find(|place| !place.is_empty()).unwrap_or_default());
        let session = ["session_id", "conversation_id", "agent_id"].map(|key| text(&json[key])).concat();
        // Cursor also runs the hooks that were installed for Claude Code.
        let agent = if json["cursor_version"].is_string() { Agent::Cursor } else { caller };
        let event = event(event_name, &json, &cwd)?;
        Ok(Self { agent, event_name: event_name.into(), session, cwd, event })
    }
}

fn event(name: &str, json: &Value, cwd: &Path) -> Result<Event> {
    Ok(match name.to_ascii_lowercase().as_str() {
        "pretooluse" => match edits(json, cwd)? {
            edits if edits.is_empty() => Event::Other,
            edits => Event::BeforeEdit(edits),
        },
        "posttooluse" => Event::AfterEdit(edited_paths(json, cwd)),
        "posttoolbatch" => Event::AfterEdit(
            items(&json["tool_calls"]).iter().flat_map(|call| edited_paths(call, cwd)).collect(),
        ),
        "afterfileedit" => Event::AfterEdit(path_in(json, cwd).into_iter().collect()),
        "stop" | "subagentstop" if !matches!(text(&json["status"]), "aborted" | "error") => Event::Stop {
            last_message: text(&json["last_assistant_message"]).into(),
            agent_type: text(&json["agent_type"]).into(),
        },
        _ => Event::Other,
    })
}

fn is_file_tool(call: &Value) -> bool {
    matches!(
        text(&call["tool_name"]),
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" | "StrReplace" | "Delete"
    )
}

/// The patch that a call applies, whether through the patch tool or inside a shell command.
fn patch_in(call: &Value) -> Option<&str> {
    let input = &call["tool_input"];
    let words = items(&input["command"]).iter().chain([&input["command"], &input["input"], input]).map(text);
    let applies =
        call["tool_name"] == "apply_patch" || words.clone().any(|word| word.contains("apply_patch"));
    words.filter(|_| applies).find(|word| word.contains(patch::BEGIN))
}

fn edits(call: &Value, cwd: &Path) -> Result<Vec<Edit>> {
    let tool = text(&call["tool_name"]);
    ensure!(!tool.is_empty(), "the hook's input has no `tool_name`");
    if !is_file_tool(call) {
        let patch = patch_in(call);
        ensure!(patch.is_some() || tool != "apply_patch", "the `apply_patch` call holds no patch");
        return Ok(patch.map_or(Vec::new(), |patch| patch::edits(patch, cwd)));
    }
    let input = &call["tool_input"];
    let path = path_in(input, cwd).with_context(|| format!("the `{tool}` call names no file"))?;
    let content = ["content", "contents", "new_source"].iter().find_map(|key| input[key].as_str());
    if content.is_some() || matches!(tool, "Delete" | "NotebookEdit") {
        return Ok(vec![Edit::write(path, content)]);
    }
    let steps = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let steps: Option<Vec<Replacement>> = steps.iter().map(replacement).collect();
    let steps = steps.with_context(|| format!("the `{tool}` call has neither `content` nor `new_string`"))?;
    Ok(vec![Edit::replace(path, &steps)])
}

fn replacement(step: &Value) -> Option<Replacement<'_>> {
    let new = step["new_string"].as_str()?;
    Some(Replacement { old: text(&step["old_string"]), new, all: step["replace_all"] == true })
}

fn edited_paths(call: &Value, cwd: &Path) -> Vec<PathBuf> {
    if is_file_tool(call) {
        return path_in(&call["tool_input"], cwd).into_iter().collect();
    }
    let edits = patch_in(call).map_or(Vec::new(), |patch| patch::edits(patch, cwd));
    edits.into_iter().map(|edit| edit.path).collect()
}

fn path_in(input: &Value, cwd: &Path) -> Option<PathBuf> {
    let mut paths = ["file_path", "notebook_path", "path"].iter().map(|key| text(&input[key]));
    paths.find(|path| !path.is_empty()).map(|path| cwd.join(path))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
