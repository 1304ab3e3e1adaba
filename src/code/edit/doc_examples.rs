//! Finds the examples in documentation comments.

use bstr::ByteSlice;

use crate::config::DocTests;

pub(super) fn examples<'a>(marks: &DocTests, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    text.lines().filter_map(|line| {
        let line = line.trim_ascii();
        marks.openings.iter().find_map(|opening| line.strip_prefix(opening.as_bytes()))
    })
}

/// Whether the new side of a hunk has more checks in its documentation than the old.
pub(super) fn gains_checks(marks: &DocTests, old: &[u8], new: &[u8]) -> bool {
    let is_check = |line: &&[u8]| line.contains_str(&marks.check) && line.contains(&b'(');
    let checks = |text| examples(marks, text).filter(is_check).count();
    new.contains_str(&marks.check) && checks(new) > checks(old)
}
