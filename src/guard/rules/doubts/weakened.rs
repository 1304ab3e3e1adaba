//! Which doubts hold for a check that is looser, or gone.

use super::{
    Doubts, FEW_STEPS, MANY_CHECKS, chooses_by_version, is_requoted, of_code, of_suite, of_test, writes_much,
};
use crate::code::syntax::{Assertion, Strength, Word, WordKind, name_parts, terms};
use crate::guard::checks::{Checks, MAX_HEIRS, has_same_lead, is_no_longer_awaited, operands, same_subject};
use crate::guard::doubt::Doubt;
use crate::guard::matching::TestVersion;
use crate::guard::rules::comparison::Comparison;
use crate::guard::strictness::{how_weaker, may_imply};
use crate::guard::tally::{Tally, is_telling};

/// Words in the name of something that may check its arguments.
const CHECKING: [&str; 10] =
    ["assert", "expect", "check", "verif", "should", "ensure", "must", "eventually", "wait", "require"];

/// Words that open another branch of an `if`.
const OTHER_WAYS: [&str; 5] = ["else", "elif", "elsif", "elseif", "#else"];

/// The new and the stricter checks of a test, but for `new`.
fn other_checks<'e>(test: &Checks<'e>, new: Option<&Assertion>) -> Vec<&'e Assertion> {
    let is_new_claim = |(was, is): &&(&Assertion, &Assertion)| {
        how_weaker(test, was, is).is_none()
            && (was.claim.strength < is.claim.strength
                || was.claim.matcher != is.claim.matcher
                || !same_subject(was, is))
    };
    let changed = test.changed.iter().take(MAX_HEIRS).filter(is_new_claim).map(|(_, is)| *is);
    let counts = |other: &&Assertion| {
        new.is_none_or(|new| {
            other.text != new.text || other.claim != new.claim && other.claim.slack.is_empty()
        }) && other.claim.strength > Strength::Presence
            && !other.is_swallowed
    };
    changed.chain(test.gained.iter().take(MAX_HEIRS).copied()).filter(counts).collect()
}

/// Whether a check now accepts something that the changed code may give.
fn expects_new_code(comparison: &Comparison, old: &Assertion, new: &Assertion) -> bool {
    let (production, was, is) = (comparison.production(), &old.claim, &new.claim);
    if is.alternatives > was.alternatives {
        let (known, mut parts) = (name_parts(&old.text), name_parts(&new.text));
        parts.retain(|part| !known.contains(part));
        return !parts.is_empty() && parts.iter().all(|part| production.added_parts.contains(part));
    }
    let may_be_given = |word: &Word| match word.kind {
        WordKind::Text => {
            !production.sources.is_empty() && !was.expected.iter().any(|old| old.text.contains(&word.text))
        }
        _ => word.is_name() && production.defined.contains(word.text.as_str()),
    };
    is.alternatives == 1
        && is.expected.iter().any(|word| !old.text.contains(&word.text) && may_be_given(word))
}

