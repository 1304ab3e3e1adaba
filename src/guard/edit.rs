//! The files of one change, before and after, each parsed when a rule first asks.

use std::sync::OnceLock;

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use super::finding::Unread;
use crate::code::syntax::{self, TestCase, TestFile};
use crate::code::{Classifier, Role};
use crate::history::{Content, FileChange, Linguist, Repo};

pub struct Version {
    pub path: String,
    /// With Unix line endings and no byte-order mark.
    pub text: String,
    pub role: Role,
    /// Whether it is written in a programming language.
    pub is_code: bool,
    has_inline_tests: bool,
    parsed: OnceLock<Option<TestFile>>,
}

impl Version {
    pub fn new(classifier: &Classifier, path: &str, linguist: Linguist, bytes: &[u8]) -> Self {
        let place = classifier.place(path, linguist);
        let role = place.role(bytes);
        let text = if bytes.contains(&0) {
            String::new()
        } else {
            bytes.to_str_lossy().trim_start_matches('\u{feff}').replace("\r\n", "\n")
        };
        let language = place.language.filter(|_| !place.is_test_data);
        let marks = language.map_or(&[][..], |language| &language.inline_tests);
        let has_inline_tests = role == Role::Source && marks.iter().any(|mark| text.contains(mark));
        Self {
            path: path.to_owned(),
            text,
            role,
            is_code: language.is_some(),
            has_inline_tests,
            parsed: OnceLock::new(),
        }
    }

    pub fn parsed(&self) -> Option<&TestFile> {
        self.parsed.get_or_init(|| syntax::parse(&self.path, &self.text)).as_ref()
    }

    pub fn holds_tests(&self) -> bool {
        self.is_code && (self.role.is_test_side() || self.has_inline_tests)
    }

    /// Code that tests may be about.
    pub fn is_production(&self) -> bool {
        self.is_code && !self.role.is_test_side()
    }

    pub fn cases(&self) -> &[TestCase] {
        self.holds_tests().then(|| self.parsed()).flatten().map_or(&[], |file| &file.cases)
    }

    /// The other functions of the tests; in a source file, those in a module with tests.
    pub fn helpers(&self) -> impl Iterator<Item = &TestCase> {
        let all =
            self.holds_tests().then(|| self.parsed()).flatten().into_iter().flat_map(|file| &file.helpers);
        let is_among_tests = |helper: &TestCase| {
            helper
                .groups
                .first()
                .is_some_and(|module| self.cases().iter().any(|case| case.groups.first() == Some(module)))
        };
        all.filter(move |helper| self.role.is_test_side() || is_among_tests(helper))
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub struct File {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl File {
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.before.iter().chain(&self.after)
    }

    /// The text before and after; a side that does not exist is empty.
    pub fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|side| side.as_ref().map_or("", |version| version.text.as_str()))
    }

    pub fn holds_tests(&self) -> bool {
        self.versions().any(Version::holds_tests)
    }

    /// Why its tests cannot be compared. Syntax that the grammar never knew harms both sides alike.
    fn obstacle(&self) -> Option<String> {
        let errors = |side: &Option<Version>| {
            side.as_ref().and_then(Version::parsed).map_or(&[][..], |file| &file.errors).to_vec()
        };
        if !syntax::supports(&self.path) {
            return self
                .versions()
                .any(|version| version.role == Role::Test)
                .then(|| "there is no grammar for its language".to_owned());
        }
        if self.versions().any(|version| version.parsed().is_none()) {
            return Some("it is too large, or nested too deeply".to_owned());
        }
        let (before, after) = (errors(&self.before), errors(&self.after));
        (after.len() > before.len()).then(|| format!("its syntax could not be read at line {}", after[0]))
    }
}

#[derive(Default)]
pub struct Edit {
    pub files: Vec<File>,
    pub unread: Vec<Unread>,
    /// Of its commit, for an earlier edit.
    pub subject: String,
}

impl Edit {
    pub fn read(repo: &Repo, classifier: &Classifier, changes: &[FileChange]) -> Result<Self> {
        let mut edit = Self::default();
        for change in changes {
            let version = |content: &Content| {
                Ok(repo
                    .content(content)?
                    .map(|bytes| Version::new(classifier, &change.path, change.linguist, &bytes)))
            };
            let [before, after]: [Result<_>; 2] =
                [&change.old, &change.new].map(|side| side.as_ref().map(version).transpose());
            match (before?, after?) {
                (Some(None), _) | (_, Some(None))
                    if classifier.place(&change.path, change.linguist).likely == Role::Test =>
                {
                    edit.note_unread(&change.path, "it is too large".to_owned());
                }
                (Some(None), _) | (_, Some(None)) => {}
                (Some(Some(before)), Some(Some(after))) if before.text == after.text => {}
                (before, after) => edit.files.push(File {
                    path: change.path.clone(),
                    before: before.flatten(),
                    after: after.flatten(),
                }),
            }
        }
        Ok(edit)
    }

    /// Parses some of the files side by side, before they are asked for one at a time.
    pub fn parse(&self, is_wanted: impl Fn(&File) -> bool) {
        let versions: Vec<&Version> =
            self.files.iter().filter(|file| is_wanted(file)).flat_map(File::versions).collect();
        versions.par_iter().for_each(|version| _ = version.parsed());
    }

    /// Parses the test files, and notes those that cannot be read.
    pub fn parse_tests(mut self) -> Self {
        self.parse(File::holds_tests);
        let tests = self.files.iter().filter(|file| file.holds_tests());
        let obstacles: Vec<_> =
            tests.filter_map(|file| Some((file.path.clone(), file.obstacle()?))).collect();
        obstacles.into_iter().for_each(|(path, reason)| self.note_unread(&path, reason));
        self
    }

    pub fn is_unread(&self, path: &str) -> bool {
        self.unread.iter().any(|unread| unread.path == path)
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn befores(&self) -> impl Iterator<Item = &Version> {
        self.files.iter().filter_map(|file| file.before.as_ref())
    }

    pub fn afters(&self) -> impl Iterator<Item = &Version> {
        self.files.iter().filter_map(|file| file.after.as_ref())
    }

    fn note_unread(&mut self, path: &str, reason: String) {
        self.unread.push(Unread { commit: None, path: path.to_owned(), reason, needs_fetch: false });
    }
}
