//! Which of a commit's files were edited together in the history just before it.

use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::listed_file::{ListedFile, RecentEdit};
use super::renames::without_ending;
use crate::code::{Classifier, Role};
use crate::file::file_name;
use crate::history::{Commit, Id, Repo};

const RECENT_COMMITS: usize = 2000;
/// A commit that touches more files of code than this is a sweep, and joins none of them.
const MAX_FILES: usize = 20;

/// Gives each source and test its recent edits, newest first.
pub(super) fn add(files: &mut [ListedFile], repo: &Repo, classifier: &Classifier, tip: Id) -> Result<()> {
    let commits = repo.newest(tip, RECENT_COMMITS)?;
    let trees: FxHashMap<Id, Id> = commits.iter().map(|commit| (commit.id, commit.tree)).collect();
    // Pairs can do without history, so a treeless clone still gets them offline.
    if repo.fetch_trees(trees.values().copied()).is_err() {
        return Ok(());
    }
    let paths = |repo: &mut Repo, commit: &Commit| {
        let parent_tree = match commit.parents[..] {
            [parent] if trees.contains_key(&parent) => trees[&parent],
            _ => return Ok(Vec::new()),
        };
        let paths = repo.compare(Some(parent_tree), commit.tree)?.files.into_iter().map(|file| file.path);
        let code: Vec<String> = paths.filter(|path| classifier.language(path).is_some()).collect();
        Ok(if code.len() <= MAX_FILES { code } else { Vec::new() })
    };
    let shared = Mutex::new(repo.clone());
    let edited: Vec<Vec<String>> = commits
        .par_iter()
        .with_min_len(250)
        .map_init(|| shared.lock().expect("no holder panics").clone(), paths)
        .collect::<Result<_>>()?;

    // A path that is gone is taken to have moved, if exactly one file now has its name.
    let mut by_path: FxHashMap<String, Option<usize>> = FxHashMap::default();
    for (at, file) in
        files.iter().enumerate().filter(|(_, file)| matches!(file.role, Role::Source | Role::Test))
    {
        by_path.insert(file.path.clone(), Some(at));
        by_path.entry(stem(&file.path).into()).and_modify(|only| *only = None).or_insert(Some(at));
    }
    for (age, paths) in (0..).zip(&edited) {
        let found = paths.iter().filter_map(|path| *by_path.get(path).or_else(|| by_path.get(stem(path)))?);
        found.for_each(|at| files[at].edits.push(RecentEdit { age, others: paths.len() - 1 }));
    }
    Ok(())
}

fn stem(path: &str) -> &str {
    without_ending(file_name(path))
}
