//! When the loss of a test or a check follows from what was done to production code.

use anyhow::Result;

use super::comparison::Comparison;
use crate::code::syntax::{Assertion, Pattern, Word, WordKind, name_parts};
use crate::guard::edit::Version;
use crate::guard::matching::TestVersion;
use crate::guard::names::folded;
use crate::guard::tally::Tally;

/// Fewer words than this is a changed formula, not a removed feature.
const SMALLEST_FEATURE: usize = 6;

/// Replacing more words than this changes too much to say which checks should have stayed.
pub const REWORK: usize = 25;

/// The most words that a name is taken to have.
const MAX_NAME_PARTS: usize = 5;

const RAISING: [&str; 7] = ["raise", "raises", "throw", "throws", "exception", "panic", "panics"];
const CATCHING: [&str; 4] = ["catch", "except", "rescue", "recover"];

/// Words that any code may gain or lose, whatever it is about.
static COMMON: std::sync::LazyLock<Pattern> = std::sync::LazyLock::new(|| {
    Pattern::from(
        "(?i).{0,2}|self|this|def|func|function|fn|let|var|val|const|new|return|end|else|for|while|not|and|with|from|import|use|\
         public|private|protected|static|final|void|int|long|bool|boolean|string|str|async|await|mut|pub|class|true|false|null|err|error|\
         the|test|tests|should|when|assert.*|expect|len|try|catch|throws?|raise|lambda|range|result|value|unwrap|some|type|that"
            .to_owned(),
    )
});

pub fn is_common(text: &str) -> bool {
    COMMON.matches(text)
}

/// The names, strings and terms in some words that could tie them to a feature.
pub fn clues<'w>(words: impl IntoIterator<Item = &'w Word>) -> Vec<&'w str> {
    let words = words.into_iter().filter(|word| matches!(word.kind, WordKind::Name | WordKind::Text));
    Tally::with_terms(words).distinct().filter(|text| !is_common(text)).collect()
}

impl Comparison<'_> {
    /// Whether the code that a test was about went with it, or shortly before it.
    pub(super) fn went_with_its_feature(&self, test: TestVersion) -> Result<bool> {
        let (production, clues) = (self.production(), clues(&test.code.words));
        let title = name_parts(&test.code.full_name());
        let mut phrases =
            (1..=MAX_NAME_PARTS).flat_map(|length| title.windows(length)).map(<[String]>::concat);
        let names_vanished = phrases
            .any(|word| word.len() > 4 && production.vanished_folded.contains(&word) && !is_common(&word));
        // A test for one platform or version goes when the code stops catering for it.
        let was_special = !test.code.skips.is_empty()
            && !production.removed.is_empty()
            && production.added.len() < production.removed.len();
        if production.bearing_on(test.file).is_deleted
            || was_special
            || self.is_revert(test.file)
            || self.uses_vanished(&clues, test.file)
            || (names_vanished && self.shrinks(test.file))
        {
            return Ok(true);
        }
        if (self.shrinks(test.file) || self.reworks(test.file))
            && self.loses_words_of(&clues, &test.code.name)
        {
            return Ok(true);
        }
        Ok(self.past()?.removed_subject(test, &clues))
    }

    /// Whether one check of a test that stays was about something that production code lost or changed.
    pub(super) fn follows_removal(&self, test: TestVersion, check: &Assertion) -> bool {
        let production = self.production();
        let clues = clues(check.origin.iter().chain(&check.claim.subject).chain(&check.claim.expected));
        let is_removed = |clue: &&str| production.removed.has(clue);
        let stops_raising = check.claim.is_raising()
            && (RAISING.iter().any(|word| production.removed_parts.contains(*word))
                || CATCHING.iter().any(|word| production.added.has(word)));
        self.reworks(test.file)
            || stops_raising
            || self.is_revert(test.file)
            || (self.shrinks(test.file)
                && (production.bearing_on(test.file).removed >= SMALLEST_FEATURE
                    || production.removed.len() > REWORK))
            || self.uses_vanished(&clues, test.file)
            || clues.iter().any(is_removed)
    }

    /// Whether production code lost a word of these clues, or of a test's name.
    pub(super) fn loses_words_of(&self, clues: &[&str], name: &str) -> bool {
        let mut parts = clues.iter().copied().chain([name]).flat_map(name_parts);
        parts.any(|part| !is_common(&part) && self.production().removed_parts.contains(&part))
    }

    pub(super) fn changes_subject(&self, test: &Version) -> bool {
        self.production().bearing_on(test).is_changed
    }

    fn reworks(&self, test: &Version) -> bool {
        self.production().bearing_on(test).removed > REWORK
    }

    /// Taking back a test is not enough: code must go back too.
    fn is_revert(&self, test: &Version) -> bool {
        self.surroundings.undoes(&test.path) && !self.production().sources.is_empty()
    }

    /// Whether production code lost, for good, something that these clues name.
    pub(super) fn uses_vanished(&self, clues: &[&str], test: &Version) -> bool {
        let production = self.production();
        let is_gone = |clue: &&str| {
            production.vanished_folded.contains(&folded(clue))
                && (!self.context().still_has(&test.path, clue) || self.shrinks(test))
        };
        clues.iter().any(is_gone)
    }

    /// Whether production code, or the part of it that a test file names, got shorter by a feature's worth.
    pub(super) fn shrinks(&self, test: &Version) -> bool {
        let production = self.production();
        production.removed.len() >= production.added.len() + SMALLEST_FEATURE
            || production.bearing_on(test).shrinkage >= SMALLEST_FEATURE
    }
}
