//! Sections that split the rate: by period, area, repository, and who did the work.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::context::{Item, Report};
use super::page::{Block, Section, Style, StyledText};
use crate::audit::{
    Audit, Direction, FEWEST, Group, GroupKey, GroupMovement, Member, NO_AGENT, Period, Rate, Shift, Summary,
    TwoPeriods, Unit, Window, all_features, midnight,
};
use crate::render::chart::{self, RateColumn};
use crate::render::rates;

const MOST_AREAS: usize = 10;

/// The shortest period that holds enough work for a rate, and keeps the columns few.
fn unit_for(own_days: i64, all_days: i64, has_past: bool) -> Unit {
    match (own_days, all_days) {
        (_, 2200..) => Unit::Year,
        (_, 750..) => Unit::Quarter,
        (28.., _) if has_past => Unit::Month,
        (_, 55..) => Unit::Month,
        (_, 15..) => Unit::Week,
        _ => Unit::Day,
    }
}

pub fn periods(report: &Report) -> Option<Section> {
    let (window, history) = (report.window(), &report.history[0].window);
    let landings = all_features(report.history).map(|feature| feature.landed);
    let (first, last) = (landings.clone().min()?, landings.max()?);
    let end = window.end.unwrap_or(last).min(last + TimeDelta::days(366));
    let own_start = window.start.unwrap_or(first).max(first);
    let unit = unit_for((end - own_start).num_days(), (end - first).num_days(), first < own_start);
    let newest = report.history.iter().map(|audit| audit.newest).max()?;
    let start =
        midnight(unit.start(window.day(first)), window.timezone).max(history.start.unwrap_or_default());
    let periods = unit.periods(
        &Window::between(Some(start), window.end.map(|_| end), window.timezone),
        Member::all(report.history),
        newest,
    );
    periods.iter().filter(|period| report.rate_of(&period.summary).whole > 0).nth(1)?;
    let column = |period: &Period| RateColumn {
        label: [["%-d", "%b"], ["%-d", "%b"], ["%b", "%Y"], ["Q%q", "%Y"], ["%Y", ""]][unit as usize]
            .map(|format| period.start.format(format).to_string()),
        rate: report.rate_of(&period.summary),
        is_partial: period.partial,
    };
    let columns: Vec<RateColumn> = periods.iter().map(column).collect();
    let title = format!("{}, by {}", rates::title(report.headline.measure), unit.name());
    let chart = Block::Chart(chart::rates("periods", &title, &columns, report.headline.target));
    let mut notes = Vec::from_iter(
        columns
            .iter()
            .any(|it| it.is_partial)
            .then(|| format!("* Only a part of this {} is covered.", unit.name())),
    );
    let joined: Vec<&str> = report
        .history
        .iter()
        .filter(|audit| joins_late(audit, &periods))
        .map(|audit| audit.repository.as_str())
        .collect();
    notes.extend((!joined.is_empty()).then(|| {
        format!(
            "The first {} has no work from {}, so a step after it may only be a repository joining.",
            unit.name(),
            joined.join(", ")
        )
    }));
    Some(Section::new(title, [chart].into_iter().chain(notes.into_iter().map(Block::note))))
}

fn joins_late(audit: &Audit, periods: &[Period]) -> bool {
    !audit.findings.features.is_empty()
        && periods[0].members.iter().all(|member| member.repository != audit.repository)
}

/// The groups that have a rate now, beside the previous period.
fn movements(report: &Report, key: GroupKey) -> Vec<GroupMovement> {
    let before = report.previous.as_ref().map_or(&[][..], |previous| &previous.members);
    let sides = TwoPeriods { before, after: &report.total.members, is_fleet: report.is_fleet() };
    let mut groups = sides.by_group(key, report.headline.measure);
    groups.retain(|group| key == GroupKey::Repository || group.movement.after.with_tests_rate().whole > 0);
    groups
}

