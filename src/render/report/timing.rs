//! The section on the order of test and code: what history shows of it, and how to see more.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::context::{Item, Report};
use super::page::{Block, Section, StyledText};
use crate::audit::{Feature, Measure, Summary, Verdict, all_features};
use crate::render::chart::{self, ChartColumn, Lane};
use crate::render::rates;
use crate::render::text::duration;

pub const ORDER: &str = "Order of test and code";
const MOST_LANES: usize = 16;
/// With fewer features than this whose order shows, a chart has nothing to say.
const FEWEST_CHARTED: usize = 5;
/// Each bin of gaps, with the seconds that it stays under.
const BINS: [(&str, i64); 4] = [("<5m", 300), ("<1h", 3600), ("<1d", 86_400), ("1d+", i64::MAX)];

pub fn order(report: &Report) -> Option<Section> {
    let summary = &report.total.summary;
    let ordered: Vec<Item> = report
        .items()
        .filter(|it| matches!(it.feature.verdict, Verdict::TestFirst | Verdict::TestAfter))
        .collect();
    let typical = |verdict: Verdict, did: &str| {
        let gaps = ordered.iter().filter(|it| it.feature.verdict == verdict).map(gap);
        median(gaps)
            .filter(|_| ordered.len() >= FEWEST_CHARTED)
            .map(|gap| format!(" A test that {did} by a median of {}.", duration(gap)))
    };
    let medians =
        [typical(Verdict::TestFirst, "came first led"), typical(Verdict::TestAfter, "came after trailed")];
    let rest = if summary.hides_most_order() {
        " One commit with both test and code cannot show which was typed first."
    } else {
        ""
    };
    let mut blocks =
        vec![Block::text(rates::order(summary)? + rest + &medians.into_iter().flatten().collect::<String>())];
    blocks.extend(summary.hides_most_order().then(|| ways_to_reveal(report)));
    if ordered.len() >= FEWEST_CHARTED {
        blocks.push(gaps(&ordered));
        if report.headline.measure == Measure::TestFirst || !summary.hides_most_order() {
            blocks.extend(lanes(report, ordered));
            blocks.push(cycles(report));
        }
    }
    Some(Section::new(ORDER, blocks))
}

fn ways_to_reveal(report: &Report) -> Block {
    let fetches: BTreeSet<&String> =
        report.audits.iter().filter_map(|audit| audit.reveal_squashes.as_ref()).collect();
    let squashed = report.linked(report.total.summary.squashed.to_string(), "squashed", |it| {
        it.feature.verdict == Verdict::Squashed
    });
    let fetch = |fetch: &String| {
        [
            StyledText::code(fetch),
            StyledText::from("Fetches the commits inside squashed pull requests (")
                .then(squashed.clone())
                .then(" here)."),
        ]
    };
    let others = [
        [
            StyledText::code("testfirst init"),
            "Sets up hooks that see a test fail before its code is written, and say so in the commit.".into(),
        ],
        [
            StyledText::code("testfirst verify"),
            "Runs each new test on the code before it, which shows whether it could have failed first."
                .into(),
        ],
    ];
    Block::table(&["To see more of the order", "What it does"], fetches.into_iter().map(fetch).chain(others))
}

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

fn lanes(report: &Report, mut items: Vec<Item>) -> [Block; 2] {
    let all = items.len();
    items.sort_by_key(|item| Reverse(item.feature.landed));
    items.truncate(MOST_LANES);
    items.sort_by_key(|item| (item.feature.landed, item.feature.first_code));
    let window = report.window();
    let needs_year = window.start.zip(window.end).is_none_or(|(start, end)| (end - start).num_days() > 300);
    let lane = |item: &Item| Lane {
        date: window.day(item.feature.landed).format(if needs_year { "%F" } else { "%b %-d" }).to_string(),
        title: report.title(*item),
        is_test_first: item.feature.verdict == Verdict::TestFirst,
        gap_seconds: gap(item),
    };
    let chart = chart::timeline(
        "timeline",
        "Test and code, feature by feature",
        &items.iter().map(lane).collect::<Vec<_>>(),
    );
    let which = if all > items.len() {
        format!("The latest {} of these features", items.len())
    } else {
        "Each of these features".into()
    };
    [
        Block::text(format!("{which}, with a bar for its first code and a dot for its first test:")),
        Block::Chart(chart),
    ]
}

fn gaps(items: &[Item]) -> Block {
    let bin = |verdict: Verdict, side: &str, at: usize| {
        let is_in = |item: &&Item| {
            item.feature.verdict == verdict
                && BINS.iter().position(|(_, under)| gap(item) < *under) == Some(at)
        };
        ChartColumn {
            label: [BINS[at].0.into(), side.into()],
            summary: Summary::of(items.iter().filter(is_in).map(|item| item.feature)),
        }
    };
    let before = (0..BINS.len()).rev().map(|at| bin(Verdict::TestFirst, "test before", at));
    let columns: Vec<ChartColumn> =
        before.chain((0..BINS.len()).map(|at| bin(Verdict::TestAfter, "test after", at))).collect();
    Block::Chart(chart::columns("gaps", "Gaps between test and code", &columns))
}

fn cycles(report: &Report) -> Block {
    let length = |feature: &Feature| {
        let times = feature
            .commits
            .iter()
            .filter_map(|id| report.commits.get(id))
            .map(|row| row.authored.timestamp());
        times.clone().max().zip(times.min()).map_or(0, |(last, first)| last - first)
    };
    let row = |verdict: Verdict| {
        let features = all_features(report.audits).filter(|feature| feature.verdict == verdict);
        let seconds = median(features.clone().map(length))?;
        Some([
            StyledText::verdict(verdict),
            report.count(verdict.name(), |it| it.feature.verdict == verdict),
            StyledText::figure(median(features.clone().map(|it| it.counted_lines().into()))?),
            StyledText::figure(median(features.map(|it| it.commits.len() as i64))?),
            StyledText::figure(if seconds == 0 { "–".into() } else { duration(seconds) }),
        ])
    };
    let rows = Verdict::ALL.into_iter().filter(|verdict| *verdict < Verdict::Unknown).filter_map(row);
    let table = Block::table(&["Verdict", "Features", "Lines", "Commits", "First to last"], rows);
    Block::Fold("The size and length of the median feature".into(), vec![table])
}
