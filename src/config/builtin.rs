//! Embedded lists that hold for every language. Each data file says what its lists mean.

use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::NamePatterns;
use super::agents::DeclaredAgents;

pub static LAYOUT: LazyLock<Layout> = LazyLock::new(|| embedded(include_str!("layout.toml")));
pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| embedded(include_str!("vocabulary.toml")));
pub static AGENTS: LazyLock<Agents> = LazyLock::new(|| embedded(include_str!("agents.toml")));

/// Reads a TOML file that is compiled in.
pub fn embedded<T: DeserializeOwned>(text: &str) -> T {
    toml::from_str(text).expect("embedded data is valid")
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub branches: Vec<String>,
    pub operators: Vec<String>,
    pub constants: Vec<String>,
    pub modifiers: Vec<String>,
    pub keywords: Vec<String>,
    pub checks: Vec<String>,
    pub module_mocks: Vec<String>,
    pub inert_annotations: Vec<String>,
    pub build_conditions: Vec<String>,
    pub interfaces: Vec<String>,
    pub stop_words: Vec<String>,
    pub refactoring_words: Vec<String>,
    pub tidying_words: Vec<String>,
    pub fixing_words: Vec<String>,
    pub feature_words: Vec<String>,
    pub red_words: Vec<String>,
    pub pinning_words: Vec<String>,
    pub follow_up_words: Vec<String>,
    pub tool_words: Vec<String>,
    pub case_words: Vec<String>,
    pub speed_words: Vec<String>,
    pub symptom_words: Vec<String>,
    pub denials: Vec<String>,
    pub user_marks: Vec<String>,
    pub chore_marks: Vec<String>,
    pub logging_words: Vec<String>,
    pub styling_words: Vec<String>,
    pub test_helper_words: Vec<String>,
    pub tooling_words: Vec<String>,
    pub driving_names: Vec<String>,
    pub error_words: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agents {
    pub automation: NamePatterns,
    pub words: Vec<String>,
    pub agents: DeclaredAgents,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub source_roots: NamePatterns,
    pub vendored_anywhere: NamePatterns,
    pub vendored_near_root: NamePatterns,
    pub vendored_at_top: NamePatterns,
    pub asset_folders: NamePatterns,
    pub generated_folders: NamePatterns,
    pub output_folders: NamePatterns,
    pub unshipped_folders: NamePatterns,
    pub never_shipped_folders: NamePatterns,
    pub unshipped_parts: NamePatterns,
    pub tooling_folders: NamePatterns,
    pub test_folders: NamePatterns,
    pub test_projects: NamePatterns,
    pub doubtful_test_folders: NamePatterns,
    pub top_test_folders: NamePatterns,
    pub fixture_folders: NamePatterns,
    pub data_folders: NamePatterns,
    pub translation_folders: NamePatterns,
    pub manifests: NamePatterns,
    pub pages: NamePatterns,
    pub changelogs: Vec<String>,
    pub broad_tests: Vec<String>,
    pub expected_output: NamePatterns,
    pub not_test_data: NamePatterns,
    pub generated_marks: Vec<String>,
    pub generated_pleas: Vec<String>,
    pub generator_words: Vec<String>,
    pub scaffold_marks: Vec<String>,
    pub bundle_marks: Vec<String>,
    pub vendored_marks: Vec<String>,
}
