//! The choices between links, on evidence that each test writes out.

use super::evidence::{At, Evidence, Fit, Order};
use super::order::{Link, decide, rivals, weigh};
use super::proposal::{OwnTests, Proposal, Rivals};
use super::rule::Rule;
use crate::code::Classifier;
use crate::config::Settings;
use crate::mine::Step;
use crate::mine::imagined::History;

/// Step 0 has a `fee` and its test. Then come a new case, the change that passes it, and another case.
fn cycle() -> Vec<Step> {
    let test =
        |more: &str| format!("from inn.fee import *\n\n\ndef test_fee():\n    assert fee(1) == 2\n{more}");
    let (cap, day) =
        ("\n\ndef test_cap():\n    assert fee(9) == 16\n", "\n\ndef test_day():\n    assert fee(24) == 16\n");
    steps(&[
        &[("inn/fee.py", "def fee(hours):\n    return hours * 2\n"), ("tests/test_fee.py", &test(""))],
        &[("tests/test_fee.py", &test(cap))],
        &[("inn/fee.py", "def fee(hours):\n    if hours > 8:\n        return 16\n    return hours * 2\n")],
        &[("tests/test_fee.py", &test(&format!("{cap}{day}")))],
    ])
}

/// A day apart.
fn steps(commits: &[&[(&str, &str)]]) -> Vec<Step> {
    let settings = Settings::parse(b"").unwrap();
    let classifier = Classifier::new(&settings);
    let mut history = History::new(&classifier);
    commits.iter().for_each(|files| _ = history.commit(86_400, "Fix fees", files));
    history.mined().steps
}

fn fit(test: usize, change: usize, place: f32, rules: &[Rule]) -> Fit {
    let mut evidence = Evidence { place, ..Evidence::default() };
    rules.iter().for_each(|rule| evidence.rules.insert(*rule));
    Fit {
        test: At { step: test, file: 0 },
        change: At { step: change, file: 0 },
        distance: test.abs_diff(change),
        evidence,
    }
}

fn decisive(mut fit: Fit) -> Fit {
    fit.evidence.is_decisive = true;
    fit
}

fn link(Fit { test, change, evidence, .. }: Fit, odds: f32) -> Link {
    Link { test, change, evidence, odds, order: Order::of(test.step, change.step), is_plain: false }
}

/// Whether `fit` is plain, once `vary` has changed its circumstances.
fn is_plain(steps: &[Step], fit: Fit, vary: impl FnOnce(&mut Proposal)) -> bool {
    let (test_step, change_step) = (&steps[fit.test.step], &steps[fit.change.step]);
    let mut proposal = Proposal {
        fit: &fit,
        test: &test_step.facts.tests[0],
        source: &change_step.facts.sources[0],
        test_step,
        change_step,
        rivals: Rivals::default(),
        own: OwnTests::default(),
        open_changes: 1,
        share: 1.0,
    };
    vary(&mut proposal);
    proposal.is_plain()
}

/// Asserts that `fit` is plain while the score that `set` sets is just under `limit`, and not at it.
#[track_caller]
fn is_plain_under(limit: f32, steps: &[Step], fit: Fit, set: impl Fn(&mut Proposal, f32)) {
    assert_eq!([limit - 0.25, limit].map(|score| is_plain(steps, fit, |it| set(it, score))), [true, false]);
}

#[test]
fn rivals_are_sorted_by_where_they_lie() {
    let own = fit(2, 4, 9.0, &[]);
    let beside = Fit { change: At { step: 4, file: 1 }, ..fit(2, 4, 8.0, &[]) };
    let found = rivals(
        &own,
        &[own, beside, fit(2, 1, 1.0, &[]), fit(2, 2, 2.0, &[]), fit(2, 3, 3.0, &[]), fit(2, 5, 5.0, &[])],
    );
    let scores =
        [found.before_the_test, found.with_the_test, found.between, found.after_the_test, found.beside];
    assert_eq!(scores, [1.0, 2.0, 3.0, 5.0, 8.0]);
}

