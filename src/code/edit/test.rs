//! The facts about an edit to a test.

use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::EditContent;
use super::draft::{Draft, Side};
use super::elsewhere::Elsewhere;
use crate::code::diff::RestOfCommit;
use crate::code::lex::{Line, Token, TokenKind, begins, find};
use crate::code::{Bag, words};
use crate::config::VOCABULARY;

/// How much of a test case before and after a changed line is read for the names that it uses.
const BYTES_BEFORE: usize = 1000;
const BYTES_AFTER: usize = 400;
/// Data that is laid out anew over more lines than this has been through a formatter.
const MAX_SLIGHT_LINES: usize = 40;

static CHECK_WORDS: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.checks));

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct TestEdit {
    pub content: EditContent,
    /// Names in the changed test cases, changed lines or not.
    pub used: Bag,
    /// The words of those cases' names.
    pub title_words: Bag,
    /// Modules that the file replaces with mocks.
    pub mocked: Bag,
    pub added_lines: Bag,
    pub removed_lines: Bag,
    pub adds_cases: bool,
    /// It adds assertions or rows of data.
    pub adds_checks: bool,
    /// It adds assertions.
    pub adds_assertions: bool,
    /// It replaces an expected value.
    pub changes_values: bool,
    /// It lifts a mark of skipping or expected failure.
    pub switches_on: bool,
    /// It adds such a mark.
    pub marks_waiting: bool,
    pub only_removes: bool,
    /// The size of the whole file.
    pub file_bytes: usize,
    /// Its contents were not read, so nothing else here is known.
    pub is_unread: bool,
}

impl TestEdit {
    /// An edit to recorded input or output, of which nothing more is known.
    pub fn of_data() -> Self {
        Self { changes_values: true, ..Self::default() }
    }

    /// Whether it changes the lines or the cases that an `earlier` edit wrote, and not just to switch them on.
    pub fn rewrites(&self, earlier: &Self) -> bool {
        let edits_its_cases =
            !self.adds_cases && earlier.adds_cases && earlier.title_words.covers(&self.title_words);
        !self.switches_on && (self.removed_lines.meets(&earlier.added_lines) || edits_its_cases)
    }

    /// Whether the test now demands something that it did not.
    pub fn demands_more(&self) -> bool {
        self.adds_cases || self.adds_checks || self.changes_values
    }
}

