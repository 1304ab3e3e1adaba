//! A feature as one line that unfolds to its evidence.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::context::{Item, Report};
use super::page::{FeatureEntry, Style, StyledText};
use crate::audit::{Change, Feature, Verdict};
use crate::code::ChangeKind;
use crate::render::explain;
use crate::render::text::{count, shortened};

/// Of files, tests, commits or names. `explain` has the rest.
const MOST_LISTED: usize = 6;

/// Newest first.
pub fn all(report: &Report) -> Vec<FeatureEntry> {
    let mut items: Vec<Item> = report.items().collect();
    items.sort_by_key(|item| Reverse((item.feature.landed, item.at)));
    items.into_iter().map(|item| entry(report, item)).collect()
}

pub fn entry(report: &Report, item: Item) -> FeatureEntry {
    let Item { feature, source, .. } = item;
    let request = feature.pull_request.map(|number| {
        StyledText::from(format!("#{number}"))
            .linked(source.forge.as_ref().map(|forge| forge.pull_request(number)))
    });
    let commit = |id: &_| {
        let subject = report.commits.get(id).map(|row| format!(" {}", shortened(&row.subject, 100)));
        source.commit(*id).then(subject.unwrap_or_default())
    };
    let fix = feature.rework.as_ref().and_then(|rework| rework.fix.as_ref()).map(|fix| {
        source.commit(fix.commit).then(format!(
            " {}, on {}",
            shortened(&fix.title, 100),
            report.window().day(fix.landed)
        ))
    });
    let facts = [
        ("Why", reasons(feature)),
        ("Changed", changes(item)),
        ("Test", tests(item)),
        ("Commits", few(feature.commits.iter().map(commit), feature)),
        ("Pull request", Vec::from_iter(request)),
        ("Fixed by", Vec::from_iter(fix)),
    ];
    FeatureEntry {
        at: item.at,
        verdict: feature.verdict,
        title: report.title(item).into(),
        commit: source.commit(feature.source_commit),
        tags: tags(feature),
        aside: report.window().day(feature.landed).to_string().into(),
        facts: facts.into_iter().filter(|(_, lines)| !lines.is_empty()).collect(),
    }
}

fn tags(feature: &Feature) -> Vec<&'static str> {
    let is_told = feature.verdict < Verdict::Unknown;
    let tags = [
        (feature.is_fix && is_told, "bug fix"),
        (feature.kind == ChangeKind::Presentation && is_told, "presentation"),
        (feature.kind == ChangeKind::Data && is_told, "data"),
        (feature.doubtful, "doubtful"),
        (feature.bypassed, "bypassed"),
        (feature.corrected, "corrected"),
    ];
    let proof = feature.evidence.map(|it| it.name()).into_iter().chain(feature.replay.map(|it| it.name()));
    tags.into_iter().filter(|(holds, _)| *holds).map(|(_, tag)| tag).chain(proof).collect()
}

fn reasons(feature: &Feature) -> Vec<StyledText> {
    let corrected = feature.correction_reason.as_ref().zip(feature.original_verdict);
    let lines = [
        corrected.map(|(reason, ours)| format!("Corrected from {}: {reason}", ours.name())),
        Some(explain::finding(feature.main_change())),
        (feature.verdict == Verdict::TestAfter && feature.with_tests)
            .then(|| "The test landed together with the code.".into()),
        feature.doubtful.then(|| {
            format!("This verdict is doubtful: we are {:.0}% sure of it.", 100.0 * feature.confidence)
        }),
        feature
            .provisional
            .then(|| "A test within 7 days of the code would still make it test-after.".into()),
        feature.bypass_reason.as_ref().map(|reason| format!("Bypassed: {reason}")),
        feature.replay.map(|outcome| format!("Replayed: {}.", outcome.meaning())),
    ];
    lines.into_iter().flatten().map(StyledText::from).collect()
}

fn few(lines: impl ExactSizeIterator<Item = StyledText>, feature: &Feature) -> Vec<StyledText> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let command = StyledText::code(&format!("testfirst explain {}", &feature.id[..8]));
    let rest =
        (more > 0).then(|| StyledText::styled(&format!("and {more} more, in "), Style::Quiet).then(command));
    lines.take(MOST_LISTED).chain(rest).collect()
}

/// A line for each file, those with the feature's verdict first.
fn changes(Item { feature, source, .. }: Item) -> Vec<StyledText> {
    let mut by_file: BTreeMap<(&str, Verdict), Vec<&Change>> = BTreeMap::new();
    feature
        .changes
        .iter()
        .for_each(|change| by_file.entry((&change.path, change.verdict)).or_default().push(change));
    let size = |changes: &[&Change]| changes.iter().map(|change| change.lines as usize).sum::<usize>();
    let mut files: Vec<Vec<&Change>> = by_file.into_values().collect();
    files.sort_by_key(|changes| {
        (
            changes[0].verdict != feature.verdict,
            changes[0].verdict >= Verdict::Unknown,
            Reverse(size(changes)),
        )
    });
    let line = |changes: &Vec<&Change>| {
        let first = changes[0];
        let mut names: Vec<String> = Vec::new();
        for name in changes.iter().flat_map(|change| change.definitions.iter()).map(ToString::to_string) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let more = (names.len() > MOST_LISTED)
            .then(|| StyledText::from(format!("and {} more", names.len() - MOST_LISTED)));
        let shown = StyledText::joined(
            names.iter().take(MOST_LISTED).map(|name| StyledText::code(name)).chain(more),
            ", ",
        );
        let differs = if first.verdict == feature.verdict {
            String::new()
        } else {
            format!(", {}", first.verdict.name())
        };
        source
            .file(first.commit, &first.path, first.line)
            .then(if names.is_empty() { "" } else { ": " })
            .then(shown)
            .then(StyledText::styled(&format!(" ({}{differs})", count(size(changes), "line")), Style::Quiet))
    };
    few(files.iter().map(line), feature)
}

fn tests(Item { feature, source, .. }: Item) -> Vec<StyledText> {
    let mut tests = Vec::new();
    for change in [feature.main_change()].into_iter().chain(&feature.changes) {
        let test = change.test_path.as_deref().zip(change.test_commit);
        tests.extend(test.filter(|(path, _)| tests.iter().all(|(known, _)| known != path)));
    }
    few(
        tests
            .iter()
            .map(|(path, commit)| source.file(*commit, path, 1).then(" in ").then(source.commit(*commit))),
        feature,
    )
}
