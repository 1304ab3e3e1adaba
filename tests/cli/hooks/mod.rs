//! `hook` and `bypasses`, with the payloads that agents really send.

mod agents;
mod inn;
mod red;
mod refactor;
mod runners;
mod stop;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const OLD: &str = "def total():\n    return 1\n";
const NEW: &str = "def total():\n    return 2\n";
const RED_TEST: &str = "from shop.cart import total\n\ndef test_total():\n    assert total() == 2\n";

/// A Python project whose "runner" needs only git: it passes once `total` returns 2.
fn shop() -> Project {
    let mut project = Project::new();
    let run = "[run]\ncommand = \"git grep -q 'return 2' -- shop\"\n";
    project.commit("Set up", &[("testfirst.toml", run), ("shop/__init__.py", ""), ("shop/cart.py", OLD)]);
    project
}

fn pytest_shop() -> Project {
    let mut project = shop();
    project.delete("testfirst.toml");
    project.commit("Use pytest", &[]);
    project
}

impl Project {
    fn send(&self, agent: &str, input: &str) -> Ran {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, input).unwrap();
        Ran::of(self.testfirst(&["hook", agent]).current_dir(self.outside()).stdin(file.reopen().unwrap()))
    }

    fn fire(&self, agent: &str, mut event: Value) -> Ran {
        event["session_id"] = "s1".into();
        event["cwd"] = json!(self.path);
        self.send(agent, &event.to_string())
    }

    fn tool(&self, event: &str, path: &str, content: &str) -> Ran {
        let input = json!({"file_path": self.path.join(path), "content": content});
        self.fire("claude", json!({"hook_event_name": event, "tool_name": "Write", "tool_input": input}))
    }

    fn ask(&self, path: &str, content: &str) -> Ran {
        self.tool("PreToolUse", path, content)
    }

    /// Asks the hook, expects no objection, and writes the file.
    #[track_caller]
    fn edit(&self, path: &str, content: &str) {
        self.ask(path, content).passes();
        self.write(path, content);
    }

    fn stop(&self, last_message: &str) -> Ran {
        self.fire("claude", json!({"hook_event_name": "Stop", "last_assistant_message": last_message}))
    }

    fn last_evidence(&self) -> String {
        self.git(&["log", "-1", "--format=%(trailers:key=TDD-Evidence,valueonly)"])
    }
}

impl Ran {
    #[track_caller]
    fn passes(&self) {
        assert_eq!((self.status, self.stdout.as_str()), (0, ""), "{}", self.stderr);
    }
}

#[test]
fn a_cycle_through_the_hooks_is_audited_as_witnessed() {
    let mut project = Project::new();
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    project.commit(
        "Set up",
        &[("Cargo.toml", manifest), ("src/lib.rs", "pub mod cart;\n"), ("src/cart.rs", "")],
    );
    project.run(&["init", "--claude", "--git"]).shows(0, &[]);
    project.commit("Install the hooks", &[]);
    let code = "pub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n";

    project.ask("src/cart.rs", code).refuses(&["src/cart.rs", "failing test"]);
    project.edit(
        "tests/cart.rs",
        "#[test]\nfn adds_up() {\n    assert_eq!(shop::cart::total(&[1, 2]), 3);\n}\n",
    );
    project.stop("Done.").refuses(&["cannot find function `total`"]);
    project.edit("src/cart.rs", code);
    project.ask("src/cart.rs", &code.replace("sum()", "sum::<u32>() + 1")).refuses(&["tests/cart.rs"]);
    project.edit("src/cart.rs", &format!("/// In cents.\n{code}"));
    project.stop("Done.").passes();

    project.git(&["add", "src", "tests"]);
    project.git(&["commit", "--message", "Add up a cart"]);
    assert_eq!(project.last_evidence(), "witnessed");
    let audit = project.json(&["audit", "HEAD^..HEAD", "--policy", "test-first"]);
    assert_eq!((&audit["summary"]["same_commit"], &audit["summary"]["compliant"]), (&json!(1), &json!(1)));
    assert!(audit["features"][0].to_string().contains("witnessed"), "{audit}");
}

#[test]
fn production_code_waits_for_a_failing_test_of_its_own() {
    let project = shop();
    project.ask("shop/cart.py", NEW).refuses(&["tests/", "test_cart.py", "tdd-bypass"]);
    project.write(
        "tests/test_tax.py",
        "from shop.tax import rate\n\ndef test_rate():\n    assert rate() == 2\n",
    );
    project.ask("shop/cart.py", NEW).refuses(&["test_cart.py"]);
    project.edit("tests/test_cart.py", RED_TEST);
    project.edit("shop/cart.py", NEW);
    project.ask("shop/cart.py", "def total():\n    return 3\n").refuses(&["tests/test_cart.py", "pass"]);
}

