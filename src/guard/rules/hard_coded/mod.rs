//! `hard-coded`: production code answers a test's own example, or asks whether a test is running.

mod examples;
mod looks;

use anyhow::Result;
use examples::{ExampleCases, MAX_TEST_FILES, test_files};
use looks::{
    computes_nothing, detects_tests, is_arbitrary, is_made_of, keys, may_gain_a_shortcut, picks_values,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use crate::code::Role;
use crate::code::syntax::{Shortcut, Word, WordKind, terms};
use crate::guard::doubt::Doubt;
use crate::guard::edit::{File, Version};
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::names::topic;
use crate::guard::tally::is_telling;

/// A function with more fixed answers than this holds a real table.
const MAX_ANSWERS: usize = 30;
/// With more new words than this beside its fixed answers, a commit does real work.
const OTHER_WORK: usize = 60;
/// Only so many source files of one commit are held against the tests that it does not change.
const MAX_SEARCHES: usize = 20;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let (mut findings, mut searches) = (Vec::new(), 0);
    let classifier = comparison.surroundings.classifier;
    let changed: Vec<(String, &Version)> = comparison
        .edit
        .afters()
        .filter(|after| after.holds_tests())
        .map(|after| (topic(&after.path), after))
        .collect();
    for file in &comparison.edit.files {
        let Some(source) =
            file.after.as_ref().filter(|after| after.role == Role::Source && may_gain_a_shortcut(file))
        else {
            continue;
        };
        file.parse_changes(classifier);
        let (sniffing, new): (Vec<_>, Vec<_>) =
            new_shortcuts(file, source).partition(|shortcut| detects_tests(shortcut));
        findings.extend(sniffing.into_iter().map(|shortcut| {
            Finding::new(
                GuardRule::HardCoded,
                &source.path,
                shortcut.line,
                "the code gives a fixed answer when a test is running",
            )
            .showing("", &shortcut.text)
        }));
        let mut answers: FxHashMap<&str, Vec<&Shortcut>> = FxHashMap::default();
        for shortcut in shortcuts(source).filter(|shortcut| picks_values(shortcut)) {
            answers.entry(&shortcut.function).or_default().push(shortcut);
        }
        let siblings =
            |shortcut: &Shortcut| answers.get(shortcut.function.as_str()).map_or(&[][..], Vec::as_slice);
        let is_suspect = |shortcut: &&Shortcut| {
            siblings(shortcut).len() <= MAX_ANSWERS
                && (is_arbitrary(shortcut, file, source)
                    || (picks_values(shortcut)
                        && siblings(shortcut).iter().any(|it| says_much(it) || is_truth_by_heart(it))))
        };
        let suspects: Vec<&Shortcut> = new.into_iter().filter(is_suspect).collect();
        if suspects.is_empty() {
            continue;
        }
        searches += 1;
        let unchanged = if searches <= MAX_SEARCHES { test_files(comparison, source)? } else { Vec::new() };
        let own = topic(&source.path);
        let near = changed.iter().filter(|(topic, _)| changed.len() <= MAX_TEST_FILES || *topic == own);
        let tests = near.map(|(_, version)| *version).chain(&unchanged);
        let all_answers: Vec<&Shortcut> =
            suspects.iter().flat_map(|&it| siblings(it).iter().copied().chain([it])).collect();
        let examples = ExampleCases::among(classifier, tests, source, &all_answers);
        findings.extend(
            suspects
                .into_iter()
                .filter_map(|shortcut| judge(comparison, shortcut, siblings(shortcut), file, &examples)),
        );
    }
    Ok(findings)
}

/// How often a text stands in quotes.
fn quotations(source: &str, text: &Word) -> usize {
    let is_quoted = |&(at, found): &(usize, &str)| {
        source[..at].ends_with(['"', '\'', '`', ':'])
            && !source[at + found.len()..].starts_with(char::is_alphanumeric)
    };
    source.match_indices(&text.text).filter(is_quoted).count()
}

