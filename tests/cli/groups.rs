//! The questions of a lead: areas, teams, quarters, agents, several repositories and named queries.

use serde_json::{Value, json};

use crate::support::months::{Batch, assert_holds, section};
use crate::support::python::code;
use crate::support::{DAY, Project};

fn sizes(answer: &Value) -> Vec<String> {
    let size = |group: &Value| format!("{} {}", group["name"].as_str().unwrap(), group["features"]);
    answer["groups"].as_array().unwrap().iter().map(size).collect()
}

/// Billing falls from 90% to 30%, and the cart wavers.
fn two_areas() -> Project {
    Project::of_batches(&[
        Batch("cart", 0, 22, 18),
        Batch("billing", 0, 20, 18),
        Batch("cart", 1, 22, 20),
        Batch("billing", 1, 20, 6),
    ])
}

#[test]
fn one_command_says_which_areas_got_worse() {
    let project = two_areas();
    project.write("march.json", project.run(&["--month", "2026-03", "--format", "json"]).stdout);
    for command in [&["trend"][..], &["compare", "2026-03", "2026-04"], &["compare", "march.json", "2026-04"]]
    {
        let command = [command, &["--group", "area"]].concat();
        project.run(&command).shows(
            0,
            &["Got worse, beyond the noise: billing.", "down 60 points", "+9 points, within the noise"],
        );
        let groups = &project.json(&command)["groups"];
        assert_eq!(
            (&groups[0]["name"], &groups[0]["shift"]),
            (&json!("billing"), &json!({"points": -60, "direction": "down"}))
        );
        project
            .run(&[&command[..], &["--format", "csv"]].concat())
            .shows(0, &["\"billing\",\"2026-04\",20,"]);
    }
    project.assert_summary(
        &["--month", "2026-04", "--area", "Billing/"],
        &[("features", 20), ("with_tests", 6)],
    );
    let markdown = project.pages(&["--month", "2026-04"]).0;
    assert_holds(
        section(&markdown, "What stands out"),
        &["1. `billing` fell from 90% to 30% since March 2026", "the 14 features"],
    );
}

#[test]
fn an_area_that_holds_most_of_the_work_is_split() {
    let project = Project::of_batches(&[
        Batch("shop/web/cart", 0, 6, 6),
        Batch("shop/web/tax", 0, 5, 5),
        Batch("shop", 0, 2, 2),
        Batch("mail", 0, 3, 3),
    ]);
    assert_eq!(
        sizes(&project.json(&["--group", "area"])),
        ["shop/web/cart 6", "shop/web/tax 5", "mail 3", "shop 2"]
    );
    project.assert_summary(&["--area", "shop/web/tax", "--area", "mail"], &[("features", 8)]);
}

#[test]
fn teams_come_from_codeowners() {
    let mut project = Project::new();
    for name in ["billing/tax", "cart/basket", "mail/receipt"] {
        project.wait(8 * DAY);
        project.commit(&format!("Add {name}"), &[(&format!("{name}.py"), &code(&name[name.len() - 3..]))]);
    }
    project.run(&["--group", "team"]).refuses(&["CODEOWNERS"]);
    let owners = "\u{feff}/billing/ @shop/money @shop/web\r\n/cart/ @Shop/Web\r\n";
    project.commit("Name the owners", &[(".github/CODEOWNERS", owners), ("docs/CODEOWNERS", "* @nobody\n")]);
    assert_eq!(sizes(&project.json(&["--group", "team"])), ["@shop/web 2", "@shop/money 1", "no owner 1"]);
    project.assert_summary(&["--team", "money"], &[("features", 1)]);
    let teams = project.json(&["query", "SELECT team FROM features WHERE area <> 'cart' ORDER BY landed"]);
    assert_eq!(teams, json!([{"team": "@shop/money @shop/web"}, {"team": null}]));
    assert_holds(section(&project.pages(&["--group", "team"]).0, "Each team"), &["shop/money"]);
}

#[test]
fn quarters_are_windows_periods_and_sides() {
    let project =
        Project::of_batches(&[Batch("cart", 0, 3, 3), Batch("cart", 1, 2, 1), Batch("cart", 2, 4, 1)]);
    for window in
        [&["--quarter", "2026-Q2"][..], &["--month", "q2 2026"], &["--since", "2026Q2", "--until", "2026-Q2"]]
    {
        project.assert_summary(window, &[("features", 6)]);
    }
    let periods = &project.json(&["trend", "--by", "quarter", "--all"])["periods"];
    assert_eq!(
        [&periods[0]["period"], &periods[1]["period"], &periods[1]["partial"]],
        [&json!("2026-Q1"), &json!("2026-Q2"), &json!(true)]
    );
    assert_eq!(project.json(&["compare", "2026-Q1", "2026-Q2"])["before"]["features"], 3);
    assert_holds(&project.pages(&["--quarter", "2026-Q2"]).0, &["2026-Q1: 100% (3 of 3)"]);
    project.run(&["--quarter", "2026-Q5"]).refuses(&["not a quarter"]);
}

