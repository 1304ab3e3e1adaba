//! Finds a test that is no longer one, though its code is still there.

use super::comparison::Comparison;
use crate::code::syntax::{self, TestCase};
use crate::guard::edit::Version;
use crate::guard::finding::{Finding, Rule};
use crate::guard::matching::Case;
use crate::guard::tally::{Tally, terms};

/// A test that is no longer one, but whose code can still be found.
pub fn lingers(comparison: &Comparison, test: Case) -> Option<Finding> {
    if !test.is_test {
        return None;
    }
    let finding = |path, line, message, after| {
        Finding::new(Rule::Skipped, path, line, message)
            .showing(test.code.attributes.first().unwrap_or(&test.code.name), after)
    };
    let words = Tally::of(&test.code.words);
    let is_same = |other: &&Case| {
        let least = if other.code.name == test.code.name { 0.6 } else { 0.9 };
        !other.is_test
            && !test.code.assertions.is_empty()
            && Tally::of(&other.code.words).similarity(&words) >= least
    };
    if let Some(helper) =
        comparison.matching.new.iter().find(is_same).filter(|helper| !is_used(comparison, helper.code))
    {
        return Some(finding(
            &helper.file.path,
            helper.code.line,
            "the runner no longer takes this for a test",
            &helper.code.name,
        ));
    }
    let file = comparison.edit.file(&test.file.path)?;
    let Some(after) = &file.after else {
        let copy =
            comparison.edit.afters().find(|copy| copy.text == test.file.text && copy.cases().is_empty())?;
        return Some(finding(&test.file.path, 1, "the file was moved out of the runner's sight", &copy.path));
    };
    let inert = |version| inert_text(version).flat_map(|(_, text)| terms(text)).collect::<Tally>();
    let commented = inert(after).minus(&inert(test.file));
    let is_commented = commented.share_of(words.distinct().flat_map(terms)) >= 0.8 && !words.is_empty();
    let line =
        || inert_text(after).find(|(_, text)| text.contains(&test.code.name)).and_then(|(line, _)| line);
    is_commented
        .then(|| finding(&after.path, line().unwrap_or(test.code.line), "the test is commented out", ""))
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
    let uses = |name: &str, versions: &mut dyn Iterator<Item = &Version>| {
        versions
            .filter(|version| version.holds_tests())
            .filter_map(Version::parsed)
            .flat_map(|file| &file.words)
            .filter(|word| word.text == name)
            .count()
    };
    let is_inherited = |class: &String| {
        uses(class, &mut comparison.edit.afters()) > uses(class, &mut comparison.edit.befores()).max(1)
    };
    uses(&helper.name, &mut comparison.edit.afters()) > 1 || helper.groups.last().is_some_and(is_inherited)
}
