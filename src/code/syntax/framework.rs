//! The embedded descriptions of test frameworks, from `frameworks/*.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use tree_sitter::Language;

use super::pattern::Pattern;
use super::shape::Construct;
use crate::code::grammar;
use crate::config::embedded;

/// How the frameworks of one language declare, skip, assert and mock.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framework {
    #[serde(default)]
    pub collected_files: Pattern,
    /// Text that the grammar stumbles over, and a stand-in of the same length.
    #[serde(default)]
    pub misread: Vec<(String, String)>,
    pub connectors: Vec<String>,
    pub nodes: HashMap<Construct, Vec<String>>,
    /// What a node of the shape `form` is, by its first name or its operator.
    #[serde(default)]
    pub forms: HashMap<String, Construct>,
    /// Tests are declared by macros, which the grammar cannot follow: only unpaired brackets are an error.
    #[serde(default)]
    pub has_macros: bool,
    pub tests: Tests,
    pub skips: Skips,
    pub assertions: Assertions,
    #[serde(default)]
    pub fluent: Fluent,
    #[serde(default)]
    pub mocks: Mocks,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    pub name: Pattern,
    pub not_name: Pattern,
    pub class: Pattern,
    pub attribute: Pattern,
    pub not_attribute: Pattern,
    pub marks_whole_class: Pattern,
    /// The attribute that the class of such a test needs.
    pub class_marker: ClassRule,
    /// The modifier that the class of such a test must not have.
    pub hidden_class: ClassRule,
    pub hidden: Pattern,
    pub call: Pattern,
    pub group: Pattern,
    pub setup: Pattern,
    pub row_attribute: Pattern,
    pub rows_attribute: Pattern,
    pub provider_attribute: Pattern,
    pub outer_attribute: Pattern,
    pub comment_tags: bool,
    pub redefinition_hides: bool,
}

/// A test attribute, and something about the class round it.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassRule {
    pub test: Pattern,
    pub class: Pattern,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Skips {
    pub always: Pattern,
    pub sometimes: Pattern,
    pub unless: Pattern,
    pub harmless: Pattern,
    pub focus: Pattern,
    pub call: Pattern,
    pub conditional_call: Pattern,
    pub variable: Pattern,
    pub file_comment: Pattern,
    pub title: Pattern,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Assertions {
    pub entry: Pattern,
    pub not_entry: Pattern,
    pub leading: Pattern,
    pub qualified: Pattern,
    pub on_subject: Pattern,
    pub takes_subject: Pattern,
    pub failure: Pattern,
    pub raises_attribute: Pattern,
    pub implicit: Pattern,
    pub context: Pattern,
    pub digits: Pattern,
    pub asynchronous: Pattern,
    pub deferring: Pattern,
    pub only_matchers: Pattern,
    pub takes_condition: bool,
    pub expected_first: bool,
    pub bound_first: bool,
    pub message_first: bool,
    pub laxer: Vec<(String, String)>,
}

impl Assertions {
    pub fn is_entry(&self, name: &str) -> bool {
        self.entry.matches(name) && !self.not_entry.matches(name)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fluent {
    pub path: Pattern,
    pub start: Pattern,
    pub selector: Pattern,
    pub check: Pattern,
    pub end: Pattern,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mocks {
    pub call: Pattern,
    pub module: Pattern,
}

macro_rules! frameworks {
    ($($name:literal),*) => {[$(
        ($name, LazyLock::new(|| embedded(include_str!(concat!("frameworks/", $name, ".toml")))))
    ),*]};
}

/// By the name of their language.
static FRAMEWORKS: [(&str, LazyLock<Framework>); 14] = frameworks!(
    "cpp",
    "csharp",
    "dart",
    "elixir",
    "go",
    "java",
    "javascript",
    "kotlin",
    "php",
    "python",
    "ruby",
    "rust",
    "scala",
    "swift"
);

/// The grammar that reads a file, and the description of its frameworks.
pub fn for_path(path: &str) -> Option<(Language, &'static Framework)> {
    let ending = path.rsplit_once('.')?.1.to_ascii_lowercase();
    let language = match crate::config::language_of(&ending)? {
        // Their grammar reads only the script in a component.
        _ if ["vue", "svelte"].contains(&ending.as_str()) => return None,
        "typescript" => "javascript",
        name => name,
    };
    let (_, framework) = FRAMEWORKS.iter().find(|(name, _)| *name == language)?;
    Some((grammar::for_ending(&ending)?, framework))
}