#[test]
fn a_namesake_is_a_rival_if_it_lies_nearer_and_fits_about_as_well() {
    let is_rival = |place: f32, doubts: f32, rule: Rule| {
        let mut other = fit(1, 3, place, &[rule]);
        other.evidence.doubts = doubts;
        rivals(&fit(1, 2, 3.0, &[Rule::SameName]), &[other]).has_nearer_namesake
    };
    assert!(is_rival(4.0, -1.5, Rule::SameName));
    assert!(!is_rival(4.0, -2.0, Rule::SameName) && !is_rival(3.0, 0.0, Rule::SameName));
    assert!(!is_rival(4.0, 0.0, Rule::Imports));
}

#[test]
fn earlier_work_has_satisfied_a_test_if_it_defined_its_names_and_fits_better() {
    let is_satisfied_by = |other| rivals(&fit(2, 3, 3.0, &[]), &[other]).have_satisfied_it;
    assert!(is_satisfied_by(decisive(fit(2, 1, 4.0, &[]))));
    assert!(!is_satisfied_by(decisive(fit(2, 1, 3.0, &[]))) && !is_satisfied_by(fit(2, 1, 4.0, &[])));
    assert!(!is_satisfied_by(decisive(fit(2, 4, 4.0, &[]))));
}

#[test]
fn earlier_work_with_as_good_a_test_of_its_own_has_less_claim_to_a_late_one() {
    let steps = cycle();
    let is_waiting = |own_test: f32, claim: Fit| {
        let fits =
            [vec![fit(0, 0, own_test, &[]), claim, fit(1, 2, 5.0, &[Rule::SameName, Rule::CallsChanged])]];
        weigh(&steps, &fits, |link, _| Some(link))
            .iter()
            .any(|link| link.order == Order::First && link.is_plain)
    };
    let claim = fit(1, 0, 4.0, &[]);
    assert!(is_waiting(3.5, claim) && !is_waiting(3.25, claim) && !is_waiting(3.5, decisive(claim)));
}

#[test]
fn a_link_is_worth_naming_a_little_before_it_stands() {
    let steps = cycle();
    let said = |odds| {
        let link = link(fit(1, 2, 0.0, &[]), odds);
        (link.is_worth_naming(), decide(&steps, &[link]).len() == 1)
    };
    assert_eq!([-1.0, 0.0, 0.1].map(said), [(false, false), (true, false), (true, true)]);
}

#[test]
fn an_earlier_test_that_the_change_rewrites_was_not_waiting() {
    let test = |wanted: u32| format!("def test_cap():\n    assert fee(9) == {wanted}\n");
    let deciding = |beside: &str, earlier: Fit| {
        let steps = steps(&[
            &[("tests/test_fee.py", &test(18))],
            &[("inn/fee.py", "def fee(hours):\n    return 16\n"), ("tests/test_fee.py", beside)],
        ]);
        let link = decide(&steps, &[link(earlier, 1.0)])[0];
        (link.order, link.test.step)
    };
    let earlier = fit(0, 1, 3.0, &[]);
    assert_eq!(deciding(&test(16), earlier), (Order::Same, 1));
    assert_eq!(deciding(&test(16), decisive(earlier)), (Order::First, 0));
    assert_eq!(
        deciding(&format!("{}\n\ndef test_more():\n    assert fee(1)\n", test(18)), earlier),
        (Order::First, 0)
    );
}

#[test]
fn a_new_helper_shares_the_test_of_the_change_that_calls_it() {
    let decided = |helper: &str| {
        let (caller, callee) = (
            format!("def fee(hours):\n    return {helper}(hours) * 2\n"),
            format!("def {helper}(hours):\n    if hours > 8:\n        return 8\n    return hours\n"),
        );
        let steps = steps(&[&[
            ("inn/fee.py", &caller),
            ("inn/hours.py", &callee),
            ("tests/test_fee.py", "def test_fee():\n    assert fee(1)\n"),
        ]]);
        let links = decide(&steps, &[link(fit(0, 0, 3.0, &[]), 1.0)]);
        links
            .iter()
            .map(|link| (link.change.file, link.evidence.rules.has(Rule::ThroughCaller)))
            .collect::<Vec<_>>()
    };
    assert_eq!(decided("billable_hours"), [(0, false), (1, true)]);
    assert_eq!(decided("get"), [(0, false)]);
}

