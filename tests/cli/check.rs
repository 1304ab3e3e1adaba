//! The CI gate.

use crate::support::python::{code, test};
use crate::support::{Project, Ran};

/// A branch with one test-first feature, and one without a test.
fn branch() -> Project {
    let mut project = Project::new();
    project.branch("topic");
    project.red_green("tax");
    project.add_code("refund");
    project
}

#[test]
fn a_feature_without_a_test_fails_the_branch_and_names_the_expected_test() {
    let mut project = branch();
    project.run(&["check", "main..HEAD"]).shows(1, &["src/refund.py:1", "tests/test_refund.py", "Failed"]);
    project.run(&["check", "main..HEAD~"]).shows(0, &["Passed", "1 of 1"]);
    project.add_test("refund");
    project
        .run(&["check", "main..HEAD", "--policy", "same-commit"])
        .shows(1, &["test-after", "tests/test_refund.py"]);
}

#[test]
fn the_expected_test_is_the_existing_one_wherever_it_lives() {
    let mut project = Project::empty(&[]);
    project.commit("Start", &[("testing/unit/test_tax.py", "def test_nothing_yet():\n    pass\n")]);
    project.at("2026-06-01 09:00");
    project.add_code("tax");
    let gate = project.json(&["check", "HEAD~..HEAD"]);
    assert_eq!(gate["findings"][0]["expected_test"], "testing/unit/test_tax.py");
}

#[test]
fn the_expected_test_follows_the_project_and_is_not_a_namesakes() {
    let empty = "def test_nothing_yet():\n    pass\n";
    let mut project = Project::empty(&[]);
    let rival = code("rival");
    project.commit(
        "Start",
        &[("testing/test_cart.py", empty), ("testing/web/test_util.py", empty), ("web/util.py", &rival)],
    );
    for (source, name, expected) in [
        ("src/cart/__init__.py", "total", "testing/test_cart.py"),
        ("src/till/util.py", "rounding", "testing/test_util.py"),
    ] {
        project.wait(30 * crate::support::DAY);
        project.commit(&format!("Add {name}"), &[(source, &code(name))]);
        assert_eq!(project.json(&["check", "HEAD~..HEAD"])["findings"][0]["expected_test"], expected);
    }
}

#[test]
fn a_pair_rule_names_the_expected_test() {
    let mut project = Project::new();
    project.red_green("tax");
    project.write("testfirst.toml", "[[pair]]\nsource = 'src/{name}.py'\ntest = 'checks/{name}_check.py'");
    project.add_code("refund");
    project.run(&["check"]).shows(1, &["expected one in checks/refund_check.py"]);
}

#[test]
fn the_minimum_is_compared_without_rounding() {
    let mut project = branch();
    project.red_green("voucher");
    for (minimum, status) in [("66", 0), ("66.6%", 0), ("67", 1), ("100", 1), ("0", 0)] {
        project.run(&["check", "main..", "--min", minimum]).shows(status, &["2 of 3"]);
    }
    for bad in ["101", "NaN", "most"] {
        project.run(&["check", "--min", bad]).refuses(&["0 to 100"]);
    }
    Project::sample("shop").run(&["check", "--month", "2026-03", "--min", "40"]).shows(0, &["Passed"]);
}

#[test]
fn a_drop_against_the_previous_period_fails() {
    let mut project = Project::new();
    project.red_green("tax");
    project.at("2026-04-10 09:00");
    project.branch("topic");
    project.red_green("voucher");
    project.add_code("refund");
    project.run(&["check", "--month", "2026-04", "--max-drop", "49"]).shows(1, &["fell", "2026-03"]);
    project.run(&["check", "--month", "2026-04", "--max-drop", "50"]).shows(0, &["Passed"]);
    project.run(&["check", "main..HEAD", "--max-drop", "10"]).shows(1, &["fell"]);
    project.run(&["check", "--month", "2026-03", "--max-drop", "0"]).shows(0, &["nothing to compare"]);
    project.run(&["check", "--all", "--max-drop", "0"]).refuses(&["--month"]);
}

#[test]
fn bug_fixes_can_be_held_to_test_first() {
    let mut project = Project::new();
    project.add_both("tax");
    project.run(&["check", "--strict-fixes"]).shows(0, &[]);
    project.at("2026-03-20 09:00");
    project.commit(
        "Fix the refund",
        &[("src/refund.py", &code("refund")), ("tests/test_refund.py", &test("refund"))],
    );
    project.run(&["check"]).shows(0, &[]);
    project.run(&["check", "--strict-fixes"]).shows(1, &["src/refund.py", "bug fix"]);
}

#[test]
fn a_branch_cannot_loosen_its_own_gate() {
    let mut project = branch();
    project.commit("Relax", &[("testfirst.toml", "ignore = ['src']\n[check]\nmin = 0\n")]);
    project.run(&["check", "main..HEAD"]).shows(1, &["src/refund.py"]);
    project.commit("Relax less", &[("testfirst.toml", "[check]\nmin = 50\n")]);
    project.run(&["check"]).shows(0, &["1 of 2"]);
}

#[test]
fn a_bypass_passes_and_is_listed() {
    let shop = Project::sample("shop");
    let args = ["check", "--month", "2026-04", "--policy", "test-first"];
    shop.run(&args).shows(0, &["bypassed", "a fix at the till"]);
    shop.run(&["check", "HEAD..HEAD", "--min", "90"]).shows(0, &["nothing to judge"]);
}

#[test]
fn github_gets_annotations_and_a_job_summary() {
    let mut project = Project::new();
    project.commit("100% ##[group] <b>", &[("src/a,b.py", &code("tax"))]);
    let summary = project.outside().join("summary.md");
    std::fs::write(&summary, "earlier\n").unwrap();
    let ran =
        Ran::of(project.testfirst(&["check", "--format", "github"]).env("GITHUB_STEP_SUMMARY", &summary));
    ran.shows(1, &["::error file=src/a%2Cb.py,line=1,title=testfirst%3A untested::", "100%25"]);
    assert!(!ran.stdout.contains("##["));
    let written = std::fs::read_to_string(summary).unwrap();
    assert!(written.starts_with("earlier\n") && written.contains(r"\<b\>"), "{written}");
}

#[test]
fn gitlab_gets_a_code_quality_report() {
    let ran = Project::sample("shop").run(&[
        "check",
        "--month",
        "2026-03",
        "--policy",
        "with-tests",
        "--min",
        "90",
        "--format",
        "gitlab",
    ]);
    let report = ran.shows(1, &[]).json();
    let issues = report.as_array().unwrap();
    let fingerprints: std::collections::BTreeSet<_> =
        issues.iter().map(|issue| issue["fingerprint"].as_str().unwrap()).collect();
    assert_eq!((issues.len(), fingerprints.len()), (5, 5));
    for issue in issues {
        assert!(issue["description"].is_string() && issue["check_name"].is_string());
        assert!(
            issue["location"]["path"].is_string() && issue["location"]["lines"]["begin"].as_u64() >= Some(1)
        );
    }
}
