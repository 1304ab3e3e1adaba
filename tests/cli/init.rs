//! `init` and `doctor`.

use serde_json::Value;

use crate::support::Project;

const ALL: [&str; 5] = ["init", "--claude", "--codex", "--cursor", "--git"];
const OWN_SETTINGS: &str = "{\n    \"model\": \"mine\",\n    \"hooks\": {\n        \"Stop\": [\n            {\n                \"hooks\": [\n                    {\n                        \"command\": \"say done\"\n                    }\n                ]\n            }\n        ]\n    }\n}\n";
const OWN_HOOK: &str = "#!/bin/sh\nexec true\n";

fn shop() -> Project {
    let mut project = Project::new();
    project.add_both("cart");
    project
}

fn status(project: &Project) -> String {
    project.git(&["status", "--porcelain", "--untracked-files=all"])
}

#[test]
fn init_shows_what_it_found_and_writes_settings_that_load() {
    let project = shop();
    project.run(&["init"]).shows(0, &["python", "tests/test_cart.py", "src/cart.py", "pytest"]);
    assert_eq!(status(&project), "?? testfirst.toml");
    project.run(&["audit"]).shows(0, &[]);
    project.write("testfirst.toml", "# mine\n");
    project.run(&["init"]).shows(0, &[]);
    project.run(&["init", "--undo"]).shows(0, &[]);
    assert_eq!(project.read("testfirst.toml"), "# mine\n");
}

#[test]
fn installing_merges_is_repeatable_and_can_be_undone() {
    let mut project = shop();
    project.commit(
        "Own settings",
        &[(".claude/settings.json", OWN_SETTINGS), ("CLAUDE.md", "# Mine\r\nBe kind.")],
    );
    project.write(".git/hooks/commit-msg", OWN_HOOK);

    project.run(&[&ALL[..], &["--dry-run"]].concat()).shows(0, &["would create .codex/hooks.json"]);
    assert_eq!(status(&project), "");

    project.run(&ALL).shows(0, &["test-guardian.md"]);
    let settings: Value = serde_json::from_str(&project.read(".claude/settings.json")).unwrap();
    assert_eq!(
        (&settings["model"], &settings["hooks"]["Stop"][0]["hooks"][0]["command"]),
        (&"mine".into(), &"say done".into())
    );
    assert!(settings["hooks"]["SubagentStop"].to_string().contains("hook claude"));
    assert!(
        project.read("CLAUDE.md").starts_with("# Mine\r\nBe kind.\r\n")
            && project.read("AGENTS.md").contains("Red")
    );
    project.run(&ALL).shows(0, &["Nothing to change"]);

    project.run(&["init", "--undo"]).shows(0, &[]);
    assert_eq!((status(&project), project.read(".git/hooks/commit-msg")), (String::new(), OWN_HOOK.into()));
}

#[test]
fn a_file_that_cannot_be_understood_stops_everything() {
    let unreadable = [
        (".cursor/hooks.json", "{ // mine\n}"),
        (".codex/hooks.json", r#"{"hooks": []}"#),
        (".git/hooks/commit-msg", "#!/usr/bin/env python3\n"),
    ];
    for (path, text) in unreadable {
        let project = shop();
        project.write(path, text);
        let before = status(&project);
        project.run(&ALL).refuses(&["nothing was written", path.rsplit('/').next().unwrap()]);
        assert_eq!((status(&project), project.read(path)), (before, text.into()));
    }
}

#[test]
fn doctor_proves_that_the_gate_blocks_and_sees_when_it_does_not() {
    let project = shop();
    project.run(&["doctor"]).shows(1, &["testfirst init"]);
    project.write("testfirst.toml", "[run]\ncommand = 'git --version'\n");
    project.run(&ALL).shows(0, &[]);
    project.run(&["doctor"]).shows(0, &["claude", "codex", "cursor", "git", "blocks"]);
    assert!(!project.path.join(".git/testfirst/journal.jsonl").exists());

    let settings = project.read(".claude/settings.json");
    for (from, to) in [
        ("Write|Edit|", ""),
        ("testfirst hook", "testfirst-gone hook"),
        ("\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {"),
    ] {
        project.write(".claude/settings.json", settings.replace(from, to));
        project.run(&["doctor"]).shows(1, &["failed"]);
    }
}
