//! Summaries side by side: a row of counts, rates and a bar for each period or group.

use serde_json::{Value, json};

use super::sheet::{Cell, Sheet};
use crate::audit::{Direction, Rate, Shift, Summary, Verdict};

const BAR_CELLS: usize = 10;

/// `████░░░░░░ 40% (4 of 10)`. The bar is full or empty only when the rate is.
pub fn bar(rate: Rate) -> String {
    let Some(percent) = rate.percent() else { return "-".into() };
    let full =
        ((percent * BAR_CELLS + 50) / 100).clamp(percent.min(1), BAR_CELLS - usize::from(percent < 100));
    let (full, empty) = ("█".repeat(full), "░".repeat(BAR_CELLS - full));
    format!("{full}{empty} {percent:>3}% ({} of {})", rate.part, rate.whole)
}

/// `up 50 points`, or `+3 points, within the noise`.
pub fn shift(shift: Shift) -> String {
    let points = super::text::count(shift.points.unsigned_abs() as usize, "point");
    match (shift.direction, shift.points) {
        (_, 0) => "no change".into(),
        (Direction::Up, _) => format!("up {points}"),
        (Direction::Down, _) => format!("down {points}"),
        (Direction::WithinNoise, 1..) => format!("+{points}, within the noise"),
        (Direction::WithinNoise, _) => format!("−{points}, within the noise"),
    }
}

/// For reading. A verdict that no row has gets no column.
pub fn sheet<'a>(title: &str, rows: impl Iterator<Item = (&'a str, Summary)> + Clone) -> Sheet {
    let total: Summary = rows.clone().map(|(_, summary)| summary).sum();
    let verdicts: Vec<Verdict> =
        Verdict::ALL.into_iter().filter(|verdict| total.count(*verdict) > 0).collect();
    let names =
        verdicts.iter().map(|verdict| verdict.name().trim_start_matches("test-").trim_end_matches("-commit"));
    let header = [title, "test-first rate", "compliance"].into_iter().chain(names);
    let mut sheet =
        Sheet::new(header.chain((total.bypassed > 0).then_some("bypassed"))).unbroken(&[1, 2]).essential(3);
    for (name, summary) in rows {
        let compliance = summary.compliance_rate();
        let compliance = if compliance.whole == 0 { "-".into() } else { compliance.to_string() };
        let counts = verdicts.iter().map(|verdict| summary.count(*verdict));
        let counts = counts.chain((total.bypassed > 0).then_some(summary.bypassed)).map(Cell::number);
        sheet.row(
            [name.into(), bar(summary.test_first_rate()).into(), compliance.into()].into_iter().chain(counts),
        );
    }
    sheet
}

/// For programs: every count, under the keys of the JSON.
pub fn counts_sheet<'a>(title: &str, rows: impl Iterator<Item = (&'a str, Summary)>) -> Sheet {
    let fields = |summary: Summary| match json!(summary) {
        Value::Object(fields) => fields,
        _ => unreachable!("a struct is written as an object"),
    };
    let keys = fields(Summary::default());
    let mut sheet = Sheet::new([title].into_iter().chain(keys.keys().map(String::as_str)));
    for (name, summary) in rows {
        sheet.row([name.into()].into_iter().chain(fields(summary).values().map(Cell::number)));
    }
    sheet
}
