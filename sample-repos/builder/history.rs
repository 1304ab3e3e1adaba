//! Builds a real git repository, step by step, with a fixed clock and no outside settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use chrono::NaiveDateTime;

pub const MINUTE: i64 = 60;
pub const DAY: i64 = 86_400;

pub struct History {
    pub path: PathBuf,
    /// Seconds since 1970. Each commit is five minutes after the last step.
    pub now: i64,
    pub author: (String, String),
}

/// A command that sees none of the user's git settings, nor those of a calling git hook.
pub fn sealed(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT") || text == "CI" || text == "COLUMNS" {
            command.env_remove(name);
        }
    }
    command
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", folder.join("no-such-config"))
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

impl History {
    pub fn init(path: &Path, flags: &[&str]) -> Self {
        fs::create_dir_all(path).expect("the folder can be made");
        let mut history = Self {
            path: path.to_owned(),
            now: 0,
            author: ("Developer".into(), "developer@example.com".into()),
        };
        history.at("2026-03-01 09:00");
        history.git(&[&["init", "--template=", "--initial-branch=main"], flags].concat());
        history
    }

    /// `program`, run in the repository with the present author and clock.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = sealed(program, &self.path);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), &self.author.0)
                .env(format!("GIT_{role}_EMAIL"), &self.author.1)
                .env(format!("GIT_{role}_DATE"), format!("@{} +0000", self.now));
        }
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        let done = self.command("git").args(args).output().expect("git is installed");
        assert!(done.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8_lossy(&done.stdout).trim().to_owned()
    }

    /// Sets the clock to `YYYY-MM-DD HH:MM`, UTC.
    pub fn at(&mut self, time: &str) {
        let time = NaiveDateTime::parse_from_str(time, "%Y-%m-%d %H:%M").expect("YYYY-MM-DD HH:MM");
        self.now = time.and_utc().timestamp();
    }

    pub fn wait(&mut self, seconds: i64) {
        self.now += seconds;
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).expect("the file exists")
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let file = self.path.join(path);
        fs::create_dir_all(file.parent().expect("a file has a folder")).expect("the folder can be made");
        fs::write(file, contents).expect("the file can be written");
    }

    pub fn delete(&self, path: &str) {
        fs::remove_file(self.path.join(path)).expect("the file exists");
    }

    /// Writes `files`, commits the whole working tree and returns the commit's id.
    pub fn commit(&mut self, message: &str, files: &[(&str, &str)]) -> String {
        for (path, contents) in files {
            self.write(path, contents);
        }
        self.wait(5 * MINUTE);
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn branch(&self, name: &str) {
        self.git(&["switch", "--create", name]);
    }

    pub fn merge(&mut self, branch: &str, message: &str) -> String {
        self.git(&["switch", "main"]);
        self.git(&["merge", "--no-ff", "--no-commit", branch]);
        self.commit(message, &[])
    }

    /// Lands `branch` as one commit. Its own commits stay reachable only from `keep_as`.
    pub fn squash(&mut self, branch: &str, message: &str, keep_as: Option<&str>) -> String {
        if let Some(reference) = keep_as {
            self.git(&["update-ref", reference, branch]);
        }
        self.git(&["switch", "main"]);
        self.git(&["merge", "--squash", branch]);
        self.git(&["branch", "--delete", "--force", branch]);
        self.commit(message, &[])
    }
}
