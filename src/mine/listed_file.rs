//! What is known of one file of a commit, for pairing tests with sources.

use crate::code::{FileName, FileSummary, Role};

pub struct ListedFile {
    pub path: String,
    pub role: Role,
    pub name: FileName,
    /// Empty unless the file is a source or a test, and was read.
    pub summary: FileSummary,
    pub edits: Vec<RecentEdit>,
}

/// A recent commit that edited a file.
#[derive(Clone, Copy)]
pub struct RecentEdit {
    /// Counted back from the listed commit.
    pub age: u32,
    /// How many other files of code it edited.
    pub others: usize,
}
