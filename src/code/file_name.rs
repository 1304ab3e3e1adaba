//! What a file's path says about its subject.

use serde::{Deserialize, Serialize};

use super::lex::{hash, mix};
use super::{Bag, words};
use crate::config::{LAYOUT, Language};
use crate::file::split_path;

/// Files that take their folder's name.
const ANONYMOUS: [&str; 8] = ["index", "mod", "lib", "__init__", "tests", "test", "package", ""];
/// Words of a test's name that are not about its subject.
const FILLERS: [&str; 9] = ["test", "tests", "spec", "unit", "integration", "e2e", "end", "to", "and"];
/// Folders that say where code lives, not what it is about.
const PLAIN_FOLDERS: [&str; 14] = [
    "main",
    "java",
    "kotlin",
    "scala",
    "com",
    "org",
    "io",
    "unit",
    "integration",
    "functional",
    "packages",
    "crates",
    "modules",
    "shared",
];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct FileName {
    /// `cart` for `cart.py`, `test_cart.py`, `CartTests.cs` and `cart/index.ts`.
    pub subject: u32,
    pub words: Bag,
    pub folder: u32,
    /// The folder that holds its `src` or `tests`, in a repository of several projects.
    pub project: u32,
    /// The words of the folders above it, and of the nearest that says something.
    pub folder_words: Bag,
    pub parent_words: Bag,
    /// Zero when the language is unknown.
    pub family: u32,
    /// A test that lies among the sources, so that its subject is in its own folder.
    pub is_beside_sources: bool,
    /// A test in a language where a folder is a package, and tests lie in the package that they test.
    pub is_in_package: bool,
}

/// The name by which a file of code is imported.
pub fn module_name(path: &str, language: &Language) -> u32 {
    let mut names = path.rsplit('/');
    let stem = names.next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let is_its_folder = language.tests_beside_source || ANONYMOUS.contains(&stem);
    words::name_key(names.next().filter(|_| is_its_folder).unwrap_or(stem).as_bytes())
}

impl FileName {
    pub fn new(path: &str, language: Option<&Language>, is_test: bool) -> Self {
        let (folder, file) = split_path(path);
        let holds_tests = |name: &str| {
            LAYOUT.test_folders.matches(name)
                || LAYOUT.doubtful_test_folders.matches(name)
                || name == "testing"
        };
        let telling = |name: &&str| {
            !PLAIN_FOLDERS.contains(name)
                && !LAYOUT.source_roots.matches(name)
                && words::telling(name.as_bytes()).next().is_some()
        };
        let mut folders: Vec<&str> = folder.split('/').filter(telling).collect();
        let mut stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        if is_test {
            // `CartTests+Totals` and `CartTests.Totals` are parts of one test class.
            let subject = |stem| language?.test_names.starred_part(stem);
            stem = stem.split('+').next().unwrap_or(stem);
            stem = subject(stem).or_else(|| subject(stem.split_once('.')?.0)).unwrap_or(stem);
        }
        if language.is_none() {
            stem = stem.split('.').next().unwrap_or(stem);
        }
        stem = stem.trim_end_matches("-inl").trim_end_matches("_inl");
        if ANONYMOUS.contains(&stem) {
            stem = folders.pop().unwrap_or(stem);
        }
        let in_test_folder = folder.to_ascii_lowercase().split('/').any(holds_tests);
        let says_something = |part: &&[u8]| {
            !is_test || !FILLERS.iter().any(|filler| part.eq_ignore_ascii_case(filler.as_bytes()))
        };
        Self {
            subject: words::name_key(stem.as_bytes()),
            words: words::parts(stem.as_bytes()).filter(says_something).map(words::stem).collect(),
            folder: hash(folder.as_bytes()),
            project: folder
                .split('/')
                .take_while(|name| !LAYOUT.source_roots.matches(name) && !holds_tests(name))
                .fold(0, |state, name| mix(state, hash(name.as_bytes()))),
            folder_words: folders.iter().flat_map(|name| words::telling(name.as_bytes())).collect(),
            parent_words: folders
                .last()
                .into_iter()
                .flat_map(|name| words::telling(name.as_bytes()))
                .collect(),
            family: language.map_or(0, |language| hash(language.family().as_bytes())),
            is_in_package: is_test && language.is_some_and(|language| language.tests_beside_source),
            is_beside_sources: is_test
                && language.is_some_and(|language| language.tests_beside_source || !in_test_folder),
        }
    }

    /// From 0 to 1: how well this test's folder fits the folder of `source`.
    pub fn nearness(&self, source: &FileName) -> f32 {
        if self.folder == source.folder {
            return 1.0;
        }
        if self.is_beside_sources {
            return 0.3;
        }
        let shared = self.folder_words.shared(&source.folder_words).count();
        let (test_only, source_only) = (self.folder_words.len() - shared, source.folder_words.len() - shared);
        let nearness = 1.0 - 0.2 * test_only.min(2) as f32 - 0.05 * source_only.min(2) as f32;
        if test_only > 0 && source_only > 0 { nearness - 0.15 } else { nearness }
    }

    pub fn can_test(&self, source: &FileName) -> bool {
        self.family == source.family || self.family == 0 || source.family == 0
    }
}
