//! What is known about each test runner, read from the embedded `presets/*.toml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use globset::{Glob, GlobMatcher};
use include_dir::{Dir, include_dir};
use regex::Regex;
use serde::Deserialize;

use super::report::ReportFormat;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/runner/presets");

/// Every preset, in the order of their file names, which is also the order of detection.
pub static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    let parse =
        |file: &include_dir::File| toml::from_slice(file.contents()).expect("a test loads every preset");
    FILES.files().map(parse).collect()
});

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    /// Extensions of the test files that it runs.
    pub extensions: Vec<String>,
    /// Matches a user's own command that starts this runner.
    pub recognise: LazyPattern,
    /// Files that make a folder a project of this runner.
    pub markers: Vec<PresetMarker>,
    /// Run in the outermost marked folder, not the nearest.
    pub outermost: bool,
    /// Tells the runner from a test file's text where no folder is marked.
    pub test_contains: Option<LazyPattern>,
    /// Files that name what the tests depend on; a replay takes them along with the tests.
    pub manifests: Vec<NamePattern>,
    /// One build error stops every test, so it says nothing about any of them.
    pub compiled: bool,

    pub command: String,
    pub one_file_a_run: bool,
    pub suite: String,
    /// Spellings of the command's first word; the first one found is used.
    pub programs: Vec<String>,
    /// Folders of the project that hold its own copy of the runner.
    pub tool_folders: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Set in a scratch checkout only.
    pub scratch_env: BTreeMap<String, String>,
    pub imports: Option<Imports>,
    /// Untracked files and folders that a scratch checkout takes from the working tree.
    pub borrow: Vec<String>,
    /// The parts of those that are copied, since a link would lead back to the working tree.
    pub copied: Vec<String>,

    pub report: ReportFormat,
    /// Added to the command, to get a report test by test.
    pub report_args: Vec<String>,
    /// Carries `report_args` when the runner is started through a script.
    pub report_args_variable: Option<String>,
    /// Where reports appear, in any folder above a test, if the runner cannot be told a place.
    pub report_folders: Vec<String>,
    pub variant: Option<Variant>,
    pub messages: Messages,
}

/// Another way to get a report, for a project that has such a file in its folder or above.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    file: String,
    contains: LazyPattern,
    report: ReportFormat,
    report_args: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PresetMarker {
    pub file: NamePattern,
    pub contains: Option<LazyPattern>,
    #[serde(default)]
    pub weight: Weight,
}

/// How much a marker says, least first.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    Mention,
    /// A framework's own runner, which holds unless another one is set up in this folder or above.
    Convention,
    #[default]
    Settings,
}

/// How to put a checkout ahead of an installed copy of the same package.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imports {
    pub variable: String,
    pub package_file: String,
}

/// What a runner prints in each situation. Runners of one language share their messages.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Messages {
    pub not_installed: Vec<LazyPattern>,
    pub no_tests: Vec<LazyPattern>,
    pub not_loaded: Vec<LazyPattern>,
    /// The environment is at fault, not the code.
    pub broken: Vec<LazyPattern>,
    /// Captures the module that could not be found.
    pub missing_module: Vec<LazyPattern>,
    /// Captures the name that could not be found.
    pub missing_name: Vec<LazyPattern>,
    /// The call is to a function that exists, but with other parameters.
    pub new_signature: Vec<LazyPattern>,
    /// Reads like a missing name, but is a wrong value.
    pub wrong_value: Vec<LazyPattern>,
}

impl Preset {
    /// The format of the report of a run in `folder` below `root`, and the options that ask for it.
    pub(super) fn reporting(&self, root: &Path, folder: &Path) -> (ReportFormat, &[String]) {
        let applies = |variant: &&Variant| {
            let nearest = folder
                .ancestors()
                .find_map(|above| crate::file::read_text(root.join(above).join(&variant.file)).ok());
            nearest.is_some_and(|text| variant.contains.regex().is_match(&text))
        };
        self.variant
            .as_ref()
            .filter(applies)
            .map_or((self.report, &self.report_args), |it| (it.report, &it.report_args))
    }

    pub fn runs(&self, file: &str) -> bool {
        let extension = Path::new(file).extension().unwrap_or_default();
        self.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }
}

/// The presets for the language of `file`.
pub fn presets_for(file: &str) -> impl Iterator<Item = &'static Preset> {
    PRESETS.iter().filter(move |preset| preset.runs(file))
}

/// Whether `path` names the dependencies or settings of some runner.
pub fn is_manifest(path: &str) -> bool {
    let name = Path::new(path).file_name().unwrap_or_default();
    let mut manifests = PRESETS.iter().flat_map(|preset| &preset.manifests);
    manifests.any(|manifest| manifest.matches(name))
}

/// A regular expression, compiled on first use: a hook needs few of them and has little time.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct LazyPattern(String, OnceLock<Regex>);

impl From<String> for LazyPattern {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl LazyPattern {
    pub fn regex(&self) -> &Regex {
        self.1.get_or_init(|| Regex::new(&self.0).expect("a test compiles every pattern"))
    }
}

/// A glob for a file's name, compiled on first use.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct NamePattern(String, OnceLock<GlobMatcher>);

impl From<String> for NamePattern {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl NamePattern {
    pub fn matches(&self, name: impl AsRef<Path>) -> bool {
        let compile = || Glob::new(&self.0).expect("a test compiles every glob").compile_matcher();
        self.1.get_or_init(compile).is_match(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_preset_recognises_its_own_commands_and_no_others() {
        for preset in PRESETS.iter() {
            for command in [&preset.command, &preset.suite] {
                let claiming = PRESETS.iter().filter(|p| p.recognise.regex().is_match(command));
                let names: Vec<_> = claiming.map(|p| &p.name).collect();
                assert_eq!(names, [&preset.name]);
            }
        }
    }

    #[test]
    fn every_pattern_compiles_and_none_matches_nothing() {
        for preset in PRESETS.iter() {
            let said = &preset.messages;
            let capturing = said.missing_module.iter().chain(&said.missing_name);
            assert!(capturing.clone().all(|pattern| pattern.regex().captures_len() == 2));
            let plain = [
                &said.not_installed,
                &said.no_tests,
                &said.not_loaded,
                &said.broken,
                &said.wrong_value,
                &said.new_signature,
            ];
            let contents = preset.markers.iter().flat_map(|marker| &marker.contains);
            let mut patterns = plain.into_iter().flatten().chain(contents).chain(&preset.test_contains);
            assert!(patterns.all(|pattern| !pattern.regex().is_match("")));
            let mut names = preset.markers.iter().map(|marker| &marker.file).chain(&preset.manifests);
            assert!(names.all(|name| !name.matches("README.md")));
        }
    }
}
