//! No work passes a gate without being judged.

use crate::support::python::{code, test};
use crate::support::{DAY, Project};

const RANGE: &str = "main..topic";
const MARK: &str = "# @generated\n";

/// Tested code on `main`, and ten days later a branch with nothing on it yet.
fn request(files: &[(&str, &str)]) -> Project {
    let mut project = Project::new();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.add_both("tax");
    project.wait(10 * DAY);
    project.branch("topic");
    project
}

fn capped(name: &str) -> String {
    code(name).replace("return scaled", "return min(scaled, 9000)")
}

fn looser_test() -> String {
    test("tax").replace("== 100", "is not None")
}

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

#[test]
fn a_branch_cannot_hide_files_with_attributes() {
    for (file, line) in
        [(".gitattributes", "* linguist-generated"), ("src/.gitattributes", "*.py linguist-vendored")]
    {
        let mut project = request(&[]);
        project.commit("Add refund", &[(file, line), ("src/refund.py", &code("refund"))]);
        // An audit believes them, and leaves its facts in the cache.
        project.assert_summary(&[RANGE], &[("features", 0)]);
        for policy in ["same-commit", "test-first"] {
            project.run(&["check", RANGE, "--policy", policy]).shows(1, &["src/refund.py:1: error"]);
        }
        project.run(&["check", RANGE]).shows(1, &["src/refund.py:1: error", "mark-ignored"]);
    }
    let mut project = request(&[]);
    project.commit(
        "Tidy",
        &[(".gitattributes", "tests/* linguist-generated"), ("tests/test_tax.py", &looser_test())],
    );
    project.run(&["guard", RANGE]).shows(1, &["weakened"]);
    project.run(&["guard", "HEAD"]).shows(1, &["weakened"]);
}

#[test]
fn the_attributes_of_the_base_hold_for_new_files_too() {
    let mut project = request(&[("src/.gitattributes", "api/** linguist-generated\n")]);
    project.commit("Add a client", &[("src/api/client.py", &code("client"))]);
    project.run(&["check", RANGE]).shows(0, &["nothing to judge"]);
}

#[test]
fn a_branch_cannot_hide_files_with_a_header() {
    for (path, text) in [("src/tax.py", capped("tax")), ("src/refund.py", code("refund"))] {
        let mut project = request(&[]);
        project.commit("Change it", &[(path, &format!("{MARK}{text}"))]);
        project.run(&["check", RANGE]).shows(1, &[path, "untested", "mark-ignored"]);
    }
    let mut project = request(&[]);
    project.commit("Tidy", &[("tests/test_tax.py", &format!("{MARK}{}", looser_test()))]);
    project.run(&["guard", RANGE]).shows(1, &["weakened"]);
}

#[test]
fn a_header_counts_where_the_base_has_it_or_one_like_it() {
    let marked = |text: String| format!("{MARK}{text}");
    let mut project = request(&[("src/shop/stubs/till.py", &marked(code("till")))]);
    project.commit("Regenerate", &[("src/shop/stubs/till.py", &marked(capped("till")))]);
    assert_eq!(project.json(&["check", RANGE])["findings"], serde_json::json!([]));
    project.commit("Generate more", &[("src/depot/stubs/van.py", &marked(code("van")))]);
    project.run(&["check", RANGE]).shows(0, &["src/depot/stubs/van.py: notice: left-out", "stubs/till.py"]);
}

#[test]
fn a_revert_exempts_only_what_it_undoes() {
    let mut project = request(&[]);
    let original = project.commit("Cap it", &[("src/tax.py", &capped("tax"))]);
    project.git(&["tag", "capped"]);
    project.wait(10 * DAY);
    let message = format!("Revert \"Cap it\"\n\nThis reverts commit {original}.");
    let revert =
        project.commit(&message, &[("src/tax.py", &code("tax")), ("src/refund.py", &code("refund"))]);
    assert_eq!(project.verdict(&revert, "src/tax.py"), "exempt");
    assert_eq!(project.verdict(&revert, "src/refund.py"), "untested");
    project.run(&["check", "capped..HEAD"]).shows(1, &["src/refund.py:1: error", "notice: revert"]);
}

