//! Grouping commits into pieces of work, and what complies.

use crate::support::python::code;
use crate::support::{DAY, MINUTE, Project};

const STRICT: [&str; 3] = ["--all", "--policy", "test-first"];

#[test]
fn the_shop_goes_from_four_of_ten_to_nine() {
    let shop = Project::sample("shop");
    let march = [("features", 10), ("test_first", 4), ("test_after", 5), ("untested", 1), ("compliant", 4)];
    shop.assert_summary(&["--month", "2026-03", "--policy", "same-commit"], &march);
    let april = [("features", 10), ("test_first", 9), ("same_commit", 1), ("bypassed", 1), ("compliant", 10)];
    shop.assert_summary(&["--month", "2026-04", "--policy", "test-first"], &april);
}

#[test]
fn interleaved_work_stays_apart_and_keeps_its_tests() {
    let mut project = Project::new();
    let red = project.add_test("wishlist");
    project.add_code("tracking");
    project.wait(10 * MINUTE);
    let green = project.add_code("wishlist");
    let audit = project.json(&["audit"]);
    assert_eq!(audit["summary"]["features"], 2);
    let first = audit["features"]
        .as_array()
        .unwrap()
        .iter()
        .find(|feature| feature["verdict"] == "test-first")
        .unwrap();
    assert_eq!((&first["commits"], &first["gap_seconds"]), (&vec![red, green].into(), &1200.into()));
}

#[test]
fn a_topic_branch_is_one_feature_but_a_long_lived_one_is_not() {
    let mut project = Project::new();
    project.branch("topic");
    project.add_code("tax");
    project.add_code("stock");
    project.merge("topic", "Merge pull request #1 from shop/topic");
    project.assert_summary(&["--all"], &[("features", 1)]);
    project.branch("next");
    project.commit("Add duty (#2)", &[("src/duty.py", &code("duty"))]);
    project.commit("Add rent (#3)", &[("src/rent.py", &code("rent"))]);
    project.merge("next", "Merge pull request #4 from shop/next");
    project.assert_summary(&["--all"], &[("features", 3)]);
}

#[test]
fn a_ticket_joins_commits() {
    let mut project = Project::new();
    for (subject, name) in [("SHOP-7 tax", "tax"), ("SHOP-8 rent", "rent"), ("SHOP-7 stock", "stock")] {
        project.wait(DAY);
        project.commit(subject, &[(&format!("src/{name}.py"), &code(name))]);
    }
    project.assert_summary(&["--all"], &[("features", 2)]);
}

fn squashed(subject: &str, reference: Option<&str>) -> Project {
    let mut project = Project::new();
    project.branch("bundle");
    project.red_green("bundle");
    project.squash("bundle", subject, reference);
    project
}

#[test]
fn a_squash_is_opened_through_its_ref() {
    for (subject, reference) in [
        ("Add bundles (#7)", "refs/pull/7/head"),
        ("Add bundles (!7)", "refs/pull/7/head"),
        ("Add bundles\n\nSee merge request shop/shop!7", "refs/merge-requests/7/head"),
        ("Add bundles", "refs/merge-requests/7/head"),
    ] {
        squashed(subject, Some(reference)).assert_summary(&["--all"], &[("features", 1), ("test_first", 1)]);
    }
    squashed("Add bundles (#7)", Some("refs/pull/7/head"))
        .assert_summary(&["--no-pr-refs"], &[("squashed", 1)]);
}

#[test]
fn a_hidden_order_is_neither_credit_nor_blame() {
    let project = squashed("Add bundles (#7)", None);
    project.assert_summary(&STRICT, &[("squashed", 1), ("judged", 0)]);
    project.assert_summary(&["--all"], &[("judged", 1), ("compliant", 1)]);
    project.run(&[]).shows(0, &["git fetch origin '+refs/pull/*/head:refs/pull/*/head'"]);
}

