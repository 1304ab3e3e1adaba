//! Sections that split the verdicts: by period, area, repository, and who did the work.

use super::Report;
use super::page::{Block, Line, Section};
use crate::audit::{Group, GroupKey, Period, Rate, Summary, Unit, Verdict, Window, all_features};
use crate::render::chart::{self, Column};

const MOST_BARS: usize = 10;

/// The first length that keeps the chart to a readable number of columns.
fn unit_for(days: i64) -> Unit {
    match days {
        ..=14 => Unit::Day,
        15..=92 => Unit::Week,
        93..=1100 => Unit::Month,
        _ => Unit::Year,
    }
}

pub fn periods(report: &Report) -> Option<Section> {
    let window = report.window();
    let landings = all_features(report.history).map(|feature| feature.landed);
    let (first, last) = (landings.clone().min()?, landings.max()?);
    let unit = unit_for((window.end.unwrap_or(last) - first).num_days());
    let periods = unit
        .periods(&Window::between(Some(first), window.end, window.timezone), all_features(report.history));
    let own_start = window.first_day().map(|day| unit.start(day)).filter(|start| *start > periods[0].start);
    let column = |period: &Period| Column {
        label: [["%-d", "%b"], ["%-d", "%b"], ["%b", "%Y"], ["%Y", ""]][unit as usize]
            .map(|format| period.start.format(format).to_string()),
        figure: period
            .summary
            .test_first_rate()
            .percent()
            .map(|percent| format!("{percent}%"))
            .unwrap_or_default(),
        summary: period.summary,
        is_shaded: own_start.is_some_and(|start| period.start >= start),
    };
    let title = format!("Verdicts by {}", unit.name());
    let shading = if own_start.is_some() { " Shaded ones overlap this report's period." } else { "" };
    let about = format!(
        "Features that changed behaviour, with each {}'s test-first rate on top.{shading}",
        unit.name()
    );
    let chart = chart::columns("periods", &title, &periods.iter().map(column).collect::<Vec<_>>());
    Some(Section::new(title, [Block::text(about), Block::Chart(chart)]))
}

/// The groups that changed behaviour.
fn busy(groups: Vec<Group>) -> Vec<Group> {
    let is_told = |group: &Group| group.summary.features > group.summary.exempt + group.summary.unknown;
    groups.into_iter().filter(is_told).collect()
}

pub fn areas(report: &Report) -> Option<Section> {
    let areas = busy(GroupKey::Area.groups(report.audits));
    let (about, mut bars) = match &areas[..] {
        [] => return None,
        [only] => (
            Line::from("All the work is in ")
                .then(Line::code(&only.name))
                .then(", so these are its busiest files"),
            busy(GroupKey::File.groups(report.audits)),
        ),
        _ => ("The busiest parts of the project".into(), areas),
    };
    let about = about.then(", with their shares of each verdict and their test-first rates.");
    let title = "Verdicts by area";
    let rest = bars.split_off(MOST_BARS.min(bars.len()));
    let together = rest.iter().map(|group| group.summary).sum::<Summary>().test_first_rate();
    let more =
        (!rest.is_empty()).then(|| Block::note(format!("And {} more, together: {together}.", rest.len())));
    let chart = Block::Chart(chart::bars("areas", title, &bars));
    Some(Section::new(title, [Block::text(about), chart].into_iter().chain(more)))
}

fn rate(rate: Rate) -> Line {
    let Some(percent) = rate.percent() else { return Line::figure("–") };
    Line::figure(format!("{percent}%"))
        .then(" ")
        .then(Line::figure(format!("({} of {})", rate.part, rate.whole)))
}

fn table(title: &str, groups: &[Group]) -> Block {
    let row = |Group { name, summary }: &Group| {
        [
            name.into(),
            rate(summary.test_first_rate()),
            rate(summary.compliance_rate()),
            Line::figure(summary.untested),
        ]
    };
    Block::table(&[title, "Test-first", "Compliance", "Untested"], groups.iter().map(row))
}

pub fn repositories(report: &Report) -> Option<Section> {
    let groups = report.is_fleet().then(|| GroupKey::Repository.groups(report.audits))?;
    Some(Section::new("Repositories", [table("Repository", &groups)]))
}

pub fn requested(report: &Report) -> Option<Section> {
    let key = report.group?;
    Some(Section::new(format!("By {}", key.name()), [table("Name", &key.groups(report.audits))]))
}

pub fn agents(report: &Report) -> Option<Section> {
    const TITLE: &str = "Agent-assisted and human work";
    let told = || all_features(report.audits).filter(|feature| feature.verdict < Verdict::Unknown);
    told().next()?;
    let agents: std::collections::BTreeSet<&str> =
        told().filter_map(|feature| feature.agent.as_deref()).collect();
    if agents.is_empty() {
        return Some(Section::new(
            TITLE,
            [Block::text("No judged feature names a coding agent in its commits.")],
        ));
    }
    let side = |name: &str, is_assisted: bool| Group {
        name: name.into(),
        summary: Summary::of(told().filter(|feature| feature.agent.is_some() == is_assisted)),
    };
    let sides = [side("Agent-assisted", true), side("Human", false)];
    let about = format!(
        "Work counts as assisted when a commit's author or trailers name an agent (here: {}). Help that is not declared counts as human.",
        Vec::from_iter(agents).join(", ")
    );
    let is_small = sides.iter().any(|side| side.summary.test_first_rate().is_small_sample());
    let caution = is_small.then(|| Block::note("The samples are small, so read little into a difference."));
    Some(Section::new(TITLE, [Block::text(about), table("Work", &sides)].into_iter().chain(caution)))
}
