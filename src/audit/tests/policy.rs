//! Which features comply.

use super::*;
use crate::audit::{SelfReport, Verdict};

const POLICIES: [Policy; 3] = [Policy::WithTests, Policy::SameCommit, Policy::TestFirst];

/// For each policy, whether it complies, or None if it is left out of the rate.
fn outcomes(edit: impl Fn(&mut Feature)) -> [Option<bool>; 3] {
    let mut feature = feature(|history| _ = history.commit(30 * DAY, "Add rooms", &[ROOM]));
    edit(&mut feature);
    POLICIES.map(|policy| {
        feature.apply(policy);
        assert!(feature.judged || !feature.compliant);
        feature.judged.then_some(feature.compliant)
    })
}

#[test]
fn each_policy_accepts_its_own_verdicts() {
    let (yes, no) = (Some(true), Some(false));
    for (verdict, wanted) in [
        (Verdict::TestFirst, [yes, yes, yes]),
        (Verdict::SameCommit, [yes, yes, no]),
        (Verdict::Squashed, [yes, yes, None]),
        (Verdict::TestAfter, [no, no, no]),
        (Verdict::Untested, [no, no, no]),
        (Verdict::Unknown, [None; 3]),
        (Verdict::Exempt, [None; 3]),
    ] {
        assert_eq!(outcomes(|feature| feature.verdict = verdict), wanted, "{verdict:?}");
        let bypassed = outcomes(|feature| (feature.verdict, feature.bypassed) = (verdict, true));
        assert_eq!(bypassed, wanted.map(|outcome| outcome.and(yes)), "{verdict:?}");
    }
}

#[test]
fn a_witness_makes_only_one_commit_count_as_test_first() {
    let witnessed = |verdict| {
        outcomes(|feature| (feature.verdict, feature.evidence) = (verdict, Some(SelfReport::Witnessed)))
    };
    assert_eq!(witnessed(Verdict::SameCommit), [Some(true); 3]);
    assert_eq!(witnessed(Verdict::TestAfter), [Some(false); 3]);
}

#[test]
fn late_tests_ship_with_the_code_if_most_lines_land_with_theirs() {
    let ships_with_tests = |small_lands: bool, large_lands: bool| {
        let feature = feature(|history| {
            history.commit(30 * DAY, "INN-7 Cap fees", &[CAPPED]).is_requested = true;
            history.commit(60, "INN-7 Test the cap", &[CAP_TEST]).is_requested = small_lands;
            history.commit(60, "INN-7 Add rooms", &[ROOM]).is_requested = true;
            history.commit(60, "INN-7 Test rooms", &[ROOM_TEST]).is_requested = large_lands;
        });
        assert_eq!((feature.verdict, feature.compliant), (Verdict::TestAfter, feature.with_tests));
        feature.with_tests
    };
    assert!(ships_with_tests(true, true) && ships_with_tests(false, true));
    assert!(!ships_with_tests(true, false) && !ships_with_tests(false, false));
}