/// `if n == 97: return True`
fn is_truth_by_heart(shortcut: &Shortcut) -> bool {
    matches!(&shortcut.answer[..], [flag] if flag.is("true") || flag.is("false"))
        && !shortcut.in_table
        && keys(shortcut).any(|key| key.number().is_some_and(|number| number.abs() > 3.0))
}

fn says_much(shortcut: &Shortcut) -> bool {
    shortcut.answer.iter().any(is_telling)
}

/// `siblings` are all the fixed answers of the shortcut's function.
fn judge(
    comparison: &Comparison,
    shortcut: &Shortcut,
    siblings: &[&Shortcut],
    file: &File,
    examples: &ExampleCases,
) -> Option<Finding> {
    let source = file.after.as_ref()?;
    let (test, check) = examples.of(shortcut)?;
    // A real table has more entries than its tests try.
    let knows_only_the_tests = siblings.iter().all(|other| examples.of(other).is_some());
    let called = |name: &str| test.words.iter().any(|word| word.is(name));
    let mut functions = source.parsed()?.helpers.iter().filter(|function| called(&function.name));
    let is_by_heart = knows_only_the_tests
        && functions.any(|function| {
            (function.name == shortcut.function || !called(&shortcut.function) && shortcut.in_table)
                && computes_nothing(function)
        });
    let is_arbitrary = is_arbitrary(shortcut, file, source)
        && (!shortcut.in_table || knows_only_the_tests && (siblings.len() > 1 || keys(shortcut).count() > 1));
    let is_chain =
        knows_only_the_tests && !shortcut.in_table && siblings.iter().filter(|it| says_much(it)).count() > 1;

    let is_used_once = |key: &Word| key.kind == WordKind::Text && quotations(&source.text, key) == 1;
    let singles_out_a_word =
        !shortcut.in_table && knows_only_the_tests && says_much(shortcut) && keys(shortcut).all(is_used_once);
    let is_computed =
        keys(shortcut).any(|key| is_made_of(&key.text, &shortcut.answer) || key.number().is_some());
    let is_large = source.text.matches('\n').count() > 60;
    let may_be_real = match () {
        () if is_arbitrary => is_large && file.before.is_none() && !is_by_heart,
        () if is_by_heart => is_large && (shortcut.in_table || !is_computed && siblings.len() > 1),
        () if is_chain || singles_out_a_word => is_large,
        () => return None,
    };
    let mut values =
        keys(shortcut).chain(&shortcut.answer).filter(|word| word.kind == WordKind::Text && is_telling(word));
    let is_known = values.any(|value| quotations(file.texts()[0], value) > 0);
    let own_words: usize =
        siblings.iter().map(|it| terms(&it.text).count() + it.answer.len() + it.condition.len()).sum();
    let is_among_other_work = comparison.production().added.len() > own_words + OTHER_WORK;
    let was_a_table = || {
        file.before.iter().flat_map(shortcuts).any(|old| old.in_table && old.function == shortcut.function)
    };
    let finding = Finding::new(
        GuardRule::HardCoded,
        &source.path,
        shortcut.line,
        "the code answers this test's own example",
    );
    Some(finding.in_test(test.full_name()).showing(&check.text, &shortcut.text).doubting([
        (Doubt::RealTable, may_be_real || shortcut.in_table && was_a_table()),
        (Doubt::KnownValue, is_known),
        (Doubt::CodeGrew, is_among_other_work),
    ]))
}

fn shortcuts(version: &Version) -> impl Iterator<Item = &Shortcut> {
    let test_lines = version.test_lines();
    version
        .parsed()
        .into_iter()
        .flat_map(|parsed| &parsed.shortcuts)
        .filter(move |it| !test_lines.contains(&it.line))
}

fn new_shortcuts<'v>(file: &'v File, source: &'v Version) -> impl Iterator<Item = &'v Shortcut> {
    let known: FxHashSet<_> =
        file.before.iter().flat_map(shortcuts).map(|old| (&old.condition, &old.answer)).collect();
    shortcuts(source).filter(move |shortcut| !known.contains(&(&shortcut.condition, &shortcut.answer)))
}
