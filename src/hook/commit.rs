//! Before a commit: the guard, and the trailers that say how the work came about.

use anyhow::Result;

use super::assess::Assessment;
use super::journal::{Entry, Kind, Test};
use super::kept::{State, state};
use super::outside::Author;
use super::snapshot::Changed;
use super::workspace::Workspace;
use crate::audit::REFACTORED_TRAILER;
use crate::code::Role;
use crate::guard::{self, ACCEPT_TRAILER};
use crate::history::{WorkState, trailers};

const EVIDENCE_TRAILER: &str = "TDD-Evidence";
/// Only the first is still given.
const EVIDENCE: [&str; 2] = ["witnessed", "saved-first"];

/// Why the staged work should not be committed with this message, if there is a reason.
pub fn objection(workspace: &Workspace, message: &str) -> Result<Option<String>> {
    let entries = workspace.journal.recent()?;
    // Between an agent's turns there is nothing to catch up with, and the user's commits stay quick.
    if entries.iter().rfind(|entry| entry.snapshot.is_some()).is_some_and(|entry| !entry.kind.is_stop()) {
        workspace.catch_up(Author::Agent)?;
    }
    let unfinished = workspace.end_refactoring()?;
    if trailers(message, ACCEPT_TRAILER).any(|reason| !reason.is_empty()) {
        return Ok(None);
    }
    let review = guard::review_work(workspace.repo, workspace.classifier.settings, WorkState::Staged)?;
    let staged = staged(workspace)?;
    let text = |path: &str| staged.iter().find(|file| file.path == path).map(|file| file.after.clone());
    let mut problems = workspace.tampered_tests(review.open().cloned().collect(), text)?;
    problems.extend(unfinished);
    let remedy = format!("If that is deliberate, end the commit message with `{ACCEPT_TRAILER}: REASON`.");
    Ok((!problems.is_empty()).then(|| format!("{}\n{remedy}", problems.join("\n"))))
}

/// The message with the evidence that holds for every staged change of behaviour.
pub fn with_evidence(workspace: &Workspace, message: &str) -> Result<String> {
    let staged = staged(workspace)?;
    let sources: Vec<_> =
        staged.iter().filter(|file| file.role == Role::Source).map(Changed::version).collect();
    let assessments = workspace.assess(&sources)?;
    let is_harmless = assessments.iter().all(|it| *it == Assessment::Harmless);
    // A trailer would turn the empty message that aborts a commit into a real one.
    if is_harmless || workspace.repo.merging().is_some() || workspace.repo.is_empty_message(message)? {
        return Ok(message.into());
    }
    // An amended or reused message may carry evidence that was about other code.
    let message: String = message.split_inclusive('\n').filter(|line| !is_evidence(line)).collect();
    let (mut edits, mut is_followed, mut added) = (Vec::new(), true, Vec::new());
    for (source, assessment) in sources.iter().zip(assessments) {
        // The tests run on the working tree, so they say nothing of a file that is staged otherwise.
        match workspace.trail(source)?.filter(|_| workspace.text(source.path) == source.after) {
            Some(trail) => {
                let is_named = assessment != Assessment::Harmless
                    && is_refactoring(&workspace.journal.recent()?, &trail);
                added.extend(is_named.then(|| format!("{REFACTORED_TRAILER}: {}", source.path)));
                edits.extend(trail);
            }
            None if matches!(assessment, Assessment::Harmless | Assessment::Doubtful) => {}
            None => is_followed = false,
        }
    }
    if is_followed && is_witnessed(workspace, &edits, &staged)? {
        added.push(format!("{EVIDENCE_TRAILER}: {}", EVIDENCE[0]));
    }
    added.retain(|trailer| !message.lines().any(|line| line == trailer));
    added.iter().try_fold(message, |message, trailer| workspace.repo.add_trailer(&message, trailer))
}

