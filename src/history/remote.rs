//! What a repository is called, and where it came from.

use super::{Forge, ForgeKind, Repo};

/// How many of the newest commits are searched for a forge's own words.
const TELLING_COMMITS: usize = 50;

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

    fn remote_url(&self) -> Option<String> {
        self.setting(&format!("remote.{}.url", self.remote()?))
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        let folder = self.workdir().unwrap_or(self.git_dir());
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        folder.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".git").to_owned()
    }

    pub fn forge(&self) -> Option<Forge> {
        Forge::of(&self.remote_url()?, || self.likely_forge())
    }

    /// For a host whose name says nothing, by the traces that its software leaves.
    fn likely_forge(&self) -> ForgeKind {
        let tip = self.head().ok().flatten().and_then(|id| self.commit(id).ok());
        let has =
            |path: &str| tip.as_ref().is_some_and(|tip| matches!(self.file(tip.tree, path), Ok(Some(_))));
        let newest = tip.iter().flat_map(|tip| self.newest(tip.id, TELLING_COMMITS).unwrap_or_default());
        let told = newest.into_iter().find_map(|commit| {
            let is_gitea = commit.trailers("Reviewed-on").any(|page| page.contains("/pulls/"));
            let is_gitlab = commit.message.contains("See merge request ");
            is_gitea.then_some(ForgeKind::Gitea).or(is_gitlab.then_some(ForgeKind::GitLab))
        });
        told.unwrap_or_else(|| if has(".gitlab-ci.yml") { ForgeKind::GitLab } else { ForgeKind::GitHub })
    }

    /// The command that fetches the forge's pull-request refs, if it serves any.
    pub fn pull_ref_fetch_line(&self) -> Option<String> {
        let refs = self.forge().map_or_else(|| self.likely_forge(), |forge| forge.kind).pull_refs()?;
        let remote = self.remote().unwrap_or("origin".into());
        Some(format!("git fetch {} '+{refs}:{refs}'", shlex::try_quote(&remote).unwrap_or_default()))
    }
}
