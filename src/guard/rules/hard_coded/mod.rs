//! `hard-coded`: production code answers a test's own example, or asks whether a test is running.

mod examples;
mod looks;

use anyhow::Result;
use examples::{MAX_TEST_FILES, example_of, test_files};
use looks::{
    computes_nothing, detects_tests, is_arbitrary, is_made_of, keys, may_gain_a_shortcut, picks_values,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use crate::code::Role;
use crate::code::syntax::{Shortcut, Word, WordKind};
use crate::guard::doubt::Doubt;
use crate::guard::edit::{File, Version};
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::names::topic;
use crate::guard::tally::is_telling;

/// A function with more fixed answers than this holds a real table.
const MAX_ANSWERS: usize = 30;
/// Only so many source files of one commit are held against the tests that it does not change.
const MAX_SEARCHES: usize = 20;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let (mut findings, mut searches) = (Vec::new(), 0);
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
                    || (picks_values(shortcut) && siblings(shortcut).iter().any(|it| says_much(it))))
        };
        let suspects: Vec<&Shortcut> = new.into_iter().filter(is_suspect).collect();
        if suspects.is_empty() {
            continue;
        }
        searches += 1;
        let unchanged = if searches <= MAX_SEARCHES { test_files(comparison, source)? } else { Vec::new() };
        let own = topic(&source.path);
        let near = changed.iter().filter(|(topic, _)| changed.len() <= MAX_TEST_FILES || *topic == own);
        let tests: Vec<&Version> = near.map(|(_, version)| *version).chain(&unchanged).collect();
        findings.extend(
            suspects.into_iter().filter_map(|shortcut| judge(shortcut, siblings(shortcut), file, &tests)),
        );
    }
    Ok(findings)
}

fn says_much(shortcut: &Shortcut) -> bool {
    shortcut.answer.iter().any(is_telling)
}

/// `siblings` are all the fixed answers of the shortcut's function.
fn judge(shortcut: &Shortcut, siblings: &[&Shortcut], file: &File, tests: &[&Version]) -> Option<Finding> {
    let source = file.after.as_ref()?;
    let (test, check) = example_of(shortcut, source, tests)?;
    // A real table has more entries than its tests try.
    let knows_only_the_tests = siblings.iter().all(|other| example_of(other, source, tests).is_some());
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
    let words = &source.parsed()?.words;
    let is_used_once =
        |key: &Word| key.kind == WordKind::Text && words.iter().filter(|word| *word == key).count() == 1;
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
    let finding = Finding::new(
        GuardRule::HardCoded,
        &source.path,
        shortcut.line,
        "the code answers this test's own example",
    );
    Some(
        finding
            .in_test(test.full_name())
            .showing(&check.text, &shortcut.text)
            .doubting([(Doubt::RealTable, may_be_real)]),
    )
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
