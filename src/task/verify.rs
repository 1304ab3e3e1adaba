//! Decides what `verify` replays, and under which settings.

use anyhow::Result;

use super::{Method, Target, settings};
use crate::audit::Window;
use crate::history::Repo;
use crate::replay::Work;

pub fn plan(repo: Repo, typed: &str, cache: bool) -> Result<(Target, Vec<Work>)> {
    // One commit is the range from its first parent, so that a merge stands for its branch.
    let revisions = repo.revisions(Some(typed))?;
    let parent = repo.commit(revisions.tip)?.parents.first().copied().filter(|_| revisions.base.is_none());
    let range = parent.map_or(typed.to_owned(), |parent| format!("{parent}..{}", revisions.tip));
    let mut target =
        Target::held_to_base(repo, Some(&range), Method { pull_refs: false, cache, ..Method::default() })?;
    if let Some(own) = settings::uncommitted(&target.repo)? {
        target.settings = own;
    }
    // What is replayed must not depend on what earlier replays found.
    target.heeds_replays = false;
    let audit = target.audit(Window::all(target.settings.timezone.0))?;
    let works =
        target.request.iter().flat_map(|it| Work::cut(it, audit.findings.changes_to_prove())).collect();
    Ok((target, works))
}
