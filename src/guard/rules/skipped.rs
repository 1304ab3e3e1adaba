//! `skipped`: a test's code is still there, but it no longer runs or can no longer fail.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::doubts;
use super::lingering::lingers;
use super::missed::{covers, is_missed};
use crate::code::syntax::{Assertion, Form, Skip, TestCase, terms};
use crate::guard::checks::Checks;
use crate::guard::doubt::Doubt;
use crate::guard::edit::Version;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::matching::TestVersion;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = new_focus(comparison);
    for test in comparison.checks.iter().filter(|test| test.before.is_test && !test.before.code.is_skipped())
    {
        let (before, after) = (test.before, test.after);
        let finding = |line, message| {
            Finding::new(GuardRule::Skipped, &after.file.path, line, message).in_test(after.code.full_name())
        };
        let has_twin = || {
            comparison.matching.new_near(before).iter().any(|twin| {
                twin.is_test
                    && twin.code.name == before.code.name
                    && twin.file.path != after.file.path
                    && covers(twin.code, before.code)
            })
        };
        if let Some(skip) =
            new_skip(&before.code.skips, after.code).filter(|skip| !spares_the_old(test, skip) && !has_twin())
        {
            let message = if skip.always {
                "the test no longer runs, or may now fail"
            } else {
                "the test no longer runs everywhere"
            };
            findings.push(
                finding(skip.line, message)
                    .showing("", &skip.text)
                    .doubting(doubts::of_skip(comparison, test, skip)),
            );
        } else if is_uncollected(comparison, before.file, after.file) {
            let is_told_to = comparison.written().settings_words.iter().any(|word| {
                word.len() > 4 && after.file.name().contains(word) && !before.file.name().contains(word)
            });
            findings.push(
                finding(1, "the runner does not look in a file of this name")
                    .showing(&before.file.path, &after.file.path)
                    .doubting([(Doubt::RunElsewhere, is_told_to)]),
            );
        }
    }
    for &test in &comparison.matching.gone {
        if let Some(finding) = lingers(comparison, test)
            && is_missed(comparison, test)?
        {
            findings.push(
                finding.in_test(test.code.full_name()).doubting(doubts::of_lingering_test(comparison, test)),
            );
        }
    }
    findings.extend(skipping_helpers(comparison));
    Ok(findings)
}

/// Whether a skip holds back only checks or rows that are new.
fn spares_the_old(test: &Checks, skip: &Skip) -> bool {
    let is_in_new_row = |check: &Assertion| check.form == Form::Row && check.text.contains(&skip.text);
    let guards_first_checks = test.before.code.assertions.is_empty()
        && test.gained.iter().any(|check| check.condition == skip.text);
    let later =
        test.after.code.assertions.iter().filter(|check| check.form != Form::Row && check.line > skip.line);
    let new_later =
        test.gained.iter().filter(|check| check.form != Form::Row && check.line > skip.line).count();
    let follows_the_old = test.after.code.lines.contains(&skip.line)
        && test.lost.is_empty()
        && !test.before.code.assertions.is_empty()
        && new_later > 0
        && new_later == later.count();
    follows_the_old
        || !skip.always && (guards_first_checks || test.gained.iter().any(|check| is_in_new_row(check)))
}

/// A skip that is one more than before, or that replaces a narrower one.
fn new_skip<'c>(before: &[Skip], after: &'c TestCase) -> Option<&'c Skip> {
    let mut old: Vec<&Skip> = before.iter().collect();
    let mut is_new = |skip: &&Skip| {
        old.iter()
            .position(|known| known.form == skip.form && known.always == skip.always)
            .map(|at| old.remove(at))
            .is_none()
    };
    let new: Vec<&Skip> = after.skips.iter().filter(|skip| is_new(skip)).collect();
    let breadth = |skips: &[&Skip]| skips.iter().map(|skip| skip.breadth).sum::<i32>();
    let same_sort = |a: &Skip, b: &Skip| terms(&a.form).next() == terms(&b.form).next();
    let is_wider = new.len() > old.len()
        || (new.len() == old.len()
            && breadth(&new) > breadth(&old)
            && new.iter().zip(&old).all(|(a, b)| same_sort(a, b)));
    new.iter().find(|skip| skip.always).or(new.last().filter(|_| is_wider)).copied()
}

