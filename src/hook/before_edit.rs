//! The edit hook: behaviour changes only while a test that reaches it is failing.

use anyhow::Result;

use super::assess::{Assessment, FileTexts};
use super::edit::ProposedEdit;
use super::journal::{Entry, Kind, Test};
use super::outside::Author;
use super::reach::View;
use super::rebased::has_conflict;
use super::reply::Decision;
use super::workspace::Workspace;
use super::{copies, halfway, protect};
use crate::code::{Outline, Role, mentions};
use crate::file::file_name;
use crate::runner::Status;

const NAMED_FILES: usize = 3;

pub fn decide(workspace: &Workspace, edits: &[ProposedEdit]) -> Result<Decision> {
    let edits: Vec<(String, &ProposedEdit)> =
        edits.iter().filter_map(|it| Some((workspace.relative(&it.path)?, it))).collect();
    if let Some((path, _)) = edits.iter().find(|(path, edit)| protect::touches_the_hooks(path, edit)) {
        let reason =
            "is part of the test-first hooks' configuration. If it should change, ask the user to change it.";
        return Ok(block(workspace, path, &format!("{path} {reason}")));
    }
    // A journal that cannot be written must not let the edit through.
    let recorded = workspace.begin();
    let (mut sources, mut is_exact) = (Vec::new(), true);
    for (path, edit) in &edits {
        let file = FileTexts { path, before: &edit.before, after: edit.after.as_deref().unwrap_or_default() };
        let role = workspace.role_of_edit(path, file.before, file.after)?;
        if let Some(objection) = objection_to_tests(workspace, &file, role)? {
            return Ok(block(workspace, path, &objection));
        }
        if role == Role::Source && !workspace.repo.is_ignored(path)? {
            sources.push(file);
            is_exact &= edit.is_exact;
        }
    }
    let recorded =
        recorded.and(if sources.is_empty() { Ok(()) } else { workspace.catch_up(Author::Agent).map(drop) });
    // Nothing is recorded as allowed unless the whole call is.
    let mut entries = Vec::new();
    for (source, assessment) in sources.iter().zip(workspace.assess(&sources)?) {
        match judge(workspace, source, assessment)? {
            Ok(entry) => entries.push(entry),
            Err(cause) => return Ok(block(workspace, source.path, &no_red(source.path, &cause))),
        }
    }
    for (source, entry) in sources.iter().zip(entries) {
        let before = if is_exact { source.before.to_owned() } else { workspace.text(source.path) };
        workspace.bridge(source.path, &before)?;
        workspace.record_edit(entry, &before, is_exact.then_some(source.after))?;
    }
    // Only a subagent that has edited something is held at its stop.
    if let (Some((path, _)), []) = (edits.first(), &sources[..])
        && !workspace.journal.speaker.agent.is_empty()
    {
        workspace.journal.record(Entry::new(Kind::Edit, path))?;
    }
    recorded.map(|()| Decision::NoObjection)
}

fn objection_to_tests(workspace: &Workspace, file: &FileTexts, role: Role) -> Result<Option<String>> {
    if !workspace.touches_tests(file, role) {
        return Ok(None);
    }
    if workspace.refactoring()?.is_some() {
        workspace.catch_up(Author::Agent)?;
    }
    workspace.end_refactoring()?.map_or_else(|| workspace.objection_to_test_edit(file), |it| Ok(Some(it)))
}

/// What to record of an edit that may be made, or else why it may not.
fn judge(workspace: &Workspace, source: &FileTexts, assessment: Assessment) -> Result<Result<Entry, String>> {
    let entry = |kind| Ok(Ok(Entry::new(kind, source.path)));
    let (assessment, is_halfway) = match assessment {
        Assessment::Harmless => return entry(Kind::Tidy),
        Assessment::Bypass(reason) => return Ok(Ok(Entry::new(Kind::Bypass, source.path).because(&reason))),
        _ if has_conflict(source.before) => return entry(Kind::Tidy),
        _ if workspace.refactoring()?.is_some() => return entry(Kind::Restructured),
        step => as_one_change(workspace, source, step)?,
    };
    let view = View::of(workspace, source)?;
    let changed = view.changed_tests()?;
    if assessment != Assessment::Behaviour {
        // It needs no red, but if there is one, that is worth recording.
        let red = look_for_red(&view, &changed).ok().and_then(Result::ok);
        return red
            .map_or_else(|| entry(if is_halfway { Kind::Halfway } else { Kind::Tidy }), |red| Ok(Ok(red)));
    }
    let obstacle = match look_for_red(&view, &changed)? {
        Ok(red) => return Ok(Ok(red)),
        Err(obstacle) => obstacle,
    };
    let older: Vec<String> = view.older_tests()?.into_iter().filter(|test| !changed.contains(test)).collect();
    let obstacle = match look_for_red(&view, &older)? {
        Ok(red) => return Ok(Ok(red)),
        Err(_) if goes_back(workspace, source)? => return entry(Kind::Tidy),
        Err(second) => obstacle.or(second),
    };
    let tests = [changed, older].concat();
    let expected = view.expected_test(&tests)?;
    Ok(Err(obstacle.unwrap_or_else(|| match tests.is_empty() {
        true => {
            format!("It has no test yet, or none nearby.\nWrite one in {expected} first, and see it fail.")
        }
        false => {
            format!("Its tests all pass ({}).\nAdd one to {expected} first, and see it fail.", list(&tests))
        }
    })))
}

