//! Places from which a file can be read afresh, so that its next edit need not be skimmed from the top.

use std::ops::Range;

/// Closer together, they would save less than they cost.
const SPACING: usize = 400;

/// The starts of unindented lines that lie outside any comment or string, in order.
#[derive(Clone, Debug, Default)]
pub struct Landmarks(Vec<u32>);

impl Landmarks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, at: usize) {
        if at >= self.0.last().map_or(0, |&last| last as usize) + SPACING {
            self.0.push(at as u32);
        }
    }

    pub(super) fn within(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let position = |at: usize| self.0.partition_point(|&landmark| (landmark as usize) < at);
        self.0[position(range.start)..position(range.end.max(range.start))].iter().map(|&at| at as usize)
    }
}
