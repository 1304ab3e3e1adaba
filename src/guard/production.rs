//! What an edit did to production code, and whether that bears on a given test.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::behaviour;
use super::edit::{Edit, File, Version};
use super::names::{folded, handles, mentions, topic};
use super::tally::{Tally, terms};
use crate::code::syntax::{Word, name_parts};
use crate::code::{Classifier, Role, SourceEdit};

/// Of many sources with one name, only this many are weighed.
const MAX_NAMESAKES: usize = 50;

pub struct ChangedSource<'e> {
    pub file: &'e File,
    pub edit: SourceEdit,
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
}

#[derive(Default)]
pub struct Production<'e> {
    /// The files whose code changed; comments and layout do not count.
    pub sources: Vec<ChangedSource<'e>>,
    /// Over all of them, so that moved code is in neither. Templates and other data count too.
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
    /// Removed words that no changed file has any longer, and definitions that none has.
    pub vanished: FxHashSet<&'e str>,
    /// The same without case or underscores.
    pub vanished_folded: FxHashSet<String>,
    /// The words that the added and the removed names are made of.
    pub added_parts: FxHashSet<String>,
    pub removed_parts: FxHashSet<String>,
    /// The sources that a name could refer to.
    by_handle: FxHashMap<String, Vec<usize>>,
    bearings: RefCell<FxHashMap<(String, usize), Bearing>>,
}

/// What happened to the sources that a test file is named after, or names. Sizes are the largest, in words.
#[derive(Clone, Copy, Default)]
pub struct Bearing {
    pub is_changed: bool,
    /// The source that it is named after is gone.
    pub is_deleted: bool,
    pub removed: usize,
    pub replaced: usize,
    /// By how much one got shorter.
    pub shrinkage: usize,
}

impl<'e> Production<'e> {
    pub fn of(edit: &'e Edit, classifier: &Classifier) -> Self {
        let mut edits: FxHashMap<&str, SourceEdit> = behaviour::of(edit, classifier)
            .into_iter()
            .map(|(file, edit)| (file.path.as_str(), edit))
            .collect();
        edit.parse(|file| file.versions().all(Version::is_production));
        let mut production = Self::default();
        let (mut before, mut after, mut definitions) =
            (Tally::default(), Tally::default(), [Tally::default(), Tally::default()]);
        for file in edit
            .files
            .iter()
            .filter(|file| file.versions().all(|version| version.is_production() || is_resource(version)))
        {
            let [old, new] =
                [&file.before, &file.after].map(|side| side.as_ref().map(words).unwrap_or_default());
            before.add(&old);
            after.add(&new);
            if let Some(edit) = edits.remove(file.path.as_str()) {
                production.sources.push(ChangedSource {
                    file,
                    edit,
                    added: new.minus(&old),
                    removed: old.minus(&new),
                });
                for (names, side) in definitions.iter_mut().zip([&file.before, &file.after]) {
                    let defined = side.iter().flat_map(|version| {
                        let test_lines = version.test_lines();
                        version
                            .parsed()
                            .into_iter()
                            .flat_map(|file| &file.definitions)
                            .filter(move |definition| !test_lines.contains(&definition.line))
                    });
                    names.extend(defined.map(|definition| definition.name.as_str()));
                }
            }
        }
        (production.added, production.removed) = (after.minus(&before), before.minus(&after));
        production.vanished.extend(production.removed.distinct().filter(|word| !after.has(word)));
        production.vanished.extend(definitions[0].minus(&definitions[1]).distinct());
        production.vanished_folded = production.vanished.iter().map(|word| folded(word)).collect();
        production.added_parts = production.added.distinct().flat_map(name_parts).collect();
        production.removed_parts = production.removed.distinct().flat_map(name_parts).collect();
        for (at, source) in production.sources.iter().enumerate() {
            handles(&source.file.path)
                .into_iter()
                .for_each(|handle| production.by_handle.entry(handle).or_default().push(at));
        }
        production
    }

    pub fn touches(&self, text: &str) -> bool {
        self.added.has(text) || self.removed.has(text)
    }

    pub fn bearing_on(&self, test: &Version) -> Bearing {
        let find = || {
            let (mut bearing, own) = (Bearing::default(), topic(&test.path));
            let names = if self.sources.is_empty() { FxHashSet::default() } else { mentions(test) };
            let named = names.iter().filter_map(|name| self.by_handle.get(name));
            for source in
                named.flat_map(|sources| sources.iter().take(MAX_NAMESAKES)).map(|&at| &self.sources[at])
            {
                let (added, removed) = (source.added.len(), source.removed.len());
                bearing = Bearing {
                    is_changed: true,
                    is_deleted: bearing.is_deleted
                        || (source.file.after.is_none() && topic(&source.file.path) == own),
                    removed: bearing.removed.max(removed),
                    replaced: bearing.replaced.max(added + removed),
                    shrinkage: bearing.shrinkage.max(removed.saturating_sub(added)),
                };
            }
            bearing
        };
        *self.bearings.borrow_mut().entry((test.path.clone(), test.text.len())).or_insert_with(find)
    }
}

/// Data that the product may read, as opposed to prose about it.
pub fn is_resource(version: &Version) -> bool {
    let name = version.name().to_lowercase();
    let is_prose = [".md", ".rst", ".txt", ".adoc", ".lock", ".sum", "-lock.json"]
        .iter()
        .any(|ending| name.ends_with(ending))
        || !name.contains('.');
    let is_published =
        version.path.starts_with("docs/") || matches!(version.role, Role::Generated | Role::Vendored);
    !version.is_code
        && !version.role.is_test_side()
        && !is_prose
        && !is_published
        && !version.path.starts_with('.')
}

/// A file's code without its inline tests; None if there is no grammar for it.
fn code(version: &Version) -> Option<Vec<&Word>> {
    let parsed = version.parsed()?;
    let mut is_test = vec![false; parsed.words.len()];
    for case in version.cases().iter().chain(version.helpers()) {
        is_test[case.extent.clone()].fill(true);
    }
    Some(parsed.words.iter().zip(is_test).filter(|(_, is_test)| !is_test).map(|(word, _)| word).collect())
}

fn words(version: &Version) -> Tally<'_> {
    version
        .is_code
        .then(|| code(version))
        .flatten()
        .map_or_else(|| terms(&version.text).collect(), Tally::with_terms)
}
