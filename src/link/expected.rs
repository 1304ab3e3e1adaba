//! Where the test of a source file would go.

use crate::code::Classifier;

/// The paths that the settings or the language's preset suggest, the usual one first.
pub fn expected_tests(classifier: &Classifier, source: &str) -> Vec<String> {
    let presets = classifier.language(source).into_iter().flat_map(|language| &language.expected_test);
    let mut rules = classifier.settings.pair.iter().chain(presets);
    let filled = rules.find_map(|rule| {
        let captured = rule.source.capture(source)?;
        Some(rule.test.iter().map(|pattern| pattern.fill(&captured)).collect())
    });
    filled.unwrap_or_default()
}
