//! Whether an edit to production code needs a failing test, by the audit's own reading of it.

use anyhow::Result;

use super::workspace::Workspace;
use crate::code::{Draft, Elsewhere, Exemption, Intent, Role, Shape, syntax};

/// A file before and after a change. A side that does not exist is empty.
#[derive(Clone, Copy)]
pub struct Version<'a> {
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
    /// Edits that are made together are read together, so that a move between files is seen.
    pub(super) fn assess(&self, sources: &[Version]) -> Result<Vec<Assessment>> {
        let alone = self.assess_beside(sources, &[]);
        if !alone.contains(&Assessment::Behaviour) {
            return Ok(alone);
        }
        // An agent renames or moves one file at a time, so the other half may be in an earlier edit.
        let earlier = self.since(&self.last_commit())?;
        let mut others: Vec<Version> = earlier.sources().map(|file| file.version()).collect();
        others.retain(|other| sources.iter().all(|source| source.path != other.path));
        Ok(if others.is_empty() { alone } else { self.assess_beside(sources, &others) })
    }

    pub(super) fn changes_behaviour(&self, source: &Version) -> bool {
        !matches!(self.assess_beside(&[*source], &[])[0], Assessment::Harmless | Assessment::Doubtful)
    }

    /// Whether a change to a file of this role changes any test, helper or test data.
    pub(super) fn touches_tests(&self, file: &Version, role: Role) -> bool {
        let marks = self.classifier.language(file.path).map_or(&[][..], |language| &language.inline_tests);
        let has_inline_tests =
            marks.iter().any(|mark| file.before.contains(mark) || file.after.contains(mark));
        role.is_test_side()
            || (role == Role::Source
                && has_inline_tests
                && self.draft(file, false).test_edit(&Elsewhere::default()).is_some())
    }

    pub(super) fn draft(&self, file: &Version, is_test: bool) -> Draft<'_> {
        let [before, after] = [file.before, file.after].map(|text| text.as_bytes().to_vec());
        Draft::new(self.classifier.dialect(file.path), before, after, is_test)
    }

    fn assess_beside(&self, sources: &[Version], others: &[Version]) -> Vec<Assessment> {
        let drafts: Vec<Draft> = sources.iter().chain(others).map(|file| self.draft(file, false)).collect();
        let mut elsewhere = Elsewhere::default();
        drafts.iter().for_each(|draft| elsewhere.note(draft));
        let assess = |(source, draft): (&Version, &Draft)| {
            let edit = draft.source_edit(source.path, &elsewhere, Intent::default());
            let definitions = |text| syntax::parse(source.path, text).map(|file| file.definitions.len());
            match (draft.bypass(&elsewhere), edit.map(|edit| edit.shape)) {
                (Some(reason), _) => Assessment::Bypass(reason.clone()),
                _ if source.after.is_empty() => Assessment::Harmless,
                (_, None | Some(Shape::Exempt(_))) => Assessment::Harmless,
                // Taking out a whole function is a clean-up; taking a line out of one is not.
                (_, Some(Shape::Likely(Exemption::Removal)))
                    if definitions(source.after) >= definitions(source.before) =>
                {
                    Assessment::Behaviour
                }
                (_, Some(Shape::Likely(_))) => Assessment::Doubtful,
                (_, Some(Shape::Behaviour | Shape::Unknown)) => Assessment::Behaviour,
            }
        };
        sources.iter().zip(&drafts).map(assess).collect()
    }
}
