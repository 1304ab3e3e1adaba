//! Facts about a whole edit that many findings ask for, worked out once.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Role;
use crate::code::syntax::{self, Form, Pattern, TestCase, terms};
use crate::guard::checks::Checks;
use crate::guard::edit::{Edit, File, MANY_FILES, Version};
use crate::guard::matching::{Matching, TestVersion};
use crate::guard::names::topic;
use crate::guard::production::is_resource;
use crate::guard::strictness::how_weaker;
use crate::guard::tally::{Tally, key};

/// Files that say which versions of other software a project is built and tested with.
static MANIFESTS: std::sync::LazyLock<Pattern> = std::sync::LazyLock::new(|| {
    r"(?i).*(\.(lock|lockfile|csproj|props|gradle|gradle\.kts|sbt|gemspec|gemfile|podspec)|-lock\.(json|yaml)|\.versions\.toml)|(package|composer|global)\.json|(pyproject|Cargo)\.toml|(.*requirements.*|constraints.*|CMakeLists)\.txt|setup\.(py|cfg)|go\.(mod|sum)|pom\.xml|gradle\.properties|Gemfile|Pipfile|mix\.exs|pubspec\.yaml|Package\.(swift|resolved)|Dependencies\.scala|rust-toolchain.*|\.[a-z]+-versions?|\.nvmrc"
        .to_owned()
        .into()
});

pub struct Context<'e> {
    edit: &'e Edit,
    /// A line of a manifest or a lock file was replaced.
    pub changes_dependencies: bool,
    /// Data, templates or settings outside the tests changed.
    pub changes_resources: bool,
    /// Data or shared set-up changed, which changes the question that every test asks.
    pub changes_fixture: bool,
    /// The names that test files define now and did not before.
    pub new_definitions: FxHashSet<&'e str>,
    /// For each file, how many checks were put another way, and how many were loosened or lost.
    restyling: FxHashMap<&'e str, (usize, usize)>,
    /// For each file, how many tests were edited and lost nothing.
    harmless_tests: FxHashMap<&'e str, usize>,
    /// For each file, how many more tests it gains than it loses.
    growth: FxHashMap<&'e str, isize>,
    /// How many test files changed and kept their checks.
    pub harmless_files: usize,
    /// The topics of changed test files whose cases cannot be seen.
    pub opaque_topics: FxHashSet<String>,
    /// The test files that stop calling something named for skipping or assuming.
    pub lose_guards: FxHashSet<&'e str>,
    /// The files in which a test that was skipped runs again.
    pub lift_skips: FxHashSet<&'e str>,
    /// The names of the changed files that are not code, such as a manual or a workflow.
    other_files: Vec<&'e str>,
    swap_imports: FxHashSet<&'e str>,
    /// Of the cases that are gone.
    pub lost_tests: usize,
    pub lost_checks: usize,
    pub lost_words: usize,
    by_subject: OnceCell<FxHashMap<u64, Vec<&'e TestCase>>>,
    terms_after: OnceCell<FxHashMap<&'e str, FxHashSet<&'e str>>>,
    uses: OnceCell<[Tally<'e>; 2]>,
    by_text: OnceCell<FxHashMap<&'e str, &'e Version>>,
}

