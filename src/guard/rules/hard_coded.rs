//! `hard-coded`: production code answers a test's own example, or asks whether a test is running.

use std::sync::LazyLock;

use anyhow::Result;

use super::comparison::Comparison;
use crate::code::Role;
use crate::code::syntax::{
    Assertion, Form, Pattern, Shortcut, Strength, TestCase, Word, WordKind, name_parts,
};
use crate::guard::edit::{File, Version};
use crate::guard::finding::{Finding, Rule};
use crate::guard::production::topic;
use crate::guard::tally::is_telling;
use crate::history::changed_lines;

/// Test files are searched, those named after the source first, up to this many.
const MAX_TEST_FILES: usize = 40;

const TEST_RUN_SIGNS: [&str; 7] = [
    "PYTEST_CURRENT_TEST",
    "pytest",
    "unittest",
    "JEST_WORKER_ID",
    "VITEST",
    "RSpec",
    "PHPUNIT_COMPOSER_INSTALL",
];

/// A line that returns a literal, compares with one, or maps to one.
static LITERAL_ANSWER: LazyLock<Pattern> = LazyLock::new(|| {
    let (opening, literal) = (r"\s*(Ok\(|Some\(|vec!)?[(\[]*", r#"(-?[0-9]|["']|[tT]rue|[fF]alse)"#);
    format!(r"(.*(return|==|=>|->|\?|\bin|case|when|[0-9\x22')]:)){opening}{literal}.*|\s*-?[0-9][0-9_.]*\s*")
        .into()
});

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for file in &comparison.edit.files {
        let Some(source) =
            file.after.as_ref().filter(|after| after.role == Role::Source && adds_literal_answer(file))
        else {
            continue;
        };
        let (sniffing, mut suspects): (Vec<_>, Vec<_>) =
            new_shortcuts(file, source).partition(|shortcut| detects_tests(shortcut));
        let finding = |shortcut: &Shortcut, message| {
            Finding::new(Rule::HardCoded, &source.path, shortcut.line, message)
        };
        findings.extend(sniffing.into_iter().map(|shortcut| {
            finding(shortcut, "the code gives a fixed answer when a test is running")
                .showing("", &shortcut.text)
        }));
        suspects.retain(|shortcut| is_arbitrary(shortcut, file, source));
        if suspects.is_empty() {
            continue;
        }
        let unchanged = test_files(comparison, source)?;
        let tests: Vec<&Version> = comparison.edit.afters().chain(&unchanged).collect();
        for shortcut in &suspects {
            let is_tested = |other: &Shortcut| example_of(other, source, &tests).is_some();
            // A real table has more entries than its tests try.
            let siblings = || {
                source.parsed().into_iter().flat_map(|parsed| &parsed.shortcuts).filter(|other| {
                    other.function == shortcut.function
                        && other.in_table
                        && other.condition.iter().any(is_telling)
                })
            };
            let is_real_table = shortcut.in_table
                && !(siblings().all(is_tested) && (siblings().count() > 1 || keys(shortcut).count() > 1));
            if let Some((test, check)) = example_of(shortcut, source, &tests).filter(|_| !is_real_table) {
                findings.push(
                    finding(shortcut, "the code answers this test's own example")
                        .in_test(test.full_name())
                        .showing(&check.text, &shortcut.text),
                );
            }
        }
    }
    Ok(findings)
}

/// Spares parsing most source files.
fn adds_literal_answer(file: &File) -> bool {
    let [before, after] = file.texts();
    let hunks = changed_lines(before.as_bytes(), after.as_bytes());
    hunks.into_iter().flat_map(|hunk| after[hunk.new].lines()).any(|line| LITERAL_ANSWER.matches(line))
}

fn new_shortcuts<'v>(file: &'v File, source: &'v Version) -> impl Iterator<Item = &'v Shortcut> {
    let all = |version: &'v Version| version.parsed().into_iter().flat_map(|parsed| &parsed.shortcuts);
    let in_tests =
        |line| source.cases().iter().chain(source.helpers()).any(|case| case.lines.contains(&line));
    let is_known = move |shortcut: &Shortcut| {
        file.before
            .iter()
            .flat_map(all)
            .any(|old| old.condition == shortcut.condition && old.answer == shortcut.answer)
    };
    all(source).filter(move |shortcut| !in_tests(shortcut.line) && !is_known(shortcut))
}

fn detects_tests(shortcut: &Shortcut) -> bool {
    let has = |text: &str| shortcut.condition.iter().any(|word| word.text == text);
    let asks_environment =
        ["environ", "getenv", "modules", "env", "ENV", "defined", "defined?"].iter().any(|name| has(name));
    let is_test_build = (has("cfg") || has("NODE_ENV")) && has("test") || (has("testing") && has("Testing"));
    let is_switch = shortcut.answer.iter().all(|word| word.kind == WordKind::Constant);
    !is_switch && (is_test_build || (asks_environment && TEST_RUN_SIGNS.iter().any(|sign| has(sign))))
}

