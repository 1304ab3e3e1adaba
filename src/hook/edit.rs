//! An edit that an agent is about to make, as the file's text before and after.

use std::path::{Component, Path, PathBuf};

#[derive(Debug, PartialEq)]
pub struct ProposedEdit {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// Empty for a new file.
    pub before: String,
    /// `None` if the file is deleted.
    pub after: Option<String>,
    /// False if both texts hold a part that was not found in the file.
    pub is_exact: bool,
}

pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
}

impl ProposedEdit {
    pub fn write(path: PathBuf, content: Option<&str>) -> Self {
        let path = resolve(&path);
        Self { before: read_text(&path), after: content.map(plain), path, is_exact: true }
    }

    pub fn replace(path: PathBuf, steps: &[Replacement]) -> Self {
        let mut edit = Self::write(path, None);
        let mut after = edit.before.clone();
        for step in steps {
            let (old, new) = (plain(step.old), plain(step.new));
            if !after.contains(&old) {
                edit.assume(&old, &mut after);
            }
            let count = if step.all && !old.is_empty() { usize::MAX } else { 1 };
            after = after.replacen(&old, &new, count);
        }
        Self { after: Some(after), ..edit }
    }

    /// Agents match text more loosely than we do, so a part that we cannot find in the file is
    /// still judged, as if it stood at the end.
    pub(super) fn assume(&mut self, part: &str, after: &mut String) {
        self.is_exact = false;
        for text in [&mut self.before, after] {
            text.extend(["\n", part]);
        }
    }
}

/// A file's text with plain line ends; empty if there is no such file.
pub fn read_text(path: &Path) -> String {
    plain(&path.is_file().then(|| crate::file::read_text(path).ok()).flatten().unwrap_or_default())
}

pub fn plain(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into() }
}

/// The real place of a path whose last parts may not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|above| Some((above, dunce::canonicalize(above).ok()?)));
    let Some((above, mut real)) = existing else { return path.to_owned() };
    for part in path.components().skip(above.components().count()) {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    real
}
