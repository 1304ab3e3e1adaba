//! The lines that an edit removes and adds, lexed but not yet judged.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::doc_test;
use crate::code::lex::{Class, Dialect, Kind, Landmarks, Line, Lines, Reader, Token};
use crate::history::{Bytes, Hunk, changed_lines};

pub struct Draft<'a> {
    pub(super) dialect: &'a Dialect<'a>,
    pub(super) old: Bytes,
    pub(super) new: Bytes,
    pub(super) removed: Lines,
    pub(super) added: Lines,
    /// Where the edit begins.
    pub(super) start: usize,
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
        let is_name = |token: &Token| matches!(token.kind, Kind::Name | Kind::Keyword);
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
        let hunks = changed_lines(&old, &new);
        let start = hunks.first().map_or(0, |hunk| hunk.new.start);
        let (mut removed, mut added) = (Lines::default(), Lines::default());
        let (mut old_reader, mut new_reader) = (Reader::new(dialect, &old), Reader::new(dialect, &new));
        let adds_doc_tests = |hunk: &&Hunk| {
            dialect.language.doc_tests.as_ref().is_some_and(|marks| {
                !is_test_file && doc_test::gains_checks(marks, &old[hunk.old.clone()], &new[hunk.new.clone()])
            })
        };
        let doc_tests = hunks.iter().filter(adds_doc_tests).map(|hunk| hunk.new.clone()).collect();
        for hunk in hunks {
            new_reader.skim_along(hunk.new.start, &mut old_reader, hunk.old.start, landmarks);
            old_reader.read(hunk.old, &mut removed);
            new_reader.read(hunk.new, &mut added);
        }
        new_reader.lend_the_rest(&mut old_reader, landmarks);
        *landmarks = old_reader.landmarks;
        let mut draft = Self { dialect, old, new, removed, added, start, is_test_file, doc_tests };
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

    /// The reason of a `tdd-bypass:` comment that this edit adds.
    pub fn bypass(&self, elsewhere: &Elsewhere) -> Option<&String> {
        self.added.bypasses.iter().find(|reason| !elsewhere.bypasses.contains(*reason))
    }
}

/// What a whole commit takes away, by which moves and renames across files are seen.
#[derive(Default)]
pub struct Elsewhere {
    pub(super) source_lines: FxHashSet<u32>,
    pub(super) test_lines: FxHashSet<u32>,
    pub(super) literals: FxHashSet<u32>,
    /// Names whose definition was removed or rewritten.
    pub(super) undefined: FxHashSet<u32>,
    /// Names whose definition was added or rewritten, in a file that existed before.
    pub(super) defined: FxHashSet<u32>,
    /// Source files that gain code, and those that are touched but gain none.
    pub(super) edited_files: usize,
    pub(super) barren_files: usize,
    bypasses: FxHashSet<String>,
}

impl Elsewhere {
    pub fn note(&mut self, draft: &Draft) {
        let (removed, added) = draft.sides(false);
        let (gone, came) = (removed.minus(&added), added.minus(&removed));
        if !came.code().lines.is_empty() {
            self.edited_files += 1;
        } else if !draft.is_test_file {
            self.barren_files += 1;
        }
        self.source_lines.extend(gone.lines.iter().map(|line| line.hash));
        self.literals.extend(removed.tokens().filter(|token| token.is_literal()).map(|token| token.hash));
        let definitions =
            |side: &Side| side.lines.iter().filter_map(|line| Some(line.defines?.1.hash)).collect::<Vec<_>>();
        self.undefined.extend(definitions(&gone));
        self.defined.extend(definitions(&came));
        let (removed, added) = draft.sides(true);
        self.test_lines.extend(removed.minus(&added).lines.iter().map(|line| line.hash));
        self.bypasses.extend(draft.removed.bypasses.iter().cloned());
    }

    pub(super) fn renames(&self, old: &Token, new: &Token) -> bool {
        self.undefined.contains(&old.hash)
            && !self.defined.contains(&old.hash)
            && self.defined.contains(&new.hash)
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
