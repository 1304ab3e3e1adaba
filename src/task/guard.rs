//! Runs the guard on uncommitted work or on a range, under settings that the work cannot change.

use anyhow::Result;

use super::settings;
use crate::config::Settings;
use crate::guard::{self, Review};
use crate::history::{Repo, WorkState};
use crate::mine::Request;
use crate::render::text;

/// Fewer commits than this take less time to read than to remember.
const WORTH_CACHING: usize = 20;

/// Under the settings of `HEAD`, so that the work cannot loosen the rules that it is held to.
pub fn review_work(repo: &Repo, work: WorkState) -> Result<Review> {
    let settings =
        repo.head()?.map_or_else(|| Settings::parse(b""), |head| settings::committed(repo, head))?;
    guard::review_work(repo, &settings, work)
}

/// The review, and in words what it covers.
pub fn review_range(mut repo: Repo, range: &str, use_cache: bool) -> Result<(Review, String)> {
    let revisions = repo.revisions(Some(range))?;
    let settings = settings::committed(&repo, repo.base_of(revisions)?)?;
    let Request { commits, .. } = Request::read(&mut repo, &settings, revisions, false)?;
    let use_cache = use_cache && commits.len() >= WORTH_CACHING && !repo.is_overruled();
    Ok((guard::review_commits(&repo, &settings, &commits, use_cache)?, text::count(commits.len(), "commit")))
}
