//! What speaks for an honest edit, and how far that lowers the confidence in a finding.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::model::chance;

pub const FIRM_FROM: f64 = 0.8;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    CodeChanged,
    MayReach,
    OtherCode,
    CodeShrank,
    LostItsWords,
    CodeReworked,
    CodeGrew,
    ExpectsError,
    FilesChanged,
    NamedFileChanged,
    DependencyChanged,
    StepsAdded,
    StepsChanged,
    TestRewritten,
    Renamed,
    NewTests,
    Reorganised,
    Replaced,
    SuiteGrew,
    NewTestCode,
    Repeated,
    NewValue,
    KeepsText,
    NewChecks,
    SameSubject,
    CheckedElsewhere,
    Respelt,
    UnknownMatcher,
    ByVersion,
    OtherLanguage,
    SetUp,
    GuardedAStep,
    NoChecks,
    WasConditional,
    OlderGuard,
    RunElsewhere,
    SettingsReworked,
    RealTable,
    KnownValue,
    FileReworked,
    Sweep,
    MuchWritten,
    LargeCommit,
    Merge,
}

impl Doubt {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::CodeChanged => "the code under test changed too",
            Self::MayReach => "code changed that the test may reach in a way that cannot be followed",
            Self::OtherCode => "other production code changed too",
            Self::CodeShrank => "the code that it may reach got shorter",
            Self::LostItsWords => "the code lost words that the test is about",
            Self::CodeReworked => "much production code was replaced",
            Self::CodeGrew => "much production code was added",
            Self::ExpectsError => "it expects a refusal, which changed code may no longer give",
            Self::FilesChanged => "files that the code may read changed too",
            Self::NamedFileChanged => "a file that the tests name changed too",
            Self::DependencyChanged => "it may follow a changed dependency or build setting",
            Self::StepsAdded => "the test has new steps",
            Self::StepsChanged => "many of the test's other steps changed",
            Self::TestRewritten => "the test now asks another question",
            Self::Renamed => "the test was renamed or moved",
            Self::NewTests => "new tests cover similar ground",
            Self::Reorganised => "new tests carry on its name or its examples",
            Self::Replaced => "its file gains as many tests as it loses",
            Self::SuiteGrew => "the commit adds more checks than it takes away",
            Self::NewTestCode => "the commit writes much new test code",
            Self::Repeated => "a test that stays may check the same",
            Self::KeepsText => "most of the text is still expected, from code or data that changed",
            Self::NewValue => "the looser check expects something new, which the changed code may give",
            Self::NewChecks => "the test gained other checks",
            Self::SameSubject => "a new or stricter check on the same subject may imply it",
            Self::CheckedElsewhere => "another check is about the same call",
            Self::Respelt => "the checks were moved to another style or library",
            Self::UnknownMatcher => "what the check means is not known",
            Self::ByVersion => "it now chooses by version or platform what to expect",
            Self::OtherLanguage => "the test may have moved to another language",
            Self::SetUp => "it concerns set-up or a helper",
            Self::GuardedAStep => "it only made sure that a step had worked",
            Self::NoChecks => "no check was recognised in the test",
            Self::WasConditional => "it already ran only under a condition",
            Self::OlderGuard => "it may restate a condition that was there before",
            Self::RunElsewhere => "another command may still run these tests",
            Self::SettingsReworked => "the settings around it were reorganised",
            Self::RealTable => "the values may be the real rule",
            Self::KnownValue => "the code already knew these values",
            Self::FileReworked => "other tests of the file were edited without harm",
            Self::Sweep => "the commit edits many test files without harm",
            Self::MuchWritten => "the commit writes or rewrites much code",
            Self::LargeCommit => "the commit changes many files",
            Self::Merge => "a merge fits each side's tests to the other's code",
        }
    }
}

/// In log-odds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleWeights {
    /// Of a finding that nothing speaks against.
    base: f32,
    doubts: BTreeMap<Doubt, f32>,
}

/// By the name of the rule. `any` has the doubts that were never seen with some rule.
static WEIGHTS: LazyLock<BTreeMap<String, RuleWeights>> =
    LazyLock::new(|| crate::config::embedded(include_str!("weights.toml")));

/// From 0 to 1, to two places.
pub fn confidence(rule: &str, doubts: &[Doubt]) -> f64 {
    let (own, any) = (&WEIGHTS[rule], &WEIGHTS["any"]);
    let weights = doubts.iter().filter_map(|doubt| own.doubts.get(doubt).or(any.doubts.get(doubt)));
    f64::from((100.0 * chance(own.base + weights.sum::<f32>())).round()) / 100.0
}
