//! At the end of a turn: sends the agent back while the suite is red or tests were bent.

use anyhow::{Result, ensure};
use chrono::{TimeDelta, Utc};

use super::journal::{Entry, Kind};
use super::runs::SHOWN_LINES;
use super::{Decision, Workspace};
use crate::guard::{self, Finding};
use crate::history::Work;
use crate::runner::Status;

/// Only Claude Code limits how often an agent is sent back, so we do.
const MAX_BLOCKS_IN_A_ROW: usize = 3;
const PAUSE_MARK: &str = "tdd-pause:";
const PAUSE_LASTS: TimeDelta = TimeDelta::minutes(30);
const NAMED_FINDINGS: usize = 10;

/// Lets the next stop through, whatever state the tests are in.
pub fn pause(workspace: &Workspace, reason: &str) -> Result<()> {
    ensure!(
        !reason.trim().is_empty(),
        "a pause needs a reason, as in: testfirst hook pause \"the test is wrong\""
    );
    workspace.journal.record(Entry::new(Kind::Pause, "").because(reason.trim()))
}

pub fn decide(workspace: &Workspace, last_message: &str, agent_type: &str) -> Result<Decision> {
    // The guardian may not edit, so it could mend nothing.
    if agent_type == "test-guardian" {
        return Ok(Decision::NoObjection);
    }
    let (journal, problems) = (&workspace.journal, problems(workspace)?);
    if problems.is_empty() {
        journal.record(Entry::new(Kind::Stop, ""))?;
        return unchecked_edits(workspace);
    }
    let entries = journal.recent()?;
    let own_stops =
        entries.iter().rev().filter(|entry| entry.session == journal.session && entry.kind.is_stop());
    let blocks = own_stops.take_while(|entry| entry.kind == Kind::StopBlock).count();
    let gave_up = || (blocks >= MAX_BLOCKS_IN_A_ROW).then(|| format!("not mended after {blocks} reminders"));
    let headline = problems[0].lines().next().unwrap_or_default();
    if let Some(reason) = reason_to_pause(last_message, &entries).or_else(gave_up) {
        journal.record(Entry::new(Kind::StopBypass, "").because(&reason))?;
        return Ok(Decision::TellUser(format!("testfirst let the agent stop ({reason}). {headline}")));
    }
    // If the count cannot be kept, this fails and the agent is not held.
    journal.record(Entry::new(Kind::StopBlock, "").because(headline))?;
    Ok(Decision::Block(format!(
        "testfirst: the work is not done. {}\n\nIf stopping here is deliberate, or a test is wrong, run \
         `testfirst hook pause \"REASON\"` or put a line `{PAUSE_MARK} REASON` in your answer; it is recorded.",
        problems.join("\n\n")
    )))
}

fn problems(workspace: &Workspace) -> Result<Vec<String>> {
    let review = guard::review_work(workspace.repo, workspace.classifier.settings, Work::Uncommitted)?;
    let mut problems: Vec<String> = describe(review.open()).into_iter().collect();
    match workspace.run_suite() {
        Ok(run) if run.failing().next().is_some() => {
            // A build error comes first in the output, and warnings can push it out of the end.
            let unloaded = run.failing().find(|case| case.status == Status::NotLoaded);
            let first = unloaded.map(|case| format!("{}\n", case.headline()));
            problems.push(format!(
                "The test suite is red.\n{}\n{}",
                first.unwrap_or_default(),
                run.last_lines(SHOWN_LINES)
            ));
        }
        Err(error) if problems.is_empty() => return Err(error),
        _ => {}
    }
    Ok(problems)
}

/// None if there are no findings.
pub fn describe<'a>(findings: impl Iterator<Item = &'a Finding>) -> Option<String> {
    let line = |it: &Finding| {
        format!(
            "- {}:{} {}: {}. {}",
            it.path,
            it.line,
            it.rule.name(),
            it.summary().trim_end_matches('.'),
            it.remedy
        )
    };
    let lines: Vec<String> = findings.take(NAMED_FINDINGS).map(line).collect();
    (!lines.is_empty())
        .then(|| format!("Tests check less than before (see `testfirst guard`).\n{}", lines.join("\n")))
}

fn reason_to_pause(last_message: &str, entries: &[Entry]) -> Option<String> {
    let decoration = |c: char| c.is_whitespace() || "`*".contains(c);
    let mut marked =
        last_message.lines().filter_map(|line| line.trim_matches(decoration).strip_prefix(PAUSE_MARK));
    let said = marked
        .find_map(|reason| Some(reason.trim_matches(decoration)).filter(|it| !["", "REASON"].contains(it)));
    let latest =
        entries.iter().rfind(|entry| matches!(entry.kind, Kind::Pause | Kind::Stop | Kind::StopBypass));
    let asked = latest.filter(|entry| entry.kind == Kind::Pause && Utc::now() - entry.time < PAUSE_LASTS);
    said.or(asked.map(|entry| entry.reason.as_str())).map(String::from)
}

/// A shell command changes files without asking the gate. The user may have done it, so this only informs.
fn unchecked_edits(workspace: &Workspace) -> Result<Decision> {
    let (entries, mut unchecked) = (workspace.journal.recent()?, Vec::new());
    for path in workspace.behaviour_changes(workspace.changes()?)? {
        let was_seen =
            entries.iter().any(|entry| entry.path == path && matches!(entry.kind, Kind::Red | Kind::Bypass));
        if !was_seen && workspace.related_tests(&path, &workspace.text(&path))?.changed.is_empty() {
            unchecked.push(path);
        }
    }
    Ok(match unchecked.is_empty() {
        true => Decision::NoObjection,
        false => Decision::TellUser(format!(
            "testfirst: changed outside the edit tools, with no test: {}",
            unchecked.join(", ")
        )),
    })
}
