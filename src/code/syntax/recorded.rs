//! Takes back the changes inside texts, where tests record the output that they expect.

use std::ops::Range;

use crate::code::lex::{Dialect, rows};
use crate::history::changed_lines;

/// The new version with the old contents of its texts. Every line keeps its number.
pub fn with_old_output(dialect: &Dialect, old: &str, new: &str) -> String {
    let rows = rows(dialect, new.as_bytes(), 0..new.len());
    let is_inside_a_text = |lines: &Range<usize>| {
        let before = rows.partition_point(|row| row.bytes.start < lines.start);
        rows[..before].last().is_some_and(|row| lines.end < row.bytes.end)
    };
    let (mut text, mut at) = (String::new(), 0);
    for hunk in changed_lines(old.as_bytes(), new.as_bytes()) {
        let (was, is) = (&old[hunk.old], &new[hunk.new.clone()]);
        if (is_inside_a_text(&hunk.new) || outside_quotes(was).eq(outside_quotes(is)))
            && was.lines().count() == is.lines().count()
        {
            text.extend([&new[at..hunk.new.start], was]);
            at = hunk.new.end;
        }
    }
    text + &new[at..]
}

fn outside_quotes(lines: &str) -> impl Iterator<Item = &str> {
    lines.lines().flat_map(|line| line.split('"').step_by(2))
}
