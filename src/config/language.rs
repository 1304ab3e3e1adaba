//! What a preset says about a language. `docs/architecture.md` explains how to add one.

use serde::Deserialize;

use super::{NamePatterns, PairRule};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    #[serde(skip)]
    pub name: String,
    pub extensions: Vec<String>,
    /// Languages of one family can test each other. By default a language is its own.
    pub family: Option<String>,

    /// File names, without the extension, that look like a test's. `*` is the subject's name.
    pub test_names: NamePatterns,
    /// Those of them that production code never has, wherever the file lies.
    pub reserved_names: NamePatterns,
    pub generated_names: NamePatterns,
    /// Files that are tests if they assert something, and otherwise do not ship.
    pub story_names: NamePatterns,
    /// Build scripts and runner settings.
    pub tool_names: NamePatterns,
    /// Folders that other languages keep for tooling, but that ship in this one.
    pub shipped_folders: NamePatterns,
    /// Whether tests normally lie in the very folder of their subject.
    pub tests_beside_source: bool,
    /// Whether code can use another file only by importing it.
    pub imports_files: bool,
    /// Where a missing test would go. The first rule that fits is used.
    pub expected_test: Vec<PairRule>,

    pub line_comments: Vec<String>,
    pub block_comments: Vec<(String, String)>,
    /// Longest opening first.
    pub strings: Vec<Quote>,
    /// `'` opens a character, or nothing at all.
    pub characters: bool,
    pub regex_literals: bool,
    pub heredoc: Option<String>,
    /// A multi-line string is documentation when only one of these stands before it on its line.
    pub doc_strings: Vec<String>,
    pub significant_indent: bool,
    /// Whether `: Type` and `-> Type` have no effect when the program runs.
    pub type_hints: bool,
    /// Whether a function can be declared with no keyword, as in `int total(int cents) {`.
    pub typed_functions: bool,

    /// Whether a function's last expression is its result.
    pub implicit_return: bool,
    /// Whether `total` can stand for `this.total`.
    pub implicit_this: bool,
    /// Whether `def` is itself a call, as in Elixir.
    pub defines_by_calls: bool,

    /// Keywords before a function's name.
    pub functions: Vec<String>,
    /// Keywords before the name of a type, module or constant.
    pub types: Vec<String>,

    // The rest are beginnings of lines.
    pub imports: Vec<String>,
    /// Statements and blocks that hold no behaviour.
    pub declarations: Vec<String>,
    pub annotations: Vec<String>,
    pub stubs: Vec<String>,
    pub cases: Vec<String>,
    pub not_cases: Vec<String>,
    pub benchmarks: Vec<String>,
    /// Attributes that make an item of a source file a test.
    pub inline_tests: Vec<String>,

    /// Tests in documentation comments, where the language's runner runs them.
    pub doc_tests: Option<DocTests>,
    /// Endings of paths whose files hold only types.
    pub declaration_files: Vec<String>,

    /// Ends of lines that declare a test case.
    pub case_endings: Vec<String>,
    /// Text anywhere in a file that shows it inherits or generates its cases.
    pub suites: Vec<String>,
    /// Text that shows that a file's one case only starts the others.
    pub starters: Vec<String>,
    /// Text in a line that switches a test off, or expects it to fail.
    pub skips: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DocTests {
    /// How a line of an example begins.
    pub openings: Vec<String>,
    /// What such a line holds if it checks something.
    pub check: String,
}

impl Language {
    pub fn family(&self) -> &str {
        self.family.as_deref().unwrap_or(&self.name)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quote {
    pub open: String,
    /// The same as `open` unless given.
    pub close: Option<String>,
    #[serde(default)]
    pub multiline: bool,
    /// A backslash escapes nothing.
    #[serde(default)]
    pub raw: bool,
}
