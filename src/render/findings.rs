//! The guard's findings, as text for a terminal and as rows.

use std::io::{self, Write};

use super::sheet::{Cell, Sheet};
use super::text::{count, markdown, plain};
use crate::guard::{ACCEPT_TRAILER, Finding, Review, Standing};

pub fn sheet<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Sheet {
    let mut sheet = Sheet::new([
        "rule",
        "path",
        "line",
        "commit",
        "test",
        "message",
        "before",
        "after",
        "standing",
        "reason",
        "confidence",
        "doubtful",
    ]);
    for finding in findings.into_iter().cloned() {
        let (confidence, is_doubtful) = (format!("{:.2}", finding.confidence), finding.is_doubtful());
        sheet.row([
            finding.rule.name().into(),
            finding.path.into(),
            Cell::number(finding.line),
            finding.commit.map(|commit| commit.to_string()).unwrap_or_default().into(),
            finding.test.into(),
            finding.message.into(),
            finding.before.into(),
            finding.after.into(),
            finding.standing.name().into(),
            finding.reason.unwrap_or_default().into(),
            confidence.into(),
            is_doubtful.to_string().into(),
        ]);
    }
    sheet
}

/// One finding, starting with `path:line` so that an editor can open it.
pub fn write_finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let commit = finding.commit.map(|commit| format!(" in {}", commit.short())).unwrap_or_default();
    let (mark, doubts) =
        if finding.is_doubtful() { (" (doubtful)", finding.doubts_in_words()) } else { ("", String::new()) };
    writeln!(
        out,
        "{}",
        plain(&format!("{}:{}: {}{commit}{mark}", finding.path, finding.line, finding.rule.name()))
    )?;
    let outcome = match finding.standing {
        Standing::Open if finding.is_doubtful() => ("but", doubts.as_str()),
        Standing::Open => ("to do", finding.remedy.as_str()),
        Standing::Accepted => ("accepted", finding.reason.as_deref().unwrap_or_default()),
        Standing::Undone => ("undone", "a later commit put it right"),
    };
    let parts = [
        ("test", &*finding.test),
        ("what", &finding.message),
        ("before", &finding.before),
        ("after", &finding.after),
        outcome,
    ];
    for (label, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
        writeln!(out, "  {label:<8}  {}", plain(text))?;
    }
    writeln!(out)
}

/// Every finding, what could not be read, and a last line that sums up `scope`.
pub fn write_review(out: &mut dyn Write, review: &Review, scope: &str) -> io::Result<()> {
    review.doubtful.iter().chain(&review.findings).try_for_each(|finding| write_finding(out, finding))?;
    unread(review).try_for_each(|line| writeln!(out, "{}", plain(&line)))?;
    writeln!(out, "{}", plain(&conclusion(review, scope)))?;
    if review.open().next().is_some() {
        writeln!(
            out,
            "If a change is deliberate, say why in the commit message: `{ACCEPT_TRAILER}: REASON`."
        )?;
    }
    Ok(())
}

pub fn unread(review: &Review) -> impl Iterator<Item = String> {
    review.unread.iter().map(|unread| {
        let commit = unread.commit.map(|commit| commit.short());
        let place: Vec<&str> = [unread.path.as_str()]
            .into_iter()
            .chain(commit.as_deref())
            .filter(|part| !part.is_empty())
            .collect();
        format!("Not checked: {}: {}.", place.join(" in "), unread.reason)
    })
}

pub fn conclusion(review: &Review, scope: &str) -> String {
    let (open, all) = (review.open().count(), review.findings.len());
    let which = if review.unread.is_empty() { "The tests" } else { "The tests that could be read" };
    let firm = match open {
        0 if all == 0 && !review.doubtful.is_empty() => format!("No firm finding in {scope}."),
        0 if all == 0 => format!("{which} are intact in {scope}."),
        0 => format!("Nothing is open in {scope}: {} accepted or undone.", count(all, "finding")),
        _ if open == all => format!("{} in {scope}.", count(open, "finding")),
        _ => format!("{} in {scope}, and {} accepted or undone.", count(open, "open finding"), all - open),
    };
    match review.doubtful.len() {
        0 => firm,
        1 => format!("{firm} 1 doubtful finding is worth a look, but fails nothing."),
        many => format!("{firm} {many} doubtful findings are worth a look, but fail nothing."),
    }
}

pub fn write_markdown(out: &mut dyn Write, review: &Review, scope: &str) -> io::Result<()> {
    writeln!(out, "{}\n", markdown(&conclusion(review, scope)))?;
    unread(review).try_for_each(|line| writeln!(out, "{}\n", markdown(&line)))?;
    if review.all().next().is_none() { Ok(()) } else { sheet(review.all()).write_markdown(out) }
}