/// A row for each group: its verdicts, its rate and how that moved.
fn table(report: &Report, title: &str, groups: &[GroupMovement]) -> Block {
    let measure = report.headline.measure;
    let has_past = groups.iter().any(|group| measure.rate(&group.movement.before).whole > 0);
    let row = |GroupMovement { name, movement, members }: &GroupMovement| {
        let link = |caption: String, is_meant: &dyn Fn(Rate) -> bool| {
            let own = members
                .iter()
                .copied()
                .filter(|at| is_meant(measure.rate(&report.total.members[*at].summary)));
            report.selections.link(&caption, own.collect())
        };
        let rate = measure.rate(&movement.after);
        let counts = StyledText::figure(format!("({} of {})", rate.part, rate.whole))
            .linked(link(name.clone(), &|rate| rate.whole > 0));
        let missed = StyledText::figure(rate.whole - rate.part)
            .linked(link(format!("fell short ({name})"), &|rate| rate.whole > rate.part));
        let percent = rate.percent().map_or(StyledText::figure("–"), |percent| {
            StyledText::figure(format!("{percent}%")).then(" ").then(counts)
        });
        let mut row = vec![name.into(), StyledText::styled("", Style::Bar(movement.after)), percent, missed];
        if has_past {
            let before = measure.rate(&movement.before);
            let shift = movement.shift.filter(|_| before.whole.min(rate.whole) >= FEWEST);
            let before =
                before.percent().map_or("–".into(), |percent| format!("{percent}% of {}", before.whole));
            row.extend([StyledText::figure(before), shift.map(StyledText::shift).unwrap_or_default()]);
        }
        row
    };
    let header = [title, "", rates::title(measure), "Fell short", "Before", "Change"];
    Block::table(&header[..if has_past { 6 } else { 4 }], groups.iter().map(row))
}

pub fn areas(report: &Report) -> Option<Section> {
    let mut groups = movements(report, GroupKey::Area);
    let key = if groups.len() == 1 { GroupKey::File } else { GroupKey::Area };
    if key == GroupKey::File {
        groups = movements(report, key);
    }
    groups.get(1)?;
    groups.sort_by_key(|it| {
        let Rate { part, whole } = report.rate_of(&it.movement.after);
        (it.movement.direction() != Direction::Down, part == whole, Reverse(whole))
    });
    let rest = groups.split_off(MOST_AREAS.min(groups.len()));
    let title = format!("By {}", key.name());
    let bars: Vec<Group> = groups
        .iter()
        .map(|it| Group { name: it.name.clone(), summary: it.movement.after, members: Vec::new() })
        .collect();
    let picture = Block::Picture(chart::bars("areas", &title, &bars, report.headline.measure));
    let others: BTreeSet<usize> = rest.iter().flat_map(|group| group.members.iter().copied()).collect();
    let together = report.rate_of(&rest.iter().map(|group| group.movement.after).sum());
    let more = (together.whole > 0).then(|| {
        let is_meant =
            |it: &Item| others.contains(&it.at) && report.headline.measure.holds(it.feature).is_some();
        let caption = format!("in the other {}s", key.name());
        Block::note(
            StyledText::from(format!("The other {}, together: ", rest.len()))
                .then(report.linked(together.to_string(), &caption, is_meant))
                .then("."),
        )
    });
    let heading = if key == GroupKey::File { "File" } else { "Area" };
    Some(Section::new(title, [picture, table(report, heading, &groups)].into_iter().chain(more)))
}

pub fn repositories(report: &Report) -> Option<Section> {
    let mut groups = report.is_fleet().then(|| movements(report, GroupKey::Repository))?;
    let nothing = TwoPeriods { before: &[], after: &[], is_fleet: true }.movement(report.headline.measure);
    for audit in report.audits {
        if groups.iter().all(|group| group.name != audit.repository) {
            groups.push(GroupMovement {
                name: audit.repository.clone(),
                movement: nothing.clone(),
                members: Vec::new(),
            });
        }
    }
    Some(Section::new("By repository", [table(report, "Repository", &groups)]))
}

pub fn requested(report: &Report) -> Option<Section> {
    let key = report.group?;
    let note = (key == GroupKey::Team)
        .then(|| Block::note("A feature counts for each owner of its main file in CODEOWNERS."));
    let blocks = [table(report, "Name", &movements(report, key))].into_iter().chain(note);
    Some(Section::new(format!("Each {}", key.name()), blocks))
}

pub fn agents(report: &Report) -> Option<Section> {
    let mut groups = movements(report, GroupKey::Agent);
    groups.iter().find(|group| group.name != NO_AGENT)?;
    groups.sort_by_key(|group| group.name == NO_AGENT);
    let side = |is_declared: bool| -> Summary {
        groups
            .iter()
            .filter(|group| (group.name != NO_AGENT) == is_declared)
            .map(|group| group.movement.after)
            .sum()
    };
    let difference = Shift::between(report.rate_of(&side(false)), report.rate_of(&side(true)));
    let about = difference
        .map(|shift| Block::text(rates::difference(shift, "Work with a declared agent", "the rest")));
    let note = StyledText::from("Many agents leave no mark on their commits, so work with no agent declared is not proof of a person. Name your own agents under ")
        .then(StyledText::code("[agents]"))
        .then(" in testfirst.toml.");
    Some(Section::new(
        "Coding agents",
        about.into_iter().chain([table(report, "Agent", &groups), Block::note(note)]),
    ))
}
