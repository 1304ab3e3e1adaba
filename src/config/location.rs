//! Finds the settings file, whatever the letter case of its name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub const FILE_NAME: &str = "testfirst.toml";

/// The settings file's name among those of a project's top folder; the usual one if it has none.
pub fn name_among(names: impl IntoIterator<Item = String>) -> Result<String> {
    let mut found: Vec<String> =
        names.into_iter().filter(|name| name.eq_ignore_ascii_case(FILE_NAME)).collect();
    found.sort();
    ensure!(
        found.len() < 2,
        "there are several settings files, {}; keep only {FILE_NAME}",
        found.join(" and ")
    );
    Ok(found.pop().unwrap_or_else(|| FILE_NAME.into()))
}

/// The settings file of the working tree at `root`. It may not exist yet.
pub fn path_in(root: &Path) -> Result<PathBuf> {
    let entries = fs::read_dir(root).with_context(|| format!("cannot list {}", root.display()))?;
    Ok(root
        .join(name_among(entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()))?))
}
