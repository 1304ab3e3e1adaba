//! Reviews uncommitted work, one commit or many.

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::edit::Edit;
use super::finding::{Finding, Review, Unread};
use super::surroundings::{self, Surroundings, contents};
use super::{cache, later, rules};
use crate::code::Classifier;
use crate::config::Settings;
use crate::history::{Commit, FileChange, Id, Merge, Repo, WorkState};

/// The findings in work that is not committed yet.
pub fn review_work(repo: &Repo, settings: &Settings, work: WorkState) -> Result<Review> {
    review_changes(repo, settings, repo.work(repo.head()?, work)?)
}

/// The findings in any changes, as if they were made on top of `HEAD`.
pub fn review_changes(repo: &Repo, settings: &Settings, changes: Vec<FileChange>) -> Result<Review> {
    let parents: Vec<Id> = repo.head()?.into_iter().chain(repo.merging()).collect();
    review_change(repo, &Classifier::new(settings), &parents, None, changes)
}

/// The findings in these commits, parents first, with those that a later one of them settles marked.
/// With `use_cache`, each commit is read once and remembered under the git directory.
pub fn review_commits(
    repo: &Repo,
    settings: &Settings,
    commits: &[Commit],
    use_cache: bool,
) -> Result<Review> {
    let classifier = Classifier::new(settings);
    let mut cache = use_cache.then(|| cache::ReviewCache::open(repo, settings));
    let unknown: Vec<&Commit> =
        commits.iter().filter(|commit| cache.as_ref().is_none_or(|cache| !cache.has(commit.id))).collect();
    fetch_contents(repo, &unknown)?;
    let of_commit =
        |repo: &mut Repo, commit: &&Commit| Ok((commit.id, review_commit(repo, &classifier, commit)?));
    let mut fresh: cache::Reviews =
        unknown.par_iter().map_with(repo.clone(), of_commit).collect::<Result<_>>()?;
    if let Some(cache) = &mut cache {
        cache.add(&fresh);
    }
    let mut all = Review::default();
    for commit in commits {
        let review = fresh.remove(&commit.id).or_else(|| cache.as_mut()?.take(commit.id)).unwrap_or_default();
        all.findings.extend(review.findings);
        all.doubtful.extend(review.doubtful);
        all.unread.extend(review.unread);
    }
    later::settle(repo, &classifier, commits, &mut all)?;
    Ok(all)
}

/// A partial clone gets what it lacks in one batch.
pub fn fetch_contents(repo: &Repo, commits: &[&Commit]) -> Result<()> {
    if repo.promisor().is_none() {
        return Ok(());
    }
    let trees = |commit: &&Commit| Ok((repo.parent_tree(commit)?, commit.tree));
    let trees = commits.iter().map(trees).collect::<Result<Vec<_>>>()?;
    repo.fetch_trees(trees.iter().flat_map(|&(old, new)| old.into_iter().chain([new])))?;
    let mut blobs = Vec::new();
    for (old, new) in trees {
        let compared = repo.compare(old, new)?;
        blobs.extend(contents(&compared.files).chain(compared.absent_attributes));
    }
    // What cannot be fetched is listed as unread.
    let _ = repo.fetch_missing(blobs);
    Ok(())
}

pub fn review_commit(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Review> {
    let unread = |reason: &str| {
        let unread = Unread {
            commit: Some(commit.id),
            path: String::new(),
            reason: reason.to_owned(),
            needs_fetch: true,
        };
        Ok(Review::of(Vec::new(), vec![unread]))
    };
    if commit.cut_off {
        return unread("the clone is cut off here; run `git fetch --unshallow`");
    }
    let changes = surroundings::changes_of(repo, commit)?;
    // With only some of its files, an honest commit could look like tampering.
    if repo.promisor().is_some() && !contents(&changes).all(|id| repo.has_object(id)) {
        return unread("this partial clone could not fetch its files");
    }
    let changes = changes.into_iter().map(FileChange::from).collect();
    let mut review = review_change(repo, classifier, &commit.parents, Some(commit), changes)?;
    review.all_mut().for_each(|finding| finding.commit = Some(commit.id));
    review.unread.iter_mut().for_each(|unread| unread.commit = Some(commit.id));
    Ok(review)
}

/// `changes` is how the result differs from the first parent. Work in progress has no `commit`.
fn review_change(
    repo: &Repo,
    classifier: &Classifier,
    parents: &[Id],
    commit: Option<&Commit>,
    changes: Vec<FileChange>,
) -> Result<Review> {
    let review = |changes: &[FileChange], merge: Option<&Merge>| {
        if !changes.iter().any(|change| rules::could_concern(classifier, change)) {
            return Ok(Review::default());
        }

        let surroundings = Surroundings::new(repo, classifier, parents[0], commit, changes, merge);
        rules::apply(Edit::read(repo, classifier, changes)?.parse_tests(classifier), &surroundings)
    };
    match *parents {
        [_] => review(&changes, None),
        [ours, theirs] => {
            let Some(merge) = repo.merge(ours, theirs, changes)? else { return Ok(Review::default()) };
            // Settling a conflict for one side is no finding: it must be one against both.
            let mut first = review(&merge.own_work[0], Some(&merge))?;
            if first.all().next().is_some() {
                let second = review(&merge.own_work[1], Some(&merge))?;
                let against_second: FxHashSet<_> = second.all().map(Finding::matter).collect();
                first.findings.retain(|finding| against_second.contains(&finding.matter()));
                first.doubtful.retain(|finding| against_second.contains(&finding.matter()));
            }
            Ok(first)
        }
        // A first commit has no tests to weaken, and git makes no octopus merge that needs an edit.
        _ => Ok(Review::default()),
    }
}
