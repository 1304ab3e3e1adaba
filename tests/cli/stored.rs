//! What release 0.1.0 stored must open whole in every later one. Never make these fixtures again.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::Project;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.1.0").join(name)
}

fn bytes(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

/// The repository in which the fixtures were made, with the same commit ids.
fn shop() -> Project {
    let project = Project::empty(&[]);
    let history = fs::File::open(fixture("history.txt")).unwrap();
    assert!(
        project.command("git").args(["fast-import", "--quiet"]).stdin(history).status().unwrap().success()
    );
    project.git(&["reset", "--hard"]);
    project
}

fn feature<'a>(audit: &'a Value, title: &str) -> &'a Value {
    audit["features"].as_array().unwrap().iter().find(|it| it["title"] == title).unwrap()
}

#[test]
fn a_saved_audit_keeps_every_count() {
    let (path, saved) =
        (fixture("audit.json"), serde_json::from_slice::<Value>(&bytes("audit.json")).unwrap());
    let both = shop().json(&["compare", path.to_str().unwrap(), "2026-03"]);
    for (key, count) in saved["summary"].as_object().unwrap() {
        assert_eq!(both["before"][key], *count, "{key}");
    }
}

#[test]
fn settings_with_every_key_and_trailers_keep_their_meaning() {
    let project = shop();
    project.write("testfirst.toml", bytes("starter.toml"));
    project.run(&["audit"]).shows(0, &[]);
    project.write("testfirst.toml", bytes("testfirst.toml"));
    let audit = project.json(&["audit"]);
    assert_eq!([&audit["policy"], &audit["window"]["timezone"]], ["test-first", "Europe/Berlin"]);
    for (title, evidence) in [("Price a cart", "witnessed"), ("Add tax", "saved-first")] {
        let feature = feature(&audit, title);
        assert_eq!(
            json!([feature["evidence"], feature["compliant"], feature["area"]]),
            json!([evidence, true, "money"])
        );
    }
}

#[test]
fn stored_replays_still_show() {
    let project = shop();
    for file in fs::read_dir(fixture("replays")).unwrap().map(Result::unwrap) {
        project.write(
            &format!(".git/testfirst/replays/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    let audit = project.json(&["audit"]);
    for title in ["Price a cart", "Add tax"] {
        assert_eq!(feature(&audit, title)["replay"], "red-by-missing-symbol");
    }
}

#[test]
fn a_journal_keeps_its_bypasses_and_takes_new_lines() {
    let project = shop();
    project.write(".git/testfirst/journal.jsonl", bytes("journal.jsonl"));
    project.run(&["hook", "pause", "the user asked"]).shows(0, &[]);
    assert!(project.read(".git/testfirst/journal.jsonl").as_bytes().starts_with(&bytes("journal.jsonl")));
    let answer = project.json(&["bypasses", "--all"]);
    let rows: Vec<Value> = answer["bypasses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["kind"], it["path"], it["reason"]]))
        .collect();
    assert_eq!(
        rows,
        [json!(["stop", null, "the test is wrong"]), json!(["edit", "shop/till.py", "needs the real till"])]
    );
}
