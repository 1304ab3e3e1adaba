//! Remembers each commit's findings under the git directory. Losing the file costs only time.
//!
//! The file is a checksum and then the reviews. The checksum also covers what they depend on besides the
//! commits, so a file that is damaged, or is from another build or other settings, counts as empty.

use std::fs;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::finding::Review;
use crate::config::Settings;
use crate::history::{Id, Repo};
use crate::mine::cache_key;

pub type Reviews = FxHashMap<Id, Review>;

pub struct ReviewCache {
    file: PathBuf,
    seed: u64,
    reviews: Reviews,
}

impl ReviewCache {
    pub fn open(repo: &Repo, settings: &Settings) -> Self {
        let seed = xxh3_64(cache_key(settings).as_bytes());
        let file = repo.state_dir().join("findings.cache");
        let reviews = fs::read(&file).ok().and_then(|bytes| decode(&bytes, seed)).unwrap_or_default();
        Self { file, seed, reviews }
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
        let is_final = |review: &Review| !review.unread.iter().any(|unread| unread.needs_fetch);
        self.reviews.extend(
            fresh.iter().filter(|(_, review)| is_final(review)).map(|(id, review)| (*id, review.clone())),
        );
        if self.reviews.len() > known {
            let _ = self.save();
        }
    }

    fn save(&self) -> anyhow::Result<()> {
        let body = postcard::to_stdvec(&self.reviews)?;
        let checksum = xxh3_64_with_seed(&body, self.seed).to_be_bytes();
        Ok(crate::file::write(&self.file, [&checksum[..], &body].concat())?)
    }
}

fn decode(bytes: &[u8], seed: u64) -> Option<Reviews> {
    let (checksum, body) = bytes.split_first_chunk()?;
    (u64::from_be_bytes(*checksum) == xxh3_64_with_seed(body, seed))
        .then(|| postcard::from_bytes(body).ok())?
}
