//! Knows a change again after a squash or a rebase, by the lines that it removes and adds.

use anyhow::Result;
use bstr::ByteSlice;
use xxhash_rust::xxh3::Xxh3;

use crate::code::{Classifier, Role};
use crate::history::{Commit, FileDiff, Id, Repo, changed_lines};

/// What a commit does to code and tests. A changelog is left out, since squashing often reworks it.
pub struct Patch(Vec<FileDiff>);

impl Patch {
    pub fn of(repo: &Repo, classifier: &Classifier, commit: &Commit) -> Result<Self> {
        let mut files = repo.compare(repo.parent_tree(commit)?, commit.tree)?.files;
        files.retain(|file| {
            let role = classifier.place(&file.path, file.linguist).likely;
            role == Role::Source || role.is_test_side()
        });
        Ok(Self(files))
    }

    /// Costs far less than [`Self::hash`], and tells most patches apart.
    pub fn hash_of_paths(&self) -> u64 {
        let mut hash = Xxh3::new();
        self.0.iter().for_each(|file| hash.update(format!("{}\0", file.path).as_bytes()));
        hash.digest()
    }

    pub fn hash(&self, repo: &Repo) -> Result<u128> {
        let mut hash = Xxh3::new();
        // A file that cannot be read is known by its id.
        let read = |id: Id| anyhow::Ok(repo.blob(id)?.bytes().unwrap_or_else(|| id.to_string().into_bytes()));
        for file in &self.0 {
            let [old, new] = [file.old, file.new].map(|id| id.map(read).transpose());
            let (old, new) = (old?.unwrap_or_default(), new?.unwrap_or_default());
            hash.update(format!("\0{}", file.path).as_bytes());
            for hunk in changed_lines(&old, &new) {
                for (sign, text) in [(b"\n-", &old[hunk.old]), (b"\n+", &new[hunk.new])] {
                    text.lines()
                        .filter(|line| !line.trim().is_empty())
                        .for_each(|line| hash.update(&[&sign[..], line].concat()));
                }
            }
        }
        Ok(hash.digest128())
    }
}
