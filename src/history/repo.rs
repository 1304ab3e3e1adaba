//! Opens a repository and reads its objects.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gix::objs::{Find, Kind};
use rustc_hash::FxHashMap;

use super::Id;
use super::attributes::AttributeFile;

/// A larger file is not read, and is taken to be generated.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Cloning is cheap, and gives a handle for another thread.
#[derive(Clone)]
pub struct Repo {
    pub(super) git: gix::Repository,
    /// The commits at which a shallow clone is cut off.
    pub(super) shallow: Arc<[Id]>,
    pub(super) attribute_files: RefCell<FxHashMap<Id, Arc<AttributeFile>>>,
}

pub enum Blob {
    Bytes(Vec<u8>),
    Missing,
    TooLarge,
}

impl Blob {
    pub fn bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::Missing | Self::TooLarge => None,
        }
    }
}

impl Repo {
    /// The repository that the present folder is in, as git would find it, even inside a hook.
    pub fn here() -> Result<Self> {
        let folder = std::env::current_dir().context("the present folder no longer exists")?;
        let found = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            &folder,
            Default::default(),
            tuned,
        );
        Self::from_found(found, &folder)
    }

    /// The repository that `folder` is in.
    pub fn open(folder: &Path) -> Result<Self> {
        let absolute = dunce::canonicalize(folder).with_context(|| {
            format!("cannot open {}; give --repo a repository's folder", folder.display())
        })?;
        Self::from_found(
            gix::ThreadSafeRepository::discover_opts(absolute, Default::default(), tuned),
            folder,
        )
    }

    fn from_found(found: gix::Result<gix::ThreadSafeRepository>, folder: &Path) -> Result<Self> {
        let remedy = "run testfirst inside one, or name one with --repo PATH";
        let git: gix::Repository =
            found.with_context(|| format!("{} is not a git repository; {remedy}", folder.display()))?.into();
        let cut = git.shallow_commits()?;
        let shallow = cut.iter().flat_map(|commits| commits.iter().copied().map(Id)).collect();
        Ok(Self { git, shallow, attribute_files: RefCell::default() })
    }

    pub fn is_shallow(&self) -> bool {
        !self.shallow.is_empty()
    }

    /// The root of the working tree; none in a bare repository.
    pub fn workdir(&self) -> Option<&Path> {
        self.git.workdir()
    }

    /// The git directory of this working tree.
    pub fn git_dir(&self) -> &Path {
        self.git.git_dir()
    }

    /// Our own folder under the git directory, shared by all working trees. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.git.common_dir().join("testfirst")
    }

    /// A value from git's configuration, such as `remote.origin.url`.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.git.config_snapshot().string(key).map(|value| value.to_string())
    }

    pub fn blob(&self, id: Id) -> Result<Blob> {
        let mut buffer = Vec::new();
        let size = match self.git.objects.try_find(&id.0, &mut buffer) {
            Ok(Some(object)) => object.data.len(),
            Ok(None) => return Ok(Blob::Missing),
            Err(_) if self.git.find_header(id.0).is_ok_and(|head| head.size() > MAX_FILE_BYTES as u64) => {
                usize::MAX
            }
            Err(error) => return Err(damaged(id, error)),
        };
        buffer.truncate(size);
        Ok(if size > MAX_FILE_BYTES { Blob::TooLarge } else { Blob::Bytes(buffer) })
    }

    /// The contents of `path` in a tree, if it is there.
    pub fn file(&self, tree: Id, path: &str) -> Result<Option<Vec<u8>>> {
        let root = self.git.find_tree(tree.0).map_err(|error| damaged(tree, error))?;
        match root.lookup_entry(path.split('/'))? {
            Some(entry) if entry.mode().is_blob() => Ok(self.blob(Id(entry.object_id()))?.bytes()),
            _ => Ok(None),
        }
    }

    /// A commit or a tree. History has no meaning without one, so its absence is an error.
    pub(super) fn required<'a>(&self, id: Id, kind: Kind, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        match self.git.objects.try_find(&id.0, buffer) {
            Ok(Some(object)) if object.kind == kind => Ok(object.data),
            Ok(_) => Err(damaged(id, format!("the {kind} is missing"))),
            Err(error) => Err(damaged(id, error)),
        }
    }
}

fn tuned(options: gix::open::Options, _: gix::sec::Trust) -> gix::open::Options {
    // The allocation limit keeps a huge file out of memory, and is the same whoever owns the checkout.
    options.config_overrides([
        "core.deltaBaseCacheLimit=16m",
        "gitoxide.objects.cacheLimit=0",
        "gitoxide.objects.allocLimit=64m",
    ])
}

pub(super) fn damaged(id: Id, cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!(
        "cannot read object {id}: {cause}\nA pack or object file is damaged or absent. \
         Run `git fsck` to see which, or clone the repository again."
    )
}
