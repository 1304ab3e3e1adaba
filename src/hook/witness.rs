//! Follows a file from edit to edit, to know whether all of its new behaviour came under a red.

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::Workspace;
use super::journal::Entry;

/// Blind to what a formatter changes.
pub fn fingerprint(text: &str) -> String {
    let code: String = text.chars().filter(|&c| !c.is_whitespace() && !"'\",;()".contains(c)).collect();
    format!("{:016x}", xxh3_64(code.as_bytes()))
}

/// Whether the gate saw the file at `path` become this `text`, with a red for each new behaviour.
pub fn is_witnessed(journal: &[Entry], path: &str, text: &str) -> bool {
    let print = Some(fingerprint(text));
    journal.iter().any(|entry| entry.path == path && entry.witnessed == print)
}

impl Workspace<'_> {
    /// Whether `text` holds no behaviour but what was committed or witnessed.
    pub(super) fn is_accounted_for(&self, path: &str, text: &str) -> Result<bool> {
        Ok(is_witnessed(&self.journal.recent()?, path, text)
            || !self.changes_behaviour(path, &self.committed_text(path)?, text))
    }
}
