//! The lines that differ between two versions of a file.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};
use memchr::{memchr, memchr_iter, memmem, memrchr};

/// Byte ranges of whole lines: `old` was replaced by `new`. Either may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Shorter stretches are compared line by line.
const SPLIT_ABOVE: usize = 1500;
const PROBE_BYTES: usize = 120;

pub fn changed_lines(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    compare(old, new, Hunk { old: 0..old.len(), new: 0..new.len() }, &mut hunks);
    hunks
}

/// Most of a file is unchanged even between its edits. Cutting it at a passage that both versions
/// have just once lets those stretches be skipped as bytes.
fn compare(old: &[u8], new: &[u8], within: Hunk, hunks: &mut Vec<Hunk>) {
    let stretch = without_equal_ends(old, new, within);
    if stretch.old.is_empty() || stretch.new.is_empty() {
        hunks.extend((stretch.old.len() + stretch.new.len() > 0).then_some(stretch));
    } else if let Some((old_cut, new_cut)) =
        shared_passage(&old[stretch.old.clone()], &new[stretch.new.clone()])
    {
        let (old_cut, new_cut) = (stretch.old.start + old_cut, stretch.new.start + new_cut);
        compare(old, new, Hunk { old: stretch.old.start..old_cut, new: stretch.new.start..new_cut }, hunks);
        compare(old, new, Hunk { old: old_cut..stretch.old.end, new: new_cut..stretch.new.end }, hunks);
    } else {
        hunks.extend(line_by_line(old, new, stretch));
    }
}

fn without_equal_ends(old: &[u8], new: &[u8], within: Hunk) -> Hunk {
    let (old, new) = (&old[within.old.clone()], &new[within.new.clone()]);
    let start = memrchr(b'\n', &old[..common_prefix(old, new)]).map_or(0, |end| end + 1);
    let mut suffix = common_suffix(&old[start..], &new[start..]);
    let at_line_start = |text: &[u8]| text.len() - suffix == start || text[text.len() - suffix - 1] == b'\n';
    if !at_line_start(old) || !at_line_start(new) {
        suffix = memchr(b'\n', &old[old.len() - suffix..]).map_or(0, |end| suffix - end - 1);
    }
    let trimmed = |range: Range<usize>| range.start + start..range.end - suffix;
    Hunk { old: trimmed(within.old), new: trimmed(within.new) }
}

/// Where a line starts in each version that begins a passage which both have exactly once.
fn shared_passage(old: &[u8], new: &[u8]) -> Option<(usize, usize)> {
    if old.len().min(new.len()) < SPLIT_ABOVE {
        return None;
    }
    [old.len() / 2, old.len() / 4, old.len() / 4 * 3].into_iter().find_map(|near| {
        let line_end = near + memchr(b'\n', &old[near..])?;
        let passage = memmem::Finder::new(old.get(line_end..line_end + PROBE_BYTES)?);
        let mut places = passage.find_iter(new);
        let place =
            places.next().filter(|_| places.next().is_none() && passage.find_iter(old).nth(1).is_none())?;
        Some((line_end + 1, place + 1))
    })
}

fn line_by_line(old: &[u8], new: &[u8], Hunk { old: old_range, new: new_range }: Hunk) -> Vec<Hunk> {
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
