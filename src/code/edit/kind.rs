//! Sets logic apart from presentation and data.

use serde::{Deserialize, Serialize};

use super::draft::Side;
use crate::code::lex::{Class, Line, TokenKind};
use crate::config::LAYOUT;
use crate::model::Behaviour;

/// What a change of behaviour is about. Logic is what most needs a test.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    #[default]
    Logic,
    /// Wording, translations, log lines, markup and style.
    Presentation,
    /// Constants and tables.
    Data,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        ["logic", "presentation", "data"][self as usize]
    }

    /// `edits` are those of the syntax diff, if there is one.
    pub(super) fn of(path: &str, edits: Option<&[Behaviour]>, gone: &Side, came: &Side) -> Self {
        if path.to_ascii_lowercase().split(['/', '.']).any(|name| LAYOUT.translation_folders.matches(name)) {
            return Self::Presentation;
        }
        let Some(edits) = edits else {
            return Self::by_lines(if came.lines.is_empty() { gone } else { came });
        };
        let main = || edits.iter().filter(|edit| !edit.is_incidental());
        match () {
            () if main().next().is_none() => Self::Logic,
            () if main().all(|edit| edit.is_data()) => Self::Data,
            () if main().all(|edit| edit.is_presentation() || edit.is_data()) => Self::Presentation,
            () => Self::Logic,
        }
    }

    /// Lines that decide nothing and call nothing are a table, or markup if most are tags.
    fn by_lines(side: &Side) -> Self {
        let text = |line: &Line| side.text_of(line).trim_ascii();
        let tags = side.lines.iter().filter(|line| text(line).starts_with(b"<")).count();
        let is_row = |line: &&Line| {
            line.class != Class::Code || (line.scope.function.is_none() && !text(line).contains(&b'('))
        };
        match () {
            () if side.tokens().any(|token| token.kind == TokenKind::Branch) => Self::Logic,
            () if tags * 2 > side.lines.len() => Self::Presentation,
            () if side.lines.iter().all(is_row) && side.tokens().any(|token| token.is_literal()) => {
                Self::Data
            }
            () => Self::Logic,
        }
    }
}
