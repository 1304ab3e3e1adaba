//! When a request is judged by its net diff, and which commits answer for that.

use crate::audit::{self, Audit, Filter};
use crate::config::{Check, Correction};
use crate::mine::Request;

/// A rate, a choice of authors and a correction are about single features, which one diff does not show.
pub fn is_one_piece(request: &Request, demands: &Check, filter: &Filter, corrections: &[Correction]) -> bool {
    let is_corrected = |id| corrections.iter().any(|correction| audit::names(correction, id));
    !demands.has_rate()
        && filter.authors.is_empty()
        && !request.holds_several_landings()
        && !request.commits.iter().any(|commit| is_corrected(commit.id))
}

/// Lays each change of the net diff to the first commit that changes its file, which `explain` knows.
pub fn lay_to_commits(audit: &mut Audit, request: &Request) {
    for feature in &mut audit.findings.features {
        let editor = |path: &str| request.editors(path).first().copied();
        feature.source_commit = editor(&feature.source_path).unwrap_or(feature.source_commit);
        let id = feature.source_commit.to_string()[..feature.id.len()].to_owned();
        for change in &mut feature.changes {
            (change.commit, change.feature) = (editor(&change.path).unwrap_or(change.commit), id.clone());
        }
        feature.id = id;
    }
}
