//! What is said of a single change, and how surely.

use super::*;
use crate::audit::{Change, LinkedSteps, SelfReport, Verdict, confidence};
use crate::code::{Exemption, Shape};
use crate::link::{At, Rule};
use crate::mine::Squash;
use crate::model::chance;

const HALL: (&str, &str) = ("inn/hall.py", "class Hall:\n    width: int\n");

fn change(story: impl FnOnce(&mut History)) -> Change {
    feature(story).main_change().clone()
}

#[test]
fn it_names_its_test_and_the_time_between_them() {
    let change = change(|history| {
        history.commit(30 * DAY, "Specify rooms", &[ROOM_TEST]);
        history.commit(90, "Add rooms", &[ROOM]);
    });
    assert_eq!((change.test_path.as_deref(), change.gap_seconds), (Some(ROOM_TEST.0), Some(90)));
    assert!(change.rules.has(Rule::UsesNewName) && change.turned_down.is_empty(), "{change:?}");
    assert_eq!((change.exemption, change.inferred), (None, false));
}

#[test]
fn a_squash_hides_the_order() {
    let change =
        change(|history| history.commit(30 * DAY, "Cap fees", &[CAPPED, CAP_TEST]).squash = Squash::Closed);
    assert_eq!(change.verdict, Verdict::Squashed);
}

#[test]
fn a_comment_is_certainly_exempt_and_a_restructuring_only_probably() {
    let said = |source: &str| {
        let change = change(|history| _ = history.commit(30 * DAY, "Tidy fees", &[(FEE, source)]));
        (change.verdict, change.exemption, change.inferred, change.confidence == 1.0)
    };
    assert_eq!(said(COMMENTED.1), (Verdict::Exempt, Some(Exemption::Comments), false, true));
    let restructured = "def fee(hours):\n    total = hours * 2\n    return total\n";
    assert_eq!(said(restructured), (Verdict::Exempt, Some(Exemption::Refactor), true, false));
}

#[test]
fn what_cannot_be_read_accuses_nobody() {
    let unread_source = change(|history| {
        history.commit(30 * DAY, "Cap fees", &[CAPPED]).facts.sources[0].edit.shape = Shape::Unknown;
    });
    let unread_test =
        change(|history| history.commit(30 * DAY, "Cap fees", &[CAPPED]).facts.has_unread_test = true);
    for change in [unread_source, unread_test] {
        assert_eq!((change.verdict, change.confidence), (Verdict::Unknown, 1.0));
    }
    let tested_anyway = change(|history| {
        history.commit(30 * DAY, "Cap fees", &[CAPPED, CAP_TEST]).facts.has_unread_test = true
    });
    assert_eq!(tested_anyway.verdict, Verdict::SameCommit);
}

#[test]
fn the_edge_of_a_shallow_clone_may_hide_a_test_for_a_week() {
    let verdict = |pause: i64| {
        let story = |history: &mut History| _ = history.commit(pause, "Add rooms", &[ROOM]);
        with_history(story, |mut mined, terms| {
            mined.steps[0].commit.cut_off = true;
            judge(&mut mined, terms, None).features[0].verdict
        })
    };
    assert_eq!(
        [DAY, 7 * DAY, 7 * DAY + 1].map(verdict),
        [Verdict::Unknown, Verdict::Unknown, Verdict::Untested]
    );
}

#[test]
fn a_trailer_is_evidence_only_beside_a_test() {
    let evidence = |trailer: &str, files: &[(&str, &str)]| {
        let message = format!("Cap fees\n\nTDD-Evidence: {trailer}\n");
        let feature = feature(|history| _ = history.commit(30 * DAY, &message, files));
        assert_eq!(feature.evidence, feature.main_change().evidence);
        feature.evidence
    };
    assert_eq!(evidence("Witnessed", &[CAPPED, CAP_TEST]), Some(SelfReport::Witnessed));
    assert_eq!(evidence("saved-first", &[CAPPED, CAP_TEST]), Some(SelfReport::SavedFirst));
    assert_eq!(evidence("trust me", &[CAPPED, CAP_TEST]), None);
    assert_eq!(evidence("witnessed", &[CAPPED]), None);
}

