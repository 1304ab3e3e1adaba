//! Accounts for changes that did not ask the hook: it watches the tests before each shell command,
//! and afterwards judges what the command did.

use anyhow::Result;

use super::assess::{Assessment, FileTexts};
use super::copies;
use super::journal::{Entry, Kind};
use super::outcome::Outcome;
use super::reach::View;
use super::rebased::has_conflict;
use super::snapshot::Progress;
use super::workspace::Workspace;
use crate::code::Role;

/// A command should not wait for more test files than this.
const WATCHED: usize = 8;

/// Who may have changed files since a hook last looked.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Agent,
    User,
}

/// The latest entry with a snapshot, and what has changed since.
struct Unseen {
    at: usize,
    progress: Progress,
}

impl Workspace<'_> {
    /// Runs the tests that are new or were failing, and those of the `sources` that are about to be written.
    pub(super) fn watch(&self, sources: &[String]) -> Result<()> {
        let entries = self.journal.recent()?;
        let last = entries.iter().rfind(|entry| entry.kind == Kind::Look && entry.run.is_some());
        let snapshot = self.snapshot()?;
        let is_seen = |it: &Entry| it.kind == Kind::Look && it.snapshot.as_ref() == Some(&snapshot);
        if sources.is_empty() && entries.last().is_some_and(is_seen) {
            return Ok(());
        }
        let mut files = self.catch_up(Author::Agent)?;
        files.extend(last.and_then(|entry| self.outcome_of(entry)).iter().flat_map(Outcome::failing_files));
        files.extend(
            self.kept_tests()?.into_iter().filter(|kept| kept.is_waiting()).map(|kept| kept.test.file),
        );
        // Once a change that came too early is taken out, the tests that were written for it fail.
        if self.present_work()?.iter().any(|entry| entry.kind == Kind::Unchecked)
            && let Some(beginning) = self.beginning()?
        {
            files.extend(self.changed_tests(&self.since(&beginning)?));
        }
        for source in sources {
            let text = self.text(source);
            let view = View::of(self, &FileTexts { path: source, before: &text, after: &text })?;
            files.extend([view.changed_tests()?, view.older_tests()?].concat());
        }
        files.retain(|file| self.root.join(file).is_file());
        files.sort();
        files.dedup();
        files.truncate(WATCHED);
        // Tests that cannot run show no red, and are no reason to hold up a command.
        let outcome = self.glance_at_tests(&files, sources).unwrap_or_default();
        self.note_passes(&outcome)?;
        let run = Some(self.copies.keep(&serde_json::to_string(&outcome)?)?);
        self.journal.record(Entry { run, snapshot: Some(snapshot), ..Entry::new(Kind::Look, "") })
    }

    /// Records each change to a source that the journal does not hold yet. Gives the changed test files.
    pub(super) fn catch_up(&self, author: Author) -> Result<Vec<String>> {
        let entries = self.journal.recent()?;
        let Some(unseen) = self.unseen(&entries)? else { return Ok(Vec::new()) };
        let later = &entries[unseen.at + 1..];
        let mut changes = Vec::new();
        for file in unseen.progress.sources() {
            let now = Some(copies::id(&file.after));
            match later.iter().rfind(|entry| entry.path == file.path && entry.before.is_some()) {
                None => changes.push((file, file.before.clone())),
                // An edit that was allowed can still fail, or be declined by the user.
                Some(edit) if edit.after == now || edit.before == now => {}
                Some(edit @ Entry { after: None, .. }) => {
                    self.journal
                        .record(Entry { after: Some(self.copies.keep(&file.after)?), ..edit.clone() })?;
                }
                Some(Entry { after: Some(id), .. }) => {
                    changes.push((file, self.copies.get(id).unwrap_or_default()))
                }
            }
        }
        let versions: Vec<FileTexts> = changes
            .iter()
            .map(|(file, before)| FileTexts { path: &file.path, before, after: &file.after })
            .collect();
        // The tests stood so when the command began only if nothing was edited in between.
        let is_unedited = later.iter().all(|entry| entry.before.is_none());
        let outcome = self.outcome_of(&entries[unseen.at]).filter(|_| is_unedited).unwrap_or_default();
        for (version, assessment) in versions.iter().zip(self.assess(&versions)?) {
            if self.is_changed(version.path) && self.note_if_rebased(version.path, version.after)? {
                continue;
            }
            let is_users = author == Author::User && self.is_changed(version.path);
            let entry = match self.judge(version, assessment, &outcome)? {
                entry if entry.kind == Kind::Unchecked && is_users => Entry::new(Kind::ByUser, version.path),
                entry => entry,
            };
            self.record_edit(entry, version.before, Some(version.after))?;
        }
        Ok(self.changed_tests(&unseen.progress))
    }

    fn changed_tests(&self, progress: &Progress) -> Vec<String> {
        let tests = progress.files.iter().filter(|file| {
            file.role == Role::Test
                || (file.role == Role::Source && self.touches_tests(&file.version(), file.role))
        });
        tests.map(|file| file.path.clone()).collect()
    }

    fn unseen(&self, entries: &[Entry]) -> Result<Option<Unseen>> {
        let Some(at) = entries.iter().rposition(|entry| entry.snapshot.is_some()) else { return Ok(None) };
        // An unfinished merge fills the tree with other people's work.
        let then = self.snapshot_of(&entries[at]).filter(|_| self.repo.merging().is_none());
        then.map(|then| Ok(Unseen { at, progress: self.since(&then)? })).transpose()
    }

    fn judge(&self, source: &FileTexts, assessment: Assessment, earlier: &Outcome) -> Result<Entry> {
        let entry = |kind| Entry::new(kind, source.path);
        Ok(match assessment {
            Assessment::Harmless => entry(Kind::Tidy),
            Assessment::Bypass(reason) => entry(Kind::Bypass).because(&reason),
            _ if has_conflict(source.before) => entry(Kind::Tidy),
            _ if self.refactoring()?.is_some() => entry(Kind::Restructured),
            _ => match self.reds(earlier, &View::of(self, source)?)?.tests {
                reds if !reds.is_empty() => entry(Kind::Red).under(reds),
                _ if assessment == Assessment::Doubtful => entry(Kind::Tidy),
                _ => entry(Kind::Unchecked),
            },
        })
    }

    fn outcome_of(&self, entry: &Entry) -> Option<Outcome> {
        serde_json::from_str(&self.copies.get(entry.run.as_ref()?)?).ok()
    }
}
