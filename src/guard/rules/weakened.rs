//! `weakened`: a test still runs, but more wrong answers would pass it.

use anyhow::Result;

use super::Comparison;
use super::excuses::{REWORK, clues, is_common};
use crate::code::syntax::{self, Assertion, Claim, Form, Strength, Word, WordKind, name_parts};
use crate::guard::bag::{Bag, same};
use crate::guard::checks::{Checks, same_subject};
use crate::guard::{Finding, Rule};

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for test in comparison.running() {
        let finding = |line, message| {
            Finding::new(Rule::Weakened, &test.after.file.path, line, message)
                .in_test(test.after.code.full_name())
        };
        for (old, new) in &test.changed {
            if let Some(message) = how_weaker(test, old, new)
                && !is_made_up_for(comparison, test, old, new)
            {
                findings.push(finding(new.line, message).showing(&old.text, &new.text));
            }
        }
        for (old, new) in dropped(comparison, test) {
            findings.push(match new {
                Some(new) => {
                    finding(new.line, "a check was replaced by a looser one").showing(&old.text, &new.text)
                }
                None => finding(test.after.code.line, "a check was removed").showing(&old.text, ""),
            });
        }
    }
    Ok(findings)
}

pub fn how_weaker(test: &Checks, old: &Assertion, new: &Assertion) -> Option<&'static str> {
    let (was, is) = (&old.claim, &new.claim);
    let is_skip = test.after.code.skips.len() > test.before.code.skips.len();
    if was.strength == Strength::Nothing || old.is_swallowed {
        None
    } else if new.is_swallowed {
        Some("the check's failure is now caught and ignored")
    } else if is.strength == Strength::Nothing {
        Some("the check can no longer fail")
    } else if new.conditions > old.conditions && was == is && !is_skip {
        Some("the check is now made only under a condition")
    } else if was.strength == Strength::Unknown || is.strength == Strength::Unknown || is_reversed(was, is) {
        None
    } else if is.alternatives > was.alternatives {
        Some("the check now accepts more outcomes")
    } else if has_more_slack(was, is) {
        Some("the check's bound or tolerance was widened")
    } else if is_looser(old, new)
        || (syntax::is_laxer(&test.after.file.path, &was.matcher, &is.matcher)
            && same_subject(old, new)
            && is_same_or_implied(was, is))
    {
        Some("the check was replaced by a looser one")
    } else {
        None
    }
}

fn is_same_or_implied(was: &Claim, is: &Claim) -> bool {
    same(&was.expected, &is.expected) || is.expected.is_empty()
}

/// The opposite claim is another expectation, not a looser one.
pub fn is_reversed(was: &Claim, is: &Claim) -> bool {
    let is_absence = |claim: &Claim| {
        claim.strength == Strength::Exact
            && claim.expected.iter().all(|word| word.is("null") || word.is("0") || word.text.is_empty())
    };
    let is_presence = |claim: &Claim| {
        claim.strength == Strength::Presence && claim.expected.iter().all(|word| word.is("null"))
    };
    let is_negation = was.negated != is.negated
        && same(&was.expected, &is.expected)
        && (was.strength == Strength::Truth) == (is.strength == Strength::Truth);
    is_negation
        || was.is_raising() != is.is_raising()
            && !was.negated
            && is.strength != Strength::Presence
            && is.strength != Strength::Truth
        || (is.is_raising() && !was.is_raising())
        || (was.negated != is.negated && was.matcher == is.matcher && is.expected.is_empty())
        || (is_absence(was) && is_presence(is))
        || (is_presence(was) && is_absence(is))
}

