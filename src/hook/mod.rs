//! Holds the red-green-refactor loop while work is done: hooks for coding agents and for git.

mod after_edit;
mod assess;
mod before_edit;
pub mod bypasses;
pub mod commit;
mod edit;
mod journal;
mod patch;
mod payload;
mod protect;
mod related;
mod reply;
mod runs;
mod stop;
mod witness;
mod workspace;

use std::path::Path;

use anyhow::Result;

pub use edit::resolve;
pub use journal::SAMPLE_SESSION;
pub use payload::{Agent, Payload};
pub use protect::{GUARDIAN_FILE, is_our_command};
pub use reply::{BLOCKED, Decision, Reply};
pub use stop::pause;
pub use workspace::Workspace;

use crate::history::Repo;
use payload::Event;

impl Payload {
    /// The working trees that the event is about. An edit's own path says more than `cwd`.
    pub fn repositories(&self) -> Vec<Repo> {
        let paths: Vec<&Path> = match &self.event {
            Event::BeforeEdit(edits) => edits.iter().map(|edit| edit.path.as_path()).collect(),
            Event::AfterEdit(paths) => paths.iter().map(|path| path.as_path()).collect(),
            Event::Stop { .. } => vec![&self.cwd],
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
            Event::BeforeEdit(edits) => before_edit::decide(self, edits),
            Event::AfterEdit(paths) => after_edit::decide(self, paths),
            Event::Stop { last_message, agent_type } => stop::decide(self, last_message, agent_type),
            Event::Other => Ok(Decision::NoObjection),
        }
    }
}
