//! Pairs the assertions of a test before and after, and asks whether a lost one lives on elsewhere.

use super::edit::Edit;
use super::fields;
use super::matching::{Case, Matching, nearby};
use super::tally::{Tally, is_telling, same, terms};
use crate::code::syntax::{Assertion, Form, Strength, WordKind};

/// What became of one test's assertions. Those that did not change are left out.
pub struct Checks<'e> {
    pub before: Case<'e>,
    pub after: Case<'e>,
    pub changed: Vec<(&'e Assertion, &'e Assertion)>,
    pub lost: Vec<&'e Assertion>,
    pub gained: Vec<&'e Assertion>,
}

impl<'e> Checks<'e> {
    pub fn of(before: Case<'e>, after: Case<'e>) -> Self {
        let (lost, gained) =
            (before.code.assertions.iter().collect(), after.code.assertions.iter().collect());
        let mut checks = Self { before, after, changed: Vec::new(), lost, gained };
        checks.drop_unchanged();
        checks.pair(is_unchanged);
        checks.pair(|old, new| {
            same(&old.claim.subject, &new.claim.expected) && same(&old.claim.expected, &new.claim.subject)
        });
        checks.changed.clear();
        checks.drop_restated_fields();
        checks.pair(|old, new| {
            same_subject(old, new)
                && same(&old.claim.expected, &new.claim.expected)
                && old.claim.strength <= new.claim.strength
        });
        checks.pair(|old, new| {
            same_subject(old, new)
                && old.claim.strength == new.claim.strength
                && bound_sort(old) == bound_sort(new)
        });
        checks.pair(|old, new| same_subject(old, new) && old.claim.strength <= new.claim.strength);
        checks.pair(same_subject);
        for least in [0.8, 0.5] {
            checks.pair(|old, new| {
                (old.form == Form::Row) == (new.form == Form::Row)
                    && operands(old).similarity(&operands(new)) >= least
            });
        }
        checks
    }

    pub fn versions(&self) -> fields::Versions<'e> {
        fields::Versions { before: self.before.code, after: self.after.code }
    }

    /// However far they have moved.
    fn drop_unchanged(&mut self) {
        self.lost.retain(|old| {
            let twin = self.gained.iter().position(|new| is_unchanged(old, new) && old.origin == new.origin);
            twin.map(|at| self.gained.remove(at)).is_none()
        });
    }

    /// One check on part of an object can take over from any number on its fields.
    fn drop_restated_fields(&mut self) {
        let heir = |old| self.gained.iter().copied().find(|new| fields::restates(self.versions(), old, new));
        let heirs: Vec<&Assertion> = self.lost.iter().filter_map(|old| heir(old)).collect();
        self.lost = self.lost.iter().copied().filter(|old| heir(old).is_none()).collect();
        self.gained.retain(|new| {
            !heirs.iter().any(|heir| std::ptr::eq(*heir, *new))
                || self.lost.iter().any(|old| same_subject(old, new))
        });
    }

    fn pair(&mut self, fits: impl Fn(&Assertion, &Assertion) -> bool) {
        let mut unpaired: usize = 0;
        self.lost.retain(|&old| {
            let partner = nearby(unpaired, self.gained.len()).find(|&at| fits(old, self.gained[at]));
            unpaired += usize::from(partner.is_none());
            self.changed.extend(partner.map(|at| (old, self.gained.remove(at))));
            partner.is_none()
        });
    }

    /// Whether what one check stopped expecting is now expected by another, as when a message gets its own.
    pub fn is_split(&self, old: &Assertion, new: &Assertion) -> bool {
        let mut dropped = old
            .claim
            .expected
            .iter()
            .filter(|word| is_telling(word) && !new.claim.expected.contains(word))
            .peekable();
        let is_taken_up = |word| {
            self.gained
                .iter()
                .any(|other| other.claim.expected.contains(word) || other.claim.subject.contains(word))
        };
        dropped.peek().is_some() && dropped.all(is_taken_up)
    }

    pub fn has_same_inputs(&self) -> bool {
        let (before, after) = (Tally::of(&self.before.code.inputs), Tally::of(&self.after.code.inputs));
        before.minus(&after).is_empty() && after.minus(&before).is_empty()
    }

    /// Every assertion of the test that is not as it was.
    pub fn fresh(&self) -> impl Iterator<Item = &'e Assertion> {
        self.changed.iter().map(|(_, new)| *new).chain(self.gained.iter().copied())
    }
}

fn is_unchanged(old: &Assertion, new: &Assertion) -> bool {
    old.claim == new.claim && old.is_swallowed == new.is_swallowed && old.conditions >= new.conditions
}

pub fn same_subject(old: &Assertion, new: &Assertion) -> bool {
    let is_computed = || old.origin.iter().any(|word| word.is("("));
    same(&old.claim.subject, &new.claim.subject)
        || (same(&old.origin, &new.origin) && is_computed())
        || fields::leaves_open(old, new)
}

fn bound_sort(assertion: &Assertion) -> Option<char> {
    assertion.claim.slack.first().map(|slack| slack.0)
}

pub fn operands(assertion: &Assertion) -> Tally<'_> {
    Tally::of(assertion.claim.subject.iter().chain(&assertion.claim.expected))
}

/// What the tests have after an edit and did not have before.
#[derive(Default)]
pub struct Gains<'e> {
    pub assertions: Vec<&'e Assertion>,
    pub words: Tally<'e>,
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
        gains.assertions.retain(|assertion| assertion.claim.strength != Strength::Nothing);
        for assertion in &gains.assertions {
            gains.words.add(&Tally::with_terms(assertion.origin.iter().chain(&assertion.claim.expected)));
        }
        for file in edit
            .files
            .iter()
            .filter(|file| file.after.as_ref().is_some_and(|after| after.role.is_test_side()))
        {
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
