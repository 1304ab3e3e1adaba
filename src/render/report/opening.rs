//! The top of a report: a sentence, both rates and the counts, beside the previous period's.

use super::Report;
use super::page::{Block, Line};
use crate::audit::{Direction, Rate, Shift, Summary, Unit, Verdict, Window};
use crate::render::text::{count, plain};
use crate::render::{audit, rates};

pub struct Opening {
    pub subject: String,
    pub period: String,
    pub sentence: String,
    pub previous_period: Option<String>,
    pub tiles: Vec<Tile>,
    /// The counts of each verdict, and warnings.
    pub blocks: Vec<Block>,
}

pub struct Tile {
    pub name: &'static str,
    pub meaning: String,
    pub rate: Rate,
    pub previous: Option<Rate>,
}

impl Tile {
    /// The change in words, and its direction.
    pub fn shift(&self) -> Option<(String, Direction)> {
        Shift::between(self.previous?, self.rate).map(|shift| (rates::shift(shift), shift.direction))
    }
}

/// A month by its name.
fn period_name(window: &Window) -> String {
    match window.first_day() {
        Some(day) if window.label == Unit::Month.label(day) => day.format("%B %Y").to_string(),
        _ => window.label.clone(),
    }
}

impl Opening {
    pub fn of(report: &Report) -> Self {
        let (summary, first) = (report.total.summary, &report.audits[0]);
        let previous = report.previous.as_ref().map(|previous| previous.summary);
        let tile = |name, meaning, rate: fn(&Summary) -> Rate| Tile {
            name,
            meaning,
            rate: rate(&summary),
            previous: previous.as_ref().map(rate),
        };
        let complies = format!("Features that meet {}", audit::policy(&report.total));
        let is_bounded = first.window.start.or(first.window.end).is_some();
        let period = match (first.revision.contains(".."), is_bounded) {
            (true, false) => first.revision.clone(),
            (true, true) => format!("{}, {}", first.revision, period_name(&first.window)),
            (false, _) => period_name(&first.window),
        };
        let subject = if report.is_fleet() {
            format!("{} repositories", report.audits.len())
        } else {
            first.repository.clone()
        };
        Self {
            subject: plain(&subject).into(),
            period: plain(&period).into(),
            sentence: sentence(&summary),
            previous_period: previous.and(first.window.previous()).as_ref().map(period_name),
            tiles: vec![
                tile(
                    "Test-first rate",
                    "Features whose test was committed first".into(),
                    Summary::test_first_rate,
                ),
                tile("Compliance rate", complies, Summary::compliance_rate),
            ],
            blocks: warnings(report).into_iter().map(Block::note).chain(counts(summary, previous)).collect(),
        }
    }
}

/// `The test came first in 4 of 10 features that changed behaviour; 5 got it afterwards and 1 has none.`
pub fn sentence(summary: &Summary) -> String {
    let told = summary.test_first_rate().whole;
    let lead = match (summary.features, told, summary.squashed) {
        (0, ..) => return "No production code landed in this period.".into(),
        (_, 0, 0) => return format!("There is nothing to judge: {}.", audit::verdict_counts(summary)),
        (_, 0, hidden) => {
            return format!("Squash merges hide the order of {}.", count(hidden, "tested feature"));
        }
        _ => format!(
            "The test came first in {} of {} that changed behaviour",
            summary.test_first,
            count(told, "feature")
        ),
    };
    let rest = [
        (summary.same_commit, "had it in the same commit"),
        (summary.test_after, "got it afterwards"),
        (summary.untested, "had none"),
    ];
    let rest: Vec<String> =
        rest.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}")).collect();
    let rest = match &rest[..] {
        [] => String::new(),
        [only] => format!("; {only}"),
        [others @ .., last] => format!("; {} and {last}", others.join(", ")),
    };
    match summary.squashed {
        0 => format!("{lead}{rest}."),
        hidden => format!("{lead}{rest}. Squash merges hide the order of {hidden} more."),
    }
}

fn warnings(report: &Report) -> Vec<String> {
    let rate = report.total.summary.test_first_rate();
    let mut lines = Vec::new();
    lines.extend(report.total.paths_only.then(|| audit::ROUGH.into()));
    lines.extend(report.total.filter.iter().map(|filter| format!("This report covers only {filter}.")));
    if rate.is_small_sample() {
        let points = (100.0 / rate.whole as f64).round();
        lines.push(format!(
            "This is a small sample: one feature moves the test-first rate by {points} points."
        ));
    }
    if report.previous.is_none() && report.sources.iter().any(|source| source.is_shallow) {
        lines.push("The clone is shallow, so there is no earlier period to compare with.".into());
    }
    lines
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::TestFirst => "The test was committed before the code",
        Verdict::SameCommit => "Test and code share a commit, which shows no order",
        Verdict::Squashed => "Tested, but a squash merge hides the order",
        Verdict::TestAfter => "The test followed the code",
        Verdict::Untested => "No test was found for it",
        Verdict::Unknown => "The clone lacks what is needed to tell",
        Verdict::Exempt => "No change of behaviour, so not judged",
    }
}

fn counts(summary: Summary, previous: Option<Summary>) -> Option<Block> {
    let sides: Vec<Summary> = [summary].into_iter().chain(previous).collect();
    let row = |name: Line, meaning: &str, count: &dyn Fn(&Summary) -> usize| {
        let counts = sides.iter().map(|side| Line::figure(count(side)));
        [name, meaning.into()].into_iter().chain(counts).collect::<Vec<Line>>()
    };
    let occurs = |verdict: &Verdict| {
        let is_rare = matches!(verdict, Verdict::Squashed | Verdict::Unknown | Verdict::Exempt);
        sides.iter().any(|side| if is_rare { side.count(*verdict) > 0 } else { side.features > 0 })
    };
    let verdicts = Verdict::ALL.into_iter().filter(occurs);
    let mut rows: Vec<_> = verdicts
        .map(|verdict| row(Line::verdict(verdict), meaning(verdict), &|side| side.count(verdict)))
        .collect();
    rows.first()?;
    rows.push(row("All features".into(), "", &|side| side.features));
    Some(Block::table(&["Verdict", "Meaning", "Features", "Previous"][..2 + sides.len()], rows))
}
