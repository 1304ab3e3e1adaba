//! Rates in words, and side by side in a table. The terminal, the page and the badge share these.

use serde_json::{Value, json};

use super::sheet::{Cell, Sheet};
use super::text::count;
use crate::audit::{Audit, Direction, Headline, Measure, Movement, Rate, Shift, Shortfall, Summary, Verdict};

const BAR_CELLS: usize = 10;

/// A rate's name, as it starts a line.
pub fn title(measure: Measure) -> &'static str {
    match measure {
        Measure::WithTests => "Shipped with tests",
        Measure::TestFirst => "Test-first rate",
        Measure::Compliance => "Compliance rate",
        Measure::Proven => "Proven by a test",
    }
}

/// The rate to show beside the one that leads. Beside "with tests" there is none: a test-first rate
/// would count each commit that holds both test and code against the team.
pub fn companion(measure: Measure) -> Option<Measure> {
    (measure != Measure::WithTests).then_some(Measure::WithTests)
}

/// `████░░░░░░ 40% (4 of 10)`. The bar is full or empty only when the rate is.
pub fn bar(rate: Rate) -> String {
    let Some(percent) = rate.percent() else { return "-".into() };
    let full =
        ((percent * BAR_CELLS + 50) / 100).clamp(percent.min(1), BAR_CELLS - usize::from(percent < 100));
    let (full, empty) = ("█".repeat(full), "░".repeat(BAR_CELLS - full));
    format!("{full}{empty} {percent:>3}% ({} of {})", rate.part, rate.whole)
}

/// `40% (4 of 10)`, or a dash.
pub fn figure(rate: Rate) -> String {
    if rate.whole == 0 { "-".into() } else { rate.to_string() }
}

/// `up 50 points`, or `+3 points, within the noise`.
pub fn shift(shift: Shift) -> String {
    let points = count(shift.points.unsigned_abs() as usize, "point");
    match (shift.direction, shift.points) {
        (_, 0) => "no change".into(),
        (Direction::Up, _) => format!("up {points}"),
        (Direction::Down, _) => format!("down {points}"),
        (Direction::WithinNoise, 1..) => format!("+{points}, within the noise"),
        (Direction::WithinNoise, _) => format!("−{points}, within the noise"),
    }
}

/// How two kinds of work differ in one period.
pub fn difference(shift: Shift, one: &str, other: &str) -> String {
    let points = count(shift.points.unsigned_abs() as usize, "point");
    let side = if shift.points > 0 { "above" } else { "below" };
    match (shift.direction, shift.points) {
        (_, 0) => format!("{one} has the same rate as {other}."),
        (Direction::WithinNoise, _) => {
            format!("{one} is {points} {side} {other}, which is within the noise.")
        }
        _ => format!("{one} is {points} {side} {other}, which is more than noise."),
    }
}

/// Names the repositories that a change of rate leaves out.
pub fn left_out(movement: &Movement) -> Option<String> {
    let has = if movement.left_out.len() == 1 { "has" } else { "have" };
    let names = Some(movement.left_out.join(", ")).filter(|names| !names.is_empty())?;
    Some(format!("The change leaves out {names}, which {has} a rate in only one of the two periods."))
}

/// `78% to 91%`.
pub fn span([low, high]: [Rate; 2]) -> String {
    format!("{}% to {}%", low.percent().unwrap_or(0), high.percent().unwrap_or(0))
}

/// `80%, met`, or `80%, missed by 2 features`.
pub fn target(headline: Headline, summary: &Summary) -> Option<String> {
    Some(match (headline.target?, headline.short_by(summary)?) {
        (target, 0) => format!("{target}%, met"),
        (target, short) => format!("{target}%, missed by {}", count(short, "feature")),
    })
}

