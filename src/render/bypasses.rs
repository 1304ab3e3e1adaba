//! The bypasses of some weeks, as a sentence and as rows.

use super::sheet::Sheet;
use super::text::count;
use crate::hook::bypasses::Bypasses;

pub fn summary(found: &Bypasses) -> String {
    let weeks: Vec<String> =
        found.weeks.iter().map(|week| format!("{} in {}", week.count, week.week)).collect();
    format!("Bypassed {}: {}.", count(found.bypasses.len(), "time"), weeks.join(", "))
}

pub fn sheet(found: &Bypasses) -> Sheet {
    let mut sheet = Sheet::new(["week", "kind", "where", "reason"]);
    for bypass in &found.bypasses {
        let place = bypass.commit.map(|commit| commit.short()).or(bypass.path.clone()).unwrap_or_default();
        sheet.row([
            bypass.week.as_str().into(),
            bypass.kind.into(),
            place.into(),
            bypass.reason.as_str().into(),
        ]);
    }
    sheet
}