impl<'e> Context<'e> {
    pub fn of(edit: &'e Edit, matching: &Matching<'e>, checks: &[Checks<'e>]) -> Self {
        let is_manifest =
            |file: &&File| file.before.as_ref().is_some_and(|old| MANIFESTS.matches(old.name()));
        let (mut harmless_tests, mut growth) = (FxHashMap::default(), FxHashMap::default());
        for (cases, step) in [(&matching.new, 1), (&matching.gone, -1)] {
            cases
                .iter()
                .filter(|case| case.is_test && !case.code.is_skipped())
                .for_each(|case| *growth.entry(case.file.path.as_str()).or_default() += step);
        }
        let mut restyling: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
        for test in checks.iter().filter(|test| test.before.code.words != test.after.code.words) {
            let weaker =
                test.changed.iter().filter(|(old, new)| how_weaker(test, old, new).is_some()).count();
            let respelt = test.changed.iter().filter(|(old, new)| {
                old.claim.matcher != new.claim.matcher && how_weaker(test, old, new).is_none()
            });
            let replaced =
                test.lost.len().min(test.gained.iter().filter(|new| new.form != Form::Row).count());
            let counts = restyling.entry(&test.after.file.path).or_default();
            counts.0 += test.respelt + respelt.count() + replaced;
            let harmed = weaker + test.lost.len() - replaced;
            counts.1 += harmed;
            let has_same_claims =
                test.changed.iter().all(|(old, new)| old.claim.expected == new.claim.expected);
            *harmless_tests.entry(test.after.file.path.as_str()).or_default() +=
                usize::from(harmed == 0 && has_same_claims);
        }
        let definitions = |side: &'e Option<Version>| {
            side.iter().filter_map(Version::parsed).flat_map(|file| &file.definitions)
        };
        let known: FxHashSet<&str> =
            edit.compared().flat_map(|file| definitions(&file.before)).map(|it| it.name.as_str()).collect();
        let defined = edit.compared().flat_map(|file| definitions(&file.after)).map(|it| it.name.as_str());
        let is_opaque = |after: &&Version| {
            after.is_code
                && after.role.is_test_side()
                && (!syntax::supports(&after.path) || edit.is_unread(&after.path))
        };
        let loses_a_guard = |file: &&File| {
            let is_guard = |name: &str| {
                name.contains(char::is_lowercase)
                    && syntax::name_parts(name)
                        .iter()
                        .any(|part| part.starts_with("skip") || part.starts_with("assum"))
            };
            let [old, new] = [&file.before, &file.after].map(|side| {
                Tally::of(
                    side.iter()
                        .filter_map(Version::parsed)
                        .flat_map(|file| &file.words)
                        .filter(|word| word.is_name()),
                )
            });
            file.before.is_some() && old.minus(&new).distinct().any(is_guard)
        };
        let swaps_imports = |file: &&File| {
            let [old, new] = [&file.before, &file.after].map(|side| {
                Tally::of(side.iter().filter_map(Version::parsed).flat_map(|file| &file.imports).flatten())
            });
            !old.minus(&new).is_empty() && !new.minus(&old).is_empty()
        };
        let lifted = checks.iter().filter(|test| test.before.code.skips.len() > test.after.code.skips.len());
        let other_files = edit.befores().filter(|old| !old.is_code && !is_snapshot(&old.path));
        let running = || matching.gone.iter().filter(|case| !case.code.is_skipped());
        Self {
            edit,
            changes_dependencies: edit.files.iter().filter(is_manifest).any(File::loses_lines),
            changes_resources: edit.files.iter().any(|file| file.versions().all(is_resource)),
            changes_fixture: changes_fixture(edit, checks),
            new_definitions: defined.filter(|name| !known.contains(name)).collect(),
            harmless_files: restyling.values().filter(|(_, harmed)| *harmed == 0).count(),
            restyling,
            harmless_tests,
            growth,
            opaque_topics: edit.afters().filter(is_opaque).map(|after| topic(&after.path)).collect(),
            lose_guards: edit.compared().filter(loses_a_guard).map(|file| file.path.as_str()).collect(),
            lift_skips: lifted.map(|test| test.after.file.path.as_str()).collect(),
            other_files: other_files
                .map(Version::name)
                .filter(|name| name.contains('.'))
                .take(MANY_FILES)
                .collect(),
            swap_imports: edit.compared().filter(swaps_imports).map(|file| file.path.as_str()).collect(),
            lost_tests: matching.gone.iter().filter(|case| case.is_test).count(),
            lost_checks: running().map(|case| case.code.assertions.len()).sum(),
            lost_words: matching.gone.iter().map(|case| Tally::of(&case.code.words).len()).sum(),
            by_subject: OnceCell::new(),
            terms_after: OnceCell::new(),
            uses: OnceCell::new(),
            by_text: OnceCell::new(),
        }
    }

    /// Whether a file's checks were mostly put another way, as when it moves to another library.
    pub fn is_restyled(&self, file: &Version) -> bool {
        self.restyling
            .get(file.path.as_str())
            .is_some_and(|&(respelt, harmed)| respelt >= 3 && respelt > harmed)
    }

    pub fn harmless_tests(&self, file: &Version) -> usize {
        self.harmless_tests.get(file.path.as_str()).copied().unwrap_or(0)
    }

