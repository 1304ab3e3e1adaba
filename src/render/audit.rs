//! An audit as a headline and a row per feature.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::sheet::{Cell, Sheet, Tone};
use super::text;
use crate::audit::{Audit, Feature, Summary, Verdict};

pub fn write_table(audit: &Audit, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    headline(audit).iter().try_for_each(|line| writeln!(out, "{}", text::plain(line)))?;
    if !audit.findings.features.is_empty() {
        writeln!(out)?;
        worst_first(audit, limit).write_table(out)?;
    }
    footnotes(audit, limit).iter().try_for_each(|line| writeln!(out, "{}", text::plain(line)))
}

pub fn write_markdown(audit: &Audit, limit: usize, out: &mut dyn Write) -> io::Result<()> {
    let paragraphs = |lines: Vec<String>, out: &mut dyn Write| {
        lines
            .iter()
            .filter(|line| !line.is_empty())
            .try_for_each(|line| writeln!(out, "{}\n", text::markdown(line.trim())))
    };
    write!(out, "## ")?;
    paragraphs(headline(audit), out)?;
    if !audit.findings.features.is_empty() {
        worst_first(audit, limit).write_markdown(out)?;
        writeln!(out)?;
    }
    paragraphs(footnotes(audit, limit), out)
}

fn headline(audit: &Audit) -> Vec<String> {
    let summary = &audit.summary;
    let mut lines = vec![format!(
        "{}: {} at {}, {}",
        audit.repository,
        audit.revision,
        audit.tip.short(),
        audit.window.label
    )];
    if audit.paths_only {
        lines.push("This is a rough estimate from file names alone (--paths-only).".into());
    }
    lines.push(String::new());
    if summary.judged == 0 {
        let why = if summary.features == 0 {
            "no production code landed in this window".into()
        } else {
            verdict_counts(summary)
        };
        lines.push(format!("Nothing to judge: {why}."));
        return lines;
    }
    lines.extend([
        format!("  Test-first rate  {}", summary.test_first_rate()),
        format!("  Compliance rate  {} under the {} policy", summary.compliance_rate(), audit.policy.name()),
        format!("  {:<15}  {}", text::count(summary.features, "feature"), verdict_counts(summary)),
    ]);
    lines
}

/// `4 test-first, 5 test-after, 1 untested`.
pub fn verdict_counts(summary: &Summary) -> String {
    let present = Verdict::ALL.into_iter().filter(|verdict| summary.count(*verdict) > 0);
    present
        .map(|verdict| format!("{} {}", summary.count(verdict), verdict.name()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Those that do not comply, then by verdict, then the larger.
pub fn ranked(features: &[Feature]) -> Vec<&Feature> {
    let mut ranked: Vec<&Feature> = features.iter().collect();
    let size = |feature: &Feature| feature.lines.get(&feature.verdict).copied();
    ranked.sort_by_cached_key(|feature| {
        (
            feature.verdict >= Verdict::Unknown,
            feature.compliant || !feature.judged,
            feature.verdict == Verdict::Exempt,
            Reverse(feature.verdict),
            Reverse(size(feature)),
        )
    });
    ranked
}

pub fn verdict_cell(verdict: Verdict, notes: &[&str]) -> Cell {
    let tone = match verdict {
        Verdict::TestFirst => Tone::Good,
        Verdict::TestAfter => Tone::Warning,
        Verdict::Untested => Tone::Bad,
        Verdict::SameCommit | Verdict::Squashed => {
            return [&[verdict.name()], notes].concat().join(", ").into();
        }
        Verdict::Unknown | Verdict::Exempt => Tone::Quiet,
    };
    Cell::toned([&[verdict.name()], notes].concat().join(", "), tone)
}

/// The features that get a row. Exempt ones do only when there is room for all.
fn listed(audit: &Audit, limit: usize) -> usize {
    let Summary { features, exempt, .. } = audit.summary;
    if features <= limit { features } else { limit.min((features - exempt).max(1)) }
}

fn worst_first(audit: &Audit, limit: usize) -> Sheet {
    let mut sheet = Sheet::new(["Id", "Feature", "Verdict", "Gap", "Test", "Source"]).unbroken(&[0, 2, 3]);
    for feature in ranked(&audit.findings.features).into_iter().take(listed(audit, limit)) {
        let notes: Vec<&str> = feature
            .bypassed
            .then_some("bypassed")
            .into_iter()
            .chain(feature.evidence.map(|report| report.name()))
            .collect();
        let counted = feature.lines.range(..Verdict::Unknown).map(|(_, lines)| *lines);
        let (total, own) =
            (counted.sum::<u32>(), feature.lines.get(&feature.verdict).copied().unwrap_or_default());
        let split = if own < total { format!(" ({own} of {total} lines)") } else { String::new() };
        let has_order = matches!(feature.verdict, Verdict::TestFirst | Verdict::TestAfter);
        sheet.row([
            feature.id[..8].into(),
            text::shortened(&feature.title, 60).into(),
            verdict_cell(feature.verdict, &notes),
            feature.gap_seconds.filter(|_| has_order).map(text::duration).unwrap_or_default().into(),
            feature.test_path.as_deref().unwrap_or_default().into(),
            format!("{}{split}", feature.source_path).into(),
        ]);
    }
    sheet
}

fn footnotes(audit: &Audit, limit: usize) -> Vec<String> {
    let features = &audit.findings.features;
    let mut lines = Vec::new();
    if listed(audit, limit) < features.len() {
        let rest = Summary::of(ranked(features).into_iter().skip(listed(audit, limit)));
        lines.push(format!("And {} more: {}. --limit 0 lists all.", rest.features, verdict_counts(&rest)));
    }
    for feature in features {
        lines.extend(
            feature
                .bypass_reason
                .iter()
                .map(|reason| format!("Bypassed: {} {}: {reason}", &feature.id[..8], feature.title)),
        );
    }
    if let Some(fetch) = &audit.reveal_squashes {
        lines.push(format!(
            "Squash merges hide the order of {}. To reveal it:",
            text::count(audit.summary.squashed, "feature")
        ));
        lines.push(format!("  {fetch}"));
    }
    if !features.is_empty() {
        lines.push("`testfirst explain ID` shows the evidence for a verdict.".into());
    }
    lines
}

/// Every feature, with the keys of the JSON as columns.
pub fn feature_sheet(audit: &Audit) -> Sheet {
    let columns = [
        "repository",
        "id",
        "title",
        "verdict",
        "bypassed",
        "gap_seconds",
        "commits",
        "judged",
        "compliant",
        "landed",
        "source_path",
        "test_path",
    ];
    let mut sheet = Sheet::new(columns);
    for feature in &audit.findings.features {
        sheet.row([
            audit.repository.as_str().into(),
            feature.id.as_str().into(),
            feature.title.as_str().into(),
            feature.verdict.name().into(),
            feature.bypassed.to_string().into(),
            feature.gap_seconds.map(Cell::number).unwrap_or_default(),
            feature.commits.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ").into(),
            feature.judged.to_string().into(),
            feature.compliant.to_string().into(),
            feature.landed.to_rfc3339().into(),
            (*feature.source_path).into(),
            feature.test_path.as_deref().unwrap_or_default().into(),
        ]);
    }
    sheet
}
