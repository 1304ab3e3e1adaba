//! Rates over time as tables: a row for each period or group, or two audits side by side.

use super::rates;
use super::sheet::{Cell, Sheet, Tone};
use crate::audit::{
    Digest, Direction, GroupKey, GroupMovement, GroupTrend, Headline, Measure, Period, Rate, Shift, Summary,
    Trend, Verdict,
};

/// How many periods a table of groups has room for.
const MOST_COLUMNS: usize = 6;

fn label(period: &Period) -> String {
    format!("{}{}", period.period, if period.partial { " (part)" } else { "" })
}

/// Without the empty periods before the first feature.
pub fn periods(trend: &Trend) -> Sheet {
    let shown = || trend.periods.iter().skip_while(|period| period.summary.features == 0);
    let rows: Vec<_> = shown().map(|period| (label(period), period.summary)).collect();
    let mut sheet = rates::sheet("period", trend.headline.measure, &rows);
    if let Some(target) = trend.headline.target {
        let met = |period: &Period| match trend.headline.short_by(&period.summary) {
            None => Cell::default(),
            Some(0) => Cell::toned("met", Tone::Good),
            Some(_) => Cell::toned("missed", Tone::Warning),
        };
        sheet.add_column(format!("target {target}%"), shown().map(met));
    }
    sheet
}

fn shift_cell(shift: Option<Shift>) -> Cell {
    let Some(shift) = shift else { return Cell::default() };
    match shift.direction {
        Direction::Up => Cell::toned(rates::shift(shift), Tone::Good),
        Direction::Down => Cell::toned(rates::shift(shift), Tone::Bad),
        Direction::WithinNoise => rates::shift(shift).into(),
    }
}

/// The latest periods, for each group that has a rate in one of them.
pub fn groups(trend: &Trend, key: GroupKey, groups: &[GroupTrend]) -> Sheet {
    let rated = trend.rated();
    let shown = &rated[rated.len().saturating_sub(MOST_COLUMNS)..];
    let labels = shown.iter().map(|at| label(&trend.periods[*at]));
    let mut sheet = Sheet::new([key.name().into()].into_iter().chain(labels).chain(["latest change".into()]));
    for group in groups {
        let own = || shown.iter().map(|at| trend.headline.measure.rate(&group.periods[*at].summary));
        if own().any(|rate| rate.whole > 0) {
            let cell = |rate: Rate| {
                rate.percent().map_or("-".into(), |percent| format!("{percent}% of {}", rate.whole))
            };
            let cells = own().map(cell).map(Cell::from);
            sheet.row([group.name.as_str().into()].into_iter().chain(cells).chain([shift_cell(group.shift)]));
        }
    }
    sheet
}

/// `Got worse, beyond the noise: billing, cart.`
pub fn fallen<'a>(key: GroupKey, shifts: impl Iterator<Item = (&'a str, Option<Shift>)>) -> String {
    let fell = shifts.filter(|(_, shift)| shift.is_some_and(|shift| shift.direction == Direction::Down));
    match fell.map(|(name, _)| name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => format!("No {} got worse beyond the noise.", key.name()),
        names => format!("Got worse, beyond the noise: {names}."),
    }
}

/// How the last period that has a rate differs from the one before it.
pub fn latest_shift(trend: &Trend) -> Vec<String> {
    let measure = trend.headline.measure;
    let Some(last) = trend.rated().last().map(|at| &trend.periods[*at]) else {
        return vec!["Nothing to judge in these periods.".into()];
    };
    let mut lines = Vec::new();
    if let Some(([before, _], movement)) = trend.latest().zip(trend.movement()) {
        let moved = |shift| {
            format!(
                "{} from {} to {}: {}.",
                rates::title(measure),
                label(&trend.periods[before]),
                label(last),
                rates::shift(shift)
            )
        };
        lines.extend(movement.shift.map(moved));
        lines.extend(rates::left_out(&movement));
        lines.extend(small_samples(measure, &movement.before, &movement.after));
    }
    lines.extend(
        rates::target(trend.headline, &last.summary)
            .map(|target| format!("Target in {}: {target}.", last.period)),
    );
    lines
}

fn small_samples(measure: Measure, before: &Summary, after: &Summary) -> Option<String> {
    let is_small = [before, after].iter().any(|side| measure.rate(side).is_small_sample());
    is_small.then(|| "With so small a sample, one feature moves a rate by more than 5 points.".into())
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

pub fn comparison(headline: Headline, before: &Digest, after: &Digest) -> Sheet {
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

pub fn compared_groups(
    key: GroupKey,
    measure: Measure,
    labels: [&str; 2],
    groups: &[GroupMovement],
) -> Sheet {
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
pub fn conclusions(headline: Headline, before: &Digest, after: &Digest) -> Vec<String> {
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
