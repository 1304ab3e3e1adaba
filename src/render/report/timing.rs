//! Sections about time: each feature's test and code, the gaps, and the size and length of cycles.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::page::{Block, Line, Section};
use super::{Item, Report};
use crate::audit::{Feature, Summary, Verdict, all_features};
use crate::render::chart::{self, Column, Lane};
use crate::render::text::duration;

const MOST_LANES: usize = 20;
/// When there are more features than lanes.
const LANES_PER_VERDICT: usize = 5;
/// Each bin of gaps, with the seconds that it stays under.
const BINS: [(&str, i64); 4] = [("<5m", 300), ("<1h", 3600), ("<1d", 86_400), ("1d+", i64::MAX)];

/// From the first test to the first code; or, where those contradict the verdict, of the main change.
fn gap(item: &Item) -> i64 {
    let Item { feature, .. } = item;
    let agrees = feature.first_test.is_some_and(|test| match feature.verdict {
        Verdict::TestFirst => test < feature.first_code,
        _ => test > feature.first_code,
    });
    if agrees { feature.gap_seconds } else { feature.main_change().gap_seconds }.unwrap_or_default()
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
    items.sort_by_key(|item| Reverse(item.feature.landed));
    let mut newer = [0; Verdict::ALL.len()];
    items.retain(|item| {
        newer[item.feature.verdict as usize] += 1;
        all <= MOST_LANES || newer[item.feature.verdict as usize] <= LANES_PER_VERDICT
    });
    items.sort_by_key(|item| (item.feature.landed, item.feature.first_code));
    items.first()?;
    let window = report.window();
    let needs_year = window.start.zip(window.end).is_none_or(|(start, end)| (end - start).num_days() > 300);
    let lane = |item: &Item| Lane {
        date: report
            .window()
            .day(item.feature.landed)
            .format(if needs_year { "%F" } else { "%b %-d" })
            .to_string(),
        title: report.title(*item),
        verdict: item.feature.verdict,
        gap_seconds: gap(item),
    };
    let title = "Test and code, feature by feature";
    let chart = chart::timeline("timeline", title, &items.iter().map(lane).collect::<Vec<_>>());
    let about = "The bar is a feature's first code and the dot its first test. Features are in the order they landed.";
    let choice = (all > items.len()).then(|| {
        Block::note(format!(
            "These {} of {all} are the latest few of each verdict, so they do not show proportions.",
            items.len()
        ))
    });
    Some(Section::new(title, [Block::text(about), Block::Chart(chart)].into_iter().chain(choice)))
}

pub fn gaps(report: &Report) -> Option<Section> {
    let told = report.items().filter(|item| item.feature.verdict < Verdict::Unknown);
    let features: Vec<(&Feature, i64)> = told.map(|item| (item.feature, gap(&item))).collect();
    features.first()?;
    let column = |label: &str, side: &str, holds: &dyn Fn(Verdict, i64) -> bool| {
        let held = features.iter().filter(|(feature, gap)| holds(feature.verdict, *gap));
        let summary = Summary::of(held.map(|(feature, _)| *feature));
        let figure = if summary.features == 0 { String::new() } else { summary.features.to_string() };
        Column { label: [label.into(), side.into()], figure, summary, is_shaded: false }
    };
    let bin = |verdict: Verdict, side: &str, at: usize| {
        let bin_of = |gap: i64| BINS.iter().position(|(_, under)| gap < *under);
        column(BINS[at].0, side, &|own, gap| own == verdict && bin_of(gap) == Some(at))
    };
    let is_together = |verdict, _| matches!(verdict, Verdict::SameCommit | Verdict::Squashed);
    let mut columns: Vec<Column> =
        (0..BINS.len()).rev().map(|at| bin(Verdict::TestFirst, "test before", at)).collect();
    columns.push(Column { is_shaded: true, ..column("0", "together", &is_together) });
    columns.extend((0..BINS.len()).map(|at| bin(Verdict::TestAfter, "test after", at)));

    let typical = |verdict: Verdict, did: &str| {
        let gaps = features.iter().filter(|(feature, _)| feature.verdict == verdict).map(|(_, gap)| *gap);
        median(gaps)
            .map(|gap| format!(" A test that {did} by a median of {}.", duration(gap)))
            .unwrap_or_default()
    };
    let about = format!(
        "Tested features, by the time between test and code.{}{}",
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
            Line::figure(median(features.clone().map(|it| it.counted_lines().into()))?),
            Line::figure(median(features.map(|it| it.commits.len() as i64))?),
            Line::figure(if seconds == 0 { "–".into() } else { duration(seconds) }),
        ])
    };
    let rows: Vec<_> =
        Verdict::ALL.into_iter().filter(|verdict| *verdict < Verdict::Unknown).filter_map(row).collect();
    rows.first()?;
    let about = "The median feature: its changed lines of production code, its commits, and the time from the first to the last.";
    let table = Block::table(&["Verdict", "Features", "Lines", "Commits", "Length"], rows);
    Some(Section::new("Cycle size and length", [Block::text(about), table]))
}
