//! Compares two trees as bytes, skipping the stretches in which they agree.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use gix::objs::Kind;

use super::lines::common_prefix;
use super::linguist::AttributeFile;
use super::repo::damaged;
use super::{Id, Linguist, Repo};

/// Files and folders in one comparison. A few trees can name billions.
const MAX_ENTRIES: usize = 1_000_000;
/// Each level of folders takes stack.
const MAX_DEPTH: usize = 200;

/// A regular file that differs between two trees. Links and submodules are left out.
#[derive(Clone, Debug)]
pub struct FileDiff {
    pub path: String,
    pub old: Option<Id>,
    pub new: Option<Id>,
    /// What `.gitattributes` files of the new tree say about it.
    pub linguist: Linguist,
}

#[derive(Default)]
pub struct Compared {
    pub files: Vec<FileDiff>,
    /// The `.gitattributes` files that could not be applied, since a partial clone lacks them.
    pub absent_attributes: Vec<Id>,
}

impl Repo {
    /// The files that differ, in git's order. A rename is a deletion and an addition.
    pub fn diff(&self, old_tree: Option<Id>, new_tree: Id) -> Result<Vec<FileDiff>> {
        let Compared { files, absent_attributes } = self.compare(old_tree, new_tree)?;
        // A hook must still answer offline; whoever needs contents reports the failure.
        if absent_attributes.is_empty() || self.fetch_missing(absent_attributes).is_err() {
            return Ok(files);
        }
        Ok(self.compare(old_tree, new_tree)?.files)
    }

    /// The same, but fetching no contents.
    pub fn compare(&self, old_tree: Option<Id>, new_tree: Id) -> Result<Compared> {
        self.compare_with_all(old_tree, &[], new_tree)
    }

    /// Of those files, the ones that differ from each of `others` too. No folder that one of them has is opened.
    pub fn compare_with_all(
        &self,
        old_tree: Option<Id>,
        others: &[Option<Id>],
        new_tree: Id,
    ) -> Result<Compared> {
        let mut comparison = TreeComparison {
            repo: self,
            folder: Vec::new(),
            attributes: Vec::new(),
            depth: 0,
            entries: 0,
            found: Compared::default(),
        };
        comparison.trees(old_tree, Some(new_tree), others)?;
        Ok(comparison.found)
    }

    /// The regular file at `path`, if there is one.
    pub fn file_id(&self, tree: Id, path: &str) -> Result<Option<Id>> {
        let (name, below) = path.split_once('/').map_or((path, None), |(name, below)| (name, Some(below)));
        let bytes = self.required(tree, Kind::Tree)?;
        for entry in TreeEntry::all(&bytes, tree.bytes().len()).filter(|entry| entry.name == name.as_bytes())
        {
            match below {
                Some(below) if entry.is_folder() => return self.file_id(entry.id(), below),
                None if entry.is_regular() => return Ok(Some(entry.id())),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Reads only as many folders as it takes to tell.
    pub fn has_more_folders_than(&self, tree: Id, limit: usize) -> Result<bool> {
        let (mut folders, mut opened) = (vec![tree], 0);
        while let Some(&folder) = folders.get(opened).filter(|_| folders.len() <= limit) {
            let bytes = self.required(folder, Kind::Tree)?;
            let entries = TreeEntry::all(&bytes, tree.bytes().len());
            folders.extend(entries.filter(TreeEntry::is_folder).map(|entry| entry.id()));
            opened += 1;
        }
        Ok(folders.len() > limit)
    }

    /// Every regular file of a tree.
    pub fn files(&self, tree: Id) -> Result<Vec<FileDiff>> {
        self.diff(None, tree)
    }
}

#[derive(Clone, Copy)]
struct TreeEntry<'a> {
    mode: &'a [u8],
    name: &'a [u8],
    id: &'a [u8],
    size: usize,
}

impl<'a> TreeEntry<'a> {
    /// An entry is `MODE NAME\0ID`.
    fn first(tree: &'a [u8], id_size: usize) -> Option<Self> {
        let end = memchr::memchr(0, tree)?;
        let space = tree[..end].iter().position(|&byte| byte == b' ')?;
        let size = end + 1 + id_size;
        Some(Self { mode: &tree[..space], name: &tree[space + 1..end], id: tree.get(end + 1..size)?, size })
    }

    fn all(mut tree: &'a [u8], id_size: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || Self::first(tree, id_size).inspect(|entry| tree = &tree[entry.size..]))
    }

    fn is_folder(&self) -> bool {
        matches!(self.mode, b"40000" | b"040000")
    }

    fn is_regular(&self) -> bool {
        self.mode.starts_with(b"100")
    }

    fn id(&self) -> Id {
        Id(gix::ObjectId::from_bytes_or_panic(self.id))
    }

    /// What another tree has under this name. `tree` moves on to there, since names come in order.
    fn find_in(&self, tree: &mut &[u8]) -> Option<Id> {
        loop {
            let other = TreeEntry::first(tree, self.id.len())?;
            match other.sort_key().cmp(self.sort_key()) {
                Ordering::Less => *tree = &tree[other.size..],
                Ordering::Equal => return Some(other.id()),
                Ordering::Greater => return None,
            }
        }
    }

    /// Git sorts a folder as if its name ended in `/`.
    fn sort_key(&self) -> impl Iterator<Item = &u8> {
        self.name.iter().chain(self.is_folder().then_some(&b'/'))
    }
}

struct TreeComparison<'a> {
    repo: &'a Repo,
    folder: Vec<u8>,
    /// The `.gitattributes` files above the present folder, each with its own folder's length.
    attributes: Vec<(usize, Arc<AttributeFile>)>,
    depth: usize,
    entries: usize,
    found: Compared,
}

impl TreeComparison<'_> {
    fn trees(&mut self, old: Option<Id>, new: Option<Id>, others: &[Option<Id>]) -> Result<()> {
        let Some(either) = new.or(old).filter(|_| old != new) else { return Ok(()) };
        let id_size = either.bytes().len();
        let read = |id: Option<Id>| id.map(|id| self.repo.required(id, Kind::Tree)).transpose();
        let (new_tree, old_tree) = (read(new)?, read(old)?);
        let [mut new, mut old] =
            [&new_tree, &old_tree].map(|tree| tree.as_deref().map_or(&[][..], Vec::as_slice));
        let other_trees = others.iter().map(|other| read(*other)).collect::<Result<Vec<_>>>()?;
        let mut others: Vec<&[u8]> =
            other_trees.iter().map(|tree| tree.as_deref().map_or(&[][..], Vec::as_slice)).collect();
        let outer_attributes = self.attributes.len();
        self.note_attributes(new, id_size)?;
        loop {
            let equal = whole_entries(&old[..common_prefix(old, new)], id_size);
            (old, new) = (&old[equal..], &new[equal..]);
            let (before, after) = match (TreeEntry::first(old, id_size), TreeEntry::first(new, id_size)) {
                (None, None) if old.is_empty() && new.is_empty() => break,
                (None, None) => return Err(damaged(either, "the tree is malformed")),
                (Some(before), Some(after)) => match before.sort_key().cmp(after.sort_key()) {
                    Ordering::Less => (Some(before), None),
                    Ordering::Equal => (Some(before), Some(after)),
                    Ordering::Greater => (None, Some(after)),
                },
                one_side => one_side,
            };
            let entry = after.or(before).expect("one side has an entry");
            let theirs: Vec<Option<Id>> = others.iter_mut().map(|other| entry.find_in(other)).collect();
            if !theirs.contains(&after.map(|entry| entry.id())) {
                self.entries(before, after, &theirs)?;
            }
            old = &old[before.map_or(0, |entry| entry.size)..];
            new = &new[after.map_or(0, |entry| entry.size)..];
        }
        self.attributes.truncate(outer_attributes);
        Ok(())
    }

