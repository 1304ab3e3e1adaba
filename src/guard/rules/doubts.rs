//! Which doubts hold for a lost test, a lost or looser check, a changed expectation, a new skip and a new mock.

use super::comparison::{Comparison, Reached};
use super::excuses::{REWORK, clues, is_common};
use super::reach::changed_code;
use super::red::was_waiting;
use crate::code::syntax::{
    Assertion, Form, Skip, Strength, Word, WordKind, name_parts, names_a_version, terms,
};
use crate::guard::checks::{Checks, MAX_HEIRS, has_same_lead, is_no_longer_awaited, operands, same_subject};
use crate::guard::doubt::Doubt;
use crate::guard::edit::Version;
use crate::guard::matching::{TestVersion, nearby};
use crate::guard::names::topic;
use crate::guard::strictness::{how_weaker, may_imply};
use crate::guard::tally::{Tally, is_telling};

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

/// Words in the name of something that may check its arguments.
const CHECKING: [&str; 10] =
    ["assert", "expect", "check", "verif", "should", "ensure", "must", "eventually", "wait", "require"];

/// Words that open another branch of an `if`.
const OTHER_WAYS: [&str; 5] = ["else", "elif", "elsif", "elseif", "#else"];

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
        (Doubt::NoChecks, test.code.assertions.is_empty()),
        (Doubt::WasConditional, !test.code.skips.is_empty()),
        (
            Doubt::OtherLanguage,
            context.opaque_topics.contains(&topic(&test.file.path)) && !gains.words.is_empty(),
        ),
    ]);
    doubts
}

/// Whether a test that stays in its file, has this one's name, or all its words and not many more.
fn is_repeated(comparison: &Comparison, test: TestVersion) -> bool {
    let after = comparison.edit.file(&test.file.path).and_then(|file| file.after.as_ref());
    let cases = after.map_or(&[][..], Version::whole_cases);
    let near = nearby(cases.partition_point(|case| case.line < test.code.line), cases.len());
    let own = &test.code.words;
    cases[near].iter().any(|other| {
        let (is_whole, is_short) = (other.words.len() >= own.len(), other.words.len() <= 2 * own.len());
        let can_fail = other.assertions.len() >= test.code.assertions.len() && !other.is_skipped();
        let is_namesake = other.name == test.code.name && other.groups == test.code.groups;
        can_fail && (is_namesake || is_whole && is_short && own.iter().all(|word| other.words.contains(word)))
    })
}

/// The test's own code is still there, and must not pass for a new test.
pub fn of_lingering_test(comparison: &Comparison, test: TestVersion) -> Doubts {
    let mut doubts = of_code(comparison, test, test.code.assertions.first());
    doubts.retain(|(doubt, _)| [Doubt::CodeShrank, Doubt::ExpectsError].contains(doubt));
    doubts
}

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

/// Whether the test now has two ways to go, and picks one by a version.
fn chooses_by_version(test: &Checks) -> bool {
    let added = &test.rest().added;
    added.has("else") && added.distinct().any(|name| names_a_version(name) || name.contains("available"))
}

/// Whether two checks differ only in how they quote a text.
fn is_requoted(old: &Assertion, new: &Assertion) -> bool {
    let bare = |check: &Assertion| -> String {
        check.claim.expected.iter().flat_map(|word| word.text.split(['\\', '"'])).collect()
    };
    old.claim.matcher == new.claim.matcher
        && old.claim.expected != new.claim.expected
        && bare(old) == bare(new)
}

/// Whether all that a check newly accepts is named in the code that the commit adds.
fn admits_new_code(comparison: &Comparison, old: &Assertion, new: &Assertion) -> bool {
    let known = name_parts(&old.text);
    let mut parts = name_parts(&new.text);
    parts.retain(|part| !known.contains(part));
    !parts.is_empty() && parts.iter().all(|part| comparison.production().added_parts.contains(part))
}

