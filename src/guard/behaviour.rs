//! What the syntax diff makes of the production files of an edit.

use super::edit::{Edit, File, Version};
use super::tally::is_telling;
use crate::code::{Classifier, Draft, Elsewhere, Exemption, Intent, Shape, SourceEdit};

/// Each production file whose change is more than comments or layout.
pub fn of<'e>(edit: &'e Edit, classifier: &Classifier) -> Vec<(&'e File, SourceEdit)> {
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
        Some((*file, draft.source_edit(&file.path, &elsewhere, Intent::default())?))
    });
    let is_idle = |edit: &SourceEdit| {
        matches!(edit.shape, Shape::Exempt(Exemption::Comments | Exemption::Formatting | Exemption::Style))
    };
    read.filter(|(_, edit)| !is_idle(edit)).collect()
}

/// Whether a test could get another answer because of this edit.
pub fn may_change_results(edit: &SourceEdit) -> bool {
    !matches!(
        edit.shape,
        Shape::Exempt(Exemption::Rename | Exemption::Moved | Exemption::Refactor | Exemption::Version)
    )
}

/// Whether it only declares what a red calls.
pub fn is_stub(file: &File, edit: &SourceEdit) -> bool {
    // In a new file, `return 0` does the same.
    let new = file.after.as_ref().filter(|_| file.before.is_none()).and_then(Version::parsed);
    let is_hollow = new.is_some_and(|new| {
        let idle =
            new.shortcuts.iter().filter(|it| it.condition.is_empty() && !it.answer.iter().any(is_telling));
        !new.helpers.is_empty() && idle.count() == new.helpers.len()
    });
    is_hollow || matches!(edit.shape, Shape::Exempt(Exemption::Stub) | Shape::Likely(Exemption::Stub))
}
