//! Finds the commits of topic branches, and squashes.

use std::sync::Arc;

use rayon::prelude::*;

use super::step::positions;
use super::{Squash, Step, message};
use crate::history::Commit;

/// A branch with more commits than this is taken to be long-lived.
const MAX_TOPIC_COMMITS: usize = 60;
const LONG_LIVED: [&str; 9] =
    ["main", "master", "trunk", "develop", "development", "dev", "stable", "next", "release"];

pub(super) fn mark(steps: &mut [Step]) {
    steps
        .par_iter_mut()
        .filter(|step| step.commit.parents.len() == 1 && message::is_squash(&step.commit))
        .for_each(|step| step.squash = Squash::Closed);
    let topic = |(at, start): (usize, usize)| {
        let merge = &steps[at].commit;
        is_topic(merge, &steps[start..at]).then(|| (start..at, Arc::new(merge.clone())))
    };
    let topics: Vec<_> = run_starts(steps).into_par_iter().enumerate().filter_map(topic).collect();
    for (run, merge) in topics {
        steps[run].iter_mut().for_each(|step| step.topic = Some(merge.clone()));
    }
}

/// What a commit brings in directly precedes it. For each step, this is where that run starts.
fn run_starts(steps: &[Step]) -> Vec<usize> {
    let position = positions(steps);
    let first_parent = |step: &Step| step.commit.parents.first().and_then(|id| position.get(id).copied());
    let mut starts: Vec<usize> = Vec::with_capacity(steps.len());
    for (at, step) in steps.iter().enumerate() {
        let mut start = at;
        for parent in step.commit.parents.iter().skip(1).rev() {
            let (first, mut next) = (first_parent(step), position.get(parent).copied());
            while next.is_some_and(|next| next + 1 == start && Some(next) != first) {
                let inner = start - 1;
                start = starts[inner];
                next = first_parent(&steps[inner]).filter(|next| first.is_none_or(|first| *next > first));
            }
        }
        starts.push(start);
    }
    starts
}

fn is_topic(merge: &Commit, brought: &[Step]) -> bool {
    let holds_pull_requests =
        || brought.len() > 1 && brought.iter().any(|step| message::pull_request(&step.commit).is_some());
    merge.parents.len() == 2
        && (1..=MAX_TOPIC_COMMITS).contains(&brought.len())
        && !holds_pull_requests()
        && !only_syncs(merge)
}

/// Whether a commit merges finished work into a main line. On any other branch git says where it merges to.
pub(super) fn lands_a_branch(commit: &Commit) -> bool {
    let subject = commit.subject();
    let is_into_main =
        subject.starts_with("Merge branch '") && subject.ends_with('\'') && !subject.contains(" into ");
    commit.is_merge() && (message::pull_request(commit).is_some() || (is_into_main && !only_syncs(commit)))
}

/// `Merge branch 'main' into topic`, `Merge branch '3.2.x'`, `Merge tag 'v2'`.
fn only_syncs(merge: &Commit) -> bool {
    let subject = merge.subject().to_lowercase();
    let Some(rest) = subject.strip_prefix("merge ") else { return false };
    let mut words = rest
        .split_whitespace()
        .skip_while(|word| ["remote-tracking", "remote", "branch", "branches"].contains(word));
    let source = words.next().unwrap_or_default().trim_matches(['\'', '"']);
    let branch = source.trim_start_matches("origin/").trim_start_matches("upstream/");
    let is_version = branch.trim_start_matches('v').split_once(['.', '-']).is_some_and(|(major, rest)| {
        major.parse::<u32>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit() || c == 'x')
    });
    source == "tag" || is_version || LONG_LIVED.contains(&branch.split('/').next().unwrap_or_default())
}
