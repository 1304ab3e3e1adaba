//! What a file imports and defines, and which names each definition uses.
//!
//! Only headings are read at first. A function's body is read when it is asked for.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lex::{Class, Defines, Dialect, Line, Lines, Reader, Token, TokenKind, names, rows};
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
    /// What else a name stands for: a value, decorators, an imported name's original,
    /// or a type's heading, values and special methods.
    declarations: Vec<(u32, Range<usize>)>,
    /// The code that acts when the file is loaded, as opposed to declaring something.
    statements: Vec<Range<usize>>,
}

impl Outline {
    pub fn of(dialect: &Dialect, text: Bytes) -> Self {
        let (mut outline, mut loose) = (Self::default(), Vec::new());
        let (rows, mut reader, mut read) =
            (rows(dialect, &text, 0..text.len()), Reader::new(dialect, &text), Lines::default());
        let key = |token: &Token| words::name_key(token.text(&text));
        let (mut at, mut value_end, mut decorators) = (0, 0, Vec::new());
        while let Some(row) = rows.get(at) {
            let (first, block) = (read.lines.len(), row.bytes.start..rows[row.end - 1].bytes.end);
            reader.read(row.bytes.clone(), &mut read);
            at += 1;
            let Some(line) = read.lines.get(first) else { continue };
            if let Some(owner) = line.defined_function().and(line.scope.called_as(&text)) {
                let class = line.scope.container.filter(|_| owner.text(&text).ends_with(b"__"));
                outline.declarations.extend(class.map(|class| (key(&class), block.clone())));
                if read
                    .tokens(line)
                    .iter()
                    .take(2)
                    .any(|it| it.text(&text) == b"default" || it.text(&text) == b"module")
                {
                    // What a module exports as a whole is imported under any name.
                    outline.statements.push(row.bytes.clone());
                }
                outline.declarations.extend(decorators.drain(..).map(|it| (key(&owner), it)));
                outline.definitions.entry(key(&owner)).or_default().push(block);
                at = row.end;
            } else if line.is_case {
                decorators.clear();
                at = row.end;
            } else if line.class == Class::Import {
                outline.add_import(dialect, line, read.tokens(line), &text);
                let renamed = read.tokens(line).windows(3).filter(|three| three[1].is("as"));
                outline.declarations.extend(
                    renamed.map(|three| (key(&three[2]), three[0].start as usize..three[0].end as usize)),
                );
            } else {
                let defined = line.defines.map(|(_, name)| name);
                let used =
                    read.tokens(line).iter().filter(|it| it.kind == TokenKind::Name && Some(**it) != defined);
                loose.extend(used.map(key));
                defined.iter().for_each(|name| _ = outline.definitions.entry(key(name)).or_default());
                let is_member = |name| read.tokens(line).windows(2).any(|it| it[0].is(".") && it[1] == name);
                match line.defines {
                    _ if at <= value_end => {}
                    _ if dialect.language.significant_indent
                        && text[row.bytes.clone()].trim_ascii().starts_with(b"@") =>
                    {
                        decorators.push(block);
                        value_end = row.end;
                    }
                    Some((Defines::Value, name)) if !is_member(name) => {
                        let owners = line.scope.container.iter().chain([&name]);
                        outline.declarations.extend(owners.map(|it| (key(it), block.clone())));
                        value_end = row.end;
                    }
                    Some((Defines::Type, name)) => {
                        let heading = decorators.drain(..).chain([row.bytes.clone()]);
                        outline.declarations.extend(heading.map(|it| (key(&name), it)));
                    }
                    _ => outline.statements.push(row.bytes.clone()),
                }
            }
        }
        outline.declarations.sort_by_key(|(name, _)| *name);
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
        self.names_in(dialect, self.definitions.get(&definition).into_iter().flatten())
    }

    /// The names in whatever else `name` is declared to stand for.
    pub fn declaration_uses(&self, dialect: &Dialect, name: u32) -> Bag {
        let rest = &self.declarations[self.declarations.partition_point(|it| it.0 < name)..];
        self.names_in(dialect, rest.iter().take_while(|it| it.0 == name).map(|it| &it.1))
    }

    pub fn declared_names(&self) -> impl Iterator<Item = u32> {
        self.declarations.iter().map(|(name, _)| *name)
    }

    /// The loose names without those in declarations.
    pub fn statement_uses(&self, dialect: &Dialect) -> Bag {
        self.names_in(dialect, self.statements.iter())
    }

    fn names_in<'r>(&self, dialect: &Dialect, ranges: impl Iterator<Item = &'r Range<usize>>) -> Bag {
        ranges.flat_map(|range| names(dialect, &self.text, range.clone())).map(words::name_key).collect()
    }
}
