//! Finds the features that a commit, a pull request or a file belongs to, with their evidence.

use anyhow::{Context, Result, bail};

use super::{Dates, Target};
use crate::audit::{Change, CommitRow, Explanation};
use crate::code::words;
use crate::guard::Finding;
use crate::history::{Id, Repo};
use crate::mine;

/// Without a window, a file's story goes back this many features.
const LATEST_FEATURES: usize = 5;

/// The story of each feature, and what the guard found in their commits.
pub fn explain(target: &Target, subject: &str, dates: Dates) -> Result<(Vec<Explanation>, Vec<Finding>)> {
    let commit = named_commit(subject, target)?;
    let mut stories = match commit {
        Some(commit) => of_commit(target, commit)?,
        None => of_path(target, subject, dates)?,
    };
    for story in &mut stories {
        let in_words =
            |change: &Change| change.rules.in_words(deciding_name(&target.repo, change).as_deref());
        story.reasons = story.changes.iter().map(in_words).collect();
    }
    let findings = findings_in(target, &stories, commit)?;
    Ok((stories, findings))
}

/// A revision, or the commit that landed `#12` or GitLab's `!12`.
fn named_commit(subject: &str, target: &Target) -> Result<Option<Id>> {
    let Some(number) = subject.trim().strip_prefix(['#', '!']).and_then(|digits| digits.parse().ok()) else {
        return Ok(target.repo.resolve(subject).ok());
    };
    let landing = mine::landing_of(&target.repo, target.revisions.tip, number)?;
    let remedy = "fetch the newest commits, or name one of its commits";
    landing
        .map(Some)
        .with_context(|| format!("no commit of {} says that it landed {subject}; {remedy}", target.revision))
}

/// In the commits of the stories, and in the one asked about, which may be part of none.
fn findings_in(target: &Target, stories: &[Explanation], asked: Option<Id>) -> Result<Vec<Finding>> {
    let mut commits = target.as_landed(stories.iter().flat_map(|story| &story.timeline))?;
    if let Some(asked) = asked.filter(|_| commits.is_empty()) {
        commits.push(target.repo.commit(asked)?);
    }
    Ok(target.review_commits(&commits)?.findings)
}

fn of_commit(target: &Target, commit: Id) -> Result<Vec<Explanation>> {
    let is_it = |row: &&CommitRow| row.is_or_landed_with(commit);
    let audit = target.audit_holding(commit)?;
    let homes: Vec<&String> =
        audit.findings.commits.iter().filter(is_it).filter_map(|row| row.feature.as_ref()).collect();
    Ok(audit
        .findings
        .explain(|change| homes.contains(&&change.feature) || change.test_commit == Some(commit)))
}

fn of_path(target: &Target, subject: &str, dates: Dates) -> Result<Vec<Explanation>> {
    let path = target.repo.repository_path(subject);
    let audit = if dates.is_given() {
        target.audit(dates.window(target)?)?
    } else {
        let latest = target.repo.commits_touching(target.revisions.tip, &path, LATEST_FEATURES)?;
        target.audit_around(latest)?
    };
    let mut stories =
        audit.findings.explain(|change| *change.path == path || change.test_path.as_deref() == Some(&path));
    if stories.is_empty() {
        bail!(
            "`{subject}` is no commit, feature id or audited file here; `testfirst pairs` shows each file's role"
        );
    }
    if !dates.is_given() {
        stories.drain(..stories.len().saturating_sub(LATEST_FEATURES));
    }
    Ok(stories)
}

/// Facts keep only hashes, so the name is looked up again in the test, or else its old version.
fn deciding_name(repo: &Repo, change: &Change) -> Option<String> {
    let (key, commit) = (change.name?, repo.commit(change.test_commit?).ok()?);
    let trees =
        [Some(commit.tree), commit.parents.first().and_then(|parent| Some(repo.commit(*parent).ok()?.tree))];
    trees
        .into_iter()
        .flatten()
        .find_map(|tree| words::find_name(&repo.file(tree, change.test_path.as_ref()?).ok()??, key))
}
