//! What an edit did to production code, and whether that bears on a given test.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Edit, File, Version};
use super::names::{folded, handles, mentions, topic};
use super::tally::{Tally, is_telling};
use crate::code::syntax::{code_lines, name_parts, terms};
use crate::code::{ChangedWords, Classifier, Draft, Elsewhere, Exemption, Intent, Role, Shape, SourceEdit};

/// Of many sources with one name, only this many are weighed.
const MAX_NAMESAKES: usize = 50;
/// In words.
const LARGEST_STUB: usize = 200;

pub struct ChangedSource<'e> {
    pub file: &'e File,
    pub edit: SourceEdit,
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
}

impl ChangedSource<'_> {
    /// Whether a test could get another answer because of this edit.
    pub fn may_change_results(&self) -> bool {
        !matches!(
            self.edit.shape,
            Shape::Exempt(Exemption::Rename | Exemption::Moved | Exemption::Refactor | Exemption::Version)
        )
    }

    /// Whether it only declares what a red calls.
    pub fn is_stub(&self) -> bool {
        // The syntax diff takes `return 0` for behaviour, which in a new file it is not yet.
        let is_hollow = |new: &Version| {
            new.parsed().is_some_and(|new| {
                let idle = new
                    .shortcuts
                    .iter()
                    .filter(|it| it.condition.is_empty() && !it.answer.iter().any(is_telling));
                !new.helpers.is_empty() && idle.count() == new.helpers.len()
            })
        };
        matches!(self.edit.shape, Shape::Exempt(Exemption::Stub) | Shape::Likely(Exemption::Stub))
            || (self.file.before.is_none()
                && self.added.len() <= LARGEST_STUB
                && self.file.versions().any(is_hollow))
    }
}

#[derive(Default)]
pub struct Production<'e> {
    /// The files whose code changed; comments and layout do not count.
    pub sources: Vec<ChangedSource<'e>>,
    /// Over all of them, so that moved code is in neither. Templates and other data count too.
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
    /// The functions and types that are gone, and those that are new.
    pub undefined: FxHashSet<&'e str>,
    pub defined: FxHashSet<&'e str>,
    /// Those that are gone, and removed words that no changed file has any longer, without case or underscores.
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
        let mut production = Self::default();
        let (mut words, mut definitions): ([Tally; 2], [Tally; 2]) = Default::default();
        for (file, edit, changed) in source_edits(edit, classifier) {
            let texts = file.texts();
            let [old, new] = [0, 1].map(|side| {
                let spelt = |bytes: &std::ops::Range<usize>| texts[side].get(bytes.clone());
                definitions[side].extend(changed[side].definitions.iter().filter_map(spelt));
                let own: Tally = changed[side].words.iter().filter_map(spelt).flat_map(with_terms).collect();
                words[side].add(&own);
                own
            });
            production.sources.push(ChangedSource {
                file,
                edit,
                added: new.minus(&old),
                removed: old.minus(&new),
            });
        }
        for file in edit.files.iter().filter(|file| file.versions().all(is_resource)) {
            words.iter_mut().zip(file.texts()).for_each(|(words, text)| words.extend(terms(text)));
        }
        let ([before, after], [known, defined]) = (words, definitions);
        (production.added, production.removed) = (after.minus(&before), before.minus(&after));
        production.undefined = known.minus(&defined).distinct().collect();
        production.defined = defined.minus(&known).distinct().collect();
        let mut vanished: FxHashSet<&str> =
            production.removed.distinct().filter(|word| !after.has(word)).collect();
        for source in production.sources.iter().filter(|_| !production.removed.is_empty()) {
            let code = code_lines(classifier.dialect(&source.file.path), source.file.texts()[1]);
            code.flat_map(terms).for_each(|word| _ = vanished.remove(word));
        }
        production.vanished_folded = vanished.union(&production.undefined).map(|word| folded(word)).collect();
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

/// What the syntax diff makes of each production file whose change is more than comments or layout.
fn source_edits<'e>(
    edit: &'e Edit,
    classifier: &Classifier,
) -> Vec<(&'e File, SourceEdit, [ChangedWords; 2])> {
    let draft = |file: &'e File| {
        let [old, new] = file.texts().map(|text| text.as_bytes().to_vec());
        (file, Draft::new(classifier.dialect(&file.path), old, new, false))
    };
    let drafts: Vec<_> =
        edit.files.iter().filter(|file| file.versions().any(Version::is_production)).map(draft).collect();
    let mut elsewhere = Elsewhere::default();
    drafts.iter().for_each(|(_, draft)| elsewhere.note(draft));
    // A message that says "refactor" must not excuse anything, so none is given.
    let read = drafts.iter().filter_map(|(file, draft)| {
        Some((*file, draft.source_edit(&file.path, &elsewhere, Intent::default())?, draft.changed_words()))
    });
    let is_idle = |edit: &SourceEdit| {
        matches!(edit.shape, Shape::Exempt(Exemption::Comments | Exemption::Formatting | Exemption::Style))
    };
    read.filter(|(_, edit, _)| !is_idle(edit)).collect()
}

/// A name or a literal without its quotes, and the words inside it if it is a text.
fn with_terms(token: &str) -> impl Iterator<Item = &str> {
    let bare = token.trim_matches(['"', '\'', '`']);
    [bare].into_iter().chain(terms(bare).filter(move |term| term.len() < bare.len()))
}
