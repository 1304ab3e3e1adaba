//! The names and literals on the lines of production code that an edit changes.

use std::ops::Range;

use super::draft::{Draft, Side};
use crate::code::lex::{Defines, Token, TokenKind};

/// Byte ranges in one version of a file.
pub struct ChangedWords {
    /// Keywords count as names.
    pub words: Vec<Range<usize>>,
    /// The names of the functions and types that those lines define.
    pub definitions: Vec<Range<usize>>,
}

impl Draft<'_> {
    /// On the lines that go, and on those that come.
    pub fn changed_words(&self) -> [ChangedWords; 2] {
        let bytes = |token: &Token| token.start as usize..token.end as usize;
        let of_side = |side: Side| {
            let is_word = |token: &&Token| {
                token.is_literal()
                    || matches!(token.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Branch)
            };
            let defined = side.lines.iter().filter_map(|line| line.defines);
            ChangedWords {
                words: side.tokens().filter(is_word).map(bytes).collect(),
                definitions: defined
                    .filter(|(sort, _)| *sort != Defines::Value)
                    .map(|(_, name)| bytes(&name))
                    .collect(),
            }
        };
        <[Side; 2]>::from(self.sides(false)).map(of_side)
    }
}
