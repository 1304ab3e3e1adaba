//! The verdict on a change or a feature.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Best first.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    TestFirst,
    SameCommit,
    /// Same-commit, in a squash whose own commits are out of reach.
    Squashed,
    TestAfter,
    Untested,
    /// The history or contents needed are missing.
    Unknown,
    Exempt,
}

impl Verdict {
    pub const ALL: [Self; 7] = [
        Self::TestFirst,
        Self::SameCommit,
        Self::Squashed,
        Self::TestAfter,
        Self::Untested,
        Self::Unknown,
        Self::Exempt,
    ];

    pub fn name(self) -> &'static str {
        ["test-first", "same-commit", "squashed", "test-after", "untested", "unknown", "exempt"]
            [self as usize]
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::TestFirst => "The test was committed before the code",
            Self::SameCommit => "Tested in one commit, which shows no order",
            Self::Squashed => "Tested, but a squash merge hides the order",
            Self::TestAfter => "The test was committed after the code",
            Self::Untested => "No test was found for the new behaviour",
            Self::Unknown => "The clone lacks what is needed to tell",
            Self::Exempt => "It changes no behaviour, so it needs no test",
        }
    }
}

impl FromStr for Verdict {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase().replace(['_', ' '], "-");
        let found = Self::ALL.into_iter().find(|verdict| verdict.name() == typed);
        found.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
