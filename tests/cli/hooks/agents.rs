//! What is particular to each agent, and one cycle under the real Claude Code.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::inn::{CAP_TEST, SOURCE, capped, case, inn};
use super::{NEW, shop};
use crate::support::Ran;

#[test]
fn copilot_is_read_in_its_own_words_and_never_held_by_our_failure() {
    let project = shop();
    let ask = |tool: &str, input| {
        project
            .fire("claude", json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}))
    };
    ask("Write", json!({"path": "README.md", "file_text": "x"})).passes();
    ask("Edit", json!({"path": "README.md", "old_str": "Shop"})).passes();
    ask("Write", json!({"path": "shop/cart.py", "file_text": NEW})).shows(2, &["permissionDecisionReason"]);
    ask("Edit", json!({"path": "shop/cart.py", "old_str": "1", "new_str": "2"})).shows(2, &["deny"]);
    project.write("testfirst.toml", "[rn]\n");
    ask("Write", json!({"path": "README.md", "file_text": "x"})).passes();
}

#[test]
fn a_patch_is_judged_in_the_folder_that_its_command_moves_to() {
    let project = shop();
    let apply = |folder: &str| {
        let patch =
            "*** Begin Patch\n*** Update File: cart.py\n@@\n-    return 1\n+    return 2\n*** End Patch";
        let input = json!({"command": format!("cd {folder} && apply_patch <<'EOF'\n{patch}\nEOF")});
        project
            .fire("codex", json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input}))
    };
    apply("shop").shows(2, &["shop/cart.py"]);
    apply("tests").passes();
}

#[test]
#[ignore = "needs Claude Code and python3"]
fn the_real_claude_code_is_held_to_the_loop() {
    let project = inn();
    project.run(&["init", "--claude"]).shows(0, &[]);
    let write = |path: &str, content: String| json!({"tool": "Write", "input": {"file_path": project.path.join(path), "content": content}});
    let script = json!([
        {"tool": "Read", "input": {"file_path": project.path.join(SOURCE)}},
        write(SOURCE, capped(20)),
        write(CAP_TEST, case("stay(10)", 20)),
        {"say": "Done."},
        write(SOURCE, capped(20)),
    ]);
    let [script_file, log] = ["script.json", "requests.jsonl"].map(|name| project.outside().join(name));
    std::fs::write(&script_file, script.to_string()).unwrap();
    let mut model = project.command("python3");
    model.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/hooks/model.py")).args([&script_file, &log]);
    let mut model = model.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(model.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    let mut claude = project.command("claude");
    claude.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", project.outside()).envs([
        ("ANTHROPIC_BASE_URL", format!("http://127.0.0.1:{port}").as_str()),
        ("ANTHROPIC_API_KEY", "scripted"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ]);
    let ran = Ran::of(claude.args(["--print", "Cap long stays", "--permission-mode", "acceptEdits"]));
    // Waiting closes its input, which ends it.
    model.wait().unwrap();

    ran.shows(0, &["Done."]);
    let told = std::fs::read_to_string(log).unwrap();
    assert!(told.contains("without a failing test") && told.contains("The test suite is red"));
    project.commits_with("witnessed");
}
