//! A file as nested blocks (test cases, definitions, statements and groups of them), found without parsing.

use std::ops::Range;

use crate::code::lex::{Class, Defines, Dialect, Lines, Reader, Row, is_case, rows};

/// Blocks that lie deeper than this are left whole.
const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum BlockSort {
    Case,
    Function,
    /// A type or a constant.
    Definition,
    Import,
    Statement,
    /// A class, a module or a `describe` block that holds cases or functions.
    Group,
}

pub struct CodeBlock<'t> {
    pub sort: BlockSort,
    /// The name that it defines, if it defines one.
    pub name: &'t str,
    /// From its first attribute to its end.
    pub bytes: Range<usize>,
    /// The same, with the comments above it.
    pub text: &'t str,
    /// The part of `text` up to the end of its first line of code.
    pub heading: &'t str,
    /// For a group, what follows the last block in it.
    pub ending: &'t str,
    pub has_body: bool,
    pub is_inline_test: bool,
    /// Only a group has any.
    pub inner: Vec<Self>,
}

pub fn blocks<'t>(dialect: &Dialect, text: &'t str) -> Vec<CodeBlock<'t>> {
    let bytes = text.as_bytes();
    let rows = rows(dialect, bytes, 0..bytes.len());
    let mut cases_before = vec![0];
    for row in &rows {
        let opens_case = is_case(dialect.language, bytes[row.bytes.clone()].trim_ascii());
        cases_before.push(cases_before[cases_before.len() - 1] + u32::from(opens_case));
    }
    let mut finder = BlockFinder {
        text,
        rows: &rows,
        cases_before,
        reader: Reader::new(dialect, bytes),
        read: Lines::default(),
    };
    finder.among(0..rows.len(), 0)
}

/// The lines that are not just comments. One that opens a text has the rest of that text too.
pub fn code_lines<'t>(dialect: &Dialect, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
    rows(dialect, text.as_bytes(), 0..text.len()).into_iter().filter_map(|row| text.get(row.bytes))
}

struct BlockFinder<'a, 't> {
    text: &'t str,
    rows: &'a [Row],
    /// For each row, how many before it open a case.
    cases_before: Vec<u32>,
    reader: Reader<'a>,
    read: Lines,
}

impl<'t> BlockFinder<'_, 't> {
    fn among(&mut self, within: Range<usize>, depth: usize) -> Vec<CodeBlock<'t>> {
        let (mut found, mut at, mut attributes) = (Vec::new(), within.start, None);
        while at < within.end {
            let row = &self.rows[at];
            // Such as the `} else {` or the `}` of the block round these.
            if row.head != at {
                (at, attributes) = (at + 1, None);
                continue;
            }
            let first = attributes.take().unwrap_or(at);
            match self.block(first, at, depth) {
                Some(block) => found.push(block),
                None => attributes = Some(first),
            }
            at = row.end;
        }
        found
    }

    /// None if the row `head` is one more attribute.
    fn block(&mut self, first: usize, head: usize, depth: usize) -> Option<CodeBlock<'t>> {
        let (text, rows) = (self.text, self.rows);
        let (row, known) = (&rows[head], self.read.lines.len());
        let end = rows[row.end - 1].bytes.end;
        self.reader.read(row.bytes.clone(), &mut self.read);
        let line = self.read.lines.get(known).cloned();
        let defines = line.as_ref().and_then(|line| line.defines);
        let own = text[row.bytes.start..end].trim();
        let is_function = matches!(defines, Some((Defines::Function, _)));
        let is_marker = own.starts_with('@') && !own.ends_with([';', '}']) && !own.ends_with("end");
        let is_bracketed = (own.starts_with("#[") || own.starts_with('[')) && own.ends_with(']');
        if (is_marker && !is_function || is_bracketed) && row.end < rows.len() {
            return None;
        }
        let holds_cases = self.cases_before[row.end] > self.cases_before[head + 1];
        let is_case = self.cases_before[head + 1] > self.cases_before[first]
            && !(holds_cases && text[row.bytes.clone()].contains("describe"));
        let may_be_group = !is_case && (holds_cases || !is_function) && depth < MAX_DEPTH;
        let mut inner = if may_be_group { self.among(head + 1..row.end, depth + 1) } else { Vec::new() };
        let is_unit = |block: &CodeBlock| {
            matches!(block.sort, BlockSort::Case | BlockSort::Function | BlockSort::Group)
        };
        let sort = match () {
            () if inner.iter().any(is_unit) => BlockSort::Group,
            () if is_case => BlockSort::Case,
            () if line.as_ref().is_some_and(|line| line.class == Class::Import) => BlockSort::Import,
            () if is_function => BlockSort::Function,
            () if defines.is_some() => BlockSort::Definition,
            () => BlockSort::Statement,
        };
        inner.retain(|_| sort == BlockSort::Group);
        let lead = first.checked_sub(1).map_or(0, |above| rows[above].bytes.end);
        Some(CodeBlock {
            sort,
            name: defines
                .and_then(|(_, name)| text.get(name.start as usize..name.end as usize))
                .unwrap_or(""),
            bytes: rows[first].bytes.start..end,
            text: text[lead..end].trim(),
            heading: text[lead..row.bytes.end].trim(),
            ending: inner.last().map_or("", |last| text[last.bytes.end..end].trim()),
            has_body: row.end > head + 1,
            is_inline_test: line.is_some_and(|line| line.scope.in_inline_test),
            inner,
        })
    }
}

/// The text without some of its blocks, which must be in order. Every line keeps its number.
pub fn without(dialect: &Dialect, text: &str, cuts: impl IntoIterator<Item = Range<usize>>) -> String {
    let filler = if dialect.language.significant_indent { "pass" } else { "" };
    let is_directive = |line: &&str| ["#if", "#el", "#endif"].iter().any(|start| line.starts_with(start));
    let (mut kept, mut at) = (String::new(), 0);
    for bytes in cuts {
        let cut = &text[bytes.clone()];
        let indent = &cut[..cut.len() - cut.trim_start().len()];
        kept.push_str(&text[at..bytes.start]);
        if !indent.is_empty() {
            kept.extend([indent, filler]);
        }
        for line in cut.split_inclusive('\n') {
            let line_end = if line.ends_with('\n') { "\n" } else { "" };
            kept.push_str(Some(line.trim_start()).filter(is_directive).unwrap_or(line_end));
        }
        at = bytes.end;
    }
    kept + &text[at..]
}
