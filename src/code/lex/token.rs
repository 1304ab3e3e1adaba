//! Tokens, which are compared by the hash of their text.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::config::VOCABULARY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Name,
    Keyword,
    Modifier,
    Branch,
    Operator,
    Constant,
    Number,
    /// The part of a string that lies on one line.
    Text,
    Open,
    Close,
    /// A comma, a semicolon or a line continuation.
    Separator,
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub hash: u32,
    pub start: u32,
    pub end: u32,
}

/// FNV-1a, which can be computed at compile time.
pub const fn hash(text: &[u8]) -> u32 {
    let (mut state, mut index) = (0x811c_9dc5, 0);
    while index < text.len() {
        state = mix(state, text[index] as u32);
        index += 1;
    }
    state
}

pub const fn mix(state: u32, value: u32) -> u32 {
    (state ^ value).wrapping_mul(0x0100_0193)
}

pub static SPECIAL_WORDS: LazyLock<FxHashMap<u32, TokenKind>> = LazyLock::new(|| {
    let lists = [
        (&VOCABULARY.keywords, TokenKind::Keyword),
        (&VOCABULARY.modifiers, TokenKind::Modifier),
        (&VOCABULARY.branches, TokenKind::Branch),
        (&VOCABULARY.operators, TokenKind::Operator),
        (&VOCABULARY.constants, TokenKind::Constant),
    ];
    lists
        .into_iter()
        .flat_map(|(words, kind)| words.iter().map(move |word| (hash(word.as_bytes()), kind)))
        .collect()
});

impl Token {
    #[inline(always)]
    pub fn is(&self, text: &'static str) -> bool {
        self.hash == hash(text.as_bytes()) && self.kind != TokenKind::Text
    }

    #[inline(always)]
    pub fn is_any<const N: usize>(&self, texts: [&'static str; N]) -> bool {
        let mut found = false;
        for text in texts {
            found |= self.is(text);
        }
        found
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, TokenKind::Text | TokenKind::Number | TokenKind::Constant)
    }

    pub fn names_an_error(&self, file: &[u8]) -> bool {
        self.kind == TokenKind::Name
            && [&b"Error"[..], b"Exception"].iter().any(|ending| self.text(file).ends_with(ending))
    }

    pub fn text<'a>(&self, file: &'a [u8]) -> &'a [u8] {
        &file[self.start as usize..self.end as usize]
    }
}
