//! The test that a change lacks, and the tests that a folder owns.
//!
//! `link` says which test goes with which source. It is shown only the paths of files that share a name, since
//! reading a whole tree would take longer than the rest of `check`.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Classifier, FileName, Role};
use crate::config::{Globs, Settings};
use crate::file::{file_name, folder_of};
use crate::history::{Id, Linguist, Repo};
use crate::link;
use crate::mine::ListedFile;

/// How many tested sources are tried as the example to follow.
const MAX_EXAMPLES: usize = 20;

pub struct ExpectedTests<'a> {
    repo: &'a Repo,
    tip: Id,
    classifier: Classifier<'a>,
    /// The tip's sources and tests in order of path, listed on first need.
    files: OnceCell<Vec<NamedFile>>,
    /// For each subject that was asked about, the paths of its tests and their sources.
    pairs: RefCell<FxHashMap<u32, Vec<[String; 2]>>>,
}

struct NamedFile {
    path: String,
    name: FileName,
    is_test: bool,
}

/// How many folders two paths begin with alike.
fn common_start(one: &str, other: &str) -> usize {
    folder_of(one).split('/').zip(folder_of(other).split('/')).take_while(|(one, other)| one == other).count()
}

impl<'a> ExpectedTests<'a> {
    pub fn new(repo: &'a Repo, tip: Id, settings: &'a Settings) -> Self {
        Self {
            repo,
            tip,
            classifier: Classifier::new(settings),
            files: OnceCell::new(),
            pairs: RefCell::default(),
        }
    }

    /// A usual path that exists; else the test that is named after the source; else a path to create,
    /// named and placed as the nearest source's test is.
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
        let found = existing.cloned().or_else(|| self.namesake(source, &name));
        // Where tests lie inside their source, the usual path is the source's own, and exists.
        found.or_else(|| self.by_example(files, source, &name)).or_else(|| usual.first().cloned())
    }

    /// Whether a job for `paths` answers for this file: it lies there, or is a test of what does.
    /// A test that is named after no source belongs to every source of its package.
    pub fn is_within(&self, paths: &Globs, path: &str) -> bool {
        if paths.patterns.is_empty() || paths.matches(path) {
            return true;
        }
        let place = self.classifier.place(path, Linguist::default());
        if !place.likely.is_test_side() {
            return false;
        }
        let test =
            NamedFile { path: path.into(), name: FileName::new(path, place.language, true), is_test: true };
        let sources = || self.files.get_or_init(|| self.list()).iter().filter(|file| !file.is_test);
        match &self.paired(sources().filter(|source| source.name.subject == test.name.subject).chain([&test]))
            [..]
        {
            [] => sources().any(|it| it.name.project == test.name.project && paths.matches(&it.path)),
            pairs => pairs.iter().any(|[_, source]| paths.matches(source)),
        }
    }

    /// The nearest of the tests that have the source's name and are about it.
    fn namesake(&self, source: &str, name: &FileName) -> Option<String> {
        let mut known = self.pairs.borrow_mut();
        let pairs = known.entry(name.subject).or_insert_with(|| {
            self.paired(
                self.files
                    .get_or_init(|| self.list())
                    .iter()
                    .filter(|file| file.name.subject == name.subject),
            )
        });
        let tests = pairs.iter().filter(|[_, own]| own == source).map(|[test, _]| test);
        tests.min_by_key(|test| (Reverse(common_start(test, source)), test.len())).cloned()
    }

    /// Each test among these files with each of its sources.
    fn paired<'f>(&self, files: impl Iterator<Item = &'f NamedFile>) -> Vec<[String; 2]> {
        let listed = |file: &NamedFile| ListedFile {
            path: file.path.clone(),
            role: if file.is_test { Role::Test } else { Role::Source },
            name: file.name.clone(),
            summary: Default::default(),
            edits: Vec::new(),
        };
        let files: Vec<ListedFile> = files.map(listed).collect();
        let mut found = Vec::new();
        for (test, pairs) in files.iter().zip(link::pair_files(&files, self.classifier.settings)) {
            found.extend(pairs.iter().map(|pair| [test.path.clone(), files[pair.source].path.clone()]));
        }
        found
    }

    fn by_example(&self, files: &[NamedFile], source: &str, name: &FileName) -> Option<String> {
        let language = self.classifier.language(source)?;
        let (tests, sources): (Vec<&NamedFile>, Vec<&NamedFile>) =
            files.iter().filter(|file| file.name.family == name.family).partition(|file| file.is_test);
        let subjects: FxHashSet<u32> = tests.iter().map(|test| test.name.subject).collect();
        let mut tested: Vec<&NamedFile> =
            sources.into_iter().filter(|it| subjects.contains(&it.name.subject)).collect();
        tested.sort_by_cached_key(|other| Reverse(common_start(&other.path, source)));
        let example = tested
            .iter()
            .take(MAX_EXAMPLES)
            .find_map(|other| Some((&other.path, self.namesake(&other.path, &other.name)?)));
        // The fewer folders that a test has beyond those it shares, the more general its place.
        let nearest = || {
            tests
                .iter()
                .map(|test| &test.path)
                .min_by_key(|test| (Reverse(common_start(test, source)), test.matches('/').count()))
        };
        let (home, test) = match example {
            Some((other, test)) => (moved_like(folder_of(other), folder_of(&test), folder_of(source)), test),
            None => nearest().map(|test| (folder_of(test).to_owned(), test.clone()))?,
        };
        let (test_stem, ending) = file_name(&test).rsplit_once('.')?;
        let stem = file_name(source).rsplit_once('.')?.0;
        let subject = language.test_names.starred_part(test_stem).filter(|subject| !subject.is_empty());
        let named =
            subject.map_or_else(|| test_stem.to_owned(), |subject| test_stem.replacen(subject, stem, 1));
        Some(format!("{home}/{named}.{ending}").trim_start_matches('/').to_owned())
    }

    /// A tree that a partial clone lacks costs only a better hint.
    fn list(&self) -> Vec<NamedFile> {
        let tree = self.repo.commit(self.tip).and_then(|tip| self.repo.files(tip.tree)).unwrap_or_default();
        let mut files = Vec::new();
        for file in tree {
            let place = self.classifier.place(&file.path, file.linguist);
            if matches!(place.likely, Role::Source | Role::Test) && !place.is_test_data {
                let is_test = place.likely == Role::Test;
                files.push(NamedFile {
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

/// The folder that is to `own` as `test` is to `source`.
fn moved_like(source: &str, test: &str, own: &str) -> String {
    let [source, test, own] =
        [source, test, own].map(|path| path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>());
    let start = source.iter().zip(&test).take_while(|(one, other)| one == other).count();
    let end = source[start..]
        .iter()
        .rev()
        .zip(test[start..].iter().rev())
        .take_while(|(one, other)| one == other)
        .count();
    // `src` and `test`, say, between what the two folders share.
    let (from, to) = (&source[start..source.len() - end], &test[start..test.len() - end]);
    let place = match from {
        [] if end == 0 => Some(own.len()),
        [] => own.starts_with(&source[..start]).then_some(start),
        _ => own.windows(from.len()).position(|names| names == from),
    };
    let Some(place) = place else { return test.join("/") };
    // Folders below that place are kept only if the example keeps its own.
    let below = if end > 0 { &own[place + from.len()..] } else { &[] };
    [&own[..place], to, below].concat().join("/")
}
