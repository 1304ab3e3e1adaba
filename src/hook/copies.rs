//! Keeps texts that the journal refers to, each under its own hash.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

const SHELF_LIFE: Duration = Duration::from_secs(14 * 86_400);

pub fn id(text: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxh3_64(text.as_ref()))
}

pub struct Copies(PathBuf);

impl Copies {
    pub fn new(git_dir: &Path) -> Self {
        Self(git_dir.join("testfirst").join("copies"))
    }

    /// Gives the id under which `text` can be had again.
    pub fn keep(&self, text: &str) -> Result<String> {
        let id = id(text);
        let file = self.0.join(&id);
        // The hash shows a copy that was cut short, so there is no need to wait for the disk.
        let kept = match self.get(&id) {
            Some(_) => {
                File::options().write(true).open(&file).and_then(|it| it.set_modified(SystemTime::now()))
            }
            None => fs::create_dir_all(&self.0).and_then(|()| fs::write(&file, text)),
        };
        kept.map(|()| id).with_context(|| format!("cannot write to {}", self.0.display()))
    }

    pub fn get(&self, wanted: &str) -> Option<String> {
        fs::read_to_string(self.0.join(wanted)).ok().filter(|text| id(text) == wanted)
    }

    pub fn drop_old(&self) {
        let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let old =
            fs::read_dir(&self.0).into_iter().flatten().flatten().filter(|it| age(it) > Some(SHELF_LIFE));
        // What stays is tried again next time.
        old.for_each(|entry| _ = fs::remove_file(entry.path()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_copy_is_not_believed_and_is_made_again() {
        let git_dir = tempfile::tempdir().unwrap();
        let copies = Copies::new(git_dir.path());
        let id = copies.keep("assert 1").unwrap();
        fs::write(copies.0.join(&id), "assert").unwrap();
        assert_eq!(copies.get(&id), None);
        copies.keep("assert 1").unwrap();
        copies.drop_old();
        assert_eq!(copies.get(&id).as_deref(), Some("assert 1"));
    }
}
