//! The tree-sitter grammar that reads each kind of file.

use tree_sitter::Language;

/// `ending` is a file name's, without the dot. A Vue or Svelte file gets the grammar of its script.
pub fn for_ending(ending: &str) -> Option<Language> {
    let grammar = match ending.to_ascii_lowercase().as_str() {
        "py" => tree_sitter_python::LANGUAGE,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" | "vue" | "svelte" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "kt" | "kts" => tree_sitter_kotlin_ng::LANGUAGE,
        "scala" | "sc" => tree_sitter_scala::LANGUAGE,
        "cs" => tree_sitter_c_sharp::LANGUAGE,
        "rb" => tree_sitter_ruby::LANGUAGE,
        "php" => tree_sitter_php::LANGUAGE_PHP,
        "swift" => tree_sitter_swift::LANGUAGE,
        "dart" => tree_sitter_dart::LANGUAGE,
        "ex" | "exs" => tree_sitter_elixir::LANGUAGE,
        "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "ipp" | "inl" => tree_sitter_cpp::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}