/// `Order shows for 9 of 27 tested features: 4 first, 5 after.`
pub fn order(summary: &Summary) -> Option<String> {
    let Rate { part: shown, whole: tested } = Some(summary.order_shown()).filter(|rate| rate.whole > 0)?;
    let witnessed = if summary.witnessed > 0 {
        format!(" ({} witnessed by a hook)", summary.witnessed)
    } else {
        String::new()
    };
    let split = match shown {
        0 => String::new(),
        _ => format!(": {} first{witnessed}, {} after", summary.test_first_rate().part, summary.test_after),
    };
    Some(format!("Order shows for {shown} of {}{split}.", count(tested, "tested feature")))
}

/// What a reader must know about the time that the audits cover.
pub fn shortfalls(audits: &[Audit]) -> Vec<String> {
    let Some(freshest) = audits.iter().max_by_key(|audit| audit.newest) else { return Vec::new() };
    let day = |audit: &Audit| audit.window.day(audit.newest);
    let newest = day(freshest);
    let mut lines = Vec::from_iter(freshest.shortfall().map(|shortfall| match shortfall {
        Shortfall::Unfinished => format!("This is only a part of the period, which is not over. The newest commit is from {newest}."),
        Shortfall::EndsEarly => {
            format!("This is only a part of the period: the newest commit is from {newest}. If the clone is stale, pull and run again.")
        }
        Shortfall::Stale => format!("The newest commit is from {newest}, over 30 days ago. If the clone is stale, pull and run again."),
    }));
    let lags =
        |audit: &&Audit| audit.shortfall().is_some() && (freshest.newest - audit.newest).num_days() > 14;
    let lagging: Vec<String> =
        audits.iter().filter(lags).map(|audit| format!("{} ({})", audit.repository, day(audit))).collect();
    lines.extend(
        (!lagging.is_empty())
            .then(|| format!("These clones end much earlier, and may be stale: {}.", lagging.join(", "))),
    );
    lines
}

/// For reading. A verdict that no row has gets no column.
pub fn sheet(name: &str, measure: Measure, rows: &[(String, Summary)]) -> Sheet {
    let total: Summary = rows.iter().map(|(_, summary)| *summary).sum();
    let verdicts: Vec<Verdict> =
        Verdict::ALL.into_iter().filter(|verdict| total.count(*verdict) > 0).collect();
    let names =
        verdicts.iter().map(|verdict| verdict.name().trim_start_matches("test-").trim_end_matches("-commit"));
    let differs = measure.rate(&total) != total.compliance_rate();
    let second = differs.then_some(Measure::Compliance).or(companion(measure));
    let titles = [measure].into_iter().chain(second).map(|measure| title(measure).to_lowercase());
    let counted = names.chain((total.bypassed > 0).then_some("bypassed")).map(String::from);
    let sheet = Sheet::new([name.to_owned()].into_iter().chain(titles).chain(counted));
    let mut sheet = if second.is_some() {
        sheet.unbroken(&[1, 2]).essential(3)
    } else {
        sheet.unbroken(&[1]).essential(2)
    };
    for (name, summary) in rows {
        let rates = [bar(measure.rate(summary))].into_iter().chain(second.map(|it| figure(it.rate(summary))));
        let counts = verdicts.iter().map(|verdict| summary.count(*verdict));
        let counts = counts.chain((total.bypassed > 0).then_some(summary.bypassed)).map(Cell::number);
        sheet.row([name.into()].into_iter().chain(rates.map(Cell::from)).chain(counts));
    }
    sheet
}

/// For programs: the names that each row has, and then every count, under the keys of the JSON.
pub fn counts_sheet<'a, const N: usize>(
    titles: [&str; N],
    rows: impl Iterator<Item = ([&'a str; N], Summary)>,
) -> Sheet {
    let fields = |summary: Summary| match json!(summary) {
        Value::Object(fields) => fields,
        _ => unreachable!("a struct is written as an object"),
    };
    let keys = fields(Summary::default());
    let mut sheet = Sheet::new(titles.into_iter().chain(keys.keys().map(String::as_str)));
    for (names, summary) in rows {
        sheet.row(names.map(Cell::from).into_iter().chain(fields(summary).values().map(Cell::number)));
    }
    sheet
}
