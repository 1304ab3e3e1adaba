//! Rates over time: `trend`, `compare` and `badge`.

use serde_json::{Value, json};
use testfirst::audit::{Direction, Rate, Shift};

use crate::support::Project;

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/audit-schema-1.json");

fn column(trend: &Value, key: &str) -> Vec<Value> {
    trend["periods"].as_array().unwrap().iter().map(|period| period[key].clone()).collect()
}

#[test]
fn the_trend_is_twelve_months_that_agree_with_their_audits() {
    let shop = Project::sample("shop");
    let trend = shop.json(&["trend"]);
    let months = column(&trend, "period");
    assert_eq!((months.len(), &months[0], &months[11]), (12, &json!("2025-05"), &json!("2026-04")));
    for period in &trend["periods"].as_array().unwrap()[9..] {
        let audit = shop.json(&["--month", period["period"].as_str().unwrap()]);
        audit["summary"].as_object().unwrap().iter().for_each(|(key, count)| assert_eq!(period[key], *count));
    }
    shop.run(&["trend"]).shows(0, &["████░░░░░░  40% (4 of 10)", "90% (9 of 10)", "up 50 points"]);
}

#[test]
fn weeks_are_iso_weeks_in_the_configured_zone_and_gaps_keep_their_row() {
    let mut project = Project::new();
    project.at("2026-12-27 20:00");
    project.add_code("tax");
    project.at("2027-01-12 09:00");
    project.add_code("refund");
    let weeks = |project: &Project| project.json(&["trend", "--by", "week", "--all"]);
    assert_eq!(column(&weeks(&project), "period"), ["2026-W52", "2026-W53", "2027-W01", "2027-W02"]);
    project.write("testfirst.toml", "timezone = 'Asia/Tokyo'");
    assert_eq!(column(&weeks(&project), "features"), [1, 0, 1]);
}

#[test]
fn compare_takes_months_date_ranges_and_saved_audits() {
    let shop = Project::sample("shop");
    let wanted = ["4 of 10", "9 of 10", "bypassed", "up 50 points", "small"];
    shop.run(&["compare", "2026-03", "2026-04"]).shows(0, &wanted);
    shop.write(
        "april.json",
        format!("\u{feff}{}", shop.run(&["--month", "2026-04", "--format", "json"]).stdout),
    );
    for sides in [["2026-03-01..2026-03-31", "April 2026"], [SAVED, "april.json"]] {
        let both = shop.json(&["compare", sides[0], sides[1]]);
        let counts =
            [&both["before"]["test_first"], &both["after"]["test_first"], &both["after"]["bypassed"]];
        assert_eq!(counts, [4, 9, 1]);
    }
    shop.run(&["compare", SAVED, "2026-04", "--policy", "test-first"]).shows(0, &["differ in policy"]);
    shop.run(&["compare", SAVED, SAVED, "--repo", "nowhere"]).shows(0, &["no change"]);
}

#[test]
fn compare_refuses_what_it_cannot_read() {
    let project = Project::new();
    let saved = std::fs::read_to_string(SAVED).unwrap();
    project.write("newer.json", r#"{"schema": 99}"#);
    project.write("other.json", "[1]x");
    project.write("edited.json", saved.replacen("\"test_first\": 4", "\"test_first\": 40", 1));
    for (side, cause) in [
        ("newer.json", "upgrade"),
        ("other.json", "not a saved audit"),
        ("edited.json", "add up"),
        ("gone.json", "cannot read"),
        ("soon", "YYYY-MM"),
    ] {
        project.run(&["compare", side, "2026-03"]).refuses(&[side, cause]);
    }
}

#[test]
fn noise_is_not_a_trend() {
    let direction = |before: (usize, usize), after: (usize, usize)| {
        let rate = |(part, whole)| Rate { part, whole };
        Shift::between(rate(before), rate(after)).map(|shift| shift.direction)
    };
    assert_eq!(direction((4, 10), (6, 10)), Some(Direction::WithinNoise));
    assert_eq!(direction((0, 2), (2, 2)), Some(Direction::WithinNoise));
    assert_eq!(direction((400, 1000), (450, 1000)), Some(Direction::Up));
    assert_eq!(direction((9, 10), (4, 10)), Some(Direction::Down));
    assert_eq!(direction((0, 0), (4, 10)), None);

    let mut random = fastrand::Rng::with_seed(4);
    let mut month = || ((0..40).filter(|_| random.f64() < 0.6).count(), 40);
    let alarms = (0..2000).filter(|_| direction(month(), month()) != Some(Direction::WithinNoise)).count();
    assert!((50..150).contains(&alarms), "{alarms} false trends in 2,000 steady months; 5% were expected");
}

#[test]
fn the_badge_names_its_measure_period_and_direction() {
    let shop = Project::sample("shop");
    let wanted = json!({"schemaVersion": 1, "label": "test-first", "message": "90% ↑ · 2026-04", "color": "brightgreen"});
    assert_eq!(shop.json(&["badge", "--month", "2026-04"]), wanted);
    assert_eq!(
        shop.json(&["badge", "--month", "2026-04", "--rate", "compliance"])["message"],
        "100% ↑ · 2026-04"
    );
    assert_eq!(shop.json(&["badge", "--all"])["message"], "65% · to Apr 2026");
    shop.run(&["badge", "--out", "art/badge.svg"]).shows(0, &[]);
    let svg = shop.read("art/badge.svg");
    assert!(
        svg.starts_with("<svg") && svg.contains("<polyline") && svg.contains("30 days to 2026-04-28"),
        "{svg}"
    );
    shop.run(&["badge", "--out", "badge.json"]).shows(0, &[]);
    assert!(shop.read("badge.json").contains("schemaVersion"));
}

#[test]
fn a_badge_with_nothing_judged_is_grey_and_has_no_figure() {
    let project = Project::new();
    assert_eq!(project.json(&["badge"])["color"], "lightgrey");
    assert!(!project.run(&["badge"]).shows(0, &["nothing judged"]).stdout.contains('%'));
}
