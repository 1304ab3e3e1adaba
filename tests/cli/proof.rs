//! Stored replays as proof in the commands that only read.

use serde_json::{Value, json};

use crate::support::{DAY, Project};

/// Passes once `src/cart.py` exists, so the cart's test is red first and the tax's never is.
const COMMAND: &str = "git grep --no-index -q cart -- src";

fn verified_shop() -> Project {
    let mut project = Project::new();
    project.add_both("cart");
    project.wait(20 * DAY);
    project.branch("tax");
    project.add_both("tax");
    project.squash("tax", "Add tax (#7)", Some("refs/pull/7/head"));
    project
        .run(&["check", "HEAD~2..HEAD", "--require-replay"])
        .shows(1, &["not been replayed", "testfirst verify"]);
    project.run(&["verify", "HEAD~2..HEAD", "--command", COMMAND]).shows(1, &[]);
    project
}

#[test]
fn outcomes_show_in_audit_explain_and_query_also_through_an_opened_squash() {
    let project = verified_shop();
    project.run(&["audit"]).shows(0, &["same-commit, red-green", "untested, never-red"]);
    project.run(&["explain", "HEAD"]).shows(0, &["Replay   never-red: "]);
    for table in ["features", "changes"] {
        let rows = project.json(&["query", &format!("SELECT replay FROM {table} ORDER BY replay")]);
        assert_eq!(rows, json!([{"replay": "never-red"}, {"replay": "red-green"}]));
    }
}

#[test]
fn check_can_require_a_replay_that_went_from_red_to_green() {
    let project = verified_shop();
    project.run(&["check", "HEAD~2..HEAD~1", "--require-replay"]).shows(0, &[]);
    project.run(&["check", "HEAD~2..HEAD", "--require-replay"]).shows(1, &["src/tax.py", "never-red"]);
    project.run(&["check", "HEAD~1..HEAD"]).shows(1, &["src/tax.py", "pass without it too"]);
}

#[test]
fn a_stored_replay_of_version_1_is_read_and_a_damaged_one_is_not() {
    let mut project = Project::new();
    let commit = project.add_both("cart");
    let stored = format!(
        r#"{{"version":1,"commit":"{commit}","subject":"Add cart","outcome":"red-green","cause":"it failed",
        "tests":[],"test_commits":[],"changes_behaviour":true,"command":"pytest"}}"#
    );
    project.write(&format!(".git/testfirst/replays/{commit}-0000000000000001.json"), &stored);
    project.write(&format!(".git/testfirst/replays/{commit}-0000000000000002.json"), &stored[..40]);
    assert_eq!(project.json(&["audit"])["features"][0]["replay"], "red-green");
}

#[test]
fn the_report_counts_the_outcomes_and_names_what_was_never_red() {
    let project = verified_shop();
    project.run(&["report", "--out", "out"]).shows(0, &[]);
    let page = project.read("out/report.md");
    assert!(page.contains("1 of 2 features is proven by a test that failed without it"), "{page}");
    project.run(&["badge", "--rate", "proven", "--out", "badge.svg"]).shows(0, &[]);
    assert!(project.read("badge.svg").contains("50%"));
    let section = page.split("## ").find(|section| section.starts_with("Proof")).expect("a section on proof");
    assert!(
        section.contains("red-green") && section.contains("Add tax") && !section.contains("Add cart"),
        "{section}"
    );
}

const STAY: &str = "def stay(nights):\n    return nights * 3\n";
const CAPPED: &str = "def stay(nights):\n    return min(nights * 3, 20)\n";

fn case(call: &str, wanted: u32) -> String {
    format!(
        "import unittest\nfrom inn.stay import stay\n\nclass Test(unittest.TestCase):\n    def test_cap(self):\n        self.assertEqual({call}, {wanted})\n"
    )
}

fn inn() -> Project {
    let mut project = Project::new();
    project.commit("Open", &[("inn/__init__.py", ""), ("inn/stay.py", STAY)]);
    project.git(&["tag", "base"]);
    project.wait(20 * DAY);
    project
}

fn last_feature(project: &Project) -> Value {
    project.json(&["audit", "--all"])["features"].as_array_mut().unwrap().pop().unwrap()
}

