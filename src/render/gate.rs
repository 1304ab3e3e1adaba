//! The gate's outcome, for a terminal, a pull request, GitHub Actions and GitLab.

use std::io::{self, Write};

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::sheet::{Cell, Sheet};
use super::text::{count, markdown, plain, shortened};
use crate::audit::BYPASS_TRAILER;
use crate::config::FILE_NAME;
use crate::gate::{GateFinding, GateOutcome, Level};

/// With these limits a job summary stays under the 1 MiB past which GitHub drops it.
const MARKDOWN_ROWS: usize = 200;
const MESSAGE_CHARS: usize = 400;

fn conclusion(outcome: &GateOutcome) -> String {
    let counted = |level: Level| outcome.findings.iter().filter(|finding| finding.level == level).count();
    let (errors, warnings) = (counted(Level::Error), counted(Level::Warning));
    let verdict = match outcome.would_fail {
        _ if !outcome.passed => format!("Failed with {}", count(errors, "error")),
        0 if warnings == 0 => "Passed".into(),
        0 => format!("Passed with {}", count(warnings, "warning")),
        warned => {
            format!("Passed, but {} would fail without --warn or `warn = true`", count(warned, "finding"))
        }
    };
    let scope = match (outcome.window.start.or(outcome.window.end), outcome.revision.contains("..")) {
        (None, true) => outcome.revision.clone(),
        _ => format!("{}, {}", outcome.revision, outcome.window.label),
    };
    let rate = match outcome.summary.judged {
        0 if errors + warnings > 0 => "no feature needs a test".into(),
        0 => "nothing to judge".into(),
        _ => {
            format!("{} comply with the {} policy", outcome.summary.compliance_rate(), outcome.policy.name())
        }
    };
    let caveat = if outcome.paths_only { " This is a rough estimate from file names alone." } else { "" };
    format!("{verdict}: {rate} ({scope}).{caveat}")
}

/// `path:line`, which an editor can open.
fn place(finding: &GateFinding) -> Option<String> {
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    Some(format!("{}{line}", finding.path.as_ref()?))
}

fn advice(finding: &GateFinding) -> String {
    // Shortened apart, so that a long message does not cut off its remedy.
    let parts = [&finding.message].into_iter().chain(&finding.remedy);
    parts.map(|part| shortened(part, MESSAGE_CHARS)).collect::<Vec<_>>().join(" ")
}

fn hint(outcome: &GateOutcome) -> Option<String> {
    let fails_work = |finding: &GateFinding| finding.level == Level::Error && finding.feature.is_some();
    let bypass = format!("`git commit --allow-empty -m \"{BYPASS_TRAILER}: REASON\"`");
    outcome.findings.iter().any(fails_work).then(|| match outcome.revision.contains("..") {
        true => format!("To let this work pass as it is, say why: {bypass}. It stays listed."),
        false => format!(
            "To let the latest work pass as it is, say why: {bypass}. If a verdict is wrong, run \
             `testfirst correct COMMIT --verdict VERDICT --reason TEXT`. Both stay listed."
        ),
    })
}

pub fn write_text(outcome: &GateOutcome, out: &mut dyn Write) -> io::Result<()> {
    for finding in &outcome.findings {
        let place = place(finding).map(|place| format!("{place}: ")).unwrap_or_default();
        let commit = finding.commit.map(|commit| format!(" in {}", commit.short())).unwrap_or_default();
        writeln!(out, "{}", plain(&format!("{place}{}: {}{commit}", finding.level.name(), finding.rule)))?;
        for line in [&finding.message].into_iter().chain(&finding.remedy) {
            writeln!(out, "  {}", plain(line))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", plain(&conclusion(outcome)))?;
    hint(outcome).iter().try_for_each(|hint| writeln!(out, "{hint}"))
}

pub fn write_markdown(outcome: &GateOutcome, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## testfirst check\n\n{}\n", markdown(&conclusion(outcome)))?;
    let mut sheet = Sheet::new(["Level", "Rule", "File", "Commit", "Finding"]);
    for finding in outcome.findings.iter().take(MARKDOWN_ROWS) {
        sheet.row([
            finding.level.name().into(),
            finding.rule.into(),
            shortened(&place(finding).unwrap_or_default(), MESSAGE_CHARS).into(),
            finding.commit.map(|commit| commit.short()).unwrap_or_default().into(),
            advice(finding).into(),
        ]);
    }
    if !sheet.rows.is_empty() {
        sheet.write_markdown(out)?;
    }
    if outcome.findings.len() > MARKDOWN_ROWS {
        writeln!(out, "\nAnd {} more.", outcome.findings.len() - MARKDOWN_ROWS)?;
    }
    hint(outcome).iter().try_for_each(|hint| writeln!(out, "\n{hint}"))
}

/// Every finding, with the keys of the JSON as columns.
pub fn sheet(outcome: &GateOutcome) -> Sheet {
    let mut sheet = Sheet::new([
        "level",
        "rule",
        "message",
        "remedy",
        "path",
        "line",
        "commit",
        "feature",
        "expected_test",
    ]);
    let optional = |text: Option<String>| text.map(Cell::from).unwrap_or_default();
    for finding in outcome.findings.iter().cloned() {
        sheet.row([
            finding.level.name().into(),
            finding.rule.into(),
            finding.message.into(),
            optional(finding.remedy),
            optional(finding.path),
            finding.line.map(Cell::number).unwrap_or_default(),
            optional(finding.commit.map(|commit| commit.to_string())),
            optional(finding.feature),
            optional(finding.expected_test),
        ]);
    }
    sheet
}

/// A workflow command for each finding. GitHub keeps the first ten of each level.
pub fn write_annotations(outcome: &GateOutcome, out: &mut dyn Write) -> io::Result<()> {
    let data = |text: &str| plain(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for finding in &outcome.findings {
        let file = finding.path.as_ref().map(|path| format!("file={},", property(path))).unwrap_or_default();
        let line = finding.line.map(|line| format!("line={line},")).unwrap_or_default();
        let title = property(&format!("testfirst: {}", finding.rule));
        writeln!(out, "::{} {file}{line}title={title}::{}", finding.level.name(), data(&advice(finding)))?;
    }
    Ok(())
}

/// GitLab needs a file for every entry, so findings about the whole window point at the settings.
pub fn code_quality(outcome: &GateOutcome) -> Value {
    let entry = |finding: &GateFinding| {
        let path = finding.path.as_deref().unwrap_or(FILE_NAME);
        // Without commit ids, so that a rebase does not make an old finding look new.
        let identity = format!("{} {path} {:?} {}", finding.rule, finding.line, finding.message);
        let severity = ["major", "minor", "info"][finding.level as usize];
        json!({
            "description": plain(&advice(finding)),
            "check_name": format!("testfirst/{}", finding.rule),
            "fingerprint": format!("{:032x}", xxh3_128(identity.as_bytes())),
            "severity": severity,
            "location": {"path": path, "lines": {"begin": finding.line.unwrap_or(1)}},
        })
    };
    outcome.findings.iter().map(entry).collect()
}
