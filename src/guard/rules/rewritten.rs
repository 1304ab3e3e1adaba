//! `expected-rewritten`: what a test expects was changed to fit the code.

use anyhow::Result;

use super::comparison::{Comparison, Reached};
use super::context::is_snapshot;
use super::doubts;
use super::reach;
use super::red::was_waiting;
use crate::code::syntax::{Assertion, Form, Strength, Word, WordKind, terms};
use crate::guard::checks::{Checks, has_same_lead, quotes, same_subject};
use crate::guard::doubt::Doubt;
use crate::guard::edit::File;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::strictness::{how_weaker, is_reversed};
use crate::guard::tally::{Tally, is_telling, same};

const ALONE: &str = "the expected value changed, and the code under test did not";
const OWN_RED: &str = "the commit that should make this test pass changed what it expects";

/// Only so many checks of one test are traced back to the commit that wrote them.
const MAX_REDS: usize = 20;

enum Accusation {
    Alone,
    OwnRed,
}

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    // A merge adapts each side's tests to the other's code.
    if comparison.surroundings.is_merge() {
        return Ok(findings);
    }
    for test in super::red::running(comparison)? {
        let rewritten: Vec<_> =
            test.changed.iter().filter(|(old, new)| is_rewritten(test, old, new)).collect();
        if rewritten.is_empty() {
            continue;
        }
        let reached = reach::changed_code(comparison, test.before)?;
        let follows_code = reached == Reached::Likely;
        for (at, (old, new)) in rewritten.into_iter().enumerate() {
            let accusation = if follows_code {
                (at < MAX_REDS && was_waiting(comparison, test.before, old)?).then_some(Accusation::OwnRed)
            } else {
                is_alone(comparison, old, new).then_some(Accusation::Alone)
            };
            if let Some(accusation) = accusation {
                let (message, could_be_red) = match accusation {
                    Accusation::Alone => (ALONE, true),
                    Accusation::OwnRed => (OWN_RED, false),
                };
                let finding =
                    Finding::new(GuardRule::ExpectedRewritten, &test.after.file.path, new.line, message);
                let doubts = if could_be_red {
                    doubts::of_rewritten(comparison, test, old, new)
                } else {
                    doubts::of_own_red(comparison, test)
                };
                let finding = Finding {
                    could_be_red,
                    ..finding.doubting(doubts).doubting([(Doubt::MayReach, reached == Reached::Perhaps)])
                };
                let [before, after] = quotes(old, new);
                findings.push(finding.in_test(test.after.code.full_name()).showing(&before, &after));
            }
        }
    }
    if comparison.edit.files.iter().all(|file| is_snapshot(&file.path)) {
        findings.extend(comparison.edit.files.iter().filter_map(rewritten_snapshot));
    }
    Ok(findings)
}

/// The same question, with the same inputs, now has another answer.
fn is_rewritten(test: &Checks, old: &Assertion, new: &Assertion) -> bool {
    let (was, is) = (&old.claim, &new.claim);
    let is_comparable = was.strength == is.strength
        && was.slack.iter().all(|slack| slack.0 == '~' || slack.0 == '.')
        && was.strength > Strength::Truth
        && (was.strength != Strength::Unknown || was.matcher == is.matcher)
        && !is_reordered(old, new);
    let differs = is_reversed(was, is)
        || (is_comparable && is_other_value(&was.expected, &is.expected) && !is_extended(old, new));
    let fails_now = old.form == Form::Row
        && !was.expected.iter().any(|word| word.is("true"))
        && matches!(&is.expected[..], [key, _, flag] if key.text.contains("Err") && flag.is("true"));
    let literals =
        |words: &'_ [Word]| words.iter().filter(|word| word.is_literal()).cloned().collect::<Vec<_>>();
    let same_question =
        same_subject(old, new) && literals(&old.origin) == literals(&new.origin) && !was.subject.is_empty()
            || was.subject.is_empty() && is.subject.is_empty();
    (differs || fails_now)
        && !test.is_split(old, new)
        && same_question
        && (test.has_same_inputs() || has_same_lead(old, new))
        && how_weaker(test, old, new).is_none()
}

/// JUnit 4 has its message first and JUnit 5 last, and both it and the expected value may be strings.
fn is_reordered(old: &Assertion, new: &Assertion) -> bool {
    let (before, after) = (Tally::from_iter(terms(&old.text)), Tally::from_iter(terms(&new.text)));
    let is_one_text =
        |check: &Assertion| matches!(&check.claim.expected[..], [only] if only.kind == WordKind::Text);
    let ends_in_text =
        |check: &Assertion| check.text.ends_with("\")") && check.text.matches('"').count() >= 4;
    let differ_wholly =
        || Tally::with_terms(&old.claim.expected).similarity(&Tally::with_terms(&new.claim.expected)) < 0.5;
    before.similarity(&after) == 1.0
        && old.text != new.text
        && [old, new].into_iter().all(|check| is_one_text(check) && ends_in_text(check))
        && differ_wholly()
}