#[test]
fn new_checks_in_its_commit_leave_a_change_without_a_test_in_doubt() {
    let room = |files: &[(&str, &str)]| {
        let feature = feature(|history| _ = history.commit(30 * DAY, "Add rooms and cap fees", files));
        feature.changes.into_iter().find(|change| *change.path == *ROOM.0).unwrap()
    };
    let (alone, beside_checks) = (room(&[ROOM]), room(&[CAPPED, ROOM, CAP_TEST]));
    assert_eq!((alone.verdict, alone.doubtful), (Verdict::Untested, false));
    assert_eq!((beside_checks.verdict, beside_checks.doubtful), (Verdict::Untested, true));
    assert!(beside_checks.confidence > 0.0);
}

#[test]
fn a_test_that_was_written_for_earlier_work_is_listed_as_turned_down() {
    let doubled = "def fee(hours):\n    if hours > 8:\n        return 16\n    if hours < 0:\n        raise ValueError(hours)\n    return hours * 2\n";
    let features = features(|history| {
        history.commit(30 * DAY, "Cap fees", &[CAPPED]);
        history.commit(60, "Test the cap", &[CAP_TEST]);
        history.commit(HOUR, "Refuse negative hours", &[(FEE, doubled)]);
    });
    let last = features.last().unwrap().changes.last().unwrap();
    assert_eq!(last.verdict, Verdict::Untested);
    let turned_down: Vec<_> =
        last.turned_down.iter().map(|test| (&*test.path, test.confidence <= 0.5)).collect();
    assert_eq!(turned_down, [(FEE_TEST, true)]);
}

#[test]
fn a_change_that_does_not_decide_its_feature_keeps_its_own_confidence() {
    let story = |history: &mut History| {
        let step =
            history.commit(30 * DAY, "Add rooms and cap fees", &[CAPPED, HALL, ROOM, CAP_TEST, ROOM_TEST]);
        step.facts.sources[0].edit.shape = Shape::Likely(Exemption::Refactor);
        (step.facts.sources[1].edit.shape, step.facts.sources[1].edit.odds) =
            (Shape::Likely(Exemption::Fields), -1.0);
    };
    with_history(story, |mut mined, terms| {
        let odds = LinkedSteps::new(&mined.steps, terms).links.of(At { step: 1, file: 0 }).unwrap().odds;
        let changes = &judge(&mut mined, terms, None).features[0].changes;
        let said = |change: &Change| (change.verdict, change.exemption, change.confidence);
        assert_eq!(said(&changes[0]), (Verdict::SameCommit, None, confidence(chance(odds)).0));
        assert_eq!(said(&changes[1]), (Verdict::Exempt, Some(Exemption::Fields), 0.73));
    });
}

#[test]
fn the_main_change_takes_the_verdict_of_harmless_work_and_no_other_is_firmly_accused() {
    let feature = feature(|history| {
        let step = history.commit(30 * DAY, "Tidy up", &[CAPPED, ROOM]);
        // Each alone is taken for a change of behaviour, against all the odds.
        step.facts
            .sources
            .iter_mut()
            .for_each(|source| (source.edit.shape, source.edit.odds) = (Shape::Behaviour, -5.0));
        step.facts.sources[0].edit.odds = 1.0;
        step.facts.sources[1].edit.lines = 1_000_000;
        step.facts.sources[1].edit.about.as_mut().unwrap().signals.clear();
    });
    let [other, main] = &feature.changes[..] else { panic!() };
    assert_eq!((feature.verdict, main.verdict, main.inferred), (Verdict::Exempt, Verdict::Exempt, true));
    assert_eq!(main.exemption, Some(Exemption::Refactor));
    assert_eq!(
        (other.verdict, other.confidence),
        (Verdict::Untested, confidence(1.0 - feature.confidence).0)
    );
}
