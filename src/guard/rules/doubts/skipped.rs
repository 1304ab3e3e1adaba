//! Which doubts hold for a test that no longer runs.

use super::{Doubts, FEW_STEPS, of_code};
use crate::code::syntax::{Assertion, Form, Skip, terms};
use crate::guard::checks::Checks;
use crate::guard::doubt::Doubt;
use crate::guard::matching::TestVersion;
use crate::guard::rules::comparison::Comparison;

/// The test's own code is still there, and must not pass for a new test.
pub fn of_lingering_test(comparison: &Comparison, test: TestVersion) -> Doubts {
    let mut doubts = of_code(comparison, test, test.code.assertions.first());
    doubts.retain(|(doubt, _)| [Doubt::CodeShrank, Doubt::ExpectsError].contains(doubt));
    doubts
}

/// The names and values in a skip's condition or marker.
fn operands(skip: &Skip) -> impl Iterator<Item = &str> {
    const OPERATORS: [&str; 8] = ["not", "and", "or", "is", "in", "null", "true", "false"];
    let condition = skip.form.split_once(" if ").map_or(skip.form.as_str(), |(_, condition)| condition);
    terms(condition).filter(|term| !OPERATORS.contains(term))
}

/// Whether it replaces a conditional skip and shares no operand with it, so that their breadth cannot be compared.
fn is_restated(test: &Checks, skip: &Skip) -> bool {
    let is_replaced = |old: &&Skip| test.after.code.skips.iter().all(|new| new.form != old.form);
    let mut replaced = test.before.code.skips.iter().filter(is_replaced);
    replaced.any(|old| !old.always && operands(old).all(|was| operands(skip).all(|is| is != was)))
}

/// Whether the tests gain none of the words of a skip's condition or marker, so that it can only have moved.
fn was_there(comparison: &Comparison, test: &Checks, skip: &Skip) -> bool {
    let markers = terms(&skip.form).filter(|term| term.contains("skip") || term.contains("xfail")).collect();
    let is_widened =
        test.before.code.skips.iter().any(|old| terms(&old.form).next() == terms(&skip.form).next());
    let is_known =
        |term: &str| !comparison.written().test_words.contains(term) && test.before.file.text.contains(term);
    !is_widened
        && !comparison.context().lift_skips.contains(test.after.file.path.as_str())
        && [operands(skip).collect(), markers]
            .iter()
            .any(|words: &Vec<&str>| !words.is_empty() && words.iter().all(|word| is_known(word)))
}

pub fn of_skip(comparison: &Comparison, test: &Checks, skip: &Skip) -> Doubts {
    const GUARDS: [&str; 8] = ["if", "unless", "return", "catch", "except", "rescue", "cfg", "guard"];
    let was_there = was_there(comparison, test, skip);
    if skip.always {
        let (was, is) = (&test.before.code.name, &test.after.code.name);
        let is_moved = test.before.file.path != test.after.file.path;
        return vec![
            (Doubt::OlderGuard, was_there && test.before.file.text.contains(&skip.text)),
            (Doubt::OlderGuard, is_moved && !test.before.code.skips.is_empty()),
            (Doubt::Renamed, is_moved || !is.contains(was)),
        ];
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
        (Doubt::OlderGuard, was_there || is_restated(test, skip)),
        // PHPUnit's attributes are often written beside the annotations that they replace.
        (
            Doubt::OlderGuard,
            skip.text.starts_with("Requires")
                && test.before.code.skips.iter().any(|old| old.text.starts_with("@requires")),
        ),
        (Doubt::RunElsewhere, tag.is_some_and(|tag| comparison.written().settings_words.contains(tag))),
        (Doubt::RunElsewhere, tag.is_some() && comparison.written().code_gains_build_tag(&skip.text)),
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
