//! Bug fixes, and the features whose lines they change.

use serde_json::{Value, json};

use crate::support::months::{assert_holds, section};
use crate::support::python::code;
use crate::support::{DAY, Project};

/// Tax is fixed on the 20th day, refunds on the 40th, and parking is only extended. The tip is a late feature.
fn history() -> Project {
    let mut project = Project::new();
    project.at("2026-03-20 09:00");
    let mut change = |days: i64, subject: &str, name: &str, text: String| {
        project.wait(days * DAY);
        project.commit(subject, &[(&format!("src/{name}.py"), &text)]);
    };
    for (number, name) in ["tax", "refund", "parking"].into_iter().enumerate() {
        change(0, &format!("Add {name} (#{number})"), name, code(name));
    }
    change(20, "Stop taxing free goods (#4)", "tax", code("tax").replace("< 0", "<= 0"));
    change(0, "Raise the price of parking (#5)", "parking", code("parking").replace("* 2", "* 3"));
    change(20, "Fix refunds of nothing (#6)", "refund", code("refund").replace("< 0", "<= 0"));
    project
}

#[test]
fn the_column_says_whether_a_fix_changed_the_lines_within_30_days() {
    let project = history();
    let sql = "SELECT is_fix, fixed_later, followed_30_days FROM features ORDER BY pull_request";
    let rows = |window: &[&str]| -> Value {
        let rows = project.json(&[&["query", sql], window].concat());
        rows.as_array()
            .unwrap()
            .iter()
            .map(|row| row.as_object().unwrap().values().cloned().collect::<Value>())
            .collect()
    };
    let march = json!([[false, true, true], [false, false, true], [false, false, true]]);
    assert_eq!(rows(&["--month", "2026-03"]), march, "a fix after the window counts");
    assert_eq!(
        rows(&["--month", "2026-04"]),
        json!([[true, null, false], [false, null, false], [true, null, false]])
    );
    let by = "SELECT f.title FROM features it JOIN features f ON f.id = it.fixed_by";
    assert_eq!(project.json(&["query", by, "--all"]), json!([{"title": "Stop taxing free goods (#4)"}]));
}

#[test]
fn a_team_can_say_what_its_fixes_look_like() {
    let project = history();
    project.write("testfirst.toml", "fix = '^Raise'");
    let fixed = project.json(&["query", "SELECT source_path FROM features WHERE fixed_later", "--all"]);
    assert_eq!(fixed, json!([{"source_path": "src/parking.py"}]));
}

#[test]
fn the_report_compares_verdicts_and_claims_no_cause() {
    let mut project = history();
    project.add_both("spa");
    project.wait(31 * DAY);
    project.add_both("keys");
    let markdown = project.pages(&["--month", "2026-05"]).0;
    let wanted = [
        "0% (0 of 1) of the features that shipped with tests, and 17% (1 of 6)",
        "too few to tell",
        "no proof of cause",
        "Stop taxing",
    ];
    assert_holds(section(&markdown, "Does it pay?"), &wanted);
}
