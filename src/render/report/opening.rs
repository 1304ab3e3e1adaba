//! The top of a report: a sentence, the rate beside the previous period's, and the count of each verdict.

use super::context::{Item, Report, period_name};
use super::page::StyledText;
use crate::audit::{Measure, Rate, Summary, Verdict, all_features};
use crate::render::text::{count, plain};
use crate::render::{audit, rates};

pub struct Opening {
    pub subject: String,
    pub period: String,
    pub sentence: StyledText,
    /// What a reader must know before believing the figures.
    pub warnings: Vec<StyledText>,
    /// None when nothing was judged.
    pub gauge: Option<Gauge>,
    /// Each verdict that occurs, with its count.
    pub verdicts: Vec<(Verdict, StyledText)>,
    pub order: Option<StyledText>,
}

pub struct Gauge {
    pub name: &'static str,
    pub percent: usize,
    /// `27 of 32`.
    pub counts: StyledText,
    /// The percentages that doubtful verdicts allow.
    pub doubt: Option<(usize, usize)>,
    pub target: Option<f64>,
    pub facts: Vec<(String, StyledText)>,
}

impl Opening {
    pub fn of(report: &Report) -> Self {
        let (summary, first) = (report.total.summary, &report.audits[0]);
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
        let counted =
            |verdict: Verdict| (verdict, report.count(verdict.name(), |it| it.feature.verdict == verdict));
        let shows_order = |it: &Item| Summary::of([it.feature]).order_shown().part > 0;
        Self {
            subject: plain(&subject).into(),
            period: plain(&period).into(),
            sentence: sentence(report),
            warnings: warnings(report).iter().map(StyledText::from).collect(),
            gauge: gauge(report),
            verdicts: Verdict::ALL.into_iter().filter(|it| summary.count(*it) > 0).map(counted).collect(),
            order: rates::order(&summary)
                .map(|order| report.linked(order, "history shows the order", shows_order)),
        }
    }
}

/// `27 of 32`, each linked to its features.
fn counts(report: &Report, measure: Measure) -> StyledText {
    let name = rates::title(measure).to_lowercase();
    let part = report.count(&name.replace(" rate", ""), |it| measure.holds(it.feature) == Some(true));
    part.then(" of ").then(report.count("counted in the rate", |it| measure.holds(it.feature).is_some()))
}

fn gauge(report: &Report) -> Option<Gauge> {
    let (measure, summary) = (report.headline.measure, &report.total.summary);
    let rate = measure.rate(summary);
    let percent = rate.percent()?;
    let mut facts = Vec::new();
    if let Some(previous) = &report.previous {
        let shift = report.total.movement_since(previous, measure).shift;
        let before = measure.rate(&previous.summary).to_string();
        facts.push((report.previous_name().unwrap_or("Period before".into()), before.into()));
        facts.extend(shift.map(|shift| ("Change".into(), StyledText::shift(shift))));
    }
    facts.extend(rates::target(report.headline, summary).map(|target| ("Target".into(), target.into())));
    let doubt = measure.doubt(all_features(report.audits));
    facts.extend(doubt.map(|doubt| {
        let doubtful =
            report.linked(count(summary.doubtful, "doubtful verdict"), "doubtful", |it| it.feature.doubtful);
        ("Doubt".into(), doubtful.then(format!(" could make it {}", rates::span(doubt))))
    }));
    let others = rates::companion(measure).into_iter().chain([Measure::Compliance]);
    for other in others.filter(|other| other.rate(summary) != rate) {
        let figure = other
            .rate(summary)
            .percent()
            .map(|percent| StyledText::from(format!("{percent}% (")).then(counts(report, other)).then(")"));
        facts.extend(figure.map(|figure| (rates::title(other).into(), figure)));
    }
    Some(Gauge {
        name: rates::title(measure),
        percent,
        counts: counts(report, measure),
        doubt: doubt.and_then(|[low, high]| low.percent().zip(high.percent())),
        target: report.headline.target,
        facts,
    })
}

/// `27 of 32 features that changed behaviour shipped with tests; 2 got a test later and 3 have none.`
fn sentence(report: &Report) -> StyledText {
    let (summary, measure) = (&report.total.summary, report.headline.measure);
    let Rate { part, whole } = measure.rate(summary);
    let features = format!(" {} that changed behaviour", if whole == 1 { "feature" } else { "features" });
    let lead = match (summary.features, whole, summary.squashed) {
        (0, ..) => return "No production code landed in this period.".into(),
        (_, 0, 0) => return format!("There is nothing to judge: {}.", audit::verdict_counts(summary)).into(),
        (_, 0, hidden) => {
            return format!("Squash merges hide the order of {}.", count(hidden, "tested feature")).into();
        }
        _ if part == whole && measure == Measure::WithTests => {
            let all = if whole == 1 { "The one".into() } else { format!("All {whole}") };
            report.linked(all, "shipped with tests", |it| it.feature.with_tests).then(features)
        }
        _ => counts(report, measure).then(features),
    };
    let lead = match measure {
        Measure::WithTests => lead.then(" shipped with tests"),
        Measure::TestFirst => StyledText::from("The test came first in ").then(lead),
        Measure::Proven => return lead.then(" had a test that failed without the change."),
        Measure::Compliance => return lead.then(format!(" met {}.", audit::policy(&report.total))),
    };
    let missed = |verdict: Verdict, did: &str| {
        let is_meant = |it: &Item| it.feature.verdict == verdict && measure.holds(it.feature) == Some(false);
        let caption = if verdict == Verdict::TestAfter { did } else { verdict.name() };
        report
            .items()
            .any(|it| is_meant(&it))
            .then(|| report.count(caption, is_meant).then(format!(" {did}")))
    };
    let rest = [
        missed(Verdict::SameCommit, "had it in the same commit"),
        missed(Verdict::TestAfter, "got a test later"),
        missed(Verdict::Untested, "had none"),
    ];
    let mut rest: Vec<StyledText> = rest.into_iter().flatten().collect();
    let sentence = match (rest.pop(), rest.is_empty()) {
        (None, _) => lead,
        (Some(only), true) => lead.then("; ").then(only),
        (Some(last), false) => lead.then("; ").then(StyledText::joined(rest, ", ")).then(" and ").then(last),
    };
    sentence.then(".")
}

fn warnings(report: &Report) -> Vec<String> {
    let rate = report.rate_of(&report.total.summary);
    let mut lines = rates::shortfalls(report.audits);
    lines.extend(report.total.paths_only.then(|| audit::ROUGH.into()));
    lines.extend(report.total.filter.iter().map(|filter| format!("This report covers only {filter}.")));
    if rate.is_small_sample() {
        let points = (100.0 / rate.whole as f64).round();
        lines.push(format!("This is a small sample: one feature moves the rate by {points} points."));
    }
    match &report.previous {
        Some(previous) => {
            lines.extend(rates::left_out(&report.total.movement_since(previous, report.headline.measure)))
        }
        None if report.sources.iter().any(|source| source.is_shallow) => {
            lines.push("The clone is shallow, so there is no earlier period to compare with.".into());
        }
        None => {}
    }
    lines
}
