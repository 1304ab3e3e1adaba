//! A source file that a test file is about, and why.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PairReason {
    PairRule,
    SameName,
    SimilarName,
    SameFolder,
    UsesItsNames,
    DefinesTheSubject,
    Imports,
    SharesWords,
    ChangesTogether,
}

impl PairReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::PairRule => "pair-rule",
            Self::SameName => "same-name",
            Self::SimilarName => "similar-name",
            Self::SameFolder => "same-folder",
            Self::UsesItsNames => "uses-its-names",
            Self::DefinesTheSubject => "defines-the-subject",
            Self::Imports => "imports",
            Self::SharesWords => "shares-words",
            Self::ChangesTogether => "changes-together",
        }
    }
}

pub struct Pair {
    /// An index into the listing.
    pub source: usize,
    /// The one that weighed most.
    pub reason: PairReason,
}