/// The last feature's verdict before the replay and after it, and whether it is then proven.
fn settled(project: &Project) -> (String, String, bool) {
    let before = last_feature(project)["verdict"].take();
    project.json(&["verify", "base..HEAD"]);
    let after = last_feature(project);
    (before.as_str().unwrap().into(), after["verdict"].as_str().unwrap().into(), after["proven"] == true)
}

#[test]
#[ignore = "needs python"]
fn an_earlier_test_that_already_passed_was_not_waiting() {
    let mut project = inn();
    project.commit("Add a failing test for long stays", &[("tests/test_cap.py", &case("stay(5)", 15))]);
    project.commit("Cap long stays", &[("inn/stay.py", CAPPED)]);
    assert_eq!(settled(&project), ("test-first".into(), "untested".into(), false));
    project.run(&["explain", "HEAD"]).shows(0, &["The replay decided: history alone says test-first"]);
    assert_eq!(settled(&project).1, "untested", "a second replay asks the same question");
}

#[test]
#[ignore = "needs python"]
fn the_test_that_was_red_gives_the_order() {
    let mut project = inn();
    project.commit("Add a failing test for long stays", &[("tests/test_cap.py", &case("stay(5)", 15))]);
    project
        .commit("Cap long stays", &[("inn/stay.py", CAPPED), ("tests/test_other.py", &case("stay(10)", 20))]);
    assert_eq!(settled(&project).1, "same-commit");
    assert_eq!(last_feature(&project)["test_path"], "tests/test_other.py");
}

#[test]
#[ignore = "needs python"]
fn a_late_test_is_replayed_on_the_code_before_and_after() {
    for (wanted, verdict, proven) in
        [(("stay(10)", 20), "test-after", true), (("stay(5)", 15), "untested", false)]
    {
        let mut project = inn();
        project.commit("Cap long stays", &[("inn/stay.py", CAPPED)]);
        project.commit("Test the cap on long stays", &[("tests/test_cap.py", &case(wanted.0, wanted.1))]);
        assert_eq!(settled(&project), ("test-after".into(), verdict.into(), proven));
        project.run(&["check", "base..HEAD", "--require-replay"]).shows((!proven).into(), &[]);
    }
}

#[test]
#[ignore = "needs python"]
fn a_test_that_turns_green_belongs_to_the_change_whatever_history_says() {
    let mut project = inn();
    let old = "import importlib, unittest\n\nclass Test(unittest.TestCase):\n    def test_it(self):\n        f = getattr(importlib.import_module('nni'[::-1] + '.' + 'yats'[::-1]), 'yats'[::-1])\n        self.assertEqual(f(N), WANTED)\n";
    project
        .commit("Other", &[("tests/test_other.py", &old.replace("(N)", "(1)").replace("WANTED", "1 + 2"))]);
    project.wait(20 * DAY);
    project.git(&["tag", "--force", "base"]);
    let fewer = old.replace("(N)", "(9)").replace("WANTED", "11 + 9");
    project.commit("Cap", &[("inn/stay.py", CAPPED), ("tests/test_other.py", &fewer)]);
    let (_, verdict, proven) = settled(&project);
    let feature = last_feature(&project);
    assert_eq!(
        (&*verdict, proven, &feature["confidence"], &feature["compliant"]),
        ("same-commit", true, &json!(1.0), &json!(true))
    );
    project.run(&["check", "base..HEAD"]).shows(0, &[]);
}

#[test]
#[ignore = "needs python"]
fn a_skipped_test_might_have_been_red_so_the_credit_stays() {
    let mut project = inn();
    let skipped = "    @unittest.skipIf(unittest, 'not here')\n    def test_long(self):\n        self.assertEqual(stay(10), 20)\n";
    project.commit(
        "Cap long stays",
        &[("inn/stay.py", CAPPED), ("tests/test_stay.py", &(case("stay(5)", 15) + skipped))],
    );
    assert_eq!(settled(&project), ("same-commit".into(), "same-commit".into(), false));
}

#[test]
fn a_correction_outranks_a_replay() {
    let project = verified_shop();
    project
        .run(&["correct", "HEAD", "--verdict", "same-commit", "--reason", "It fails only on Windows"])
        .shows(0, &[]);
    assert_eq!(last_feature(&project)["verdict"], "same-commit");
}