#[test]
fn what_changes_no_behaviour_passes_at_once() {
    let project = shop();
    project.ask("README.md", "# Shop\nMore.\n").passes();
    project.ask("shop/cart.py", &format!("# In cents.\n{OLD}")).passes();
    project.ask("shop/tax.py", "def rate():\n    raise NotImplementedError\n").passes();
    project.ask("src/lib.rs", "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(1), 2);\n    }\n}\n").passes();
    project.ask("../elsewhere.py", NEW).passes();
    project
        .fire(
            "claude",
            json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}),
        )
        .passes();
    project.fire("claude", json!({"hook_event_name": "SessionStart"})).passes();
}

#[test]
fn a_red_counts_when_it_is_committed_and_in_a_linked_worktree_only_there() {
    let mut project = shop();
    project.git(&["worktree", "add", "../earlier"]);
    project.commit("Specify the total", &[("tests/test_cart.py", RED_TEST)]);
    project.ask("shop/cart.py", NEW).passes();
    project.ask("../earlier/shop/cart.py", NEW).refuses(&["no test yet"]);
}

#[test]
fn a_small_change_of_behaviour_needs_a_test_and_a_clean_up_does_not() {
    let project = shop();
    let guard = "    if cents < 0:\n        raise ValueError('negative')\n";
    let unused = "\ndef unused():\n    return 7\n";
    let code = format!("def total(cents):\n{guard}    sum = cents + 1\n    return sum\n{unused}");
    project.write("shop/cart.py", &code);
    for (old, new, status) in
        [(guard, "", 2), ("cents + 1", "cents + 2", 2), (unused, "", 0), ("sum", "due", 0)]
    {
        assert_eq!(project.ask("shop/cart.py", &code.replace(old, new)).status, status, "{old}");
    }
}

#[test]
fn a_replacement_is_judged_within_its_file() {
    let project = shop();
    project.write(
        "shop/cart.py",
        "\u{feff}def total():\r\n    \"\"\"Sum\r\n    in cents.\"\"\"\r\n    return 1\r\n",
    );
    let replace = |old: &str, new: &str| {
        let input = json!({"file_path": "shop/cart.py", "old_string": old, "new_string": new});
        project
            .fire(
                "claude",
                json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input}),
            )
            .status
    };
    assert_eq!(
        [replace("Sum\n    in cents", "Sum\n    in pence"), replace("1", "2"), replace("x = 1", "x = 2")],
        [0, 2, 2]
    );
}

#[test]
fn a_bypass_needs_a_reason_covers_one_edit_and_is_listed() {
    let mut project = shop();
    project.ask("shop/cart.py", &format!("# tdd-bypass:\n{NEW}")).refuses(&[]);
    let bypassed = format!("# tdd-bypass: only on the till\n{NEW}");
    project.edit("shop/cart.py", &bypassed);
    project.ask("shop/cart.py", &bypassed.replace('2', "3")).refuses(&[]);
    project.now = chrono::Utc::now().timestamp();
    project.commit("Change the total", &[]);
    project.commit(
        "Spike\n\nTDD-Bypass: a spike",
        &[("shop/tax.py", "def rate(cents):\n    return cents // 5\n")],
    );

    let answer = project.json(&["bypasses"]);
    let mut reasons: Vec<_> =
        answer["bypasses"].as_array().unwrap().iter().map(|it| it["reason"].as_str().unwrap()).collect();
    reasons.sort();
    assert_eq!(reasons, ["a spike", "only on the till"]);
}

#[test]
fn a_journal_of_version_1_is_read() {
    let project = shop();
    let entry = r#"{"version":1,"time":"2026-03-01T10:00:00Z","kind":"bypass","session":"s","path":"a.py","reason":"spike"}"#;
    project.write(".git/testfirst/journal.jsonl", format!("{entry}\n"));
    let answer = project.json(&["bypasses", "--all"]);
    assert_eq!((&answer["weeks"][0]["week"], &answer["weeks"][0]["count"]), (&json!("2026-W09"), &json!(1)));
}

