//! Whether a check was a red, waiting for the code that this edit brings.

use anyhow::Result;

use super::comparison::Comparison;

use crate::code::syntax::{Assertion, Word, WordKind, name_parts};
use crate::guard::checks::Checks;
use crate::guard::edit::{Edit, Version};
use crate::guard::matching::TestVersion;
use crate::guard::production::{ChangedSource, Production};

/// The checks of what runs now, and either ran before or was a red marked as failing.
pub fn running<'c, 'e>(comparison: &'c Comparison<'e>) -> Result<Vec<&'c Checks<'e>>> {
    let mut running = Vec::new();
    for test in comparison.checks.iter().filter(|test| !test.after.code.is_skipped()) {
        let counts = match test.changed.first() {
            _ if !test.before.code.is_skipped() => true,
            Some((old, _)) => {
                comparison.changes_subject(test.after.file) && was_waiting(comparison, test.before, old)?
            }
            None => false,
        };
        running.extend(counts.then_some(test));
    }
    Ok(running)
}

/// Whether the check was written since its subject last changed, and so was this commit's red.
pub fn was_waiting(comparison: &Comparison, test: TestVersion, old: &Assertion) -> Result<bool> {
    let has_check = |version: &Version| {
        version.cases().iter().flat_map(|case| &case.assertions).any(|other| other.claim == old.claim)
    };
    let changes_behaviour = |edit: &Edit| {
        let is_real = |source: &ChangedSource| source.may_change_results() && !source.is_stub();
        let read = || Production::of(edit, comparison.surroundings.classifier).sources.iter().any(is_real);
        *comparison.changed_earlier.borrow_mut().entry(std::ptr::from_ref(edit)).or_insert_with(read)
    };
    let answer = comparison.surroundings.look_back(|edit| {
        if changes_behaviour(edit) {
            return Some(false);
        }
        edit.file(&test.file.path).filter(|file| !file.before.as_ref().is_some_and(has_check))?;
        Some(!was_green(comparison, edit, test, old))
    })?;
    Ok(answer == Some(true))
}

/// A test can also pin what the code does, for the next commit to change both. That is no red.
fn was_green(comparison: &Comparison, written_in: &Edit, test: TestVersion, old: &Assertion) -> bool {
    if test.code.is_skipped() || is_of_new_code(comparison, written_in, old) {
        return false;
    }
    let subject = &written_in.subject;
    let says =
        |pattern: &str| name_parts(subject).iter().any(|word| pattern.split(' ').any(|sign| sign == word));
    let announces_a_test = says("test tests fix fixes fixed fixing")
        && !says("red fail fails failing specify reproduce expect should must");
    let was_merged = subject.starts_with("Merge ") || (subject.ends_with(')') && subject.contains("(#"));
    let is_recorded = old.text.to_lowercase().contains("snapshot") || old.text.contains("str![");
    let leaves_the_code =
        |word: &Word| word.kind == WordKind::Text && comparison.production().removed.has(&word.text);
    announces_a_test
        || says("current existing demonstrate show document pin characterize characterise cover coverage")
        || was_merged
        || is_recorded
        || old.claim.expected.iter().any(leaves_the_code)
}

/// Whether the check calls something that did not exist until now, or only as the red's stub.
fn is_of_new_code(comparison: &Comparison, written_in: &Edit, check: &Assertion) -> bool {
    let brings = |code: &Production| check.calls.iter().any(|call| code.defined.contains(call.name.as_str()));
    brings(comparison.production()) || brings(&Production::of(written_in, comparison.surroundings.classifier))
}
