//! Which doubts hold for a changed expectation.

use super::{Doubts, chooses_by_version, is_requoted, of_files, of_test};
use crate::code::syntax::{Assertion, Form, Strength, Word, WordKind};
use crate::guard::checks::{Checks, MAX_HEIRS, has_same_lead};
use crate::guard::doubt::Doubt;
use crate::guard::rules::comparison::Comparison;
use crate::guard::rules::excuses::is_common;
use crate::guard::strictness::may_imply;
use crate::guard::tally::Tally;

pub fn of_rewritten(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> Doubts {
    let (context, was, is) = (comparison.context(), &old.claim, &new.claim);
    let is_undisturbed = has_same_lead(old, new) && !was.is_raising();
    let calls_otherwise = !is_undisturbed && test.rest().steps.distinct().any(|word| !is_common(word));
    let (had, has) = (Tally::of(&was.expected), Tally::of(&is.expected));
    let is_other_call = old.form == Form::Helper
        && (Tally::of(&was.subject).len() != Tally::of(&is.subject).len() || had.minus(&has).is_empty());
    let is_other_matcher = was.matcher != is.matcher
        && was.negated == is.negated
        && (was.expected.is_empty()
            || is.expected.is_empty()
            || test.changed.len() > 1
            || !test.gained.is_empty());
    let is_negated = |check: &Assertion| check.origin.iter().any(|word| word.is("!") || word.is("not"));
    let placeholders = |words: &[Word]| {
        let texts = words.iter().filter(|word| word.kind == WordKind::Text);
        let opens_code = |rest: &&str| rest.starts_with(|c: char| c.is_alphabetic() || "$@_{".contains(c));
        texts.map(|word| word.text.split('{').skip(1).filter(opens_code).count()).sum::<usize>()
    };
    let mut doubts = [of_files(comparison, test.after), of_test(comparison, test, is_undisturbed)].concat();
    doubts.extend([
        (Doubt::Respelt, is_requoted(old, new)),
        (Doubt::OtherCode, !comparison.production().sources.is_empty()),
        // What looks like a new name or version may yet give another result.
        (Doubt::MayReach, comparison.changes_subject(test.after.file)),
        (Doubt::SetUp, context.extends_fixture(test.after.file)),
        (Doubt::TestRewritten, calls_otherwise || is_other_call || is_negated(old) != is_negated(new)),
        (Doubt::NewChecks, !test.gained.is_empty() && !is_undisturbed),
        (Doubt::SameSubject, test.gained.iter().take(MAX_HEIRS).any(|other| may_imply(other, old))),
        (Doubt::Respelt, is_other_matcher || placeholders(&is.expected) > placeholders(&was.expected)),
        (Doubt::UnknownMatcher, old.form != Form::Row && was.strength == Strength::Unknown),
        (Doubt::ByVersion, chooses_by_version(test)),
    ]);
    doubts
}

/// For an expectation that the commit which should have met it changed.
pub fn of_own_red(comparison: &Comparison, test: &Checks) -> Doubts {
    let mut doubts = of_test(comparison, test, false);
    // The code that a red waits for may be of any size.
    doubts.retain(|(doubt, _)| *doubt != Doubt::MuchWritten);
    doubts.push((Doubt::NewChecks, !test.gained.is_empty()));
    doubts
}
