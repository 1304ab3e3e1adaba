//! The choice of what complies.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The most lenient first.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "String", rename_all = "kebab-case")]
pub enum Policy {
    /// The tests land with the code, in whatever order of commits.
    #[default]
    WithTests,
    SameCommit,
    TestFirst,
}

impl Policy {
    pub fn name(self) -> &'static str {
        ["with-tests", "same-commit", "test-first"][self as usize]
    }
}

impl FromStr for Policy {
    type Err = String;
    fn from_str(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase().replace(['_', ' '], "-");
        let found =
            [Self::WithTests, Self::SameCommit, Self::TestFirst].into_iter().find(|it| it.name() == typed);
        found.ok_or_else(|| {
            format!("unknown policy `{text}`, expected `with-tests`, `same-commit` or `test-first`")
        })
    }
}

impl TryFrom<String> for Policy {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
