//! Which rate leads, and what is said beside it.

use chrono::{TimeDelta, Utc};
use serde_json::json;
use testfirst::audit::{Shortfall, instant};

use crate::support::months::{Batch, assert_holds, section};
use crate::support::{DAY, Project};

#[test]
fn a_team_that_commits_test_and_code_together_is_not_told_zero() {
    let project = Project::of_batches(&[Batch("cart", 0, 10, 8), Batch("cart", 1, 10, 9)]);
    let april = ["--month", "2026-04"];
    let said = |command: &str| project.run(&[&[command], &april[..]].concat()).shows(0, &[]).stdout.clone();
    assert_holds(
        &said("audit"),
        &["Shipped with tests  90% (9 of 10)", "Order shows for 0 of 9 tested features.", "testfirst verify"],
    );
    assert_holds(&said("trend"), &["shipped with tests", "90% (9 of 10)"]);
    assert_holds(&said("badge"), &["shipped with tests: 90% (9 of 10)"]);
    let (markdown, page) = project.pages(&april);
    assert_holds(
        &markdown,
        &[
            "9 of 10 features that changed behaviour shipped with tests; 1 had none.",
            "80% (8 of 10)",
            "refs/pull/",
        ],
    );
    assert!(!markdown.contains("Test-first rate") && !page.contains("Gaps between"), "{markdown}");
    assert_holds(&project.read("../pages/periods.svg"), &["90%", "8/10"]);
}

#[test]
fn the_test_first_policy_or_the_flag_leads_with_the_order() {
    let shop = Project::sample("shop");
    let march = ["--month", "2026-03"];
    let first_figure =
        |args: &[&str]| shop.run(&[args, &march].concat()).stdout.lines().nth(2).unwrap().trim().to_owned();
    assert!(first_figure(&[]).starts_with("Test-first rate     40% (4 of 10)"));
    assert!(first_figure(&["--policy", "with-tests"]).starts_with("Shipped with tests"));
    assert!(first_figure(&["--rate", "with-tests"]).starts_with("Shipped with tests"));
    assert!(first_figure(&["--policy", "with-tests", "--rate", "Test_First"]).starts_with("Test-first rate"));
    shop.run(&march).shows(0, &["Order shows for 9 of 9 tested features: 4 first, 5 after."]);
    shop.run(&["--rate", "best"]).refuses(&["with-tests", "test-first"]);
}

#[test]
fn work_that_a_hook_witnessed_counts_as_test_first() {
    let mut project = Project::new();
    for (name, trailer) in [("tax", "witnessed"), ("refund", "saved-first")] {
        project.wait(10 * DAY);
        project.add_both(name);
        project.git(&["commit", "--amend", "--message", &format!("Add {name}\n\nTDD-Evidence: {trailer}")]);
    }
    project
        .run(&["--rate", "test-first"])
        .shows(0, &["50% (1 of 2)", "1 first (1 witnessed by a hook), 0 after"]);
}

#[test]
fn a_target_shows_in_the_audit_the_trend_and_the_page() {
    let project = Project::of_batches(&[Batch("cart", 0, 10, 8), Batch("cart", 1, 10, 6)]);
    project.write("testfirst.toml", "target = '80%'");
    project.run(&["--month", "2026-03"]).shows(0, &["80%, met"]);
    project.run(&["trend"]).shows(0, &["target 80%", "met", "missed by 2 features"]);
    assert_eq!(project.json(&["trend"])["target"], 80.0);
    assert_eq!(project.json(&["trend", "--rate", "test-first"])["target"], json!(null));
    let (markdown, page) = project.pages(&["--month", "2026-04"]);
    assert_holds(section(&markdown, "What stands out"), &["target of 80% was missed by 2 features"]);
    assert_holds(&page, &["target 80%", "class=\"target\""]);
    project.write("testfirst.toml", "target = 0.8");
    project.run(&["trend"]).refuses(&["write 80"]);
}

#[test]
fn a_part_of_a_month_and_a_stale_clone_are_marked() {
    let mut project = Project::new();
    project.at("2026-03-30 09:00");
    project.add_both("tax");
    project.at("2026-04-10 09:00");
    project.add_both("refund");
    project.run(&["--month", "2026-04"]).shows(0, &["only a part", "2026-04-10"]);
    assert!(!project.run(&["--month", "2026-03"]).stdout.contains("only a part"));
    project.run(&[]).shows(0, &["over 30 days ago"]);
    project.run(&["trend"]).shows(0, &["2026-04 (part)"]);
    project.run(&["compare", "2026-03", "2026-04"]).shows(0, &["2026-04: This is only a part"]);
    assert_holds(&project.pages(&["--month", "2026-04"]).1, &["only a part", "Apr*"]);
}

#[test]
fn a_few_quiet_days_leave_a_finished_period_whole() {
    let (now, days) = (Utc::now(), TimeDelta::days);
    assert_eq!(Shortfall::of(now - days(9), now - days(11), now), None);
    assert_eq!(Shortfall::of(now - days(9), now - days(14), now), Some(Shortfall::EndsEarly));
    assert_eq!(Shortfall::of(now + days(1), now - days(1), now), Some(Shortfall::Unfinished));
    assert_eq!(Shortfall::of(instant(101), instant(100), instant(100 + 29 * DAY)), None);
}

#[test]
fn a_badge_over_few_features_is_grey_and_gives_the_count() {
    let badge =
        |all| Project::of_batches(&[Batch("cart", 0, all, all)]).json(&["badge", "--month", "2026-03"]);
    let wanted = |message, color| json!({"schemaVersion": 1, "label": "shipped with tests", "message": message, "color": color});
    assert_eq!(badge(4), wanted("100% (4 of 4) · 2026-03", "lightgrey"));
    assert_eq!(badge(5), wanted("100% · 2026-03", "brightgreen"));
}
