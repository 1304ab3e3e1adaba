//! SQL, filters, groups and exports.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::python::code;

fn rows(project: &Project, sql: &str) -> Value {
    project.json(&["query", sql, "--all"])
}

#[test]
fn sql_agrees_with_the_audit() {
    let shop = Project::sample("shop");
    let sql = "SELECT month, count(*) AS n FROM features WHERE verdict = 'test-first' GROUP BY month ORDER BY month";
    assert_eq!(rows(&shop, sql), json!([{"month": "2026-03", "n": 4}, {"month": "2026-04", "n": 9}]));
    let sql = "SELECT f.title, f.gap_seconds, f.bypassed, f.landed, c.test_path FROM Features f \
               JOIN changes c ON c.feature = f.id WHERE f.verdict = 'untested';";
    let wanted = json!([{"title": "Add surcharge", "gap_seconds": null, "bypassed": false,
        "landed": "2026-03-27T16:05:00Z", "test_path": null}]);
    assert_eq!(rows(&shop, sql), wanted);
    let commits: u64 = shop.git(&["rev-list", "--count", "HEAD"]).parse().unwrap();
    assert_eq!(rows(&shop, "SELECT count(*) AS n FROM commits")[0]["n"], commits);
}

#[test]
fn an_empty_window_has_empty_tables() {
    assert_eq!(rows(&Project::new(), "SELECT id FROM features WHERE landed >= '2026-01-01'"), json!([]));
}

#[test]
fn mistakes_are_named() {
    let shop = Project::sample("shop");
    shop.run(&["query", "SELECT verdit FROM features"]).refuses(&["verdit", "verdict"]);
    shop.run(&["query", "SELECT * FROM feature"]).refuses(&["feature", "changes"]);
    shop.run(&["query", "SELEC 1"]).refuses(&["SELEC"]);
    shop.run(&["query", &format!("SELECT {}1", "1+".repeat(10_000))]).refuses(&["too long"]);
}

#[test]
fn a_query_cannot_read_files() {
    let project = Project::new();
    project.write("own.csv", "a\n1\n");
    for reader in ["read_csv", "read_json", "read_parquet", "read_ipc"] {
        project.run(&["query", &format!("SELECT * FROM {reader}('own.csv')")]).refuses(&[reader]);
    }
}

#[test]
fn the_export_is_the_features_table() {
    let shop = Project::sample("shop");
    for format in ["csv", "jsonl"] {
        let export = shop.run(&["--all", "--format", format]);
        let query = shop.run(&["query", "SELECT * FROM features", "--all", "--format", format]);
        assert_eq!(export.shows(0, &["repository", "Add surcharge"]).stdout, query.stdout);
    }
}

#[test]
fn filters_narrow_the_features_and_their_rows() {
    let mut project = Project::new();
    project.red_green("tax");
    project.write("web/menu.py", code("menu"));
    project.git(&["add", "."]);
    project.git(&["commit", "--message", "Add menu", "--author", "Web Team <front@example.com>"]);
    for filter in
        [["--author", "web team"], ["--author", "FRONT@"], ["--path", "web/"], ["--verdict", "untested"]]
    {
        project.assert_summary(&filter, &[("features", 1), ("untested", 1)]);
        let paths = project.json(&[&["query", "SELECT path FROM changes"], &filter[..]].concat());
        assert_eq!(paths, json!([{"path": "web/menu.py"}]));
    }
    project.assert_summary(&["--verdict", "untested,Test_First"], &[("features", 2)]);
    project.assert_summary(&["--path", "web", "--verdict", "test-first"], &[("features", 0)]);
    project.run(&["--path", "web"]).shows(0, &["path web"]);
    assert!(!project.run(&["--verdict", "untested"]).stdout.contains("0%"), "a chosen verdict has no rate");
}

