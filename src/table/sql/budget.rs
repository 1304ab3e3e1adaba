//! How much memory a query may take. Each step that can grow asks first.

use std::cell::Cell;

use anyhow::{Result, ensure};

use super::series::Series;

/// The most rows that a join may make, and the most items in a column of lists.
const MAX_ROWS: usize = 5_000_000;
/// What a query may keep, beyond a few copies of its tables.
const MAX_BYTES: usize = 512 << 20;
/// What one value takes by the time it is printed, without its text.
const VALUE_BYTES: usize = 64;

pub struct CellBudget {
    left: Cell<usize>,
}

impl Default for CellBudget {
    fn default() -> Self {
        Self { left: Cell::new(MAX_BYTES) }
    }
}

impl CellBudget {
    /// A large history must not use up the budget merely by being listed.
    pub fn make_room_for(&self, column: &Series) {
        self.left.set(self.left.get() + 4 * (column.height() * VALUE_BYTES + column.text_bytes()));
    }

    /// For what is dropped again after this step.
    pub fn check(&self, bytes: usize) -> Result<()> {
        ensure!(
            bytes <= self.left.get(),
            "the query would take more than {} MiB of memory; choose fewer rows or columns, or add a LIMIT",
            MAX_BYTES >> 20
        );
        Ok(())
    }

    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.check(bytes)?;
        self.left.set(self.left.get() - bytes);
        Ok(())
    }

    pub fn keep(&self, column: &Series) -> Result<()> {
        self.spend(column.height() * 16 + column.text_bytes())
    }

    pub fn check_printing(&self, values: usize) -> Result<()> {
        self.check(values.saturating_mul(VALUE_BYTES))
    }
}

pub fn check_rows(rows: usize) -> Result<()> {
    ensure!(
        rows <= MAX_ROWS,
        "the query would make {rows} rows along the way, and the limit is {MAX_ROWS}; join on equal columns \
         (ON c.feature = f.id), or narrow each side first in a WITH table"
    );
    Ok(())
}
