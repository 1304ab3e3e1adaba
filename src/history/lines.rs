//! The lines that differ between two versions of a file.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};
use memchr::{memchr, memchr_iter, memrchr};

/// Byte ranges of whole lines: `old` was replaced by `new`. Either may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn changed_lines(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    if old == new {
        return Vec::new();
    }
    let start = memrchr(b'\n', &old[..common_prefix(old, new)]).map_or(0, |end| end + 1);
    let suffix = common_suffix(&old[start..], &new[start..]);
    let at_line_start = |text: &[u8]| text.len() - suffix == start || text[text.len() - suffix - 1] == b'\n';
    let suffix = if at_line_start(old) && at_line_start(new) {
        suffix
    } else {
        memchr(b'\n', &old[old.len() - suffix..]).map_or(0, |end| suffix - end - 1)
    };
    let (old_range, new_range) = (start..old.len() - suffix, start..new.len() - suffix);
    if old_range.is_empty() || new_range.is_empty() {
        return vec![Hunk { old: old_range, new: new_range }];
    }
    let (old_starts, new_starts) = (line_starts(old, old_range), line_starts(new, new_range));
    let mut input = InternedInput::default();
    input.reserve(old_starts.len() as u32, new_starts.len() as u32);
    input.update_before(old_starts.windows(2).map(|line| &old[line[0]..line[1]]));
    input.update_after(new_starts.windows(2).map(|line| &new[line[0]..line[1]]));
    let bytes =
        |starts: &[usize], lines: Range<u32>| starts[lines.start as usize]..starts[lines.end as usize];
    let diff = Diff::compute(Algorithm::Histogram, &input);
    diff.hunks()
        .map(|hunk| Hunk { old: bytes(&old_starts, hunk.before), new: bytes(&new_starts, hunk.after) })
        .collect()
}

/// Where each line of `range` starts, and then where the last one ends.
fn line_starts(text: &[u8], range: Range<usize>) -> Vec<usize> {
    let mut starts = vec![range.start];
    starts.extend(memchr_iter(b'\n', &text[range.start..range.end - 1]).map(|end| range.start + end + 1));
    starts.push(range.end);
    starts
}

const BLOCK: usize = 32;

pub(super) fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let (blocks_a, blocks_b) = (a.as_chunks::<BLOCK>().0, b.as_chunks::<BLOCK>().0);
    let whole = blocks_a.iter().zip(blocks_b).take_while(|(a, b)| a == b).count() * BLOCK;
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let (blocks_a, blocks_b) = (a.as_rchunks::<BLOCK>().1, b.as_rchunks::<BLOCK>().1);
    let whole = blocks_a.iter().rev().zip(blocks_b.iter().rev()).take_while(|(a, b)| a == b).count() * BLOCK;
    let (a, b) = (&a[..a.len() - whole], &b[..b.len() - whole]);
    whole + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}