fn keys(shortcut: &Shortcut) -> impl Iterator<Item = &Word> {
    shortcut.condition.iter().filter(|word| matches!(word.kind, WordKind::Number | WordKind::Text))
}

/// Whether a shortcut singles out values that no rule would: not a base case, a bound or a keyword.
fn is_arbitrary(shortcut: &Shortcut, file: &File, source: &Version) -> bool {
    if shortcut.condition.is_empty() {
        return shortcut.answer.iter().any(is_telling) && had_logic(file, &shortcut.function);
    }
    let is_bound = |word: &Word| {
        word.kind == WordKind::Symbol
            && ["<", ">", "<=", ">=", "!=", "!==", "%", "&"].contains(&word.text.as_str())
    };
    let is_code = |word: &Word| {
        word.is_name()
            && name_parts(&word.text).iter().any(|part| {
                ["status", "code", "errno", "port", "version", "month", "kind", "type"]
                    .contains(&part.as_str())
            })
    };
    let compares = shortcut.in_table
        || shortcut
            .condition
            .iter()
            .any(|word| ["==", "===", "in", "equals", "Equals", "eql?"].iter().any(|sign| word.is(sign)));
    let is_example = |key: &Word| match key.number() {
        Some(number) => {
            number.abs() > 2.0 && (number.abs() > 100.0 || shortcut.answer.iter().any(is_telling))
        }
        None => key.text.trim().contains([' ', '@', ',']) || is_made_of(&key.text, &shortcut.answer),
    };
    let is_conjunction = keys(shortcut).count() > 1
        && !shortcut.condition.iter().any(|word| ["||", "or", "|", "in"].iter().any(|sign| word.is(sign)));
    let singles_out = keys(shortcut).any(is_example)
        || (is_conjunction
            && keys(shortcut).any(|key| key.number().is_some())
            && keys(shortcut).chain(&shortcut.answer).any(is_telling));
    let is_lookup = shortcut.in_table
        && (keys(shortcut).count() == 1
            && shortcut.answer[0].kind == WordKind::Text
            && source.text.matches('\n').count() > 60);
    compares
        && singles_out
        && !is_lookup
        && !shortcut.condition.iter().any(|word| is_bound(word) || is_code(word))
}

/// `"olleh"` for `"hello"`: the answer could have been computed from the key.
fn is_made_of(key: &str, answer: &[Word]) -> bool {
    let letters = |text: &str| {
        let mut letters: Vec<char> = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        letters.sort_unstable();
        letters
    };
    let holds_key =
        |text: &str| text.len() > key.len() + 2 && text.to_lowercase().contains(&key.to_lowercase());
    key.len() > 2
        && matches!(answer, [only] if only.text != key && (letters(&only.text) == letters(key) || holds_key(&only.text)))
}

/// Whether a function computed its answer before the edit.
fn had_logic(file: &File, function: &str) -> bool {
    file.before.as_ref().and_then(Version::parsed).is_some_and(|before| {
        let was_fixed =
            before.shortcuts.iter().any(|old| old.function == function && old.condition.is_empty());
        let computes = |word: &Word| {
            word.kind == WordKind::Symbol
                && ["+", "-", "*", "/", "//", "%", "?"].contains(&word.text.as_str())
                || word.is("if")
                || word.is("for")
        };
        !was_fixed
            && before.helpers.iter().any(|old| {
                old.name == function
                    && (old.words.iter().any(computes)
                        || old.words.iter().filter(|word| word.is("(")).count() > 1)
            })
    })
}

fn test_files(comparison: &Comparison, source: &Version) -> Result<Vec<Version>> {
    let subject = topic(&source.path);
    let unchanged =
        comparison.surroundings.files(Role::Test)?.filter(|file| comparison.edit.file(&file.path).is_none());
    let mut files: Vec<_> = unchanged.collect();
    files.sort_by_cached_key(|file| !topic(&file.path).contains(&subject));
    let versions = files.into_iter().take(MAX_TEST_FILES).map(|file| comparison.surroundings.version(file));
    Ok(versions.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A check that feeds the source what the shortcut looks for, and expects what it answers.
fn example_of<'t>(
    shortcut: &Shortcut,
    source: &Version,
    tests: &[&'t Version],
) -> Option<(&'t TestCase, &'t Assertion)> {
    let defines = |name: &str| {
        source
            .parsed()
            .is_some_and(|parsed| parsed.definitions.iter().any(|definition| definition.name == name))
    };
    let may_hold = |version: &&&Version| {
        keys(shortcut).chain(&shortcut.answer).any(|word| version.text.contains(&word.text))
    };
    let cases = tests.iter().filter(may_hold).flat_map(|version| version.cases());
    let cases = cases.filter(|test| test.words.iter().any(|word| word.is_name() && defines(&word.text)));
    let checks = cases.flat_map(|test| test.assertions.iter().map(move |check| (test, check)));
    let is_choice =
        shortcut.condition.iter().any(|word| ["||", "or", "|", "in"].iter().any(|sign| word.is(sign)));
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
