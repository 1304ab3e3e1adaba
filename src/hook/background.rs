//! Tells work in the background that an agent waits for from a program that just keeps running.

use anyhow::Result;

use super::journal::{Entry, Kind};
use super::workspace::Workspace;

/// Words of commands that serve or watch until they are ended.
const ENDLESS: &str = "bootrun dev flask gunicorn http-server http.server hypercorn nodemon phx.server preview \
                       runserver serve server spring-boot start storybook tail up uvicorn watch watchall watchexec";

/// Something that was running when the agent stopped.
#[derive(Debug, PartialEq)]
pub struct Task {
    pub id: String,
    /// None for a subagent and other work that ends by itself. Empty if the agent does not say what runs.
    pub command: Option<String>,
}

impl Workspace<'_> {
    /// Whether the agent has only stopped to wait for one of these `tasks`.
    pub(super) fn waits_for(&self, tasks: &[Task]) -> Result<bool> {
        let (entries, mut waits) = (self.journal.recent()?, false);
        let own = || entries.iter().filter(|entry| entry.speaker == self.journal.speaker);
        for Task { id, command } in tasks {
            let Some(command) = command else { return Ok(true) };
            let mut since =
                own().skip_while(|entry| entry.kind != Kind::Wait || entry.reason != *id).peekable();
            let is_new = since.peek().is_none();
            // Had the agent been waiting for it, the user would not have had a turn.
            if !is_endless(command) && !since.any(|entry| matches!(entry.kind, Kind::Prompt | Kind::FollowUp))
            {
                waits = true;
                is_new.then(|| self.journal.record(Entry::new(Kind::Wait, "").because(id))).transpose()?;
            }
        }
        Ok(waits)
    }
}

fn is_endless(command: &str) -> bool {
    let last =
        command.rsplit("&&").next().unwrap_or_default().split('|').next().unwrap_or_default().to_lowercase();
    let mut words = last.split([' ', ':']).map(|word| word.trim_start_matches('-'));
    words.any(|word| ENDLESS.split_whitespace().any(|it| it == word))
        && (!last.contains("test") || last.contains("watch"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn servers_and_watchers_are_endless_and_test_runs_are_not() {
        for command in [
            "cd web && npm run dev",
            "python manage.py runserver 2>&1 | tee log",
            "jest --watchAll",
            "yarn start:dev",
        ] {
            assert!(is_endless(command), "{command}");
        }
        for command in
            ["pytest tests/server", "npm test -- server", "make 2>&1 | tail -5", "cd server && make", ""]
        {
            assert!(!is_endless(command), "{command}");
        }
    }
}
