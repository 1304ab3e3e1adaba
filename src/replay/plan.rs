//! What one replay runs: the new tree, and the old production code under the new tests.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::checkout::{Overlay, Tree};
use super::production::ProductionTexts;
use super::selection::{Selection, Versions};
use super::work::{TestAt, Work};
use crate::code::{Classifier, Role, syntax};
use crate::history::{FileDiff, Id, Repo};
use crate::runner::{is_manifest, presets_for};

/// When only helpers or data change, at most this many test files near them are run.
const NEARBY_TESTS: usize = 25;

#[derive(Default)]
pub struct Plan {
    pub test_files: Vec<String>,
    pub selection: Selection,
    pub production: ProductionTexts,
    /// No test file changed, so `test_files` are a guess at the users of what did.
    pub is_guess: bool,
    /// The other commits whose tests it runs.
    pub test_commits: BTreeSet<Id>,
    /// Only tests that history did not give to the work are run, so a pass says nothing.
    pub is_speculative: bool,
    /// What both runs take from a later commit. Nothing stands for a file that it deletes.
    late: Vec<(String, Option<Overlay>)>,
    /// Paths that the run on the old code takes from the new tree.
    carried: Vec<String>,
    spliced: Vec<(String, String)>,
}

/// A file that differs between two commits.
struct DifferingFile<'a> {
    role: Role,
    is_new: bool,
    is_deleted: bool,
    versions: Versions<'a>,
}

impl Plan {
    /// The work's own and earlier tests, and then its late ones. Empty unless it has production code and tests.
    pub fn all(repo: &Repo, classifier: &Classifier, work: &Work) -> Result<Vec<Self>> {
        let descends = |commit: Id, from: Id| repo.merge_base(from, commit) == Some(from);
        let (late, earlier): (Vec<&TestAt>, Vec<&TestAt>) =
            work.other_tests().partition(|(commit, _)| descends(*commit, work.after));
        let mut plans = Vec::from_iter(Self::of(repo, classifier, work, &earlier, None)?);
        let last = late
            .iter()
            .map(|(commit, _)| *commit)
            .reduce(|one, other| if descends(other, one) { other } else { one });
        if last.is_some() {
            plans.extend(Self::of(repo, classifier, work, &late, last)?);
        }
        Ok(plans)
    }

    /// With `late`, the tests are as that commit has them, and the work's own are left out.
    fn of(
        repo: &Repo,
        classifier: &Classifier,
        work: &Work,
        others: &[&TestAt],
        late: Option<Id>,
    ) -> Result<Option<Self>> {
        let mut plan = Self::default();
        let changed = changed_files(repo, classifier, work.before, work.after)?;
        let helpers = changed.iter().filter(|it| it.role == Role::Support && late.is_none());
        let helpers: Vec<String> = helpers.map(|it| it.versions.path.clone()).collect();
        changed.iter().for_each(|file| plan.take_in(file));
        if plan.production.0.is_empty() {
            return Ok(None);
        }
        match late {
            Some(late) => plan.take_late(repo, classifier, work, late)?,
            None => plan.select(work.after, changed),
        }
        plan.is_speculative =
            plan.test_files.is_empty() && others.iter().all(|test| !work.linked.contains(*test));
        for (commit, path) in others {
            let parent = repo.commit(*commit)?.parents.first().copied();
            let mut changed = changed_files(repo, classifier, parent, *commit)?;
            changed.retain(|file| file.versions.path == *path);
            plan.select(*commit, changed);
            plan.test_commits.insert(*commit);
        }
        let tree = repo.commit(late.unwrap_or(work.after))?.tree;
        plan.test_files.sort();
        plan.test_files.dedup();
        plan.test_files.retain(|path| repo.file(tree, path).is_ok_and(|file| file.is_some()));
        if plan.test_files.is_empty() && !helpers.is_empty() {
            plan.test_files = tests_near(&helpers, &repo.files(tree)?, classifier);
            (plan.is_guess, plan.is_speculative) = (true, false);
        }
        if !helpers.is_empty() {
            plan.selection.affect(&plan.test_files);
        }
        Ok((!plan.test_files.is_empty()).then_some(plan))
    }

    /// Lays the test side of the commit `late` over the work's code, old and new.
    fn take_late(&mut self, repo: &Repo, classifier: &Classifier, work: &Work, late: Id) -> Result<()> {
        let tree = tree_of(repo, late)?;
        for file in changed_files(repo, classifier, Some(work.after), late)? {
            let Versions { path, old, new, .. } = &file.versions;
            if file.role.is_test_side() || (is_manifest(path) && !file.is_deleted) {
                self.late.push((path.clone(), tree.get(path).cloned()));
                self.carried.push(path.clone());
            } else if !file.is_new && !file.is_deleted && file.changes_inline_tests() {
                let with_tests = |code: &str| format!("{code}\n{}", split(path, new).1);
                self.late.push((path.clone(), Some(Overlay::Spliced(with_tests(&split(path, old).0)))));
                match self.production.0.iter().find(|(changed, ..)| changed == path) {
                    Some((_, before, _)) => {
                        self.spliced.extend(before.iter().map(|code| (path.clone(), with_tests(code))))
                    }
                    None => self.carried.push(path.clone()),
                }
            }
        }
        Ok(())
    }

