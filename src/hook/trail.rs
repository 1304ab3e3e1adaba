//! Follows a source file from edit to edit, to know how each piece of its new behaviour came about.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::assess::FileTexts;
use super::copies;
use super::journal::{Entry, Kind};
use super::workspace::Workspace;

/// Places in the journal, oldest first.
pub type Trail = Vec<usize>;

/// Each text of a file that allowed edits lead to, and the latest of them.
struct ReachedTexts {
    trails: FxHashMap<String, Trail>,
    latest: String,
}

impl ReachedTexts {
    fn from(entries: &[Entry], path: &str, start: &str) -> Self {
        let start = copies::id(start);
        let mut reached =
            Self { trails: [(start.clone(), Vec::new())].into_iter().collect(), latest: start.clone() };
        // Work that was moved onto this text began on another.
        for entry in entries.iter().rev().filter(|it| it.path == path && it.kind == Kind::Rebased) {
            let is_start = entry.after.as_ref().is_some_and(|it| reached.trails.contains_key(it));
            reached.trails.extend(entry.before.clone().filter(|_| is_start).map(|it| (it, Vec::new())));
        }
        let is_allowed = |it: &Entry| it.path == path && ![Kind::Unchecked, Kind::Rebased].contains(&it.kind);
        let edits = entries.iter().enumerate().filter(|(_, it)| is_allowed(it));
        for (at, entry) in edits {
            let Some((before, after)) = entry.before.as_ref().zip(entry.after.as_ref()) else { continue };
            let Some(trail) = reached.trails.get(before) else { continue };
            // Going back to an earlier text undoes the edits between, unless a red asks for it again.
            if *after != start && (entry.kind == Kind::Red || !reached.trails.contains_key(after)) {
                reached.trails.insert(after.clone(), [&trail[..], &[at]].concat());
            }
            reached.latest.clone_from(after);
        }
        reached
    }
}

impl Workspace<'_> {
    /// The allowed edits that lead from `file.before` to `file.after`; none if behaviour came another way.
    pub(super) fn trail(&self, file: &FileTexts) -> Result<Option<Trail>> {
        let mut reached = ReachedTexts::from(&self.journal.recent()?, file.path, file.before);
        let exact = reached.trails.remove(&copies::id(file.after));
        Ok(exact.or_else(|| {
            self.harmless_since(&reached, file).and_then(|_| reached.trails.remove(&reached.latest))
        }))
    }

    /// Whether `file.after` is the very text that allowed edits once made of `file.before`.
    pub(super) fn was_reached(&self, file: &FileTexts) -> Result<bool> {
        let reached = ReachedTexts::from(&self.journal.recent()?, file.path, file.before);
        Ok(reached.trails.contains_key(&copies::id(file.after)))
    }

    /// Keeps the trail from the last commit whole, if someone has tidied the file while no hook looked.
    pub(super) fn bridge(&self, path: &str, text: &str) -> Result<()> {
        let file = FileTexts { path, before: &self.committed_text(path)?, after: text };
        let reached = ReachedTexts::from(&self.journal.recent()?, path, file.before);
        if !reached.trails.contains_key(&copies::id(text))
            && let Some(latest) = self.harmless_since(&reached, &file)
        {
            self.record_edit(Entry::new(Kind::Tidy, path), &latest, Some(text))?;
        }
        Ok(())
    }

    /// `after` is none if the edit's exact result will be known only once it is made.
    pub(super) fn record_edit(&self, entry: Entry, before: &str, after: Option<&str>) -> Result<()> {
        let (before, after) = (self.copies.keep(before)?, after.map(|it| self.copies.keep(it)).transpose()?);
        self.journal.record(Entry { before: Some(before), after, ..entry })
    }

    /// The latest text that was reached, if `file.after` behaves like it.
    fn harmless_since(&self, reached: &ReachedTexts, file: &FileTexts) -> Option<String> {
        let is_start = reached.latest == copies::id(file.before);
        let latest = if is_start { file.before.to_owned() } else { self.copies.get(&reached.latest)? };
        (!self.changes_behaviour(&FileTexts { before: &latest, ..*file })).then_some(latest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trail(edits: &[(Kind, &str, &str)], to: &str) -> Option<Trail> {
        let entry = |&(kind, before, after): &(Kind, &str, &str)| Entry {
            before: Some(copies::id(before)),
            after: Some(copies::id(after)),
            ..Entry::new(kind, "a.py")
        };
        ReachedTexts::from(&edits.iter().map(entry).collect::<Vec<_>>(), "a.py", "a")
            .trails
            .remove(&copies::id(to))
    }

    #[test]
    fn an_unchecked_edit_breaks_the_trail_until_it_is_undone() {
        let edits = [
            (Kind::Red, "a", "b"),
            (Kind::Unchecked, "b", "c"),
            (Kind::Red, "c", "d"),
            (Kind::Red, "b", "e"),
        ];
        assert_eq!(
            ["b", "c", "d", "e"].map(|to| trail(&edits, to)),
            [Some(vec![0]), None, None, Some(vec![0, 3])]
        );
    }

    #[test]
    fn a_bypass_that_is_taken_back_leaves_no_mark() {
        let edits =
            [(Kind::Red, "a", "b"), (Kind::Bypass, "b", "c"), (Kind::Tidy, "c", "b"), (Kind::Tidy, "b", "a")];
        assert_eq!(["a", "b"].map(|to| trail(&edits, to)), [Some(vec![]), Some(vec![0])]);
    }
}
