//! What a whole file defines and uses, for pairing tests with their subjects.

use rustc_hash::FxHashMap;

use super::lex::{Class, Defines, Dialect, Kind, Lines, Reader};
use super::{Bag, imported_names, words};

#[derive(Default)]
pub struct FileSummary {
    /// Each function, type and constant, with the words of its name.
    pub defined: FxHashMap<u32, Bag>,
    /// How often each name is used outside imports.
    pub used: FxHashMap<u32, u32>,
    /// How often each word occurs in names and strings.
    pub words: FxHashMap<u32, u32>,
    pub types: Bag,
    pub imports: Bag,
    /// The names in the heading of the first group of tests, and in the names of test functions.
    pub titles: Bag,
    /// Lines that do something.
    pub logic_lines: usize,
    /// It was read, and has only interfaces or re-exports.
    pub holds_no_logic: bool,
    pub has_inline_tests: bool,
}

impl FileSummary {
    pub fn of(dialect: &Dialect, text: &[u8]) -> Self {
        let mut all = Lines::default();
        Reader::new(dialect, text).read(0..text.len(), &mut all);
        let mut summary = Self { imports: imported_names(dialect.language, text), ..Self::default() };
        let (mut titles, mut types) = (Vec::new(), Vec::new());
        for line in &all.lines {
            summary.has_inline_tests |= line.scope.in_inline_test && line.is_case;
            if line.class == Class::Import || line.scope.in_inline_test {
                continue;
            }
            let tokens = all.tokens(line);
            summary.logic_lines +=
                usize::from(line.class == Class::Code && tokens.len() > 1 && !tokens[0].is("#"));
            if let Some((kind, name)) =
                line.defines.filter(|(kind, name)| *kind != Defines::Value || name.text(text).len() > 5)
            {
                let name = name.text(text);
                summary
                    .defined
                    .entry(words::name_key(name))
                    .or_insert_with(|| words::telling(name).collect());
                types.extend((kind == Defines::Type).then(|| words::name_key(name)));
                let subject = name
                    .strip_prefix(b"Test")
                    .filter(|_| kind == Defines::Function || line.scope.function.is_none());
                titles.extend(
                    subject
                        .and_then(|subject| subject.split(|&byte| byte == b'_').find(|part| !part.is_empty()))
                        .map(words::name_key),
                );
            }
            if titles.is_empty()
                && tokens.iter().take(3).any(|token| token.is_any(["describe", "group", "doctest", "suite"]))
            {
                titles.extend(
                    tokens[1..].iter().flat_map(|token| words::names(token.text(text))).map(words::name_key),
                );
            }
            for name in tokens
                .iter()
                .filter(|token| token.kind == Kind::Name)
                .map(|token| token.text(text))
                .filter(|name| name.len() > 2)
            {
                *summary.used.entry(words::name_key(name)).or_default() += 1;
            }
            for token in tokens.iter().filter(|token| matches!(token.kind, Kind::Name | Kind::Text)) {
                words::telling(token.text(text))
                    .for_each(|word| *summary.words.entry(word).or_default() += 1);
            }
        }
        (summary.titles, summary.types) = (titles.into(), types.into());
        summary.holds_no_logic = summary.logic_lines == 0;
        summary
    }
}