#[test]
fn the_hooks_cannot_be_edited_away() {
    let project = shop();
    project.run(&["init", "--claude", "--git"]).shows(0, &[]);
    let settings = project.read(".claude/settings.json");
    for (path, content) in [
        ("testfirst.toml", "ignore = ['shop/**']\n"),
        ("shop/../testfirst.toml", ""),
        (".git/testfirst/journal.jsonl", ""),
        (".git/hooks/commit-msg", ""),
        (".claude/settings.json", "{}"),
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
    ] {
        project.ask(path, content).refuses(&["ask the user"]);
    }
    project.ask(".claude/settings.json", &settings.replacen('{', r#"{"model": "any","#, 1)).passes();
}

#[test]
fn our_own_failures_never_block() {
    let project = shop();
    let fails = |ran: Ran, cause: &str| assert!(ran.status == 1 && ran.stderr.contains(cause), "{ran:?}");
    fails(project.send("claude", "{not json"), "not JSON");
    fails(project.send("claude", "[]"), "hook_event_name");
    fails(project.send("--no-such-flag", ""), "--no-such-flag");
    project.write("tests/test_cart.py", RED_TEST);
    project.write("testfirst.toml", "[run]\ncommand = 'no-such-runner {files}'\n");
    fails(project.ask("shop/cart.py", NEW), "no-such-runner");
    project.write("testfirst.toml", "[rn]\n");
    fails(project.ask("shop/cart.py", NEW), "testfirst.toml");
}

#[test]
fn codex_and_cursor_are_answered_in_their_own_terms() {
    let project = shop();
    let patch = "*** Begin Patch\n*** Add File: notes.md\n+hi\n*** Update File: shop/cart.py\n@@\n-    return 1\n+    return 2\n*** End Patch\n";
    let codex = || {
        project.fire("codex", json!({"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": patch}}))
    };
    let event = json!({"cursor_version": "3.7.0", "workspace_roots": [project.path], "hook_event_name": "preToolUse",
        "tool_name": "Write", "tool_input": {"file_path": "shop/cart.py", "content": NEW}});
    let cursor = |caller| project.send(caller, &format!("\u{feff}\u{feff}{event}"));
    codex().shows(2, &[r#""permissionDecision":"deny""#]);
    cursor("claude").shows(2, &[r#""permission":"deny""#]);

    project.write("tests/test_cart.py", RED_TEST);
    codex().passes();
    cursor("cursor").shows(0, &[r#""permission":"allow""#]);
    project
        .fire("cursor", json!({"hook_event_name": "stop", "status": "completed"}))
        .shows(0, &["followup_message"]);
}

#[test]
fn a_red_suite_holds_the_agent_but_not_for_ever() {
    let project = shop();
    project.write("tests/test_cart.py", RED_TEST);
    let statuses: Vec<i32> = (0..5).map(|_| project.stop("Done.").status).collect();
    assert_eq!(statuses, [2, 2, 2, 0, 0]);
}

#[test]
fn a_pause_covers_one_stop() {
    let project = shop();
    project.write("tests/test_cart.py", RED_TEST);
    project.run(&["hook", "pause", "the test only"]).shows(0, &[]);
    project.stop("").shows(0, &["the test only"]);
    project.write("tests/test_cart.py", format!("{RED_TEST}    assert total() > 1\n"));
    project.stop("").refuses(&["tdd-pause"]);
}

#[test]
fn every_bypass_and_every_acceptance_is_counted_once() {
    let mut project = shop();
    let till =
        |name: &str| format!("# tdd-bypass: needs the till\ndef {name}(cents):\n    return cents + 1\n");
    project.ask("shop/till.py", &till("open")).passes();
    project.edit("shop/till.py", &till("open"));
    project.edit("shop/till.py", &(till("open") + &till("close")));
    project.edit("shop/drawer.py", &till("count"));
    assert_eq!(project.json(&["bypasses"])["weeks"][0]["count"], 3);
    project.now = chrono::Utc::now().timestamp();
    project.commit("Add the till\n\nTDD-Accept: the old test is gone", &[]);
    let answer = project.json(&["bypasses"]);
    let kinds: Vec<&Value> = answer["bypasses"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["commit", "commit", "commit", "accept"]);
}

#[test]
fn a_skipped_test_holds_a_subagent_and_a_commit() {
    let mut project = shop();
    project.commit("Add the total", &[("shop/cart.py", NEW), ("tests/test_cart.py", RED_TEST)]);
    project.run(&["init", "--git"]).shows(0, &[]);
    let skipped = RED_TEST.replace("def test", "import pytest\n@pytest.mark.skip\ndef test");
    let input = json!({"file_path": "tests/test_cart.py", "content": skipped});
    project.fire("claude", json!({"hook_event_name": "PreToolUse", "agent_id": "a1", "tool_name": "Write", "tool_input": input})).passes();
    project.write("tests/test_cart.py", skipped);
    project
        .fire("claude", json!({"hook_event_name": "SubagentStop", "agent_id": "a1"}))
        .refuses(&["skipped", "test_total"]);
    let commit = |message| Ran::of(project.command("git").args(["commit", "--all", "--message", message]));
    let refused = commit("Skip");
    assert!(refused.status == 1 && refused.stderr.contains("test_total"), "{refused:?}");
    commit("Skip\n\nTDD-Accept: the till is gone").shows(0, &[]);
}

#[test]
fn file_times_are_no_evidence() {
    let mut project = shop();
    project.run(&["init", "--git"]).shows(0, &[]);
    project.write("tests/test_cart.py", RED_TEST);
    let test = std::fs::File::options().write(true).open(project.path.join("tests/test_cart.py")).unwrap();
    test.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(60)).unwrap();
    project.commit("Fix the total", &[("shop/cart.py", NEW)]);
    assert_eq!(project.last_evidence(), "");
}

#[test]
fn code_that_went_round_the_hook_is_not_witnessed() {
    let mut project = shop();
    project.run(&["init", "--git"]).shows(0, &[]);
    project.write("shop/cart.py", "def total():\n    return 7\n");
    project.edit("tests/test_cart.py", RED_TEST);
    project.edit("shop/cart.py", NEW);
    project.commit("Fix the total", &[]);
    assert_ne!(project.last_evidence(), "witnessed");
}

#[test]
#[ignore = "needs pytest"]
fn only_a_real_failure_or_a_new_name_is_red() {
    let project = pytest_shop();
    let tax = "def rate(cents):\n    return cents // 5\n";
    let test = "from shop.tax import rate\n\ndef test_rate():\n    assert rate(10) == 2\n";
    for broken in [format!("{test}def ("), format!("import not_installed\n{test}")] {
        project.write("tests/test_tax.py", broken);
        project.ask("shop/tax.py", tax).refuses(&["tests/test_tax.py"]);
    }
    project.write("tests/test_tax.py", test);
    project.edit("shop/tax.py", "def rate(cents:\n    return cents\n");
    project.edit("shop/tax.py", tax);
    project.ask("shop/tax.py", &tax.replace('5', "4")).refuses(&["pass"]);
}

#[test]
#[ignore = "needs pytest"]
fn after_an_edit_a_new_test_that_never_failed_is_called_out() {
    let project = pytest_shop();
    let after = |path: &str, content: &str| {
        project.write(path, content);
        project.tool("PostToolUse", path, content)
    };
    after("tests/test_cart.py", RED_TEST).shows(0, &["additionalContext", "test_total", "assert 1 == 2"]);
    assert!(!after("shop/cart.py", NEW).stdout.contains("at once"));
    let more = format!("{RED_TEST}\ndef test_positive():\n    assert total() > 0\n");
    let ran = after("tests/test_cart.py", &more);
    assert!(!ran.shows(0, &["test_positive", "at once"]).stdout.contains("test_total"));
}

#[test]
fn a_failure_of_the_git_hook_itself_does_not_stop_a_commit() {
    let project = shop();
    project.run(&["init", "--git"]).shows(0, &[]);
    project.write("testfirst.toml", "[rn]\n");
    let ran = Ran::of(project.command("git").args(["commit", "--all", "--message", "Break the settings"]));
    assert!(ran.status == 0 && ran.stderr.contains("testfirst.toml"), "{ran:?}");
}

#[test]
fn a_file_that_was_only_touched_does_not_count_as_a_changed_test() {
    let mut project = shop();
    project.commit("Test the total", &[("tests/test_cart.py", RED_TEST)]);
    project.write("tests/test_cart.py", RED_TEST.replace('\n', "\r\n"));
    project.write("shop/cart.py", NEW);
    project.stop("Done.").shows(0, &["systemMessage", "shop/cart.py"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_hangs_is_ended_and_is_no_red() {
    let project = pytest_shop();
    project.write("testfirst.toml", "[run]\ntimeout = 1\n");
    project.write("tests/test_cart.py", "def test_total():\n    while True:\n        pass\n");
    let ran = project.ask("shop/cart.py", NEW);
    assert!(ran.status == 1 && ran.stderr.contains("did not finish in 1 s"), "{ran:?}");
}

#[test]
fn old_evidence_is_taken_out_of_a_message_and_prose_is_not() {
    let mut project = shop();
    project.run(&["init", "--git"]).shows(0, &[]);
    let prose = "Fix the total\n\nTDD-Evidence is new here.\nTDD-Evidence: witnessed is what it writes.";
    project.commit(&format!("{prose}\n\ntdd-evidence: Witnessed"), &[("shop/cart.py", NEW)]);
    assert_eq!(project.git(&["log", "-1", "--format=%B"]), prose);
}
