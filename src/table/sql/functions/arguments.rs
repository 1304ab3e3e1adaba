//! What a function of one row is given.

use std::ops::{Deref, RangeInclusive};

use anyhow::Result;
use polars::prelude::StringChunked;

use crate::table::sql::budget::CellBudget;
use crate::table::sql::cast;
use crate::table::sql::series::{Series, of};

/// Its names, separated by spaces; how many arguments it takes; and what it does.
pub type SqlFunction = (&'static str, RangeInclusive<usize>, fn(&Arguments) -> Result<Series>);

pub struct Arguments<'a> {
    pub values: &'a [Series],
    pub height: usize,
    pub budget: &'a CellBudget,
}

impl Deref for Arguments<'_> {
    type Target = [Series];

    fn deref(&self) -> &[Series] {
        self.values
    }
}

impl Arguments<'_> {
    /// An argument as text. One that was left out is `default` in every row.
    pub fn text_or(&self, at: usize, default: &str) -> Result<StringChunked> {
        match self.get(at) {
            Some(values) => cast::texts(values),
            None => cast::texts(&of(vec![default]).repeated(self.height)?),
        }
    }

    pub fn text(&self, at: usize) -> Result<StringChunked> {
        self.text_or(at, "")
    }

    /// Makes a text for each row, and stops as soon as they are too many bytes.
    pub fn write(&self, each: &dyn Fn(usize) -> Option<Result<String>>) -> Result<Series> {
        let (mut texts, mut bytes) = (Vec::with_capacity(self.height), 0);
        for row in 0..self.height {
            let text = each(row).transpose()?;
            bytes += text.as_ref().map_or(0, String::len);
            self.budget.check(bytes)?;
            texts.push(text);
        }
        Ok(of(texts))
    }
}