#[test]
fn groups_add_up() {
    let shop = Project::sample("shop");
    for key in ["author", "area", "language", "agent"] {
        let audit = shop.json(&["--all", "--group", key]);
        let groups = audit["groups"].as_array().unwrap();
        assert_eq!(groups.iter().map(|group| group["features"].as_u64().unwrap()).sum::<u64>(), 20);
    }
    shop.run(&["--all", "--group", "area"]).shows(0, &["billing", "cart", "█"]);
    shop.run(&["--all", "--group", "agent", "--format", "csv"])
        .shows(0, &["\"agent\",\"features\"", "claude"]);
}

#[test]
fn many_repositories_get_a_row_each_under_distinct_names() {
    let (shop, mut other) = (Project::sample("shop"), Project::new());
    other.red_green("tax");
    let both = ["--repo", shop.path.to_str().unwrap(), "--repo", other.path.to_str().unwrap(), "--all"];
    let audit = shop.json(&both);
    assert_eq!(audit["summary"]["features"], 21);
    assert_ne!(audit["repositories"][0]["repository"], audit["repositories"][1]["repository"]);
    let sql = "SELECT count(*) AS n FROM features GROUP BY repository ORDER BY n";
    assert_eq!(shop.json(&[&["query", sql], &both[..]].concat()), json!([{"n": 1}, {"n": 20}]));
    shop.run(&[&both[..], &["--rate", "test-first"]].concat())
        .shows(0, &["2 repositories", "13 of 20", "1 of 1"]);
    shop.run(&["--repo", ".", "--repo", "cart"]).refuses(&["twice"]);
}

const MANUAL: &str = include_str!("../../docs/queries.md");

#[test]
fn every_example_in_the_manual_gives_rows() {
    let shop = Project::sample("shop");
    let examples: Vec<&str> =
        MANUAL.split("```sql").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 10);
    for sql in examples {
        assert_ne!(rows(&shop, sql), json!([]), "{sql}");
    }
}

#[test]
fn the_manual_describes_every_column() {
    let project = Project::new();
    let columns = project.json(&["query", "--columns"]);
    for column in columns.as_array().unwrap() {
        let [table, name, kind, meaning] =
            ["table", "column", "type", "meaning"].map(|key| column[key].as_str().unwrap());
        let section = MANUAL.split("\n### ").find(|section| section.starts_with(&format!("`{table}`")));
        let row = format!("| `{name}` | {kind} | {meaning} |");
        assert!(
            section.is_some_and(|text| text.contains(&row)),
            "docs/queries.md lacks, under {table}:\n{row}"
        );
    }
    assert!(rows(&project, "SHOW TABLES").as_array().unwrap().contains(&json!({"name": "changes"})));
}

/// Windows gives the main thread 1 MiB.
#[cfg(unix)]
#[test]
fn a_long_expression_is_answered_on_a_small_stack() {
    let project = Project::sample("shop");
    let sql = format!("SELECT {} AS n FROM features LIMIT 1", ["1"; 100].join(" + "));
    let script = "ulimit -s 1024 && exec \"$0\" query --format json \"$1\"";
    let ran =
        crate::support::Ran::of(project.command("sh").args(["-c", script, crate::support::BINARY, &sql]));
    assert_eq!(ran.json(), json!([{"n": 100}]));
}

#[test]
fn a_query_that_is_too_deep_is_refused() {
    let project = Project::new();
    let sum = |terms: usize| format!("SELECT {} AS n", vec!["1"; terms].join("+"));
    assert_eq!(rows(&project, &sum(200)), json!([{"n": 200}]));
    let union = vec!["SELECT 1"; 700].join(" UNION ");
    let case = format!("SELECT CASE {}END", "WHEN 1=2 THEN 3 ".repeat(700));
    for sql in [sum(201), sum(700), sum(8000), union, case, format!("SELECT 1::int{}", "[]".repeat(7000))] {
        project.run(&["query", &sql]).refuses(&["too deep", "200"]);
    }
}
