//! No work passes a gate without being judged.

use crate::support::{DAY, Project};

#[test]
fn work_that_is_squashed_and_later_merged_keeps_one_verdict() {
    let mut project = Project::new();
    project.git(&["tag", "base"]);
    project.branch("tax");
    project.red_green("tax");
    project.git(&["branch", "again"]);
    project.squash("tax", "Add tax (#1)", Some("refs/pull/1/head"));
    project.merge("again", "Merge branch 'again'");
    project.wait(20 * DAY);
    let refund = project.add_code("refund");
    project.assert_summary(&["--all"], &[("features", 2), ("test_first", 1), ("untested", 1)]);
    project.run(&["check", "base..HEAD", "--policy", "same-commit"]).shows(1, &["src/refund.py"]);
    project.run(&["explain", &refund]).shows(0, &["Add refund", "src/refund.py"]);
}

#[test]
fn what_a_squash_left_behind_is_judged_when_a_merge_brings_it() {
    let mut project = Project::new();
    project.branch("tax");
    project.red_green("tax");
    project.git(&["branch", "part"]);
    let refund = project.add_code("refund");
    project.git(&["update-ref", "refs/pull/1/head", "tax"]);
    project.squash("part", "Add tax (#1)", None);
    project.merge("tax", "Merge branch 'tax'");
    assert_eq!(project.verdict(&refund, "src/refund.py"), "untested");
    let audit = project.json(&["audit", "--all"]);
    let ids: Vec<_> = audit["features"].as_array().unwrap().iter().map(|it| it["id"].to_string()).collect();
    assert_eq!(ids.iter().collect::<std::collections::BTreeSet<_>>().len(), ids.len());
}
