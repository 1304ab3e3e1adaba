//! The lines that an edit removes and adds, lexed but not yet judged.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::doc_examples;
use crate::code::component;
use crate::code::lex::{Class, Dialect, Landmarks, Line, Lines, Reader, Token, TokenKind};
use crate::history::{Bytes, Hunk, changed_lines};

pub struct Draft<'a> {
    pub(super) dialect: &'a Dialect<'a>,
    pub(super) old: Bytes,
    pub(super) new: Bytes,
    pub(super) removed: Lines,
    pub(super) added: Lines,
    pub(super) hunks: Vec<Hunk>,
    /// Where the edit begins.
    pub(super) start: usize,
    /// The file has another path and the same text.
    pub(super) is_moved: bool,
    is_test_file: bool,
    /// The hunks of the new text that add tests to the documentation.
    pub(super) doc_tests: Vec<Range<usize>>,
}

/// The production lines, or the test lines, of one side of an edit.
#[derive(Clone)]
pub(super) struct Side<'a> {
    pub text: &'a [u8],
    pub all: &'a Lines,
    pub lines: Vec<&'a Line>,
}

impl<'a> Side<'a> {
    pub fn tokens(&self) -> impl Iterator<Item = &'a Token> + '_ {
        self.lines.iter().flat_map(|line| self.all.tokens(line))
    }

    pub fn only(&self, mut keep: impl FnMut(&Line) -> bool) -> Self {
        Self { lines: self.lines.iter().copied().filter(|line| keep(line)).collect(), ..*self }
    }

    /// Without imports, declarations and lines of mere punctuation.
    pub fn code(&self) -> Self {
        self.only(|line| {
            !matches!(line.class, Class::Import | Class::Declaration) && !self.all.tokens(line).is_empty()
        })
    }

    pub fn reads_like(&self, other: &Side) -> bool {
        self.tokens().map(|token| token.hash).eq(other.tokens().map(|token| token.hash))
    }

    /// Whether both have as many brackets of each kind, which their tokens leave out.
    pub fn has_the_brackets_of(&self, other: &Side) -> bool {
        let sum = |side: &Side| {
            let brackets = side.lines.iter().flat_map(|line| side.all.brackets(line));
            brackets.fold(0, |sum: u32, bracket| sum.wrapping_add(*bracket))
        };
        sum(self) == sum(other)
    }

    /// Without the lines that `other` has too, one for one.
    pub fn minus(&self, other: &Side) -> Self {
        if self.lines.is_empty() || other.lines.is_empty() {
            return self.clone();
        }
        let mut counts: FxHashMap<u32, u32> =
            FxHashMap::with_capacity_and_hasher(other.lines.len(), FxBuildHasher);
        other.lines.iter().for_each(|line| *counts.entry(line.hash).or_default() += 1);
        self.only(|line| {
            counts.get_mut(&line.hash).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        })
    }

    pub fn text_of(&self, line: &Line) -> &'a [u8] {
        &self.text[line.bytes.start as usize..line.bytes.end as usize]
    }

    /// If the sides differ only in names, each old name with the new one in its place.
    pub fn swapped_names(&self, new: &Side<'a>) -> Option<Vec<(Token, Token)>> {
        let (mut before, mut after) = (self.tokens(), new.tokens());
        let mut swaps: FxHashMap<(u32, u32), (Token, Token)> = FxHashMap::default();
        let is_name = |token: &Token| matches!(token.kind, TokenKind::Name | TokenKind::Keyword);
        loop {
            match (before.next(), after.next()) {
                (None, None) => return Some(swaps.into_values().collect()),
                (Some(old), Some(new)) if old.hash == new.hash => {}
                (Some(old), Some(new)) if is_name(old) && is_name(new) => {
                    swaps.entry((old.hash, new.hash)).or_insert((*old, *new));
                }
                _ => return None,
            }
        }
    }
}

impl<'a> Draft<'a> {
    pub fn new(
        dialect: &'a Dialect<'a>,
        old: impl Into<Bytes>,
        new: impl Into<Bytes>,
        is_test_file: bool,
    ) -> Self {
        Self::with_landmarks(dialect, old.into(), new.into(), is_test_file, &mut Landmarks::default())
    }

    /// The same, but faster. `landmarks` are those of `new`, and become those of `old`.
    pub fn with_landmarks(
        dialect: &'a Dialect<'a>,
        old: Bytes,
        new: Bytes,
        is_test_file: bool,
        landmarks: &mut Landmarks,
    ) -> Self {
        let is_moved = old == new && !old.is_empty();
        let readable =
            |text: Bytes| if dialect.is_component { component::without_styles(&text).into() } else { text };
        let (old, new) = (readable(old), readable(new));
        let hunks = changed_lines(&old, &new);
        let start = hunks.first().map_or(0, |hunk| hunk.new.start);
        let (mut removed, mut added) = (Lines::default(), Lines::default());
        let (mut old_reader, mut new_reader) = (Reader::new(dialect, &old), Reader::new(dialect, &new));
        let adds_doc_tests = |hunk: &&Hunk| {
            dialect.language.doc_tests.as_ref().is_some_and(|marks| {
                !is_test_file
                    && doc_examples::gains_checks(marks, &old[hunk.old.clone()], &new[hunk.new.clone()])
            })
        };
        let doc_tests = hunks.iter().filter(adds_doc_tests).map(|hunk| hunk.new.clone()).collect();
        for hunk in hunks.iter().cloned() {
            new_reader.skim_along(hunk.new.start, &mut old_reader, hunk.old.start, landmarks);
            old_reader.read(hunk.old, &mut removed);
            new_reader.read(hunk.new, &mut added);
        }
        new_reader.lend_the_rest(&mut old_reader, landmarks);
        *landmarks = old_reader.landmarks;
        let mut draft =
            Self { dialect, old, new, removed, added, hunks, start, is_moved, is_test_file, doc_tests };
        if draft.removed.lines.is_empty() && draft.added.lines.is_empty() && draft.doc_tests.is_empty() {
            // A sweep over every licence header would otherwise hold the whole tree in memory.
            (draft.old, draft.new, draft.start) = (Bytes::default(), Bytes::default(), 0);
        }
        draft
    }

    /// What was removed and what was added, of either the tests or the production code.
    pub(super) fn sides(&self, tests: bool) -> (Side<'_>, Side<'_>) {
        (self.side(&self.old, &self.removed, tests), self.side(&self.new, &self.added, tests))
    }

    fn side<'s>(&self, text: &'s [u8], all: &'s Lines, tests: bool) -> Side<'s> {
        let lines = all.lines.iter().filter(|line| (self.is_test_file || line.scope.in_inline_test) == tests);
        Side { text, all, lines: lines.collect() }
    }
}

/// Whether `name` stands in `text` as a whole word.
pub fn mentions(text: &[u8], name: &[u8]) -> bool {
    !text.is_empty() && places(text, name).next().is_some()
}

pub(super) fn places(text: &[u8], name: &[u8]) -> impl Iterator<Item = usize> {
    let is_part = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    memchr::memmem::find_iter(text, name)
        .filter(move |&at| !is_part(text[..at].last()) && !is_part(text.get(at + name.len())))
}
