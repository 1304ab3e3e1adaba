//! Cuts both versions of a file down to what changed and what encloses it, since parsing is slow.
//!
//! Whole unchanged statements are left out, the same ones on both sides, so what remains still parses.

use std::ops::Range;

use crate::code::lex::{Dialect, Row, rows_until};
use crate::history::Hunk;

/// Its grammar reads nothing before this tag.
const PHP: &[u8] = b"<?";

/// One version of a file.
pub struct FileVersion<'a> {
    pub text: &'a [u8],
    /// The part that the grammar reads.
    pub code: Range<usize>,
    /// Where each changed line of code starts.
    pub changed: Vec<usize>,
}

pub(super) fn excerpts(
    dialect: &Dialect,
    old: &FileVersion,
    new: &FileVersion,
    hunks: &[Hunk],
) -> [Vec<u8>; 2] {
    let (first, last) = (&hunks[0], &hunks[hunks.len() - 1]);
    let mut after = Cut::new(dialect, new, new.code.start, last.new.end);
    // Both versions begin alike, so the old one need not be read from the top.
    let from = after.outermost_above(first.new.start).unwrap_or(old.code.start);
    let mut before = Cut::new(dialect, old, from, last.old.end);
    let holds = |version: &FileVersion, range: &Range<usize>| {
        let next = version.changed.partition_point(|&start| start < range.start);
        version.changed.get(next).is_some_and(|start| range.contains(start))
    };
    for hunk in hunks.iter().filter(|hunk| holds(old, &hunk.old) || holds(new, &hunk.new)) {
        before.keep_neighbours(&hunk.old);
        after.keep_neighbours(&hunk.new);
    }
    after.keep_twins(&before, hunks, |hunk| (&hunk.old, &hunk.new));
    before.keep_twins(&after, hunks, |hunk| (&hunk.new, &hunk.old));
    after.keep_twins(&before, hunks, |hunk| (&hunk.old, &hunk.new));
    [before.text(), after.text()]
}

struct Cut<'a> {
    text: &'a [u8],
    rows: Vec<Row>,
    kept: Vec<bool>,
}

impl<'a> Cut<'a> {
    /// Reads the rows from the byte `from` until it is well past `to`.
    fn new(dialect: &Dialect, version: &FileVersion<'a>, from: usize, to: usize) -> Self {
        let rows = rows_until(dialect, version.text, from..version.code.end, to);
        let mut cut = Self { text: version.text, kept: vec![false; rows.len()], rows };
        if version.text.starts_with(PHP) {
            cut.keep(0);
        }
        version.changed.iter().for_each(|&start| cut.keep_at(start));
        cut
    }

    /// The first row that ends after `byte`.
    fn row_at(&self, byte: usize) -> usize {
        self.rows.partition_point(|row| row.bytes.end <= byte)
    }

    /// Where the outermost block starts that holds the row above `byte`.
    fn outermost_above(&self, byte: usize) -> Option<usize> {
        let above = self.row_at(byte).checked_sub(1).filter(|_| !self.text.starts_with(PHP))?;
        let outermost =
            std::iter::successors(Some(self.rows[above].head), |&row| self.rows[row].parent).last()?;
        Some(self.rows[outermost].bytes.start)
    }

    fn keep_at(&mut self, byte: usize) {
        let at = self.row_at(byte);
        if self.rows.get(at).is_some_and(|row| row.bytes.start <= byte) {
            self.keep(at);
        }
    }

    /// They show where a statement stands, and what an annotation is on.
    fn keep_neighbours(&mut self, hunk: &Range<usize>) {
        if let Some(above) = self.row_at(hunk.start).checked_sub(1) {
            self.keep(above);
        }
        let mut below = self.row_at(hunk.end);
        while below < self.rows.len() {
            self.keep(below);
            if !matches!(self.line(below), [b'@' | b'[', ..] | [b'#', b'[', ..]) {
                break;
            }
            below = self.rows[below].end;
        }
    }

    /// Keeps each unchanged row that `other` keeps. `sides` gives a hunk's range there, and here.
    fn keep_twins(
        &mut self,
        other: &Cut,
        hunks: &[Hunk],
        sides: fn(&Hunk) -> (&Range<usize>, &Range<usize>),
    ) {
        for (row, _) in other.rows.iter().zip(&other.kept).filter(|(_, kept)| **kept) {
            let start = row.bytes.start;
            match hunks[..hunks.partition_point(|hunk| sides(hunk).0.start <= start)].last().map(sides) {
                None => self.keep_at(start),
                Some((theirs, ours)) if start >= theirs.end => self.keep_at(start - theirs.end + ours.end),
                Some(_) => {}
            }
        }
    }

    /// Keeps a row's block and those round it, without the statements inside them.
    fn keep(&mut self, row: usize) {
        let mut pending = vec![row];
        while let Some(head) = pending.pop().and_then(|row| Some(self.rows.get(row)?.head)) {
            if std::mem::replace(&mut self.kept[head], true) {
                continue;
            }
            pending.extend(self.rows[head].parent);
            let mut at = head + 1;
            while at < self.rows[head].end {
                if self.rows[at].head == head {
                    self.kept[at] = true;
                } else if !self.stands_alone(at) {
                    pending.push(at);
                }
                at = self.rows[at].end;
            }
        }
    }

    fn line(&self, row: usize) -> &[u8] {
        self.text[self.rows[row].bytes.clone()].trim_ascii()
    }

    /// Whether a block is a whole statement or item, so that the rest parses without it.
    fn stands_alone(&self, head: usize) -> bool {
        let (above, last) = (self.line(head - 1), self.line(self.rows[head].end - 1));
        let is_item = last.ends_with(b",") && matches!(above.last(), Some(b',' | b'[' | b'{' | b'('));
        let runs_on = |line: &[u8]| {
            line.last().is_some_and(|byte| b"([,=&+-*\\.?<".contains(byte)) || line.ends_with(b"||")
        };
        let follows_on = self.line(head).first().is_some_and(|byte| b".?:&|+-".contains(byte));
        let is_result = above.ends_with(b"=>") || above.ends_with(b"->");
        !follows_on && !is_result && (is_item || !(runs_on(above) || runs_on(last) || last.ends_with(b"{")))
    }

    fn text(&self) -> Vec<u8> {
        let kept = self.rows.iter().zip(&self.kept).filter(|(_, kept)| **kept);
        let mut text = kept.map(|(row, _)| &self.text[row.bytes.clone()]).collect::<Vec<_>>().concat();
        text.push(b'\n');
        text
    }
}
