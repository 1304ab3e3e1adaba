//! The signs that a whole test file is about a source.

use super::pair::PairReason;
use crate::model::{Signal, Subject};

/// Most run from 0 to 1. Those marked *relative* are near 1 for the test's best candidate.
#[derive(Default)]
pub(super) struct Signs {
    pub is_namesake: bool,
    /// How much of the two file names is shared, rare words counting more.
    pub similar_name: f32,
    /// How much of the test's name and folder the source's path holds.
    pub path_words: f32,
    /// The test's folder is named after the source.
    pub in_its_folder: f32,
    pub nearness: f32,
    /// The words of the test's name recur in the source, and in few others.
    pub name_in_text: f32,
    /// The source mentions the test's whole name more than others do.
    pub holds_subject: f32,
    /// It defines what the test's headings name.
    pub headings: f32,
    /// Few other tests import it.
    pub imported: f32,
    /// The share of the test's cases that name it.
    pub named_in_cases: f32,
    /// Names that few other sources and tests mention: the plain sum, and relative.
    pub rare_names_sum: f32,
    pub rare_names: f32,
    /// Relative: the share of its definitions that the test uses.
    pub exercised: f32,
    /// Relative: rare words of the test's titles, and of its whole text.
    pub titles: f32,
    pub vocabulary: f32,
    /// Relative: recent small commits that edited both.
    pub together: f32,
    /// Whether the source is a likely subject at all, from 0 down: by its place and what it holds.
    pub doubts: f32,
}

impl Signs {
    fn weighed(&self) -> [(f32, PairReason); 8] {
        let by_name = if self.is_namesake { PairReason::SameName } else { PairReason::SimilarName };
        [
            (
                Subject::SimilarName.times(self.similar_name) + Subject::PathWords.times(self.path_words),
                by_name,
            ),
            (Subject::InItsFolder.times(self.in_its_folder), PairReason::SameFolder),
            (
                Subject::RareNames.times(self.rare_names)
                    + Subject::Exercised.times(self.exercised)
                    + Subject::NamedInCases.times(self.named_in_cases),
                PairReason::UsesItsNames,
            ),
            (
                Subject::HoldsSubject.times(self.holds_subject) + Subject::Headings.times(self.headings),
                PairReason::DefinesTheSubject,
            ),
            (Subject::Imported.times(self.imported), PairReason::Imports),
            (Subject::NameInText.times(self.name_in_text), PairReason::SharesWords),
            (
                Subject::Vocabulary.times(self.vocabulary) + Subject::Titles.times(self.titles),
                PairReason::SharesWords,
            ),
            (Subject::Together.times(self.together), PairReason::ChangesTogether),
        ]
    }

    /// The log-odds of this source against "no one file".
    pub fn score(&self) -> f32 {
        self.weighed().iter().map(|(weight, _)| weight).sum::<f32>()
            + Subject::Nearness.times(self.nearness)
            + self.doubts
            + Subject::NoOneFile.weight()
    }

    pub fn strongest(&self) -> PairReason {
        let strongest = self.weighed().into_iter().max_by(|one, other| one.0.total_cmp(&other.0));
        strongest.filter(|_| !self.is_namesake).map_or(PairReason::SameName, |(_, reason)| reason)
    }
}
