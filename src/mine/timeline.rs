//! Chooses the commits to read: those asked about, and a margin on either side.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::Step;
use super::pulls::PullRequests;
use crate::history::{Commit, Id, Repo, Revisions};

/// A verdict depends on nothing further away than this many steps, so with this margin it is the
/// same in every window. It is also the run of too-old commits after which a walk stops.
const MARGIN: usize = 192;

/// Landing times in seconds since 1970: from `start`, and before `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: Option<i64>,
    pub end: Option<i64>,
}

impl Span {
    pub fn holds(&self, time: i64) -> bool {
        self.start.is_none_or(|start| time >= start) && self.end.is_none_or(|end| time < end)
    }
}

#[derive(Clone, Debug)]
pub enum Focus {
    Landed(Span),
    /// The landings that hold these commits.
    Commits(Vec<Id>),
}

pub(super) fn load(
    repo: &Repo,
    revisions: Revisions,
    focus: &Focus,
    pulls: &PullRequests,
) -> Result<Vec<Step>> {
    let range: Option<FxHashSet<Id>> = match revisions.base {
        Some(base) => Some(repo.range(Some(base), revisions.tip)?.iter().map(|commit| commit.id).collect()),
        None => None,
    };
    let in_range = |id: &Id| range.as_ref().is_none_or(|range| range.contains(id));
    let span = match focus {
        Focus::Landed(span) => *span,
        // Nothing lands before it is written; a day allows for wrong clocks.
        Focus::Commits(ids) => {
            let written = ids.iter().map(|id| Ok(repo.commit(*id)?.committed - 86_400));
            Span { start: written.collect::<Result<Vec<_>>>()?.into_iter().min(), end: None }
        }
    };
    let mut mainline = mainline(repo, revisions.tip, |commit| {
        in_range(&commit.id) && span.start.is_none_or(|start| commit.committed >= start)
    })?;
    let newest = mainline.iter().position(|commit| span.holds(commit.committed)).unwrap_or(mainline.len());
    mainline.drain(..newest.saturating_sub(MARGIN).min(mainline.len() - 1));
    let mut steps = landings(repo, mainline, in_range)?;

    let is_wanted = |step: &Step| match focus {
        Focus::Landed(span) => step.in_range && span.holds(step.landed),
        Focus::Commits(ids) => ids.contains(&step.commit.id) || pulls.may_hold(repo, &step.commit, ids),
    };
    if steps.iter().any(|step| {
        step.commit.cut_off && step.in_range && span.start.is_none_or(|start| step.landed >= start)
    }) && matches!(focus, Focus::Landed(_))
    {
        bail!(
            "this shallow clone lacks history that the answer needs; run `git fetch --unshallow` (in CI, fetch with depth 0)"
        );
    }
    let wanted: Vec<usize> = (0..steps.len()).filter(|&at| is_wanted(&steps[at])).collect();
    let (Some(first), Some(last)) = (wanted.first(), wanted.last()) else { return Ok(Vec::new()) };
    // A topic branch is known only by its merge, so the cut falls between landings.
    let (from, to) = (first.saturating_sub(MARGIN), (last + MARGIN).min(steps.len() - 1));
    steps.truncate(to + steps[to..].iter().take_while(|step| step.landed == steps[to].landed).count());
    steps.drain(
        ..from - steps[..from].iter().rev().take_while(|step| step.landed == steps[from].landed).count(),
    );
    Ok(steps)
}

/// The margin that ends with `tip`, as context for work that builds on it.
pub(super) fn margin(repo: &Repo, tip: Id) -> Result<Vec<Step>> {
    let mut steps = landings(repo, mainline(repo, tip, |_| false)?, |_| false)?;
    steps.drain(..steps.len().saturating_sub(MARGIN));
    Ok(steps)
}

/// The first-parent line, newest first, until `MARGIN` commits in a row are not wanted.
fn mainline(repo: &Repo, tip: Id, is_wanted: impl Fn(&Commit) -> bool) -> Result<Vec<Commit>> {
    let (mut line, mut next, mut unwanted_run) = (Vec::new(), Some(tip), 0);
    while let Some(id) = next.filter(|_| unwanted_run < MARGIN) {
        let commit = repo.commit(id)?;
        unwanted_run = if is_wanted(&commit) { 0 } else { unwanted_run + 1 };
        next = commit.parents.first().copied();
        line.push(commit);
    }
    Ok(line)
}

/// Each commit of `mainline`, oldest first, after the commits that it brings in.
fn landings(repo: &Repo, mainline: Vec<Commit>, in_range: impl Fn(&Id) -> bool) -> Result<Vec<Step>> {
    let (tip, base) = (mainline[0].id, mainline.last().and_then(|oldest| oldest.parents.first().copied()));
    let on_mainline: FxHashSet<Id> = mainline.iter().map(|commit| commit.id).collect();
    let commits = repo.range_knowing(base, tip, mainline)?;
    let mut steps: Vec<Step> = commits.into_iter().map(|commit| Step::new(commit, 0, false)).collect();
    let mut latest = (tip, 0);
    for step in steps.iter_mut().rev() {
        if on_mainline.contains(&step.commit.id) {
            latest = (step.commit.id, step.commit.committed);
        }
        ((step.landing, step.landed), step.in_range) = (latest, in_range(&step.commit.id));
    }
    Ok(steps)
}
