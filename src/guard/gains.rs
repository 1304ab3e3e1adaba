//! What the tests gained in an edit, and whether a lost check lives on in that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::Checks;
use super::edit::Edit;
use super::matching::Matching;
use super::tally::{Tally, is_telling, key};
use crate::code::syntax::{Assertion, Form, Strength, WordKind, terms};

/// What the tests have after an edit and did not have before.
#[derive(Default)]
pub struct Gains<'e> {
    pub assertions: Vec<&'e Assertion>,
    pub words: Tally<'e>,
    /// For the key of each claim, the fewest conditions that it stands under.
    claims: FxHashMap<u64, usize>,
    pub has_rows: bool,
    /// The keys of what their checks are about.
    subjects: FxHashSet<u64>,
}

impl<'e> Gains<'e> {
    pub fn of(edit: &'e Edit, matching: &Matching<'e>, checks: &[Checks<'e>]) -> Self {
        let mut gains = Self::default();
        for test in checks.iter().filter(|test| test.before.code.words != test.after.code.words) {
            gains.assertions.extend(test.fresh());
            gains.words.add(
                &Tally::with_terms(&test.after.code.words).minus(&Tally::with_terms(&test.before.code.words)),
            );
        }
        for case in matching.new.iter().filter(|case| !case.code.is_skipped()) {
            gains.assertions.extend(&case.code.assertions);
            gains.words.add(&Tally::with_terms(&case.code.words));
        }
        gains
            .assertions
            .retain(|assertion| assertion.claim.strength != Strength::Nothing && !assertion.is_swallowed);
        for assertion in &gains.assertions {
            let fewest = gains.claims.entry(assertion.claim.key()).or_insert(usize::MAX);
            *fewest = assertion.conditions.min(*fewest);
            gains.subjects.insert(key(&assertion.origin));
            gains.has_rows |= assertion.form == Form::Row;
            gains.words.add(&Tally::with_terms(assertion.origin.iter().chain(&assertion.claim.expected)));
        }
        for file in edit.files.iter().filter(|file| {
            file.after
                .as_ref()
                .is_some_and(|after| after.role.is_test_side() && (file.is_compared || !after.is_code))
        }) {
            let [before, after] = [&file.before, &file.after].map(|side| match side {
                Some(version) if version.is_code => {
                    Tally::with_terms(version.parsed().into_iter().flat_map(|parsed| &parsed.words))
                }
                Some(data) => terms(&data.text).collect(),
                None => Tally::default(),
            });
            gains.words.add(&after.minus(&before));
        }
        gains
    }

    /// Whether the very same claim is now made elsewhere, under no more conditions.
    pub fn has(&self, lost: &Assertion) -> bool {
        self.claims.get(&lost.claim.key()).is_some_and(|&conditions| conditions <= lost.conditions)
    }

    /// Whether a new or changed check is about the same call.
    pub fn has_subject_of(&self, lost: &Assertion) -> bool {
        lost.origin.len() > 1 && self.subjects.contains(&key(&lost.origin))
    }

    /// Whether an assertion's example, or failing that its names, turn up among the gains.
    pub fn continues(&self, lost: &Assertion) -> bool {
        let words = || lost.origin.iter().chain(&lost.claim.expected);
        let is_held = |text: &str| {
            self.words.has(text) || (terms(text).next().is_some() && self.words.share_of(terms(text)) == 1.0)
        };
        let examples: Vec<&str> =
            words().filter(|word| is_telling(word)).map(|word| word.text.as_str()).collect();
        if examples.is_empty() {
            let names = lost
                .claim
                .subject
                .iter()
                .chain(&lost.claim.expected)
                .filter(|word| word.kind == WordKind::Name);
            return !self.assertions.is_empty()
                && self.words.share_of(names.map(|word| word.text.as_str())) >= 0.6;
        }
        examples.iter().filter(|text| is_held(text)).count() * 4 >= examples.len() * 3
    }
}