fn is_looser(old: &Assertion, new: &Assertion) -> bool {
    let (was, is) = (&old.claim, &new.claim);
    let says_little = |claim: &Claim| {
        claim
            .expected
            .iter()
            .all(|word| word.is_punctuation() || word.is("null") || word.is("0") || word.is("1"))
    };
    match (was.strength, is.strength) {
        (Strength::Truth, _) => false,
        (before, Strength::Truth) => {
            before >= Strength::Partial
                && same_subject(old, new)
                && !(says_little(was) && (is.negated || !was.expected.is_empty()))
        }
        (Strength::Size, Strength::Partial) => !is.slack.is_empty() && same_subject(old, new),
        (Strength::Partial, Strength::Partial) => {
            is_shortened(&was.expected, &is.expected) && !is.negated || is_half_open(was, is)
        }
        (before, after) => {
            after < before
                && (same_subject(old, new)
                    || (after != Strength::Size && shares_names(old, new) && !is_respelt(was, is)))
        }
    }
}

/// `assertEquals(1, preg_match(pattern, text))` says what `assertRegExp(pattern, text)` does.
fn is_respelt(was: &Claim, is: &Claim) -> bool {
    !is.expected.is_empty() && is.expected.iter().chain(&is.subject).all(|word| was.subject.contains(word))
}

fn shares_names(old: &Assertion, new: &Assertion) -> bool {
    let names = |assertion| Bag::of(all_words(assertion).filter(|word| word.is_name()));
    names(old).similarity(&names(new)) >= 0.6
}

fn all_words(assertion: &Assertion) -> impl Iterator<Item = &Word> {
    assertion.claim.subject.iter().chain(&assertion.claim.expected)
}

/// Only a part of the old text must now be found.
fn is_shortened(old: &[Word], new: &[Word]) -> bool {
    matches!((old, new), ([old], [new]) if old.kind == WordKind::Text && old != new && old.text.contains(&new.text))
}

/// A value that had to be near another is now bounded on one side.
fn is_half_open(was: &Claim, is: &Claim) -> bool {
    matches!((&was.slack[..], &is.slack[..]), ([('~', _)], [('<' | '>', _)]))
}

fn has_more_slack(was: &Claim, is: &Claim) -> bool {
    let unit = |claim: &'_ Claim| {
        claim.expected.iter().filter(|word| word.is_name()).map(|word| word.text.clone()).collect::<Vec<_>>()
    };
    match (&was.slack[..], &is.slack[..]) {
        ([(sort, old), ..], [(new_sort, new), ..]) => {
            // `x >= 1` is `x > 0`.
            let is_same_bound = was.matcher != is.matcher && new - old == 1.0;
            sort == new_sort && new > old && !is_same_bound && (*sort == '~' || unit(was) == unit(is))
        }
        ([], [_]) => {
            was.strength == Strength::Partial
                && was.matcher == is.matcher
                && !matches!(is.slack[0].0, '<' | '>')
        }
        _ => false,
    }
}

