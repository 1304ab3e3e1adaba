//! Finds the `.gitattributes` files that apply to a path.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::linguist::{AttributeFile, Linguist};
use super::repo::damaged;
use super::{Blob, Id, Repo};

impl Repo {
    /// What the `.gitattributes` files of `tree` say of each path, whether or not the tree has it.
    pub fn attributes<'p>(
        &self,
        tree: Id,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<FxHashMap<&'p str, Linguist>> {
        let mut by_folder: FxHashMap<&str, Option<Arc<AttributeFile>>> = FxHashMap::default();
        let mut of_path = |path: &'p str| {
            let mut linguist = Linguist::default();
            for start in [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1)) {
                let (folder, rest) = path.split_at(start);
                if !by_folder.contains_key(folder) {
                    let id = self.file_id(tree, &format!("{folder}.gitattributes"))?;
                    // As in `diff`, whoever needs contents reports a failed fetch.
                    let _ = self.fetch_missing(id);
                    by_folder.insert(folder, id.map(|id| self.attribute_file(id)).transpose()?.flatten());
                }
                by_folder[folder].iter().for_each(|file| file.apply(rest.as_bytes(), &mut linguist));
            }
            Ok((path, linguist))
        };
        paths.map(&mut of_path).collect()
    }

    /// From now on these paths have these attributes, whatever a commit says of them.
    pub fn overrule(&mut self, attributes: FxHashMap<String, Linguist>) {
        self.overruled = Arc::new(attributes);
    }

    /// If so, what is cached about a commit may not hold.
    pub fn is_overruled(&self) -> bool {
        !self.overruled.is_empty()
    }

    /// None if a partial clone has not fetched it.
    pub(super) fn attribute_file(&self, id: Id) -> Result<Option<Arc<AttributeFile>>> {
        if let Some(known) = self.attribute_files.borrow().get(&id) {
            return Ok(Some(known.clone()));
        }
        let file = match self.blob(id)? {
            Blob::Missing if self.promisor().is_some() => return Ok(None),
            Blob::Missing => return Err(damaged(id, "a .gitattributes file is missing")),
            blob => Arc::new(AttributeFile::parse(&blob.bytes().unwrap_or_default())),
        };
        self.attribute_files.borrow_mut().insert(id, file.clone());
        Ok(Some(file))
    }
}