#[test]
fn a_test_of_a_missing_name_was_waiting_unless_a_rival_fits_nearly_as_well() {
    let (steps, fit) = (cycle(), decisive(fit(1, 2, 5.0, &[Rule::SameName])));
    is_plain_under(3.0, &steps, fit, |it, score| (it.open_changes, it.rivals.between) = (2, score));
    is_plain_under(3.0, &steps, fit, |it, score| (it.open_changes, it.rivals.with_the_test) = (2, score));
}

#[test]
fn a_test_with_another_name_was_waiting_only_if_it_is_close_and_says_much() {
    let steps = cycle();
    let saying = |content: f32, distance: usize| {
        let fit = decisive(fit(1, 2, 0.0, &[]));
        Fit { distance, evidence: Evidence { content, ..fit.evidence }, ..fit }
    };
    is_plain_under(2.0, &steps, saying(3.5, 3), |it, score| it.own.same_commit = score);
    assert_eq!(
        [3, 4].map(|count| is_plain(&steps, saying(3.5, 3), |it| it.open_changes = count)),
        [true, false]
    );
    assert!(!is_plain(&steps, saying(3.5, 4), |_| ()) && !is_plain(&steps, saying(3.25, 3), |_| ()));
}

#[test]
fn a_cycle_is_plain_unless_other_work_or_a_later_test_fits_as_well() {
    let (mut steps, first, late) = (cycle(), fit(1, 2, 5.0, &[Rule::CallsChanged]), fit(3, 2, 5.0, &[]));
    is_plain_under(4.0, &steps, first, |it, score| it.rivals.between = score);
    is_plain_under(4.0, &steps, first, |it, score| it.rivals.before_the_test = score);
    is_plain_under(6.0, &steps, first, |it, score| it.own.later = score);
    is_plain_under(5.0, &steps, late, |it, score| it.rivals.after_the_test = score);
    steps[2].commit.authored = steps[1].commit.authored;
    is_plain_under(5.0, &steps, first, |it, score| it.rivals.before_the_test = score);
}

#[test]
fn a_cycle_needs_a_test_that_lies_near_imports_with_a_shared_text_or_reaches() {
    let steps = cycle();
    let with = |rules: &[Rule]| is_plain(&steps, fit(3, 2, 1.25, rules), |_| ());
    assert!(with(&[Rule::Imports, Rule::SharesText]) && with(&[Rule::Reaches]));
    assert!(!with(&[Rule::Imports]) && !with(&[Rule::SharesText]));
}

#[test]
fn a_shared_new_name_makes_a_cycle_of_an_edit_that_is_a_close_call() {
    let with = |odds: f32, rules: &[Rule]| {
        let mut steps = cycle();
        steps[2].facts.sources[0].edit.odds = odds;
        is_plain(&steps, fit(3, 2, 5.0, rules), |_| ())
    };
    assert!(with(0.75, &[]) && with(-0.25, &[Rule::SharesNewName]));
    assert!(!with(0.5, &[]) && !with(-0.5, &[Rule::SharesNewName]));
}

#[test]
fn by_name_alone_a_test_is_first_only_if_it_is_close_and_has_no_rival() {
    let mut steps = cycle();
    steps[2].facts.sources[0].edit.odds = 0.0;
    let paired = Fit { distance: 3, ..fit(1, 2, 5.0, &[Rule::PairRule]) };
    is_plain_under(2.0, &steps, paired, |it, score| it.own.same_commit = score);
    is_plain_under(4.0, &steps, paired, |it, score| it.rivals.with_the_test = score);
    assert!(!is_plain(&steps, Fit { distance: 4, ..paired }, |_| ()));
}