#[test]
fn a_revert_is_known_by_its_diff_when_it_names_no_commit() {
    let mut project = request(&[]);
    project.commit("Cap it", &[("src/tax.py", &capped("tax"))]);
    project.wait(10 * DAY);
    let revert = project.commit("Revert the cap", &[("src/tax.py", &format!("# No cap.\n{}", code("tax")))]);
    assert_eq!(project.verdict(&revert, "src/tax.py"), "exempt");
}

#[test]
fn undoing_a_commit_that_never_landed_is_new_work() {
    let mut project = request(&[]);
    project.git(&["switch", "--create", "aside"]);
    project.add_code("refund");
    project.delete("src/refund.py");
    let removal = project.commit("Drop refund", &[]);
    project.git(&["switch", "topic"]);
    let message = format!("Revert \"Drop refund\"\n\nThis reverts commit {removal}.");
    let revert = project.commit(&message, &[("src/refund.py", &code("refund"))]);
    assert_eq!(project.verdict(&revert, "src/refund.py"), "untested");
}

#[test]
fn a_cherry_pick_exempts_only_what_it_copies() {
    let mut project = request(&[]);
    let original = project.commit("Cap it", &[("src/tax.py", &capped("tax"))]);
    project.git(&["switch", "main"]);
    let message = format!("Cap more\n\n(cherry picked from commit {original})");
    project.merge("topic", "Merge branch 'topic'");
    project.commit("Lift the cap", &[("src/tax.py", &code("tax"))]);
    project.wait(10 * DAY);
    let pick =
        project.commit(&message, &[("src/tax.py", &capped("tax")), ("src/refund.py", &code("refund"))]);
    assert_eq!(project.verdict(&pick, "src/tax.py"), "exempt");
    assert_eq!(project.verdict(&pick, "src/refund.py"), "untested");
    project.run(&["check", "HEAD~..HEAD"]).shows(1, &["src/refund.py:1: error", "notice: repeat"]);
}

#[test]
fn a_bots_name_exempts_only_what_changes_no_behaviour() {
    let mut project = request(&[]);
    project.author = ("pre-commit-ci[bot]".into(), "bot@example.com".into());
    project.commit("Format", &[("src/tax.py", &code("tax").replace('\'', "\""))]);
    project.assert_summary(&[RANGE], &[("features", 0)]);
    project.run(&["check", RANGE]).shows(0, &["notice: bot", "src/tax.py"]);
    project.add_code("refund");
    project.run(&["check", RANGE]).shows(1, &["src/refund.py:1: error"]);
}

#[test]
fn new_logic_under_a_harmless_subject_is_judged_or_named() {
    for subject in ["Refactor", "Tidy", "chore: bump refund", "Speed it up", "Revert the refund"] {
        let mut project = request(&[]);
        project.commit(subject, &[("src/refund.py", &code("refund"))]);
        assert_eq!(project.json(&["check", RANGE])["findings"][0]["path"], "src/refund.py", "{subject}");
    }
}

#[test]
fn the_test_first_policy_names_what_it_takes_on_trust() {
    for (message, rule) in [
        ("Add refund (#12)", "notice: squashed"),
        ("Add refund\n\nTDD-Evidence: witnessed", "notice: self-reported"),
    ] {
        let mut project = request(&[]);
        project.commit(
            message,
            &[("src/refund.py", &code("refund")), ("tests/test_refund.py", &test("refund"))],
        );
        project.run(&["check", RANGE, "--policy", "test-first"]).shows(0, &[rule]);
        assert_eq!(project.json(&["check", RANGE])["findings"], serde_json::json!([]));
    }
}

/// Both sides edit `src/tax.py`, and `main` is being merged into `topic`.
fn merging(ours: &str, theirs: &str) -> Project {
    let mut project = request(&[]);
    project.commit("Change one", &[("src/tax.py", ours)]);
    project.git(&["switch", "main"]);
    project.commit("Change another", &[("src/tax.py", theirs)]);
    project.git(&["switch", "topic"]);
    project.wait(10 * DAY);
    project.git(&["merge", "--no-commit", "--strategy=ours", "main"]);
    project
}

#[test]
fn code_that_is_in_neither_parent_of_a_merge_is_judged() {
    let (ours, theirs) = (format!("# Ours\n{}", code("tax")), format!("{}# Theirs\n", code("tax")));
    for (path, text) in [("src/tax.py", capped("tax")), ("src/refund.py", code("refund"))] {
        let mut project = merging(&ours, &theirs);
        let merge = project.commit("Merge main", &[(path, &text)]);
        assert_eq!(project.verdict(&merge, path), "untested");
        project.run(&["check", RANGE, "--policy", "same-commit"]).shows(1, &[path]);
    }
}

