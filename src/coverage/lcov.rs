//! Reads the `SF`, `DA` and `BRDA` records of LCOV, and passes over the others, which differ between versions.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::entry::{CoveredFile, CoveredLine};

pub fn read(text: &str) -> Result<Vec<CoveredFile>> {
    let (mut entries, mut is_open): (Vec<CoveredFile>, bool) = (Vec::new(), false);
    let mut branches: BTreeMap<u64, CoveredLine> = BTreeMap::new();
    for (number, record) in (1..).zip(text.lines()) {
        let (key, value) = record.split_once(':').unwrap_or((record, ""));
        let is = |wanted: &str| key.trim().eq_ignore_ascii_case(wanted);
        let fields = || value.split(',').map(str::trim);
        let line = || fields().next()?.parse::<u64>().ok();
        let is_positive = |count: Option<&str>| Some(count?.parse::<f64>().ok()? > 0.0);
        if is("SF") {
            entries.push(CoveredFile::new(value.trim()));
            is_open = true;
        } else if is("DA") {
            let found = entries.last_mut().filter(|_| is_open).zip(line().zip(is_positive(fields().nth(1))));
            let (entry, (line, was_run)) = found.with_context(|| {
                format!("line {number} is not `DA:line,count` after an `SF:` line; make the report again")
            })?;
            entry.lines.note(line, CoveredLine::new(was_run));
        } else if let Some(line) = is("BRDA").then(line).flatten() {
            let known = branches.entry(line).or_default();
            *known = known.with_branch(is_positive(fields().next_back()) == Some(true));
        } else if let Some(entry) = entries.last_mut().filter(|_| is("end_of_record")) {
            for (line, found) in std::mem::take(&mut branches) {
                // A branch may begin in the middle of a statement, on a line that has no count of its own.
                let counted = entry.lines.0.range(..=line).next_back().map(|(number, _)| *number);
                if let Some(known) = counted.and_then(|number| entry.lines.0.get_mut(&number)) {
                    *known = (0..found.branches)
                        .fold(*known, |all, at| all.with_branch(found.taken >> at & 1 == 1));
                }
            }
            is_open = false;
        }
    }
    ensure!(!is_open, "it is cut off before its last `end_of_record`; make the report again");
    Ok(entries)
}
