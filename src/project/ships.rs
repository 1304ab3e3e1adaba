//! Whether a file ships, where its path leaves that in doubt: by manifests, and by who imports it.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{Project, folders};
use crate::code::{Bag, Place, Role, module_name, words};
use crate::config::{LAYOUT, VOCABULARY};
use crate::file::file_name;

/// Only this many files are read to learn who imports one.
const MAX_IMPORTERS: usize = 120;

/// In a manifest, a key that says what is published or run, and its value.
static ENTRIES: LazyLock<Regex> = LazyLock::new(|| {
    let keys = r#"(?:"(?:bin|main|module|exports|files|psr-4)"\s*:|\b(?:packages|only-include|path)\s*=)"#;
    let value = r#"\s*(?:\[[^\]]*\]|\{[^}]*\}|"[^"]*")"#;
    Regex::new(&format!(r"(?-u){keys}{value}|\[(?:project|tool\.poetry)\.scripts\][^\[]*"))
        .expect("the pattern is valid")
});
static HELPER_WORDS: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.test_helper_words));

/// Whether only the rest of the project can say what a file with this `place` is.
pub fn is_in_doubt(path: &str, place: &Place) -> bool {
    let name = file_name(path);
    let is_named_like_a_helper =
        || words::parts(name.as_bytes()).any(|word| HELPER_WORDS.has(words::stem(word)));
    match place.likely {
        Role::Other => place.tooling_folder.is_some(),
        Role::Source => {
            place.is_by_path()
                && place.language.is_some_and(|it| it.imports_files)
                && is_named_like_a_helper()
        }
        _ => false,
    }
}

impl Project<'_> {
    /// The place of a listed file, with the role that the rest of the project gives it.
    pub fn settle<'p>(&self, path: &str, mut place: Place<'p>) -> Place<'p> {
        match place.tooling_folder {
            _ if !is_in_doubt(path, &place) => {}
            Some(end) if self.ships(path, &path[..end]) => place.likely = Role::Source,
            None if self.only_tests_import(path) => place.likely = Role::Support,
            _ => {}
        }
        place
    }

    /// `folder` has a name that tooling usually has.
    fn ships(&self, path: &str, folder: &str) -> bool {
        let has = |name: &str| self.files.contains_key(&*format!("{folder}/{name}"));
        let is_django_app = has("__init__.py") && (has("apps.py") || has("models.py"));
        let folder_name = words::name_key(file_name(folder).as_bytes());
        let is_imported = || {
            let mut sources = self
                .nearest(path)
                .filter(|other| self.likely_role(other) == Role::Source)
                .take(MAX_IMPORTERS);
            sources.any(|source| self.is_imported_by(path, source, Some(folder_name)))
        };
        is_django_app || self.is_in_a_manifest(path, folder) || is_imported()
    }

    fn is_in_a_manifest(&self, path: &str, folder: &str) -> bool {
        const MANIFESTS: [&str; 5] =
            ["package.json", "pyproject.toml", "setup.py", "Cargo.toml", "composer.json"];
        folders(folder).any(|root| {
            let inside = &path[root.len()..];
            let is_it = |entry: &[u8]| {
                let entry = entry.to_str_lossy();
                let entry = entry.trim_start_matches("./").split([':', '*']).next().unwrap_or_default();
                let as_folder = format!("{}/", entry.trim_end_matches('/'));
                let as_module = format!("{}.py", entry.replace('.', "/"));
                inside == entry || inside == as_module || inside.starts_with(&as_folder)
            };
            let manifests = MANIFESTS.iter().filter_map(|name| self.text(&format!("{root}{name}")));
            manifests.into_iter().any(|text| {
                ENTRIES
                    .find_iter(&text)
                    .any(|entry| entry.as_bytes().split(|byte| b"\"'".contains(byte)).any(is_it))
            })
        })
    }

    fn only_tests_import(&self, path: &str) -> bool {
        let files: Vec<&str> = self.nearest(path).take(MAX_IMPORTERS + 1).collect();
        let mut importers = files.iter().filter(|other| self.is_imported_by(path, other, None)).peekable();
        files.len() <= MAX_IMPORTERS
            && importers.peek().is_some()
            && importers.all(|other| self.likely_role(other).is_test_side())
    }

    /// The other files of code in the nearest folder above `path` that has a manifest.
    fn nearest(&self, path: &str) -> impl Iterator<Item = &str> {
        let has_manifest = |folder: &&str| {
            let mut own =
                self.under(folder).map(|other| &other[folder.len()..]).filter(|name| !name.contains('/'));
            own.any(|name| LAYOUT.manifests.matches(name))
        };
        let root = folders(path).filter(|folder| !folder.is_empty()).find(has_manifest).unwrap_or_default();
        let language = self.classifier.language(path).map(|language| language.family());
        let is_kin = move |other: &&str| {
            *other != path && self.classifier.language(other).map(|it| it.family()) == language
        };
        self.under(root).map(|other| &**other).filter(is_kin)
    }

    fn is_imported_by(&self, path: &str, importer: &str, folder: Option<u32>) -> bool {
        let Some(module) = self.classifier.language(path).map(|language| module_name(path, language)) else {
            return false;
        };
        self.imports(importer)
            .iter()
            .any(|import| import.names.has(module) && folder.is_none_or(|it| import.names.has(it)))
    }
}
