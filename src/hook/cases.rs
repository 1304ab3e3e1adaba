//! Parses test files for a hook: each text once, and of a file only the tests that are asked about.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::copies;
use crate::code::Classifier;
use crate::code::syntax::{self, Excerpts, TestSyntax};

#[derive(Default)]
pub struct CaseReader {
    parsed: RefCell<FxHashMap<String, Option<Rc<TestSyntax>>>>,
    compared: RefCell<FxHashMap<String, Rc<Excerpts>>>,
}

impl CaseReader {
    pub fn parse(&self, path: &str, text: &str) -> Option<Rc<TestSyntax>> {
        let mut parsed = self.parsed.borrow_mut();
        parsed
            .entry(copies::id(text) + path)
            .or_insert_with(|| syntax::parse(path, text).map(Rc::new))
            .clone()
    }

    /// At least the tests that spell one of these `names`. Their lines are those of `text`.
    pub fn named(
        &self,
        classifier: &Classifier,
        path: &str,
        text: &str,
        names: &[&str],
    ) -> Option<Rc<TestSyntax>> {
        let is_wanted = |case: &str| names.iter().any(|name| !name.is_empty() && case.contains(name));
        let cut = syntax::with_cases(classifier.dialect(path), text, is_wanted);
        self.parse_cut(path, &cut).or_else(|| self.parse(path, text))
    }

    /// Two versions of a file, without the tests on which their difference cannot bear.
    /// None if all that the second does is to add tests.
    pub fn changed(&self, classifier: &Classifier, path: &str, texts: [&str; 2]) -> Option<[String; 2]> {
        let cut = self.compare(classifier, path, texts);
        (cut.touches_tests || !syntax::supports(path) || syntax::is_gherkin(path))
            .then(|| self.differing(classifier, path, texts))
    }

    /// The same, also where tests are only added.
    pub fn differing(&self, classifier: &Classifier, path: &str, texts: [&str; 2]) -> [String; 2] {
        let cut = self.compare(classifier, path, texts);
        let is_sound = !syntax::is_gherkin(path) && self.parse_cut(path, &cut.texts[1]).is_some();
        if is_sound { cut.texts.clone() } else { texts.map(String::from) }
    }

    fn compare(&self, classifier: &Classifier, path: &str, [old, new]: [&str; 2]) -> Rc<Excerpts> {
        let (key, mut compared) = (copies::id(old) + &copies::id(new) + path, self.compared.borrow_mut());
        compared
            .entry(key)
            .or_insert_with(|| Rc::new(syntax::excerpts(classifier.dialect(path), old, new, false)))
            .clone()
    }

    /// None if there is an error, for which the cuts may be to blame.
    fn parse_cut(&self, path: &str, cut: &str) -> Option<Rc<TestSyntax>> {
        self.parse(path, cut).filter(|file| file.errors.is_empty())
    }
}
