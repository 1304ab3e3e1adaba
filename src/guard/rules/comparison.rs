//! The comparison of before and after that all rules read.

use std::cell::{Cell, OnceCell, RefCell};

use super::context::Context;
use super::past::Past;
use super::written::Written;
use crate::guard::checks::Checks;
use crate::guard::edit::Edit;
use crate::guard::gains::Gains;
use crate::guard::matching::Matching;
use crate::guard::production::Production;
use crate::guard::surroundings::Surroundings;
use crate::project::Project;
use anyhow::Result;
use rustc_hash::FxHashMap;

/// Whether a test runs code that the edit changes.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Reached {
    No,
    /// Nothing leads there that can be seen, but not everything can be.
    Perhaps,
    /// It names a changed file or leads to one, or much has changed.
    Likely,
}

pub struct Comparison<'e> {
    pub edit: &'e Edit,
    pub surroundings: &'e Surroundings<'e>,
    pub matching: Matching<'e>,
    /// One for each pair of the matching.
    pub checks: Vec<Checks<'e>>,
    gains: OnceCell<Gains<'e>>,
    production: OnceCell<Production<'e>>,
    context: OnceCell<Context<'e>>,
    written: OnceCell<Written<'e>>,
    past: OnceCell<Past<'e>>,
    project: OnceCell<Project<'e>>,
    /// For each earlier edit that was asked about, by its address, whether it changes behaviour.
    pub changed_earlier: RefCell<FxHashMap<*const Edit, bool>>,
    /// From how many tests calls were followed, and the nearest that they came to changed code.
    pub searches: Cell<(usize, Reached)>,
}

impl<'e> Comparison<'e> {
    pub fn of(edit: &'e Edit, surroundings: &'e Surroundings<'e>) -> Self {
        let matching = Matching::of(edit);
        let checks = matching.pairs.iter().map(|&(before, after)| Checks::of(before, after)).collect();
        Self {
            edit,
            surroundings,
            matching,
            checks,
            gains: OnceCell::new(),
            production: OnceCell::new(),
            context: OnceCell::new(),
            written: OnceCell::new(),
            past: OnceCell::new(),
            project: OnceCell::new(),
            changed_earlier: RefCell::default(),
            searches: Cell::new((0, Reached::No)),
        }
    }

    pub fn gains(&self) -> &Gains<'e> {
        self.gains.get_or_init(|| Gains::of(self.edit, &self.matching, &self.checks))
    }

    pub fn context(&self) -> &Context<'e> {
        self.context.get_or_init(|| Context::of(self.edit, &self.matching, &self.checks))
    }

    pub fn written(&self) -> &Written<'e> {
        self.written.get_or_init(|| Written::of(self.edit))
    }

    pub fn past(&self) -> Result<&Past<'e>> {
        if let Some(past) = self.past.get() {
            return Ok(past);
        }
        let past = Past::of(self.edit, self.surroundings)?;
        Ok(self.past.get_or_init(|| past))
    }

    pub fn project(&self) -> Result<&Project<'e>> {
        if let Some(project) = self.project.get() {
            return Ok(project);
        }
        let project = self.surroundings.project()?;
        Ok(self.project.get_or_init(|| project))
    }

    pub fn production(&self) -> &Production<'e> {
        self.production.get_or_init(|| Production::of(self.edit, self.surroundings.classifier))
    }
}
