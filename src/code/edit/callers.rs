//! The functions of a file through which an edited one is reached.

use memchr::{memchr, memrchr};

use super::draft::places;
use crate::code::lex::{Dialect, Lines, Reader, Token, indentation};
use crate::code::{Bag, words};

/// An edit to more functions than this is reached from everywhere.
const MAX_EDITED: usize = 3;
const MAX_FOLLOWED: usize = 6;
const MAX_MENTIONS: usize = 8;
const MAX_FUNCTION_BYTES: usize = 6000;

fn line_start(text: &[u8], at: usize) -> usize {
    memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)
}

/// Those that call one of `edited`, or call one that does. Only a few are followed.
pub(super) fn callers(dialect: &Dialect, text: &[u8], edited: &[Token]) -> Bag {
    let Some(first) = edited.first().filter(|_| edited.len() <= MAX_EDITED) else { return Bag::default() };
    let depth = indentation(&text[line_start(text, first.start as usize)..]);
    let mut reached: Vec<&[u8]> = edited.iter().map(|name| name.text(text)).collect();
    for next in 0..MAX_FOLLOWED {
        let Some(&name) = reached.get(next) else { break };
        let is_in_a_body = |&at: &usize| indentation(&text[line_start(text, at)..]) > depth;
        for at in places(text, name).take(MAX_MENTIONS).filter(is_in_a_body) {
            let caller =
                enclosing_function(dialect, text, at, depth).filter(|caller| !reached.contains(caller));
            reached.extend(caller);
        }
    }
    reached[edited.len()..].iter().copied().map(words::name_key).collect()
}

/// Reads from the nearest heading above `at` that is indented by no more than `depth`.
fn enclosing_function<'a>(dialect: &Dialect, text: &'a [u8], at: usize, depth: usize) -> Option<&'a [u8]> {
    let line = line_start(text, at);
    let above = std::iter::successors(Some(line), |&start| Some(line_start(text, start.checked_sub(1)?)));
    let is_heading = |&start: &usize| {
        let indent = indentation(&text[start..]);
        indent <= depth
            && text.get(start + indent).is_some_and(u8::is_ascii_alphabetic)
            && !text[start + indent..].starts_with(b"where")
    };
    let start = above.take_while(|start| line - start <= MAX_FUNCTION_BYTES).find(is_heading)?;
    let heading = &text[start..start + memchr(b'\n', &text[start..])? + 1];
    let mut found = Lines::default();
    Reader::new(dialect, heading).read(0..heading.len(), &mut found);
    Some(found.lines.first()?.scope.function?.text(heading))
}
