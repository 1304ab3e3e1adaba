//! Opens a repository and reads its objects.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gix::objs::{Find, Kind};
use rustc_hash::FxHashMap;

use super::commit::Recall;
use super::linguist::AttributeFile;
use super::packs::Packs;
use super::{Bytes, Id, Linguist, MAX_FILE_BYTES};

/// A longer file is passed over like one over `MAX_FILE_BYTES`, since a line takes some 200 bytes to judge.
const MAX_FILE_LINES: usize = 500_000;

/// Cloning is cheap, and gives a handle for another thread.
#[derive(Clone)]
pub struct Repo {
    pub(super) git: gix::Repository,
    /// The commits at which a shallow clone is cut off.
    pub(super) shallow: Arc<[Id]>,
    pub(super) recall: Option<Recall>,
    packs: RefCell<Packs>,
    pub(super) attribute_files: RefCell<FxHashMap<Id, Arc<AttributeFile>>>,
    pub(super) overruled: Arc<FxHashMap<String, Linguist>>,
}

pub enum Blob {
    Bytes(Bytes),
    Missing,
    TooLarge,
}

impl Blob {
    pub fn bytes(self) -> Option<Vec<u8>> {
        self.shared().map(Arc::unwrap_or_clone)
    }

    pub fn shared(self) -> Option<Bytes> {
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
        // The hooks that receive a push get this value, which gix misreads inside a `.git` folder.
        if std::env::var_os("GIT_DIR").is_some_and(|named| named == ".") {
            return Self::open(&folder);
        }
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
        Ok(Self {
            git,
            shallow,
            recall: None,
            packs: RefCell::default(),
            attribute_files: RefCell::default(),
            overruled: Arc::default(),
        })
    }

    /// A handle that opens the packs anew, so that the pages of their indexes are given back when it and its clones go.
    pub fn for_a_while(&self) -> Self {
        Self { packs: Default::default(), ..self.clone() }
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

    /// A file's contents as UTF-8, however it was saved.
    pub fn blob(&self, id: Id) -> Result<Blob> {
        match self.object(id).map(|found| found.map(|(kind, bytes)| (kind, as_utf8(bytes)))) {
            Ok(Some((_, bytes))) if is_too_large(&bytes) => Ok(Blob::TooLarge),
            Ok(found) => Ok(found.map_or(Blob::Missing, |(_, bytes)| Blob::Bytes(bytes))),
            Err(_) if self.git.find_header(id.0).is_ok_and(|head| head.size() > MAX_FILE_BYTES as u64) => {
                Ok(Blob::TooLarge)
            }
            Err(error) => Err(damaged(id, error)),
        }
    }

    fn object(&self, id: Id) -> gix::Result<Option<(Kind, Bytes)>> {
        let store = self.git.objects.store_ref();
        if store.replacements().next().is_none()
            && let Some(packed) = self.packs.borrow_mut().read(store.path(), id)
        {
            return Ok(Some(packed));
        }
        Ok(self
            .git
            .objects
            .try_find(&id.0, &mut Vec::new())?
            .map(|object| (object.kind, Arc::new(object.data.to_vec()))))
    }

    /// The names of the files and folders at the top of a tree.
    pub fn names(&self, tree: Id) -> Result<Vec<String>> {
        self.root(tree)?.iter().map(|entry| Ok(entry?.filename().to_string())).collect()
    }

    /// The contents of `path` in a tree, if it is there.
    pub fn file(&self, tree: Id, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(id) = self.file_id(tree, path)? else { return Ok(None) };
        self.fetch_missing([id]).with_context(|| unfetched(path))?;
        match self.blob(id)? {
            Blob::Missing => Err(damaged(id, format!("{path} is missing"))),
            blob => Ok(blob.bytes()),
        }
    }

    pub(super) fn root(&self, tree: Id) -> Result<gix::Tree<'_>> {
        self.fetch_trees([tree])?;
        self.git.find_tree(tree.0).map_err(|error| damaged(tree, error))
    }

    /// A commit or a tree. History has no meaning without one, so its absence is an error.
    pub(super) fn required(&self, id: Id, kind: Kind) -> Result<Bytes> {
        match self.object(id) {
            Ok(Some((found, bytes))) if found == kind => Ok(bytes),
            Ok(None) if kind == Kind::Tree && self.promisor().is_some() => {
                Ok(Arc::new(self.root(id)?.detach().data))
            }
            Ok(_) => Err(damaged(id, format!("the {kind} is missing"))),
            Err(error) => Err(damaged(id, error)),
        }
    }
}

/// Nearly every file is UTF-8 already, and is not copied.
fn as_utf8(bytes: Bytes) -> Bytes {
    match crate::file::decode(&bytes) {
        Cow::Borrowed(same) if same.len() == bytes.len() => Arc::clone(&bytes),
        text => Arc::new(text.into_owned().into_bytes()),
    }
}

fn is_too_large(text: &[u8]) -> bool {
    text.len() > MAX_FILE_BYTES
        || (text.len() > MAX_FILE_LINES && memchr::memchr_iter(b'\n', text).count() > MAX_FILE_LINES)
}

fn tuned(options: gix::open::Options, _: gix::sec::Trust) -> gix::open::Options {
    // The allocation limit keeps a huge file out of memory, and is the same whoever owns the checkout.
    options.config_overrides([
        "core.deltaBaseCacheLimit=8m",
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

pub(super) fn unfetched(what: &str) -> String {
    format!("this partial clone lacks {what}, and the fetch failed; use a full clone")
}
