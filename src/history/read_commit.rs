//! Reads commits from a repository, and the proper names of their authors.

use anyhow::Result;
use bstr::ByteSlice;
use gix::actor::SignatureRef;
use gix::objs::{CommitRef, Kind};

use super::commit::{Commit, Person, Recall};
use super::repo::damaged;
use super::{Id, Repo};

impl Repo {
    /// A handle that asks `recall` before it inflates a commit. Where a replace ref or a shallow
    /// clone can make one id mean two things, it never asks.
    pub fn recalling(&self, recall: Recall) -> Self {
        let mut repo = self.clone();
        repo.recall = self.commits_are_fixed().then_some(recall);
        repo
    }

    pub fn commits_are_fixed(&self) -> bool {
        self.shallow.is_empty() && self.git.objects.store_ref().replacements().next().is_none()
    }

    pub fn commit(&self, id: Id) -> Result<Commit> {
        if let Some(commit) = self.recall.as_ref().and_then(|recall| recall(id)) {
            return Ok(commit);
        }
        let bytes = self.required(id, Kind::Commit)?;
        let raw = CommitRef::from_bytes(&bytes, id.0.kind()).map_err(|error| damaged(id, error))?;
        // Git itself reads on past a malformed signature.
        let author = SignatureRef::from_bytes(raw.author).unwrap_or_default();
        let committer = SignatureRef::from_bytes(raw.committer).unwrap_or_default();
        let cut_off = !raw.parents.is_empty() && self.shallow.contains(&id);
        Ok(Commit {
            id,
            tree: Id(raw.tree()),
            parents: if cut_off { Vec::new() } else { raw.parents().map(Id).collect() },
            cut_off,
            author: person(author),
            authored: author.seconds(),
            committed: committer.seconds(),
            message: raw.message.to_str_lossy().into_owned(),
        })
    }

    /// The tree of the first parent, if there is one.
    pub fn parent_tree(&self, commit: &Commit) -> Result<Option<Id>> {
        commit.parents.first().map(|&parent| Ok(self.commit(parent)?.tree)).transpose()
    }

    pub fn mailmap(&self) -> Mailmap {
        Mailmap(self.git.open_mailmap())
    }
}

fn person(signature: SignatureRef) -> Person {
    let signature = signature.trim();
    Person { name: signature.name.to_str_lossy().into(), email: signature.email.to_str_lossy().into() }
}

/// The project's `.mailmap`, which gives each author one name and address.
pub struct Mailmap(gix::mailmap::Snapshot);

impl Mailmap {
    pub fn apply(&self, author: &mut Person) {
        let signature =
            SignatureRef { name: author.name.as_str().into(), email: author.email.as_str().into(), time: "" };
        if let Some(proper) = self.0.try_resolve_ref(signature) {
            for (field, value) in [(&mut author.name, proper.name), (&mut author.email, proper.email)] {
                if let Some(value) = value {
                    *field = value.to_string();
                }
            }
        }
    }
}