impl Draft<'_> {
    /// None if the tests are untouched, or only reformatted, commented on, moved or renamed.
    pub fn test_edit(&self, elsewhere: &Elsewhere) -> Option<TestEdit> {
        let (removed, added) = self.sides(true);
        let (removed, added) = (removed.code(), added.code());
        let is_reordered = reorders_text(&removed, &added);
        if removed.reads_like(&added) && !is_reordered {
            return None;
        }
        let (gone, came) =
            if is_reordered { (removed, added) } else { (removed.minus(&added), added.minus(&removed)) };
        let moved_in = came.lines.iter().filter(|line| elsewhere.test_lines.contains(&line.hash)).count();
        let came = if moved_in * 3 > came.lines.len() * 2 {
            came.only(|line| !elsewhere.test_lines.contains(&line.hash) && line.defines.is_none())
        } else {
            came
        };
        let follows_rename = gone
            .swapped_names(&came)
            .is_some_and(|swaps| swaps.iter().all(|(old, new)| elsewhere.renames(old.hash, new.hash)));
        if follows_rename && !is_reordered {
            return None;
        }
        let skips = |side: &Side| side.lines.iter().filter(|line| self.is_skip(side.text_of(line))).count();
        let (old_skips, new_skips) = (skips(&gone), skips(&came));
        let (old, new) = (TestTally::of(&gone), TestTally::of(&came));
        let is_trimmed =
            came.lines.is_empty() && old.cases + old.checks == 0 && old_skips == 0 && is_expected_text(&gone);
        let changed = if came.lines.is_empty() { &gone } else { &came };
        let (used, title_words) = surroundings(changed);
        Some(TestEdit {
            content: EditContent::of(
                self.dialect,
                &gone,
                &came.only(|line| {
                    !line.is_case || line.defines.is_some() || line.is_item || !has_title(&came, line)
                }),
            ),
            used,
            title_words,
            mocked: self.mocked_modules(),
            added_lines: came.lines.iter().map(|line| line.hash).collect(),
            removed_lines: gone.lines.iter().map(|line| line.hash).collect(),
            adds_cases: new.cases > old.cases,
            adds_assertions: new.checks > old.checks,
            adds_checks: new.checks > old.checks || new.values.len() > old.values.len(),
            changes_values: is_reordered
                || is_trimmed
                || [(&old.values, &new.values), (&old.errors, &new.errors)]
                    .iter()
                    .any(|(old, new)| !old.is_subset(new) && !new.is_subset(old)),
            switches_on: old_skips > new_skips && gone.lines.len() <= came.lines.len() + 3 * old_skips,
            marks_waiting: new_skips > old_skips,
            only_removes: came.lines.is_empty() && !is_trimmed,
            file_bytes: self.new.len(),
            is_unread: false,
        })
    }

    /// In recorded input or output, even white space and comments are what a test expects.
    pub fn data_edit(&self, elsewhere: &Elsewhere) -> Option<TestEdit> {
        let is_slight = self.removed.lines.len() + self.added.lines.len() <= MAX_SLIGHT_LINES;
        let edit =
            self.test_edit(elsewhere).or((is_slight && !self.hunks.is_empty()).then(TestEdit::of_data))?;
        let is_trimmed = edit.only_removes && is_slight;
        Some(TestEdit {
            changes_values: edit.changes_values || is_trimmed,
            only_removes: edit.only_removes && !is_slight,
            ..edit
        })
    }

    fn is_skip(&self, line: &[u8]) -> bool {
        let is_conditional =
            || line.contains_str("skipif") || line.contains_str("skipIf") || line.contains_str("skipUnless");
        let stands_alone = |mark: &String| {
            find(line, mark).is_some_and(|at| !line[..at].last().is_some_and(u8::is_ascii_alphanumeric))
        };
        self.dialect.language.skips.iter().any(stands_alone) && !is_conditional()
    }

    fn mocked_modules(&self) -> Bag {
        if !self.dialect.language.regex_literals || !self.new.contains_str("ock(") {
            return Bag::default();
        }
        let mocks = self.new.lines().filter(|line| begins(line, &VOCABULARY.module_mocks));
        let modules = mocks.filter_map(|line| {
            line.split(|byte| b"'\"".contains(byte)).nth(1)?.rsplit_str("/").next()?.split_str(".").next()
        });
        modules.map(words::name_key).collect()
    }
}

/// Whether lines inside a string change places, as they do in a snapshot of sorted output.
fn reorders_text(removed: &Side, added: &Side) -> bool {
    let is_inside_a_string = |line: &&Line| match added.all.tokens(line) {
        [only] => only.is_literal() && only.text(added.text).trim_ascii() == added.text_of(line).trim_ascii(),
        _ => false,
    };
    let places = |side: &Side| side.lines.iter().map(|line| (line.hunk, line.hash)).collect::<Vec<_>>();
    removed.lines.len() == added.lines.len()
        && added.lines.iter().all(is_inside_a_string)
        && added.minus(removed).lines.is_empty()
        && places(removed) != places(added)
}

/// Whether the lines are all text or rows of values, as in a snapshot or a table of cases.
fn is_expected_text(side: &Side) -> bool {
    let is_row = |line: &&Line| {
        side.all.tokens(line).iter().all(Token::is_literal)
            || (line.is_item && line.defines.is_none() && !line.is_case)
    };
    side.lines.iter().all(is_row) && side.tokens().any(Token::is_literal)
}

