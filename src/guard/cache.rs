//! Remembers each commit's findings under the git directory. Losing the file costs only time.

use std::fs;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Review;
use crate::config::Settings;
use crate::history::{Id, Repo, write_whole};
use crate::mine::cache_key;

pub type Reviews = FxHashMap<Id, Review>;

pub struct Cache {
    file: PathBuf,
    /// What the findings depend on, besides the commit.
    key: String,
    reviews: Reviews,
}

impl Cache {
    pub fn open(repo: &Repo, settings: &Settings) -> Self {
        let key = cache_key(settings);
        let file = repo.state_dir().join("findings.cache");
        let stored =
            fs::read(&file).ok().and_then(|bytes| postcard::from_bytes::<(String, Reviews)>(&bytes).ok());
        let reviews = stored
            .filter(|(stored_key, _)| *stored_key == key)
            .map(|(_, reviews)| reviews)
            .unwrap_or_default();
        Self { file, key, reviews }
    }

    pub fn has(&self, commit: Id) -> bool {
        self.reviews.contains_key(&commit)
    }

    pub fn take(&mut self, commit: Id) -> Option<Review> {
        self.reviews.remove(&commit)
    }

    /// Keeps those that a fetch could not change. A read-only repository goes without.
    pub fn add(&mut self, fresh: &Reviews) {
        let known = self.reviews.len();
        let is_final = |review: &Review| !review.unread.iter().any(|unread| unread.reason.contains("fetch"));
        self.reviews.extend(
            fresh.iter().filter(|(_, review)| is_final(review)).map(|(id, review)| (*id, review.clone())),
        );
        if self.reviews.len() > known {
            let _ = self.save();
        }
    }

    fn save(&self) -> anyhow::Result<()> {
        write_whole(&self.file, &postcard::to_stdvec(&(&self.key, &self.reviews))?)
    }
}
