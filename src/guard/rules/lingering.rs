//! Finds a test that is no longer one, though its code is still there.

use super::comparison::Comparison;
use crate::code::syntax::{self, TestCase, name_parts, terms};
use crate::guard::doubt::Doubt;
use crate::guard::edit::Version;
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::matching::TestVersion;
use crate::guard::tally::Tally;

/// A test that is no longer one, but whose code can still be found.
pub fn lingers(comparison: &Comparison, test: TestVersion) -> Option<Finding> {
    if !test.is_test {
        return None;
    }
    let finding = |path, line, message, after| {
        Finding::new(GuardRule::Skipped, path, line, message)
            .showing(test.code.attributes.first().unwrap_or(&test.code.name), after)
    };
    let words = Tally::of(&test.code.words);
    let is_same = |other: &&TestVersion| {
        let least = if other.code.name == test.code.name { 0.6 } else { 0.9 };
        !other.is_test
            && !test.code.assertions.is_empty()
            && Tally::of(&other.code.words).similarity(&words) >= least
    };
    if let Some(helper) = comparison
        .matching
        .new_near(test)
        .iter()
        .find(is_same)
        .filter(|helper| !is_used(comparison, helper.code))
    {
        // It may follow a convention of its framework that is not known here.
        let names_a_test = |text: &str| {
            name_parts(text).iter().any(|part| ["test", "fact", "theory"].contains(&part.as_str()))
        };
        let is_marked_anew = |marker: &String| {
            !test.code.attributes.contains(marker) && names_a_test(marker.split('(').next().unwrap_or(marker))
        };
        let is_respelt =
            helper.code.attributes.iter().any(|marker| is_marked_anew(marker) && !marker.contains("fixture"))
                || (helper.code.name.starts_with("test")
                    && !test.code.name.to_lowercase().starts_with("test"));
        let heading = |case: &TestVersion| {
            case.file.text.lines().nth(case.code.line - 1).unwrap_or_default().trim().to_owned()
        };
        let forms: [&dyn Fn(&TestVersion) -> String; 3] =
            [&|case| case.code.attributes.join(" "), &heading, &|case| case.code.full_name()];
        let differing =
            forms.iter().map(|form| [form(&test), form(helper)]).find(|[before, after]| before != after);
        let [before, after] = differing.unwrap_or_else(|| [String::new(), heading(helper)]);
        let message = "the runner no longer takes this for a test";
        return Some(
            Finding::new(GuardRule::Skipped, &helper.file.path, helper.code.line, message)
                .showing(&before, &after)
                .doubting([(Doubt::Respelt, is_respelt)]),
        );
    }
    let file = comparison.edit.file(&test.file.path)?;
    let Some(after) = &file.after else {
        let copy = comparison.context().copy_of(test.file).filter(|copy| copy.cases().is_empty())?;
        let found = finding(&test.file.path, 1, "the file was moved out of the runner's sight", &copy.path);
        return Some(found.doubting([(
            Doubt::RunElsewhere,
            copy.name() == test.file.name() && comparison.written().is_much,
        )]));
    };
    if !comparison.context().still_has(&after.path, &test.code.name) {
        return None;
    }
    let inert = |version| inert_text(version).flat_map(|(_, text)| terms(text)).collect::<Tally>();
    let commented = inert(after).minus(&inert(test.file));
    let is_commented = commented.share_of(words.distinct().flat_map(terms)) >= 0.8 && !words.is_empty();
    let line =
        || inert_text(after).find(|(_, text)| text.contains(&test.code.name)).and_then(|(line, _)| line);
    // A test in a string may be run by `eval`, or by a new test of the runner itself.
    let is_evaluated = || {
        line().is_none()
            && (comparison.context().still_has(&after.path, "eval")
                || !comparison.gains().assertions.is_empty())
    };
    is_commented.then(|| {
        finding(&after.path, line().unwrap_or(test.code.line), "the test is commented out", "")
            .doubting([(Doubt::Respelt, is_evaluated())])
    })
}

/// Comments with their lines, and strings long enough to hold a test.
fn inert_text(version: &Version) -> impl Iterator<Item = (Option<usize>, &str)> {
    version.parsed().into_iter().flat_map(|file| {
        let strings =
            file.words.iter().filter(|word| word.kind == syntax::WordKind::Text && word.text.contains('\n'));
        file.comments
            .iter()
            .map(|(line, text)| (Some(*line), text.as_str()))
            .chain(strings.map(|word| (None, word.text.as_str())))
    })
}

/// Whether anything calls a function, or inherits from its class.
fn is_used(comparison: &Comparison, helper: &TestCase) -> bool {
    let uses = |name: &str| comparison.context().uses(name);
    let is_inherited = |class: &String| matches!(uses(class), [before, after] if after > before.max(1));
    uses(&helper.name)[1] > 1 || helper.groups.last().is_some_and(is_inherited)
}