/// A title is prose about the test, not a string that it expects.
fn has_title(side: &Side, line: &Line) -> bool {
    let text = side.text_of(line).trim_ascii();
    !text.starts_with(b"[") && !text.starts_with(b"#[") && (text.ends_with(b"{") || text.ends_with(b"do"))
}

struct TestTally {
    cases: usize,
    checks: usize,
    values: FxHashSet<u32>,
    /// The exceptions that it names.
    errors: FxHashSet<u32>,
}

impl TestTally {
    fn of(side: &Side) -> Self {
        let is_check = |line: &&&Line| {
            let names = side.all.tokens(line).iter().filter(|token| token.kind == TokenKind::Name);
            names
                .filter_map(|name| words::parts(name.text(side.text)).next())
                .any(|word| CHECK_WORDS.has(words::stem(word)))
        };

        let is_data = side.all.lines.iter().all(|line| line.scope.case.is_none());
        let bodies = side.only(|line| !line.is_case || !has_title(side, line));
        Self {
            cases: side.lines.iter().filter(|line| line.is_case).count(),
            checks: side.lines.iter().take(300).filter(is_check).count(),
            errors: bodies
                .tokens()
                .filter(|token| token.names_an_error(side.text))
                .map(|token| token.hash)
                .collect(),
            values: bodies
                .tokens()
                .filter(|token| token.is_literal() || (is_data && token.kind == TokenKind::Name))
                .map(|token| token.hash)
                .collect(),
        }
    }
}

/// The names used in and near the changed lines, and the words of their test cases' names.
fn surroundings(side: &Side) -> (Bag, Bag) {
    let (mut used, mut titles) = (Vec::new(), Vec::new());
    let (mut read_to, mut last_case) = (0, None);
    for (index, line) in side.lines.iter().enumerate() {
        let (start, end) = (line.bytes.start as usize, line.bytes.end as usize);
        let case = line.scope.case.map(|case| case as usize);
        if let Some(case) = case.filter(|_| case != last_case) {
            titles.extend(
                side.text[case..].lines().next().into_iter().flat_map(title_of).flat_map(words::telling),
            );
        }
        // The name of a row in a table of cases.
        if let [key, colon, title] = side.all.tokens(line)
            && key.is_any(["name", "desc", "title"])
            && colon.is(":")
        {
            titles.extend(words::telling(title.text(side.text)));
        }
        last_case = case;
        let ends_run =
            side.lines.get(index + 1).is_none_or(|next| next.bytes.start as usize > end + BYTES_AFTER);
        let from = case.unwrap_or(start).max(start.saturating_sub(BYTES_BEFORE)).max(read_to);
        read_to = read_to.max(if ends_run && case.is_some_and(|case| case < start) {
            end_of_case(side.text, case, end)
        } else {
            end
        });
        used.extend(
            words::names(&side.text[from.min(read_to)..read_to])
                .filter(|name| name.len() > 2)
                .map(words::name_key),
        );
    }
    (used.into(), titles.into())
}

/// A case's name without its parameters: all of `it("adds (twice)", ...)`, but only `test_a` of `def test_a(b):`.
fn title_of(heading: &[u8]) -> Option<&[u8]> {
    let mut quoted = heading.split(|byte| b"\"'`".contains(byte));
    quoted.nth(1).or_else(|| {
        heading
            .split(|&byte| byte == b'(')
            .find(|part| part.trim_ascii() != b"func")?
            .rsplit(|&byte| byte == b' ')
            .next()
    })
}

fn end_of_case(text: &[u8], case: Option<usize>, from: usize) -> usize {
    let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let heading = indent(&text[case.unwrap_or(from)..]);
    let rest = text[from..text.len().min(from + BYTES_AFTER)].lines_with_terminator();
    from + rest
        .take_while(|line| indent(line) > heading || line.trim_ascii().is_empty())
        .map(<[u8]>::len)
        .sum::<usize>()
}
