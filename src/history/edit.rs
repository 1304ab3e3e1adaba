//! What one commit did to one file, and whether a later commit changed those very lines.

use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::{Bytes, Hunk, Id, Repo, changed_lines};

pub struct FileEdit {
    before: Bytes,
    after: Bytes,
    hunks: Vec<Hunk>,
    /// Hashes of the lines that it wrote.
    written: FxHashSet<u64>,
    touched: Vec<Touch>,
}

/// Old lines, each as its place and its hash: one that was replaced, or the two round an insertion.
type Touch = Vec<(usize, u64)>;

impl Repo {
    /// Against the first parent. A version that the clone lacks counts as empty.
    pub fn file_edit(&self, commit: Id, path: &str) -> Result<FileEdit> {
        let commit = self.commit(commit)?;
        let read = |tree: Option<Id>| -> Result<Bytes> {
            let id = tree.map(|tree| self.file_id(tree, path)).transpose()?.flatten();
            Ok(id.map(|id| self.blob(id)).transpose()?.and_then(|blob| blob.shared()).unwrap_or_default())
        };
        Ok(FileEdit::new(read(self.parent_tree(&commit)?)?, read(Some(commit.tree))?))
    }
}

/// The lines of `range` that hold a word, each as its place and its hash. A lone bracket belongs to nobody.
fn lines(text: &[u8], range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let placed = text[range.clone()].split_inclusive(|byte| *byte == b'\n').scan(range.start, |at, line| {
        *at += line.len();
        Some((*at - line.len(), line))
    });
    placed
        .filter(|(_, line)| line.iter().any(u8::is_ascii_alphanumeric))
        .map(|(at, line)| (at, xxh3_64(line)))
}

fn touched(text: &[u8], hunks: &[Hunk]) -> Vec<Touch> {
    /// How many bytes above an insertion to look for a line with a word.
    const NEAR: usize = 400;
    let mut touched = Vec::new();
    for Hunk { old, .. } in hunks {
        if old.is_empty() {
            let above = lines(text, old.start.saturating_sub(NEAR)..old.start).last();
            let below = lines(text, old.start..text.len()).next();
            touched.extend(above.zip(below).map(|(above, below)| vec![above, below]));
        }
        touched.extend(lines(text, old.clone()).map(|line| vec![line]));
    }
    touched
}

impl FileEdit {
    fn new(before: Bytes, after: Bytes) -> Self {
        let hunks = changed_lines(&before, &after);
        let written =
            hunks.iter().flat_map(|hunk| lines(&after, hunk.new.clone())).map(|(_, hash)| hash).collect();
        Self { touched: touched(&before, &hunks), before, after, hunks, written }
    }

    /// Whether it replaces a line that `earlier` wrote, or adds one between two of them.
    pub fn changes_lines_of(&self, earlier: &Self) -> bool {
        let has_its_text = |touch: &&Touch| touch.iter().all(|(_, hash)| earlier.written.contains(hash));
        let touched: Vec<&Touch> = self.touched.iter().filter(has_its_text).collect();
        if touched.is_empty() {
            return false;
        }
        // The same text may stand elsewhere in the file, so follow each line back to where it was.
        let since = changed_lines(&earlier.after, &self.before);
        let was_written = |at: usize| {
            let last = since[..since.partition_point(|hunk| hunk.new.start <= at)].last();
            let then = last.map_or(Some(at), |hunk| Some(hunk.old.end + at.checked_sub(hunk.new.end)?));
            then.is_some_and(|then| earlier.hunks.iter().any(|hunk| hunk.new.contains(&then)))
        };
        touched.iter().any(|set| set.iter().all(|(at, _)| was_written(*at)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a line.
    fn edit(before: &str, after: &str) -> FileEdit {
        let text = |words: &str| {
            Bytes::new(words.split(' ').flat_map(|word| [word, "\n"]).collect::<String>().into())
        };
        FileEdit::new(text(before), text(after))
    }

    #[test]
    fn only_the_lines_that_an_edit_wrote_are_its_own() {
        let earlier = edit("a ret b z", "a ret b c ret d } z");
        for (before, after, changes) in [
            ("a ret b c ret d } z", "a ret b c other d } z", true),
            ("top a ret b c ret d } z", "top a ret b c guard ret d } z", true),
            ("a ret b c ret d } z", "a ret b ret d } z", true),
            ("a ret b c ret d } z", "a other b c ret d } z", false),
            ("a ret b c ret d } z", "a ret b c ret d } more z", false),
            ("a ret b c ret d } z", "a ret b c ret d ); z", false),
            ("a ret b c redone d } z", "a ret b c other d } z", false),
        ] {
            assert_eq!(edit(before, after).changes_lines_of(&earlier), changes, "{before} to {after}");
        }
    }
}
