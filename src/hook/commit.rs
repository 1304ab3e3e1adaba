//! Before a commit: the guard, and the `TDD-Evidence:` trailer.

use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::witness::is_witnessed;
use super::{Workspace, stop};
use crate::guard::{self, ACCEPT_TRAILER};
use crate::history::{FileChange, Work, trailers};

const EVIDENCE_TRAILER: &str = "TDD-Evidence";
/// A checkout, a stash or a formatter writes many files within this time, in no meaningful order.
const LEAST_GAP: Duration = Duration::from_millis(200);

/// Why the staged work should not be committed with this message, if there is a reason.
pub fn objection(workspace: &Workspace, message: &str) -> Result<Option<String>> {
    let mut review = guard::review_work(workspace.repo, workspace.classifier.settings, Work::Staged)?;
    for reason in trailers(message, ACCEPT_TRAILER) {
        review.findings.iter_mut().for_each(|finding| finding.accept(reason));
    }
    let remedy = format!("If that is deliberate, end the commit message with `{ACCEPT_TRAILER}: REASON`.");
    Ok(stop::describe(review.open()).map(|findings| format!("{findings}\n{remedy}")))
}

/// The message with the evidence that holds for every staged change of behaviour.
pub fn with_evidence(workspace: &Workspace, message: &str) -> Result<String> {
    let staged = workspace.repo.work(workspace.head, Work::Staged)?;
    let sources = workspace.behaviour_changes(&staged)?;
    // A trailer would turn the empty message that aborts a commit into a real one.
    if sources.is_empty() || workspace.repo.merging().is_some() || workspace.repo.is_empty_message(message)? {
        return Ok(message.into());
    }
    let journal = workspace.journal.recent()?;
    let (mut witnessed, mut saved_first) = (true, true);
    for source in staged.iter().filter(|change| sources.contains(&change.path)) {
        let text = workspace.text_of(&source.new)?;
        if !is_witnessed(&journal, &source.path, &text) {
            witnessed = false;
            saved_first = saved_first && was_saved_after_a_test(workspace, &source.path, &text, &staged)?;
        }
    }
    // An amended or reused message may carry evidence that was about other code.
    let is_old_evidence = |line: &str| {
        let is_evidence =
            |value: &str| ["witnessed", "saved-first"].iter().any(|it| value.eq_ignore_ascii_case(it));
        line.split_once(':').is_some_and(|(key, value)| {
            key.eq_ignore_ascii_case(EVIDENCE_TRAILER) && is_evidence(value.trim())
        })
    };
    let message: String = message.split_inclusive('\n').filter(|line| !is_old_evidence(line)).collect();
    match [(witnessed, "witnessed"), (saved_first, "saved-first")].into_iter().find(|(holds, _)| *holds) {
        Some((_, evidence)) => {
            workspace.repo.add_trailer(&message, &format!("{EVIDENCE_TRAILER}: {evidence}"))
        }
        None => Ok(message),
    }
}

/// Whether every staged test of the source was last saved clearly before it.
fn was_saved_after_a_test(
    workspace: &Workspace,
    source: &str,
    text: &str,
    staged: &[FileChange],
) -> Result<bool> {
    let saved =
        |path: &str| -> Option<SystemTime> { workspace.root.join(path).metadata().ok()?.modified().ok() };
    let is_earlier = |test: &String| {
        let gap = saved(source).zip(saved(test)).and_then(|(source, test)| source.duration_since(test).ok());
        gap.is_some_and(|gap| gap >= LEAST_GAP)
    };
    let mut tests = workspace.related_tests(source, text)?.changed;
    tests.retain(|test| staged.iter().any(|change| &change.path == test));
    Ok(!tests.is_empty() && tests.iter().all(is_earlier))
}
