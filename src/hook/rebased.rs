//! Knows uncommitted work again after it was stashed, and put back on other commits.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::assess::FileTexts;
use super::journal::{Entry, Kind};
use super::workspace::Workspace;
use crate::history::changed_lines;

/// The work is looked for in this many of the latest snapshots.
const SEARCHED: usize = 20;

/// Whether git has left the two sides of a conflict in `text`. No test can run until that is resolved.
pub fn has_conflict(text: &str) -> bool {
    ["<<<<<<< ", ">>>>>>> "].iter().all(|mark| text.lines().any(|line| line.starts_with(mark)))
}

impl Workspace<'_> {
    /// If `now` is earlier work on the file, laid on its present commit, records that it is the same work.
    pub(super) fn note_if_rebased(&self, path: &str, now: &str) -> Result<bool> {
        let (entries, mut seen) = (self.journal.recent()?, FxHashSet::default());
        let latest = entries.iter().rev().filter(|it| it.snapshot.is_some() && seen.insert(&it.snapshot));
        for then in latest.take(SEARCHED).filter_map(|entry| self.snapshot_of(entry)) {
            let work =
                then.copy_of(path).filter(|_| then.head != self.head).and_then(|id| self.copies.get(id));
            let Some(work) = work else { continue };
            let (old_base, base) = (self.text_in(then.head, path)?, self.committed_text(path)?);
            let is_same = patch(&FileTexts { path, before: &old_base, after: &work })
                == patch(&FileTexts { path, before: &base, after: now });
            // Work that was committed since is not what git has put back.
            if old_base != base && work != base && (is_same || has_conflict(now)) {
                self.record_edit(Entry::new(Kind::Rebased, path), &old_base, Some(&base))?;
                self.record_edit(Entry::new(Kind::Tidy, path), &work, Some(now))?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What is removed and added, wherever in the file.
fn patch<'a>(file: &FileTexts<'a>) -> Vec<(&'a str, &'a str)> {
    let hunks = changed_lines(file.before.as_bytes(), file.after.as_bytes());
    hunks.into_iter().map(|hunk| (file.before[hunk.old].trim(), file.after[hunk.new].trim())).collect()
}
