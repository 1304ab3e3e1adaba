//! What a repository is called, and where it came from.

use super::Repo;

impl Repo {
    /// `origin`, or else the first remote.
    pub fn remote(&self) -> Option<String> {
        let names = self.remote_names();
        names.iter().find(|name| *name == "origin").or(names.first()).cloned()
    }

    /// gix's own list leaves out the remotes of a repository that has another owner.
    pub(super) fn remote_names(&self) -> Vec<String> {
        let settings = self.git.config_snapshot();
        let sections = settings.plumbing().sections_by_name("remote").into_iter().flatten();
        sections.filter_map(|section| Some(section.header().subsection_name()?.to_string())).collect()
    }

    pub fn remote_url(&self) -> Option<String> {
        self.setting(&format!("remote.{}.url", self.remote()?))
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        let folder = self.workdir().unwrap_or(self.git_dir());
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        folder.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".git").to_owned()
    }

    /// The command that fetches the forge's pull-request refs.
    pub fn pull_ref_fetch_line(&self) -> String {
        let is_gitlab = self.remote_url().is_some_and(|url| url.contains("gitlab"));
        let refs = if is_gitlab { "refs/merge-requests/*/head" } else { "refs/pull/*/head" };
        let remote = self.remote().unwrap_or("origin".into());
        format!("git fetch {} '+{refs}:{refs}'", shlex::try_quote(&remote).unwrap_or_default())
    }
}