    pub fn is_late(&self) -> bool {
        !self.late.is_empty()
    }

    pub fn is_compiled(&self) -> bool {
        self.test_files.iter().flat_map(|file| presets_for(file)).any(|preset| preset.compiled)
    }

    /// The trees to run on, before and after.
    pub fn trees(&self, repo: &Repo, work: &Work) -> Result<(Tree, Tree)> {
        let mut before = work.before.map(|commit| tree_of(repo, commit)).transpose()?.unwrap_or_default();
        let mut after = tree_of(repo, work.after)?;
        for (path, content) in &self.late {
            after.remove(path);
            after.extend(content.clone().map(|content| (path.clone(), content)));
        }
        for path in &self.carried {
            before.remove(path);
            before.extend(after.get(path).map(|content| (path.clone(), content.clone())));
        }
        before.extend(self.spliced.iter().map(|(path, text)| (path.clone(), Overlay::Spliced(text.clone()))));
        Ok((before, after))
    }

    fn take_in(&mut self, file: &DifferingFile) {
        let Versions { path, old, new, .. } = &file.versions;
        if file.role.is_test_side() || (is_manifest(path) && !file.is_deleted) {
            self.carried.push(path.clone());
        } else if file.role == Role::Source {
            let ((old_code, _), (new_code, new_tests)) = (split(path, old), split(path, new));
            if !file.is_new && !file.is_deleted && file.changes_inline_tests() {
                self.spliced.push((path.clone(), format!("{old_code}\n{new_tests}")));
            }
            if file.is_new || old_code.trim() != new_code.trim() {
                self.production.0.push((path.clone(), (!file.is_new).then_some(old_code), new_code));
            }
        }
    }

    fn select(&mut self, commit: Id, mut changed: Vec<DifferingFile>) {
        changed.retain(|file| file.role == Role::Test || file.changes_inline_tests());
        let paths = |keep: fn(&DifferingFile) -> bool| -> Vec<String> {
            changed.iter().filter(|file| keep(file)).map(|file| file.versions.path.clone()).collect()
        };
        self.test_files.extend(paths(|file| !file.is_deleted));
        let sources = paths(|file| file.role == Role::Source);
        self.selection.add(
            commit,
            &changed.into_iter().map(|file| file.versions).collect::<Vec<_>>(),
            &sources,
        );
    }
}

impl DifferingFile<'_> {
    fn changes_inline_tests(&self) -> bool {
        let Versions { path, old, new, .. } = &self.versions;
        self.role == Role::Source && split(path, old).1 != split(path, new).1
    }
}

fn tree_of(repo: &Repo, commit: Id) -> Result<Tree> {
    let entries = repo.snapshot(repo.commit(commit)?.tree)?.into_iter();
    Ok(entries.map(|(path, entry)| (path, Overlay::Stored(entry))).collect())
}

/// A source file's production code, and its inline tests.
fn split(path: &str, text: &str) -> (String, String) {
    let (mut code, mut tests, mut end) = (String::new(), String::new(), 0);
    for range in syntax::inline_tests(path, text) {
        code.push_str(&text[end..range.start]);
        tests.extend([&text[range.clone()], "\n"]);
        end = range.end;
    }
    (code + &text[end..], tests)
}

fn changed_files<'a>(
    repo: &Repo,
    classifier: &Classifier<'a>,
    old: Option<Id>,
    new: Id,
) -> Result<Vec<DifferingFile<'a>>> {
    let tree = |commit: Id| repo.commit(commit).map(|commit| commit.tree);
    let files = repo.diff(old.map(tree).transpose()?, tree(new)?)?;
    repo.fetch_missing(files.iter().flat_map(|file| [file.old, file.new]).flatten())?;
    let read = |file: FileDiff| {
        let place = classifier.place(&file.path, file.linguist);
        let is_code = place.language.is_some() || matches!(place.likely, Role::Source | Role::Test);
        let text = |id: Option<Id>| -> Result<String> {
            let bytes =
                id.filter(|_| is_code).map(|id| repo.blob(id)).transpose()?.and_then(|blob| blob.bytes());
            Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
        };
        let (old, new) = (text(file.old)?, text(file.new)?);
        let role = place.role(if file.new.is_some() { &new } else { &old }.as_bytes());
        let versions = Versions { path: file.path, language: place.language, old, new };
        Ok(DifferingFile { role, is_new: file.old.is_none(), is_deleted: file.new.is_none(), versions })
    };
    files.into_iter().map(read).collect()
}

/// The test files directly in the nearest folder above each helper that has any.
fn tests_near(helpers: &[String], files: &[FileDiff], classifier: &Classifier) -> Vec<String> {
    let is_test = |file: &&FileDiff| classifier.place(&file.path, file.linguist).likely == Role::Test;
    let tests: Vec<&Path> = files.iter().filter(is_test).map(|file| Path::new(&file.path)).collect();
    let has_tests = |folder: &&Path| tests.iter().any(|test| test.parent() == Some(folder));
    let folders: Vec<&Path> =
        helpers.iter().filter_map(|it| Path::new(it).ancestors().find(has_tests)).collect();
    let near = tests.iter().filter(|test| test.parent().is_some_and(|folder| folders.contains(&folder)));
    near.take(NEARBY_TESTS).map(|test| test.to_string_lossy().into_owned()).collect()
}
