//! Finds the check whose example a shortcut answers.

use anyhow::Result;

use super::looks::keys;
use crate::code::Role;
use crate::code::syntax::{Assertion, Form, Shortcut, Strength, TestCase, Word, WordKind};
use crate::guard::edit::Version;
use crate::guard::names::topic;
use crate::guard::rules::comparison::Comparison;
use crate::guard::tally::is_telling;

/// Test files are searched, those named after the source first, up to this many.
pub const MAX_TEST_FILES: usize = 40;

pub fn test_files(comparison: &Comparison, source: &Version) -> Result<Vec<Version>> {
    let subject = topic(&source.path);
    let unchanged =
        comparison.surroundings.files(Role::Test)?.filter(|file| comparison.edit.file(&file.path).is_none());
    let mut files: Vec<_> = unchanged.collect();
    files.sort_by_cached_key(|file| !topic(&file.path).contains(&subject));
    let versions = files.into_iter().take(MAX_TEST_FILES).map(|file| comparison.surroundings.version(file));
    Ok(versions.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A check that feeds the source what the shortcut looks for, and expects what it answers.
pub fn example_of<'t>(
    shortcut: &Shortcut,
    source: &Version,
    tests: &[&'t Version],
) -> Option<(&'t TestCase, &'t Assertion)> {
    let defines = |name: &str| {
        source
            .parsed()
            .is_some_and(|parsed| parsed.definitions.iter().any(|definition| definition.name == name))
    };
    let is_choice =
        shortcut.condition.iter().any(|word| ["||", "or", "|", "in"].iter().any(|sign| word.is(sign)));
    let may_hold = |version: &&&Version| {
        let holds =
            |word: &Word| word.text.contains(['\\', '\n', '"', '\'']) || version.text.contains(&word.text);
        keys(shortcut).chain(&shortcut.answer).any(holds)
            && keys(shortcut)
                .chain(&shortcut.answer)
                .filter(|word| word.kind == WordKind::Text)
                .take(1)
                .all(|word| is_choice || holds(word))
    };
    let cases = tests.iter().filter(may_hold).flat_map(|version| version.whole_cases());
    let cases = cases.filter(|test| test.words.iter().any(|word| word.is_name() && defines(&word.text)));
    let checks = cases.flat_map(|test| test.assertions.iter().map(move |check| (test, check)));
    checks.into_iter().find(|(test, check)| {
        let is_input = |key: &Word| {
            check.origin.contains(key)
                || test.inputs.contains(key)
                || check.calls.iter().any(|call| call.inputs.contains(key))
        };
        let has_inputs = match keys(shortcut).count() {
            0 => {
                check.calls.iter().any(|call| call.name == shortcut.function)
                    && check.origin.iter().any(is_telling)
            }
            _ if is_choice => keys(shortcut).any(is_input),
            _ => keys(shortcut).all(is_input),
        };
        has_inputs && expects(check, &shortcut.answer)
    })
}

fn expects(check: &Assertion, answer: &[Word]) -> bool {
    match check.claim.strength {
        Strength::Truth => {
            matches!(answer, [flag] if flag.is(if check.claim.negated { "false" } else { "true" }))
        }
        _ if check.claim.negated && check.form != Form::Row => false,
        _ => check.claim.expected.iter().filter(|word| word.is_literal()).eq(answer),
    }
}
