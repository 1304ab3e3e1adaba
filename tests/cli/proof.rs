//! Stored replays as proof in the commands that only read.

use serde_json::json;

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
    project.run(&["audit"]).shows(0, &["same-commit, red-green", "same-commit, never-red"]);
    project.run(&["explain", "HEAD"]).shows(0, &["Replay   never-red: "]);
    for table in ["features", "changes"] {
        let rows = project.json(&["query", &format!("SELECT replay FROM {table} ORDER BY replay")]);
        assert_eq!(rows, json!([{"replay": "never-red"}, {"replay": "red-green"}]));
    }
}

#[test]
fn check_can_require_a_replay_that_went_from_red_to_green() {
    let project = verified_shop();
    project.run(&["check", "HEAD~2..HEAD"]).shows(0, &[]);
    project.run(&["check", "HEAD~2..HEAD~1", "--require-replay"]).shows(0, &[]);
    project.run(&["check", "HEAD~2..HEAD", "--require-replay"]).shows(1, &["src/tax.py", "never-red"]);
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
    let section = page.split("## ").find(|section| section.starts_with("Proof")).expect("a section on proof");
    assert!(
        section.contains("red-green") && section.contains("Add tax") && !section.contains("Add cart"),
        "{section}"
    );
}
