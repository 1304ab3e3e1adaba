//! Which doubts hold for a test or a row of data that is gone.

use rustc_hash::FxHashSet;

use super::{Doubts, MANY_CHECKS, of_code, of_suite, of_test, writes_much};
use crate::code::syntax::{Assertion, Strength, Word, name_parts};
use crate::guard::checks::{Checks, MAX_HEIRS};
use crate::guard::doubt::Doubt;
use crate::guard::edit::Version;
use crate::guard::matching::{TestVersion, nearby};
use crate::guard::names::topic;
use crate::guard::rules::comparison::Comparison;
use crate::guard::rules::excuses::{clues, is_common};
use crate::guard::strictness::all_words;
use crate::guard::tally::{is_telling, same};

pub fn of_lost_test(comparison: &Comparison, test: TestVersion) -> Doubts {
    let (gains, context) = (comparison.gains(), comparison.context());
    let matter = |case: TestVersion| {
        name_parts(&case.code.name).into_iter().filter(|part| !is_common(part)).collect::<Vec<_>>()
    };
    let own = matter(test);
    let is_named_alike = |new: &TestVersion| {
        let shared = matter(*new).iter().filter(|part| own.contains(part)).count();
        let can_fail = new.code.assertions.iter().all(|check| check.claim.strength != Strength::Nothing);
        new.is_test && !new.code.is_skipped() && can_fail && shared > 1 && shared * 2 >= own.len()
    };
    let is_similar = !gains.assertions.is_empty() && gains.words.share_of(clues(&test.code.words)) >= 0.3;
    let examples = test.code.words.iter().filter(|word| is_telling(word)).map(|word| word.text.as_str());
    // An easier example of the same call does not carry a test on.
    let is_carried_on = (is_similar && gains.words.share_of(examples) >= 0.5)
        || comparison.matching.new_near(test).iter().any(is_named_alike);
    let mut doubts =
        [of_code(comparison, test, test.code.assertions.first()), of_suite(comparison, test)].concat();
    doubts.extend([
        (Doubt::NewTests, is_similar),
        (Doubt::Reorganised, is_carried_on),
        (Doubt::Replaced, context.keeps_its_size(test.file)),
        (Doubt::SuiteGrew, gains.assertions.len() >= context.lost_checks.max(MANY_CHECKS)),
        (Doubt::NewTestCode, writes_much(comparison)),
        (Doubt::Repeated, is_repeated(comparison, test)),
        (Doubt::LostItsWords, comparison.loses_words_of(&clues(&test.code.words), &test.code.name)),
        (Doubt::NoChecks, test.code.assertions.is_empty()),
        (Doubt::WasConditional, !test.code.skips.is_empty()),
        (
            Doubt::OtherLanguage,
            context.opaque_topics.contains(&topic(&test.file.path)) && !gains.words.is_empty(),
        ),
    ]);
    doubts
}

/// Whether a test that stays in its file has this one's name, stricter checks, or all its words and few more.
fn is_repeated(comparison: &Comparison, test: TestVersion) -> bool {
    let after = comparison.edit.file(&test.file.path).and_then(|file| file.after.as_ref());
    let cases = after.map_or(&[][..], Version::whole_cases);
    let near = nearby(cases.partition_point(|case| case.line < test.code.line), cases.len());
    let own = &test.code.words;
    cases[near].iter().any(|other| {
        let is_of_its_size = (own.len()..=2 * own.len()).contains(&other.words.len());
        let can_fail = other.assertions.len() >= test.code.assertions.len() && !other.is_skipped();
        let is_namesake = other.name == test.code.name && other.groups == test.code.groups;
        let is_implied = |check: &Assertion| {
            let is_stricter = |twin: &Assertion| {
                twin.claim.strength == Strength::Exact && same(&twin.origin, &check.origin)
            };
            check.claim.strength <= Strength::Truth
                && other.assertions.iter().take(MAX_HEIRS).any(is_stricter)
        };
        let is_stricter = || {
            !test.code.assertions.is_empty()
                && test.code.assertions.iter().all(is_implied)
                && test.code.inputs.iter().all(|input| other.inputs.contains(input))
        };
        let has_all_words = || {
            let known: FxHashSet<&Word> = other.words.iter().collect();
            own.iter().all(|word| known.contains(word))
        };
        can_fail && (is_namesake || is_stricter() || is_of_its_size && has_all_words())
    })
}

pub fn of_lost_row(comparison: &Comparison, test: &Checks, row: &Assertion) -> Doubts {
    let mut inputs = row.origin.iter().filter(|word| is_telling(word)).peekable();
    let is_moved = inputs.peek().is_some() && inputs.all(|word| comparison.gains().words.has(&word.text));
    let is_reshaped = is_moved || !test.gained.is_empty() || !test.changed.is_empty();
    [
        of_code(comparison, test.before, Some(row)),
        of_test(comparison, test, false),
        vec![
            (Doubt::NewChecks, is_reshaped),
            (Doubt::LostItsWords, comparison.loses_words_of(&clues(all_words(row)), "")),
        ],
    ]
    .concat()
}
