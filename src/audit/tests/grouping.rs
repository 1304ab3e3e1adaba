//! Which commits are one feature.

use std::sync::Arc;

use super::*;
use crate::audit::{Grouping, LinkedSteps, grouping};
use crate::code::{Exemption, Shape};
use crate::history::Commit;
use crate::link::Bond;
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
fn the_tasks_of_a_plan_join_only_within_a_day() {
    let features_after = |pause: i64| {
        let groups = groups(|history| {
            history.commit(30 * DAY, "feat(03-02): cap fees", &[CAPPED]);
            history.commit(pause, "feat(03-02): add rooms", &[ROOM]);
        });
        groups.len()
    };
    assert_eq!([DAY, DAY + 1].map(features_after), [1, 2]);
}

/// The groups of the steps from 1 on, where `bonds` are the only ones: each an earlier step, a later one and a strength.
fn bonded(bonds: &[(usize, usize, f32)], story: impl FnOnce(&mut History)) -> Vec<Vec<usize>> {
    with_history(story, |mined, terms| {
        let mut links = LinkedSteps::new(&mined.steps, terms).links;
        let bond = |&(earlier, later, strength)| Bond { earlier, later, strength, shares_content: true };
        links.bonds = bonds.iter().map(bond).collect();
        let mut groups: Vec<_> =
            grouping::groups(&mined.steps, &links).into_iter().map(|group| group.steps).collect();
        groups.sort();
        groups.split_off(1)
    })
}

#[test]
fn a_strong_bond_joins_two_groups_only_if_they_are_close_as_a_whole() {
    let of_four = |bonds: &[(usize, usize, f32)]| {
        bonded(bonds, |history| {
            for path in ["inn/a.py", "inn/b.py", "inn/c.py", "inn/d.py"] {
                history.commit(10 * DAY, path, &[(path, &ROOM.1.replace("floor", &path[4..5]))]);
            }
        })
    };
    assert_eq!(of_four(&[(1, 2, 0.5), (3, 4, 0.49)]), [vec![1, 2], vec![3], vec![4]]);
    assert_eq!(of_four(&[(1, 2, 0.99), (2, 3, 0.85), (3, 4, 0.99)]), [[1, 2], [3, 4]]);
    assert_eq!(of_four(&[(1, 2, 0.99), (2, 3, 0.9), (3, 4, 0.99)]), [[1, 2, 3, 4]]);
    assert_eq!(of_four(&[(1, 2, 0.99), (2, 3, 0.98), (3, 4, 0.6)]), [vec![1, 2, 3], vec![4]]);
}

#[test]
fn a_weak_bond_joins_tests_to_code_but_not_across_the_range() {
    let joined = |strength: f32, in_range: bool| {
        let groups = bonded(&[(1, 2, strength)], |history| {
            history.commit(30 * DAY, "Add tests", &[ROOM_TEST]).in_range = in_range;
            history.commit(60, "Cap fees", &[CAPPED]);
        });
        groups.len() == 1
    };
    assert!(joined(0.25, true) && !joined(0.24, true) && !joined(0.9, false));
}

#[test]
fn a_commit_of_tests_joins_one_of_its_changes_and_chains_no_others() {
    let groups = bonded(&[], |history| {
        history.commit(30 * DAY, "Cap fees", &[CAPPED]);
        history.commit(2 * DAY, "Add rooms", &[ROOM]);
        history.commit(2 * DAY, "Add tests", &[CAP_TEST, ROOM_TEST]);
    });
    assert_eq!(groups, [vec![1], vec![2, 3]]);
}

#[test]
fn a_test_from_before_the_range_joins_its_code_unless_it_brings_code_too() {
    let joined = |files: &[(&str, &str)], in_range: bool| {
        let groups = bonded(&[], |history| {
            history.commit(30 * DAY, "Specify rooms", files).in_range = in_range;
            history.commit(60, "Add rooms", &[ROOM]);
        });
        groups.len() == 1
    };
    assert!(joined(&[ROOM_TEST], false) && joined(&[COMMENTED, ROOM_TEST], true));
    assert!(!joined(&[COMMENTED, ROOM_TEST], false) && !joined(&[CAPPED, ROOM_TEST], true));
}

#[test]
fn a_revert_within_a_week_joins_what_it_undoes() {
    let reverted_after = |pause: i64, squash: Squash| {
        bonded(&[], |history| {
            history.commit(30 * DAY, "Add rooms", &[ROOM]);
            let undone = history.commit(60, "Cap fees", &[CAPPED]).commit.id;
            let revert = history.commit(pause, "Oops", &[(FEE, SOURCE)]);
            revert.facts.sources[0].edit.shape = Shape::Exempt(Exemption::Revert);
            (revert.facts.reverts, revert.squash) = (Some(undone), squash);
        })
    };
    assert_eq!(reverted_after(7 * DAY, Squash::No), [vec![1], vec![2, 3]]);
    assert_eq!(reverted_after(7 * DAY + 1, Squash::No), [[1], [2], [3]]);
    assert_eq!(reverted_after(60, Squash::Closed), [[1], [2], [3]]);
}
