//! A language's preset, prepared for fast lexing.

use super::token::hash;
use crate::code::grammar;
use crate::config::{Language, VOCABULARY};

pub struct Dialect<'a> {
    pub language: &'a Language,
    pub grammar: Option<tree_sitter::Language>,
    /// A Vue or Svelte file.
    pub is_component: bool,
    /// Bytes at which skimming must stop: line ends, and whatever may open a string or comment.
    pub(super) stops: [bool; 256],
    /// For each kind of string, how far into its opening the quote mark stands: 2 in `r#"`.
    pub(super) quote_offsets: Vec<usize>,
    pub(super) functions: Vec<u32>,
    pub(super) types: Vec<u32>,
    inert_annotations: Vec<u32>,
    pub(super) interfaces: Vec<u32>,
}

impl<'a> Dialect<'a> {
    /// For the files of `language` whose names have this `ending`.
    pub fn new(language: &'a Language, ending: &str) -> Self {
        let quote_offsets: Vec<_> =
            language.strings.iter().map(|quote| quote.open.find(['"', '\'', '`']).unwrap_or(0)).collect();
        let quotes =
            language.strings.iter().zip(&quote_offsets).map(|(quote, offset)| &quote.open[*offset..]);
        let blocks = language.block_comments.iter().map(|(open, _)| open);
        let marks = language.line_comments.iter().chain(blocks).chain(&language.heredoc).map(String::as_str);
        let mut stops = [false; 256];
        for first in marks.chain(quotes).chain(["\n"]).filter_map(|mark| mark.bytes().next()) {
            stops[first as usize] = true;
        }
        stops[b'\'' as usize] |= language.characters;
        stops[b'/' as usize] |= language.regex_literals;
        let hashes = |words: &[String]| words.iter().map(|word| hash(word.as_bytes())).collect();
        Self {
            language,
            grammar: grammar::for_ending(ending),
            is_component: matches!(ending, "vue" | "svelte"),
            stops,
            quote_offsets,
            functions: hashes(&language.functions),
            types: hashes(&language.types),
            inert_annotations: hashes(&VOCABULARY.inert_annotations),
            interfaces: hashes(&VOCABULARY.interfaces),
        }
    }

    /// Whether an annotation with this name is one that the running program never sees.
    pub fn is_inert(&self, name: u32) -> bool {
        self.inert_annotations.contains(&name)
    }
}

pub fn starts_with(text: &[u8], mark: &str) -> bool {
    // Byte by byte, since nearly every mark fails at once and a call to `memcmp` costs more.
    (1..=text.len()).contains(&mark.len()) && mark.bytes().zip(text).all(|(wanted, byte)| wanted == *byte)
}

/// For short texts, where setting up a proper search would cost more than the search.
pub fn find(text: &[u8], mark: &str) -> Option<usize> {
    memchr::memchr_iter(*mark.as_bytes().first()?, text).find(|&at| starts_with(&text[at..], mark))
}

pub fn begins(text: &[u8], marks: &[String]) -> bool {
    marks.iter().any(|mark| starts_with(text, mark))
}

/// Whether a line, without its indentation, declares a test case.
pub fn is_case(language: &Language, line: &[u8]) -> bool {
    let ends = |ending: &String| ending.as_bytes().last() == line.last() && line.ends_with(ending.as_bytes());
    (begins(line, &language.cases) && !begins(line, &language.not_cases))
        || language.case_endings.iter().any(ends)
}
