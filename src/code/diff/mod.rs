//! The syntax diff: what kinds of edit turn one version of a file's code into the other.
//!
//! `excerpt` cuts out the changed definitions, `parse` reads them into trees that look alike in every
//! language, `inline` sees through extractions and renames, `compare` aligns the trees, and `classify`
//! names each difference.

mod canonical;
mod classify;
mod compare;
mod excerpt;
mod inline;
mod node;
mod parse;
mod shapes;
mod sorts;

pub use classify::RestOfCommit;
pub use excerpt::FileVersion;

use self::classify::DiffClassifier;
use self::compare::SyntaxComparison;
use self::parse::{Spellings, parse};
use crate::code::lex::Dialect;
use crate::history::Hunk;
use crate::model::Behaviour;

/// The kinds of edit, which are none if the two trees are equal.
///
/// None if there is no grammar, or the changed definitions are over `max_bytes` or nest too deeply.
pub fn edits(
    dialect: &Dialect,
    [old, new]: [&FileVersion; 2],
    hunks: &[Hunk],
    commit: &dyn RestOfCommit,
    max_bytes: usize,
) -> Option<Vec<Behaviour>> {
    dialect.grammar.as_ref().and(hunks.first())?;
    let texts = excerpt::excerpts(dialect, old, new, hunks);
    if texts[0].len() + texts[1].len() > max_bytes {
        return None;
    }
    let mut spellings = Spellings::default();
    let (old, new) = (parse(dialect, &texts[0], &mut spellings)?, parse(dialect, &texts[1], &mut spellings)?);
    let has_errors = old.has_errors || new.has_errors;
    if old.tree == new.tree {
        // What the grammar could not read may hide a difference.
        return Some(has_errors.then_some(Behaviour::Misread).into_iter().collect());
    }
    let (old, new) = inline::see_through(old.tree, new.tree);
    let classifier = DiffClassifier::new(&old, &new, &spellings, commit);
    let found = SyntaxComparison::of(dialect.language, &old, &new).found;
    let mut edits: Vec<_> =
        found.iter().map(|(difference, setting)| classifier.edit(difference, setting)).collect();
    edits.extend(edits.is_empty().then_some(Behaviour::Restructured));
    edits.extend(has_errors.then_some(Behaviour::Misread));
    Some(edits)
}
