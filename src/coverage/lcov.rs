//! Reads the `SF` and `DA` records of LCOV, and passes over the others, which differ between versions.

use anyhow::{Context, Result, ensure};

use super::{Entry, Lines, note};

pub fn read(text: &str) -> Result<Vec<Entry>> {
    let (mut entries, mut is_open): (Vec<Entry>, bool) = (Vec::new(), false);
    for (number, record) in (1..).zip(text.lines()) {
        let (key, value) = record.split_once(':').unwrap_or((record, ""));
        let is = |wanted: &str| key.trim().eq_ignore_ascii_case(wanted);
        if is("SF") {
            entries.push(Entry { paths: vec![value.trim().to_owned()], lines: Lines::default() });
            is_open = true;
        } else if is("DA") {
            let found = entries.last_mut().filter(|_| is_open).zip(line_and_count(value));
            let (entry, (line, count)) = found.with_context(|| {
                format!("line {number} is not `DA:line,count` after an `SF:` line; make the report again")
            })?;
            note(&mut entry.lines, line, count > 0.0);
        } else if is("end_of_record") {
            is_open = false;
        }
    }
    ensure!(!is_open, "it is cut off before its last `end_of_record`; make the report again");
    Ok(entries)
}

fn line_and_count(value: &str) -> Option<(u64, f64)> {
    let mut fields = value.split(',').map(str::trim);
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
}
