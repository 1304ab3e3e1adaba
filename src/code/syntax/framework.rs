//! The embedded descriptions of test frameworks, from `frameworks/*.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use tree_sitter::Language;

use super::pattern::Pattern;
use super::shape::Shape;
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
    pub nodes: HashMap<Shape, Vec<String>>,
    pub tests: Tests,
    pub skips: Skips,
    pub assertions: Assertions,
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
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Assertions {
    pub entry: Pattern,
    pub qualified: Pattern,
    pub on_subject: Pattern,
    pub takes_subject: Pattern,
    pub failure: Pattern,
    pub raises_attribute: Pattern,
    pub implicit: Pattern,
    pub context: Pattern,
    pub digits: Pattern,
    pub expected_first: bool,
    pub bound_first: bool,
    pub message_first: bool,
    pub laxer: Vec<(String, String)>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mocks {
    pub call: Pattern,
    pub module: Pattern,
}

macro_rules! framework {
    ($name:literal) => {
        LazyLock::new(|| embedded(include_str!(concat!("frameworks/", $name, ".toml"))))
    };
}

static PYTHON: LazyLock<Framework> = framework!("python");
static JAVASCRIPT: LazyLock<Framework> = framework!("javascript");
static RUST: LazyLock<Framework> = framework!("rust");
static GO: LazyLock<Framework> = framework!("go");
static JAVA: LazyLock<Framework> = framework!("java");
static CSHARP: LazyLock<Framework> = framework!("csharp");
static RUBY: LazyLock<Framework> = framework!("ruby");
static PHP: LazyLock<Framework> = framework!("php");

/// The grammar that reads a file, and the description of its frameworks.
pub fn for_path(path: &str) -> Option<(Language, &'static Framework)> {
    let (grammar, framework) = match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "py" => (tree_sitter_python::LANGUAGE, &PYTHON),
        "js" | "jsx" | "mjs" | "cjs" => (tree_sitter_javascript::LANGUAGE, &JAVASCRIPT),
        "ts" | "mts" | "cts" => (tree_sitter_typescript::LANGUAGE_TYPESCRIPT, &JAVASCRIPT),
        "tsx" => (tree_sitter_typescript::LANGUAGE_TSX, &JAVASCRIPT),
        "rs" => (tree_sitter_rust::LANGUAGE, &RUST),
        "go" => (tree_sitter_go::LANGUAGE, &GO),
        "java" => (tree_sitter_java::LANGUAGE, &JAVA),
        "cs" => (tree_sitter_c_sharp::LANGUAGE, &CSHARP),
        "rb" => (tree_sitter_ruby::LANGUAGE, &RUBY),
        "php" => (tree_sitter_php::LANGUAGE_PHP, &PHP),
        _ => return None,
    };
    Some((grammar.into(), framework))
}
