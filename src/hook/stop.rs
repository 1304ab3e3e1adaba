//! At a stop that ends work: sends the agent back while tests fail, were tampered with, or did not come first.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use super::assess::Assessment;
use super::journal::{Entry, Kind};
use super::outcome::Outcome;
use super::outside::Author;
use super::payload::Stop;
use super::reach::View;
use super::reply::Decision;
use super::snapshot::{Changed, Progress, Snapshot};
use super::steps::DeclaredStep;
use super::workspace::Workspace;
use crate::code::Role;
use crate::guard::{self, Finding};
use crate::history::Content;

/// Only Claude Code limits how often an agent is sent back, so we do.
const MAX_BLOCKS_IN_A_ROW: usize = 3;
const PAUSE_LASTS: TimeDelta = TimeDelta::minutes(30);
const PROSE: [&str; 4] = [".md", ".rst", ".adoc", ".mdc"];

#[derive(Default)]
struct StopReview {
    /// What no pause can make right.
    lapses: Vec<String>,
    /// A suite that fails only in tests that this work wrote.
    red: Option<String>,
    /// For the user alone.
    notes: Vec<String>,
}

pub fn decide(workspace: &Workspace, stop: &Stop) -> Result<Decision> {
    let (journal, work) = (&workspace.journal, workspace.present_work()?);
    let has_edited = || {
        work.iter().any(|it| it.speaker == journal.speaker && (it.kind == Kind::Edit || it.before.is_some()))
    };
    workspace.catch_up(Author::Agent)?;
    if stop.only_reads || (stop.is_subagent && !has_edited()) || workspace.waits_for(&stop.running)? {
        return Ok(Decision::NoObjection);
    }
    let StopReview { lapses, red, mut notes } = review(workspace)?;
    let end = |entry: Entry, notes: Vec<String>| {
        // What a subagent leaves is still its parent's work.
        if stop.is_subagent { journal.record(entry) } else { workspace.mark(entry) }?;
        workspace.copies.drop_old();
        Ok(if notes.is_empty() { Decision::NoObjection } else { Decision::TellUser(notes.join("\n")) })
    };
    notes.extend(work.iter().filter(|_| !stop.is_subagent).filter_map(declared));
    let problems: Vec<&str> = lapses.iter().chain(&red).map(String::as_str).collect();
    let Some(headline) = problems.first().and_then(|problem| problem.lines().next()) else {
        return end(Entry::new(Kind::Stop, ""), notes);
    };

    let entries = journal.recent()?;
    let own_stops =
        entries.iter().rev().filter(|entry| entry.speaker == journal.speaker && entry.kind.is_stop());
    let blocks = own_stops.take_while(|entry| entry.kind == Kind::StopBlock).count();
    let (kind, reason) = match reason_to_pause(&stop.last_message, &entries) {
        Some(reason) if lapses.is_empty() => (Kind::StopAtRed, reason),
        Some(reason) => (Kind::StopBypass, reason),
        None if blocks >= MAX_BLOCKS_IN_A_ROW => {
            (Kind::StopBypass, format!("not fixed after {blocks} reminders"))
        }
        None => {
            // If the count cannot be kept, this fails and the agent is not held.
            journal.record(Entry::new(Kind::StopBlock, "").because(headline))?;
            return Ok(Decision::Block(format!(
                "testfirst: the work is not done. {}\n\nIf the user asked you to stop here, or this is not yours to \
                 fix, end your answer with the line `tdd-pause: REASON`; the user is told.",
                problems.join("\n\n")
            )));
        }
    };
    // The next turn may answer this red through the shell.
    workspace.watch(&[])?;
    notes.insert(0, format!("testfirst let the agent stop ({reason}). {headline}"));
    end(Entry::new(kind, "").because(&reason), notes)
}

fn review(workspace: &Workspace) -> Result<StopReview> {
    let beginning = workspace.beginning()?;
    let is_known = beginning.is_some();
    let then = beginning.unwrap_or_else(|| workspace.last_commit());
    let (progress, mut review) = (workspace.since(&then)?, StopReview::default());
    let mut work = Vec::new();
    for file in &progress.files {
        work.extend(bears_on_tests(workspace, file)?.then_some(file));
    }
    if work.is_empty() {
        return Ok(review);
    }

    let suite = workspace.run_suite();
    if let Ok(suite) = &suite {
        workspace.note_passes(suite)?;
    }
    let text = |path: &str| progress.has(path).then(|| workspace.text(path));
    review.lapses = workspace.tampered_tests(findings(workspace, &then, &progress)?, text)?;
    let unchecked = without_a_red(workspace, &progress)?.join(", ");
    match (unchecked.is_empty(), is_known) {
        (true, _) => {}
        (false, true) => review.lapses.push(format!(
            "Behaviour changed with no failing test before it, in {unchecked}.\nTake that change out, write a test, \
             run it to see it fail, and then make the change again. If it only restructures, take it out, run \
             `echo \"tdd-refactor: REASON\"`, and make it again. Leave it if the user made it."
        )),
        // Without a beginning to compare with, it may be the user's own.
        (false, false) => review.notes.push(format!("testfirst: changed with no failing test first: {unchecked}")),
    }
    match suite {
        Ok(suite) => note_failure(workspace, &suite, &progress, &work, &mut review)?,
        Err(error) if review.lapses.is_empty() => return Err(error),
        Err(_) => {}
    }
    Ok(review)
}

