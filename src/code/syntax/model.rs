//! What parsing a file gives: its test cases and what each of them checks.

use std::ops::{Range, RangeInclusive};

use super::claim::Claim;
use super::word::Word;

/// Lines count from 1 throughout.
#[derive(Debug, Default)]
pub struct TestSyntax {
    pub cases: Vec<TestCase>,
    pub groups: Vec<TestGroup>,
    /// Every other function, set-up included.
    pub helpers: Vec<TestCase>,
    /// Markers such as `.only`, which stop the other tests from running.
    pub focus: Vec<Skip>,
    pub definitions: Vec<DefinedName>,
    pub imports: Vec<Vec<Word>>,
    pub shortcuts: Vec<Shortcut>,
    /// Each comment with its line.
    pub comments: Vec<(usize, String)>,
    /// Whether the file's name is one that its runner looks for by default.
    pub is_collected: bool,
    /// Lines with syntax that the grammar could not read.
    pub errors: Vec<usize>,
    /// All of the code, without comments.
    pub words: Vec<Word>,
    /// The literals outside every function and import: its constants and shared data.
    pub inputs: Vec<Word>,
}

/// A class, a module or a `describe` block.
#[derive(Debug)]
pub struct TestGroup {
    /// From its first attribute to its end.
    pub bytes: Range<usize>,
    /// Where its name ends, in bytes.
    pub name_end: usize,
    /// The comment directly above it.
    pub comment: String,
}

#[derive(Debug)]
pub struct TestCase {
    /// The function's name, or the title.
    pub name: String,
    /// The classes, modules, `describe` blocks and tests round it, outermost first.
    pub groups: Vec<String>,
    /// The line of its name.
    pub line: usize,
    /// From its first attribute to its end.
    pub lines: RangeInclusive<usize>,
    /// The same extent as `lines`.
    pub bytes: Range<usize>,
    /// The same again, in [`TestSyntax::words`].
    pub extent: Range<usize>,
    pub attributes: Vec<String>,
    /// The attributes and options of itself, its groups and its file, by which a runner may pick it.
    pub labels: Vec<Label>,
    /// The comment directly above it.
    pub comment: String,
    /// Its subtests are cases of their own, which name it among their groups.
    pub has_subtests: bool,
    /// Whether it is a helper that runs before each test.
    pub is_setup: bool,
    /// Its own, and those of its groups, its set-up, the helpers that it calls and its file.
    pub skips: Vec<Skip>,
    pub assertions: Vec<Assertion>,
    /// Its own, and those of its groups, its set-up and its file.
    pub mocks: Vec<Mock>,
    /// Its code, without its name and its subtests.
    pub words: Vec<Word>,
    /// Those of its words that lie outside assertions and expected values.
    pub steps: Vec<Word>,
    /// The literals that it feeds in: those outside assertions and expected values.
    pub inputs: Vec<Word>,
}

impl TestCase {
    /// Whether it never runs, or is expected to fail. A test that is skipped somewhere still runs.
    pub fn is_skipped(&self) -> bool {
        self.skips.iter().any(|skip| skip.always)
    }

    /// Its groups and its name, as in `Cart > adds an item`.
    pub fn full_name(&self) -> String {
        let names: Vec<&str> = self.groups.iter().chain([&self.name]).map(String::as_str).collect();
        names.join(" > ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub line: usize,
    pub text: String,
}

/// Something that keeps a test from running, or from failing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skip {
    pub line: usize,
    pub text: String,
    /// Equal for skips that differ only in layout or in their stated reason.
    pub form: String,
    pub always: bool,
    /// Grows with each alternative in its condition, and shrinks with each restriction.
    pub breadth: i32,
}

/// How an assertion is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Direct,
    /// An attribute that expects the whole test to throw.
    Marker,
    /// A call to a function of the same file that asserts.
    Helper,
    /// One row of the data that a test is run on.
    Row,
}

/// Whether a check stands in a callback that may run after its test has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callback {
    None,
    /// The callback tells the runner when it is done.
    Signals,
    /// Nothing makes the runner wait for it.
    Silent,
}

#[derive(Clone, Debug)]
pub struct Assertion {
    pub line: usize,
    pub text: String,
    pub form: Form,
    pub claim: Claim,
    /// The subject, with its variable replaced by what was assigned to it.
    pub origin: Vec<Word>,
    /// The calls whose result is checked.
    pub calls: Vec<Call>,
    /// Whether a handler round it swallows its failure.
    pub is_swallowed: bool,
    /// Whether it may run after the test has ended, as a promise does that is not awaited.
    pub is_left_running: bool,
    pub callback: Callback,
    /// The heading of the innermost `if` round it, if that has no `else`.
    pub condition: String,
    /// How many `if`s without an `else` it stands in.
    pub conditions: usize,
    /// Whether an `if` round it asks for a version of the language or of a library.
    pub is_for_version: bool,
    /// Equal for checks that the same steps of their test lead up to.
    pub lead: u64,
    pub(super) words: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: String,
    /// The variable, class or module that it is called on, then the names that built it.
    pub receiver: Vec<String>,
    /// The literals among its arguments.
    pub inputs: Vec<Word>,
}

/// Something put in the place of real code.
#[derive(Clone, Debug)]
pub struct Mock {
    pub line: usize,
    pub text: String,
    /// The names that say what is replaced. For a module, its file's name alone.
    pub names: Vec<String>,
    /// The variable that it is assigned to, with any receiver.
    pub target: Vec<String>,
    pub is_module: bool,
}

/// A function or a type that a file defines.
#[derive(Clone, Debug)]
pub struct DefinedName {
    pub name: String,
    pub line: usize,
    /// False for a method.
    pub is_free: bool,
}

/// A way through a function that answers with a literal.
#[derive(Clone, Debug)]
pub struct Shortcut {
    pub function: String,
    pub line: usize,
    pub text: String,
    /// The condition, or the key in a table. Empty when the function does nothing else.
    pub condition: Vec<Word>,
    pub answer: Vec<Word>,
    /// True for an arm of a `switch`, or an entry of a map.
    pub in_table: bool,
}