#[test]
fn a_repository_that_joins_is_no_trend() {
    let old = Project::of_batches(&[Batch("cart", 0, 20, 18), Batch("cart", 1, 20, 18)]);
    let new = Project::of_batches(&[Batch("mail", 1, 30, 0)]);
    let both = ["--repo", ".", "--repo", new.path.to_str().unwrap()];
    for command in [&["trend"][..], &["compare", "2026-03", "2026-04"]] {
        old.run(&[command, &both].concat()).shows(0, &["no change", "The change leaves out"]);
    }
    let april = [&both[..], &["--month", "2026-04"]].concat();
    assert_eq!(old.json(&[&["badge"], &april[..]].concat())["message"], "36% → · 2026-04");
    let markdown = old.pages(&april).0;
    assert_holds(&markdown, &["Change: no change", "The change leaves out"]);
    assert_holds(
        section(&markdown, "By repository"),
        &["| 90% (18 of 20) | 2 | 90% of 20 | no change |", "| 0% (0 of 30) | 30 | – |"],
    );
    assert!(!markdown.contains(" fell from "), "{markdown}");
}

#[test]
fn agents_are_read_from_their_marks_and_from_the_settings() {
    let mut project = Project::new();
    let marks = [
        ("Made-with: Cursor", Some("cursor")),
        (
            "Co-authored-by: gemini-code-assist[bot] <1+gemini-code-assist[bot]@users.noreply.github.com>",
            Some("gemini"),
        ),
        ("Co-Authored-By: claude[bot] <2+claude[bot]@users.noreply.github.com>", Some("claude")),
        ("Generated with [Claude Code](https://example.com)", Some("claude")),
        ("Assisted-by: GitHub Copilot", Some("copilot")),
        ("AI-assisted: Yes", Some("unnamed")),
        ("Co-authored-by: Worker 2 <w2@ORCA.local>", Some("orca")),
        ("Harness: loom 3", Some("loom")),
        ("AI-assisted: no", None),
        ("AI-assisted: N/A", None),
        ("Made-with: love", None),
        ("Co-authored-by: Claude <claude@example.com>", None),
        ("Co-authored-by: dependabot[bot] <3+dependabot[bot]@users.noreply.github.com>", None),
    ];
    for (at, (mark, _)) in marks.iter().enumerate() {
        let name = format!("part{}", char::from(b'a' + at as u8));
        project
            .commit(&format!("Add {name} (#{at})\n\n{mark}"), &[(&format!("src/{name}.py"), &code(&name))]);
    }
    project.write("testfirst.toml", "[agents]\norca = '*@orca.local'\nloom = ['Harness: loom*']\n");
    let found = project.json(&["query", "SELECT agent FROM features ORDER BY pull_request"]);
    assert_eq!(found, marks.iter().map(|(_, agent)| json!({"agent": agent})).collect::<Value>());
    assert_eq!(sizes(&project.json(&["--group", "agent"]))[0], "no agent declared 5");
    let markdown = project.pages(&[]).0;
    assert_holds(section(&markdown, "Coding agents"), &["| orca |", "| no agent declared |"]);
    assert!(!markdown.to_lowercase().contains("human"));
}

#[test]
fn every_named_query_runs_and_a_team_can_add_its_own() {
    let shop = Project::sample("shop");
    shop.write("testfirst.toml", "[queries]\nmine = 'SELECT count(*) AS n FROM features'\nLate = { about = 'Ours', sql = 'SELECT 1 AS n' }");
    let listed = shop.json(&["query", "--list"]);
    assert!(
        listed.as_array().unwrap().len() >= 7
            && listed.as_array().unwrap().contains(&json!({"name": "late", "answers": "Ours"}))
    );
    for query in listed.as_array().unwrap() {
        shop.run(&["query", query["name"].as_str().unwrap(), "--all"]).shows(0, &["from"]);
    }
    assert_eq!(shop.json(&["query", "mine", "--all"]), json!([{"n": 20}]));
    assert_eq!(shop.json(&["query", "untested", "--all"])[0]["title"], "Add surcharge");
    shop.run(&["query", "untestd"]).refuses(&["untested", "mine"]);
    crate::support::Ran::of(shop.testfirst(&["query", "--list"]).current_dir(shop.outside()))
        .shows(0, &["hot-files"]);
}

#[test]
fn a_query_that_filters_by_date_sees_all_history() {
    let shop = Project::sample("shop");
    let count = |filter: &str, window: &[&str]| {
        shop.json(
            &[&["query", &format!("SELECT count(*) AS n FROM features WHERE {filter}")], window].concat(),
        )[0]["n"]
            .clone()
    };
    for filter in [
        "month = '2026-03'",
        "quarter IN ('2026-Q1')",
        "landed < '2026-04-01'",
        "landed BETWEEN DATE '2026-01-01' AND '2026-04-01'",
        "month LIKE '2026-03%'",
        "date_part('year', landed) = 2026 AND date_part('month', landed) = 3",
        "date_part('month', landed) = 3",
    ] {
        assert_eq!(count(filter, &[]), 10, "{filter}");
    }
    assert_eq!(count("month = '2026-03'", &["--month", "2026-04"]), 0);
    assert_eq!(count("lines < 2026", &[]), 10);
}

#[test]
fn explain_takes_a_pull_requests_number() {
    let mut project = Project::new();
    project.branch("tax");
    project.red_green("tax");
    project.merge("tax", "Merge pull request #64 from ann/tax\n\nCharge tax");
    project.wait(10 * DAY);
    project.commit("Add refunds (#6407)", &[("src/refund.py", &code("refund"))]);
    project.run(&["explain", "#64"]).shows(0, &["Charge tax", "test-first"]);
    project.run(&["explain", "#6407"]).shows(0, &["Add refunds", "untested"]);
    project.run(&["explain", "#640"]).refuses(&["#640", "fetch"]);
}
