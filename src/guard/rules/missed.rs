//! Whether a test that no longer runs leaves a gap.

use anyhow::Result;

use super::comparison::Comparison;
use crate::code::syntax::{Assertion, Strength, TestCase};
use crate::guard::edit::Version;
use crate::guard::matching::TestVersion;
use crate::guard::tally::{Tally, same};

/// Whether a test that no longer runs did something that no other does, to code that is still there.
pub fn is_missed(comparison: &Comparison, test: TestVersion) -> Result<bool> {
    let code = test.code;
    let cannot_fail = code.assertions.iter().all(|check| check.claim.strength == Strength::Nothing);
    let did_nothing = cannot_fail && (code.has_subtests || code.steps.len() < 7);
    if code.is_skipped()
        || did_nothing
        || comparison.context().rivals(test).iter().any(|other| covers(other, code))
    {
        return Ok(false);
    }
    Ok(!comparison.went_with_its_feature(test)? && !was_copied_earlier(comparison, test)?)
}

/// Whether another test makes every check of this one, on the same inputs.
pub fn covers(other: &TestCase, test: &TestCase) -> bool {
    let is_made = |check: &Assertion| {
        other.assertions.iter().any(|twin| {
            same(&twin.origin, &check.origin)
                && same(&twin.claim.expected, &check.claim.expected)
                && twin.claim.strength >= check.claim.strength
        })
    };
    let has_same_code = || Tally::of(&other.words).share_of(super::excuses::clues(&test.words)) >= 0.9;
    !other.is_skipped()
        && test.assertions.iter().all(is_made)
        && test.inputs.iter().all(|input| other.inputs.contains(input))
        && has_same_code()
}

/// A move in two steps: an earlier commit added the copy.
fn was_copied_earlier(comparison: &Comparison, test: TestVersion) -> Result<bool> {
    let has_copy = |version: &Version| {
        version.cases().iter().any(|other| other.name == test.code.name && covers(other, test.code))
    };
    Ok(comparison.past()?.namesakes(test).any(has_copy))
}
