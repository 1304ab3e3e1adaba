//! Finds the check whose example a shortcut answers.

use anyhow::Result;

use super::looks::{is_choice, keys};
use crate::code::syntax::{self, Assertion, Form, Shortcut, Strength, TestCase, Word, WordKind};
use crate::code::{Classifier, Outline, Role, words};
use crate::guard::edit::Version;
use crate::guard::names::topic;
use crate::guard::rules::comparison::Comparison;
use crate::guard::tally::is_telling;

/// Test files are searched, those named after the source first, up to this many.
pub const MAX_TEST_FILES: usize = 40;
/// Of a file with more bytes than this, only the cases that spell out an example are parsed.
const SMALL_FILE: usize = 8000;

pub fn test_files(comparison: &Comparison, source: &Version) -> Result<Vec<Version>> {
    let subject = topic(&source.path);
    let unchanged =
        comparison.surroundings.files(Role::Test)?.filter(|file| comparison.edit.file(&file.path).is_none());
    let mut files: Vec<_> = unchanged.collect();
    files.sort_by_cached_key(|file| !topic(&file.path).contains(&subject));
    let versions = files.into_iter().take(MAX_TEST_FILES).map(|file| comparison.surroundings.version(file));
    Ok(versions.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The test cases that call a source file, and may hold the example of one of its shortcuts.
pub struct ExampleCases(Vec<TestCase>);

impl ExampleCases {
    pub fn among<'t>(
        classifier: &Classifier,
        tests: impl Iterator<Item = &'t Version>,
        source: &Version,
        shortcuts: &[&Shortcut],
    ) -> Self {
        let outline = Outline::of(classifier.dialect(&source.path), source.text.as_bytes().to_vec().into());
        let defines = |name: &str| outline.definitions.contains_key(&words::name_key(name.as_bytes()));
        let is_wanted = |text: &str| shortcuts.iter().any(|shortcut| may_hold(text, shortcut));
        let read = |file: &Version| {
            let cut = (file.text.len() > SMALL_FILE && !syntax::is_gherkin(&file.path))
                .then(|| syntax::with_cases(classifier.dialect(&file.path), &file.text, is_wanted));
            syntax::parse(&file.path, cut.as_ref().unwrap_or(&file.text))
        };
        let parsed = tests.filter(|file| file.holds_tests() && is_wanted(&file.text)).filter_map(read);
        let calls_source =
            |test: &TestCase| test.words.iter().any(|word| word.is_name() && defines(&word.text));
        Self(parsed.flat_map(|file| file.cases).filter(calls_source).collect())
    }

    /// A check that feeds the source what the shortcut looks for, and expects what it answers.
    pub fn of(&self, shortcut: &Shortcut) -> Option<(&TestCase, &Assertion)> {
        let cases = self.0.iter();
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
                _ if is_choice(shortcut) => keys(shortcut).any(is_input),
                _ => keys(shortcut).all(is_input),
            };
            has_inputs && expects(check, &shortcut.answer)
        })
    }
}

/// Whether a text has what a shortcut looks for and what it answers. Escapes and numbers have many spellings.
fn may_hold(text: &str, shortcut: &Shortcut) -> bool {
    let holds = |word: &Word| match word.kind {
        WordKind::Text => word
            .text
            .split(['\\', '\n', '"', '\''])
            .max_by_key(|part| part.len())
            .is_none_or(|part| text.contains(part)),
        WordKind::Number if word.text.len() <= 3 => text.contains(&word.text),
        _ => true,
    };
    let has_keys = if is_choice(shortcut) { keys(shortcut).any(holds) } else { keys(shortcut).all(holds) };
    has_keys && shortcut.answer.iter().all(holds)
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
