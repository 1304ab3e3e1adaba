//! Reads what Claude Code, Codex, Cursor and Copilot CLI send to a hook. Every field is optional.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::background::Task;
use super::edit::{ProposedEdit, Replacement};
use super::journal::Speaker;
use super::{patch, shell};

/// Subagents that cannot edit, and so could fix nothing. Claude Code's internal ones have no name.
const READERS: [&str; 4] = ["", "Explore", "Plan", "test-guardian"];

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
    /// Copilot CLI runs the hooks that were installed for Claude Code, and reads their answers in its own way.
    pub is_copilot: bool,
    pub event_name: String,
    pub speaker: Speaker,
    pub cwd: PathBuf,
    pub event: Event,
}

#[derive(Debug, PartialEq)]
pub enum Event {
    SessionStart,
    Prompt,
    BeforeEdit(Vec<ProposedEdit>),
    AfterEdit(Vec<PathBuf>),
    BeforeCommand(String),
    Stop(Stop),
    Other,
}

#[derive(Debug, PartialEq)]
pub struct Stop {
    pub last_message: String,
    pub is_subagent: bool,
    /// The agent only reads or plans, and so ends no work.
    pub only_reads: bool,
    pub running: Vec<Task>,
}

impl Payload {
    pub fn read(caller: Agent, input: &str, default_cwd: &Path) -> Result<Self> {
        let json = parse(input)
            .context("the hook's input is not JSON; an agent sends one event on standard input")?;
        let event_name = text(&json["hook_event_name"]);
        ensure!(!event_name.is_empty(), "the hook's input has no `hook_event_name`");
        let mut places = [&json["cwd"], &json["workspace_roots"][0]].into_iter().map(text);
        let cwd = default_cwd.join(places.find(|place| !place.is_empty()).unwrap_or_default());
        let session = first_text(&json, &["conversation_id", "session_id"]).unwrap_or("unnamed").into();
        let speaker = Speaker { session, agent: text(&json["agent_id"]).into() };
        // Cursor also runs the hooks that were installed for Claude Code.
        let agent = if json["cursor_version"].is_string() { Agent::Cursor } else { caller };
        let event = event(event_name, &json, &cwd)?;
        Ok(Self { agent, is_copilot: is_copilots(&json), event_name: event_name.into(), speaker, cwd, event })
    }
}

/// Whether Copilot CLI sent `input`, even if it cannot be understood.
pub fn is_from_copilot(input: &str) -> bool {
    parse(input).is_ok_and(|json| is_copilots(&json))
}

fn is_copilots(json: &Value) -> bool {
    let has_its_fields =
        ["file_text", "old_str", "new_str"].iter().any(|key| json["tool_input"].get(key).is_some());
    has_its_fields
        || (json.get("timestamp").is_some()
            && json.get("permission_mode").is_none()
            && json.get("cursor_version").is_none())
}

fn parse(input: &str) -> serde_json::Result<Value> {
    serde_json::from_str(input.trim_start_matches('\u{feff}'))
}

fn event(name: &str, json: &Value, cwd: &Path) -> Result<Event> {
    let is_planning = json["permission_mode"] == "plan";
    Ok(match name.to_ascii_lowercase().as_str() {
        "sessionstart" => Event::SessionStart,
        // Claude Code wakes the agent with this when work in the background has ended.
        "userpromptsubmit" if text(&json["prompt"]).starts_with("<task-notification") => Event::Other,
        "userpromptsubmit" | "beforesubmitprompt" => Event::Prompt,
        "pretooluse" => match (edits(json, cwd)?, command(json)) {
            (edits, _) if !edits.is_empty() => Event::BeforeEdit(edits),
            (_, Some(command)) if !is_planning => Event::BeforeCommand(command.into()),
            _ => Event::Other,
        },
        "posttooluse" => Event::AfterEdit(edited_paths(json, cwd)),
        "posttoolbatch" => Event::AfterEdit(
            items(&json["tool_calls"]).iter().flat_map(|call| edited_paths(call, cwd)).collect(),
        ),
        "afterfileedit" => Event::AfterEdit(path_in(json, cwd).into_iter().collect()),
        name @ ("stop" | "subagentstop") if !matches!(text(&json["status"]), "aborted" | "error") => {
            let is_subagent = name == "subagentstop";
            let is_reader =
                is_subagent && json["agent_type"].as_str().is_some_and(|it| READERS.contains(&it));
            // A subagent is given its parent's list, in which it may stand itself.
            let tasks = items(&json["background_tasks"]).iter().filter(|_| !is_subagent);
            Event::Stop(Stop {
                last_message: text(&json["last_assistant_message"]).into(),
                is_subagent,
                only_reads: is_planning || is_reader,
                running: tasks.filter_map(running_task).collect(),
            })
        }
        _ => Event::Other,
    })
}

