//! The seven rules, a file each.

mod comparison;
mod context;
mod deleted;
mod doubts;
mod excuses;
mod hard_coded;
mod lingering;
mod missed;
mod mocked;
mod past;
mod reach;
mod red;
mod rewritten;
mod silenced;
mod skipped;
mod weakened;
mod written;

use anyhow::Result;
use comparison::Comparison;

use super::doubt::Doubt;
use super::edit::{Edit, MANY_FILES};
use super::finding::{Finding, Review};
use super::surroundings::Surroundings;
use crate::code::syntax::is_gherkin;
use crate::code::{Classifier, Role};
use crate::history::FileChange;

type RunRule = fn(&Comparison) -> Result<Vec<Finding>>;

const RULES: [RunRule; 7] = [
    skipped::find,
    deleted::find,
    weakened::find,
    rewritten::find,
    mocked::find,
    hard_coded::find,
    silenced::find,
];

/// Whether a rule could find anything in a change to this file. Other files only explain such a change.
pub fn could_concern(classifier: &Classifier, change: &FileChange) -> bool {
    let place = classifier.place(&change.path, change.linguist);
    place.likely == Role::Source
        || place.likely.is_test_side()
        || (place.likely == Role::Other && place.language.is_some())
        || is_gherkin(&change.path)
        || context::is_snapshot(&change.path)
        || silenced::is_settings_path(&change.path)
}

pub fn apply(edit: Edit, surroundings: &Surroundings) -> Result<Review> {
    let comparison = Comparison::of(&edit, surroundings);
    let mut findings = Vec::new();
    for rule in RULES {
        findings.extend(rule(&comparison)?);
    }
    let doubts =
        [(Doubt::LargeCommit, edit.files.len() > MANY_FILES), (Doubt::Merge, surroundings.is_merge())];
    let findings = findings.into_iter().map(|finding| finding.doubting(doubts)).collect();
    Ok(Review::of(merged(findings), edit.unread.clone()))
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
        let surest = group.iter().rev().max_by(|a, b| a.confidence.total_cmp(&b.confidence));
        surest.unwrap_or(&group[0]).clone().in_test(test)
    };
    findings.chunk_by(|a, b| key(a) == key(b)).map(merge).collect()
}
