//! Where a conversation's present work began, so that a stop judges that work and no other.

use anyhow::Result;

use super::journal::{Entry, Kind};
use super::outside::Author;
use super::snapshot::Snapshot;
use super::workspace::Workspace;

impl Workspace<'_> {
    /// The tree as it was at the prompt, or at the last stop that ended work.
    pub(super) fn beginning(&self) -> Result<Option<Snapshot>> {
        Ok(self.present_work()?.first().and_then(|entry| self.snapshot_of(entry)))
    }

    /// This conversation's entries since its work began, with those of commands, which know no conversation.
    pub(super) fn present_work(&self) -> Result<Vec<Entry>> {
        let (entries, session) = (self.journal.recent()?, &self.journal.speaker.session);
        let begins =
            |it: &Entry| it.speaker.session == *session && it.kind.begins_work() && it.snapshot.is_some();
        let since = &entries[entries.iter().rposition(begins).unwrap_or(entries.len())..];
        Ok(since.iter().filter(|it| [session, ""].contains(&it.speaker.session.as_str())).cloned().collect())
    }

    /// Marks the beginning, if no earlier event has.
    pub(super) fn begin(&self) -> Result<()> {
        if self.beginning()?.is_some() { Ok(()) } else { self.mark(Entry::new(Kind::Start, "")) }
    }

    /// What the user changed while the agent waited is not the agent's to answer for.
    pub(super) fn take_prompt(&self) -> Result<()> {
        let work = self.present_work()?;
        let is_own = |entry: &&Entry| entry.speaker.session == self.journal.speaker.session;
        if work.iter().filter(is_own).count() <= 1 && work.iter().all(|entry| entry.kind != Kind::Prompt) {
            return self.mark(Entry::new(Kind::Prompt, ""));
        }
        self.catch_up(Author::User)?;
        self.mark(Entry::new(Kind::FollowUp, ""))
    }

    /// Records `entry` with the present state of the working tree.
    pub(super) fn mark(&self, entry: Entry) -> Result<()> {
        self.journal.record(Entry { snapshot: Some(self.snapshot()?), ..entry })
    }
}