fn running_task(task: &Value) -> Option<Task> {
    let is_command = matches!(text(&task["type"]), "shell" | "monitor");
    let command = is_command.then(|| text(&task["command"]).into());
    let has_ended = matches!(text(&task["status"]), "completed" | "failed" | "killed");
    (!has_ended).then(|| Task { id: text(&task["id"]).into(), command })
}

fn is_file_tool(call: &Value) -> bool {
    let tools = ["write", "create", "edit", "multiedit", "notebookedit", "strreplace", "delete"];
    tools.contains(&text(&call["tool_name"]).to_lowercase().as_str())
}

/// What a shell tool is to run: a text, or the last word of a call such as `bash -c TEXT`.
fn command(call: &Value) -> Option<&str> {
    let command = &call["tool_input"]["command"];
    command.as_str().or_else(|| items(command).last()?.as_str())
}

/// What a call's patch would do, whether it comes through the patch tool or inside a shell command.
fn patch_edits(call: &Value, cwd: &Path) -> Option<Vec<ProposedEdit>> {
    let input = &call["tool_input"];
    let places = [&input["command"], &input["input"], &input["patch"], input];
    let words = items(&input["command"]).iter().chain(places).map(text);
    let applies = call["tool_name"] == "apply_patch"
        || is_file_tool(call)
        || words.clone().any(|word| word.contains("apply_patch") || word.contains("applypatch"));
    let (word, start) = words.filter(|_| applies).find_map(|word| Some((word, word.find(patch::BEGIN)?)))?;
    Some(patch::edits(
        &word[start..],
        &shell::folder_after(&word[..start], &cwd.join(text(&input["workdir"]))),
    ))
}

fn edits(call: &Value, cwd: &Path) -> Result<Vec<ProposedEdit>> {
    let tool = text(&call["tool_name"]);
    ensure!(!tool.is_empty(), "the hook's input has no `tool_name`");
    if let Some(edits) = patch_edits(call, cwd) {
        return Ok(edits);
    }
    ensure!(tool != "apply_patch", "the `apply_patch` call holds no patch");
    if !is_file_tool(call) {
        return Ok(Vec::new());
    }
    let input = &call["tool_input"];
    let path = path_in(input, cwd).with_context(|| format!("the `{tool}` call names no file"))?;
    let content = first_text(input, &["content", "contents", "file_text", "new_source"]);
    if content.is_some() || matches!(tool, "Delete" | "NotebookEdit") {
        return Ok(vec![ProposedEdit::write(path, content)]);
    }
    let steps = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let steps: Option<Vec<Replacement>> = steps.iter().map(replacement).collect();
    let steps = steps.with_context(|| format!("the `{tool}` call has neither `content` nor `new_string`"))?;
    Ok(vec![ProposedEdit::replace(path, &steps)])
}

fn replacement(step: &Value) -> Option<Replacement<'_>> {
    let old = first_text(step, &["old_string", "old_str"]);
    // Copilot CLI leaves the new text out when there is none.
    let new = first_text(step, &["new_string", "new_str"]).or(step.get("old_str").map(|_| ""))?;
    Some(Replacement { old: old.unwrap_or_default(), new, all: step["replace_all"] == true })
}

fn edited_paths(call: &Value, cwd: &Path) -> Vec<PathBuf> {
    match patch_edits(call, cwd) {
        Some(edits) => edits.into_iter().map(|edit| edit.path).collect(),
        None => path_in(&call["tool_input"], cwd).filter(|_| is_file_tool(call)).into_iter().collect(),
    }
}

fn path_in(input: &Value, cwd: &Path) -> Option<PathBuf> {
    let mut paths = ["file_path", "notebook_path", "path"].iter().map(|key| text(&input[key]));
    paths.find(|path| !path.is_empty()).map(|path| cwd.join(path))
}

fn first_text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| object[key].as_str())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
