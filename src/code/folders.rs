//! What the folders above a file say about it, read from the outside in.

use crate::config::{LAYOUT, Language};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Zone {
    #[default]
    Plain,
    /// Under `src/main`, where even a folder called `test` ships.
    Shipped,
    /// Examples, benchmarks, docs and tooling.
    Unshipped,
    /// A folder called `test` deep inside the sources.
    MaybeTests,
    Tests,
    /// The `src/main` of a module of tests.
    TestHelpers,
    /// Files that tests read, even those that look like code.
    Fixtures,
}

#[derive(Debug, Default)]
pub struct Folders {
    pub zone: Zone,
    pub in_source_root: bool,
    pub vendored: bool,
    pub generated: bool,
    /// Where the folder ends whose name alone makes this tooling.
    pub tooling_end: Option<usize>,
}

impl Folders {
    pub fn read(path: &str, language: Option<&Language>) -> Self {
        let layout = &*LAYOUT;
        let lowered = path.to_ascii_lowercase();
        let mut found = Self::default();
        let (mut previous, mut tooling, mut depth_in_tests) = ("", false, 0);
        for (depth, (name, as_written)) in lowered.split('/').zip(path.split('/')).enumerate() {
            let near_root = !found.in_source_root || layout.source_roots.matches(previous);
            let ships = language.is_some_and(|language| language.shipped_folders.matches(name));
            found.generated |= layout.generated_folders.matches(name)
                || (layout.output_folders.matches(name) && !found.in_source_root);
            let copies_libraries = language.is_none_or(|language| language.name == "cpp");
            let may_be_foreign = depth == 0 || copies_libraries || layout.asset_folders.matches(previous);
            found.vendored |= layout.vendored_anywhere.matches(name)
                || ((layout.vendored_near_root.matches(name)
                    || (may_be_foreign && layout.vendored_at_top.matches(name)))
                    && (!found.in_source_root
                        || (near_root && name == "vendor")
                        || layout.asset_folders.matches(previous)))
                || (depth == 0 && matches!(name, "deps" | "pods"));
            let holds_tests = layout.test_folders.matches(name)
                || layout.test_projects.matches(as_written)
                || name.contains(".tests.")
                || (depth == 0 && layout.top_test_folders.matches(name));
            let is_main = previous == "src" && (name == "main" || as_written.ends_with("Main"));
            found.zone = match found.zone {
                Zone::Shipped | Zone::TestHelpers | Zone::Fixtures => found.zone,
                Zone::Tests if is_main => Zone::TestHelpers,
                Zone::Plain if is_main => Zone::Shipped,
                // A playground or an example can be the project that real tests drive.
                Zone::Unshipped if matches!(name, "integration_test" | "__tests__" | "e2e") => Zone::Tests,
                Zone::Unshipped => Zone::Unshipped,
                _ if matches!(name, "testdata" | "__fixtures__" | "__testfixtures__") => Zone::Fixtures,
                Zone::Tests if matches!(name, "fixtures" | "resources") && language.is_none() => {
                    Zone::Fixtures
                }
                // In Go, `shoptest` holds the helpers and data of the tests of `shop`.
                Zone::Plain if language.is_none() && name.len() > 7 && name.ends_with("test") => Zone::Tests,
                _ if layout.never_shipped_folders.matches(name)
                    && (near_root || name.ends_with("benchmarks")) =>
                {
                    Zone::Unshipped
                }
                // A project of its own, well inside the tests, is one that they work on.
                Zone::Tests if name == "src" && depth_in_tests > 2 => Zone::Fixtures,
                Zone::Plain
                    if depth == 1 && matches!((previous, name), ("features", "support" | "bootstrap")) =>
                {
                    Zone::Tests
                }
                Zone::Plain if (previous, name) == ("src", "site") => Zone::Unshipped,
                Zone::Tests => Zone::Tests,
                _ if near_root
                    && !holds_tests
                    && name.split('.').skip(1).any(|part| layout.unshipped_parts.matches(part)) =>
                {
                    Zone::Unshipped
                }
                _ if !ships && layout.unshipped_folders.matches(name) && !found.in_source_root => {
                    Zone::Unshipped
                }
                _ if holds_tests || (!ships && layout.fixture_folders.matches(name)) => Zone::Tests,
                _ if layout.doubtful_test_folders.matches(name) => {
                    if near_root {
                        Zone::Tests
                    } else {
                        Zone::MaybeTests
                    }
                }
                zone => zone,
            };
            tooling |= depth == 0 && !ships && layout.tooling_folders.matches(name);
            tooling &= name != "src";
            found.in_source_root |= layout.source_roots.matches(name);
            depth_in_tests += usize::from(found.zone == Zone::Tests);
            previous = name;
        }
        if tooling && found.zone == Zone::Plain {
            (found.zone, found.tooling_end) = (Zone::Unshipped, Some(path.find('/').unwrap_or(path.len())));
        }
        found
    }
}