/// Whether these edits needed no test, thanks to a declared refactoring that ended with the tests passing.
fn is_refactoring(entries: &[Entry], edits: &[usize]) -> bool {
    let ends_green = |at: usize| {
        let end = entries[at..]
            .iter()
            .find(|it| it.kind == Kind::Refactored || (it.kind.is_stop() && it.kind != Kind::StopBlock));
        end.is_some_and(|it| matches!(it.kind, Kind::Refactored | Kind::Stop))
    };
    let mut declared = edits.iter().filter(|&&at| entries[at].kind == Kind::Restructured).peekable();
    declared.peek().is_some()
        && declared.all(|&at| ends_green(at))
        && edits.iter().all(|&at| entries[at].kind.needs_no_test())
}

fn is_evidence(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, value)| {
        key.eq_ignore_ascii_case(EVIDENCE_TRAILER)
            && EVIDENCE.iter().any(|it| value.trim().eq_ignore_ascii_case(it))
    })
}

/// Whether a test failed before each of these edits that needed one, passed unchanged, and is in the commit.
fn is_witnessed(workspace: &Workspace, edits: &[usize], staged: &[Changed]) -> Result<bool> {
    let entries = workspace.journal.recent()?;
    let reds: Vec<(usize, &Entry)> =
        edits.iter().map(|&at| (at, &entries[at])).filter(|it| !it.1.kind.needs_no_test()).collect();
    if reds.is_empty() || reds.iter().any(|(_, entry)| entry.kind != Kind::Red) {
        return Ok(false);
    }
    let mut files: Vec<String> =
        reds.iter().flat_map(|(_, it)| &it.cases).map(|test| test.file.clone()).collect();
    files.sort();
    files.dedup();
    let to_commit = |path: &str| match staged.iter().find(|file| file.path == path) {
        Some(file) => Ok(file.after.clone()),
        None => workspace.committed_text(path),
    };
    let sources: Vec<String> = reds.iter().map(|(_, entry)| entry.path.clone()).collect();
    files.retain(|file| workspace.root.join(file).is_file());
    if files.is_empty() {
        return Ok(false);
    }
    let outcome = workspace.run_tests(&files, &sources)?;
    workspace.note_passes(&outcome)?;
    if !workspace.tampered_tests(Vec::new(), |path| to_commit(path).ok())?.is_empty() {
        return Ok(false);
    }

    let (entries, kept) = (workspace.journal.recent()?, workspace.kept_tests()?);
    let is_committed = |test: &Test| {
        to_commit(&test.file).is_ok_and(|text| {
            let holds_it = kept.iter().any(|it| it.test == *test && workspace.still_holds(it, &text));
            holds_it || (!text.is_empty() && text == workspace.text(&test.file))
        })
    };
    let proves = |at: usize, test: &Test| {
        state(&entries, at, test) == State::Passed && is_committed(test) && !outcome.fails(test)
    };
    // A mended test proves the earlier edits too, if it failed again before it passed.
    let proves_again = |at: usize, test: &Test| {
        let mut later =
            reds.iter().filter(|it| it.0 > at).flat_map(|&(at, it)| it.cases.iter().map(move |it| (at, it)));
        state(&entries, at, test) == State::Mended
            && later.any(|(at, it)| it.is_version_of(test) && proves(at, it))
    };
    Ok(reds
        .iter()
        .all(|&(at, entry)| entry.cases.iter().any(|test| proves(at, test) || proves_again(at, test))))
}

/// The staged files that hold code.
fn staged(workspace: &Workspace) -> Result<Vec<Changed>> {
    let mut files = Vec::new();
    for change in workspace
        .repo
        .work(workspace.head, WorkState::Staged)?
        .into_iter()
        .filter(|it| workspace.is_code(&it.path))
    {
        let (before, after) = (workspace.text_of(&change.old)?, workspace.text_of(&change.new)?);
        let role = workspace.role_of_edit(&change.path, &before, &after)?;
        files.push(Changed { path: change.path, role, before, after });
    }
    Ok(files)
}
