//! The gate: behaviour changes only while a test that reaches it is failing.

use anyhow::Result;

use super::assess::{Assessment, Version};
use super::edit::Edit;
use super::journal::{Entry, Kind, Test};
use super::outside::Author;
use super::protect;
use super::red::has_word;
use super::reply::Decision;
use super::workspace::Workspace;
use crate::code::Role;
use crate::runner::Status;

const NAMED_FILES: usize = 3;

pub fn decide(workspace: &Workspace, edits: &[Edit]) -> Result<Decision> {
    let edits: Vec<(String, &Edit)> =
        edits.iter().filter_map(|it| Some((workspace.relative(&it.path)?, it))).collect();
    if let Some((path, _)) = edits.iter().find(|(path, edit)| protect::touches_the_gate(path, edit)) {
        let reason =
            "is part of the test-first gate's configuration. If it should change, ask the user to change it.";
        return Ok(block(workspace, path, &format!("{path} {reason}")));
    }
    // A journal that cannot be written must not open the gate.
    let recorded = workspace.begin();
    let (mut sources, mut is_exact) = (Vec::new(), true);
    for (path, edit) in &edits {
        let file = Version { path, before: &edit.before, after: edit.after.as_deref().unwrap_or_default() };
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

fn objection_to_tests(workspace: &Workspace, file: &Version, role: Role) -> Result<Option<String>> {
    if !workspace.touches_tests(file, role) {
        return Ok(None);
    }
    if workspace.refactoring()?.is_some() {
        workspace.catch_up(Author::Agent)?;
    }
    workspace.end_refactoring()?.map_or_else(|| workspace.objection_to_test_edit(file), |it| Ok(Some(it)))
}

/// What to record of an edit that may be made, or else why it may not.
fn judge(workspace: &Workspace, source: &Version, assessment: Assessment) -> Result<Result<Entry, String>> {
    let entry = |kind| Entry::new(kind, source.path);
    Ok(match assessment {
        Assessment::Harmless => Ok(entry(Kind::Tidy)),
        Assessment::Bypass(reason) => Ok(entry(Kind::Bypass).because(&reason)),
        _ if workspace.refactoring()?.is_some() => Ok(entry(Kind::Tidy)),
        // It needs no red, but if there is one, that is worth recording.
        Assessment::Doubtful => {
            let changed = workspace.related_tests(source.path, source.after)?.changed;
            Ok(look_for_red(workspace, source, &[&changed])
                .ok()
                .and_then(Result::ok)
                .unwrap_or(entry(Kind::Tidy)))
        }
        Assessment::Behaviour => {
            let related = workspace.related_tests(source.path, source.after)?;
            let rounds: Vec<&Vec<String>> = related.rounds().collect();
            match look_for_red(workspace, source, &rounds)? {
                Ok(entry) => Ok(entry),
                Err(_) if goes_back(workspace, source)? => Ok(entry(Kind::Tidy)),
                Err(Some(obstacle)) => Err(obstacle),
                Err(None) if rounds.is_empty() => Err(format!(
                    "It has no test yet.\nWrite one in {} first, and see it fail.",
                    related.expected
                )),
                Err(None) => Err(format!(
                    "Its tests all pass ({}).\nAdd one to {} first, and see it fail.",
                    list(&rounds.into_iter().flatten().cloned().collect::<Vec<_>>()),
                    related.expected
                )),
            }
        }
    })
}

/// Runs each round of test files until one has a red. Without one, gives what stood in the way, if anything did.
fn look_for_red(
    workspace: &Workspace,
    source: &Version,
    rounds: &[&Vec<String>],
) -> Result<Result<Entry, Option<String>>> {
    let (mut obstacle, red) = (None, |tests| Ok(Ok(Entry::new(Kind::Red, source.path).under(tests))));
    for files in rounds.iter().filter(|files| !files.is_empty()) {
        let outcome = workspace.run_tests(files, &[source.path.into()])?;
        workspace.note_passes(&outcome)?;
        let reds = workspace.reds(&outcome, source)?;
        if !reds.tests.is_empty() {
            return red(reds.tests);
        }
        let name = source.path.rsplit('/').next().unwrap_or_default();
        if reds.stuck.iter().any(|case| has_word(&case.message, name))
            && let Some(tests) = unfinished_red(workspace, source.path)?
        {
            return red(tests);
        }
        let cannot_run = reds.stuck.first().map(|case| {
            let (files, cause) = (list(files), case.headline());
            format!("{files} cannot run, which is not a failing test: {cause}.\nMake a test there run and fail first.")
        });
        let unrelated = reds.unrelated.first().map(|Test { file, name, .. }| {
            format!(
                "`{name}` in {file} fails, but does not reach what this edit changes.\n\
                 Write a test that calls it, or first make the code under test call it."
            )
        });
        let none_ran = outcome.run.cases.iter().all(|it| it.status == Status::Skipped);
        let none_ran = none_ran
            .then(|| format!("No test ran in {}.\nMake a test there run and fail first.", list(files)));
        obstacle = obstacle.or(cannot_run).or(unrelated).or(none_ran);
    }
    Ok(Err(obstacle))
}

/// The red of an earlier edit that left this file broken, so that no test can run until it is mended.
fn unfinished_red(workspace: &Workspace, path: &str) -> Result<Option<Vec<Test>>> {
    let entries = workspace.journal.recent()?;
    let open: Vec<Test> =
        workspace.kept_tests()?.into_iter().filter(|it| it.is_open()).map(|it| it.test).collect();
    let last = entries.iter().rfind(|entry| entry.kind == Kind::Red && entry.path == path);
    Ok(last.map(|entry| entry.cases.clone()).filter(|tests| tests.iter().any(|test| open.contains(test))))
}

/// Whether the edit only takes back work: what came without a red must be possible to remove.
fn goes_back(workspace: &Workspace, source: &Version) -> Result<bool> {
    let mut starts = vec![workspace.committed_text(source.path)?];
    if let Some(then) = workspace.beginning()? {
        starts.extend(
            workspace.since(&then)?.files.into_iter().filter(|it| it.path == source.path).map(|it| it.before),
        );
    }
    for before in &starts {
        let whole = Version { before, ..*source };
        if workspace.was_reached(&whole)? || workspace.trail(&whole)?.is_some() {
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
    // A journal that cannot be written must not open the gate.
    let _ = workspace
        .journal
        .record(Entry::new(Kind::Block, path).because(reason.lines().next().unwrap_or_default()));
    Decision::Block(format!("testfirst: {reason}"))
}