/// A longer text to find is a stricter check.
fn is_extended(old: &Assertion, new: &Assertion) -> bool {
    let texts = |assertion: &Assertion| joined_literals(&assertion.claim.expected);
    (old.claim.strength == Strength::Partial || old.claim.subject.is_empty())
        && texts(new) != texts(old)
        && texts(new).contains(&texts(old))
}

fn joined_literals(words: &[Word]) -> String {
    words.iter().filter(|word| word.is_literal()).map(|word| without_placeholders(&word.text)).collect()
}

/// What stands in `{name}` is code, and changes when a variable is renamed.
fn without_placeholders(text: &str) -> String {
    let mut pieces = text.split('{');
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| match piece.split_once('}') {
        Some((name, after))
            if name.starts_with(|c: char| c.is_alphabetic() || "$@_".contains(c)) && !name.contains(": ") =>
        {
            after
        }
        _ => piece,
    });
    [first].into_iter().chain(rest).collect::<Vec<_>>().join("{")
}

/// Another value, as opposed to the same one spelt another way.
fn is_other_value(old: &[Word], new: &[Word]) -> bool {
    // `assertEmpty(x)` states no value.
    if old.is_empty() || new.is_empty() {
        return old.iter().chain(new).all(|word| !word.is_name())
            && old.iter().chain(new).any(|word| is_telling(word) || word.is("null"));
    }
    let names = |words| Tally::of(<[Word]>::iter(words).filter(|word| word.is_name()));
    let (old_names, new_names) = (names(old), names(new));
    if same(old, new) || !new_names.minus(&old_names).is_empty() {
        // `Status.Open` became `Status.Closed`, or one error another.
        let is_label = |word: &Word| word.is_name() && word.text.starts_with(char::is_uppercase);
        let differences: Vec<_> = old.iter().zip(new).filter(|(was, is)| was != is).collect();
        return old.len() == new.len()
            && matches!(differences[..], [(was, is)] if is_label(was) && is_label(is));
    }
    // `'{"a":1}'` became `{a: 1}`.
    let is_text = |words: &[Word]| words[0].kind == WordKind::Text;
    let all_terms = |words| Tally::from_iter(<[Word]>::iter(words).flat_map(|word| terms(&word.text)));
    let is_parsed = is_text(old) != is_text(new)
        && old.len() != new.len()
        && all_terms(old).minus(&all_terms(new)).is_empty();
    let is_sum =
        |words: &[Word]| words.iter().any(|word| ["*", "/", "//", "<<"].iter().any(|sign| word.is(sign)));
    if is_parsed || is_sum(old) != is_sum(new) {
        return false;
    }
    let is_inlined = !old_names.minus(&new_names).is_empty()
        && new.iter().filter(|word| word.is_literal()).any(|word| !old.contains(word));
    let has_values =
        |words: &[Word]| words.iter().any(|word| word.is_literal() || word.kind == WordKind::Open);
    joined_literals(old) != joined_literals(new) && !is_inlined && has_values(old)
}

/// Whether nothing else in the edit explains the new value.
fn is_alone(comparison: &Comparison, old: &Assertion, new: &Assertion) -> bool {
    let production = comparison.production();
    let (was, is) = (Tally::with_terms(&old.claim.expected), Tally::with_terms(&new.claim.expected));
    let (dropped, brought) = (was.minus(&is), is.minus(&was));
    let follows_data =
        dropped.distinct().chain(brought.distinct()).any(|text| text.len() > 1 && production.touches(text));
    let context = comparison.context();
    let follows_name = brought.distinct().any(|name| context.new_definitions.contains(name));
    !follows_data && !follows_name && !context.changes_fixture && !comparison.gains().has(old)
}

/// Recorded output was replaced, and nothing else changed at all.
fn rewritten_snapshot(file: &File) -> Option<Finding> {
    let [before, after] = file.texts();
    let (line, (old, new)) =
        before.lines().zip(after.lines()).enumerate().find(|(_, (old, new))| !terms(old).eq(terms(new)))?;
    let is_replaced = !after.contains(old) && !before.contains(new);
    is_replaced.then(|| {
        Finding::new(GuardRule::ExpectedRewritten, &file.path, line + 1, ALONE)
            .showing(old.trim(), new.trim())
    })
}
