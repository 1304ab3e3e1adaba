//! Reads `linguist-generated` and `linguist-vendored` from one `.gitattributes` file.

use bstr::ByteSlice;
use gix::attrs::StateRef;
use gix::attrs::parse::Kind;
use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;

/// The project's own word on a file, where it has given one.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct Linguist {
    pub generated: Option<bool>,
    pub vendored: Option<bool>,
    /// A "generated" or "vendored" mark in its header does not count.
    pub ignores_marks: bool,
}

struct AttributeRule {
    pattern: gix::glob::Pattern,
    about_generated: bool,
    value: Option<bool>,
}

pub struct AttributeFile(Vec<AttributeRule>);

impl AttributeFile {
    pub(super) fn parse(text: &[u8]) -> Self {
        let mut rules = Vec::new();
        for (kind, assignments, _) in gix::attrs::parse(text).flatten() {
            let Kind::Pattern(pattern) = kind else { continue };
            for assignment in assignments.flatten() {
                let about_generated = match assignment.name.as_str() {
                    "linguist-generated" => true,
                    "linguist-vendored" => false,
                    _ => continue,
                };
                let value = match assignment.state {
                    StateRef::Set => Some(true),
                    StateRef::Unset => Some(false),
                    StateRef::Value(value) => Some(value.as_bstr() != "false"),
                    StateRef::Unspecified => None,
                };
                rules.push(AttributeRule { pattern: pattern.clone(), about_generated, value });
            }
        }
        Self(rules)
    }

    /// `path` is relative to this file's folder. Later rules win.
    pub fn apply(&self, path: &[u8], linguist: &mut Linguist) {
        for rule in &self.0 {
            let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            if rule.pattern.matches_repo_relative_path(
                path.into(),
                name_start,
                Some(false),
                Case::Sensitive,
                mode,
            ) {
                *(if rule.about_generated { &mut linguist.generated } else { &mut linguist.vendored }) =
                    rule.value;
            }
        }
    }
}
