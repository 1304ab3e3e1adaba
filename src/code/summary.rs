//! What a whole file defines and mentions, for pairing tests with their subjects.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lex::{Class, Defines, Dialect, Line, Lines, Reader, Token, TokenKind};
use super::{Bag, imported_names, words};

/// How often each name or word occurs.
pub type Counts = FxHashMap<u32, u32>;

#[derive(Default)]
pub struct FileSummary {
    /// Its functions, types and constants.
    pub defined: FxHashSet<u32>,
    /// The names outside imports, also those that a string spells.
    pub names: Counts,
    /// The words of the whole text, comments too.
    pub words: Counts,
    /// The words of its test cases' titles.
    pub title_words: Counts,
    pub imports: Bag,
    /// The names in the heading of the first group of tests, and in the names of test functions.
    pub headings: Bag,
    pub cases: usize,
    /// Lines that do something. None if the file was not read.
    pub logic_lines: Option<usize>,
    pub branches: usize,
    pub has_inline_tests: bool,
}

fn count(counts: &mut Counts, terms: impl IntoIterator<Item = u32>) {
    terms.into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
}

impl FileSummary {
    pub fn of(dialect: &Dialect, text: &[u8]) -> Self {
        let mut all = Lines::default();
        Reader::new(dialect, text).read(0..text.len(), &mut all);
        let mut summary = Self { imports: imported_names(dialect.language, text), ..Self::default() };
        let (mut headings, mut logic_lines) = (Vec::new(), 0);
        let mut own_text_ends = text.len();
        for line in &all.lines {
            if line.scope.in_inline_test && line.is_case && !summary.has_inline_tests {
                (summary.has_inline_tests, own_text_ends) = (true, line.bytes.start as usize);
            }
            if line.class == Class::Import || line.scope.in_inline_test {
                continue;
            }
            let tokens = all.tokens(line);
            logic_lines += usize::from(line.class == Class::Code && tokens.len() > 1 && !tokens[0].is("#"));
            summary.branches += tokens.iter().filter(|token| token.kind == TokenKind::Branch).count();
            summary.cases += usize::from(line.is_case);
            let definition =
                line.defines.filter(|(kind, name)| *kind != Defines::Value || name.text(text).len() > 5);
            summary.defined.extend(definition.map(|(_, name)| words::name_key(name.text(text))));
            count(&mut summary.names, tokens.iter().flat_map(|token| names_in(token, line, text)));
            count(&mut summary.title_words, title_words(line, tokens, text).iter());
            add_headings(&mut headings, line, tokens, text);
        }
        count(&mut summary.words, words::telling(&text[..own_text_ends]));
        Self { headings: headings.into(), logic_lines: Some(logic_lines), ..summary }
    }

    /// Its definitions that `user` mentions, and has none of its own for.
    pub fn used_by(&self, user: &Self) -> impl Iterator<Item = u32> {
        self.defined
            .iter()
            .copied()
            .filter(|name| user.names.contains_key(name) && !user.defined.contains(name))
    }
}

/// A key or an option in a string is a name; a word of a sentence is not.
fn names_in(token: &Token, line: &Line, text: &[u8]) -> impl Iterator<Item = u32> {
    let text = token.text(text);
    let is_title = line.is_case && token.kind == TokenKind::Text;
    let holds_names =
        token.kind == TokenKind::Name || is_title || (token.kind == TokenKind::Text && !text.contains(&b' '));
    words::names(if holds_names { text } else { b"" })
        .filter(move |name| name.len() > 2 && (!is_title || words::parts(name).nth(1).is_some()))
        .map(words::name_key)
}

fn title_words(line: &Line, tokens: &[Token], text: &[u8]) -> Bag {
    let function = line.defined_function();
    let quoted = tokens.iter().filter(|token| line.is_case && token.kind == TokenKind::Text);
    quoted.chain(&function).flat_map(|token| words::telling(token.text(text))).collect()
}

/// `Cart` in `TestCart_Total`, and in the first `describe("Cart", ...)`.
fn add_headings(headings: &mut Vec<u32>, line: &Line, tokens: &[Token], text: &[u8]) {
    let subject = line.defines.and_then(|(_, name)| name.text(text).strip_prefix(b"Test"));
    let subject = subject.and_then(|rest| rest.split(|&byte| byte == b'_').find(|part| !part.is_empty()));
    headings.extend(subject.map(words::name_key));
    let opens_group = |token: &Token| token.is_any(["describe", "group", "doctest", "suite"]);
    if headings.is_empty() && tokens.iter().take(3).any(opens_group) {
        headings
            .extend(tokens[1..].iter().flat_map(|token| words::names(token.text(text))).map(words::name_key));
    }
}
