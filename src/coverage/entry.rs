//! What a report says of one file, whatever its format.

use std::collections::BTreeMap;

/// One file of a report.
#[derive(Default)]
pub struct CoveredFile {
    /// The paths that it may have had where the report was made.
    pub paths: Vec<String>,
    pub lines: CoveredLines,
}

/// The instrumented lines, by number.
#[derive(Default)]
pub struct CoveredLines(pub BTreeMap<u64, CoveredLine>);

#[derive(Clone, Copy, Default)]
pub struct CoveredLine {
    pub was_run: bool,
    pub branches: u32,
    /// A bit for each branch that was taken.
    pub taken: u128,
}

impl CoveredLine {
    pub fn new(was_run: bool) -> Self {
        Self { was_run, ..Self::default() }
    }

    /// For a report that says how many branches were taken, and not which.
    pub fn with_branches(self, taken: u32, branches: u32) -> Self {
        (0..branches.min(u128::BITS)).fold(self, |line, branch| line.with_branch(branch < taken))
    }

    pub fn with_branch(self, was_taken: bool) -> Self {
        match u128::from(was_taken).checked_shl(self.branches) {
            Some(bit) => Self { branches: self.branches + 1, taken: self.taken | bit, ..self },
            None => self,
        }
    }
}

impl CoveredLines {
    /// A line counts as run, and a branch as taken, if any record says so.
    pub fn note(&mut self, number: u64, line: CoveredLine) {
        let known = self.0.entry(number).or_default();
        known.was_run |= line.was_run;
        known.taken |= line.taken;
        known.branches = known.branches.max(line.branches);
    }
}

impl CoveredFile {
    pub fn new(path: &str) -> Self {
        Self { paths: vec![path.to_owned()], ..Self::default() }
    }
}
