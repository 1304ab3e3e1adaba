//! A file's role: from the user's settings, then its path, then a look at its contents.

use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::folders::{Folders, Zone};
use super::header::{self, Foreign};
use super::lex::{Dialect, begins, is_case};
use crate::config::{LAYOUT, Language, Settings};
use crate::file::split_path;
use crate::history::Linguist;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Source,
    Test,
    /// Helpers, fixtures and recorded output.
    Support,
    Generated,
    Vendored,
    Other,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Test => "test",
            Self::Support => "support",
            Self::Generated => "generated",
            Self::Vendored => "vendored",
            Self::Other => "other",
        }
    }

    pub fn is_test_side(self) -> bool {
        matches!(self, Self::Test | Self::Support)
    }
}

impl From<Foreign> for Role {
    fn from(origin: Foreign) -> Self {
        match origin {
            Foreign::Generated => Self::Generated,
            Foreign::Vendored => Self::Vendored,
        }
    }
}

/// What a path alone says about a file.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// None for data, and for code that has no preset.
    pub language: Option<&'a Language>,
    /// The best guess without the contents.
    pub likely: Role,
    /// Whether it is input or expected output of a test.
    pub is_test_data: bool,
    /// Where in its path the folder ends whose name alone makes it tooling.
    pub tooling_folder: Option<usize>,
    check: RoleCheck,
    /// Whether its header may mark it as generated or vendored.
    heeds_marks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RoleCheck {
    None,
    /// The opening comment may mark it as generated or vendored.
    Header,
    /// It is a test if it declares one, and otherwise has this role.
    Declaration(Role),
    /// It is a test if it asserts something, and otherwise does not ship.
    Assertion,
}

impl Place<'_> {
    /// Whether the contents can change the role.
    pub fn needs_contents(&self) -> bool {
        self.check != RoleCheck::None
    }

    /// Whether it is a source for no better reason than that nothing in its path says otherwise.
    pub fn is_by_path(&self) -> bool {
        self.check == RoleCheck::Header
    }

    pub fn is_story(&self) -> bool {
        self.check == RoleCheck::Assertion
    }

    /// Whether the audit may have to read it: as a source, a test, or something that tests use.
    pub fn may_be_audited(&self) -> bool {
        matches!(self.likely, Role::Source | Role::Test)
            || self.is_test_data
            || (self.likely == Role::Support && self.language.is_some())
            || self.is_story()
            || self.tooling_folder.is_some()
    }

    /// The role that a mark in its header gives it, if any.
    pub fn marked_role(&self, text: &[u8]) -> Option<Role> {
        header::foreign_origin(self.language.filter(|_| self.needs_contents() && self.heeds_marks)?, text)
            .map(Role::from)
    }

    pub fn role(&self, text: &[u8]) -> Role {
        let Some(language) = self.language.filter(|_| self.needs_contents()) else { return self.likely };
        self.marked_role(text).unwrap_or_else(|| match self.check {
            RoleCheck::Declaration(_) if declares_tests(language, text) => Role::Test,
            RoleCheck::Declaration(Role::Support)
                if text.lines().any(|line| begins(line.trim_ascii(), &language.benchmarks)) =>
            {
                Role::Other
            }
            RoleCheck::Declaration(otherwise) => otherwise,
            RoleCheck::Assertion if text.contains_str("expect(") => Role::Test,
            RoleCheck::Assertion => Role::Other,
            RoleCheck::None | RoleCheck::Header => self.likely,
        })
    }
}

static NO_LANGUAGE: LazyLock<Language> = LazyLock::new(Language::default);
/// Its files are only ever tests, of code in any language, so it is no preset.
static GHERKIN: LazyLock<Language> = LazyLock::new(|| Language {
    line_comments: vec!["#".into()],
    cases: ["Scenario", "Example:"].map(String::from).into(),
    skips: ["@wip", "@ignore", "@skip", "@pending"].map(String::from).into(),
    ..Language::default()
});

pub struct Classifier<'a> {
    pub settings: &'a Settings,
    by_extension: FxHashMap<&'a str, Dialect<'a>>,
    gherkin: Dialect<'a>,
    plain: Dialect<'a>,
}

