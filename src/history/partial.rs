//! Fetches what a partial clone lacks.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::repo::unfetched;
use super::{Id, Repo};

/// What git itself runs for a missing object.
const FETCH: &str = "-c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-write-fetch-head \
                     --no-auto-maintenance --recurse-submodules=no --filter=blob:none --stdin --end-of-options";

impl Repo {
    /// The remote from which a partial clone gets what it lacks.
    pub fn promisor(&self) -> Option<String> {
        let promises = |name: &String| {
            self.git.config_snapshot().boolean(format!("remote.{name}.promisor").as_str()) == Some(true)
        };
        self.setting("extensions.partialClone").or_else(|| self.remote_names().into_iter().find(promises))
    }

    /// In a partial clone, fetches those of `objects` that are absent, in one batch.
    pub fn fetch_missing(&self, objects: impl IntoIterator<Item = Id>) -> Result<()> {
        let Some(remote) = self.promisor() else { return Ok(()) };
        // Without this, each absent object would make gix list the packs again.
        let mut store = self.git.clone();
        store.objects.refresh_never();
        let wanted: BTreeSet<Id> = objects.into_iter().filter(|id| !store.has_object(id.0)).collect();
        let Some(&first) = wanted.first() else { return Ok(()) };
        if std::env::var("GIT_NO_LAZY_FETCH")
            .is_ok_and(|value| !["", "0", "false", "no", "off"].contains(&&*value.to_lowercase()))
        {
            bail!("GIT_NO_LAZY_FETCH forbids fetching");
        }
        let args: Vec<_> = FETCH.split_whitespace().chain([remote.as_str()]).collect();
        self.ask_git(&args, &wanted.iter().map(|id| format!("{id}\n")).collect::<String>())?;
        // Looking for one of them also makes gix list the new pack.
        if !self.has_object(first) {
            bail!("{remote} did not send {first}");
        }
        Ok(())
    }

    /// The same for the trees of a treeless clone. Each comes with the folders under it.
    pub fn fetch_trees(&self, trees: impl IntoIterator<Item = Id>) -> Result<()> {
        self.fetch_missing(trees).with_context(|| unfetched("the folders of older commits"))
    }

    /// The same for contents that `--paths-only` does without.
    pub fn fetch_contents(&self, blobs: impl IntoIterator<Item = Id>) -> Result<()> {
        self.fetch_missing(blobs)
            .with_context(|| unfetched("the contents of files") + ", or --paths-only for a rough estimate")
    }
}
