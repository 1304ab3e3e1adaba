//! Rates over time as tables: a row for each period or group.

use serde_json::{Value, json};

use super::sheet::{Cell, Prose, Sheet, Tone};
use super::{audit, rates};
use crate::audit::{
    Audit, Direction, GroupKey, GroupTrend, Measure, Period, Rate, SCHEMA, Shift, Summary, Trend,
};

/// How many periods a table of groups has room for.
const MOST_COLUMNS: usize = 6;

/// A trend's groups, if any were asked for.
pub type Grouped = Option<(GroupKey, Vec<GroupTrend>)>;

pub fn prose(audits: &[Audit], trend: &Trend, grouped: &Grouped) -> Prose {
    let (mut above, mut below) = (vec![audit::scope(audits)], latest_shift(trend));
    above.extend(audits[0].paths_only.then(|| audit::ROUGH.into()));
    above.extend(rates::shortfalls(audits));
    let sheet = match grouped {
        Some((key, all)) => {
            above.push(format!("{}, by {}", rates::title(trend.headline.measure), key.name()));
            below.insert(0, fallen(*key, all.iter().map(|it| (it.name.as_str(), it.shift))));
            groups(trend, *key, all)
        }
        None => periods(trend),
    };
    Prose { above, sheet, below }
}

pub fn json(audits: &[Audit], trend: &Trend, grouped: &Grouped) -> Value {
    let mut answer = json!({
        "schema": SCHEMA,
        "window": audits[0].window,
        "paths_only": audits[0].paths_only,
        "rate": trend.headline.measure,
        "target": trend.headline.target,
        "shift": trend.movement().and_then(|movement| movement.shift),
        "periods": trend.periods,
    });
    if let Some((_, groups)) = grouped {
        answer["groups"] = json!(groups);
    }
    answer
}

/// The counts, for a spreadsheet.
pub fn rows(trend: &Trend, grouped: &Grouped) -> Sheet {
    match grouped {
        Some((key, groups)) => {
            let rows = groups
                .iter()
                .flat_map(|group| group.periods.iter().map(|it| ([&*group.name, &*it.period], it.summary)));
            rates::counts_sheet([key.name(), "period"], rows)
        }
        None => rates::counts_sheet(["period"], trend.periods.iter().map(|it| ([&*it.period], it.summary))),
    }
}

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

pub(super) fn shift_cell(shift: Option<Shift>) -> Cell {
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

pub(super) fn small_samples(measure: Measure, before: &Summary, after: &Summary) -> Option<String> {
    let is_small = [before, after].iter().any(|side| measure.rate(side).is_small_sample());
    is_small.then(|| "With so small a sample, one feature moves a rate by more than 5 points.".into())
}
