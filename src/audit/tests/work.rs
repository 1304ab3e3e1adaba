//! What is said of a feature as a whole.

use std::sync::Arc;

use super::*;
use crate::audit::{Verdict, instant};
use crate::code::{Exemption, Shape};
use crate::history::Commit;

#[test]
fn its_title_and_times_leave_out_what_is_exempt() {
    let feature = feature(|history| {
        history.commit(30 * DAY, "INN-7 Explain fees", &[COMMENTED]);
        history.commit(HOUR, "INN-7 Specify rooms", &[ROOM_TEST]);
        history.commit(90, "INN-7 Add rooms", &[ROOM]);
    });
    let tested = 30 * DAY + HOUR;
    assert_eq!((&*feature.title, &*feature.source_path), ("INN-7 Add rooms", ROOM.0));
    assert_eq!((feature.first_test, feature.first_code), (Some(instant(tested)), instant(tested + 90)));
    assert_eq!((feature.gap_seconds, feature.commits.len()), (Some(90), 3));
    assert_eq!(Vec::from_iter(feature.lines), [(Verdict::TestFirst, 4), (Verdict::Exempt, 1)]);
}

#[test]
fn it_is_an_agents_work_only_if_the_agent_wrote_code() {
    let signed = "Rooms\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n";
    let is_agents = |testing: &str, coding: &str| {
        let feature = feature(|history| {
            history.commit(30 * DAY, testing, &[ROOM_TEST]);
            history.commit(60, coding, &[ROOM]);
        });
        feature.agent.is_some()
    };
    assert!(is_agents("Rooms", signed) && !is_agents(signed, "Rooms"));
}

#[test]
fn exempt_work_is_shown_by_its_largest_change() {
    let feature = feature(|history| {
        let step = history.commit(30 * DAY, "Move rooms", &[COMMENTED, ROOM]);
        step.facts.sources[1].edit.shape = Shape::Exempt(Exemption::Moved);
    });
    assert_eq!((feature.verdict, &*feature.source_path), (Verdict::Exempt, "inn/room.py"));
}

#[test]
fn a_missing_test_may_still_come_for_a_week() {
    let is_provisional = |age: i64, files: &[(&str, &str)]| {
        feature(|history| _ = history.commit(TODAY - age, "Add rooms", files)).provisional
    };
    assert!(is_provisional(7 * DAY - 1, &[ROOM]));
    assert!(!is_provisional(7 * DAY, &[ROOM]));
    assert!(!is_provisional(DAY, &[ROOM, ROOM_TEST]));
}

#[test]
fn it_is_unknown_if_half_of_its_lines_are() {
    let verdict = |unread_lines: u32| {
        let feature = feature(|history| {
            let unread = &mut history.commit(30 * DAY, "Add rooms", &[CAPPED, ROOM]).facts.sources[0].edit;
            (unread.shape, unread.lines) = (Shape::Unknown, unread_lines);
        });
        (feature.verdict, feature.source_path)
    };
    assert_eq!(verdict(3), (Verdict::Untested, ROOM.0.into()));
    assert_eq!(verdict(4), (Verdict::Unknown, FEE.into()));
}

#[test]
fn it_is_witnessed_only_if_most_of_its_lines_are() {
    let witnessed = "INN-7 Add more\n\nTDD-Evidence: witnessed\n";
    let is_witnessed = |small: &str, large: &str| {
        let feature = feature(|history| {
            history.commit(30 * DAY, small, &[CAPPED, CAP_TEST]);
            history.commit(HOUR, large, &[ROOM, ROOM_TEST]);
        });
        feature.evidence.is_some()
    };
    assert!(is_witnessed("INN-7 Add more", witnessed));
    assert!(!is_witnessed(witnessed, "INN-7 Add more"));
}

#[test]
fn a_branch_takes_the_title_of_its_pull_request() {
    let title = |message: &str| {
        let feature = feature(|history| {
            let step = history.commit(30 * DAY, "Add rooms", &[ROOM]);
            let parents = vec![step.commit.id; 2];
            step.topic = Some(Arc::new(Commit { parents, message: message.into(), ..step.commit.clone() }));
        });
        feature.title
    };
    for (message, wanted) in [
        ("List vacant rooms", "List vacant rooms"),
        ("Merge pull request #4 from inn/rooms\n\nList vacant rooms", "List vacant rooms"),
        ("Merge branch 'rooms'\n\nList vacant rooms\n\nSee merge request inn!4", "List vacant rooms"),
        ("Merge branch 'rooms'\n\nThere were conflicts", "Add rooms"),
        ("Merge pull request #4 from inn/rooms\n\n* rooms", "Add rooms"),
        ("Merge pull request #4 from inn/rooms\n\nConflicts:", "Add rooms"),
        ("Merge pull request #4 from inn/rooms\n\nCloses #3", "Add rooms"),
    ] {
        assert_eq!(title(message), wanted, "{message}");
    }
}
