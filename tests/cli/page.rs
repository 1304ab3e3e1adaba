//! How the report reads: its conclusions, its order of risk, its evidence, and the page in a browser.

use serde_json::{Value, json};

use crate::support::months::{Batch, assert_holds, section};
use crate::support::python::code;
use crate::support::{DAY, Project, Ran};

#[test]
fn a_crowd_of_lapses_in_one_folder_is_named_with_a_remedy_that_works() {
    let project = Project::of_batches(&[Batch("shop/cart", 0, 12, 10), Batch("shop/locales", 0, 5, 0)]);
    let markdown = project.pages(&[]).0;
    let conclusions = section(&markdown, "What stands out");
    assert_holds(
        conclusions,
        &["5 of the 7 lapses are translations in `shop/locales/`", "2 features changed logic"],
    );
    assert!(conclusions.matches("Next:").count() <= 3);
    let setting = conclusions.split('`').find(|part| part.starts_with("ignore")).unwrap();
    project.write("testfirst.toml", setting);
    project.assert_summary(&[], &[("untested", 2)]);
}

#[test]
fn lapses_are_ranked_by_risk_and_not_by_size() {
    let mut project = Project::new();
    let mut number = 0;
    let mut land = |title: &str, path: &str, text: String| {
        number += 1;
        project.wait(DAY);
        project.commit(&format!("{title} (#{number})"), &[(path, &text)]);
    };
    let words = (0..200).map(|at| format!("    'word{at}': 'mot numéro {at}',\n")).collect::<String>();
    land("Add French", "src/locales/fr.py", format!("WORDS = {{\n{words}}}\n"));
    land("Add reports", "src/reports.py", ["daily", "weekly", "yearly"].map(code).join("\n\n"));
    land("Add tax", "src/tax.py", code("tax"));
    land("Fix the tax on nothing", "src/tax.py", code("tax").replace("< 0", "<= 0"));
    let titles = ["Fix the tax", "Add tax", "Add reports", "Add French"];
    let places = |text: &str| titles.map(|title| text.find(title).unwrap_or(usize::MAX));
    let markdown = project.pages(&[]).0;
    for text in [section(&markdown, "Needs attention"), &project.run(&[]).stdout] {
        assert!(places(text).is_sorted() && places(text)[2] < usize::MAX, "{text}");
    }
    assert_holds(
        section(&markdown, "What stands out"),
        &["1. The one bug fix changed logic and has no test"],
    );
}

#[test]
fn every_feature_unfolds_to_its_evidence() {
    let mut project = Project::new();
    project.git(&["config", "remote.origin.url", "git@code.example.com:shop/till.git"]);
    project.branch("tax");
    let (test, code) = (project.add_test("tax"), project.add_code("tax"));
    project.merge("tax", "Merge branch 'tax' into 'main'\n\nCharge tax\n\nSee merge request shop/till!7");
    let page = project.pages(&[]).1;
    let evidence = page.split("<details class=\"feature").find(|part| part.contains("Charge tax")).unwrap();
    let home = "https://code.example.com/shop/till/-";
    let links = [
        format!("blob/{code}/src/tax.py#L1"),
        format!("blob/{test}/tests/test_tax.py"),
        format!("commit/{test}"),
        "merge_requests/7".into(),
    ];
    links.iter().for_each(|link| assert_holds(evidence, &[&format!("{home}/{link}")]));
    assert_holds(evidence, &["<code>tax</code>", "Specify tax"]);
}

#[test]
fn the_advice_on_squashes_suits_the_forge() {
    let project = Project::of_batches(&[Batch("cart", 0, 2, 2)]);
    for (remote, refs) in [
        ("https://git.example.com/scm/shop/till.git", Some("refs/pull-requests/*/from")),
        ("git@code.example.com:shop/web/till.git", Some("refs/merge-requests/*/head")),
        ("https://github.com/shop/gitlab-tools", Some("refs/pull/*/head")),
        ("https://dev.azure.com/shop/web/_git/till", None),
    ] {
        project.git(&["config", "remote.origin.url", remote]);
        assert_eq!(
            project.json(&[])["reveal_squashes"],
            json!(refs.map(|refs| format!("git fetch origin '+{refs}:{refs}'")))
        );
    }
}

#[test]
fn a_correction_is_shown_with_its_reason_and_our_own_verdict() {
    let mut project = Project::new();
    let commit = project.add_code("tax");
    project
        .run(&["correct", &commit, "--verdict", "exempt", "--reason", "Only a copy of the old rule"])
        .shows(0, &[]);
    assert_holds(
        section(&project.pages(&[]).0, "Corrections"),
        &["| untested | exempt | Only a copy of the old rule |"],
    );
}

/// What `page/probe.html` finds when it uses the report at a phone's and a desktop's width.
fn probe(project: &Project, args: &[&str]) -> Value {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let browser = names.iter().find_map(|name| which::which(name).ok()).expect("chromium is installed");
    project.pages(args);
    project.write("../pages/probe.html", include_str!("../fixtures/probe.html"));
    let mut command = project.command(&browser);
    command.args(["--headless", "--no-sandbox", "--allow-file-access-from-files", "--dump-dom"]);
    command.args(["--disable-background-networking", "--disable-component-update", "--no-first-run"]);
    command.arg(format!("--user-data-dir={}", project.outside().join("browser").display()));
    let shown = Ran::of(command.arg(project.outside().join("pages/probe.html"))).stdout;
    serde_json::from_str(
        shown.split("<pre>").nth(1).and_then(|rest| rest.split("</pre>").next()).expect(&shown),
    )
    .unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn in_a_browser_each_count_shows_its_features_and_nothing_overflows() {
    let large = Project::of_batches(&[
        Batch("cart", 0, 30, 27),
        Batch("cart", 1, 1200, 1000),
        Batch("billing", 1, 800, 400),
    ]);
    for (project, window, features) in [
        (Project::sample("shop"), &["--all"][..], 20),
        (super::report::hostile(), &["--all"], 2),
        (large, &["--month", "2026-04", "--guard-limit", "1"], 2000),
    ] {
        let sound = json!({"features": features, "overflows": false, "clipped": 0, "requests": 0, "scripts": 0,
            "unfolds": true, "has_counts": true, "wrong_links": []});
        assert_eq!(probe(&project, window), json!([sound, sound]));
    }
}

#[test]
fn even_a_single_late_test_gets_a_conclusion_and_a_command_that_works() {
    let mut project = Project::new();
    project.add_code("tax");
    project.add_test("tax");
    let markdown = project.pages(&[]).0;
    assert_holds(section(&markdown, "What stands out"), &["1. 1 feature fell short", "Add tax"]);
    let command = markdown.split('`').find_map(|part| part.strip_prefix("testfirst correct")).unwrap();
    let words = shlex::split(&format!("correct {command}")).unwrap();
    project.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).shows(0, &[]);
}
