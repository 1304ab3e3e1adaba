//! Whether one assertion lets more through than another.

use super::checks::{Checks, is_no_longer_awaited, same_subject};
use super::tally::{Tally, is_telling, same};
use crate::code::syntax::{self, Assertion, Claim, Strength, Word, WordKind};

pub fn how_weaker(test: &Checks, old: &Assertion, new: &Assertion) -> Option<&'static str> {
    let (was, is) = (&old.claim, &new.claim);
    let is_skip = test.after.code.skips.len() > test.before.code.skips.len();
    if was.strength == Strength::Nothing || old.is_swallowed {
        None
    } else if new.is_swallowed {
        Some("the check's failure is now caught and ignored")
    } else if is_no_longer_awaited(old, new) {
        Some("the test no longer waits for the check, so it cannot fail")
    } else if is.strength == Strength::Nothing && compares_the_same(old, new) {
        None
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

/// Two variables that are filled in the same way look like one value, though steps may lie between them.
fn compares_the_same(old: &Assertion, new: &Assertion) -> bool {
    same(&old.origin, &new.origin)
        && !new.claim.expected.is_empty()
        && same(&old.claim.expected, &new.claim.expected)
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

fn is_type_query(word: &Word) -> bool {
    ["class", "__class__", "type", "typeof", "getClass", "GetType", "get_class"]
        .iter()
        .any(|name| word.is(name))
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
        // `is True` asks for one value, as the old check did.
        (_, Strength::Truth)
            if ["is", "==", "===", "toBe", "assertIs", "assertSame"].contains(&is.matcher.as_str()) =>
        {
            false
        }
        (before, Strength::Truth) => {
            before >= Strength::Partial
                && same_subject(old, new)
                && !(says_little(was) && (is.negated || !was.expected.is_empty()))
        }
        (Strength::Exact, Strength::Size) if was.expected.is_empty() || same(&was.expected, &is.expected) => {
            false
        }
        // `x.class == Cart` asks no more than `assert_instance_of Cart, x` does.
        (_, Strength::Presence)
            if same(&was.expected, &is.expected) && was.subject.iter().any(is_type_query) =>
        {
            false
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
    let names = |assertion| Tally::of(all_words(assertion).filter(|word| word.is_name()));
    names(old).similarity(&names(new)) >= 0.6
}

/// Whether a check could take over from a lost one: it is about the same thing, its whole or its parts.
pub fn may_imply(heir: &Assertion, lost: &Assertion) -> bool {
    let (was, is) = (&lost.claim, &heir.claim);
    let holds =
        |whole: &[Word], part: &[Word]| !part.is_empty() && whole.windows(part.len()).any(|run| run == part);
    let mut values = was.expected.iter().filter(|word| is_telling(word));
    let has = |word: &Word, value: &Word| {
        word == value
            || word.kind == WordKind::Text && value.text.len() > 4 && word.text.contains(&value.text)
    };
    let keeps_a_value = values.any(|value| all_words(heir).any(|word| has(word, value)));
    if same_subject(lost, heir) {
        return keeps_a_value || is.strength >= was.strength || is.strength == Strength::Partial;
    }
    let is_about = |one: &Assertion, other: &Assertion| {
        holds(&one.claim.subject, &other.claim.subject)
            || holds(&one.claim.expected, &other.claim.subject)
            || holds(&one.origin, &other.origin)
    };
    keeps_a_value || is_about(heir, lost) || is_about(lost, heir)
}

pub fn all_words(assertion: &Assertion) -> impl Iterator<Item = &Word> {
    assertion.claim.subject.iter().chain(&assertion.claim.expected)
}

/// Only a part of the old text must now be found.
fn is_shortened(old: &[Word], new: &[Word]) -> bool {
    matches!((old, new), ([old], [new]) if old.kind == WordKind::Text && old != new && old.text.contains(&new.text))
}

/// A value that had to be near another is now bounded on one side.
pub fn is_half_open(was: &Claim, is: &Claim) -> bool {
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
