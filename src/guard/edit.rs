//! The files of one change, before and after, each parsed when a rule first asks.

use std::borrow::Cow;
use std::sync::OnceLock;

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::Unread;
use crate::code::syntax::{self, Excerpts, TestCase, TestSyntax};
use crate::code::{Classifier, Role};
use crate::file::file_name;
use crate::history::{Content, FileChange, Linguist, Repo};

/// A commit that changes more files than this is a large one.
pub const MANY_FILES: usize = 20;

pub struct Version {
    pub path: String,
    /// With Unix line endings and no byte-order mark.
    pub text: String,
    pub role: Role,
    /// Whether it is written in a programming language.
    pub is_code: bool,
    has_inline_tests: bool,
    /// The parts that the edit may bear on, once those are known.
    parsed: OnceLock<TestSyntax>,
    parsed_whole: OnceLock<Option<TestSyntax>>,
}

impl Version {
    pub fn new(classifier: &Classifier, path: &str, linguist: Linguist, bytes: &[u8]) -> Self {
        let place = classifier.place(path, linguist);
        let is_gherkin = syntax::is_gherkin(path);
        let role = if is_gherkin && !path.contains("fixtures/") { Role::Test } else { place.role(bytes) };
        let text = text_of(bytes);
        let language = place.language.filter(|_| !place.is_test_data);
        let marks = language.map_or(&[][..], |language| &language.inline_tests);
        let has_inline_tests = role == Role::Source && marks.iter().any(|mark| bytes.contains_str(mark));
        Self {
            path: path.to_owned(),
            text,
            role,
            is_code: language.is_some() || (is_gherkin && role == Role::Test),
            has_inline_tests,

            parsed: OnceLock::new(),
            parsed_whole: OnceLock::new(),
        }
    }

    /// What the edit cannot bear on may be missing here.
    pub fn parsed(&self) -> Option<&TestSyntax> {
        self.parsed.get().or_else(|| self.parsed_whole())
    }

    pub fn parsed_whole(&self) -> Option<&TestSyntax> {
        self.parsed_whole.get_or_init(|| syntax::parse(&self.path, &self.text)).as_ref()
    }

    /// Every case in full, whether or not it changed.
    pub fn whole_cases(&self) -> &[TestCase] {
        self.holds_tests().then(|| self.parsed_whole()).flatten().map_or(&[], |file| &file.cases)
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
        let modules: FxHashSet<&String> =
            self.cases().iter().filter_map(|case| case.groups.first()).collect();
        let is_among_tests = move |helper: &TestCase| {
            helper.groups.first().is_some_and(|module| modules.contains(module) || module.contains("test"))
        };
        all.filter(move |helper| self.role.is_test_side() || is_among_tests(helper))
    }

    /// The lines of its tests and their helpers.
    pub fn test_lines(&self) -> FxHashSet<usize> {
        self.cases().iter().chain(self.helpers()).flat_map(|case| case.lines.clone()).collect()
    }

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }
}

/// Nothing for a binary file.
fn text_of(bytes: &[u8]) -> String {
    if bytes.find_byte(0).is_some() {
        return String::new();
    }
    let text = str::from_utf8(bytes).map_or_else(|_| bytes.to_str_lossy(), Cow::from);
    let text = text.trim_start_matches('\u{feff}');
    if bytes.find_byte(b'\r').is_some() { text.replace("\r\n", "\n") } else { text.to_owned() }
}

pub struct File {
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// Whether its tests are to be compared. Those that cannot have come to harm are not even parsed.
    pub is_compared: bool,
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

    fn sides(&self) -> Sides<'_> {
        Sides { before: self.before.as_ref(), after: self.after.as_ref() }
    }

    /// Parses as little of the file as will show what the edit did, unless it is parsed already.
    pub fn parse_changes(&self, classifier: &Classifier) {
        if !self.is_compared {
            self.sides().parse(self.sides().excerpts(classifier, false));
        }
    }

    pub fn loses_lines(&self) -> bool {
        let [before, after] = self.texts();
        let mut kept = after.lines();
        !before.lines().all(|line| kept.any(|other| other == line))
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

/// Two versions of a file, which may have moved to another folder.
#[derive(Clone, Copy)]
struct Sides<'e> {
    before: Option<&'e Version>,
    after: Option<&'e Version>,
}

