//! Pairs the files that a commit deletes with those that it adds.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::code::Bag;
use crate::file::file_name;
use crate::history::Bytes;

/// A line that more deleted files than this share says nothing about which one moved.
const MAX_HOLDERS: usize = 8;

fn line_hashes(text: &[u8]) -> Bag {
    let lines = text.lines().map(<[u8]>::trim_ascii).filter(|line| line.len() > 3);
    lines.map(|line| xxhash_rust::xxh3::xxh3_64(line) as u32).collect()
}

/// The deleted files of one commit, indexed by their lines so that matching is linear.
#[derive(Default)]
pub(super) struct Deleted<'a> {
    files: Vec<Option<(&'a str, Bag, Bytes)>>,
    by_line: FxHashMap<u32, Vec<usize>>,
    /// The files not yet taken, under each of their [`names`].
    by_name: FxHashMap<&'a str, BTreeSet<usize>>,
}

pub(super) fn without_ending(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(rest, _)| rest)
}

/// `index` and `cart/index.js`: a name that many files share is told apart by its folder.
fn names(path: &str) -> [&str; 2] {
    let folder_start = path.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash + 1);
    [without_ending(file_name(path)), &path[folder_start..]]
}

impl<'a> Deleted<'a> {
    pub fn add(&mut self, path: &'a str, text: Bytes) {
        let (index, lines) = (self.files.len(), line_hashes(&text));
        lines.iter().for_each(|line| self.by_line.entry(line).or_default().push(index));
        for name in names(path) {
            self.by_name.entry(name).or_default().insert(index);
        }
        self.files.push(Some((path, lines, text)));
    }

    /// The old contents of the deleted file that `text` most resembles, if it is at least half the same.
    pub fn take_original(&mut self, path: &str, text: &[u8]) -> Option<Bytes> {
        let lines = line_hashes(text);
        let rare = lines
            .iter()
            .filter_map(|line| self.by_line.get(&line))
            .filter(|holders| holders.len() <= MAX_HOLDERS);
        let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
        rare.flatten()
            .filter(|index| self.files[**index].is_some())
            .for_each(|index| *votes.entry(*index).or_default() += 1);
        let most_voted =
            votes.into_iter().max_by_key(|&(index, votes)| (votes, index)).map(|(index, _)| index);
        let namesakes = names(path).into_iter().filter_map(|name| self.by_name.get(name));
        let similarity = |index: &usize| {
            let (old_path, old, _) = self.files[*index].as_ref().expect("taken files were left out");
            let bonus = match (file_name(old_path), file_name(path)) {
                (old, new) if old == new => 15,
                // A port to another language keeps few lines.
                (old, new) if without_ending(old) == without_ending(new) => 45,
                _ => 0,
            };
            bonus + 200 * old.shared(&lines).count() / (old.len() + lines.len()).max(1)
        };
        let best = namesakes
            .flat_map(|indexes| indexes.iter().copied().take(MAX_HOLDERS))
            .chain(most_voted)
            .max_by_key(similarity)
            .filter(|best| similarity(best) >= 50)?;
        let (old_path, _, text) = self.files[best].take()?;
        for name in names(old_path) {
            self.by_name.entry(name).or_default().remove(&best);
        }
        Some(text)
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files that are simply gone.
    pub fn remaining(self) -> impl Iterator<Item = (&'a str, Bytes)> {
        self.files.into_iter().flatten().map(|(path, _, text)| (path, text))
    }
}
