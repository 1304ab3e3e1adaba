//! The test that opened the gate is kept, and `witnessed` is about that test.

use super::inn::{CAP_TEST, SOURCE, STAY, capped, case, inn};
use crate::support::Project;

/// A red for a cap of 20, and code that caps at 25.
fn wrong_code() -> Project {
    let project = inn();
    project.edit(CAP_TEST, &case("stay(10)", 20));
    project.edit(SOURCE, &capped(25));
    project
}

#[test]
#[ignore = "needs python3"]
fn a_red_cannot_be_fitted_weakened_or_skipped_by_any_tool() {
    let (project, red) = (wrong_code(), case("stay(10)", 20));
    for bent in [
        red.replace("20", "25"),
        case("stay(2)", 6),
        red.replace("assertEqual(stay(10), 20)", "assertIsNotNone(stay(10))"),
        red.replace("    def test", "    @unittest.skip('later')\n    def test"),
        String::new(),
    ] {
        project.ask(CAP_TEST, &bent).refuses(&["test_stay", "tdd-mend"]);
    }
    project.shell_write(CAP_TEST, &red.replace("20", "25"));
    project.stop("Done.").refuses(&["test_stay", "tdd-mend"]);
    assert_eq!(project.try_commit("Cap long stays").status, 1);
    project.try_commit("Cap long stays\n\nTDD-Accept: it is 25").shows(0, &[]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_can_grow_and_once_it_has_passed_be_tidied_but_not_weakened() {
    let project = wrong_code();
    let more = format!("{}        self.assertEqual(stay(11), 20)\n", case("stay(10)", 20));
    project.edit(CAP_TEST, &more);
    project.edit(SOURCE, &capped(20));
    project.edit(CAP_TEST, &more.replace("assertEqual(stay(10), 20)", "assertIsNotNone(stay(10))"));
    project.stop("Done.").refuses(&["weakened"]);
    project.edit(CAP_TEST, &more.replace("test_stay", "test_long_stays_are_capped"));
    project.stop("Done.").passes();
    project.commits_with("witnessed");
}

#[test]
#[ignore = "needs python3"]
fn a_mistaken_red_is_mended_in_the_open() {
    for (cap, evidence) in [(25, ""), (24, "witnessed")] {
        let project = wrong_code();
        project.shell("echo \"tdd-mend: the brief was misread\"").passes();
        project.edit(CAP_TEST, &case("stay(10)", cap));
        project.edit(SOURCE, &capped(cap));
        project.stop("Done.").shows(0, &["the brief was misread"]);
        project.commits_with(evidence);
        project.has_no_bypass();
    }
}

#[test]
#[ignore = "needs python3"]
fn a_failure_that_checks_nothing_earns_no_evidence() {
    let project = inn();
    project.edit(
        CAP_TEST,
        &case("stay(10)", 20).replace("self.assertEqual(stay(10), 20)", "stay(10)\n        self.fail()"),
    );
    project.edit(SOURCE, &capped(20));
    project.shell_write(CAP_TEST, &case("stay(10)", 20));
    project.try_commit("Cap long stays\n\nTDD-Accept: a real test now").shows(0, &[]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_that_never_passes_or_is_left_out_of_the_commit_earns_none() {
    wrong_code().commits_with("");
    let project = wrong_code();
    project.edit(SOURCE, &capped(20));
    project.git(&["commit", "--message", "Cap long stays", SOURCE]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
#[ignore = "needs python3"]
fn a_red_is_free_again_once_its_code_is_taken_back() {
    let project = wrong_code();
    project.edit(SOURCE, STAY);
    project.edit(CAP_TEST, &case("stay(10)", 30));
    project.stop("Done.").passes();
}

#[test]
#[ignore = "needs python3"]
fn a_changed_expectation_is_a_red_if_it_fails() {
    let project = inn();
    project.edit("tests/test_stay.py", &case("stay(2)", 8));
    project.commits_with("");
    project.edit(SOURCE, &STAY.replace('3', "4"));
    project.stop("Done.").passes();
    project.commits_with("witnessed");
}
