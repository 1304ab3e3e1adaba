//! Sections about time: each feature's test and code, the gaps, and the size and length of cycles.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::page::{Block, Line, Section};
use super::{Item, Report};
use crate::audit::{Feature, Summary, Verdict, all_features};
use crate::render::chart::{self, Column, Lane};
use crate::render::text::{count, duration};

const MOST_LANES: usize = 20;
/// Each bin of gaps, with the seconds that it stays under.
const BINS: [(&str, i64); 4] = [("<10m", 600), ("<1h", 3600), ("<1d", 86_400), ("1d+", i64::MAX)];

fn shows_order(feature: &Feature) -> bool {
    matches!(feature.verdict, Verdict::TestFirst | Verdict::TestAfter)
}

fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<i64> = values.collect();
    values.sort_unstable();
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

pub fn lanes(report: &Report) -> Option<Section> {
    let mut items: Vec<Item> =
        report.items().filter(|item| item.feature.verdict < Verdict::Unknown).collect();
    let all = items.len();
    items.sort_by_key(|item| (!shows_order(item.feature), Reverse(item.feature.landed)));
    items.truncate(MOST_LANES);
    items.sort_by_key(|item| (item.feature.landed, item.feature.first_code));
    let spans_years = (items.last()?.feature.landed - items[0].feature.landed).num_days() > 300;
    let lane = |item: &Item| Lane {
        date: report
            .window()
            .day(item.feature.landed)
            .format(if spans_years { "%Y-%m" } else { "%b %-d" })
            .to_string(),
        title: report.title(*item),
        verdict: item.feature.verdict,
        gap_seconds: item.feature.gap_seconds.unwrap_or_default(),
    };
    let title = "Test and code, feature by feature";
    let chart = chart::timeline("timeline", title, &items.iter().map(lane).collect::<Vec<_>>());
    let about = "The bar is a feature's first code and the dot its first test. Features are in the order they landed.";
    let choice = (all > MOST_LANES).then(|| {
        Block::note(format!(
            "Not a fair sample: these {MOST_LANES} of {all} are the latest, with preference for those that show an order."
        ))
    });
    Some(Section::new(title, [Block::text(about), Block::Chart(chart)].into_iter().chain(choice)))
}

pub fn gaps(report: &Report) -> Option<Section> {
    let features = all_features(report.audits);
    features.clone().find(|feature| feature.verdict < Verdict::Unknown)?;
    let column = |label: &str, side: &str, holds: &dyn Fn(&Feature) -> bool| {
        let summary = Summary::of(features.clone().filter(|feature| holds(feature)));
        let figure = if summary.features == 0 { String::new() } else { summary.features.to_string() };
        Column { label: [label.into(), side.into()], figure, summary, is_shaded: false }
    };
    let bin = |verdict: Verdict, side: &str, at: usize| {
        let bin_of =
            |feature: &Feature| BINS.iter().position(|(_, under)| feature.gap_seconds < Some(*under));
        column(BINS[at].0, side, &|feature| feature.verdict == verdict && bin_of(feature) == Some(at))
    };
    let is_together = |feature: &Feature| matches!(feature.verdict, Verdict::SameCommit | Verdict::Squashed);
    let mut columns: Vec<Column> =
        (0..BINS.len()).rev().map(|at| bin(Verdict::TestFirst, "test before", at)).collect();
    columns.push(Column { is_shaded: true, ..column("0", "together", &is_together) });
    columns.extend((0..BINS.len()).map(|at| bin(Verdict::TestAfter, "test after", at)));

    let typical = |verdict: Verdict, did: &str| {
        let gaps = features
            .clone()
            .filter(|feature| feature.verdict == verdict)
            .filter_map(|feature| feature.gap_seconds);
        median(gaps)
            .map(|gap| format!(" A test that {did} by a median of {}.", duration(gap)))
            .unwrap_or_default()
    };
    let about = format!(
        "Tested features, by the time between their first test and their first code.{}{}",
        typical(Verdict::TestFirst, "came first led"),
        typical(Verdict::TestAfter, "came after trailed"),
    );
    let title = "Gaps between test and code";
    Some(Section::new(title, [Block::text(about), Block::Chart(chart::columns("gaps", title, &columns))]))
}

pub fn cycles(report: &Report) -> Option<Section> {
    let commits = report.audits.iter().flat_map(|audit| &audit.findings.commits);
    let written: FxHashMap<_, i64> = commits.map(|row| (row.commit, row.authored.timestamp())).collect();
    let length = |feature: &Feature| {
        let times = feature.commits.iter().filter_map(|id| written.get(id));
        times.clone().max().zip(times.min()).map_or(0, |(last, first)| last - first)
    };
    let row = |verdict: Verdict| {
        let features = all_features(report.audits).filter(|feature| feature.verdict == verdict);
        let seconds = median(features.clone().map(length))?;
        Some([
            Line::verdict(verdict),
            Line::figure(features.clone().count()),
            Line::figure(count(
                median(features.clone().map(|it| it.counted_lines().into()))? as usize,
                "line",
            )),
            Line::figure(median(features.map(|it| it.commits.len() as i64))?),
            Line::figure(if seconds == 0 { "–".into() } else { duration(seconds) }),
        ])
    };
    let rows: Vec<_> =
        Verdict::ALL.into_iter().filter(|verdict| *verdict < Verdict::Unknown).filter_map(row).collect();
    rows.first()?;
    let about = "The median feature: its changed lines of production code, its commits, and the time from the first to the last.";
    let table = Block::table(&["Verdict", "Features", "Size", "Commits", "Length"], rows);
    Some(Section::new("Cycle size and length", [Block::text(about), table]))
}
