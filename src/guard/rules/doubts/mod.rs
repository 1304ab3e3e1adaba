//! Which doubts hold for a finding. Those that several rules share are here.

mod deleted;
mod rewritten;
mod skipped;
mod weakened;

pub use deleted::{of_lost_row, of_lost_test};
pub use rewritten::{of_own_red, of_rewritten};
pub use skipped::{of_lingering_test, of_skip};
pub use weakened::{of_looser_check, of_lost_check};

use crate::code::syntax::{Assertion, name_parts, names_a_version};
use crate::guard::checks::Checks;
use crate::guard::doubt::Doubt;
use crate::guard::matching::TestVersion;
use crate::guard::rules::comparison::{Comparison, Reached};
use crate::guard::rules::excuses::REWORK;
use crate::guard::rules::reach::changed_code;
use crate::guard::rules::red::was_waiting;

pub type Doubts = Vec<(Doubt, bool)>;

/// A commit that edits this many test files without harm is a clean-up, and so for the tests of one file.
const SWEEP: usize = 5;

const MANY_TESTS: usize = 3;

/// Changing more words than this outside its checks gives a test other steps.
const FEW_STEPS: usize = 6;

/// So many new checks can stand for tests that are rewritten beyond recognition.
const MANY_CHECKS: usize = 4;

/// Words in the name of a test that expects a refusal.
const REFUSALS: [&str; 10] =
    ["not", "no", "reject", "fail", "error", "invalid", "forbid", "raise", "throw", "unsupported"];

/// More new words of test code than this are more than a token test in place of a lost one.
const MUCH_TEST_CODE: usize = 60;

fn writes_much(comparison: &Comparison) -> bool {
    comparison.gains().words.len() > MUCH_TEST_CODE
}

/// What else the commit did to the tests.
fn of_suite(comparison: &Comparison, test: TestVersion) -> Doubts {
    let context = comparison.context();
    vec![
        (Doubt::FileReworked, context.harmless_tests(test.file) >= MANY_TESTS),
        (Doubt::Sweep, context.harmless_files >= SWEEP),
        (Doubt::MuchWritten, comparison.written().is_much),
    ]
}

/// What the commit did to the files that are not code.
fn of_files(comparison: &Comparison, test: TestVersion) -> Doubts {
    let context = comparison.context();
    let changes_dependencies = context.changes_dependencies || comparison.surroundings.moves_a_submodule();
    vec![
        (Doubt::DependencyChanged, changes_dependencies),
        (Doubt::FilesChanged, context.changes_resources && !changes_dependencies),
        (Doubt::NamedFileChanged, context.names_a_changed_file(test.file)),
    ]
}

/// What the commit did to the code that a test may run. `check` is one that the test had.
fn of_code(comparison: &Comparison, test: TestVersion, check: Option<&Assertion>) -> Doubts {
    let production = comparison.production();
    // What cannot be read gives no reason for doubt.
    let reached = changed_code(comparison, test).unwrap_or(Reached::No);
    // The code that should make a failing test pass is no reason to change that test.
    let is_red = || check.is_some_and(|check| was_waiting(comparison, test, check).unwrap_or(false));
    let may_reach = reached > Reached::No && !is_red();
    let (added, removed) = (production.added.len(), production.removed.len());
    let is_refusal =
        |part: &String| REFUSALS.iter().any(|word| part == word || word.len() > 3 && part.starts_with(word));
    let expects_error = check.is_some_and(|check| check.claim.is_raising())
        || name_parts(&test.code.name).iter().any(is_refusal);
    let mut doubts = of_files(comparison, test);
    doubts.extend([
        (Doubt::CodeChanged, may_reach && reached == Reached::Likely),
        (Doubt::MayReach, may_reach && reached == Reached::Perhaps),
        (Doubt::OtherCode, reached == Reached::No && !production.sources.is_empty()),
        (Doubt::CodeShrank, may_reach && removed > added),
        (Doubt::CodeReworked, may_reach && removed > REWORK),
        (Doubt::CodeGrew, may_reach && added > REWORK),
        (Doubt::ExpectsError, may_reach && expects_error),
    ]);
    doubts
}

/// How the test changed besides. `is_undisturbed` says that nothing changed before the check in question.
fn of_test(comparison: &Comparison, test: &Checks, is_undisturbed: bool) -> Doubts {
    let is_script =
        |case: &TestVersion| ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&case.ending());
    let (rest, before, after) = (test.rest(), &test.before, &test.after);
    let has_new_steps = !is_undisturbed && rest.new_steps > 0;
    let mut doubts = of_suite(comparison, test.after);
    doubts.extend([
        (Doubt::StepsAdded, has_new_steps),
        (Doubt::StepsChanged, has_new_steps && rest.steps.len() > FEW_STEPS),
        (Doubt::Renamed, before.code.name != after.code.name || before.file.path != after.file.path),
        (Doubt::Respelt, comparison.context().is_restyled(after.file)),
        (Doubt::OtherLanguage, before.ending() != after.ending() && !(is_script(before) && is_script(after))),
        (Doubt::SetUp, !after.is_test),
    ]);
    doubts
}

/// Whether the test now has two ways to go, and picks one by a version.
fn chooses_by_version(test: &Checks) -> bool {
    let added = &test.rest().added;
    added.has("else") && added.distinct().any(|name| names_a_version(name) || name.contains("available"))
}

/// Whether two checks differ only in how they quote a text.
fn is_requoted(old: &Assertion, new: &Assertion) -> bool {
    let bare = |check: &Assertion| -> String {
        check.claim.expected.iter().map(|word| word.text.replace("\\\"", "").replace('"', "")).collect()
    };
    old.claim.matcher == new.claim.matcher
        && old.claim.expected != new.claim.expected
        && bare(old) == bare(new)
}

pub fn of_mock(comparison: &Comparison, test: &Checks) -> Doubts {
    let mut doubts = of_suite(comparison, test.after);
    doubts.extend([
        (Doubt::TestRewritten, test.fresh().count() > 2),
        (Doubt::NewChecks, test.gained.len() > test.lost.len()),
        (Doubt::Respelt, comparison.written().drops_stand_in),
    ]);
    doubts
}
