//! The section on proof beyond the order of commits: replays, and what the hooks report.

use super::context::{Item, Report};
use super::page::{Block, Section, StyledText};
use crate::audit::{Feature, Measure, ReplayOutcome, SelfReport, Verdict};
use crate::render::text::count;

const MOST_NAMED: usize = 20;

pub fn section(report: &Report) -> Option<Section> {
    let items: Vec<Item> = report.items().filter(|item| item.feature.verdict < Verdict::Unknown).collect();
    let row = |name: &str, meaning: &str, has_it: &dyn Fn(&Feature) -> bool| {
        let is_meant = |item: &Item| item.feature.verdict < Verdict::Unknown && has_it(item.feature);
        items.iter().any(is_meant).then(|| [name.into(), report.count(name, is_meant), meaning.into()])
    };
    let replays =
        ReplayOutcome::ALL.map(|it| row(it.name(), it.meaning(), &|feature| feature.replay == Some(it)));
    let reports = [
        (SelfReport::Witnessed, "self-reported: a hook saw the test fail before the code was edited"),
        (SelfReport::SavedFirst, "self-reported: the test file was saved before the code"),
    ];
    let reports =
        reports.map(|(it, meaning)| row(it.name(), meaning, &|feature| feature.evidence == Some(it)));
    let rows: Vec<[StyledText; 3]> = replays.into_iter().chain(reports).flatten().collect();
    if rows.is_empty() {
        return None;
    }
    let replayed = items.iter().filter(|item| item.feature.replay.is_some()).count();
    let proven = report.count("proven", |item: &Item| Measure::Proven.holds(item.feature) == Some(true));
    let (is, them) = if report.total.summary.proven == 1 { ("is", "it") } else { ("are", "them") };
    let about = proven
        .then(format!(" of {} {is} proven by a test that failed without {them}. ", count(items.len(), "feature")))
        .then(StyledText::code("testfirst verify"))
        .then(format!(" gave a conclusive result for {replayed}. A replay shows that a test can fail, not when it was written."));
    let mut blocks = Vec::from_iter((replayed > 0).then(|| Block::text(about)));
    blocks.push(Block::table(&["Proof", "Features", "Meaning"], rows));
    blocks.extend(refuted(report, &items));
    Some(Section::new("Proof that the tests could fail", blocks))
}

fn refuted(report: &Report, items: &[Item]) -> Vec<Block> {
    let row = |item: &Item| {
        let outcome = item.feature.replay.filter(|outcome| !outcome.was_red())?;
        Some([report.mention(*item), outcome.name().into()])
    };
    let mut rows: Vec<[StyledText; 2]> = items.iter().filter_map(row).collect();
    let more = rows.len().saturating_sub(MOST_NAMED);
    rows.truncate(MOST_NAMED);
    let table = (!rows.is_empty()).then(|| Block::table(&["Feature", "Replay"], rows));
    table
        .into_iter()
        .chain((more > 0).then(|| Block::note(format!("And {more} more, all in audit.json."))))
        .collect()
}
