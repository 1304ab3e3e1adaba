//! Which doubts hold for a lost test, a lost or looser check, a changed expectation and a new skip.

use super::comparison::Comparison;
use super::excuses::{REWORK, clues, is_common};
use super::reach::{Reached, changed_code};
use crate::code::syntax::{Assertion, Form, Skip, Strength, name_parts};
use crate::guard::checks::{Checks, MAX_HEIRS, same_subject};
use crate::guard::doubt::Doubt;
use crate::guard::matching::TestVersion;
use crate::guard::names::topic;
use crate::guard::strictness::how_weaker;
use crate::guard::tally::{Tally, is_telling, terms};

pub type Doubts = Vec<(Doubt, bool)>;

/// A commit that edits this many test files without harm is a clean-up.
const SWEEP: usize = 5;
/// Changing more words than this outside its checks gives a test other steps.
const FEW_STEPS: usize = 6;
/// So many new checks can stand for tests that are rewritten beyond recognition.
const MANY_CHECKS: usize = 4;

fn of_code(comparison: &Comparison, test: TestVersion) -> Doubts {
    let production = comparison.production();
    vec![
        // A project that cannot be listed gives no reason for doubt.
        (
            Doubt::CodeChanged,
            production.bearing_on(test.file).is_changed
                || matches!(changed_code(comparison, test), Ok(Reached::Yes)),
        ),
        (Doubt::CodeReworked, production.removed.len() > REWORK),
        (Doubt::Sweep, comparison.context().harmless_files >= SWEEP),
    ]
}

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
        || comparison.matching.new_near(test).iter().any(is_named_alike)
        || (context.lost_tests > 1 && gains.assertions.len() >= context.lost_checks.max(MANY_CHECKS));
    let changes_code = !comparison.production().sources.is_empty();
    let mut doubts = of_code(comparison, test);
    doubts.extend([
        (Doubt::NewTests, is_similar || is_carried_on),
        (Doubt::CodeChanged, is_carried_on && changes_code),
        (Doubt::Reorganised, is_carried_on && !changes_code),
        (Doubt::NoChecks, test.code.assertions.is_empty()),
        (Doubt::FilesChanged, context.changes_dependencies || context.changes_resources),
        (
            Doubt::OtherLanguage,
            context.opaque_topics.contains(&topic(&test.file.path)) && !gains.words.is_empty(),
        ),
    ]);
    doubts
}

/// The test's own code is still there, and must not pass for a new test.
pub fn of_lingering_test(comparison: &Comparison, test: TestVersion) -> Doubts {
    of_code(comparison, test)
}

fn of_test(comparison: &Comparison, test: &Checks) -> Doubts {
    let is_typed =
        |case: &TestVersion| ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&case.ending());
    vec![
        (Doubt::StepsChanged, test.rest().steps.len() > FEW_STEPS),
        (Doubt::Respelt, comparison.context().is_restyled(test.after.file)),
        (
            Doubt::OtherLanguage,
            test.before.ending() != test.after.ending() && !(is_typed(&test.before) && is_typed(&test.after)),
        ),
        (Doubt::SetUp, !test.after.is_test),
        (Doubt::Merge, comparison.surroundings.is_merge()),
    ]
}