#[test]
fn joining_both_sides_of_a_conflict_is_no_new_code() {
    let with = |sum: &str| code("tax").replace("cents * 2", sum);
    let mut project = merging(&with("abs(cents) * 2"), &with("cents * 3"));
    let merge = project.commit("Merge main", &[("src/tax.py", &with("abs(cents) * 3"))]);
    assert_eq!(project.verdict(&merge, "src/tax.py"), "nothing");
}

#[test]
fn an_edit_that_a_merge_carries_into_a_moved_file_is_no_new_code() {
    let mut project = request(&[]);
    project.git(&["mv", "src/tax.py", "src/duty.py"]);
    project.commit("Move it", &[]);
    project.git(&["switch", "main"]);
    project.commit("Cap it", &[("src/tax.py", &capped("tax"))]);
    let merge = project.merge("topic", "Merge branch 'topic'");
    assert_eq!(project.verdict(&merge, "src/duty.py"), "nothing");
}

#[test]
fn a_range_that_cannot_be_read_is_no_answer() {
    let mut project = request(&[]);
    project.add_code("refund");
    project.git(&["clone", "--depth=1", "--no-local", ".", "../one"]);
    project.git(&["clone", "--depth=2", "--no-local", ".", "../two"]);
    for command in ["check", "guard", "verify"] {
        project.run(&[command, "topic..main"]).refuses(&["main..topic"]);
    }
    for command in ["guard", "verify"] {
        project.run(&[command, "HEAD", "--repo", "../one"]).refuses(&["--unshallow"]);
    }
    project.run(&["check", "HEAD~..HEAD", "--repo", "../two"]).shows(1, &["src/refund.py"]);
}

#[test]
fn work_whose_test_may_lie_beyond_a_shallow_clone_is_no_answer() {
    let mut project = Project::new();
    project.red_green("tax");
    project.git(&["clone", "--depth=2", "--no-local", ".", "../two"]);
    project.run(&["check", "HEAD~..HEAD", "--repo", "../two"]).refuses(&["src/tax.py", "--unshallow"]);
}

#[test]
fn a_branch_cannot_pick_the_command_that_proves_it() {
    let mut project = request(&[("testfirst.toml", "[run]\ncommand = 'echo from-the-base'\n")]);
    project.write("testfirst.toml", "[run]\ncommand = 'test -e src/refund.py'\n");
    project.add_both("refund");
    for range in [RANGE, "HEAD"] {
        let ran = project.run(&["verify", range, "--no-cache"]);
        assert!(ran.stderr.contains("from-the-base") && !ran.stderr.contains("test -e"), "{ran:?}");
    }
    project.run(&["check", RANGE, "--require-replay"]).shows(1, &["src/refund.py"]);
    project.write("testfirst.toml", "[run]\ncommand = 'echo not-committed'\n");
    assert!(project.run(&["verify", RANGE]).stderr.contains("not-committed"));
}

#[test]
fn a_minimum_is_a_percentage_wherever_it_is_written() {
    let mut project = Project::new();
    project.red_green("tax");
    project.add_code("refund");
    for (minimum, status) in [("'50%'", 0), ("'51 %'", 1), ("'51'", 1), ("50.0", 0), ("'0.8%'", 0)] {
        project.write("testfirst.toml", format!("[check]\nmin = {minimum}\nmax_drop = 0.5\n"));
        project.run(&["check", "--month", "2026-03"]).shows(status, &["1 of 2"]);
    }
    project.run(&["check", "--min", "0.8"]).refuses(&["write 80", "0.8%"]);
    project.write("testfirst.toml", "[check]\nmin = 0.8\n");
    project.run(&["check"]).refuses(&["line 2", "write 80"]);
}

#[test]
fn the_settings_file_is_found_in_any_letter_case() {
    let mut project = request(&[("TestFirst.toml", "policy = 'test-first'\n")]);
    project.add_both("refund");
    assert_eq!(project.json(&["audit"])["policy"], "test-first");
    project.run(&["check", RANGE]).shows(1, &["test-first policy"]);
    if !project.path.join("testfirst.toml").exists() {
        project.write("testfirst.toml", "");
        project.run(&["audit"]).refuses(&["TestFirst.toml", "testfirst.toml"]);
    }
}
