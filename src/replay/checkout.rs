//! A scratch checkout that moves from tree to tree by rewriting only what differs, so that build
//! output is reused. It is a plain folder: git knows nothing of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::history::{Mode, Repo, SnapshotEntry};
use crate::runner::Preset;

/// Folders deeper than this are not searched for things to borrow.
const BORROW_DEPTH: usize = 3;

#[derive(Clone, PartialEq)]
pub enum Overlay {
    Stored(SnapshotEntry),
    /// Text that no commit holds, such as old code with new inline tests.
    Spliced(String),
}

pub type Tree = BTreeMap<String, Overlay>;

pub struct Checkout {
    root: PathBuf,
    present: Tree,
    _folder: TempDir,
}

impl Checkout {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("testfirst-").context("cannot make a scratch folder")?;
        let root = dunce::canonicalize(folder.path())?.join("checkout");
        fs::create_dir(&root)?;
        Ok(Self { root, present: Tree::new(), _folder: folder })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn switch_to(&mut self, repo: &Repo, tree: &Tree) -> Result<()> {
        for (path, _) in self.present.extract_if(.., |path, content| tree.get(path) != Some(content)) {
            let file = self.root.join(path);
            remove(&file);
            // An empty folder can still be imported as a package.
            let folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
            folders.map_while(|folder| fs::remove_dir(folder).ok()).for_each(drop);
        }
        let absent: Vec<_> = tree.iter().filter(|(path, _)| !self.present.contains_key(*path)).collect();
        repo.fetch_missing(absent.iter().filter_map(|(_, content)| match content {
            Overlay::Stored(entry) if entry.mode != Mode::Submodule => Some(entry.id),
            _ => None,
        }))?;
        for (path, content) in absent {
            self.write(repo, path, content).with_context(|| format!("cannot check out {path}"))?;
            self.present.insert(path.clone(), content.clone());
        }
        Ok(())
    }

    /// Brings in the untracked things that a runner needs, such as installed packages.
    pub fn borrow(&self, work_tree: &Path, preset: &Preset) -> Result<()> {
        let names = &preset.borrow;
        let folders = self.present.keys().flat_map(|path| Path::new(path).ancestors().skip(1));
        let folders: BTreeSet<&Path> = folders.filter(|it| it.components().count() <= BORROW_DEPTH).collect();
        for path in folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))) {
            let (theirs, ours) = (work_tree.join(&path), self.root.join(&path));
            if theirs.exists() && ours.symlink_metadata().is_err() {
                let mirrored = self.mirror(work_tree, &theirs, &ours, &preset.copied);
                let remedy = if cfg!(windows) { "; links need Windows' Developer Mode" } else { "" };
                mirrored.with_context(|| {
                    format!("cannot link {} into the scratch checkout{remedy}", path.display())
                })?;
            }
        }
        Ok(())
    }

    /// Links entry by entry: caches then stay in the checkout, and a package that is a link to the
    /// user's own code is pointed at the checkout's.
    fn mirror(&self, work_tree: &Path, theirs: &Path, ours: &Path, copied: &[String]) -> Result<()> {
        if !theirs.is_dir() {
            return Ok(fs::copy(theirs, ours).map(drop)?);
        }
        fs::create_dir(ours)?;
        let work_tree = dunce::canonicalize(work_tree)?;
        for entry in fs::read_dir(theirs)? {
            let entry = entry?;
            let (name, real) = (entry.file_name(), dunce::canonicalize(entry.path()).unwrap_or(entry.path()));
            let is_tracked =
                |inside: &&Path| self.present.keys().any(|path| Path::new(path).starts_with(inside));
            match name.as_encoded_bytes() {
                _ if copied.iter().any(|end| entry.path().ends_with(end)) => {
                    copy(&entry.path(), &ours.join(name))?
                }
                [b'@', ..] => self.mirror(&work_tree, &entry.path(), &ours.join(name), copied)?,
                [b'.', rest @ ..] if rest != b"bin" => {}
                _ => {
                    let own = real.strip_prefix(&work_tree).ok().filter(|_| entry.path().is_symlink());
                    let target = own.filter(is_tracked).map_or(real.clone(), |inside| self.root.join(inside));
                    link(&target, &ours.join(name))?;
                }
            }
        }
        Ok(())
    }

    fn write(&self, repo: &Repo, path: &str, content: &Overlay) -> Result<()> {
        let file = self.clear_way_to(path)?;
        match content {
            Overlay::Spliced(text) => fs::write(&file, text)?,
            Overlay::Stored(SnapshotEntry { mode: Mode::Submodule, .. }) => fs::create_dir(&file)?,
            Overlay::Stored(SnapshotEntry { id, mode: Mode::Link }) if cfg!(unix) => {
                link(Path::new(&*String::from_utf8_lossy(&repo.whole_blob(*id)?)), &file)?;
            }
            Overlay::Stored(entry) => {
                fs::write(&file, repo.whole_blob(entry.id)?)?;
                #[cfg(unix)]
                if entry.mode == Mode::Executable {
                    fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
                }
            }
        }
        Ok(())
    }

    /// Makes real folders down to `path`, so that nothing is ever written through a link.
    fn clear_way_to(&self, path: &str) -> Result<PathBuf> {
        let mut place = self.root.clone();
        for part in Path::new(path).components() {
            let is_plain = matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
            ensure!(is_plain, "git itself would refuse this path");
            if !place.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                remove(&place);
                fs::create_dir(&place)?;
            }
            place.push(part);
        }
        remove(&place);
        Ok(place)
    }
}

fn copy(theirs: &Path, ours: &Path) -> std::io::Result<()> {
    if let Ok(target) = fs::read_link(theirs) {
        return link(&target, ours);
    } else if !theirs.is_dir() {
        return fs::copy(theirs, ours).map(drop);
    }
    fs::create_dir(ours)?;
    fs::read_dir(theirs)?.flatten().try_for_each(|entry| copy(&entry.path(), &ours.join(entry.file_name())))
}

/// A test may have removed it already; anything else shows when the place is next written.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

#[cfg(unix)]
fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(windows)]
fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, place),
        false => std::os::windows::fs::symlink_file(target, place),
    }
}
