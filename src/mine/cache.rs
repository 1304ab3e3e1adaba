//! Keeps commits and their facts under the git directory.
//!
//! Each run adds one file, written aside and renamed into place, so runs never see each other's
//! halves. A file is records, then an index sorted by key, then the number of records. Every
//! record has a checksum; whatever fails it is mined again.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use memmap2::Mmap;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::CommitFacts;
use crate::config::Settings;
use crate::history::{Commit, Id, Repo};

/// Past this many files, the next run that writes folds the small ones into its own.
const MAX_FILES: usize = 16;
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Key, start, end and checksum of a record.
type IndexEntry = [[u8; 8]; 4];

pub(super) struct Cache {
    folder: PathBuf,
    /// Begins the name of each file made by this build with these settings.
    flavour: String,
    files: Vec<(PathBuf, FileBytes)>,
}

enum FileBytes {
    Mapped(Mmap),
    /// A file that is to be folded into the next. Windows cannot delete one that is mapped.
    Copied(Vec<u8>),
}

impl Deref for FileBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// The largest first.
fn load(paths: impl Iterator<Item = PathBuf>) -> Vec<(PathBuf, FileBytes)> {
    // SAFETY: cache files are never changed once they have their name.
    let map = |path: &PathBuf| unsafe { Mmap::map(&File::open(path).ok()?) }.ok().map(FileBytes::Mapped);
    let mut files: Vec<_> = paths.filter_map(|path| map(&path).map(|bytes| (path, bytes))).collect();
    files.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
    if files.len() >= MAX_FILES {
        files[MAX_FILES / 4..].iter_mut().for_each(|(_, bytes)| *bytes = FileBytes::Copied(bytes.to_vec()));
    }
    files
}

/// What cached results depend on, besides the commits. Any other build may read those differently,
/// even at the same version.
pub fn cache_key(settings: &Settings) -> String {
    let build = std::env::current_exe()
        .and_then(fs::metadata)
        .map(|binary| (binary.len(), binary.modified().ok()))
        .ok();
    let identity = format!("{} {build:?} {}", env!("CARGO_PKG_VERSION"), settings.fingerprint);
    format!("{:016x}", xxh3_64(identity.as_bytes()))
}

fn commit_key(id: Id) -> u64 {
    xxh3_64(id.bytes())
}

fn facts_key(commit: &Commit) -> u64 {
    // A replace ref can give one id another tree or parent.
    let parts = [&commit.id, &commit.tree].into_iter().chain(&commit.parents);
    parts.fold(0, |seed, id| xxh3_64_with_seed(id.bytes(), seed))
}

fn index(file: &[u8]) -> Option<&[IndexEntry]> {
    let (rest, count) = file.split_last_chunk()?;
    let size = usize::try_from(u64::from_be_bytes(*count)).ok()?.checked_mul(size_of::<IndexEntry>())?;
    Some(rest[rest.len().checked_sub(size)?..].as_chunks().0.as_chunks().0)
}

fn record<'a>(file: &'a [u8], entry: &IndexEntry) -> Option<(u64, &'a [u8])> {
    let [key, start, end, checksum] = entry.map(u64::from_be_bytes);
    file.get(start as usize..end as usize)
        .filter(|bytes| xxh3_64_with_seed(bytes, key) == checksum)
        .map(|bytes| (key, bytes))
}

impl Cache {
    pub fn open(repo: &Repo, settings: &Settings) -> Self {
        let flavour = format!("{}-", cache_key(settings));
        let folder = repo.state_dir().join("facts");
        let ours = fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&flavour));
        let files = load(ours.map(|entry| entry.path()));
        Self { folder, flavour, files }
    }

    pub fn facts(&self, commit: &Commit) -> Option<CommitFacts> {
        self.get(facts_key(commit))
    }

    pub fn commit(&self, id: Id) -> Option<Commit> {
        self.get(commit_key(id)).filter(|commit: &Commit| commit.id == id)
    }

    pub fn has_commit(&self, id: Id) -> bool {
        self.record(commit_key(id)).is_some()
    }

    fn get<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        postcard::from_bytes(self.record(key)?).ok()
    }

    fn record(&self, key: u64) -> Option<&[u8]> {
        self.files.iter().find_map(|(_, file)| {
            let index = index(file)?;
            let found = index.binary_search_by_key(&key, |entry| u64::from_be_bytes(entry[0])).ok()?;
            Some(record(file, &index[found])?.1)
        })
    }

    /// `commits` are already encoded.
    pub fn store<'a>(
        &self,
        mined: impl Iterator<Item = (&'a Commit, &'a CommitFacts)>,
        commits: &[(Id, Vec<u8>)],
    ) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let folded =
            &self.files[self.files.partition_point(|(_, bytes)| matches!(bytes, FileBytes::Mapped(_)))..];
        let mut out = BufWriter::with_capacity(1 << 18, tempfile::NamedTempFile::new_in(&self.folder)?);
        let (mut entries, mut written) = (Vec::<IndexEntry>::new(), 0);
        let mut append = |key: u64, bytes: &[u8]| {
            entries.push(
                [key, written, written + bytes.len() as u64, xxh3_64_with_seed(bytes, key)]
                    .map(u64::to_be_bytes),
            );
            written += bytes.len() as u64;
            out.write_all(bytes)
        };
        for (commit, facts) in mined {
            append(facts_key(commit), &postcard::to_stdvec(facts)?)?;
        }
        commits.iter().try_for_each(|(id, bytes)| append(commit_key(*id), bytes))?;
        for (_, file) in folded {
            index(file)
                .into_iter()
                .flatten()
                .filter_map(|entry| record(file, entry))
                .try_for_each(|(key, bytes)| append(key, bytes))?;
        }
        entries.sort_unstable();
        let index = entries.as_flattened().as_flattened();
        out.write_all(index)?;
        out.write_all(&(entries.len() as u64).to_be_bytes())?;
        let path = self.folder.join(format!("{}{:016x}", self.flavour, xxh3_64(index)));
        out.into_inner()?.persist(&path)?;
        folded.iter().filter(|(old, _)| *old != path).for_each(|(old, _)| remove(old));
        self.remove_stale()
    }

    /// Removes the files of other builds and settings, and what a killed run left half written.
    fn remove_stale(&self) -> Result<()> {
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let being_written =
                name.starts_with('.') && entry.metadata()?.modified()?.elapsed()? < ABANDONED_AFTER;
            if !name.starts_with(&self.flavour) && !being_written {
                remove(&entry.path());
            }
        }
        Ok(())
    }
}

/// On Windows this fails while another run has the file mapped. A later run then removes it.
fn remove(file: &Path) {
    let _ = fs::remove_file(file);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_that_will_be_deleted_are_not_left_mapped() {
        let folder = tempfile::tempdir().unwrap();
        let path = |size: usize| folder.path().join(size.to_string());
        (1..=MAX_FILES).for_each(|size| fs::write(path(size), vec![0; size]).unwrap());
        let mapped = |count: usize| -> Vec<usize> {
            let files = load((1..=count).map(path));
            files
                .iter()
                .filter(|(_, it)| matches!(it, FileBytes::Mapped(_)))
                .map(|(_, it)| it.len())
                .collect()
        };
        assert_eq!(mapped(MAX_FILES - 1).len(), MAX_FILES - 1);
        assert_eq!(mapped(MAX_FILES), [16, 15, 14, 13]);
    }
}