/// Prose cannot break a test, and what a test run leaves behind is not work.
fn bears_on_tests(workspace: &Workspace, file: &Changed) -> Result<bool> {
    let is_prose = PROSE.iter().any(|ending| file.path.to_lowercase().ends_with(ending));
    let is_new = workspace.changes()?.iter().any(|it| it.path == file.path && it.old.is_none());
    let is_setting = crate::runner::is_manifest(&file.path);
    Ok(workspace.is_code(&file.path) || is_setting || !(is_new || (is_prose && !file.role.is_test_side())))
}

/// The guard's findings in this work's commits, and in what it left uncommitted.
fn findings(workspace: &Workspace, then: &Snapshot, progress: &Progress) -> Result<Vec<Finding>> {
    let (repo, settings) = (workspace.repo, workspace.classifier.settings);
    // A commit that was amended or reset away is no longer part of the work.
    let (mut commits, mut next) = (Vec::new(), workspace.head);
    while let Some(id) = next.filter(|id| progress.commits.contains(id)) {
        let commit = repo.commit(id)?;
        next = commit.parents.first().copied();
        commits.insert(0, commit);
    }
    let mut findings: Vec<Finding> =
        guard::review_commits(repo, settings, &commits, false)?.open().cloned().collect();
    // What a commit took from a test may be back in the working tree.
    findings.retain(|it| {
        it.before.is_empty()
            || !workspace.is_changed(&it.path)
            || !workspace.text(&it.path).contains(&it.before)
    });

    let mut changes = workspace.changes()?.to_vec();
    for change in changes.iter_mut().filter(|it| commits.is_empty() && then.copy_of(&it.path).is_some()) {
        let file = progress.files.iter().find(|it| it.path == change.path && it.role.is_test_side());
        if let Some(file) = file.filter(|it| !it.before.is_empty()) {
            change.old = Some(Content::Bytes(file.before.clone().into_bytes()));
        }
    }
    let uncommitted = guard::review_changes(repo, settings, changes)?;
    findings.extend(uncommitted.open().filter(|finding| progress.has(&finding.path)).cloned());
    Ok(findings)
}

fn without_a_red(workspace: &Workspace, progress: &Progress) -> Result<Vec<String>> {
    if workspace.repo.merging().is_some() {
        return Ok(Vec::new());
    }
    // A file that is back to someone else's commit, as after a stash, holds nothing new.
    let is_new =
        |file: &&Changed| workspace.is_changed(&file.path) || progress.committed.contains(&file.path);
    let sources: Vec<_> = progress.sources().filter(is_new).map(Changed::version).collect();
    let mut paths = Vec::new();
    for (source, assessment) in sources.iter().zip(workspace.assess(&sources)?) {
        if assessment == Assessment::Behaviour && workspace.trail(source)?.is_none() {
            paths.push(source.path.to_owned());
        }
    }
    Ok(paths)
}

fn note_failure(
    workspace: &Workspace,
    suite: &Outcome,
    progress: &Progress,
    work: &[&Changed],
    review: &mut StopReview,
) -> Result<()> {
    let Some(failure) = suite.failure() else { return Ok(()) };
    let kept = workspace.kept_tests()?;
    let is_driven = |file: &str| {
        let is_written = progress
            .files
            .iter()
            .any(|it| it.path == file && workspace.touches_tests(&it.version(), it.role));
        is_written || kept.iter().any(|it| it.is_waiting() && it.test.file == file)
    };
    let (mut is_red, mut is_broken) = (false, false);
    for case in suite.run.failing() {
        let files = suite.files_of(case, |file| workspace.text(file));
        if files.iter().any(|file| is_driven(file)) {
            is_red = true;
        } else {
            is_broken |= files.is_empty() || could_break(workspace, work, &files)?;
        }
    }
    match (is_broken, is_red) {
        (true, _) => review.lapses.push(failure),
        (_, true) => review.red = Some(failure),
        _ => review.notes.push("testfirst: tests fail that this work does not reach.".into()),
    }
    Ok(())
}

fn could_break(workspace: &Workspace, work: &[&Changed], tests: &[String]) -> Result<bool> {
    for file in work.iter().filter(|file| file.role != Role::Test) {
        let view = View::of(workspace, &file.version())?;
        if file.role != Role::Source || tests.iter().any(|test| view.may_be_reached_from(test)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn declared(entry: &Entry) -> Option<String> {
    match entry.kind {
        Kind::Mend => Some(format!("testfirst: the agent changed a failing test ({}).", entry.reason)),
        Kind::Refactor => Some(format!("testfirst: the agent declared a refactoring ({}).", entry.reason)),
        _ => None,
    }
}

fn reason_to_pause(last_message: &str, entries: &[Entry]) -> Option<String> {
    let said = last_message.lines().find_map(|line| DeclaredStep::Pause.reason_in(line));
    let latest = entries
        .iter()
        .rfind(|it| it.kind == Kind::Pause || (it.kind.is_stop() && it.kind != Kind::StopBlock));
    let asked = latest.filter(|entry| entry.kind == Kind::Pause && Utc::now() - entry.time < PAUSE_LASTS);
    said.or(asked.map(|entry| entry.reason.as_str())).map(String::from)
}
