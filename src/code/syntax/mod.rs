//! Parses one file with tree-sitter into its test cases, with their skips, assertions and mocks.
//!
//! `outline` flattens the tree into words, so that everything after it is the same for every
//! language; what differs is data, in `frameworks/`.

mod assertions;
mod chain;
mod claim;
mod framework;
mod inline;
mod matcher;
mod meaning;
mod mocks;
mod model;
mod outline;
mod pattern;
mod reader;
mod routine;
mod rows;
mod scope;
mod shape;
mod shortcuts;
mod skips;
mod spelling;
mod word;

pub use claim::{Claim, Strength};
pub use inline::inline_tests;
pub use matcher::is_expectation;
pub use model::{Assertion, Call, Definition, Form, Mock, Shortcut, Skip, TestCase, TestFile};
pub use pattern::Pattern;
pub use word::{Word, WordKind, keyed, last_bracket, name_parts, split};

use outline::Outline;
use routine::Purpose;
use scope::Scope;
use shape::Shape;

/// Larger files are generated data; tree-sitter would take about a second on one.
pub const MAX_BYTES: usize = 4 << 20;

/// Whether there is a grammar for this file.
pub fn supports(path: &str) -> bool {
    framework::for_path(path).is_some()
}

/// Reads a file's tests. `None` if it has no grammar, is over [`MAX_BYTES`] or nests too deeply.
/// Bad syntax still gives what could be read, and is noted in [`TestFile::errors`].
pub fn parse(path: &str, source: &str) -> Option<TestFile> {
    let (language, framework) = framework::for_path(path).filter(|_| source.len() <= MAX_BYTES)?;
    let outline = Outline::read(source, &language, framework)?;
    let scope = Scope::new(&outline);
    let mut assertions = assertions::by_routine(&scope);
    let skips = skips::by_routine(&scope, &assertions);
    let mocks = mocks::by_routine(&scope);
    let shared_rows: Vec<Assertion> =
        assertions.iter().flatten().filter(|check| check.form == Form::Row).cloned().collect();
    let (mut cases, mut helpers) = (Vec::new(), Vec::new());
    for (index, (skips, mocks)) in skips.into_iter().zip(mocks).enumerate() {
        let list = match scope.routines[index].purpose {
            Purpose::Test => &mut cases,
            Purpose::Setup | Purpose::Helper => &mut helpers,
            Purpose::Group => continue,
        };
        let assertions = std::mem::take(&mut assertions[index]);
        list.push(TestCase { skips, mocks, ..describe(&scope, index, assertions, &shared_rows) });
    }
    let file_name = path.rsplit('/').next().unwrap_or(path);
    let words_of = |span: &outline::Span| outline.words[span.all.clone()].to_vec();
    Some(TestFile {
        cases,
        groups: groups(&scope),
        helpers,
        focus: skips::focus(&scope),
        definitions: scope.definitions(),
        imports: outline.all(Shape::Import).map(words_of).collect(),
        shortcuts: shortcuts::find(&scope),
        comments: outline
            .comments
            .iter()
            .map(|place| (place.line, source[place.bytes.clone()].to_owned()))
            .collect(),
        is_collected: framework.collected_files.matches(file_name),
        inputs: scope.inputs(None, &shared_rows),
        errors: outline.errors.clone(),
        words: outline.words.clone(),
    })
}

/// Whether the second matcher accepts more than the first, though both are exact.
pub fn is_laxer(path: &str, before: &str, after: &str) -> bool {
    framework::for_path(path).is_some_and(|(_, framework)| {
        framework.assertions.laxer.iter().any(|(strict, lax)| strict == before && lax == after)
    })
}

/// Whether a word fails a test by itself when its value is wrong, as `unwrap` does.
pub fn is_implicit_check(path: &str, word: &Word) -> bool {
    framework::for_path(path).is_some_and(|(_, framework)| framework.assertions.implicit.matches(&word.text))
}

fn groups(scope: &Scope) -> Vec<model::Group> {
    let group = |routine: &routine::Routine| model::Group {
        bytes: scope.outline.bytes(&routine.all),
        name_end: scope.outline.places[routine.name_at].bytes.end,
        comment: routine.comment.clone(),
    };
    scope.routines.iter().filter(|routine| routine.purpose == Purpose::Group).map(group).collect()
}

fn describe(scope: &Scope, index: usize, assertions: Vec<Assertion>, rows: &[Assertion]) -> TestCase {
    let (outline, routine) = (scope.outline, &scope.routines[index]);
    let mut groups: Vec<String> =
        scope.lineage(index).skip(1).map(|outer| scope.routines[outer].name.clone()).collect();
    groups.reverse();
    let own = routine.all.clone().filter(|&at| scope.owner(at) == Some(index) && at != routine.name_at);
    let last = &outline.places[routine.all.end - 1];
    TestCase {
        name: routine.name.clone(),
        groups,
        line: outline.line(routine.name_at),
        lines: outline.line(routine.all.start)..=last.last_line,
        bytes: outline.bytes(&routine.all),
        extent: routine.all.clone(),
        attributes: routine.markers.iter().map(|marker| marker.text.clone()).collect(),
        comment: routine.comment.clone(),
        is_setup: routine.purpose == Purpose::Setup,
        has_subtests: scope.children(index).any(|inner| scope.routines[inner].purpose == Purpose::Test),
        words: own.map(|at| outline.words[at].clone()).collect(),
        inputs: scope.inputs(Some(index), assertions.iter().chain(rows)),
        skips: Vec::new(),
        assertions,
        mocks: Vec::new(),
    }
}
