//! Rates over time as tables: a row per period, or two audits side by side.

use super::rates;
use super::sheet::{Cell, Sheet};
use crate::audit::{Digest, Period, Rate, Shift, Summary, Verdict};

/// Without the empty periods before the first feature.
pub fn periods(periods: &[Period]) -> Sheet {
    let shown = periods.iter().skip_while(|period| period.summary.features == 0);
    rates::sheet("period", shown.map(|period| (period.period.as_str(), period.summary)))
}

/// How the last period that has a rate differs from the one before it.
pub fn latest_shift(periods: &[Period]) -> Vec<String> {
    let mut rated = periods.iter().rev().filter(|period| period.summary.test_first_rate().whole > 0);
    let Some(after) = rated.next() else { return vec!["Nothing to judge in these periods.".into()] };
    let Some(before) = rated.next() else { return Vec::new() };
    let shift = Shift::between(before.summary.test_first_rate(), after.summary.test_first_rate());
    let moved = shift.map(|shift| {
        format!("Test-first rate from {} to {}: {}.", before.period, after.period, rates::shift(shift))
    });
    moved.into_iter().chain(small_samples(&before.summary, &after.summary)).collect()
}

fn small_samples(before: &Summary, after: &Summary) -> Option<String> {
    let is_small = [before, after].iter().any(|side| side.test_first_rate().is_small_sample());
    is_small.then(|| "With so small a sample, one feature moves a rate by more than 5 points.".into())
}

fn both_rates(before: &Summary, after: &Summary) -> [(&'static str, Rate, Rate); 2] {
    [
        ("Test-first rate", before.test_first_rate(), after.test_first_rate()),
        ("Compliance rate", before.compliance_rate(), after.compliance_rate()),
    ]
}

pub fn comparison(before: &Digest, after: &Digest) -> Sheet {
    let mut sheet = Sheet::new(["", &before.window.label, &after.window.label]);
    let (before, after) = (before.summary, after.summary);
    for (name, old, new) in both_rates(&before, &after) {
        sheet.row([name.into(), rates::bar(old).into(), rates::bar(new).into()]);
    }
    let verdicts = Verdict::ALL.map(|verdict| (verdict.name(), before.count(verdict), after.count(verdict)));
    let totals =
        [("features", before.features, after.features), ("bypassed", before.bypassed, after.bypassed)];
    for (name, old, new) in verdicts.into_iter().chain(totals).filter(|(_, old, new)| *old.max(new) > 0) {
        sheet.row([name.into(), Cell::number(old), Cell::number(new)]);
    }
    sheet
}

/// How the rates moved, and what a reader must know before trusting that.
pub fn conclusions(before: &Digest, after: &Digest) -> Vec<String> {
    let moved = |(name, old, new)| Some(format!("{name}: {}.", rates::shift(Shift::between(old, new)?)));
    let mut lines: Vec<String> =
        both_rates(&before.summary, &after.summary).into_iter().filter_map(moved).collect();
    let differences =
        [("policy", before.policy != after.policy), ("their filters", before.filter != after.filter)];
    let unlike = differences.iter().filter(|(_, differs)| *differs);
    lines.extend(unlike.map(|(what, _)| format!("The two sides differ in {what}.")));
    lines.extend((before.paths_only || after.paths_only).then(|| super::audit::ROUGH.into()));
    lines.extend(small_samples(&before.summary, &after.summary));
    lines
}
