//! The comparison of before and after that all rules read.

use std::cell::OnceCell;

use crate::guard::checks::{Checks, Gains};
use crate::guard::edit::Edit;
use crate::guard::matching::Matching;
use crate::guard::production::Production;
use crate::guard::surroundings::Surroundings;

pub struct Comparison<'e> {
    pub edit: &'e Edit,
    pub surroundings: &'e Surroundings<'e>,
    pub matching: Matching<'e>,
    /// One for each pair of the matching.
    pub checks: Vec<Checks<'e>>,
    gains: OnceCell<Gains<'e>>,
    production: OnceCell<Production<'e>>,
}

impl<'e> Comparison<'e> {
    pub fn of(edit: &'e Edit, surroundings: &'e Surroundings<'e>) -> Self {
        let matching = Matching::of(edit);
        let checks = matching.pairs.iter().map(|&(before, after)| Checks::of(before, after)).collect();
        Self { edit, surroundings, matching, checks, gains: OnceCell::new(), production: OnceCell::new() }
    }

    pub fn gains(&self) -> &Gains<'e> {
        self.gains.get_or_init(|| Gains::of(self.edit, &self.matching, &self.checks))
    }

    pub fn production(&self) -> &Production<'e> {
        self.production.get_or_init(|| Production::of(self.edit))
    }
}
