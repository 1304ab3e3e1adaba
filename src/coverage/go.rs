//! Reads the profile of `go test -coverprofile`, whose blocks are `FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use super::entry::{CoveredFile, CoveredLine};

const LONGEST_BLOCK: u64 = 100_000;

pub fn read(text: &str) -> Result<Vec<CoveredFile>> {
    let mut entries: BTreeMap<&str, CoveredFile> = BTreeMap::new();
    // Profiles that were joined repeat their first line.
    let records =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, it)| !it.is_empty() && !it.starts_with("mode:"));
    for (number, record) in records {
        let (path, lines, statements, count) = block(record).with_context(|| {
            format!("line {number} is not a block of a Go profile; make the report again")
        })?;
        let entry = entries.entry(path).or_insert_with(|| CoveredFile::new(path));
        lines.filter(|_| statements > 0).for_each(|line| entry.lines.note(line, CoveredLine::new(count > 0)));
    }
    Ok(entries.into_values().collect())
}

fn block(record: &str) -> Option<(&str, RangeInclusive<u64>, u64, u64)> {
    let (path, numbers) = record.rsplit_once(':')?;
    let numbers: Vec<u64> =
        numbers.split(['.', ',', ' ']).map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let [first, _, last, _, statements, count] = numbers[..] else { return None };
    (last.checked_sub(first)? <= LONGEST_BLOCK).then_some((path, first..=last, statements, count))
}
