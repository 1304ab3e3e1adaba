//! The test file that a change without a test should have touched.

use std::cell::OnceCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::code::Classifier;
use crate::config::Settings;
use crate::history::{Id, Repo};
use crate::link;

pub struct ExpectedTests<'a> {
    repo: &'a Repo,
    tip: Id,
    classifier: Classifier<'a>,
    /// The tip's paths by file name, listed on first need.
    files: OnceCell<FxHashMap<String, Vec<String>>>,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl<'a> ExpectedTests<'a> {
    pub fn new(repo: &'a Repo, tip: Id, settings: &'a Settings) -> Self {
        Self { repo, tip, classifier: Classifier::new(settings), files: OnceCell::new() }
    }

    /// A usual path that exists; else the nearest file with a usual name; else the most usual path.
    pub fn of(&self, source: &str) -> Option<String> {
        let usual = link::expected_tests(&self.classifier, source);
        let files = self.files.get_or_init(|| self.list());
        let namesakes = usual.iter().filter_map(|path| files.get(file_name(path))).flatten();
        let shared_folders =
            |path: &str| path.split('/').filter(|part| source.split('/').any(|own| own == *part)).count();
        let nearest =
            namesakes.min_by_key(|path| (!usual.contains(path), Reverse(shared_folders(path)), path.len()));
        nearest.or(usual.first()).cloned()
    }

    /// A tree that a partial clone lacks costs only a better hint.
    fn list(&self) -> FxHashMap<String, Vec<String>> {
        let mut by_name: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for file in self.repo.commit(self.tip).and_then(|tip| self.repo.files(tip.tree)).unwrap_or_default() {
            by_name.entry(file_name(&file.path).into()).or_default().push(file.path);
        }
        by_name
    }
}
