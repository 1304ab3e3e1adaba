//! The test file that a change without a test should have touched.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::code::{Classifier, FileName, Role};
use crate::config::Settings;
use crate::history::{Id, Repo};
use crate::link;

pub struct ExpectedTests<'a> {
    repo: &'a Repo,
    tip: Id,
    classifier: Classifier<'a>,
    /// The tip's sources and tests in order of path, listed on first need.
    files: OnceCell<Vec<File>>,
}

struct File {
    path: String,
    name: FileName,
    is_test: bool,
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn top_folder(path: &str) -> Option<&str> {
    Some(path.split_once('/')?.0)
}

fn shared_folders(one: &str, other: &str) -> usize {
    folder(one).split('/').filter(|name| folder(other).split('/').any(|own| own == *name)).count()
}

impl<'a> ExpectedTests<'a> {
    pub fn new(repo: &'a Repo, tip: Id, settings: &'a Settings) -> Self {
        Self { repo, tip, classifier: Classifier::new(settings), files: OnceCell::new() }
    }

    /// A usual path that exists; else the test that is named after the source; else a path to create.
    /// A `[[pair]]` rule is taken at its word.
    pub fn of(&self, source: &str) -> Option<String> {
        let files = self.files.get_or_init(|| self.list());
        let usual = link::expected_tests(&self.classifier, source);
        let exists = |path: &&String| files.binary_search_by_key(path, |file| &file.path).is_ok();
        let name = FileName::new(source, self.classifier.language(source), false);
        let existing = usual.iter().find(exists);
        if self.classifier.settings.pair.iter().any(|rule| rule.source.capture(source).is_some()) {
            return existing.or(usual.first()).cloned();
        }
        let found = existing.or_else(|| namesake(files, source, &name));
        found.cloned().or_else(|| Some(among_other_tests(files, usual.first()?, name.family)))
    }

    /// A tree that a partial clone lacks costs only a better hint.
    fn list(&self) -> Vec<File> {
        let tree = self.repo.commit(self.tip).and_then(|tip| self.repo.files(tip.tree)).unwrap_or_default();
        let mut files = Vec::new();
        for file in tree {
            let place = self.classifier.place(&file.path, file.linguist);
            if matches!(place.likely, Role::Source | Role::Test) && !place.is_test_data {
                let is_test = place.likely == Role::Test;
                files.push(File {
                    name: FileName::new(&file.path, place.language, is_test),
                    path: file.path,
                    is_test,
                });
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        files
    }
}

/// The nearest test with the source's name, unless another source of that name is nearer to it.
fn namesake<'a>(files: &'a [File], source: &str, name: &FileName) -> Option<&'a String> {
    let alike =
        files.iter().filter(|file| (file.name.subject, file.name.family) == (name.subject, name.family));
    let (tests, rivals): (Vec<&File>, Vec<&File>) = alike.partition(|file| file.is_test);
    let is_ours = |test: &&File| {
        let nearness = shared_folders(&test.path, source);
        rivals.iter().all(|rival| shared_folders(&test.path, &rival.path) <= nearness)
    };
    let nearest = tests.into_iter().filter(is_ours);
    nearest.map(|test| &test.path).min_by_key(|path| (Reverse(shared_folders(path, source)), path.len()))
}

/// Moves a suggestion such as `tests/…` to `testing/…` if that is where the project keeps its tests.
fn among_other_tests(files: &[File], usual: &str, family: u32) -> String {
    let Some((top, rest)) = usual.split_once('/') else { return usual.into() };
    let mut homes: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files {
        match top_folder(&file.path) {
            Some(own) if own == top => return usual.into(),
            Some(own) if file.is_test && file.name.family == family => *homes.entry(own).or_default() += 1,
            _ => {}
        }
    }
    format!("{}/{rest}", homes.into_iter().max_by_key(|(_, tests)| *tests).map_or(top, |(home, _)| home))
}
