//! Textbook cycles, in every combination of edit, pause and wording.

use super::{Feature, Terms, Verdict, judge};
use crate::code::Classifier;
use crate::config::{Globs, Policy, Settings};
use crate::mine::Span;
use crate::mine::imagined::History;

const DAY: i64 = 86_400;
const SOURCE: &str = "def fee(hours):\n    return hours * 2\n";
const TEST: &str = "from inn.fee import *\n\n\ndef test_fee():\n    assert fee(1) == 2\n";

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
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let mut history = History::new(&classifier);
    history.commit(0, "Specify fees", "tests/test_fee.py", TEST);
    history.commit(60, "Add fees", "inn/fee.py", SOURCE);
    let test = format!("{TEST}\n\ndef test_more():\n    assert {check}\n");
    let early = pause.filter(|pause| *pause < 0);
    early.map(|_| history.commit(30 * DAY, testing, "tests/test_fee.py", &test));
    let code = history.commit(early.map_or(30 * DAY, i64::abs), coding, "inn/fee.py", source);
    pause.filter(|pause| *pause > 0).map(|pause| history.commit(pause, testing, "tests/test_fee.py", &test));
    let paths = &Globs::default();
    let terms =
        Terms { settings: &settings, span: Span::default(), paths, policy: Policy::default(), now: 0 };
    judge(&mut history.mined(), terms, None)
        .features
        .into_iter()
        .find(|it| it.commits.contains(&code))
        .unwrap()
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