/// A request of two commits is verified and saved. Then it lands on a main line that has moved, in a clone without it.
fn squashed_elsewhere(lands_as: &str) -> Project {
    let mut project = inn();
    project.branch("topic");
    project.commit("Start the cap", &[("inn/stay.py", &CAPPED.replace("20", "21"))]);
    project
        .commit("Finish the cap", &[("inn/stay.py", CAPPED), ("tests/test_cap.py", &case("stay(10)", 20))]);
    project.run(&["verify", "base..topic", "--command", "git grep --no-index -q 20 -- inn"]);
    project.run(&["proofs", "save", "../proofs.jsonl"]).shows(0, &["holds"]);
    std::fs::remove_dir_all(project.path.join(".git/testfirst")).unwrap();
    project.git(&["switch", "main"]);
    project.git(&["branch", "--delete", "--force", "topic"]);
    project.commit("Explain", &[("inn/stay.py", &format!("# Prices.\n\n{STAY}"))]);
    let landed = format!("# Prices.\n\n{lands_as}");
    project.commit(
        "Cap long stays (#7)",
        &[("inn/stay.py", &landed), ("tests/test_cap.py", &case("stay(10)", 20))],
    );
    project
}

#[test]
fn a_saved_proof_of_a_request_carries_over_to_its_squash_and_to_no_other_change() {
    for (lands_as, proven) in [(CAPPED.to_owned(), true), (CAPPED.replace("20", "25"), false)] {
        let project = squashed_elsewhere(&lands_as);
        assert_eq!(last_feature(&project)["proven"], false);
        project.run(&["proofs", "load", "../proofs.jsonl"]).shows(0, &["new result"]);
        assert_eq!(last_feature(&project)["proven"], proven);
        project.run(&["proofs", "load", "../proofs.jsonl"]).shows(0, &["0 new results"]);
    }
}

#[test]
#[ignore = "needs python"]
fn a_proof_that_rests_on_an_earlier_test_survives_a_rebase_that_keeps_that_test() {
    for (wanted, proven) in [(20, true), (21, false)] {
        let mut project = inn();
        let work = |project: &mut Project, wanted| {
            project.commit(
                "Add a failing test for long stays",
                &[("tests/test_cap.py", &case("stay(10)", wanted))],
            );
            project.commit("Cap long stays", &[("inn/stay.py", CAPPED)]);
        };
        project.branch("topic");
        work(&mut project, 20);
        assert!(settled(&project).2);
        project.git(&["switch", "main"]);
        project.commit("Explain", &[("README.md", "# Inn\n")]);
        work(&mut project, wanted);
        let feature = last_feature(&project);
        assert_eq!((&feature["verdict"], &feature["proven"]), (&json!("test-first"), &json!(proven)));
    }
}

#[test]
fn saving_adds_to_a_file_and_never_replaces_another_kind() {
    let (one, other) = (squashed_elsewhere(CAPPED), verified_shop());
    let (file, before) = (one.outside().join("proofs.jsonl"), one.read("../proofs.jsonl"));
    std::fs::write(&file, format!("\u{feff}{}\r\n", before.replace('\n', "\r\n"))).unwrap();
    other.run(&["proofs", "save", file.to_str().unwrap()]).shows(0, &[]);
    let merged = one.read("../proofs.jsonl");
    assert!(
        merged.starts_with(&before) && merged.contains("Add tax") && !merged.contains("git grep"),
        "{merged}"
    );
    other.run(&["proofs", "save", "README.md"]).refuses(&["line 1 of README.md"]);
    assert_eq!(other.read("README.md"), "# Shop\n");
}

#[test]
fn a_branch_cannot_supply_its_own_proof() {
    let mut project = squashed_elsewhere(CAPPED);
    let saved = project.read("../proofs.jsonl");
    project.commit("Prove", &[("ci/proofs.jsonl", &saved)]);
    project.run(&["proofs", "load", "ci/../ci/proofs.jsonl"]).refuses(&["must not supply its own proof"]);
    assert_eq!(project.json(&["audit", "--all"])["summary"]["proven"], 0);
}

#[test]
fn a_merge_is_verified_as_the_branch_that_it_brings_in() {
    let mut project = inn();
    project.branch("topic");
    let commit = project.add_both("cart");
    project.merge("topic", "Merge topic");
    assert_eq!(project.json(&["verify", "HEAD", "--command", COMMAND])["commits"][0]["commit"], commit);
}
