//! Whether an edit to production code needs a failing test, by the audit's own reading of it.

use anyhow::Result;

use super::Workspace;
use crate::code::{Draft, Elsewhere, Exemption, Intent, Role, Shape, SourceEdit, syntax};
use crate::history::FileChange;

pub struct Version<'a> {
    pub path: String,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(PartialEq)]
pub enum Assessment {
    Exempt,
    Bypass(String),
    Behaviour,
}

impl Workspace<'_> {
    /// Edits that are made together are read together, so that a move between files is seen.
    pub(super) fn assess(&self, sources: &[Version]) -> Vec<Assessment> {
        let drafts: Vec<Draft> =
            sources.iter().map(|it| self.draft(&it.path, it.before, it.after, false)).collect();
        let mut elsewhere = Elsewhere::default();
        drafts.iter().for_each(|draft| elsewhere.note(draft));
        let assess = |(source, draft): (&Version, &Draft)| {
            let edit = draft.source_edit(&source.path, &elsewhere, Intent::default());
            match draft.bypass(&elsewhere) {
                Some(reason) => Assessment::Bypass(reason.clone()),
                None if edit.is_some_and(|edit| needs_a_test(&edit, source)) => Assessment::Behaviour,
                None => Assessment::Exempt,
            }
        };
        sources.iter().zip(&drafts).map(assess).collect()
    }

    pub(super) fn changes_behaviour(&self, path: &str, before: &str, after: &str) -> bool {
        self.assess(&[Version { path: path.into(), before, after }]) != [Assessment::Exempt]
    }

    /// The production files among `changes` whose behaviour changes.
    pub(super) fn behaviour_changes(&self, changes: &[FileChange]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for change in changes {
            let place = self.classifier.place(&change.path, change.linguist);
            if place.likely == Role::Source || place.needs_contents() {
                let (before, after) = (self.text_of(&change.old)?, self.text_of(&change.new)?);
                texts.extend((place.role(after.as_bytes()) == Role::Source).then_some((
                    &change.path,
                    before,
                    after,
                )));
            }
        }
        let sources: Vec<Version> = texts
            .iter()
            .map(|(path, before, after)| Version { path: path.to_string(), before, after })
            .collect();
        let assessed = sources.iter().zip(self.assess(&sources));
        Ok(assessed
            .filter(|(_, it)| *it != Assessment::Exempt)
            .map(|(source, _)| source.path.clone())
            .collect())
    }

    pub(super) fn draft(&self, path: &str, before: &str, after: &str, is_test: bool) -> Draft<'_> {
        Draft::new(
            self.classifier.dialect(path),
            before.as_bytes().to_vec(),
            after.as_bytes().to_vec(),
            is_test,
        )
    }
}

/// Log-odds of a change of behaviour.
const DOUBTFUL: f32 = -1.5;

/// The audit gives a doubtful edit the benefit of the doubt, lest it accuse someone. A gate can
/// simply ask for a test, so it does.
fn needs_a_test(edit: &SourceEdit, source: &Version) -> bool {
    let definitions = |text| syntax::parse(&source.path, text).map(|file| file.definitions.len());
    match edit.shape {
        _ if source.after.is_empty() => false,
        Shape::Exempt(_) | Shape::Likely(Exemption::Fields) => false,
        // Taking out a whole function is a clean-up; taking a line out of one is not.
        Shape::Likely(Exemption::Removal) => definitions(source.after) >= definitions(source.before),
        Shape::Likely(_) => edit.odds > DOUBTFUL,
        Shape::Behaviour | Shape::Unknown => true,
    }
}
