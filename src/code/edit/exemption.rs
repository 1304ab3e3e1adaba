//! The reasons for which a change needs no test.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exemption {
    Comments,
    Formatting,
    Style,
    Imports,
    Declarations,
    Rename,
    Moved,
    Version,
    Stub,
    Revert,
    /// A cherry-pick, or any other copy of an earlier change.
    Repeat,
    Removal,
    Fields,
    Refactor,
    /// By its commit's own word.
    Refactored,
}

impl Exemption {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Comments => "only comments or documentation change",
            Self::Formatting => "only layout, quotes or visibility change",
            Self::Style => "only a component's styles or comments change",
            Self::Imports => "only imports change",
            Self::Declarations => "only types or annotations change",
            Self::Rename => "things are only renamed",
            Self::Moved => "code only moves",
            Self::Version => "only a version number changes",
            Self::Stub => "it only adds signatures or empty stubs",
            Self::Revert => "it undoes an earlier commit",
            Self::Repeat => "it repeats an earlier commit, which is the one judged",
            Self::Removal => "it only removes code, and no test belongs to that",
            Self::Fields => "it only declares fields, and no test belongs to them",
            Self::Refactored => "a `TDD-Refactored` trailer says that it only restructures",
            Self::Refactor => "it looks like a restructuring, and no test belongs to it",
        }
    }
}
