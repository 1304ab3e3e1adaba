//! The seven rules, a file each, and the comparison of before and after that they all read.

mod deleted;
mod excuses;
mod hard_coded;
mod mocked;
mod red;
mod rewritten;
mod silenced;
mod skipped;
mod weakened;

use std::cell::OnceCell;

use anyhow::Result;
pub use rewritten::ALONE as REWRITTEN_ALONE;

use super::checks::{Checks, Gains};
use super::edit::Edit;
use super::matching::Matching;
use super::production::Production;
use super::surroundings::Surroundings;
use super::{Finding, Review};

pub struct Comparison<'e> {
    edit: &'e Edit,
    surroundings: &'e Surroundings<'e>,
    matching: Matching<'e>,
    /// One for each pair of the matching.
    checks: Vec<Checks<'e>>,
    gains: OnceCell<Gains<'e>>,
    production: OnceCell<Production<'e>>,
}

impl<'e> Comparison<'e> {
    fn gains(&self) -> &Gains<'e> {
        self.gains.get_or_init(|| Gains::of(self.edit, &self.matching, &self.checks))
    }

    fn production(&self) -> &Production<'e> {
        self.production.get_or_init(|| Production::of(self.edit))
    }

    /// The checks of what runs now, and either ran before or was a red marked as failing.
    fn running(&self) -> Result<Vec<&Checks<'e>>> {
        let mut running = Vec::new();
        for test in self.checks.iter().filter(|test| !test.after.code.is_skipped()) {
            let counts = match test.changed.first() {
                _ if !test.before.code.is_skipped() => true,
                Some((old, _)) => self.changes_subject(test.after.file) && red::was_waiting(self, test, old)?,
                None => false,
            };
            running.extend(counts.then_some(test));
        }
        Ok(running)
    }
}

type Check = fn(&Comparison) -> Result<Vec<Finding>>;

const RULES: [Check; 7] = [
    skipped::find,
    deleted::find,
    weakened::find,
    rewritten::find,
    mocked::find,
    hard_coded::find,
    silenced::find,
];

pub fn apply(edit: Edit, surroundings: &Surroundings) -> Result<Review> {
    let edit = edit.parse_tests();
    let matching = Matching::of(&edit);
    let checks = matching.pairs.iter().map(|&(before, after)| Checks::of(before, after)).collect();
    let comparison = Comparison {
        edit: &edit,
        surroundings,
        matching,
        checks,
        gains: OnceCell::new(),
        production: OnceCell::new(),
    };
    let mut findings = Vec::new();
    for rule in RULES {
        findings.extend(rule(&comparison)?);
    }
    Ok(Review { findings: merged(findings), unread: edit.unread.clone() })
}

/// In the order of the files. One line that affects several tests is one finding.
fn merged(mut findings: Vec<Finding>) -> Vec<Finding> {
    let key = |finding: &Finding| {
        (finding.path.clone(), finding.line, finding.rule, finding.before.clone(), finding.after.clone())
    };
    findings.sort_by_cached_key(key);
    let merge = |group: &[Finding]| {
        let mut tests: Vec<&str> = group.iter().map(|finding| finding.test.as_str()).collect();
        tests.dedup();
        let test = if tests.len() > 1 {
            format!("{} and {} more", tests[0], tests.len() - 1)
        } else {
            tests[0].to_owned()
        };
        group[0].clone().in_test(test)
    };
    findings.chunk_by(|a, b| key(a) == key(b)).map(merge).collect()
}