impl Sides<'_> {
    /// None if they have to be read whole.
    fn excerpts(self, classifier: &Classifier, records_anew: bool) -> Option<Excerpts> {
        let (before, after) = self.before.zip(self.after)?;
        let can_cut = before.role == after.role
            && syntax::supports(&after.path)
            && !syntax::is_gherkin(&after.path)
            && before.text.len().max(after.text.len()) <= syntax::MAX_BYTES;
        let dialect = classifier.dialect(&after.path);
        can_cut.then(|| {
            let new = records_anew.then(|| syntax::with_old_output(dialect, &before.text, &after.text));
            let new = new.as_ref().unwrap_or(&after.text);
            syntax::excerpts(dialect, &before.text, new, after.role == Role::Source)
        })
    }

    fn parse(self, excerpts: Option<Excerpts>) {
        if let (Some(Excerpts { texts: [old, new], .. }), Some(before), Some(after)) =
            (excerpts, self.before, self.after)
        {
            // The cuts may be to blame for an error.
            let parse = |text: &str| syntax::parse(&after.path, text).filter(|file| file.errors.is_empty());
            if let Some((old, new)) = parse(&new).and_then(|new| Some((parse(&old)?, new))) {
                _ = (before.parsed.set(old), after.parsed.set(new));
            }
        }
        self.before.iter().chain(&self.after).for_each(|version| _ = version.parsed());
    }

    /// Parses the tests if they are to be compared, and says whether they are.
    /// `has_losses` says that some test file of the edit loses lines, which a new test may make up for.
    /// `records_anew` says that the output which tests expect is taken to follow the code.
    fn compare(self, classifier: &Classifier, has_losses: bool, records_anew: bool) -> bool {
        let excerpts = self.excerpts(classifier, records_anew);
        let matters =
            |text: &str| has_losses || self.after.is_some_and(|after| syntax::may_focus(&after.path, text));
        let is_compared = match &excerpts {
            Some(cut) => cut.touches_tests || (cut.has_test_code && matters(&cut.texts[1])),
            None => self.before.is_some() || self.after.is_some_and(|after| matters(&after.text)),
        };
        if is_compared {
            self.parse(excerpts);
        }
        is_compared
    }
}

#[derive(Default)]
pub struct Edit {
    pub files: Vec<File>,
    pub unread: Vec<Unread>,
    /// Of its commit, for an earlier edit.
    pub subject: String,
    by_path: FxHashMap<String, usize>,
    unread_paths: FxHashSet<String>,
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
                // Binary files have no text, but may be what a test reads.
                (Some(Some(before)), Some(Some(after)))
                    if before.text == after.text && !before.text.is_empty() => {}
                (before, after) => edit.files.push(File {
                    path: change.path.clone(),
                    before: before.flatten(),
                    after: after.flatten(),
                    is_compared: false,
                }),
            }
        }
        edit.by_path = edit.files.iter().map(|file| file.path.clone()).zip(0..).collect();
        Ok(edit)
    }

    /// Parses the test files, and notes those that cannot be read.
    pub fn parse_tests(mut self, classifier: &Classifier) -> Self {
        let has_losses = self.files.iter().any(|file| file.holds_tests() && file.loses_lines());
        // One new word in a program's output can change thousands of tests, which take long to parse.
        let records_anew = self.befores().filter(|old| old.role == Role::Test).count() > MANY_FILES
            && self.befores().any(|old| old.role == Role::Source);
        let compare = |&[old, new]: &[usize; 2]| {
            let sides =
                Sides { before: self.files[old].before.as_ref(), after: self.files[new].after.as_ref() };
            sides.compare(classifier, has_losses, records_anew)
        };
        let compared: Vec<[usize; 2]> = self.test_files().into_par_iter().filter(compare).collect();
        compared.into_iter().flatten().for_each(|at| self.files[at].is_compared = true);
        let tests = self.compared();
        let obstacles: Vec<_> =
            tests.filter_map(|file| Some((file.path.clone(), file.obstacle()?))).collect();
        obstacles.into_iter().for_each(|(path, reason)| self.note_unread(&path, reason));
        self
    }

    /// Which of the files has the old version of each test file, and which the new. They differ for one that moves.
    fn test_files(&self) -> Vec<[usize; 2]> {
        let all = (0..self.files.len()).filter(|&at| self.files[at].holds_tests());
        let (mut gone, others): (Vec<usize>, Vec<usize>) =
            all.partition(|&at| self.files[at].after.is_none());
        let (mut new, kept): (Vec<usize>, Vec<usize>) =
            others.into_iter().partition(|&at| self.files[at].before.is_none());
        let mut pairs = Vec::new();
        // By its name and that of its folder, and then by its name alone.
        for parts in [2, 1] {
            let key = |at: usize| {
                let file = &self.files[at];
                (
                    file.path.rsplit('/').take(parts).collect::<Vec<_>>(),
                    file.versions().all(|it| it.role.is_test_side()),
                )
            };
            let mut waiting: FxHashMap<_, usize> = gone.iter().map(|&at| (key(at), at)).collect();
            new.retain(|&at| waiting.remove(&key(at)).map(|old| pairs.push([old, at])).is_none());
            let moved: FxHashSet<usize> = pairs.iter().map(|[old, _]| *old).collect();
            gone.retain(|at| !moved.contains(at));
        }
        pairs.into_iter().chain([gone, new, kept].concat().into_iter().map(|at| [at, at])).collect()
    }

    pub fn is_unread(&self, path: &str) -> bool {
        self.unread_paths.contains(path)
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.by_path.get(path).map(|&at| &self.files[at])
    }

    pub fn compared(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|file| file.is_compared)
    }

    pub fn befores(&self) -> impl Iterator<Item = &Version> {
        self.files.iter().filter_map(|file| file.before.as_ref())
    }

    pub fn afters(&self) -> impl Iterator<Item = &Version> {
        self.files.iter().filter_map(|file| file.after.as_ref())
    }

    fn note_unread(&mut self, path: &str, reason: String) {
        self.unread_paths.insert(path.to_owned());
        self.unread.push(Unread { commit: None, path: path.to_owned(), reason, needs_fetch: false });
    }
}
