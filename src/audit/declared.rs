//! Takes a commit's word for it that a file was only refactored.

use super::{Feature, Verdict};
use crate::code::Exemption;
use crate::mine::Step;

/// Names one file. The git hook adds it for a declared refactoring that kept the tests green and untouched.
pub const REFACTORED_TRAILER: &str = "TDD-Refactored";

/// A change that came with a test keeps its credit, since a squash may hold both kinds of work on one file.
pub(super) fn exempt(features: &mut [Feature], steps: &[Step]) {
    for feature in features {
        let mut is_touched = false;
        for change in &mut feature.changes {
            let mut commits = feature.steps.iter().map(|&at| &steps[at].commit);
            let lacks_a_test = matches!(change.verdict, Verdict::TestAfter | Verdict::Untested);
            if let Some(commit) = commits.find(|it| lacks_a_test && it.id == change.commit)
                && commit.trailers(REFACTORED_TRAILER).any(|path| *path == *change.path)
            {
                change.overrule(Verdict::Exempt);
                (change.exemption, change.doubtful) = (Some(Exemption::Refactored), false);
                (change.confidence, change.inferred, is_touched) = (1.0, true, true);
            }
        }
        if is_touched {
            feature.follow_its_changes(steps);
        }
    }
}
