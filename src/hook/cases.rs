//! Parses test files for a hook: each text once, and where it can only the tests that changed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::copies;
use crate::code::Classifier;
use crate::code::syntax::{self, Excerpts, TestSyntax};

#[derive(Default)]
pub struct CaseReader {
    parsed: RefCell<FxHashMap<String, Option<Rc<TestSyntax>>>>,
    shortened: RefCell<FxHashMap<String, Rc<[String; 2]>>>,
}

impl CaseReader {
    pub fn parse(&self, path: &str, text: &str) -> Option<Rc<TestSyntax>> {
        let mut parsed = self.parsed.borrow_mut();
        parsed
            .entry(copies::id(text) + path)
            .or_insert_with(|| syntax::parse(path, text).map(Rc::new))
            .clone()
    }

    /// Two versions of a file, without the bodies of the tests that are the same in both. Lines keep their numbers.
    pub fn shortened(&self, classifier: &Classifier, path: &str, [old, new]: [&str; 2]) -> Rc<[String; 2]> {
        // The cuts may be to blame for an error.
        let is_sound = |text: &str| self.parse(path, text).is_some_and(|file| file.errors.is_empty());
        let shorten = || match syntax::excerpts(classifier.dialect(path), old, new, false) {
            Excerpts::Cut(texts) if is_sound(&texts[1]) => texts,
            _ => [old, new].map(String::from),
        };
        let key = copies::id(old) + &copies::id(new) + path;
        self.shortened.borrow_mut().entry(key).or_insert_with(|| Rc::new(shorten())).clone()
    }
}
