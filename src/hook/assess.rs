//! Whether an edit to production code needs a failing test, by the audit's own reading of it.

use anyhow::Result;

use super::workspace::Workspace;
use crate::code::{ChangeKind, Draft, Elsewhere, Intent, Role, Shape};
use crate::config::Lesser;
use crate::{audit, model};

/// A file before and after a change. A side that does not exist is empty.
#[derive(Clone, Copy)]
pub struct FileTexts<'a> {
    pub path: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Debug, PartialEq)]
pub enum Assessment {
    Harmless,
    /// The audit would not firmly ask for a test.
    Doubtful,
    Bypass(String),
    Behaviour,
}

impl Workspace<'_> {
    /// Each edit is judged alone. The others, and uncommitted work, can show it to be part of a move or a rename.
    pub(super) fn assess(&self, sources: &[FileTexts]) -> Result<Vec<Assessment>> {
        let mut assessments: Vec<Assessment> =
            sources.iter().map(|source| self.assess_alone(source)).collect();
        if assessments.iter().all(|it| matches!(it, Assessment::Harmless | Assessment::Doubtful)) {
            return Ok(assessments);
        }
        let earlier = self.since(&self.last_commit())?;
        let others = earlier.sources().filter(|other| sources.iter().all(|source| source.path != other.path));
        let drafts: Vec<Draft> = sources
            .iter()
            .copied()
            .chain(others.map(|file| file.version()))
            .map(|file| self.draft(&file, false))
            .collect();
        let mut elsewhere = Elsewhere::default();
        drafts.iter().for_each(|draft| elsewhere.note(draft));
        for ((assessment, source), draft) in
            assessments.iter_mut().zip(sources).zip(&drafts).filter(|_| drafts.len() > 1)
        {
            let edit = draft.source_edit(source.path, &elsewhere, Intent::default());
            if draft.bypass(&elsewhere).is_none() && edit.is_some_and(|edit| is_firm(-edit.odds)) {
                *assessment = Assessment::Harmless;
            }
        }
        Ok(assessments)
    }

    pub(super) fn changes_behaviour(&self, source: &FileTexts) -> bool {
        !matches!(self.assess_alone(source), Assessment::Harmless | Assessment::Doubtful)
    }

    /// Whether a change to a file of this role changes any test, helper or test data.
    pub(super) fn touches_tests(&self, file: &FileTexts, role: Role) -> bool {
        let marks = self.classifier.language(file.path).map_or(&[][..], |language| &language.inline_tests);
        let has_inline_tests =
            marks.iter().any(|mark| file.before.contains(mark) || file.after.contains(mark));
        role.is_test_side()
            || (role == Role::Source
                && has_inline_tests
                && self.draft(file, false).test_edit(&Elsewhere::default()).is_some())
    }

    pub(super) fn draft(&self, file: &FileTexts, is_test: bool) -> Draft<'_> {
        let [before, after] = [file.before, file.after].map(|text| text.as_bytes().to_vec());
        Draft::new(self.classifier.dialect(file.path), before, after, is_test)
    }

    pub(super) fn changed_definitions(&self, source: &FileTexts) -> Vec<Box<str>> {
        let edit =
            self.draft(source, false).source_edit(source.path, &Elsewhere::default(), Intent::default());
        edit.and_then(|edit| edit.about).map(|about| about.definitions).unwrap_or_default()
    }

    fn assess_alone(&self, source: &FileTexts) -> Assessment {
        let (draft, mut elsewhere) = (self.draft(source, false), Elsewhere::default());
        elsewhere.note(&draft);
        if let Some(reason) = draft.bypass(&elsewhere) {
            return Assessment::Bypass(reason.clone());
        }
        let edit = draft.source_edit(source.path, &elsewhere, Intent::default());
        let Some(edit) = edit.filter(|_| !source.after.is_empty()) else { return Assessment::Harmless };
        let needs_a_test = edit.kind != ChangeKind::Presentation
            || self.classifier.settings.check.also_fail.contains(&Lesser::Presentation);
        match edit.shape {
            Shape::Exempt(_) => Assessment::Harmless,
            Shape::Behaviour | Shape::Unknown if needs_a_test && is_firm(edit.odds) => Assessment::Behaviour,
            _ => Assessment::Doubtful,
        }
    }
}

fn is_firm(odds: f32) -> bool {
    let (_, is_doubtful) = audit::confidence(model::chance(odds));
    !is_doubtful
}
