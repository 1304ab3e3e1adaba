//! What a file imports and defines, and which names each definition uses.
//!
//! Only headings are read at first. A function's body is read when it is asked for.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lex::{Class, Dialect, Line, Lines, Reader, Token, TokenKind, names, rows};
use super::{Bag, words};
use crate::history::Bytes;

/// An import statement.
pub struct Import {
    /// The parts of its path, and the names that it brings in.
    pub names: Bag,
    /// It brings in whatever the module has, without naming it.
    pub is_whole: bool,
}

#[derive(Default)]
pub struct Outline {
    text: Bytes,
    pub imports: Vec<Import>,
    /// Where the code of each definition lies. A type stands for its constructor.
    pub definitions: FxHashMap<u32, Vec<Range<usize>>>,
    /// The names used outside any function or test case.
    pub loose_names: Bag,
}

const CONSTRUCTORS: [&str; 6] =
    ["__init__", "__post_init__", "__call__", "initialize", "constructor", "__construct"];

impl Outline {
    pub fn of(dialect: &Dialect, text: Bytes) -> Self {
        let (mut outline, mut loose) = (Self::default(), Vec::new());
        let (rows, mut reader, mut read) =
            (rows(dialect, &text, 0..text.len()), Reader::new(dialect, &text), Lines::default());
        let key = |token: &Token| words::name_key(token.text(&text));
        let mut at = 0;
        while let Some(row) = rows.get(at) {
            let (first, block) = (read.lines.len(), row.bytes.start..rows[row.end - 1].bytes.end);
            reader.read(row.bytes.clone(), &mut read);
            at += 1;
            let Some(line) = read.lines.get(first) else { continue };
            if let Some(owner) = owner(line, &text) {
                outline.definitions.entry(key(&owner)).or_default().push(block);
                at = row.end;
            } else if line.is_case {
                at = row.end;
            } else if line.class == Class::Import {
                outline.add_import(dialect, line, read.tokens(line), &text);
            } else {
                let defined = line.defines.map(|(_, name)| name);
                let used =
                    read.tokens(line).iter().filter(|it| it.kind == TokenKind::Name && Some(**it) != defined);
                loose.extend(used.map(key));
                defined.iter().for_each(|name| _ = outline.definitions.entry(key(name)).or_default());
            }
        }
        Self { loose_names: loose.into(), text, ..outline }
    }

    fn add_import(&mut self, dialect: &Dialect, line: &Line, tokens: &[Token], text: &[u8]) {
        let of_kind =
            |kind| tokens.iter().filter(move |token| token.kind == kind).map(|token| token.text(text));
        let parts = of_kind(TokenKind::Name)
            .chain(of_kind(TokenKind::Text).flat_map(words::names))
            .map(words::name_key);
        let is_bare_path = of_kind(TokenKind::Name).count() <= 1 && of_kind(TokenKind::Text).next().is_some();
        let has_star = tokens.iter().any(|token| token.is("*"));
        // Go lists whole imports in one pair of brackets.
        match self
            .imports
            .last_mut()
            .filter(|_| line.continues_import && !dialect.language.tests_beside_source)
        {
            Some(import) => import.names = import.names.iter().chain(parts).collect(),
            None => self.imports.push(Import { names: parts.collect(), is_whole: has_star || is_bare_path }),
        }
    }

    /// The names in the code of one of its definitions.
    pub fn uses(&self, dialect: &Dialect, definition: u32) -> Bag {
        let ranges = self.definitions.get(&definition).into_iter().flatten();
        ranges.flat_map(|range| names(dialect, &self.text, range.clone())).map(words::name_key).collect()
    }
}

/// The name by which the function that a line opens is called.
fn owner(line: &Line, text: &[u8]) -> Option<Token> {
    let function = line.defined_function()?;
    let is_constructor = CONSTRUCTORS.iter().any(|name| function.text(text) == name.as_bytes());
    Some(line.scope.container.filter(|_| is_constructor).unwrap_or(function))
}
