//! Two audits side by side.

use serde_json::{Value, json};

use super::rates;
use super::sheet::{Cell, Prose, Sheet};
use super::trend::{fallen, shift_cell, small_samples};
use crate::audit::{Digest, GroupKey, GroupMovement, Headline, Measure, SCHEMA, Verdict};

pub struct SideBySide<'a> {
    before: &'a Digest,
    after: &'a Digest,
    headline: Headline,
    groups: Option<(GroupKey, Vec<GroupMovement>)>,
}

impl<'a> SideBySide<'a> {
    pub fn new(
        before: &'a Digest,
        after: &'a Digest,
        rate: Option<Measure>,
        group: Option<GroupKey>,
    ) -> Self {
        let headline = after.headline(rate);
        let groups = group.map(|key| (key, after.since(before).by_group(key, headline.measure)));
        Self { before, after, headline, groups }
    }

    fn labels(&self) -> [&'a str; 2] {
        [self.before, self.after].map(|side| side.window.label.as_str())
    }

    /// `caveats` say what the later side misses of its period.
    pub fn prose(&self, caveats: &[String]) -> Prose {
        let Self { before, after, headline, .. } = *self;
        let filter = after.filter.iter().filter(|_| before.filter == after.filter);
        let mut above: Vec<String> = filter.map(|filter| format!("Only {filter}")).collect();
        let mut below = conclusions(headline, before, after);
        below.extend(caveats.iter().map(|caveat| format!("{}: {caveat}", after.window.label)));
        let sheet = match &self.groups {
            Some((key, groups)) => {
                above.insert(0, format!("{}, by {}", rates::title(headline.measure), key.name()));
                below.insert(0, fallen(*key, groups.iter().map(|it| (it.name.as_str(), it.movement.shift))));
                compared_groups(*key, headline.measure, self.labels(), groups)
            }
            None => comparison(headline, before, after),
        };
        Prose { above, sheet, below }
    }

    pub fn json(&self) -> Value {
        let Self { before, after, headline, .. } = *self;
        let shift = |measure| after.movement_since(before, measure).shift;
        let mut answer = json!({
            "schema": SCHEMA,
            "periods": self.labels(),
            "paths_only": before.paths_only || after.paths_only,
            "rate": headline.measure,
            "before": before.summary,
            "after": after.summary,
            "shift": shift(headline.measure),
            "test_first_shift": shift(Measure::TestFirst),
            "compliance_shift": shift(Measure::Compliance),
        });
        if let Some((_, groups)) = &self.groups {
            answer["groups"] = json!(groups);
        }
        answer
    }

    /// The counts, for a spreadsheet.
    pub fn rows(&self) -> Sheet {
        let [before, after] = self.labels();
        match &self.groups {
            Some((key, groups)) => {
                let rows = groups.iter().flat_map(|it| {
                    [([&*it.name, before], it.movement.before), ([&*it.name, after], it.movement.after)]
                });
                rates::counts_sheet([key.name(), "period"], rows)
            }
            None => {
                let rows = [([before], self.before.summary), ([after], self.after.summary)];
                rates::counts_sheet(["period"], rows.into_iter())
            }
        }
    }
}

/// The rate that leads, and those that say something else.
fn measures(headline: Headline, before: &Digest, after: &Digest) -> Vec<Measure> {
    let mut shown = vec![headline.measure];
    for next in rates::companion(headline.measure).into_iter().chain([Measure::Compliance]) {
        let repeats = |known: &Measure| {
            [before, after].iter().all(|side| known.rate(&side.summary) == next.rate(&side.summary))
        };
        shown.extend((!shown.iter().any(repeats)).then_some(next));
    }
    shown
}

fn comparison(headline: Headline, before: &Digest, after: &Digest) -> Sheet {
    let mut sheet = Sheet::new(["", &before.window.label, &after.window.label]);
    for measure in measures(headline, before, after) {
        let [old, new] = [before, after].map(|side| rates::bar(measure.rate(&side.summary)).into());
        sheet.row([rates::title(measure).into(), old, new]);
    }
    let (before, after) = (before.summary, after.summary);
    let verdicts = Verdict::ALL.map(|verdict| (verdict.name(), before.count(verdict), after.count(verdict)));
    let totals =
        [("features", before.features, after.features), ("bypassed", before.bypassed, after.bypassed)];
    for (name, old, new) in verdicts.into_iter().chain(totals).filter(|(_, old, new)| *old.max(new) > 0) {
        sheet.row([name.into(), Cell::number(old), Cell::number(new)]);
    }
    sheet
}

fn compared_groups(key: GroupKey, measure: Measure, labels: [&str; 2], groups: &[GroupMovement]) -> Sheet {
    let mut sheet = Sheet::new([key.name(), labels[0], labels[1], "change"]).unbroken(&[1, 2]);
    for GroupMovement { name, movement, .. } in groups {
        let sides = [movement.before, movement.after].map(|side| measure.rate(&side));
        if sides.iter().any(|rate| rate.whole > 0) {
            let [old, new] = sides.map(|rate| rates::figure(rate).into());
            sheet.row([name.into(), old, new, shift_cell(movement.shift)]);
        }
    }
    sheet
}

/// How the rates moved, and what a reader must know before trusting that.
fn conclusions(headline: Headline, before: &Digest, after: &Digest) -> Vec<String> {
    let moved = |measure| {
        Some(format!(
            "{}: {}.",
            rates::title(measure),
            rates::shift(after.movement_since(before, measure).shift?)
        ))
    };
    let mut lines: Vec<String> = measures(headline, before, after).into_iter().filter_map(moved).collect();
    lines.extend(rates::left_out(&after.movement_since(before, headline.measure)));
    lines.extend(
        rates::target(headline, &after.summary)
            .map(|target| format!("Target in {}: {target}.", after.window.label)),
    );
    let differences =
        [("policy", before.policy != after.policy), ("their filters", before.filter != after.filter)];
    let unlike = differences.iter().filter(|(_, differs)| *differs);
    lines.extend(unlike.map(|(what, _)| format!("The two sides differ in {what}.")));
    lines.extend((before.paths_only || after.paths_only).then(|| super::audit::ROUGH.into()));
    lines.extend(small_samples(headline.measure, &before.summary, &after.summary));
    lines
}
