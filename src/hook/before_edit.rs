//! The gate: production code changes only while one of its tests is failing.

use anyhow::Result;

use super::assess::{Assessment, Version};
use super::edit::Edit;
use super::journal::{Entry, Kind};
use super::witness::{fingerprint, is_witnessed};
use super::{Decision, Workspace, protect};
use crate::code::{Role, mentions};
use crate::runner::{Case, Missing, Status, Vocabulary};

const NAMED_FILES: usize = 3;

pub fn decide(workspace: &Workspace, edits: &[Edit]) -> Result<Decision> {
    let mut sources = Vec::new();
    for edit in edits {
        let Some(path) = workspace.relative(&edit.path) else { continue };
        if protect::touches_the_gate(&path, edit) {
            workspace.journal.record(Entry::new(Kind::Block, &path).because("it is part of the gate"))?;
            return Ok(Decision::Block(format!(
                "testfirst: {path} is part of the test-first gate's configuration. If it should change, ask the user to change it."
            )));
        }
        let after = edit.after.as_deref().unwrap_or_default();
        // Judged by what it was too, so that adding a "generated" header is no way out.
        if workspace.role(&path, if edit.before.is_empty() { after } else { &edit.before })? == Role::Source {
            sources.push(Version { path, before: &edit.before, after });
        }
    }
    // Nothing is recorded as allowed unless the whole call is.
    let mut entries = Vec::new();
    for (source, assessment) in sources.iter().zip(workspace.assess(&sources)) {
        match assessment {
            Assessment::Exempt => entries.extend(tidy(workspace, source)?),
            Assessment::Bypass(reason) => {
                entries.push(Entry::new(Kind::Bypass, &source.path).because(&reason))
            }
            Assessment::Behaviour if workspace.repo.is_ignored(&source.path)? => {}
            Assessment::Behaviour => match look_for_red(workspace, source)? {
                Finding::Red(tests) => entries.push(red(workspace, source, tests)?),
                Finding::Repair => entries.extend(tidy(workspace, source)?),
                Finding::NoRed(cause) => return block(workspace, source, &cause),
            },
        }
    }
    entries.into_iter().try_for_each(|entry| workspace.journal.record(entry))?;
    Ok(Decision::NoObjection)
}

enum Finding {
    /// The names of the failing tests.
    Red(Vec<String>),
    /// An earlier edit broke this file, so that no test can run until it is mended.
    Repair,
    NoRed(String),
}

fn look_for_red(workspace: &Workspace, source: &Version) -> Result<Finding> {
    let related = workspace.related_tests(&source.path, source.after)?;
    let mut obstacle = None;
    for files in related.rounds() {
        let run = workspace.run_tests(files, std::slice::from_ref(&source.path))?;
        let (vocabulary, texts) =
            (Vocabulary::for_files(files), files.iter().map(|it| workspace.text(it)).collect::<Vec<_>>());
        let own = run.failing().filter(|case| belongs(case, &source.path, &texts));
        let (red, stuck): (Vec<&Case>, Vec<&Case>) = own.partition(|case| is_red(case, source, &vocabulary));
        if !red.is_empty() {
            return Ok(Finding::Red(red.iter().map(|case| case.title().to_owned()).collect()));
        }
        if stuck.iter().any(|case| blames(case, &source.path)) && is_midway(workspace, source)? {
            return Ok(Finding::Repair);
        }
        let cannot_run = stuck.first().map(|case| {
            format!("{} cannot run, which is not a failing test: {}", list(files), case.headline())
        });
        let none_ran = || {
            run.cases
                .iter()
                .all(|it| it.status == Status::Skipped)
                .then(|| format!("No test ran in {}", list(files)))
        };
        obstacle = obstacle.or(cannot_run).or_else(none_ran);
    }
    let tests = related.rounds().flatten().cloned().collect::<Vec<_>>();
    Ok(Finding::NoRed(match obstacle {
        Some(obstacle) => format!("{obstacle}.\nMake a test there run and fail first."),
        None if tests.is_empty() => {
            format!("It has no test yet.\nWrite one in {} first, and see it fail.", related.expected)
        }
        None => format!(
            "Its tests all pass ({}).\nAdd one to {} first, and see it fail.",
            list(&tests),
            related.expected
        ),
    }))
}

/// Some runners run a whole package, other files' tests included.
fn belongs(case: &Case, source: &str, test_texts: &[String]) -> bool {
    let name = case.name.split(['[', '(', '/']).next().unwrap_or_default();
    name.is_empty()
        || (case.file.is_some() && !case.is_in(source))
        || test_texts.iter().any(|text| has_word(text, name))
}

/// A test that cannot start counts only if what it lacks is something that this file would supply.
fn is_red(case: &Case, source: &Version, vocabulary: &Vocabulary) -> bool {
    let stem = source.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let missing = vocabulary.missing(&case.message);
    let is_wanted_here = |missing: &Missing| match missing {
        Missing::Module(_) => missing.is_supplied_by(&source.path),
        Missing::Name(name) => {
            has_word(source.after, name)
                || missing.is_supplied_by(&source.path)
                || has_word(&case.headline(), stem)
        }
        Missing::Signature => true,
    };
    let lacks_module = missing.iter().any(|missing| matches!(missing, Missing::Module(_)));
    missing.iter().any(is_wanted_here)
        || (case.status == Status::Failed && !lacks_module && vocabulary.broken(&case.message).is_none())
}

fn blames(case: &Case, source: &str) -> bool {
    has_word(&case.message, source.rsplit('/').next().unwrap_or(source))
}

fn is_midway(workspace: &Workspace, source: &Version) -> Result<bool> {
    let committed = workspace.committed_text(&source.path)?;
    Ok(workspace.changes_behaviour(&source.path, &committed, source.before))
}

fn has_word(text: &str, word: &str) -> bool {
    mentions(text.as_bytes(), word.as_bytes())
}

fn list(files: &[String]) -> String {
    let more = files.len().saturating_sub(NAMED_FILES);
    let named = files[..files.len() - more].join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

fn red(workspace: &Workspace, source: &Version, tests: Vec<String>) -> Result<Entry> {
    let witnessed =
        workspace.is_accounted_for(&source.path, source.before)?.then(|| fingerprint(source.after));
    Ok(Entry { witnessed, ..Entry::new(Kind::Red, &source.path).about(tests) })
}

fn tidy(workspace: &Workspace, source: &Version) -> Result<Option<Entry>> {
    let entry =
        || Entry { witnessed: Some(fingerprint(source.after)), ..Entry::new(Kind::Tidy, &source.path) };
    Ok(is_witnessed(&workspace.journal.recent()?, &source.path, source.before).then(entry))
}

fn block(workspace: &Workspace, source: &Version, cause: &str) -> Result<Decision> {
    let path = &source.path;
    // A journal that cannot be written must not open the gate.
    let _ = workspace
        .journal
        .record(Entry::new(Kind::Block, path).because(cause.lines().next().unwrap_or_default()));
    Ok(Decision::Block(format!(
        "testfirst: this edit changes the behaviour of {path} without a failing test. {cause}\n\
         Empty stubs are allowed. If this change cannot be tested, add the comment `tdd-bypass: REASON` in the same edit; it is recorded."
    )))
}