/// `new` is the looser check that took the place of `old`.
pub fn of_looser_check(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> Doubts {
    // No change of code calls for a check that cannot fail. In a rewritten test, it may only seem so.
    if new.is_swallowed || is_no_longer_awaited(old, new) || new.claim.strength == Strength::Nothing {
        let may_wait_otherwise = !test.gained.is_empty() || test.rest().new_steps > FEW_STEPS;
        let mut doubts = of_suite(comparison, test.after);
        doubts.extend([
            (Doubt::Respelt, comparison.context().is_restyled(test.after.file)),
            (Doubt::StepsChanged, test.rest().steps.len() > 2 * FEW_STEPS),
            (Doubt::SameSubject, is_no_longer_awaited(old, new) && may_wait_otherwise),
        ]);
        return doubts;
    }
    let is_undisturbed = same_subject(old, new) && has_same_lead(old, new);
    let others = other_checks(test, Some(new));
    let mut doubts =
        [of_code(comparison, test.before, Some(old)), of_test(comparison, test, is_undisturbed)].concat();
    // What happened elsewhere does not explain a looser check on the very same thing.
    if is_undisturbed {
        let elsewhere = [
            Doubt::CodeShrank,
            Doubt::CodeGrew,
            Doubt::FilesChanged,
            Doubt::DependencyChanged,
            Doubt::MuchWritten,
        ];
        doubts.retain(|(doubt, _)| !elsewhere.contains(doubt));
    }
    let (was, is) = (&old.claim, &new.claim);
    // A clean-up respells checks, but has no reason to move a bound or to cut a text short.
    let is_cut_short = matches!((&was.expected[..], &is.expected[..]), ([whole], [part]) if whole != part && whole.text.contains(&part.text));
    if same_subject(old, new) && (is_cut_short || !was.slack.is_empty()) {
        doubts.retain(|(doubt, _)| ![Doubt::Sweep, Doubt::FileReworked].contains(doubt));
    }
    let context = comparison.context();
    let texts = was.expected.iter().filter(|word| word.kind == WordKind::Text);
    let old_terms: Vec<&str> = texts.flat_map(|word| terms(&word.text)).collect();
    let keeps_text = old_terms.len() > 1
        && is.alternatives == 1
        && (doubts.contains(&(Doubt::CodeChanged, true))
            || context.changes_resources
            || context.changes_fixture)
        && Tally::with_terms(&is.expected).share_of(old_terms) >= 0.5;
    let is_other_library = was.matcher != is.matcher
        && was.matcher.starts_with(char::is_alphabetic)
        && !context.still_has(&test.after.file.path, &was.matcher)
        && context.swaps_imports(test.after.file);
    doubts.extend([
        (Doubt::NewChecks, !others.is_empty() && !is_undisturbed),
        (Doubt::SameSubject, others.iter().any(|other| may_imply(other, old))),
        (Doubt::TestRewritten, !same_subject(old, new) && !may_imply(new, old)),
        (Doubt::Respelt, is_other_library || is_requoted(old, new)),
        (Doubt::NewValue, expects_new_code(comparison, old, new)),
        (Doubt::KeepsText, keeps_text),
        (Doubt::NewTestCode, !is_undisturbed && writes_much(comparison)),
        (Doubt::ByVersion, chooses_by_version(test)),
    ]);
    doubts
}

pub fn of_lost_check(comparison: &Comparison, test: &Checks, old: &Assertion) -> Doubts {
    let (rest, gains, others) = (test.rest(), comparison.gains(), other_checks(test, None));
    let guards_a_step = (!test.after.code.assertions.is_empty() || !test.after.is_test)
        && (old.claim.expected.iter().all(|word| word.is("null")) && old.claim.strength != Strength::Truth
            || old.claim.matcher == "fail");
    let mut values = old.claim.expected.iter().filter(|word| is_telling(word));
    // What it was about is still there, and goes to something that is not known as an assertion.
    let is_kept = |words: &Tally| !words.is_empty() && words.distinct().all(|word| !rest.removed.has(word));
    let may_check =
        |name: &str| name_parts(name).iter().any(|part| CHECKING.iter().any(|word| part.contains(word)));
    let is_handed_on = (rest.added.distinct().any(may_check) || !test.changed.is_empty())
        && (is_kept(&Tally::of(&old.claim.expected)) && old.claim.expected.iter().any(is_telling)
            || is_kept(&operands(old)))
        || rest.new_steps > 0 && rest.steps.has(&old.claim.matcher) && !rest.removed.has(&old.claim.matcher);
    let count = |case: TestVersion| {
        case.code.assertions.iter().take(MAX_HEIRS).filter(|it| it.text == old.text).count()
    };
    let mut doubts = [of_code(comparison, test.before, Some(old)), of_test(comparison, test, false)].concat();
    // Code that goes from another file does not explain it.
    if comparison.production().bearing_on(test.before.file).shrinkage == 0 {
        doubts.retain(|(doubt, _)| *doubt != Doubt::CodeShrank);
    }
    doubts.extend([
        (Doubt::Respelt, count(test.after) >= count(test.before).max(1)),
        (Doubt::NewChecks, !others.is_empty()),
        (Doubt::SameSubject, others.iter().any(|other| may_imply(other, old))),
        (Doubt::CheckedElsewhere, gains.has_subject_of(old) || rest.claims.contains_key(&old.claim.key())),
        (Doubt::NewTests, values.any(|value| gains.words.has(&value.text))),
        (Doubt::SuiteGrew, gains.assertions.len() >= test.lost.len().max(MANY_CHECKS)),
        (Doubt::Respelt, is_handed_on),
        (Doubt::NewTestCode, writes_much(comparison)),
        (Doubt::GuardedAStep, guards_a_step && !rest.steps.is_empty()),
        (Doubt::UnknownMatcher, old.claim.strength == Strength::Unknown),
        (Doubt::WasConditional, old.conditions > 0 || OTHER_WAYS.iter().any(|word| rest.removed.has(word))),
    ]);
    doubts
}