/// `new` is the looser check that took the place of `old`.
pub fn of_looser_check(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> Doubts {
    // No change of code calls for a check that cannot fail. In a rewritten test, it may only seem so.
    if new.is_swallowed || is_no_longer_awaited(old, new) || new.claim.strength == Strength::Nothing {
        let mut doubts = of_suite(comparison, test.after);
        doubts.extend([
            (Doubt::Respelt, comparison.context().is_restyled(test.after.file)),
            (Doubt::StepsChanged, test.rest().steps.len() > 2 * FEW_STEPS),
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
    let is_new_text = |word: &Word| {
        word.kind == WordKind::Text
            && is.alternatives == 1
            && !old.text.contains(&word.text)
            && !was.expected.iter().any(|old| old.text.contains(&word.text))
    };
    let is_new_name = |word: &Word| {
        word.is_name()
            && !old.text.contains(&word.text)
            && comparison.production().defined.contains(word.text.as_str())
    };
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
        && !comparison.context().still_has(&test.after.file.path, &was.matcher)
        && comparison.context().swaps_imports(test.after.file);
    doubts.extend([
        (Doubt::NewChecks, !others.is_empty() && !is_undisturbed),
        (Doubt::SameSubject, others.iter().any(|other| may_imply(other, old))),
        (Doubt::TestRewritten, !same_subject(old, new) && !may_imply(new, old)),
        (Doubt::Respelt, is_other_library || is_requoted(old, new)),
        (Doubt::NewValue, is.alternatives == 1 && is.expected.iter().any(is_new_name)),
        (Doubt::NewValue, is.alternatives > was.alternatives && admits_new_code(comparison, old, new)),
        (Doubt::KeepsText, keeps_text),
        (Doubt::NewValue, is.expected.iter().any(is_new_text) && !comparison.production().sources.is_empty()),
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
    let mut doubts = [of_code(comparison, test.before, Some(old)), of_test(comparison, test, false)].concat();
    doubts.extend([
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

pub fn of_lost_row(comparison: &Comparison, test: &Checks, row: &Assertion) -> Doubts {
    let mut inputs = row.origin.iter().filter(|word| is_telling(word)).peekable();
    let is_moved = inputs.peek().is_some() && inputs.all(|word| comparison.gains().words.has(&word.text));
    let is_reshaped = is_moved || !test.gained.is_empty() || !test.changed.is_empty();
    [
        of_code(comparison, test.before, Some(row)),
        of_test(comparison, test, false),
        vec![(Doubt::NewChecks, is_reshaped)],
    ]
    .concat()
}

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
        (Doubt::TestRewritten, calls_otherwise || is_other_call),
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

/// Whether the tests gain none of the words of a skip's condition or marker, so that it can only have moved.
fn was_there(comparison: &Comparison, test: &Checks, skip: &Skip) -> bool {
    let condition = skip.form.split_once(" if ").map_or(skip.form.as_str(), |(_, condition)| condition);
    let is_widened =
        test.before.code.skips.iter().any(|old| terms(&old.form).next() == terms(&skip.form).next());
    let is_known =
        |term: &str| !comparison.written().test_words.contains(term) && test.before.file.text.contains(term);
    !is_widened
        && !comparison.context().lift_skips.contains(test.after.file.path.as_str())
        && terms(condition).next().is_some()
        && terms(condition).all(is_known)
}

pub fn of_skip(comparison: &Comparison, test: &Checks, skip: &Skip) -> Doubts {
    const GUARDS: [&str; 8] = ["if", "unless", "return", "catch", "except", "rescue", "cfg", "guard"];
    let was_there = was_there(comparison, test, skip);
    if skip.always {
        return vec![(Doubt::OlderGuard, was_there && test.before.file.text.contains(&skip.text))];
    }
    let (rest, context) = (test.rest(), comparison.context());
    let lost_a_skip = test.before.code.skips.iter().any(|old| {
        test.after.code.skips.iter().all(|new| terms(&new.form).next() != terms(&old.form).next())
    });
    // A row of data that is marked as skipped changes by that alone.
    let changes_a_check = test.changed.iter().any(|(old, _)| old.form != Form::Row);
    let loses_a_check = test.lost.iter().any(|old| old.form != Form::Row);
    let is_for_feature = skip.form.contains("feature=");
    let tag = skip.form.strip_prefix("go:build").map(str::trim);
    let rows = |checks: &[&Assertion]| checks.iter().filter(|check| check.form == Form::Row).count();
    let is_shared = !test.after.code.lines.contains(&skip.line);
    vec![
        (Doubt::OlderGuard, was_there),
        (Doubt::RunElsewhere, tag.is_some_and(|tag| comparison.written().settings_words.contains(tag))),
        (Doubt::NewChecks, rows(&test.gained) > rows(&test.lost) + test.changed.len()),
        (Doubt::NewTests, is_shared && comparison.matching.new.iter().any(|case| case.is_test)),
        (Doubt::OtherCode, !comparison.production().sources.is_empty()),
        (Doubt::MuchWritten, comparison.written().is_much),
        (Doubt::OlderGuard, context.lose_guards.contains(test.after.file.path.as_str())),
        (Doubt::OlderGuard, lost_a_skip || GUARDS.iter().any(|word| rest.removed.has(word))),
        // `go fmt` adds a `go:build` line beside the older form.
        (
            Doubt::OlderGuard,
            skip.form.starts_with("go:build")
                && test.before.file.text.contains("// +build")
                && !test.before.file.text.contains("//go:build"),
        ),
        (Doubt::DependencyChanged, is_for_feature && context.changes_dependencies),
        (Doubt::Respelt, context.is_restyled(test.after.file)),
        (Doubt::NewChecks, changes_a_check || loses_a_check && !test.gained.is_empty()),
        (
            Doubt::Renamed,
            test.before.code.full_name() != test.after.code.full_name()
                || test.before.file.path != test.after.file.path,
        ),
        (Doubt::StepsChanged, rest.steps.len() > rest.new_steps + FEW_STEPS),
    ]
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
