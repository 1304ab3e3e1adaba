//! Puts a hook's decision into the form that each agent understands.

use serde_json::{Value, json};

use super::payload::{Agent, Event, Payload};

/// The status that every agent reads as "refused". Nothing but a deliberate block may use it.
pub const BLOCKED: u8 = 2;
/// Agents cut or hide longer text.
const LONGEST: usize = 6000;

#[derive(Debug, PartialEq)]
pub enum Decision {
    NoObjection,
    Block(String),
    TellAgent(String),
    TellUser(String),
}

#[derive(Debug, Default)]
pub struct Reply {
    pub status: u8,
    pub stdout: Option<Value>,
    pub stderr: String,
}

impl Reply {
    pub fn new(payload: &Payload, decision: Decision) -> Self {
        let is_edit = matches!(payload.event, Event::BeforeEdit(_) | Event::BeforeCommand(_));
        let stdout = match (payload.agent, decision) {
            (_, Decision::Block(reason)) if payload.is_copilot => {
                return Self::block_copilot(is_edit, shortened(reason));
            }
            (Agent::Cursor, _) if payload.event == Event::Prompt => Some(json!({"continue": true})),
            (agent, Decision::Block(reason)) => return Self::block(agent, is_edit, shortened(reason)),
            // Cursor has no silent answer to an edit. For the others "allow" would be an approval.
            (Agent::Cursor, _) if matches!(payload.event, Event::BeforeEdit(_)) => {
                Some(json!({"permission": "allow"}))
            }
            (Agent::Cursor, Decision::TellAgent(text)) => {
                Some(json!({"additional_context": shortened(text)}))
            }
            (Agent::Cursor, _) => Some(json!({})),
            (_, Decision::TellAgent(text)) => Some(json!({"hookSpecificOutput": {
                "hookEventName": payload.event_name,
                "additionalContext": shortened(text),
            }})),
            (_, Decision::TellUser(text)) => Some(json!({"systemMessage": shortened(text)})),
            (_, Decision::NoObjection) => None,
        };
        Self { stdout, ..Self::default() }
    }

    /// It reads the reason from standard output alone, and at a stop only with status 0.
    fn block_copilot(is_edit: bool, reason: String) -> Self {
        match is_edit {
            true => {
                let stdout = json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
                Self { status: BLOCKED, stdout: Some(stdout), stderr: reason }
            }
            false => Self { stdout: Some(json!({"decision": "block", "reason": reason})), ..Self::default() },
        }
    }

    fn block(agent: Agent, is_edit: bool, reason: String) -> Self {
        let stdout = match (agent, is_edit) {
            (Agent::Claude, _) => None,
            (Agent::Codex, true) => Some(json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }})),
            (Agent::Codex, false) => Some(json!({"decision": "block", "reason": reason})),
            (Agent::Cursor, true) => {
                Some(json!({"permission": "deny", "user_message": reason, "agent_message": reason}))
            }
            (Agent::Cursor, false) => {
                return Self { stdout: Some(json!({"followup_message": reason})), ..Self::default() };
            }
        };
        // Codex on Windows loses the reason that comes with the blocking status.
        let status = if cfg!(windows) && agent == Agent::Codex { 0 } else { BLOCKED };
        Self { status, stdout, stderr: reason }
    }
}

/// Keeps the start, which says what is wrong, and the end, which says what to do.
fn shortened(text: String) -> String {
    if text.len() <= LONGEST {
        return text;
    }
    let (head, tail) =
        (text.floor_char_boundary(LONGEST / 3), text.ceil_char_boundary(text.len() - LONGEST * 2 / 3));
    format!("{}\n…\n{}", &text[..head], &text[tail..])
}
