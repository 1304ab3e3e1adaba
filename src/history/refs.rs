//! Resolves what users type into commits, and lists pull-request refs.

use anyhow::{Context, Result, bail};

use super::repo::damaged;
use super::{Id, Repo};

/// `REVISION`, or `BASE..TIP`.
#[derive(Clone, Copy, Debug)]
pub struct Revisions {
    pub base: Option<Id>,
    pub tip: Id,
}

/// The head of a pull request, as a forge keeps it.
#[derive(Clone, Copy, Debug)]
pub struct PullRef {
    pub number: u64,
    pub head: Id,
    /// GitLab's squashes do not name their merge request.
    pub from_gitlab: bool,
}

const PULL_REF_FOLDERS: [&str; 4] =
    ["refs/pull/", "refs/merge-requests/", "refs/pull-requests/", "refs/remotes/"];

impl Repo {
    /// gix cannot read a reftable, and does not notice one.
    fn uses_reftable(&self) -> bool {
        self.setting("extensions.refStorage").is_some_and(|storage| storage == "reftable")
    }

    /// The commit that `HEAD` names; none before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        let unborn = if self.uses_reftable() {
            self.ask_git(&["rev-parse", "--revs-only", "HEAD"], "")?.is_empty()
        } else {
            self.git.head()?.is_unborn()
        };
        if unborn { Ok(None) } else { self.resolve_name("HEAD").map(Some) }
    }

    pub fn resolve(&self, revision: &str) -> Result<Id> {
        if revision != "HEAD" {
            return self.resolve_name(revision);
        }
        self.head()?.context("HEAD has no commits yet; commit something, or name a branch to read")
    }

    fn resolve_name(&self, revision: &str) -> Result<Id> {
        let commit = format!("{revision}^{{commit}}");
        let found = if self.uses_reftable() {
            self.ask_git(&["rev-parse", "--verify", "--end-of-options", &commit], "")
                .and_then(|hex| hex.trim().parse())
        } else {
            self.git.rev_parse_single(commit.as_str()).map(|id| Id(id.detach())).map_err(Into::into)
        };
        found.or_else(|cause| {
            if let Some(id) =
                self.git.find_reference(revision).ok().and_then(|mut name| name.follow_to_object().ok())
            {
                return Err(damaged(Id(id.detach()), cause));
            }
            if std::env::var_os("GIT_QUARANTINE_PATH").is_some() {
                bail!("`{revision}` cannot be read before git accepts the push; run testfirst from the `update` hook");
            }
            let remedy = if self.shallow.is_empty() { "fetch it" } else { "run `git fetch --unshallow`" };
            bail!("unknown revision `{revision}`; check its spelling with `git log {revision}`, or {remedy}")
        })
    }

    /// Reads `REVISION` or `A..B`; a side left out is `HEAD`. `A...B` means `A..B`, as in a pull request.
    pub fn revisions(&self, text: Option<&str>) -> Result<Revisions> {
        let side = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name });
        let text = text.unwrap_or_default();
        match text.split_once("...").or_else(|| text.split_once("..")) {
            Some((base, tip)) => Ok(Revisions { base: Some(side(base)?), tip: side(tip)? }),
            None => Ok(Revisions { base: None, tip: side(text)? }),
        }
    }

    /// What the revisions build on: a range's base, else the commit's first parent, else the commit.
    pub fn base_of(&self, Revisions { base, tip }: Revisions) -> Result<Id> {
        Ok(base.or(self.commit(tip)?.parents.first().copied()).unwrap_or(tip))
    }

    pub fn pull_refs(&self) -> Result<Vec<PullRef>> {
        if self.uses_reftable() {
            let args =
                [&["for-each-ref", "--format=%(objectname) %(refname)"], &PULL_REF_FOLDERS[..]].concat();
            let listing = self.ask_git(&args, "")?;
            let lines = listing.lines().filter_map(|line| line.split_once(' '));
            return Ok(lines.filter_map(|(hex, name)| pull_ref(name, hex.parse().ok()?)).collect());
        }
        let mut found = Vec::new();
        for folder in PULL_REF_FOLDERS {
            for reference in self.git.references()?.prefixed(folder)?.flatten() {
                let head = reference.try_id().map(|id| Id(id.detach()));
                found.extend(head.and_then(|head| pull_ref(&reference.name().as_bstr().to_string(), head)));
            }
        }
        Ok(found)
    }

    pub fn has_object(&self, id: Id) -> bool {
        self.git.has_object(id.0)
    }
}

/// Reads `refs/pull/7/head` and its kin, also when fetched as `refs/remotes/origin/pr/7`.
fn pull_ref(name: &str, head: Id) -> Option<PullRef> {
    let name = name.strip_suffix("/head").or_else(|| name.strip_suffix("/from")).unwrap_or(name);
    let mut parts = name.rsplit('/');
    let (number, kind) = (parts.next()?.parse().ok()?, parts.next()?);
    let from_gitlab = ["merge-requests", "mr"].contains(&kind);
    (from_gitlab || ["pull", "pull-requests", "pr"].contains(&kind)).then_some(PullRef {
        number,
        head,
        from_gitlab,
    })
}
