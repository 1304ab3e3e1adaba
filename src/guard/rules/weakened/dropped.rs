//! Checks that left a test which stays.

use crate::code::syntax::{self, Assertion, Form, Strength, Word};
use crate::guard::checks::{Checks, MAX_HEIRS};
use crate::guard::fields;
use crate::guard::rules::comparison::Comparison;
use crate::guard::rules::excuses::is_common;
use crate::guard::strictness::{is_reversed, may_imply};
use crate::guard::tally::is_telling;

/// The checks that are gone, each with the looser one that took its place, if one did.
pub fn dropped<'e>(
    comparison: &Comparison,
    test: &Checks<'e>,
) -> Vec<(&'e Assertion, Option<&'e Assertion>)> {
    let counts = |assertion: &&Assertion| {
        matches!(assertion.form, Form::Direct | Form::Helper)
            && assertion.claim.strength != Strength::Nothing
            && !assertion.is_swallowed
    };
    let mut lost: Vec<&Assertion> = test.lost.iter().copied().filter(counts).collect();
    // A helper, a snapshot or a table can stand for any number of checks.
    let is_sweeping = |new: &Assertion| {
        new.claim.strength == Strength::Unknown && new.claim.matcher != "fail"
            || new.claim.matcher.to_lowercase().contains("snapshot")
    };
    if lost.is_empty() || test.gained.iter().any(|new| is_sweeping(new)) {
        return Vec::new();
    }
    // `assert!(result.is_ok())` became `result.unwrap()`.
    let implicit = |case: &syntax::TestCase| syntax::implicit_checks(&test.after.file.path, &case.words);
    let gains_implicit = implicit(test.after.code) > implicit(test.before.code);
    lost.retain(|old| {
        let is_dead_branch = old.is_for_version && !test.after.code.assertions.is_empty();
        let is_now_implicit = gains_implicit && old.claim.strength != Strength::Exact;
        if is_dead_branch || is_repeated(test, old) || is_now_implicit || comparison.gains().continues(old) {
            return false;
        }
        !lost_its_subject(test, old) || fields::is_left_out(test.versions(), old) || is_exchanged(test, old)
    });
    let is_strict = |new: &Assertion| new.claim.strength > Strength::Presence;
    if !lost.is_empty()
        && test.gained.iter().any(|new| is_strict(new))
        && comparison.changes_subject(test.after.file)
    {
        return Vec::new();
    }
    let mut gained = test.gained.iter().copied();
    let mut found = Vec::new();
    for old in lost {
        let new = gained.next();
        let is_loose = |new: &Assertion| {
            new.claim.strength == Strength::Nothing
                || (new.claim.strength == Strength::Presence
                    && old.claim.strength == Strength::Exact
                    && !is_reversed(&old.claim, &new.claim))
        };
        let expects_failure = |new: &Assertion| {
            new.claim.is_raising()
                && !old.claim.is_raising()
                && old.claim.strength == Strength::Exact
                && comparison.production().sources.is_empty()
                && !test.before.code.assertions.iter().any(|old| old.claim.matcher == "fail")
        };
        if is_exchanged(test, old) && !comparison.follows_removal(test.before, old) {
            found.push((old, None));
        } else if new.is_none_or(|new| is_loose(new) || expects_failure(new))
            && !comparison.follows_removal(test.before, old)
        {
            found.push((old, new));
        }
    }
    found
}

/// With nothing else changed, a check on something else does not make up for one that stated a value.
fn is_exchanged(test: &Checks, old: &Assertion) -> bool {
    let mut gained = test.gained.iter().take(MAX_HEIRS);
    old.form == Form::Direct
        && old.claim.strength == Strength::Exact
        && old.claim.expected.iter().any(is_telling)
        && test.rest().steps.is_empty()
        && test.changed.is_empty()
        && !test.gained.is_empty()
        && gained.all(|new| new.claim.matcher == old.claim.matcher && !may_imply(new, old))
}

/// The same check stood on the next line, or one about the same subject implies it.
fn is_repeated(test: &Checks, old: &Assertion) -> bool {
    let neighbours = test
        .before
        .code
        .assertions
        .iter()
        .filter(|other| other.claim == old.claim && other.line.abs_diff(old.line) <= 1);
    let is_implied = |other: &Assertion| {
        let has_a_type = other.claim.strength == Strength::Presence
            && !other.claim.negated
            && other.claim.expected.iter().any(Word::is_name)
            && matches!(&old.claim.expected[..], [only] if only.is("null"));
        old.claim.strength <= Strength::Presence
            && (other.claim.strength > Strength::Presence || has_a_type)
            && other.claim.subject.starts_with(&old.claim.subject)
    };
    let has_no_steps = || {
        old.origin.iter().any(Word::is_literal)
            && old.claim.subject == old.origin
            && test.before.code.inputs.is_empty()
    };
    (test.rest().claims.contains_key(&old.claim.key()) && (neighbours.count() > 1 || has_no_steps()))
        || test.after.code.assertions.iter().take(MAX_HEIRS).any(is_implied)
}

/// A check on a step goes with the step, if the test keeps others: `err` has no value without its call.
fn lost_its_subject(test: &Checks, old: &Assertion) -> bool {
    let denies_error = old.claim.negated && old.claim.strength == Strength::Unknown;
    let is_by_the_way = old.claim.subject != old.origin
        || denies_error
        || old.form == Form::Helper
        || old.claim.matcher == "fail";
    let (removed, added) = (&test.rest().removed, &test.rest().added);
    let step_is_gone = old.calls.last().is_none_or(|call| removed.has(&call.name));
    let is_replaced = added.distinct().any(|text| !is_common(text));
    let guards_setup =
        old.claim.expected.iter().all(|word| word.is("null")) && old.claim.strength != Strength::Truth;
    let is_still_called = old.form == Form::Helper && !removed.has(&old.claim.matcher);
    is_still_called
        || is_by_the_way
            && step_is_gone
            && (is_replaced || guards_setup)
            && !test.after.code.assertions.is_empty()
}
