//! Which part of history an audit covers, and when it refuses to answer.

use crate::support::{DAY, Project, Ran};

#[test]
fn the_default_is_the_thirty_days_that_end_at_the_tip() {
    let mut project = Project::new();
    project.add_code("old");
    project.wait(40 * DAY);
    project.red_green("fresh");
    project.assert_summary(&[], &[("features", 1), ("test_first", 1)]);
    project
        .run(&[])
        .shows(0, &["2026-03-12 to 2026-04-11", "100%", "1 of 1", "src/fresh.py", "tests/test_fresh.py"]);
}

#[test]
fn work_belongs_to_the_month_it_landed_in_and_keeps_earlier_tests() {
    let mut project = Project::new();
    project.at("2026-03-30 12:00");
    project.branch("topic");
    project.red_green("renewal");
    project.at("2026-04-20 12:00");
    project.merge("topic", "Merge branch 'topic'");
    project.assert_summary(&["--month", "2026-03"], &[("features", 0)]);
    project.assert_summary(&["--month", "2026-04"], &[("test_first", 1)]);
    assert!(!project.run(&["--month", "2026-03"]).shows(0, &["Nothing to judge"]).stdout.contains('%'));
}

#[test]
fn months_begin_in_the_configured_zone() {
    let mut project = Project::new();
    project.at("2026-03-31 23:00");
    project.add_code("late");
    project.assert_summary(&["--month", "2026-03"], &[("features", 1)]);
    project.write("testfirst.toml", "timezone = 'asia/tokyo'\n");
    project.assert_summary(&["--month", "2026-04"], &[("features", 1)]);
}

#[test]
fn dates_and_months_are_read_as_people_type_them() {
    let shop = Project::sample("shop");
    for month in ["2026-3", "2026/03", "03/2026", "March 2026", "mar-2026", "202603"] {
        shop.assert_summary(&["--month", month], &[("test_first", 4), ("features", 10)]);
    }
    for (since, until) in
        [("2026-03-02", "2026-03-04"), ("2026/3/2", "4 March 2026"), ("Mar 2, 2026", "2026-03-04T12:00:00Z")]
    {
        shop.assert_summary(&["--since", since, "--until", until], &[("features", 2)]);
    }
    shop.run(&["--since", "03/04/2026"]).refuses(&["ambiguous", "YYYY-MM-DD"]);
    shop.run(&["--since", "2026-02-30"]).refuses(&["2026-02-30", "YYYY-MM-DD"]);
    shop.run(&["--month", "2026-13"]).refuses(&["YYYY-MM"]);
    shop.run(&["--since", "2026-04-02", "--until", "2026-03-01"]).refuses(&["after"]);
}

#[test]
fn dates_may_be_pasted_from_git_or_said_in_words() {
    let project = Project::new();
    let start = |flag, typed| project.json(&["audit", flag, typed])["window"]["start"].take();
    for pasted in [
        "Mon Mar 2 10:00:00 2026 +0100",
        "Mon, 2 Mar 2026 10:00:00 +0100",
        "2026-03-02T09:00Z",
        "@1772442000",
    ] {
        assert_eq!(start("--since", pasted), "2026-03-02T09:00:00Z", "{pasted}");
    }
    for (flag, typed, plain) in [
        ("--month", "Last month", "last"),
        ("--month", "Sept 2026", "2026-09"),
        ("--since", "a month ago", "1 month ago"),
        ("--since", "30 days", "30 days ago"),
        ("--since", "last week", "7 days ago"),
    ] {
        assert_eq!(start(flag, typed), start(flag, plain), "{typed}");
    }
}

#[test]
fn a_range_is_judged_with_the_tests_of_its_base() {
    let mut project = Project::new();
    project.add_code("legacy");
    project.add_test("waitlist");
    project.branch("topic");
    project.add_code("waitlist");
    project.assert_summary(&["main..topic"], &[("features", 1), ("test_first", 1)]);
    project.assert_summary(&["topic..main"], &[("features", 0)]);
}

#[test]
fn no_answer_is_status_two_with_a_remedy() {
    Project::empty(&[]).run(&[]).refuses(&["no commits"]);
    let project = Project::new();
    project.run(&["nope"]).refuses(&["unknown revision `nope`"]);
    Ran::of(project.testfirst(&[]).current_dir(project.outside()))
        .refuses(&["not a git repository", "--repo"]);
}

#[test]
fn a_shallow_clone_answers_only_for_what_it_holds() {
    let mut project = Project::new();
    project.add_code("old");
    project.wait(60 * DAY);
    project.red_green("fresh");
    for (depth, name) in [("--depth=2", "../cut"), ("--depth=3", "../enough")] {
        project.git(&["clone", "--no-local", depth, ".", name]);
    }
    project.run(&["--repo", "../cut"]).refuses(&["git fetch --unshallow"]);
    project.run(&["--repo", "../enough", "--all"]).refuses(&["git fetch --unshallow"]);
    project.assert_summary(&["--repo", "../enough"], &[("test_first", 1)]);
}

#[test]
fn a_missing_blob_only_makes_its_change_unknown() {
    let mut project = Project::new();
    project.red_green("price");
    project.add_code("tax");
    let blob = project.git(&["rev-parse", "HEAD:src/tax.py"]);
    project.delete(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    project.assert_summary(&[], &[("unknown", 1), ("test_first", 1), ("judged", 1)]);
}
