//! The links that stand whatever the weights are. Each case has neighbours that lack one of its conditions.

use super::*;
use crate::audit::LinkedSteps;
use crate::link::Order;

const NOTES: (&str, &str) = ("tests/test_notes.py", "def test_notes(pad):\n    assert pad.read() == 'x'\n");
const BAR: (&str, &str) =
    ("inn/bar.py", "def pour(glass):\n    if glass.full:\n        return None\n    return glass.fill()\n");

/// When the plain test came for the last change to `path`, if it has one.
fn plain_order(path: &str, story: impl FnOnce(&mut History)) -> Option<Order> {
    with_history(story, |mined, terms| {
        let linked = LinkedSteps::new(&mined.steps, terms);
        let mut changes = (1..mined.steps.len()).rev().flat_map(|step| linked.changes_of(step));
        let change = changes.find(|&at| *linked.source(at).path == *path).unwrap();
        linked.links.considered(change).iter().find(|link| link.is_plain).map(|link| link.order)
    })
}

/// Commits `first`, and `second` after `pause`.
fn of_two(path: &str, first: &[(&str, &str)], pause: i64, second: &[(&str, &str)]) -> Option<Order> {
    plain_order(path, |history| {
        history.commit(30 * DAY, "One", first);
        history.commit(pause, "Two", second);
    })
}

#[test]
fn a_new_case_in_the_files_own_test_must_use_what_changes() {
    let beside = |test: (&str, &str)| {
        plain_order(FEE, |history| _ = history.commit(30 * DAY, "Cap fees", &[CAPPED, test]))
    };
    assert_eq!(beside(CAP_TEST), Some(Order::Same));
    assert_eq!(beside((FEE_TEST, &format!("{TEST}\n\ndef test_pad(pad):\n    assert pad.is_empty\n"))), None);
    assert_eq!(beside(NOTES), None);
}

#[test]
fn a_test_of_a_name_that_is_not_yet_defined_was_waiting() {
    let source = format!("{SOURCE}\n\ndef deposit_for(days):\n    return days * 50\n");
    let test = format!("{TEST}\n\ndef test_deposit():\n    assert deposit_for(2) == 100\n");
    let (source, test) = ((FEE, &*source), (FEE_TEST, &*test));
    assert_eq!(of_two(FEE, &[test, NOTES], DAY, &[source, BAR]), Some(Order::First));
    // A commit that changes behaviour itself is no red.
    assert_eq!(of_two(FEE, &[test, ROOM], DAY, &[source, BAR]), None);
    assert_eq!(of_two(FEE, &[source, BAR], DAY, &[test, ROOM]), Some(Order::After));
}

#[test]
fn cases_that_are_named_after_a_missing_file_await_it() {
    let test = (ROOM_TEST.0, "def test_it(client):\n    assert client.get('/').ok\n");
    assert_eq!(of_two(ROOM.0, &[test], DAY, &[ROOM]), Some(Order::First));
    assert_eq!(of_two(ROOM.0, &[NOTES], DAY, &[ROOM]), None);
}

#[test]
fn a_cycle_on_an_old_function_is_plain_only_if_nothing_else_happens() {
    for pause in [60, DAY] {
        assert_eq!(of_two(FEE, &[CAP_TEST], pause, &[CAPPED]), Some(Order::First));
        assert_eq!(of_two(FEE, &[CAP_TEST, NOTES], pause, &[CAPPED]), None);
        assert_eq!(of_two(FEE, &[CAP_TEST, ROOM], pause, &[CAPPED]), None);
        assert_eq!(of_two(FEE, &[CAP_TEST], pause, &[CAPPED, ROOM]), None);
        assert_eq!(of_two(FEE, &[CAP_TEST], pause, &[CAPPED, NOTES]), None);
        assert_eq!(of_two(FEE, &[CAPPED], pause, &[CAP_TEST]), Some(Order::After));
        assert_eq!(of_two(FEE, &[CAPPED, ROOM], pause, &[CAP_TEST]), None);
        assert_eq!(of_two(FEE, &[CAPPED], pause, &[CAP_TEST, NOTES]), None);
    }
}

#[test]
fn after_an_hour_a_red_must_be_small_and_by_the_same_author() {
    let checks: String = (9..20).map(|hours| format!("    assert fee({hours}) == 16\n")).collect();
    let long = format!("{TEST}\n\ndef test_cap():\n{checks}");
    let by_another = |pause| {
        plain_order(FEE, |history| {
            history.commit(30 * DAY, "One", &[CAP_TEST]).commit.author.name = "Another".into();
            history.commit(pause, "Two", &[CAPPED]);
        })
    };
    for (pause, wanted) in [(HOUR, Some(Order::First)), (HOUR + 1, None)] {
        assert_eq!(of_two(FEE, &[(FEE_TEST, &long)], pause, &[CAPPED]), wanted);
        assert_eq!(by_another(pause), wanted);
    }
}

#[test]
fn a_late_test_of_earlier_work_is_not_waiting_for_the_next() {
    let again = format!("{}\n", CAPPED.1.replace("return 16", "return 16 if hours < 24 else 30"));
    let order = plain_order(FEE, |history| {
        history.commit(30 * DAY, "One", &[CAPPED]);
        history.commit(60, "Two", &[CAP_TEST]);
        history.commit(DAY, "Three", &[(FEE, &again)]);
    });
    assert_eq!(order, None);
}
