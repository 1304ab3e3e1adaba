//! Holds the red-green-refactor loop while work is done: hooks for coding agents and for git.
//!
//! Each event is a new process, so all that the hooks know is in the `journal`. It holds every
//! change to a source from one text to the next (`trail`), and the tests that allowed it (`kept`).

mod after_edit;
mod assess;
mod background;
mod before_command;
mod before_edit;
pub mod bypasses;
mod cases;
pub mod commit;
mod conversation;
mod copies;
mod edit;
mod halfway;
mod implicit;
mod journal;
mod kept;
mod outcome;
mod outside;
mod patch;
mod payload;
mod protect;
mod reach;
mod rebased;
mod red;
mod related;
mod reply;
mod runs;
mod same_test;
mod shell;
mod snapshot;
mod steps;
mod stop;
mod tampering;
mod trail;
mod workspace;

use std::path::Path;

use anyhow::Result;

pub use edit::resolve;
pub use journal::{SAMPLE_SESSION, Speaker};
pub use payload::{Agent, Payload, is_from_copilot};
pub use protect::{GUARDIAN_FILE, is_our_command, parse_settings};
pub use reply::{BLOCKED, Decision, Reply};
pub use steps::DeclaredStep;
pub use workspace::Workspace;

use crate::history::Repo;
use payload::Event;

impl Payload {
    /// The working trees that the event is about. An edit's own path says more than `cwd`.
    pub fn repositories(&self) -> Vec<Repo> {
        let paths: Vec<&Path> = match &self.event {
            Event::BeforeEdit(edits) => edits.iter().map(|edit| edit.path.as_path()).collect(),
            Event::AfterEdit(paths) => paths.iter().map(|path| path.as_path()).collect(),
            Event::SessionStart | Event::Prompt | Event::BeforeCommand(_) | Event::Stop(_) => vec![&self.cwd],
            Event::Other => Vec::new(),
        };
        let is_work_folder = |it: &&Path| it.is_dir() && !it.iter().any(|part| part == ".git");
        let mut folders: Vec<&Path> =
            paths.iter().filter_map(|path| path.ancestors().find(is_work_folder)).collect();
        folders.sort();
        folders.dedup();
        let mut repos: Vec<Repo> =
            folders.into_iter().flat_map(Repo::open).filter(|it| it.workdir().is_some()).collect();
        repos.dedup_by(|a, b| a.git_dir() == b.git_dir());
        repos
    }
}

impl Workspace<'_> {
    pub fn answer(&self, payload: &Payload) -> Result<Decision> {
        match &payload.event {
            Event::SessionStart => self.begin().map(|()| Decision::NoObjection),
            Event::Prompt => self.take_prompt().map(|()| Decision::NoObjection),
            Event::BeforeEdit(edits) => before_edit::decide(self, edits),
            Event::AfterEdit(paths) => after_edit::decide(self, paths),
            Event::BeforeCommand(command) => before_command::decide(self, command, &payload.cwd),
            Event::Stop(stop) => stop::decide(self, stop),
            Event::Other => Ok(Decision::NoObjection),
        }
    }
}