/// Whether a looser check is balanced by another, or follows from what the code now does.
fn is_made_up_for(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> bool {
    if new.is_swallowed || new.claim.strength == Strength::Nothing {
        return false;
    }
    let is_as_strict = |other: &&Assertion| {
        let closes_range =
            is_half_open(&old.claim, &new.claim) && same_subject(old, other) && !other.claim.slack.is_empty();
        let is_equal = other.claim.strength >= old.claim.strength && how_weaker(test, old, other).is_none();
        let keeps_example = old.claim.expected.iter().any(Word::is_literal)
            && Bag::of(all_words(other)).share_of(Bag::of(&old.claim.expected).distinct()) >= 0.5;
        !std::ptr::eq(*other, new)
            && (closes_range || is_equal && (keeps_example || same_subject(old, other)))
    };
    let is_kept = |other: &&Assertion| other.claim == old.claim && other.conditions <= old.conditions;
    if test.is_split(old, new)
        || test.fresh().any(|other| is_as_strict(&other))
        || comparison.gains().assertions.iter().any(is_kept)
    {
        return true;
    }
    let production = comparison.production();
    let is_chance = |part: String| {
        ["rand", "random", "jitter", "shuffle", "uuid", "now", "rng", "randint", "uniform"]
            .contains(&part.as_str())
    };
    let adds_chance = production.added.distinct().flat_map(name_parts).any(is_chance);
    let (was, is) = (Bag::with_terms(&old.claim.expected), Bag::with_terms(&new.claim.expected));
    let follows_code = is.minus(&was).distinct().any(|text| text.len() > 1 && production.added.has(text))
        || was.minus(&is).distinct().any(|text| text.len() > 1 && production.removed.has(text));
    let is_rework = production
        .subjects_of(test.after.file)
        .any(|source| source.added.len() + source.removed.len() > 2 * REWORK);
    let is_other_check = !same_subject(old, new)
        || !same_inputs(test)
        || (old.claim.strength == new.claim.strength
            && new.claim.alternatives == 1
            && new.claim.slack.is_empty());
    let lost_names = all_words(old).filter(|word| !all_words(new).any(|kept| kept == *word));
    let lost_its_feature = comparison.uses_vanished(&clues(lost_names), test.before.file);
    lost_its_feature || adds_chance || follows_code || (is_rework && is_other_check)
}

pub fn same_inputs(test: &Checks) -> bool {
    let (before, after) = (Bag::of(&test.before.code.inputs), Bag::of(&test.after.code.inputs));
    before.minus(&after).is_empty() && after.minus(&before).is_empty()
}

/// The checks that are gone, each with the looser one that took its place, if one did.
fn dropped<'e>(comparison: &Comparison, test: &Checks<'e>) -> Vec<(&'e Assertion, Option<&'e Assertion>)> {
    let counts = |assertion: &&Assertion| {
        assertion.form != Form::Row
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
    lost.retain(|old| {
        !is_repeated(test, old)
            && !is_now_implicit(test, old)
            && !comparison.gains().continues(old)
            && !lost_its_subject(test, old)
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
        if new.is_none_or(|new| is_loose(new) || expects_failure(new))
            && !comparison.follows_removal(test.before, old)
        {
            found.push((old, new));
        }
    }
    found
}

/// The same check stood on the next line, or one about the same subject implies it.
fn is_repeated(test: &Checks, old: &Assertion) -> bool {
    let copies =
        |case: &syntax::TestCase| case.assertions.iter().filter(|other| other.claim == old.claim).count();
    let neighbours = test
        .before
        .code
        .assertions
        .iter()
        .filter(|other| other.claim == old.claim && other.line.abs_diff(old.line) <= 1);
    let is_implied = |other: &Assertion| {
        old.claim.strength <= Strength::Presence
            && other.claim.strength > Strength::Presence
            && other.claim.subject.starts_with(&old.claim.subject)
    };
    let has_no_steps = || {
        old.origin.iter().any(Word::is_literal)
            && old.claim.subject == old.origin
            && test.before.code.inputs.is_empty()
    };
    (copies(test.after.code) > 0 && (neighbours.count() > 1 || has_no_steps()))
        || test.after.code.assertions.iter().any(is_implied)
}

/// `assert!(result.is_ok())` became `result.unwrap()`.
fn is_now_implicit(test: &Checks, old: &Assertion) -> bool {
    let implicit = |case: &syntax::TestCase| {
        case.words.iter().filter(|word| syntax::is_implicit_check(&test.after.file.path, word)).count()
    };
    old.claim.strength != Strength::Exact && implicit(test.after.code) > implicit(test.before.code)
}

/// A check on a step goes with the step, if the test keeps others: `err` has no value without its call.
fn lost_its_subject(test: &Checks, old: &Assertion) -> bool {
    let denies_error = old.claim.negated && old.claim.strength == Strength::Unknown;
    let is_by_the_way = old.claim.subject != old.origin
        || denies_error
        || old.form == Form::Helper
        || old.claim.matcher == "fail";
    let (before, after) = (Bag::of(&test.before.code.words), Bag::of(&test.after.code.words));
    let (removed, added) = (before.minus(&after), after.minus(&before));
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
