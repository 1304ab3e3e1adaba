//! Verdicts that people correct.

use serde_json::json;

use crate::support::{DAY, Project, Ran};

fn correct(project: &Project, id: &str, verdict: &str, reason: &str) -> Ran {
    project.run(&["correct", id, "--verdict", verdict, "--reason", reason])
}

#[test]
fn a_correction_is_honoured_counted_and_explained() {
    let mut project = Project::new();
    let commit = project.add_code("refund");
    project.run(&["check"]).shows(1, &[]);
    correct(&project, &commit[..12], "Same_Commit", "the till's \"smoke\" run covers it")
        .shows(0, &["untested", "same-commit"]);
    let feature = &project.json(&["audit"])["features"][0];
    let fields = ["verdict", "original_verdict", "corrected", "compliant", "correction_reason"]
        .map(|key| &feature[key]);
    assert_eq!(
        json!(fields),
        json!(["same-commit", "untested", true, true, "the till's \"smoke\" run covers it"])
    );
    project.assert_summary(&[], &[("corrected", 1), ("bypassed", 0), ("same_commit", 1), ("untested", 0)]);
    project.run(&["check"]).shows(0, &["notice: corrected", "smoke"]);
    project.run(&["explain", &commit]).shows(0, &["smoke", "untested"]);
}

#[test]
fn verify_does_not_fail_work_that_was_corrected_to_exempt() {
    let mut project = Project::new();
    let commit = project.add_both("refund");
    let verify = || project.run(&["verify", "HEAD", "--command", "git --version"]);
    verify().shows(1, &["never-red"]);
    correct(&project, &commit, "exempt", "it only moves code").shows(0, &[]);
    verify().shows(0, &[]);
}

#[test]
fn a_correction_can_accuse_too() {
    let mut project = Project::new();
    let commit = project.add_both("refund");
    correct(&project, &commit, "untested", "the test checks nothing new").shows(0, &[]);
    project.run(&["check"]).shows(1, &["src/refund.py:1: error: untested", "checks nothing new"]);
}

#[test]
fn the_file_keeps_its_text_and_a_second_correction_replaces_the_first() {
    let mut project = Project::new();
    let (refund, _, fee) = (project.add_code("refund"), project.wait(10 * DAY), project.add_code("fee"));
    let own = "# Ours\r\n[check]\r\nmin   = 80 # for now";
    project.write("TestFirst.toml", own);
    for (commit, verdict, reason) in
        [(&refund, "exempt", "one"), (&fee, "exempt", "two"), (&refund, "test-first", "three")]
    {
        correct(&project, commit, verdict, reason).shows(0, &[]);
    }
    let entry = |commit, verdict, reason| {
        format!(
            "\r\n[[correction]]\r\ncommit = \"{commit}\"\r\nverdict = \"{verdict}\"\r\nreason = \"{reason}\"\r\n"
        )
    };
    let wanted =
        format!("{own}\r\n{}{}", entry(&refund, "test-first", "three"), entry(&fee, "exempt", "two"));
    assert_eq!(project.read("TestFirst.toml"), wanted);
}

#[test]
fn a_correction_holds_whether_or_not_its_squash_is_opened() {
    let mut project = Project::new();
    project.branch("topic");
    let inner = project.add_code("refund");
    let squash = project.squash("topic", "Add refund (#4)", Some("refs/pull/4/head"));
    correct(&project, &inner, "exempt", "copied from the old till").shows(0, &[]);
    assert!(project.read("testfirst.toml").contains(&squash));
    for flags in [&[][..], &["--no-pr-refs"]] {
        project.assert_summary(flags, &[("corrected", 1), ("exempt", 1), ("judged", 0)]);
    }
}

#[test]
fn only_the_base_can_correct_a_request() {
    let mut project = Project::new();
    project.branch("topic");
    let commit = project.add_code("refund");
    correct(&project, &commit, "exempt", "trust me").shows(0, &[]);
    let settings = project.read("testfirst.toml");
    project.commit("Correct the verdict", &[]);
    project.run(&["check", "main..topic"]).shows(1, &["src/refund.py"]);
    project.git(&["switch", "main"]);
    project.commit("Agree", &[("testfirst.toml", &settings)]);
    project.run(&["check", "main..topic"]).shows(0, &["notice: corrected"]);
    project.git(&["switch", "topic"]);
    project.wait(10 * DAY);
    project.add_code("voucher");
    project.run(&["check", "main..topic"]).shows(1, &["src/voucher.py"]);
}

#[test]
fn a_correction_that_matches_nothing_is_named() {
    let mut project = Project::new();
    let old = project.add_code("refund");
    project.wait(90 * DAY);
    let rebased = project.add_code("fee");
    project.git(&["reset", "--hard", "HEAD^"]);
    let (words, gone) = (project.commit("Reword", &[("README.md", "Fees\n")]), "1234567".to_owned());
    let entry = |commit: &String| {
        format!("[[correction]]\ncommit = '{commit}'\nverdict = 'exempt'\nreason = 'why'\n")
    };
    project.write("testfirst.toml", [&old.to_uppercase(), &rebased, &words, &gone].map(entry).concat());
    let audit = project.run(&["audit", "--format", "json"]);
    assert_eq!(audit.json()["unmatched_corrections"], json!([rebased, words, gone]));
    assert!(audit.stderr.contains(&gone) && !audit.stderr.contains(&old), "{audit:?}");
    project.run(&["check"]).shows(0, &["notice: unmatched-correction", &gone]);
    project.assert_summary(&["--all"], &[("corrected", 1)]);
    assert!(!project.run(&["check", "--all", "--path", "elsewhere"]).stderr.contains(&old));
}

#[test]
fn a_correction_that_makes_no_sense_is_refused_and_writes_nothing() {
    let mut project = Project::new();
    let commit = project.add_code("refund");
    correct(&project, &commit, "exempt", " ").refuses(&["reason"]);
    correct(&project, &commit, "unknown", "why").refuses(&["exempt"]);
    correct(&project, "HEAD^", "exempt", "why").refuses(&["no feature"]);
    correct(&project, "nowhere", "exempt", "why").refuses(&["unknown revision"]);
    assert!(!project.path.join("testfirst.toml").exists());
    project.write("testfirst.toml", "[[correction]]\ncommit = 'main'\nverdict = 'exempt'\nreason = 'why'\n");
    project.run(&["audit"]).refuses(&["line 2", "commit's id"]);
}
