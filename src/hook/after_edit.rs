//! After an edit: runs the related tests and tells the agent how they stand.

use std::path::PathBuf;

use anyhow::Result;

use super::assess::FileTexts;
use super::journal::{Entry, Kind};
use super::reach::View;
use super::reply::Decision;
use super::workspace::Workspace;
use crate::code::{Role, syntax};
use crate::runner::{Case, Run, Status};

const NAMED_FAILURES: usize = 5;

pub fn decide(workspace: &Workspace, paths: &[PathBuf]) -> Result<Decision> {
    let edited: Vec<String> = paths.iter().filter_map(|path| workspace.relative(path)).collect();
    let (mut tests, mut sources) = (Vec::new(), Vec::new());
    for path in edited.iter().filter(|path| workspace.root.join(path).is_file()) {
        let text = workspace.text(path);
        match workspace.role(path, &text)? {
            Role::Test => tests.push(path.clone()),
            Role::Source => {
                let before = workspace.committed_text(path)?;
                let view = View::of(workspace, &FileTexts { path, before: &before, after: &text })?;
                let changed = view.changed_tests()?;
                tests.extend(if changed.is_empty() { view.older_tests()? } else { changed });
                sources.push(path.clone());
            }
            _ => {}
        }
    }
    tests.sort();
    tests.dedup();
    if tests.is_empty() {
        return Ok(Decision::NoObjection);
    }
    let run = workspace.run_tests(&tests, &sources)?.run;
    let mut never_red = Vec::new();
    for path in tests.iter().filter(|path| edited.contains(path)) {
        never_red.extend(passing_at_once(workspace, path, &run)?);
    }
    record(workspace, &tests, &run, &never_red)?;
    workspace.watch(&[])?;

    let mut report = vec![format!("testfirst ran {}: {}", tests.join(", "), standing(&run))];
    report.extend(
        run.failing().take(NAMED_FAILURES).map(|case| format!("- {}: {}", case.title(), case.headline())),
    );
    if !never_red.is_empty() {
        report.push(format!(
            "New, and passed at once: {}. A test that was never seen to fail may check nothing, or behaviour that exists already.",
            never_red.join(", ")
        ));
    }
    Ok(Decision::TellAgent(report.join("\n")))
}

fn standing(run: &Run) -> String {
    let count = |status| run.cases.iter().filter(|case| case.status == status).count();
    let is_opaque = run.cases.iter().any(|case| case.name.is_empty());
    match (count(Status::NotLoaded), count(Status::Failed), count(Status::Passed)) {
        (0, 0, 0) => "no test ran.".into(),
        (0, 0, _) if is_opaque => "green.".into(),
        (0, _, _) if is_opaque => "red.".into(),
        (0, 0, passed) => format!("green, {passed} passed."),
        (0, failed, passed) => format!("red, {failed} failed and {passed} passed."),
        _ => "red, the tests do not build or load.".into(),
    }
}

/// The uncommitted tests of a file that no hook has seen yet.
fn unseen_tests(workspace: &Workspace, path: &str) -> Result<Vec<String>> {
    let names =
        |text: &str| syntax::parse(path, text).into_iter().flat_map(|file| file.cases).map(|case| case.name);
    let mut known: Vec<String> = names(&workspace.committed_text(path)?).collect();
    known.extend(workspace.journal.recent()?.iter().flat_map(|entry| entry.tests.clone()));
    let is_known =
        |name: &String| known.iter().any(|known| Case::new("", known, Status::Passed, "").is_named(name));
    Ok(names(&workspace.text(path)).filter(|name| !is_known(name)).collect())
}

fn passing_at_once(workspace: &Workspace, path: &str, run: &Run) -> Result<Vec<String>> {
    let passed = |name: &String| {
        let mut own = run.cases.iter().filter(|case| case.is_named(name) || case.name.is_empty());
        own.clone().any(|case| case.status == Status::Passed) && !own.any(Case::is_failing)
    };
    Ok(unseen_tests(workspace, path)?.into_iter().filter(passed).collect())
}

fn record(workspace: &Workspace, files: &[String], run: &Run, never_red: &[String]) -> Result<()> {
    let mut red: Vec<String> = run.failing().map(|case| case.title().to_owned()).collect();
    // A file that fails as a whole is the red of every new test in it.
    if run.failing().any(|case| case.name.is_empty()) {
        for path in files {
            red.extend(unseen_tests(workspace, path)?);
        }
    }
    let kind = if red.is_empty() { Kind::Green } else { Kind::Red };
    workspace.journal.record(Entry::new(kind, &files[0]).about([never_red, &red].concat()))
}
