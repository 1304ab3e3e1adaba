//! The few things that gix cannot do, asked of the git program.

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::{Id, Repo};

impl Repo {
    pub(super) fn ask_git(&self, args: &[&str], input: &str) -> Result<String> {
        let mut command = Command::new("git");
        match self.workdir() {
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

    /// The remote from which a partial clone gets what it lacks.
    pub fn promisor(&self) -> Option<String> {
        let promises = |name: &String| {
            self.git.config_snapshot().boolean(format!("remote.{name}.promisor").as_str()) == Some(true)
        };
        let remotes = self.git.remote_names();
        self.setting("extensions.partialClone")
            .or_else(|| remotes.iter().map(|name| name.to_string()).find(promises))
    }

    /// In a partial clone, fetches those of `objects` that are absent, in one batch.
    pub fn fetch_missing(&self, objects: impl IntoIterator<Item = Id>) -> Result<()> {
        let Some(remote) = self.promisor() else { return Ok(()) };
        // Without this, each absent object would make gix list the packs again.
        let mut store = self.git.clone();
        store.objects.refresh_never();
        let absent = objects.into_iter().filter(|id| !store.has_object(id.0));
        let wanted: std::collections::BTreeSet<_> = absent.map(|id| format!("{id}\n")).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        if std::env::var("GIT_NO_LAZY_FETCH")
            .is_ok_and(|value| !["", "0", "false", "no", "off"].contains(&&*value))
        {
            bail!("GIT_NO_LAZY_FETCH forbids fetching them");
        }
        let fetch = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-write-fetch-head \
                     --no-auto-maintenance --recurse-submodules=no --filter=blob:none --stdin --end-of-options";
        let args: Vec<_> = fetch.split_whitespace().chain([remote.as_str()]).collect();
        self.ask_git(&args, &wanted.into_iter().collect::<String>()).map(drop)
    }
}
