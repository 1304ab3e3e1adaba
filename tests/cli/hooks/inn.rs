//! A small Python project under the hooks, whose tests really run.

use serde_json::json;

use crate::support::{Project, Ran};

pub const SOURCE: &str = "inn/stay.py";
pub const STAY: &str =
    "def stay(nights):\n    if nights < 1:\n        raise ValueError('no stay')\n    return nights * 3\n";
pub const CAP_TEST: &str = "tests/test_cap.py";

pub fn capped(cap: u32) -> String {
    STAY.replace("nights * 3", &format!("min(nights * 3, {cap})"))
}

/// A test file with one check of `call`, a function in the module of its own name.
pub fn case(call: &str, wanted: u32) -> String {
    let name = call.split('(').next().unwrap();
    format!(
        "import unittest\n\nfrom inn.{name} import {name}\n\n\nclass Case(unittest.TestCase):\n    \
         def test_{name}(self):\n        self.assertEqual({call}, {wanted})\n"
    )
}

/// With one tested function, and an agent that has just been given a prompt.
pub fn inn() -> Project {
    let mut project = Project::new();
    project.run(&["init", "--git"]).shows(0, &[]);
    let test = case("stay(2)", 6);
    let files = [
        (".gitignore", "__pycache__\n"),
        ("inn/__init__.py", ""),
        (SOURCE, STAY),
        ("tests/test_stay.py", &test),
    ];
    project.commit("Price a stay", &files);
    project.prompt();
    project
}

impl Project {
    pub fn prompt(&self) {
        self.fire("claude", json!({"hook_event_name": "UserPromptSubmit", "prompt": "Carry on"})).passes();
    }

    /// Only asks the hook; the command is not run.
    pub fn shell(&self, command: &str) -> Ran {
        let input = json!({"command": command});
        self.fire(
            "claude",
            json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input}),
        )
    }

    pub fn shell_write(&self, path: &str, contents: &str) {
        self.shell(&format!("cat > {path}")).passes();
        self.write(path, contents);
    }

    pub fn try_commit(&self, message: &str) -> Ran {
        self.git(&["add", "--all"]);
        Ran::of(self.command("git").args(["commit", "--message", message]))
    }

    #[track_caller]
    pub fn commits_with(&self, evidence: &str) {
        self.try_commit("Cap long stays").shows(0, &[]);
        assert_eq!(self.last_evidence(), evidence);
    }

    #[track_caller]
    pub fn has_no_bypass(&self) {
        assert_eq!(self.json(&["bypasses", "--all"])["bypasses"], json!([]));
    }
}
