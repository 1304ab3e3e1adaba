//! `init` and `doctor`.

use serde_json::Value;

use crate::support::{Project, Ran};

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
    write_script(&project, ".git/hooks/commit-msg", OWN_HOOK);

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
        (".cursor/hooks.json", "{\"mine\": "),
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

#[test]
fn a_new_claude_md_keeps_agents_md_in_use() {
    let mut project = shop();
    project.commit("Brief the agents", &[("AGENTS.md", "Prices are in cents.\n")]);
    project.run(&["init", "--claude"]).shows(0, &[]);
    assert!(project.read("CLAUDE.md").starts_with("@AGENTS.md\n"));
    project.run(&["init", "--claude"]).shows(0, &["Nothing to change"]);
    project.run(&["init", "--undo"]).shows(0, &[]);
    assert_eq!(status(&project), "");

    project.commit("Import them", &[("CLAUDE.md", "@AGENTS.md\n")]);
    project.run(&["init", "--claude"]).shows(0, &[]);
    project.run(&["init", "--undo"]).shows(0, &[]);
    assert_eq!(status(&project), "");
}

#[cfg(unix)]
#[test]
fn a_hook_that_is_switched_off_stays_off() {
    let project = shop();
    project.write(".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n");
    project.run(&["init", "--git"]).refuses(&["switched off"]);
    project.git(&["commit", "--allow-empty", "--message", "Still off"]);
}

fn write_script(project: &Project, path: &str, text: &str) {
    project.write(path, text);
    #[cfg(unix)]
    std::fs::set_permissions(project.path.join(path), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
}

#[track_caller]
fn assert_guards_commits(project: &Project) {
    project.write("tests/test_cart.py", "import pytest\n");
    let refused = Ran::of(project.command("git").args(["commit", "--all", "--message", "Tidy"]));
    assert!(refused.status == 1 && [refused.stdout, refused.stderr].concat().contains("test_cart"));
    project.git(&["restore", "tests"]);
}

#[test]
fn the_git_hook_outlives_a_new_install_of_husky() {
    let mut project = shop();
    project.commit("Add husky", &[(".husky/commit-msg", "true\n")]);
    let install = || {
        write_script(&project, ".husky/_/commit-msg", "#!/bin/sh\nexec sh -e .husky/commit-msg \"$@\"\n");
        project.git(&["config", "core.hooksPath", ".husky/_"]);
    };
    install();
    project.run(&["init", "--git"]).shows(0, &["updated .husky/commit-msg"]);
    install();
    assert_guards_commits(&project);
    project.run(&["init", "--undo"]).shows(0, &[]);
    assert_eq!(project.read(".husky/commit-msg"), "true\n");
}

#[test]
fn doctor_warns_where_an_agent_will_not_load_the_hooks() {
    let project = shop();
    project.write("testfirst.toml", "[run]\ncommand = 'git --version'\n");
    project.write(".claude/settings.json", "{\n  // Ours.\n}\n");
    project.run(&["init", "--claude", "--codex"]).shows(0, &["holds comments"]);
    assert!(project.read(".claude/settings.json").contains("// Ours."));
    project.write(".claude/settings.json", project.read(".claude/settings.json").replace("// Ours.", ""));
    let warned = |folder: &str| -> Vec<Value> {
        let mut doctor = project.testfirst(&["doctor", "--format", "json"]);
        let ran = Ran::of(doctor.current_dir(project.path.join(folder)).env("CODEX_HOME", project.outside()));
        let checks = ran.shows(0, &[]).json()["checks"].as_array().unwrap().clone();
        checks.iter().filter(|it| it["warning"].is_string()).map(|it| it["subject"].clone()).collect()
    };
    assert_eq!(warned("src"), ["claude", "codex"]);

    let file = project.path.join(".codex/hooks.json");
    let approve =
        |event| format!("[hooks.state.'{}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n", file.display());
    let approvals = ["pre_tool_use", "user_prompt_submit", "stop", "subagent_stop"].map(approve).concat();
    std::fs::write(project.outside().join("config.toml"), approvals).unwrap();
    assert!(warned("").is_empty());
}

#[test]
#[ignore = "needs lefthook and pre-commit"]
fn the_git_hook_outlives_a_new_install_of_lefthook_or_pre_commit() {
    for (file, settings, install) in [
        (
            "lefthook.yml",
            "commit-msg:\n  commands:\n    own:\n      run: git --version\n",
            &["lefthook", "install"][..],
        ),
        (".pre-commit-config.yaml", "repos: []\n", &["pre-commit", "install", "--hook-type", "commit-msg"]),
    ] {
        let mut project = shop();
        project.commit(
            "Manage the hooks",
            &[(file, settings), ("testfirst.toml", "[run]\ncommand = 'git --version'\n")],
        );
        let install = || _ = Ran::of(project.command(install[0]).args(&install[1..])).shows(0, &[]);
        install();
        project.run(&["init", "--git"]).shows(0, &[]);
        install();
        project.run(&["doctor"]).shows(0, &["git"]);
        assert_guards_commits(&project);
        project.run(&["init", "--undo"]).shows(0, &[]);
        assert_eq!(status(&project), "");
    }
}