impl<'a> Classifier<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let extensions = |language: &'a Language| {
            language.extensions.iter().map(move |ending| (ending.as_str(), Dialect::new(language, ending)))
        };
        Self {
            settings,
            by_extension: settings.language.values().flat_map(extensions).collect(),
            gherkin: Dialect::new(&GHERKIN, ""),
            plain: Dialect::new(&NO_LANGUAGE, ""),
        }
    }

    pub fn language(&self, path: &str) -> Option<&'a Language> {
        Some(self.by_extension.get(path.rsplit_once('.')?.1)?.language)
    }

    /// How to lex the file. Without a preset it is read as plain words and symbols.
    pub fn dialect(&self, path: &str) -> &Dialect<'a> {
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        self.by_extension.get(ending).unwrap_or(if ending == "feature" { &self.gherkin } else { &self.plain })
    }

    pub fn place(&self, path: &str, linguist: Linguist) -> Place<'a> {
        let language = self.language(path);
        let heeds_marks = !linguist.ignores_marks;
        let fixed = |likely| Place {
            language,
            likely,
            is_test_data: false,
            tooling_folder: None,
            check: RoleCheck::None,
            heeds_marks,
        };
        if let Some(role) = self.configured_role(path) {
            return fixed(role);
        }
        let (folder, name) = split_path(path);
        let folders = Folders::read(folder, language);
        // Projects mark their own tests so, to keep them out of a forge's statistics of languages.
        let is_vendored = linguist.vendored.filter(|&is_marked| !is_marked || folders.zone != Zone::Tests);
        if is_vendored.unwrap_or(folders.vendored || name.ends_with(".min.js")) {
            return fixed(Role::Vendored);
        }
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let looks_generated =
            language.is_some_and(|language| folders.generated || language.generated_names.matches(stem));
        if linguist.generated.unwrap_or(looks_generated) && !LAYOUT.expected_output.matches(name) {
            return fixed(Role::Generated);
        }
        let is_input = |language: &Language| {
            folder.split('/').any(|name| LAYOUT.data_folders.matches(name))
                && !language.test_names.matches(stem)
        };
        let is_data =
            folders.zone == Zone::Fixtures || (folders.zone == Zone::Tests && language.is_none_or(is_input));
        if LAYOUT.expected_output.matches(name) || is_data {
            return Place { is_test_data: !LAYOUT.not_test_data.matches(name), ..fixed(Role::Support) };
        }
        let Some(language) = language else { return fixed(Role::Other) };
        let (likely, check) = code_role(language, &folders, stem);
        let overruled =
            check == RoleCheck::Header && (linguist.generated.is_some() || linguist.vendored.is_some());
        let tooling_folder = folders.tooling_end.filter(|_| !language.tool_names.matches(stem));
        Place { check: if overruled { RoleCheck::None } else { check }, tooling_folder, ..fixed(likely) }
    }

    fn configured_role(&self, path: &str) -> Option<Role> {
        let Settings { ignore, roles, pair, .. } = self.settings;
        let lists = [
            (ignore, Role::Other),
            (&roles.vendored, Role::Vendored),
            (&roles.generated, Role::Generated),
            (&roles.other, Role::Other),
            (&roles.support, Role::Support),
            (&roles.test, Role::Test),
            (&roles.source, Role::Source),
        ];
        if let Some((_, role)) = lists.into_iter().find(|(globs, _)| globs.matches(path)) {
            return Some(role);
        }
        if pair.iter().flat_map(|rule| &rule.test).any(|pattern| pattern.capture(path).is_some()) {
            return Some(Role::Test);
        }
        pair.iter().any(|rule| rule.source.capture(path).is_some()).then_some(Role::Source)
    }
}

fn code_role(language: &Language, folders: &Folders, stem: &str) -> (Role, RoleCheck) {
    let named = language.test_names.matches(stem);
    let as_named = |otherwise| if named { Role::Test } else { otherwise };
    let is_tool = language.tool_names.matches(stem) && (!folders.in_source_root || stem.contains('.'));
    match folders.zone {
        _ if language.story_names.matches(stem) => (Role::Other, RoleCheck::Assertion),
        // Tests of the program as a whole often lie beside the scripts.
        Zone::Unshipped if named && folders.tooling_end.is_some() => {
            (Role::Test, RoleCheck::Declaration(Role::Other))
        }
        Zone::Unshipped => (Role::Other, RoleCheck::Header),
        Zone::Tests | Zone::Fixtures => (as_named(Role::Support), RoleCheck::Declaration(Role::Support)),
        Zone::TestHelpers => (Role::Support, RoleCheck::None),
        Zone::Shipped => (Role::Source, RoleCheck::Header),
        _ if language.reserved_names.matches(stem) => {
            (as_named(Role::Support), RoleCheck::Declaration(Role::Support))
        }
        _ if is_tool => (Role::Other, RoleCheck::None),
        Zone::MaybeTests => (as_named(Role::Source), RoleCheck::Declaration(Role::Source)),
        // A file with inline tests is still a source, so there only a `tests` name counts.
        Zone::Plain
            if named
                && (stem != "test" || !language.inline_tests.iter().any(|mark| mark.starts_with('#'))) =>
        {
            (Role::Test, RoleCheck::Declaration(Role::Source))
        }
        Zone::Plain => (Role::Source, RoleCheck::Header),
    }
}

fn declares_tests(language: &Language, text: &[u8]) -> bool {
    let starters = usize::from(language.starters.iter().any(|mark| text.contains_str(mark)));
    text.lines().map(<[u8]>::trim_ascii).filter(|line| is_case(language, line)).nth(starters).is_some()
        || language.suites.iter().any(|mark| text.contains_str(mark))
}
