//! The findings in what a request lands, whatever its commits did on the way.

use anyhow::Result;

use super::finding::{ACCEPT_TRAILER, Review};
use super::later;
use super::review::{fetch_contents, review_commit};
use crate::code::Classifier;
use crate::config::Settings;
use crate::history::Repo;
use crate::mine::Request;

/// A finding is laid to the last commit that changes its file. Accepting it for any that does is enough.
pub fn review_request(repo: &Repo, settings: &Settings, request: &Request) -> Result<Review> {
    let Some(squash) = request.squashed() else { return Ok(Review::default()) };
    fetch_contents(repo, &[&squash])?;
    let mut review = review_commit(repo, &Classifier::new(settings), &squash)?;
    let acceptances: Vec<_> = request
        .commits
        .iter()
        .flat_map(|commit| commit.trailers(ACCEPT_TRAILER).map(move |text| (commit, text)))
        .collect();
    for finding in review.all_mut() {
        let editors = request.editors(&finding.path);
        // A file that only a merge deletes has no such commit.
        let merges = request.commits.iter().filter(|commit| editors.is_empty() && commit.is_merge());
        for editor in editors.iter().copied().chain(merges.map(|merge| merge.id)) {
            finding.commit = Some(editor);
            acceptances.iter().for_each(|(commit, text)| later::accept(finding, commit, text));
        }
    }
    Ok(review)
}
