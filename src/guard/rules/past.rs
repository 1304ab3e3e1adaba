//! What the commits just before an edit did that could explain the loss of a test.

use std::cell::OnceCell;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Classifier;
use crate::code::syntax::terms;
use crate::guard::edit::{Edit, Version};
use crate::guard::matching::TestVersion;
use crate::guard::names::topic;
use crate::guard::production::Production;
use crate::guard::surroundings::Surroundings;

/// Of many files that hold a word, only this many are parsed.
const MAX_HOLDERS: usize = 8;

pub struct Past<'e> {
    classifier: &'e Classifier<'e>,
    /// Of the source files that were deleted, and not moved.
    deleted_topics: FxHashSet<String>,
    /// Each edit, with the definitions that it took away.
    edits: Vec<(&'e Edit, OnceCell<FxHashSet<&'e str>>)>,
    /// For a word that a source lost, the edits in which it did.
    lost: FxHashMap<&'e str, Vec<usize>>,
    /// For a word of a changed test file, that file, unless the present edit changes it.
    gained: FxHashMap<&'e str, Vec<&'e Version>>,
}

impl<'e> Past<'e> {
    pub fn of(present: &Edit, surroundings: &'e Surroundings) -> Result<Self> {
        let (deleted_topics, edits, lost, gained) = Default::default();
        let mut past = Self { classifier: surroundings.classifier, deleted_topics, edits, lost, gained };
        surroundings.look_back(|edit| {
            past.add(present, edit);
            None::<()>
        })?;
        Ok(past)
    }

    fn add(&mut self, present: &Edit, edit: &'e Edit) {
        let new: FxHashSet<String> =
            edit.files.iter().filter(|file| file.before.is_none()).map(|file| topic(&file.path)).collect();
        for file in edit.files.iter().filter(|file| file.versions().any(|version| version.is_code)) {
            let [before, after] = file.texts().map(|text| terms(text).collect::<FxHashSet<&str>>());
            if file.before.as_ref().is_some_and(Version::is_production) {
                before
                    .difference(&after)
                    .for_each(|word| self.lost.entry(word).or_default().push(self.edits.len()));
                self.deleted_topics.extend(
                    Some(topic(&file.path)).filter(|topic| file.after.is_none() && !new.contains(topic)),
                );
            }
            if let Some(tests) =
                file.after.as_ref().filter(|new| new.holds_tests() && present.file(&new.path).is_none())
            {
                after.iter().for_each(|word| self.gained.entry(word).or_default().push(tests));
            }
        }
        self.edits.push((edit, OnceCell::new()));
    }

    /// Whether a definition that the test uses was taken away, or the file that it is named after.
    pub fn removed_subject(&self, test: TestVersion, clues: &[&str]) -> bool {
        let is_gone = |name: &&str| {
            self.lost.get(name).into_iter().flatten().take(MAX_HOLDERS).any(|&at| {
                let (edit, undefined) = &self.edits[at];
                undefined.get_or_init(|| Production::of(edit, self.classifier).undefined).contains(name)
            })
        };
        self.deleted_topics.contains(&topic(&test.file.path)) || clues.iter().any(is_gone)
    }

    /// Other test files that were just written to, and have the rarest word of a test's name.
    pub fn namesakes(&self, test: TestVersion) -> impl Iterator<Item = &'e Version> {
        let holders = terms(&test.code.name).map(|word| self.gained.get(word).map_or(&[][..], Vec::as_slice));
        holders.min_by_key(|files| files.len()).unwrap_or_default().iter().take(MAX_HOLDERS).copied()
    }
}
