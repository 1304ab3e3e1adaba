//! What `audit` and `explain` print.

use std::process::Stdio;

use crate::support::python::code;
use crate::support::{Project, Ran};

#[test]
fn the_worst_features_come_first() {
    let shown = Project::sample("shop").run(&["--month", "2026-03"]);
    shown.shows(0, &["40%", "4 of 10"]);
    let at = |text: &str| shown.stdout.find(text).unwrap();
    assert!(at("Add surcharge") < at("Add refund") && at("Add refund") < at("Add invoice"));
}

#[test]
fn every_format_holds_the_same_features_on_any_number_of_threads() {
    let shop = Project::sample("shop");
    for format in ["table", "json", "csv", "markdown"] {
        let with = |threads| {
            Ran::of(
                shop.testfirst(&["--all", "--no-cache", "--format", format])
                    .env("RAYON_NUM_THREADS", threads),
            )
        };
        assert_eq!(with("1").shows(0, &["Add surcharge", "Add express"]).stdout, with("5").stdout);
    }
}

#[test]
fn hostile_subjects_stay_text() {
    let mut project = Project::new();
    project.commit("=cmd() \x1b[31m <b> | ##[error]", &[("src/tax.py", &code("tax"))]);
    assert!(!project.run(&[]).shows(0, &["## [error]"]).stdout.contains('\x1b'));
    project.run(&["--format", "csv"]).shows(0, &["\"'=cmd()"]);
    project.run(&["--format", "markdown"]).shows(0, &[r"\<b\> \|"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let shop = Project::sample("shop");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = shop.testfirst(&["--all"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(0), 0));
}

#[test]
fn an_estimate_from_names_says_so() {
    Project::sample("shop").run(&["--paths-only"]).shows(0, &["rough estimate", "test-first"]);
}

#[test]
fn explain_shows_the_timeline_and_the_reason_in_words() {
    let mut project = Project::new();
    project.branch("tax");
    let red = project.add_test("tax");
    let green = project.add_code("tax");
    let squash = project.squash("tax", "Add tax (#3)", Some("refs/pull/3/head"));
    let wanted =
        ["test-first", &red[..8], &green[..8], "uses the name `tax` that this change defines", "git show"];
    for subject in [&green, &red, &squash, "src/tax.py"] {
        project.run(&["explain", subject]).shows(0, &wanted);
    }
    project.run(&["explain", "nothing/here.py"]).refuses(&["nothing/here.py"]);
    project.run(&["explain", "HEAD~"]).shows(0, &["changes no production code"]);
}
