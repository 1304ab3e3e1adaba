//! The few things that gix cannot do, asked of the git program.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Repo;

/// The `sh` that git uses. Git for Windows brings one, but leaves it off `PATH`.
pub fn git_shell() -> &'static OsStr {
    gix::path::env::shell()
}

impl Repo {
    pub(super) fn ask_git(&self, args: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new("git");
        let is_foreign = self.git.git_dir_trust() == gix::sec::Trust::Reduced;
        match self.workdir().or(is_foreign.then(|| self.git_dir())) {
            // Git's own check on who owns the repository applies only when it finds one itself.
            Some(folder) if std::env::var_os("GIT_DIR").is_none() => command.arg("-C").arg(folder),
            _ => command.arg("--git-dir").arg(self.git_dir()),
        };
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("this repository needs the git program; install it")?;
        // If git stops reading early, its status and message say why.
        let _ = child.stdin.take().expect("stdin is piped").write_all(input.as_bytes());
        let done = child.wait_with_output()?;
        if !done.status.success() {
            bail!("{}", String::from_utf8_lossy(&done.stderr).trim());
        }
        Ok(String::from_utf8_lossy(&done.stdout).into_owned())
    }
}
