//! A feature's timeline, written so that its author can check it against `git show`.

use std::io::{self, Write};

use chrono_tz::Tz;

use super::sheet::Sheet;
use super::text;
use crate::audit::{Change, CommitRow, Explanation, Grouping, Verdict};

pub fn write(story: &Explanation, zone: Tz, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = heading(story, zone);
    for row in &story.timeline {
        lines.push(String::new());
        lines.push(format!(
            "{}  {}  {}  {}",
            row.commit.short(),
            row.authored.with_timezone(&zone).format("%F %R"),
            row.author,
            row.subject
        ));
        lines.extend(commit_lines(story, row));
    }
    let feature = &story.feature;
    let mut shown: Vec<String> =
        feature.test_commit.iter().chain([&feature.source_commit]).map(|commit| commit.short()).collect();
    shown.dedup();
    lines.extend([String::new(), format!("Check it: git show {}", shown.join(" ")), String::new()]);
    lines.iter().try_for_each(|line| writeln!(out, "{}", text::plain(line)))
}

fn heading(story: &Explanation, zone: Tz) -> Vec<String> {
    let feature = &story.feature;
    let standing = match (feature.judged, feature.compliant) {
        (false, _) => "not judged",
        (true, true) => "complies",
        (true, false) => "does not comply",
    };
    let split: Vec<String> =
        feature.lines.iter().map(|(verdict, lines)| format!("{lines} {}", verdict.name())).collect();
    let grouping = match feature.grouped_by {
        Grouping::Merge => "one topic branch",
        Grouping::Squash => "one squashed pull request",
        Grouping::Ticket => "commits that name one ticket",
        Grouping::Closeness => "commits close in ancestry and content",
        Grouping::Alone => "a single commit",
    };
    let doubt = if feature.doubtful { ": doubtful, so `check` only warns" } else { "" };
    let mut lines = vec![
        format!("{}  {}", &feature.id[..8], feature.title),
        format!("  Verdict  {} ({standing})", feature.verdict.name()),
        format!("  Sure     {:.0}%{doubt}", feature.confidence * 100.0),
        format!("  Kind     {}", feature.kind.name()),
        format!("  Lines    {}", split.join(", ")),
        format!("  Work     {grouping}, landed {}", feature.landed.with_timezone(&zone).format("%F")),
    ];
    if let Some((reason, ours)) = feature.correction_reason.as_ref().zip(feature.original_verdict) {
        lines.push(format!("  Corrected from {}: {reason}", ours.name()));
    }
    lines.extend(feature.bypass_reason.iter().map(|reason| format!("  Bypass   {reason}")));
    lines.extend(feature.evidence.map(|report| format!("  Evidence {} (self-reported)", report.name())));
    lines.extend(
        feature.replay.map(|outcome| format!("  Replay   {}: {}", outcome.name(), outcome.meaning())),
    );
    lines.extend(
        feature
            .verdict_before_replay
            .map(|it| format!("           The replay decided: history alone says {}.", it.name())),
    );
    for (heading, reasons) in [("For", &story.supporting), ("Against", &story.opposing)] {
        let headings = [heading].into_iter().chain(std::iter::repeat(""));
        lines.extend(headings.zip(reasons).map(|(heading, reason)| format!("  {heading:8} {reason}")));
    }
    if feature.provisional {
        lines.push("  A test within 7 days of the code would still make it test-after.".into());
    }
    lines
}

fn commit_lines(story: &Explanation, row: &CommitRow) -> Vec<String> {
    let tested_here = story.changes.iter().filter(|change| change.test_commit == Some(row.commit));
    let tests: std::collections::BTreeSet<&str> =
        tested_here.filter_map(|change| change.test_path.as_deref()).collect();
    let mut lines: Vec<String> = tests.iter().map(|path| format!("  test  {path}")).collect();
    for (change, reasons) in
        story.changes.iter().zip(&story.reasons).filter(|(change, _)| change.commit == row.commit)
    {
        let doubt = if change.doubtful { " (doubtful)" } else { "" };
        lines.push(format!("  code  {}:{}  {}{doubt}", change.path, change.line, change.verdict.name()));
        lines.push(format!("        {}", finding(change)));
        lines.extend(reasons.iter().map(|reason| format!("        - {reason}")));
        lines.extend(change.turned_down.iter().map(|test| {
            let why = test.rules.in_words(None).into_iter().next().map(|why| format!(", though {why}"));
            let (commit, chance) = (test.commit.short(), test.confidence * 100.0);
            format!(
                "        Turned down: {} in {commit} ({chance:.0}% likely){}.",
                test.path,
                why.unwrap_or_default()
            )
        }));
    }
    lines
}

/// What decided a change's verdict, in a sentence.
pub fn finding(change: &Change) -> String {
    let test = change.test_path.as_deref().unwrap_or_default();
    let commit = change.test_commit.map(|commit| commit.short()).unwrap_or_default();
    let gap = text::duration(change.gap_seconds.unwrap_or_default());
    match (change.verdict, change.exemption) {
        (_, Some(exemption)) if change.inferred => format!("Inferred: {}.", exemption.meaning()),
        (_, Some(exemption)) => format!("Certain: {}.", exemption.meaning()),
        (Verdict::TestFirst, _) => format!("{test} came first, in {commit} ({gap} apart)."),
        (Verdict::SameCommit, _) => format!("{test} is in the same commit, which shows no order."),
        (Verdict::Squashed, _) => format!("{test} is in the same squash, which hides the order."),
        (Verdict::TestAfter, _) => format!("{test} followed, in {commit} ({gap} apart)."),
        (Verdict::Untested, _) => {
            "No test that was added or changed within 7 days, or on its branch, was found to be about it."
                .into()
        }
        (Verdict::Unknown | Verdict::Exempt, _) => {
            "The contents or the earlier history needed are not in this clone.".into()
        }
    }
}

pub fn sheet(stories: &[Explanation]) -> Sheet {
    let mut sheet = Sheet::new(["feature", "commit", "path", "verdict", "finding", "reasons"]);
    for (change, reasons) in stories.iter().flat_map(|story| story.changes.iter().zip(&story.reasons)) {
        sheet.row([
            change.feature.as_str().into(),
            change.commit.to_string().into(),
            (*change.path).into(),
            change.verdict.name().into(),
            finding(change).into(),
            reasons.join("; ").into(),
        ]);
    }
    sheet
}