/// `new` is the looser check that took the place of `old`, if one did.
pub fn of_weaker_check(
    comparison: &Comparison,
    test: &Checks,
    old: &Assertion,
    new: Option<&Assertion>,
) -> Doubts {
    let changed = test.changed.iter().take(MAX_HEIRS).filter(|(was, is)| how_weaker(test, was, is).is_none());
    let changed = changed
        .filter(|(was, is)| was.claim.strength < is.claim.strength || was.claim.matcher != is.claim.matcher);
    let others = changed.map(|(_, is)| *is).chain(test.gained.iter().take(MAX_HEIRS).copied());
    let is_other = |other: &&Assertion| new.is_none_or(|new| other.text != new.text);
    let others: Vec<&Assertion> = others
        .filter(is_other)
        .filter(|other| other.claim.strength > Strength::Presence && !other.is_swallowed)
        .collect();
    let root = |check: &'_ Assertion| {
        check
            .claim
            .subject
            .iter()
            .find(|word| word.is_name() && !["self", "this", "len", "await"].contains(&word.text.as_str()))
            .cloned()
    };
    let mentions = |check: &Assertion, other: &Assertion| {
        root(other).is_some_and(|name| terms(&check.text).any(|term| term == name.text))
    };
    let is_related = |other: &&Assertion| mentions(old, other) || mentions(other, old);
    let guards_a_step = new.is_none()
        && !test.after.code.assertions.is_empty()
        && (old.claim.expected.iter().all(|word| word.is("null")) && old.claim.strength != Strength::Truth
            || old.claim.matcher == "fail");
    let values = || old.claim.expected.iter().filter(|word| is_telling(word)).map(|word| word.text.as_str());
    let mut doubts = [of_code(comparison, test.before), of_test(comparison, test)].concat();
    doubts.extend([
        (Doubt::NewChecks, !others.is_empty()),
        (Doubt::CodeChanged, values().any(|value| comparison.production().touches(value))),
        (Doubt::NewTests, new.is_none() && values().any(|value| comparison.gains().words.has(value))),
        // Its matcher is still called, through something that is not known as an assertion.
        (
            Doubt::Respelt,
            new.is_none()
                && test.rest().steps.has(&old.claim.matcher)
                && !test.rest().removed.has(&old.claim.matcher)
                && !test.rest().added.is_empty(),
        ),
        (Doubt::SameSubject, others.iter().any(is_related)),
        (Doubt::SetUp, guards_a_step && !test.rest().steps.is_empty()),
        (Doubt::FilesChanged, comparison.context().changes_resources),
    ]);
    // A looser check on the very same thing is not explained by what happened elsewhere.
    if new.is_some_and(|new| {
        same_subject(old, new) && (new.claim.strength < old.claim.strength || !new.claim.slack.is_empty())
    }) {
        doubts.retain(|(doubt, _)| ![Doubt::CodeReworked, Doubt::FilesChanged, Doubt::Sweep].contains(doubt));
    }
    // No change of code calls for a check that cannot fail.
    if new.is_some_and(|new| new.is_swallowed || new.claim.strength == Strength::Nothing) {
        doubts.retain(|(doubt, _)| {
            ![
                Doubt::CodeChanged,
                Doubt::CodeReworked,
                Doubt::FilesChanged,
                Doubt::SameSubject,
                Doubt::StepsChanged,
                Doubt::NewChecks,
            ]
            .contains(doubt)
        });
    }
    doubts
}

pub fn of_lost_row(comparison: &Comparison, test: &Checks) -> Doubts {
    let is_reshaped = !test.gained.is_empty() || !test.changed.is_empty();
    [of_code(comparison, test.before), of_test(comparison, test), vec![(Doubt::NewChecks, is_reshaped)]]
        .concat()
}

pub fn of_rewritten(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> Doubts {
    let (context, was, is) = (comparison.context(), &old.claim, &new.claim);
    let calls_otherwise = test.rest().steps.distinct().any(|word| !is_common(word));
    let is_other_matcher = was.matcher != is.matcher && was.negated == is.negated;
    let is_other_call =
        old.form == Form::Helper && Tally::of(&was.subject).len() != Tally::of(&is.subject).len();
    let mut doubts = of_test(comparison, test);
    doubts.extend([
        (Doubt::DependencyChanged, context.changes_dependencies),
        (Doubt::FilesChanged, context.changes_resources),
        (Doubt::TestRewritten, calls_otherwise || is_other_call),
        (Doubt::NewChecks, !test.gained.is_empty()),
        (
            Doubt::Respelt,
            is_other_matcher
                && (was.expected.is_empty()
                    || is.expected.is_empty()
                    || test.changed.len() > 1
                    || !test.gained.is_empty()),
        ),
        (Doubt::SetUp, old.form == Form::Helper),
        (Doubt::Sweep, context.harmless_files >= SWEEP && comparison.edit.files.len() > 2 * SWEEP),
    ]);
    doubts
}

pub fn of_skip(comparison: &Comparison, test: &Checks, skip: &Skip) -> Doubts {
    const GUARDS: [&str; 8] = ["if", "unless", "return", "catch", "except", "rescue", "cfg", "guard"];
    if skip.always {
        return Vec::new();
    }
    let rest = test.rest();
    let lost_a_skip = test.before.code.skips.iter().any(|old| {
        test.after.code.skips.iter().all(|new| terms(&new.form).next() != terms(&old.form).next())
    });
    let is_for_feature = skip.form.contains("feature=");
    vec![
        (Doubt::OlderGuard, comparison.context().lose_guards.contains(test.after.file.path.as_str())),
        (Doubt::OlderGuard, lost_a_skip || GUARDS.iter().any(|word| rest.removed.has(word))),
        // `go fmt` adds a `go:build` line beside the older form.
        (Doubt::OlderGuard, skip.form.starts_with("go:build") && test.before.file.text.contains("// +build")),
        (Doubt::DependencyChanged, is_for_feature && comparison.context().changes_dependencies),
        (Doubt::Respelt, comparison.context().is_restyled(test.after.file)),
        (Doubt::NewChecks, test.fresh().any(|check| check.form == Form::Direct)),
        (Doubt::CodeReworked, comparison.production().removed.len() > REWORK),
    ]
}