#[test]
fn a_ref_that_holds_other_work_is_not_trusted() {
    let mut project = squashed("Add bundles (#7)", None);
    project.git(&["switch", "--create", "other", "HEAD~"]);
    project.red_green("rent");
    project.git(&["update-ref", "refs/pull/7/head", "other"]);
    project.assert_summary(&["main"], &[("features", 1), ("squashed", 1)]);
}

#[test]
fn a_bypass_covers_only_the_commit_that_adds_it() {
    let mut project = Project::new();
    let marked = format!("# TDD-bypass: spike\n{}", code("forecast"));
    project.commit("Try it", &[("src/forecast.py", &marked)]);
    project.wait(10 * DAY);
    project.commit("Add seasons", &[("src/forecast.py", &(marked + &code("seasonal")))]);
    project.commit("Add uplift\n\nTDD-Bypass: outage", &[("src/uplift.py", &code("uplift"))]);
    project.commit("Quote it", &[("src/help.py", "def help():\n    return '# tdd-bypass: why'\n")]);
    project.assert_summary(&["--all"], &[("untested", 4), ("bypassed", 2), ("compliant", 2)]);
    project.run(&[]).shows(0, &["spike", "outage"]);
}

#[test]
fn the_strict_policy_accepts_a_witnessed_same_commit() {
    let mut project = Project::new();
    project.add_both("rent");
    project.add_both("tax");
    project.git(&["commit", "--amend", "-m", "Add tax\n\nTDD-Evidence: witnessed"]);
    project.assert_summary(&STRICT, &[("same_commit", 2), ("compliant", 1)]);
}

#[test]
fn authors_go_through_the_mailmap_and_only_known_automation_is_left_out() {
    let mut project = Project::new();
    project.write(".mailmap", "Maintainer <m@example.com> <developer@example.com>\n");
    project.add_code("tax");
    project.commit(
        "Add rent\n\nCo-authored-by: Claude <noreply@anthropic.com>",
        &[("src/rent.py", &code("rent"))],
    );
    for (bot, name) in [("dependabot[bot]", "pins"), ("fixer[bot]", "stock")] {
        project.author = (bot.into(), format!("{bot}@example.com"));
        let text = if name == "pins" { "# Pinned by a bot.\n".into() } else { code(name) };
        project.commit(&format!("Add {name}"), &[(&format!("src/{name}.py"), &text)]);
    }
    let audit = project.json(&["audit"]);
    let by = |feature: &serde_json::Value| format!("{} {}", feature["author"], feature["agent"]);
    let found: Vec<_> = audit["features"].as_array().unwrap().iter().map(by).collect();
    assert_eq!(found, [r#""Maintainer" null"#, r#""Maintainer" "claude""#, r#""fixer[bot]" "fixer""#]);
}

#[test]
fn a_prompt_revert_is_part_of_the_work_that_it_undoes() {
    let mut project = Project::new();
    project.add_code("tax");
    let capped = project.commit("Cap it", &[("src/tax.py", &code("tax").replace("< 0", "> 9000"))]);
    project.wait(DAY);
    project.git(&["revert", "--no-edit", "HEAD"]);
    let audit = project.json(&["audit"]);
    let last = audit["features"].as_array().unwrap().last().unwrap();
    assert!(last["commits"].as_array().unwrap().contains(&capped.into()), "{last:#}");
}

#[test]
fn a_version_bump_does_not_join_the_work_beside_it() {
    let source = |version: u8, names: &[&str]| {
        format!("__version__ = '1.{version}.0'\n{}", names.iter().map(|name| code(name)).collect::<String>())
    };
    let mut project = Project::new();
    project.commit("Begin", &[("src/shop.py", &source(0, &["tax"]))]);
    project.wait(10 * DAY);
    let work = project.commit("Add duty to the shop", &[("src/shop.py", &source(0, &["tax", "duty"]))]);
    project.commit("Release the shop", &[("src/shop.py", &source(1, &["tax", "duty"]))]);
    let audit = project.json(&["audit"]);
    let features = audit["features"].as_array().unwrap();
    assert!(features.iter().any(|feature| feature["commits"] == serde_json::json!([work])), "{features:#?}");
}
