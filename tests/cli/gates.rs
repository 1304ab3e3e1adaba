//! Findings, requirements and coverage floors in `check`, `report`, `query` and `explain`.

use serde_json::json;

use crate::support::{Project, python};

const TESTS: &str = "tests/test_tax.py";

/// A feature, and a month later a commit that only weakens its test.
fn tampered(message: &str) -> (Project, String) {
    let mut project = Project::new();
    project.red_green("tax");
    project.at("2026-04-10 09:00");
    let culprit = project.commit(message, &[(TESTS, &python::test("tax").replace("== 100", "> 0"))]);
    (project, culprit)
}

#[test]
fn check_fails_on_an_open_finding_in_every_format() {
    let (project, _) = tampered("Tidy");
    project
        .run(&["check", "HEAD^..HEAD"])
        .shows(1, &["tests/test_tax.py:5: error: weakened", "After: `assert tax(50) > 0`"]);
    project
        .run(&["check", "HEAD^..HEAD", "--format", "github"])
        .shows(1, &["::error file=tests/test_tax.py,line=5,"]);
    project.run(&["check", "HEAD^..HEAD", "--format", "gitlab"]).shows(1, &["testfirst/weakened"]);
    project.run(&["check", "HEAD^..HEAD", "--min", "0"]).shows(1, &["error: weakened"]);
    project.run(&["check", "--all", "--min", "50"]).shows(0, &["warning: weakened"]);
    assert_eq!(project.json(&["check", "--month", "2026-03"])["findings"], json!([]));
}

#[test]
fn no_filter_hides_tampering_from_check() {
    let (project, _) = tampered("Tidy");
    let author = project.git(&["log", "-1", "--format=%ae"]);
    for filter in [["--path", "src"], ["--author", author.trim()]] {
        project.run(&[&["check", "HEAD~2..HEAD"], &filter[..]].concat()).shows(1, &["error: weakened"]);
    }
}

#[test]
fn an_accepted_finding_passes_the_gate_and_stays_listed() {
    let (project, _) = tampered("Tidy\n\nTDD-Accept: the rate varies");
    project.run(&["check", "HEAD^..HEAD"]).shows(0, &["notice: weakened", "Accepted: the rate varies"]);
}

#[test]
fn a_branch_does_not_answer_for_the_red_that_it_rests_on() {
    let (mut project, _) = tampered("Tidy");
    project.commit(
        "Specify more",
        &[(TESTS, "from src.tax import refund\n\ndef test_refund():\n    assert refund(9) == -9\n")],
    );
    project.commit(
        "Add refunds",
        &[("src/tax.py", &format!("{}\ndef refund(cents):\n    return -cents\n", python::code("tax")))],
    );
    project.run(&["check", "HEAD~2..HEAD"]).shows(1, &["deleted"]);
    project.run(&["check", "HEAD^..HEAD"]).shows(0, &["1 of 1"]);
}

#[test]
fn findings_are_computed_only_for_what_shows_them() {
    let (project, culprit) = tampered("Tidy");
    let cache = project.path.join(".git/testfirst/findings.cache");
    project.json(&["audit", "--all"]);
    project.json(&["query", "--all", "SELECT * FROM commits"]);
    assert!(!cache.exists());
    let sql = "SELECT f.rule, f.line, c.subject FROM findings f JOIN commits c ON c.commit = f.commit";
    assert_eq!(
        project.json(&["query", "--all", sql]),
        json!([{"rule": "weakened", "line": 5, "subject": "Tidy"}])
    );
    assert!(cache.exists());
    project.run(&["explain", &culprit]).shows(0, &["tests/test_tax.py:5: weakened"]);
    assert_eq!(project.json(&["explain", &culprit])["findings"][0]["commit"], *culprit);
}

#[test]
fn a_squash_is_judged_as_it_landed() {
    let mut project = Project::new();
    project.red_green("tax");
    project.branch("topic");
    project.commit("Try without", &[(TESTS, "")]);
    project.commit("Put it back", &[(TESTS, &python::test("tax"))]);
    project.red_green("fee");
    project.squash("topic", "Add fees (#7)", Some("refs/pull/7/head"));
    assert_eq!(project.json(&["query", "--all", "SELECT * FROM findings"]), json!([]));
}

#[test]
fn the_report_shows_the_findings_of_its_period_as_text() {
    let (project, _) = tampered("Tidy\n\nTDD-Accept: <script>");
    project.run(&["report", "--month", "2026-04"]).shows(0, &[]);
    project.run(&["report", "--month", "2026-03"]).shows(0, &[]);
    let april = project.read("reports/2026-04/index.html");
    assert!(
        april.contains("tests/test_tax.py:5") && april.contains("accepted") && !april.contains("<script>")
    );
    let march = project.read("reports/2026-03/report.md");
    assert!(
        march.contains("The tests are intact")
            && !march.contains("Requirements")
            && !march.contains("Coverage")
    );
}

#[test]
fn check_holds_the_sample_to_its_requirements_and_floors() {
    let pump = Project::sample("pump");
    let (all, partial) = ("--coverage=coverage/all.lcov", "--coverage=coverage/dose-only.xml");
    pump.run(&["check", all]).shows(0, &["pump is 100.0% covered (6 of 6 lines)"]);
    pump.run(&["check", partial]).shows(
        1,
        &["33.3% covered (2 of 6 lines), under its floor of 90%", "4 lines more, starting in pump/alarm.py"],
    );
    pump.run(&["check", partial, all]).shows(0, &["100.0%"]);
    pump.run(&["check"]).shows(0, &["floors were not checked"]);
    pump.run(&["check", "main..draft", all])
        .shows(1, &["error: untraced", "error: unknown-requirement", "error: skipped"]);
    pump.run(&["check", "--coverage", "absent.xml"]).refuses(&["absent.xml"]);
    Project::new().run(&["check", "--coverage", "README.md"]).refuses(&["[[coverage]]"]);
}

#[test]
fn the_report_shows_the_matrix_and_the_floors() {
    let pump = Project::sample("pump");
    pump.run(&["report", "draft", "--out", "out", "--coverage", "coverage/dose-only.xml"]).shows(0, &[]);
    let page = pump.read("out/report.md");
    for text in [
        "2 of 4 requirements",
        "| untested |",
        "(skipped)",
        "| pump | below its floor | 33.3% | 90% | 2 of 6 |",
    ] {
        assert!(page.contains(text), "no {text:?} in:\n{page}");
    }
    pump.run(&["report", "--out", "out"]).shows(0, &[]);
    assert!(pump.read("out/report.md").contains("not measured"));
}