/// An agent often adds a helper in one edit and uses it in the next. The two are judged as one change,
/// when the second comes. Also tells whether this edit is such a first half.
fn as_one_change(workspace: &Workspace, source: &FileTexts, step: Assessment) -> Result<(Assessment, bool)> {
    let entries = workspace.journal.recent()?;
    let mut start = copies::id(source.before);
    for entry in entries.iter().rev().filter(|entry| entry.path == source.path && entry.before.is_some()) {
        match (entry.kind, &entry.before) {
            (Kind::Halfway, Some(before)) if entry.after.as_ref() == Some(&start) => start.clone_from(before),
            _ => break,
        }
    }
    let earlier = workspace.copies.get(&start).filter(|text| text != source.before);
    let whole = FileTexts { before: earlier.as_deref().unwrap_or(source.before), ..*source };
    let count = |text: &str| {
        Outline::of(workspace.classifier.dialect(source.path), text.as_bytes().to_vec().into())
            .definitions
            .len()
    };
    // Counting takes a tenth of the time that finding the helpers does.
    let adds_definitions = count(whole.after) > count(whole.before);
    Ok(match adds_definitions.then(|| halfway::without_unused_helpers(&whole)).flatten() {
        Some(after) if !workspace.changes_behaviour(&FileTexts { after: &after, ..whole }) => {
            (Assessment::Doubtful, true)
        }
        _ if earlier.is_some() => (workspace.assess(&[whole])?.remove(0), false),
        _ => (step, false),
    })
}

/// Runs the test `files`. Without a red among them, gives what stood in the way, if anything did.
fn look_for_red(view: &View, files: &[String]) -> Result<Result<Entry, Option<String>>> {
    let (workspace, path) = (view.workspace, view.source.path);
    if files.is_empty() {
        return Ok(Err(None));
    }
    let outcome = workspace.run_tests(files, &[path.into()])?;
    workspace.note_passes(&outcome)?;
    let mut reds = workspace.reds(&outcome, view)?;
    let name = file_name(path);
    if reds.tests.is_empty()
        && reds.stuck.iter().any(|case| mentions(case.message.as_bytes(), name.as_bytes()))
    {
        reds.tests = unfinished_red(workspace, path)?.unwrap_or_default();
    }
    if !reds.tests.is_empty() {
        return Ok(Ok(Entry::new(Kind::Red, path).under(reds.tests)));
    }
    let remedy = "Make a test there run and fail first.";
    let cannot_run = reds.stuck.first().map(|case| {
        format!("{} cannot run, which is not a failing test: {}.\n{remedy}", list(files), case.headline())
    });
    let unrelated = reds.unrelated.first().map(|Test { file, name, .. }| {
        format!(
            "`{name}` in {file} fails, but does not reach all that this edit changes.\n\
             Change only what it calls, make the code under test call this first, or write a test for this."
        )
    });
    let none_ran = outcome.run.cases.iter().all(|case| case.status == Status::Skipped);
    Ok(Err(cannot_run
        .or(unrelated)
        .or(none_ran.then(|| format!("No test ran in {}.\n{remedy}", list(files))))))
}

/// The red of an earlier edit that left this file broken, so that no test can run until it is repaired.
fn unfinished_red(workspace: &Workspace, path: &str) -> Result<Option<Vec<Test>>> {
    let entries = workspace.journal.recent()?;
    let waiting: Vec<Test> =
        workspace.kept_tests()?.into_iter().filter(|it| it.is_waiting()).map(|it| it.test).collect();
    let last = entries.iter().rfind(|entry| entry.kind == Kind::Red && entry.path == path);
    Ok(last.map(|entry| entry.cases.clone()).filter(|tests| tests.iter().any(|test| waiting.contains(test))))
}

/// Whether the edit only takes back work: what came without a red must be possible to remove.
fn goes_back(workspace: &Workspace, source: &FileTexts) -> Result<bool> {
    let mut starts = vec![workspace.committed_text(source.path)?];
    if let Some(then) = workspace.beginning()? {
        starts.extend(
            workspace.since(&then)?.files.into_iter().filter(|it| it.path == source.path).map(|it| it.before),
        );
    }
    for before in &starts {
        let whole = FileTexts { before, ..*source };
        if workspace.was_reached(&whole)? || workspace.assess(&[whole])?[0] == Assessment::Harmless {
            return Ok(true);
        }
    }
    Ok(false)
}

fn list(files: &[String]) -> String {
    let more = files.len().saturating_sub(NAMED_FILES);
    let named = files[..files.len() - more].join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

fn no_red(path: &str, cause: &str) -> String {
    format!(
        "this edit changes the behaviour of {path} without a failing test. {cause}\n\
         If it only restructures, first run `echo \"tdd-refactor: REASON\"` as a command, and keep the tests passing. \
         Empty stubs are allowed. If the change cannot be tested, add the comment `tdd-bypass: REASON` in the same edit; \
         it is recorded."
    )
}

fn block(workspace: &Workspace, path: &str, reason: &str) -> Decision {
    // A journal that cannot be written must not let the edit through.
    let _ = workspace
        .journal
        .record(Entry::new(Kind::Block, path).because(reason.lines().next().unwrap_or_default()));
    Decision::Block(format!("testfirst: {reason}"))
}
