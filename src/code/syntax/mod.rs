//! Parses one file with tree-sitter into its test cases, with their skips, assertions and mocks.
//!
//! `outline` flattens the tree into words, so that everything after it is the same for every
//! language; what differs is data, in `frameworks/`.

use crate::file::file_name;
mod assertions;
mod blocks;
mod chain;
mod claim;
mod excerpt;
mod fluent;
mod framework;
mod gherkin;
mod inline;
mod matcher;
mod meaning;
mod mocks;
mod model;
mod outline;
mod parts;
mod pattern;
mod reader;
mod recorded;
mod routine;
mod rows;
mod scope;
mod shape;
mod shortcuts;
mod skips;
mod spelling;
#[cfg(test)]
mod tests;
mod unheard;
mod word;

use std::hash::BuildHasher;
use std::sync::LazyLock;

use rustc_hash::FxBuildHasher;

pub use blocks::code_lines;
pub use claim::{Claim, Strength};
pub use excerpt::{Excerpts, excerpts, with_cases};
pub use gherkin::is_gherkin;
pub use inline::inline_tests;
pub use matcher::{is_expectation, names_a_version};
pub use model::{
    Assertion, Call, Callback, DefinedName, Form, Label, Mock, Shortcut, Skip, TestCase, TestSyntax,
};
pub use pattern::Pattern;
pub use recorded::with_old_output;
pub use word::{Word, WordKind, keyed, last_bracket, name_parts, split, terms};

use outline::SyntaxOutline;
use routine::Purpose;
use scope::Scope;
use shape::Construct;

/// Larger files are generated data; tree-sitter would take about a second on one.
pub const MAX_BYTES: usize = 4 << 20;

static FOCUS_SIGNS: LazyLock<Pattern> = LazyLock::new(|| {
    r".*(\.only|only *:|focus|\b[fF](?i:it|describe|context|specify|example|scenario|when)\b).*"
        .to_owned()
        .into()
});

/// Whether there is a grammar for this file.
pub fn supports(path: &str) -> bool {
    is_gherkin(path) || framework::for_path(path).is_some()
}

/// Whether a marker in this file could stop other tests from running.
pub fn may_focus(path: &str, source: &str) -> bool {
    framework::for_path(path).is_some_and(|(_, framework)| framework.skips.focus.is_set())
        && FOCUS_SIGNS.matches(source)
}

/// Reads a file's tests. `None` if it has no grammar, is over [`MAX_BYTES`] or nests too deeply.
/// Bad syntax still gives what could be read, and is noted in [`TestSyntax::errors`].
pub fn parse(path: &str, source: &str) -> Option<TestSyntax> {
    if is_gherkin(path) {
        return (source.len() <= MAX_BYTES).then(|| gherkin::parse(source));
    }
    let (language, framework) = framework::for_path(path).filter(|_| source.len() <= MAX_BYTES)?;
    let outline = SyntaxOutline::read(source, &language, framework)?;
    let scope = Scope::new(&outline);
    let mut assertions = assertions::by_routine(&scope);
    let skips = skips::by_routine(&scope, &assertions);
    let mocks = mocks::by_routine(&scope);
    let mut is_checked = vec![false; outline.words.len()];
    assertions.iter().flatten().for_each(|check| is_checked[check.words.clone()].fill(true));
    let (mut cases, mut helpers) = (Vec::new(), Vec::new());
    for (index, (skips, mocks)) in skips.into_iter().zip(mocks).enumerate() {
        let list = match scope.routines[index].purpose {
            Purpose::Test => &mut cases,
            Purpose::Setup | Purpose::Helper => &mut helpers,
            Purpose::Group => continue,
        };
        let assertions = std::mem::take(&mut assertions[index]);
        list.push(TestCase { skips, mocks, ..describe(&scope, index, assertions, &is_checked) });
    }
    let file_name = file_name(path);
    let words_of = |span: &outline::WordSpan| outline.words[span.all.clone()].to_vec();
    Some(TestSyntax {
        cases,
        groups: groups(&scope),
        helpers,
        focus: skips::focus(&scope),
        definitions: scope.definitions(),
        imports: outline.all(Construct::Import).map(words_of).collect(),
        shortcuts: shortcuts::find(&scope),
        comments: outline
            .comments
            .iter()
            .map(|place| (place.line, source[place.bytes.clone()].to_owned()))
            .collect(),
        is_collected: framework.collected_files.matches(file_name),
        inputs: scope
            .steps(None, &is_checked)
            .map(|at| &outline.words[at])
            .filter(|word| word.is_literal())
            .cloned()
            .collect(),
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

/// How many words fail a test by themselves when their value is wrong, as `unwrap` does.
pub fn implicit_checks(path: &str, words: &[Word]) -> usize {
    let count = |(_, framework): (_, &framework::Framework)| {
        words.iter().filter(|word| framework.assertions.implicit.matches(&word.text)).count()
    };
    framework::for_path(path).map_or(0, count)
}

fn groups(scope: &Scope) -> Vec<model::TestGroup> {
    let group = |routine: &routine::TestRoutine| model::TestGroup {
        bytes: scope.outline.bytes(&routine.all),
        name_end: scope.outline.places[routine.name_at].bytes.end,
        comment: routine.comment.clone(),
    };
    scope.routines.iter().filter(|routine| routine.purpose == Purpose::Group).map(group).collect()
}

fn describe(scope: &Scope, index: usize, mut assertions: Vec<Assertion>, is_checked: &[bool]) -> TestCase {
    let (outline, routine) = (scope.outline, &scope.routines[index]);
    let mut groups: Vec<String> =
        scope.lineage(index).skip(1).map(|outer| scope.routines[outer].name.clone()).collect();
    groups.reverse();
    let own = routine.all.clone().filter(|&at| scope.owner(at) == Some(index) && at != routine.name_at);
    let places: Vec<usize> = scope.steps(Some(index), is_checked).collect();
    let steps: Vec<Word> = places.iter().map(|&at| outline.words[at].clone()).collect();
    let mut leads = vec![0];
    steps.iter().for_each(|step| leads.push(FxBuildHasher.hash_one((leads[leads.len() - 1], step))));
    for check in &mut assertions {
        check.lead = leads[places.partition_point(|&at| at < check.words.start)];
    }
    let last = &outline.places[routine.all.end - 1];
    TestCase {
        name: routine.name.clone(),
        groups,
        line: outline.line(routine.name_at),
        lines: outline.line(routine.all.start)..=last.last_line,
        bytes: outline.bytes(&routine.all),
        extent: routine.all.clone(),
        attributes: routine.markers.iter().map(|marker| marker.text.clone()).collect(),
        labels: skips::labels(scope, index),
        comment: routine.comment.clone(),
        is_setup: routine.purpose == Purpose::Setup,
        has_subtests: scope.children(index).any(|inner| scope.routines[inner].purpose == Purpose::Test),
        words: own.map(|at| outline.words[at].clone()).collect(),
        inputs: steps.iter().filter(|word| word.is_literal()).cloned().collect(),
        steps,
        skips: Vec::new(),
        assertions,
        mocks: Vec::new(),
    }
}
