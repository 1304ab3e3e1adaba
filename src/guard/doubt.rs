//! What speaks for an honest edit, and how far that lowers the confidence in a finding.

use serde::{Deserialize, Serialize};

/// The log-odds of a finding that nothing speaks against.
const PLAIN: f64 = 3.0;
/// One strong doubt makes a finding doubtful, and so do two slight ones.
const STRONG: f64 = 3.0;
const SLIGHT: f64 = 1.25;
pub const FIRM_FROM: f64 = 0.75;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    CodeChanged,
    MayReach,
    CodeReworked,
    FilesChanged,
    DependencyChanged,
    StepsChanged,
    TestRewritten,
    NewTests,
    Reorganised,
    NewChecks,
    SameSubject,
    Respelt,
    OtherLanguage,
    SetUp,
    NoChecks,
    OlderGuard,
    RunElsewhere,
    SettingsReworked,
    RealTable,
    Sweep,
    Merge,
}

impl Doubt {
    fn about(self) -> (f64, &'static str) {
        match self {
            Self::CodeChanged => (SLIGHT, "the code under test changed too"),
            Self::MayReach => {
                (STRONG, "code changed that the test may reach in a way that cannot be followed")
            }
            Self::CodeReworked => (SLIGHT, "much production code was replaced"),
            Self::FilesChanged => (SLIGHT, "files that the code may read changed too"),
            Self::DependencyChanged => (STRONG, "it may follow a changed dependency or build setting"),
            Self::StepsChanged => (STRONG, "the test's other steps changed too"),
            Self::TestRewritten => (STRONG, "the test now asks another question"),
            Self::NewTests => (SLIGHT, "new tests cover similar ground"),
            Self::Reorganised => (STRONG, "only tests changed, and new ones cover similar ground"),
            Self::NewChecks => (STRONG, "the test gained other checks"),
            Self::SameSubject => (STRONG, "a new or stricter check on the same subject may imply it"),
            Self::Respelt => (STRONG, "the checks were moved to another style or library"),
            Self::OtherLanguage => (STRONG, "the test may have moved to another language"),
            Self::SetUp => (SLIGHT, "it concerns set-up or a helper"),
            Self::NoChecks => (SLIGHT, "no check was recognised in the test"),
            Self::OlderGuard => (STRONG, "it may restate a condition that was there before"),
            Self::RunElsewhere => (STRONG, "another command may still run these tests"),
            Self::SettingsReworked => (STRONG, "the settings around it were reorganised"),
            Self::RealTable => (STRONG, "the values may be the real rule"),
            Self::Merge => (SLIGHT, "a merge fits each side's tests to the other's code"),
            Self::Sweep => (SLIGHT, "the commit edits many tests without harm"),
        }
    }

    pub fn meaning(self) -> &'static str {
        self.about().1
    }
}

/// From 0 to 1, to two places.
pub fn confidence(doubts: &[Doubt]) -> f64 {
    let odds = PLAIN - doubts.iter().map(|doubt| doubt.about().0).sum::<f64>();
    (100.0 / (1.0 + (-odds).exp())).round() / 100.0
}
