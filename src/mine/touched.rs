//! A file that a commit touches, and the facts that its edit adds.

use std::sync::Arc;

use super::facts::{CommitFacts, SourceFile, TestFile, TestKind};
use crate::code::{Classifier, Draft, Elsewhere, FileName, Place, Role, Shape, SourceEdit, TestEdit};
use crate::history::{Bytes, Id, Linguist};

/// What is known of a path, worked out once.
#[derive(Clone)]
pub(super) struct Known<'a> {
    pub path: Arc<str>,
    pub linguist: Linguist,
    pub place: Place<'a>,
    pub name: Arc<FileName>,
}

pub(super) struct Touched<'a> {
    pub known: Known<'a>,
    pub old: Option<Id>,
    pub new: Option<Id>,
    /// In a merge, the text that stands for `old`: the result without the merge's own work.
    pub joined: Option<Bytes>,
}

impl<'a> Known<'a> {
    /// None for a file that the audit never reads.
    pub fn of(classifier: &Classifier<'a>, path: &str, linguist: Linguist) -> Option<Self> {
        let place = Some(classifier.place(path, linguist)).filter(Place::may_be_audited)?;
        let name = FileName::new(path, place.language, place.likely.is_test_side() || place.is_story());
        Some(Self { path: path.into(), linguist, place, name: name.into() })
    }
}

pub(super) fn add_edits(
    facts: &mut CommitFacts,
    file: &Touched,
    role: Role,
    draft: &Draft,
    elsewhere: &Elsewhere,
) {
    let Known { path, name, place, .. } = &file.known;
    let test_edit = if place.is_test_data { draft.data_edit(elsewhere) } else { draft.test_edit(elsewhere) };
    for edit in [test_edit, draft.doc_test_edit()].into_iter().flatten() {
        facts.touches_tests = true;
        facts.tests.push(TestFile {
            path: path.clone(),
            name: name.clone(),
            kind: test_kind(path, role, place),
            edit,
            reach: None,
        });
    }
    if role == Role::Source
        && let Some(edit) = draft.source_edit(path, elsewhere, facts.intent)
    {
        facts.bypass = facts.bypass.take().or_else(|| draft.bypass(elsewhere).cloned());
        facts.sources.push(SourceFile {
            path: path.clone(),
            name: name.clone(),
            is_new: file.old.is_none(),
            edit,
        });
    }
}

pub(super) fn add_unread(facts: &mut CommitFacts, file: &Touched, shape: Shape) {
    let Known { path, name, place, .. } = file.known.clone();
    if place.likely == Role::Source {
        facts.sources.push(SourceFile {
            path,
            name,
            is_new: file.old.is_none(),
            edit: SourceEdit::unread(shape),
        });
    } else if !place.is_story() {
        facts.has_unread_test |= shape == Shape::Unknown;
        let kind = test_kind(&path, place.likely, &place);
        let edit = TestEdit { adds_checks: true, is_unread: true, ..TestEdit::default() };
        facts.tests.push(TestFile { path, name, kind, edit, reach: None });
    }
}

/// Recorded input or output that is too long to read, or is not text.
pub(super) fn add_bulk_data(facts: &mut CommitFacts, file: &Touched) {
    let Known { path, name, .. } = file.known.clone();
    facts.tests.push(TestFile { path, name, kind: TestKind::Data, edit: TestEdit::of_data(), reach: None });
}

fn test_kind(path: &str, role: Role, place: &Place) -> TestKind {
    match role {
        Role::Source => TestKind::Inline,
        Role::Test => TestKind::Cases,
        _ if path.ends_with(".feature") => TestKind::Cases,
        _ if place.is_test_data => TestKind::Data,
        _ => TestKind::Support,
    }
}
