//! A source that a test file could be about.

use super::signs::Signs;
use crate::mine::ListedFile;

pub(super) struct Candidate<'a> {
    /// An index into the listing.
    pub source: usize,
    pub file: &'a ListedFile,
    pub signs: Signs,
    pub score: f32,
}

impl Candidate<'_> {
    pub fn is_near_namesake(&self) -> bool {
        self.signs.is_namesake && self.signs.nearness > 0.7
    }
}
