//! What the text of an edit gains, whether or not it was parsed.

use rustc_hash::FxHashSet;

use crate::code::syntax::terms;
use crate::guard::edit::{Edit, File};
use crate::guard::tally::Tally;
use crate::history::changed_lines;

/// Past this many new lines of code, under half of the looser checks in the labels were real.
const MANY_LINES: usize = 100;

pub struct Written<'e> {
    /// Whether the edit has more new lines of code than a small change has.
    pub is_much: bool,
    /// The words that the test files have more often than before.
    pub test_words: FxHashSet<&'e str>,
}

impl<'e> Written<'e> {
    pub fn of(edit: &'e Edit) -> Self {
        let (mut lines, mut lost, mut gained) = (0, Tally::default(), Tally::default());
        let is_code = |file: &&File| file.versions().any(|version| version.is_code);
        for file in edit.files.iter().filter(is_code) {
            let [old, new] = file.texts();
            for hunk in changed_lines(old.as_bytes(), new.as_bytes()) {
                lines += new[hunk.new.clone()].lines().count();
                if file.holds_tests() {
                    lost.extend(terms(&old[hunk.old]));
                    gained.extend(terms(&new[hunk.new]));
                }
            }
        }
        Self { is_much: lines > MANY_LINES, test_words: gained.minus(&lost).distinct().collect() }
    }
}