    fn entries(
        &mut self,
        old: Option<TreeEntry>,
        new: Option<TreeEntry>,
        others: &[Option<Id>],
    ) -> Result<()> {
        let entry = new.or(old).expect("one side has an entry");
        let folder_length = self.folder.len();
        self.folder.extend_from_slice(entry.name);
        self.count_entry()?;
        if entry.is_folder() {
            self.folder.push(b'/');
            self.depth += 1;
            self.trees(old.map(|entry| entry.id()), new.map(|entry| entry.id()), others)?;
            self.depth -= 1;
        } else {
            let regular =
                |side: Option<TreeEntry>| side.filter(|entry| entry.is_regular()).map(|entry| entry.id());
            let (old, new) = (regular(old), regular(new));
            if old != new {
                let mut linguist = Linguist::default();
                for (start, file) in &self.attributes {
                    file.apply(&self.folder[*start..], &mut linguist);
                }
                let path = self.folder.to_str_lossy().into_owned();
                let linguist = self.repo.overruled.get(&path).copied().unwrap_or(linguist);
                self.found.files.push(FileDiff { path, old, new, linguist });
            }
        }
        self.folder.truncate(folder_length);
        Ok(())
    }

    fn count_entry(&mut self) -> Result<()> {
        self.entries += 1;
        let excess = match (self.entries, self.depth) {
            (..=MAX_ENTRIES, ..=MAX_DEPTH) => return Ok(()),
            (..=MAX_ENTRIES, _) => format!("folders nested more than {MAX_DEPTH} deep"),
            _ => format!("more than {MAX_ENTRIES} files"),
        };
        let start: String = self.folder.chars().take(80).collect();
        bail!("a commit has {excess}, at `{start}`; name a revision from before it, or a later window")
    }

    fn note_attributes(&mut self, tree: &[u8], id_size: usize) -> Result<()> {
        const NAME: &[u8] = b".gitattributes";
        for entry in TreeEntry::all(tree, id_size).take_while(|entry| entry.name <= NAME) {
            if entry.name == NAME && !entry.is_folder() {
                match self.repo.attribute_file(entry.id())? {
                    Some(file) => self.attributes.push((self.folder.len(), file)),
                    None => self.found.absent_attributes.push(entry.id()),
                }
            }
        }
        Ok(())
    }
}

/// The length of the complete entries with which `bytes` begins.
fn whole_entries(bytes: &[u8], id_size: usize) -> usize {
    let mut length = 0;
    while let Some(size) = memchr::memchr(0, &bytes[length..]).map(|end| end + 1 + id_size) {
        if length + size > bytes.len() {
            break;
        }
        length += size;
    }
    length
}
