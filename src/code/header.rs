//! Recognises generated and vendored code by how the file opens.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use bstr::ByteSlice;
use regex::bytes::Regex;

use super::lex::find;
use crate::config::{LAYOUT, Language};

/// Why a file is not the project's own work.
pub enum Foreign {
    Generated,
    Vendored,
}

const HEADER_BYTES: usize = 2500;
/// People do not write lines this long; bundlers do.
const MINIFIED_LINE_BYTES: usize = 5000;

static GENERATED: LazyLock<Regex> = LazyLock::new(|| any_pattern(&LAYOUT.generated_marks));
static PLEA: LazyLock<Regex> = LazyLock::new(|| any_pattern(&LAYOUT.generated_pleas));
static GENERATOR: LazyLock<Regex> = LazyLock::new(|| any_pattern(&LAYOUT.generator_words));
static SCAFFOLD: LazyLock<AhoCorasick> = LazyLock::new(|| any_of(&LAYOUT.scaffold_marks));
static BUNDLE: LazyLock<AhoCorasick> = LazyLock::new(|| any_of(&LAYOUT.bundle_marks));
static VENDORED: LazyLock<AhoCorasick> = LazyLock::new(|| any_of(&LAYOUT.vendored_marks));

fn any_of(marks: &[String]) -> AhoCorasick {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build(marks)
        .expect("the lists are short")
}

fn any_pattern(patterns: &[String]) -> Regex {
    Regex::new(&format!("(?imR-u){}", patterns.join("|"))).expect("the patterns are valid")
}

/// Every mark has one of the generator's words, and most comments have none, so those are tried first.
fn names_a_generator(comments: &[u8]) -> bool {
    GENERATOR.is_match(comments)
        && (GENERATED.is_match(comments) || PLEA.is_match(comments))
        && !SCAFFOLD.is_match(comments)
}

pub fn foreign_origin(language: &Language, text: &[u8]) -> Option<Foreign> {
    let head = &text[..text.len().min(HEADER_BYTES)];
    let (comments, is_script) = (opening_comments(language, head), language.family() == "javascript");
    if names_a_generator(comments) || (is_script && BUNDLE.is_match(head)) {
        Some(Foreign::Generated)
    } else if VENDORED.is_match(comments) || (is_script && is_minified(text)) {
        Some(Foreign::Vendored)
    } else {
        None
    }
}

/// The comments before the first line of code.
fn opening_comments<'a>(language: &Language, text: &'a [u8]) -> &'a [u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut rest = text.strip_prefix(b"<?php").unwrap_or(text).trim_ascii_start();
    loop {
        let opens = |mark: &String| !mark.is_empty() && rest.starts_with(mark.as_bytes());
        let close = match language.block_comments.iter().find(|(open, _)| opens(open)) {
            Some((_, close)) if !close.is_empty() => close.as_str(),
            _ if language.line_comments.iter().any(opens) => "\n",
            _ => return &text[..text.len() - rest.len()],
        };
        rest = find(rest, close).map_or(&[][..], |at| rest[at + close.len()..].trim_ascii_start());
    }
}

fn is_minified(text: &[u8]) -> bool {
    let is_packed_code =
        |line: &[u8]| line.len() > MINIFIED_LINE_BYTES && line.find_iter("){").nth(10).is_some();
    text.len() > MINIFIED_LINE_BYTES && text.lines().take(60).any(is_packed_code)
}
