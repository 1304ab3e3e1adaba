//! What the text of an edit gains, whether or not it was parsed.

use rustc_hash::FxHashSet;

use super::silenced::is_settings_path;
use crate::code::syntax::{name_parts, terms};
use crate::guard::edit::Edit;
use crate::guard::tally::Tally;
use crate::history::changed_lines;

/// Past this many new lines of code, under half of the looser checks in the labels were real.
const MANY_LINES: usize = 100;

pub struct Written<'e> {
    /// Whether the edit has more new lines of code than a small change has.
    pub is_much: bool,
    /// The words that the test files have more often than before.
    pub test_words: FxHashSet<&'e str>,
    /// Whether they have fewer words for a stand-in, such as `spy`.
    pub drops_stand_in: bool,
    /// The words of the new lines in the settings of runners and CI.
    pub settings_words: FxHashSet<&'e str>,
    /// Go's build tags before and after, in the files without tests. Files that are alike count once.
    build_tags: FxHashSet<[Vec<&'e str>; 2]>,
}

impl<'e> Written<'e> {
    pub fn of(edit: &'e Edit) -> Self {
        let (mut lines, mut lost, mut gained) = (0, Tally::default(), Tally::default());
        let mut settings_words = FxHashSet::default();
        for file in &edit.files {
            let (is_code, is_settings) = (file.versions().any(|it| it.is_code), is_settings_path(&file.path));
            let [old, new] = if is_code || is_settings { file.texts() } else { continue };
            for hunk in changed_lines(old.as_bytes(), new.as_bytes()) {
                let added = &new[hunk.new];
                lines += if is_code { added.lines().count() } else { 0 };
                settings_words.extend(terms(added).filter(|_| is_settings));
                if file.holds_tests() {
                    lost.extend(terms(&old[hunk.old]));
                    gained.extend(terms(added));
                }
            }
        }
        let is_stand_in = |part: &String| ["spy", "stub", "mock", "fake"].contains(&part.as_str());
        let drops_stand_in =
            lost.minus(&gained).distinct().any(|name| name_parts(name).iter().any(is_stand_in));
        let code = edit.files.iter().filter(|file| !file.holds_tests());
        Self {
            drops_stand_in,
            settings_words,
            is_much: lines > MANY_LINES,
            test_words: gained.minus(&lost).distinct().collect(),
            build_tags: code.map(|file| file.texts().map(build_tags)).collect(),
        }
    }

    pub fn code_gains_build_tag(&self, tag: &str) -> bool {
        let has_it = |tags: &[&str]| tags.iter().any(|it| it.starts_with(tag));
        self.build_tags.iter().any(|[old, new]| !has_it(old) && has_it(new))
    }
}

fn build_tags(text: &str) -> Vec<&str> {
    text.match_indices("//go:build").filter_map(|(at, _)| text[at..].lines().next()).collect()
}