    /// Whether the data outside a file's tests has grown.
    pub fn extends_fixture(&self, file: &Version) -> bool {
        let size = |version: &Version| version.parsed().map_or(0, |parsed| parsed.inputs.len());
        let before = self.edit.file(&file.path).and_then(|file| file.before.as_ref());
        before.is_some_and(|before| size(before) > 0 && size(file) > size(before))
    }

    /// Whether a test file both loses and gains an import, as when it moves to another library.
    pub fn swaps_imports(&self, file: &Version) -> bool {
        self.swap_imports.contains(file.path.as_str())
    }

    /// Whether a test file has the name of a changed file that is not code, and so may read it.
    pub fn names_a_changed_file(&self, file: &Version) -> bool {
        self.other_files.iter().any(|name| self.still_has(&file.path, name) && file.text.contains(name))
    }

    /// Whether a file gains as many tests as it loses.
    pub fn keeps_its_size(&self, file: &Version) -> bool {
        self.growth.get(file.path.as_str()).is_some_and(|&growth| growth >= 0)
    }

    /// Some of the tests in the changed files that start from the same subject as this one, or also check nothing.
    pub fn rivals(&self, test: TestVersion) -> &[&'e TestCase] {
        const MAX_RIVALS: usize = 100;
        let index = || {
            let mut index: FxHashMap<u64, Vec<&TestCase>> = FxHashMap::default();
            for case in self.edit.compared().flat_map(|file| &file.after).flat_map(Version::whole_cases) {
                let subjects: FxHashSet<u64> =
                    case.assertions.iter().map(|check| key(&check.origin)).chain([0]).collect();
                subjects.into_iter().for_each(|subject| index.entry(subject).or_default().push(case));
            }
            index
        };
        let subject = test.code.assertions.first().map_or(0, |check| key(&check.origin));
        self.by_subject
            .get_or_init(index)
            .get(&subject)
            .map_or(&[], |cases| &cases[..cases.len().min(MAX_RIVALS)])
    }

    /// Whether a changed test file still has a word anywhere in its text.
    pub fn still_has(&self, path: &str, word: &str) -> bool {
        let afters = || self.edit.compared().flat_map(|file| &file.after);
        let all = self.terms_after.get_or_init(|| {
            afters().map(|after| (after.path.as_str(), terms(&after.text).collect())).collect()
        });
        all.get(path).is_some_and(|known| terms(word).all(|term| known.contains(term)))
    }

    /// How often the code of the changed test files has a name, before and after.
    pub fn uses(&self, name: &str) -> [usize; 2] {
        let count = |side: fn(&File) -> &Option<Version>| {
            Tally::of(
                self.edit
                    .compared()
                    .flat_map(side)
                    .filter_map(Version::parsed_whole)
                    .flat_map(|file| &file.words),
            )
        };
        self.uses
            .get_or_init(|| [count(|file| &file.before), count(|file| &file.after)])
            .each_ref()
            .map(|all| all.count(name))
    }

    /// The changed file that now has this very text.
    pub fn copy_of(&self, file: &Version) -> Option<&'e Version> {
        self.by_text
            .get_or_init(|| self.edit.afters().map(|after| (after.text.as_str(), after)).collect())
            .get(file.text.as_str())
            .copied()
    }
}

pub fn is_snapshot(path: &str) -> bool {
    [".snap", ".ambr", ".golden", ".verified.txt", ".approved.txt"]
        .iter()
        .any(|ending| path.ends_with(ending))
        || (!syntax::supports(path) && syntax::name_parts(path).iter().any(|part| part == "expected"))
}

fn changes_fixture(edit: &Edit, checks: &[Checks]) -> bool {
    let is_data =
        |version: &Version| version.role.is_test_side() && !version.is_code && !is_snapshot(&version.path);
    let changes_constant = |file: &File| {
        let [before, after] = [&file.before, &file.after].map(|side| {
            let version = side.as_ref().filter(|version| version.role != Role::Source);
            version.and_then(Version::parsed).map(|parsed| Tally::of(&parsed.inputs))
        });
        before.zip(after).is_some_and(|(before, after)| !before.minus(&after).is_empty())
    };
    edit.befores().any(is_data)
        || checks.iter().any(|checks| !checks.before.is_test && !checks.has_same_inputs())
        || edit.compared().any(changes_constant)
}
