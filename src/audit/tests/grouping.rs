//! Which commits are one feature.

use std::sync::Arc;

use super::*;
use crate::audit::Grouping;
use crate::history::Commit;
use crate::mine::Squash;

const MEMBERS: (&str, &str) = (
    FEE,
    "def fee(hours):\n    if hours > 8:\n        return 16\n    if hours < 1:\n        return 2\n    return hours * 2\n",
);

/// For each feature, how many commits it has and what joined them.
fn groups(story: impl FnOnce(&mut History)) -> Vec<(usize, Grouping)> {
    features(story).iter().map(|feature| (feature.commits.len(), feature.grouped_by)).collect()
}

const APART: [(usize, Grouping); 2] = [(1, Grouping::Alone); 2];

#[test]
fn a_ticket_joins_commits_up_to_a_week_apart() {
    let after = |pause: i64, subject: &str| {
        groups(|history| {
            history.commit(30 * DAY, "INN-7 Cap fees", &[CAPPED]);
            history.commit(pause, subject, &[ROOM]);
        })
    };
    assert_eq!(after(7 * DAY, "INN-7 Add rooms"), [(2, Grouping::Ticket)]);
    assert_eq!(after(7 * DAY + 1, "INN-7 Add rooms"), APART);
    assert_eq!(after(60, "INN-8 Add rooms"), APART);
}

#[test]
fn a_ticket_joins_commits_up_to_64_apart() {
    let features_with = |between: usize| {
        let groups = groups(|history| {
            history.commit(30 * DAY, "INN-7 Cap fees", &[CAPPED]);
            (0..between).for_each(|_| _ = history.commit(1, "Write the manual", &[]));
            history.commit(1, "INN-7 Add rooms", &[ROOM]);
        });
        groups.len()
    };
    assert_eq!([63, 64].map(features_with), [1, 2]);
}

#[test]
fn a_branch_is_one_feature_however_long_it_took() {
    let groups = groups(|history| {
        let first = history.commit(20 * DAY, "Cap fees", &[CAPPED]);
        let merge = Arc::new(Commit { message: "Merge branch 'inn'".into(), ..first.commit.clone() });
        first.topic = Some(merge.clone());
        history.commit(20 * DAY, "Add rooms", &[ROOM]).topic = Some(merge);
    });
    assert_eq!(groups, [(2, Grouping::Merge)]);
}

#[test]
fn close_commits_join_only_if_their_content_is_related() {
    let followed_by = |pause: i64, subject: &str, file| {
        groups(|history| {
            history.commit(30 * DAY, "Cap fees for long stays", &[CAPPED]);
            history.commit(pause, subject, &[file]);
        })
    };
    assert_eq!(followed_by(120, "Cap fees for short stays", MEMBERS), [(2, Grouping::Closeness)]);
    assert_eq!(followed_by(20 * DAY, "Cap fees for short stays", MEMBERS), APART);
    assert_eq!(followed_by(120, "Add rooms", ROOM), APART);
}

#[test]
fn two_squashes_never_join_by_closeness() {
    let groups = groups(|history| {
        history.commit(30 * DAY, "Cap fees for long stays", &[CAPPED]).squash = Squash::Closed;
        history.commit(120, "Cap fees for short stays", &[MEMBERS]).squash = Squash::Closed;
    });
    assert_eq!(groups, [(1, Grouping::Squash); 2]);
}

#[test]
fn a_commit_of_tests_joins_its_code_but_does_not_chain_two_features() {
    let groups = groups(|history| {
        history.commit(30 * DAY, "Cap fees", &[CAPPED]);
        history.commit(2 * DAY, "Add rooms", &[ROOM]);
        history.commit(2 * DAY, "Add tests", &[CAP_TEST, ROOM_TEST]);
    });
    assert_eq!(groups, [(1, Grouping::Alone), (2, Grouping::Closeness)]);
}

#[test]
fn a_revert_within_a_week_joins_what_it_undoes() {
    let reverted_after = |pause: i64| {
        groups(|history| {
            let undone = history.commit(30 * DAY, "Cap fees", &[CAPPED]).commit.id;
            history.commit(pause, "Oops", &[(FEE, SOURCE)]).facts.reverts = Some(undone);
        })
    };
    assert_eq!(reverted_after(7 * DAY), [(2, Grouping::Closeness)]);
    assert_eq!(reverted_after(7 * DAY + 1), APART);
}