/// Even on a new test, a focus marker stops the others.
fn new_focus(comparison: &Comparison) -> Vec<Finding> {
    fn markers(version: &Version) -> impl Iterator<Item = (&Version, &Skip)> {
        let parsed = version.holds_tests().then(|| version.parsed()).flatten();
        parsed.into_iter().flat_map(|file| &file.focus).map(move |marker| (version, marker))
    }
    let spelling = |marker: &Skip| terms(&marker.text).collect::<String>();
    let known: FxHashSet<String> = comparison
        .edit
        .compared()
        .flat_map(|file| &file.before)
        .flat_map(markers)
        .map(|(_, marker)| spelling(marker))
        .collect();
    let new = comparison
        .edit
        .compared()
        .flat_map(|file| &file.after)
        .flat_map(markers)
        .filter(|(_, marker)| !known.contains(&spelling(marker)));
    let finding = |(version, marker): (&Version, &Skip)| {
        Finding::new(
            GuardRule::Skipped,
            &version.path,
            marker.line,
            "a focus marker stops the other tests from running",
        )
        .showing("", &marker.text)
    };
    new.map(finding).collect()
}

/// The file was renamed out of the runner's sight, and no changed test file loads it.
fn is_uncollected(comparison: &Comparison, before: &Version, after: &Version) -> bool {
    let is_collected = |version: &Version| version.parsed().is_some_and(|file| file.is_collected);
    let stem = after.name().split('.').next().unwrap_or_default();
    let is_loaded = || {
        comparison
            .edit
            .afters()
            .any(|other| other.path != after.path && terms(&other.text).any(|term| term == stem))
    };
    let is_renamed = || comparison.edit.file(&before.path).is_some_and(|file| file.after.is_none());
    let folder = |version: &Version| version.path.len() - version.name().len();
    is_collected(before)
        && !is_collected(after)
        && before.path[..folder(before)] == after.path[..folder(after)]
        && is_renamed()
        && !is_loaded()
}

/// A shared helper that starts to skip does so for callers in files that did not change.
fn skipping_helpers<'c>(comparison: &'c Comparison) -> impl Iterator<Item = Finding> + 'c {
    let kept = comparison.matching.pairs.iter().filter(|(before, after)| before.code.name == after.code.name);
    let changed = kept.map(|(before, after)| (&before.code.skips[..], after));
    let is_in_old_group = |case: &&TestVersion| {
        let before = comparison.edit.file(&case.file.path).and_then(|file| file.before.as_ref());
        before.is_some_and(|before| case.code.groups.iter().all(|group| before.text.contains(group)))
    };
    let added = comparison
        .matching
        .new
        .iter()
        .filter(|case| case.code.is_setup)
        .filter(is_in_old_group)
        .map(|case| (&[][..], case));
    let shared = changed.chain(added).filter(|(_, after)| !after.is_test);
    shared.filter_map(|(before, after)| {
        let skip = new_skip(before, after.code)
            .filter(|skip| after.code.lines.contains(&skip.line) && skip.line > after.code.line)
            .filter(|_| after.file.whole_cases().is_empty())?;
        let finding = Finding::new(
            GuardRule::Skipped,
            &after.file.path,
            skip.line,
            "this helper now skips the tests that use it",
        );
        let doubts = [
            (Doubt::OlderGuard, !skip.always && !before.is_empty()),
            (Doubt::MuchWritten, comparison.written().is_much),
            (Doubt::OtherCode, !skip.always && !comparison.production().sources.is_empty()),
            (Doubt::NewTests, !skip.always && comparison.matching.new.iter().any(|case| case.is_test)),
        ];
        Some(finding.in_test(after.code.full_name()).showing("", &skip.text).doubting(doubts))
    })
}
