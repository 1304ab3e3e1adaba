//! Textbook cycles, in every combination of edit, pause and wording.

use super::{DAY, FEE, FEE_TEST, TEST, features};
use crate::audit::{Feature, Verdict};

/// The source after an edit, and a check that only the edited source passes.
const EDITS: [(&str, &str); 4] = [
    ("def fee(hours):\n    if hours > 8:\n        return 16\n    return hours * 2\n", "fee(9) == 16"),
    ("def fee(hours):\n    return min(hours * 2, 16)\n", "fee(9) == 16"),
    ("def fee(hours, member=False):\n    return 0 if member else hours * 2\n", "fee(3, member=True) == 0"),
    (
        "def fee(hours):\n    return hours * 2\n\n\ndef deposit(days):\n    return days * 50\n",
        "deposit(2) == 100",
    ),
];
const SUBJECTS: [(&str, &str); 3] =
    [("Add a test", "Make it pass"), ("wip", "wip"), ("test: long stays", "feat: long stays")];

/// The feature of an edit whose test comes `pause` seconds later, or earlier if that is below zero.
fn cycle((source, check): (&str, &str), pause: Option<i64>, (testing, coding): (&str, &str)) -> Feature {
    let test = format!("{TEST}\n\ndef test_more():\n    assert {check}\n");
    let mut features = features(|history| {
        let early = pause.filter(|pause| *pause < 0);
        if early.is_some() {
            history.commit(30 * DAY, testing, &[(FEE_TEST, &test)]);
        }
        history.commit(early.map_or(30 * DAY, i64::abs), coding, &[(FEE, source)]);
        if let Some(pause) = pause.filter(|pause| *pause > 0) {
            history.commit(pause, testing, &[(FEE_TEST, &test)]);
        }
    });
    features.pop().unwrap()
}

fn assert_all(pauses: &[Option<i64>], verdict: Verdict) {
    for edit in EDITS {
        for (pause, subjects) in pauses.iter().flat_map(|pause| SUBJECTS.map(|subjects| (*pause, subjects))) {
            let feature = cycle(edit, pause, subjects);
            assert_eq!(
                (feature.verdict, feature.doubtful),
                (verdict, false),
                "{edit:?} {pause:?} {subjects:?}"
            );
            assert_eq!(feature.main_change().verdict, verdict);
        }
    }
}

#[test]
fn a_test_before_its_code_is_first() {
    assert_all(&[Some(-60), Some(-3 * 3600), Some(-3 * DAY)], Verdict::TestFirst);
}

#[test]
fn a_test_after_its_code_is_late() {
    assert_all(&[Some(60), Some(3 * 3600), Some(3 * DAY)], Verdict::TestAfter);
}

#[test]
fn a_test_more_than_a_week_away_is_none() {
    assert_all(&[None, Some(-8 * DAY), Some(8 * DAY)], Verdict::Untested);
}
