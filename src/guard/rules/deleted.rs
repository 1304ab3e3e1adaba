//! `deleted`: a test, or a row of its data, is gone while the code that it tested stays.

use anyhow::Result;

use super::comparison::Comparison;
use super::doubts;
use super::excuses::is_common;
use super::lingering::lingers;
use super::missed::is_missed;
use crate::code::syntax::{Assertion, Form, Strength, TestCase, name_parts};
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::matching::TestVersion;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut lost = Vec::new();
    for &test in &comparison.matching.gone {
        if test.is_test
            && !lives_on(comparison, test.code)
            && !is_replaced(comparison, test)
            && lingers(comparison, test).is_none()
            && is_missed(comparison, test)?
        {
            lost.push(test);
        }
    }
    let mut findings = Vec::new();
    for tests in lost.chunk_by(|a, b| a.file.path == b.file.path) {
        let file_is_gone = comparison.edit.file(&tests[0].file.path).is_some_and(|file| file.after.is_none());
        let finding = |test: &TestVersion, message: &str| {
            let first_check =
                test.code.assertions.first().map_or(&test.code.name, |assertion| &assertion.text);
            Finding::new(GuardRule::Deleted, &test.file.path, test.code.line, message)
                .in_test(test.code.full_name())
                .showing(first_check, "")
                .doubting(doubts::of_lost_test(comparison, *test))
        };
        match tests {
            [first, _, ..] if file_is_gone => findings.push(finding(
                first,
                &format!("the file was deleted, with this test and {} more", tests.len() - 1),
            )),
            _ => findings.extend(tests.iter().map(|test| finding(test, "the test was deleted"))),
        }
    }
    findings.extend(lost_rows(comparison)?);
    Ok(findings)
}

/// Merged into another test, split, or turned into rows of data.
fn lives_on(comparison: &Comparison, test: &TestCase) -> bool {
    let gains = comparison.gains();
    if test.assertions.is_empty() {
        return gains.words.share_of(super::excuses::clues(&test.words)) >= 0.8 && !gains.words.is_empty();
    }
    let continued = test.assertions.iter().filter(|assertion| gains.continues(assertion)).count();
    continued * 3 >= test.assertions.len() * 2
}

/// A suite that is rewritten as a whole, and ends up no smaller, has lost nothing that can be named.
fn is_replaced(comparison: &Comparison, test: TestVersion) -> bool {
    let near = comparison.matching.new_near(test);
    let (context, gains) = (comparison.context(), comparison.gains());
    let follows_code = || comparison.production().bearing_on(test.file).replaced > 40;
    let same_ground = comparison.gains().words.share_of(super::excuses::clues(&test.code.words)) >= 0.5;
    let is_longer = gains.has_rows && gains.words.len() >= context.lost_words;
    let is_rewrite = (gains.assertions.len() >= context.lost_checks || is_longer)
        && same_ground
        && (context.lost_tests >= 4 || follows_code());
    let is_part = |new: &&TestVersion| {
        new.is_test && !new.code.assertions.is_empty() && new.code.name.starts_with(&test.code.name)
    };
    let is_split = near.iter().filter(is_part).count() > 1;
    is_rewrite
        || is_split
        || (comparison.changes_subject(test.file) && near.iter().any(|new| is_successor(test, *new)))
}

/// A new test on the same matter, as one is written when behaviour changes on purpose.
fn is_successor(old: TestVersion, new: TestVersion) -> bool {
    let file = name_parts(old.file.name());
    let matter = |case: TestVersion| {
        name_parts(&case.code.name)
            .into_iter()
            .filter(|part| !is_common(part) && !file.contains(part))
            .collect::<Vec<_>>()
    };
    let (was, is) = (matter(old), matter(new));
    let shared = was.iter().filter(|part| is.contains(part)).count();
    let is_strict = new.code.assertions.iter().any(|check| check.claim.strength > Strength::Presence);
    new.is_test
        && !new.code.is_skipped()
        && is_strict
        && shared * 2 > was.len().min(is.len())
        && shared * 3 >= was.len()
}

fn lost_rows(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for test in super::red::running(comparison)? {
        let rows = |assertions: &[&Assertion]| {
            assertions.iter().filter(|assertion| assertion.form == Form::Row).count()
        };
        // With no rows left, the data has moved to where it cannot be followed.
        let has_rows = test.after.code.assertions.iter().any(|assertion| assertion.form == Form::Row)
            || test.after.code.attributes.iter().any(|attribute| attribute.ends_with("[])"));
        let is_reworked = || {
            comparison.gains().assertions.len() >= rows(&test.lost)
                && comparison.changes_subject(test.after.file)
                && comparison.production().added.len() > super::excuses::REWORK
        };
        if !has_rows || rows(&test.lost) <= rows(&test.gained) || is_reworked() {
            continue;
        }
        for row in test.lost.iter().filter(|row| row.form == Form::Row) {
            let is_duplicate = test.rest().claims.contains_key(&row.claim.key());
            if !is_duplicate
                && !comparison.gains().continues(row)
                && !comparison.follows_removal(test.before, row)
            {
                let finding = Finding::new(
                    GuardRule::Deleted,
                    &test.before.file.path,
                    row.line,
                    "a row of the test's data was deleted",
                );
                findings.push(
                    finding
                        .in_test(test.after.code.full_name())
                        .showing(&row.text, "")
                        .doubting(doubts::of_lost_row(comparison, test, row)),
                );
            }
        }
    }
    Ok(findings)
}
