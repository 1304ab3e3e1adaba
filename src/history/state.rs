//! Writes the files that are kept under the git directory.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Writes aside and renames into place, so that another run never reads half a file.
pub fn write_whole(file: &Path, contents: &[u8]) -> Result<()> {
    let folder = file.parent().context("a stored file needs a folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(contents)?;
    draft.persist(file)?;
    Ok(())
}
