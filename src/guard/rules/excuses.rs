//! When the loss of a test or a check follows from what was done to production code.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use crate::code::syntax::{Assertion, Pattern, Word, WordKind, name_parts};
use crate::guard::edit::{Edit, Version};
use crate::guard::matching::Case;
use crate::guard::production::{Production, folded, topic};
use crate::guard::tally::{Tally, terms};

/// Fewer words than this is a changed formula, not a removed feature.
const SMALLEST_FEATURE: usize = 6;

/// Replacing more words than this changes too much to say which checks should have stayed.
pub const REWORK: usize = 25;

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
    pub(super) fn went_with_its_feature(&self, test: Case) -> Result<bool> {
        let (production, clues) = (self.production(), clues(&test.code.words));
        let deletes_subject = production
            .subjects_of(test.file)
            .any(|source| source.file.after.is_none() && topic(&source.file.path) == topic(&test.file.path));
        let title = folded(&test.code.full_name());
        let names_vanished = production
            .vanished
            .iter()
            .any(|word| word.len() > 4 && !is_common(word) && title.contains(&folded(word)));
        // A test for one platform or version goes when the code stops catering for it.
        let was_special = !test.code.skips.is_empty()
            && !production.removed.is_empty()
            && production.added.len() < production.removed.len();
        if deletes_subject
            || was_special
            || self.is_revert()
            || self.uses_vanished(&clues, test.file)
            || (names_vanished && self.shrinks(test.file))
        {
            return Ok(true);
        }
        let topics: FxHashSet<String> = clues
            .iter()
            .copied()
            .chain([test.code.name.as_str()])
            .flat_map(name_parts)
            .filter(|part| !is_common(part))
            .collect();
        let shares_topic =
            production.removed.distinct().flat_map(name_parts).any(|part| topics.contains(&part));
        if (self.shrinks(test.file) || self.reworks(test.file)) && shares_topic {
            return Ok(true);
        }
        Ok(self.surroundings.look_back(|edit| removed_subject(edit, test, &clues).then_some(()))?.is_some())
    }

    /// Whether one check of a test that stays was about something that production code lost or changed.
    pub(super) fn follows_removal(&self, test: Case, check: &Assertion) -> bool {
        let production = self.production();
        let clues = clues(check.origin.iter().chain(&check.claim.subject).chain(&check.claim.expected));
        let is_removed = |clue: &&str| production.removed.has(clue);
        let stops_raising = check.claim.is_raising()
            && (production.removed.distinct().any(is_raising)
                || production.added.distinct().any(is_catching));
        self.reworks(test.file)
            || stops_raising
            || self.is_revert()
            || (self.shrinks(test.file)
                && (production.subjects_of(test.file).any(|source| source.removed.len() >= SMALLEST_FEATURE)
                    || production.removed.len() > REWORK))
            || self.uses_vanished(&clues, test.file)
            || clues.iter().any(is_removed)
    }

    pub(super) fn changes_subject(&self, test: &Version) -> bool {
        self.production().subjects_of(test).next().is_some()
    }

    fn reworks(&self, test: &Version) -> bool {
        self.production().subjects_of(test).any(|source| source.removed.len() > REWORK)
    }

    /// The message alone is not enough: code must go back too.
    fn is_revert(&self) -> bool {
        self.surroundings.is_revert && !self.production().sources.is_empty()
    }

    /// Whether production code lost, for good, something that these clues name.
    pub(super) fn uses_vanished(&self, clues: &[&str], test: &Version) -> bool {
        let production = self.production();
        let still_used: FxHashSet<&str> = self
            .edit
            .file(&test.path)
            .and_then(|file| file.after.as_ref())
            .and_then(Version::parsed)
            .iter()
            .flat_map(|file| self::clues(&file.words))
            .collect();
        let vanished: FxHashSet<String> = production.vanished.iter().map(|word| folded(word)).collect();
        let is_gone = |clue: &&str| {
            vanished.contains(&folded(clue)) && (!still_used.contains(clue) || self.shrinks(test))
        };
        clues.iter().any(is_gone)
    }

    /// Whether production code, or the part of it that a test file names, got shorter by a feature's worth.
    pub(super) fn shrinks(&self, test: &Version) -> bool {
        let production = self.production();
        let is_shorter = |removed: &Tally, added: &Tally| removed.len() >= added.len() + SMALLEST_FEATURE;
        is_shorter(&production.removed, &production.added)
            || production.subjects_of(test).any(|source| is_shorter(&source.removed, &source.added))
    }
}

fn is_raising(name: &str) -> bool {
    name_parts(name)
        .iter()
        .any(|part| ["raise", "throw", "exception", "panic"].iter().any(|word| part.starts_with(word)))
}

fn is_catching(word: &str) -> bool {
    ["catch", "except", "rescue", "recover"].contains(&word)
}

/// Whether an earlier edit took away a definition that the test uses, or the file that it is named after.
fn removed_subject(edit: &Edit, test: Case, clues: &[&str]) -> bool {
    let sources =
        || edit.files.iter().filter(|file| file.before.as_ref().is_some_and(Version::is_production));
    let is_moved =
        || edit.files.iter().any(|file| file.before.is_none() && topic(&file.path) == topic(&test.file.path));
    if sources().any(|file| file.after.is_none() && topic(&file.path) == topic(&test.file.path))
        && !is_moved()
    {
        return true;
    }
    // Reading the text first spares parsing nearly every edit.
    let lost_somewhere = |clue: &&&str| {
        sources()
            .map(|file| file.texts())
            .any(|[before, after]| before.contains(**clue) && !terms(after).any(|term| term == **clue))
    };
    let suspects: Vec<&&str> =
        clues.iter().filter(|clue| terms(clue).count() == 1).filter(lost_somewhere).collect();
    let was_defined = |name: &str| {
        let holders =
            sources().filter_map(|file| file.before.as_ref()).filter(|version| version.text.contains(name));
        holders
            .filter_map(Version::parsed)
            .flat_map(|file| &file.definitions)
            .any(|definition| definition.name == name)
    };
    let defined: Vec<&&str> = suspects.into_iter().filter(|name| was_defined(name)).collect();
    !defined.is_empty() && {
        let production = Production::of(edit);
        defined.iter().any(|name| production.vanished.contains(**name))
    }
}
