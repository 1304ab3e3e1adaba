//! A throwaway git repository, and the real binary run inside it.

#![allow(dead_code, unused_imports, reason = "each topic uses its own part of the harness")]

#[path = "../../../sample-repos/builder/history.rs"]
mod history;
pub mod import;
pub mod months;
pub mod python;
#[path = "../../../sample-repos/builder/recipe.rs"]
mod recipe;

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::process::Command;

pub use history::{DAY, History, MINUTE};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_testfirst");

pub struct Project {
    history: History,
    scratch: TempDir,
}

impl Project {
    /// A repository with one commit, on 1 March 2026.
    pub fn new() -> Self {
        let mut project = Self::empty(&[]);
        project.commit("Start", &[("README.md", "# Shop\n")]);
        project
    }

    pub fn empty(init_flags: &[&str]) -> Self {
        let scratch = TempDir::new().unwrap();
        Self { history: History::init(&scratch.path().join("repo"), init_flags), scratch }
    }

    /// The repository that `sample-repos/NAME.recipe` describes.
    pub fn sample(name: &str) -> Self {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("sample-repos/{name}.recipe"));
        let mut project = Self::empty(&[]);
        recipe::play(&std::fs::read_to_string(file).unwrap(), &mut project);
        project
    }

    /// A folder beside the repository, removed with it.
    pub fn outside(&self) -> &Path {
        self.scratch.path()
    }

    /// The binary, ready for an environment or a standard input.
    pub fn testfirst(&self, args: &[&str]) -> Command {
        let mut command = self.command(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.testfirst(args))
    }

    /// The JSON answer of a command that must answer (status 0 or 1).
    pub fn json(&self, args: &[&str]) -> Value {
        self.run(&[args, &["--format", "json"]].concat()).json()
    }
}

impl Deref for Project {
    type Target = History;
    fn deref(&self) -> &History {
        &self.history
    }
}

impl DerefMut for Project {
    fn deref_mut(&mut self) -> &mut History {
        &mut self.history
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let done = command.output().unwrap();
        Self {
            status: done.status.code().expect("not ended by a signal"),
            stdout: String::from_utf8(done.stdout).unwrap(),
            stderr: String::from_utf8(done.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status <= 1, "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Checks the status, and that the output holds each of `texts`.
    #[track_caller]
    pub fn shows(&self, status: i32, texts: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for text in texts {
            assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        }
        self
    }

    /// Checks for status 2, no output, and each of `texts` in the error.
    #[track_caller]
    pub fn refuses(&self, texts: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        for text in texts {
            assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        }
    }
}

/// The change that `commit` made to `path`, or null.
pub fn change<'a>(audit: &'a Value, commit: &str, path: &str) -> &'a Value {
    let changes = audit["changes"].as_array().unwrap();
    changes.iter().find(|change| change["commit"] == commit && change["path"] == path).unwrap_or(&Value::Null)
}

impl Project {
    /// The verdict of one change in an audit of all history; "nothing" if it is not listed.
    pub fn verdict(&self, commit: &str, path: &str) -> String {
        change(&self.json(&["audit", "--all"]), commit, path)["verdict"]
            .as_str()
            .unwrap_or("nothing")
            .to_owned()
    }

    /// Checks some counts of the summary that `audit` gives with `args`.
    #[track_caller]
    pub fn assert_summary(&self, args: &[&str], counts: &[(&str, u64)]) {
        let audit = self.json(&[&["audit"], args].concat());
        for (key, count) in counts {
            assert_eq!(audit["summary"][key], *count, "{key} in {:#}", audit["summary"]);
        }
    }
}
