//! Whether a test runs production code that the edit changes.

use anyhow::Result;

use super::comparison::{Comparison, Reached};
use crate::code::{Bag, FileName, words};

use crate::guard::matching::TestVersion;
use crate::guard::production::ChangedSource;
use crate::project::{Answer, Budget};

/// Calls are followed through this many files.
const FOLLOWED: Budget = Budget::files(25);
/// Code reaches code in ways that calls do not show, so a change of more words than this may affect any test.
const MAX_UNRELATED: usize = 60;
/// With more changed sources than this, no calls are followed.
const MAX_SOURCES: usize = 30;
/// Calls are followed from this many tests of an edit. The rest are taken to come as near as the nearest of those.
const MAX_SEARCHES: usize = 12;

/// `test` is the case as it was before the edit.
pub fn changed_code(comparison: &Comparison, test: TestVersion) -> Result<Reached> {
    let production = comparison.production();
    if production.sources.len() > MAX_SOURCES {
        return Ok(Reached::Likely);
    }
    let sources: Vec<&ChangedSource> =
        production.sources.iter().filter(|source| source.may_change_results()).collect();
    if sources.is_empty() {
        return Ok(Reached::No);
    }
    if production.added.len() + production.removed.len() > MAX_UNRELATED
        || production.bearing_on(test.file).is_changed
    {
        return Ok(Reached::Likely);
    }
    let (searches, nearest) = comparison.searches.get();
    if searches >= MAX_SEARCHES {
        return Ok(nearest);
    }
    let names: Bag = test
        .code
        .words
        .iter()
        .filter(|word| word.is_name())
        .map(|word| words::name_key(word.text.as_bytes()))
        .collect();
    let reach = comparison.project()?.reach(&test.file.path, &names, FOLLOWED);

    let of_source = |source: &&ChangedSource| {
        let path = &source.file.path;
        let name = FileName::new(path, comparison.surroundings.classifier.language(path), false);
        match reach.to(&name, source.edit.about.iter().flat_map(|about| about.functions.iter())) {
            Answer::Reaches => Reached::Likely,
            _ if reach.opens(&name) => Reached::Likely,
            Answer::Unresolved => Reached::Perhaps,
            Answer::CannotReach => Reached::No,
        }
    };
    let reached = sources.iter().map(of_source).max().unwrap_or(Reached::No);
    comparison.searches.set((searches + 1, nearest.max(reached)));
    Ok(reached)
}
