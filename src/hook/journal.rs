//! The hooks' record of reds, greens, blocks and bypasses: one JSON object a line.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// A hook reads only this much of the end, some thousands of entries, so it never slows down.
const RECENT_BYTES: u64 = 512 << 10;
const NAMED_TESTS: usize = 50;
/// `doctor` fires its sample events in this session, and they are not recorded.
pub const SAMPLE_SESSION: &str = "testfirst-doctor";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Red,
    Green,
    /// An edit that changes no behaviour, to code that was written under a red.
    Tidy,
    Block,
    Bypass,
    StopBlock,
    /// A stop with a green suite and intact tests.
    Stop,
    /// Permission for the next stop, asked for with a reason.
    Pause,
    /// A stop that was let through although the suite was red or tests were bent.
    StopBypass,
}

impl Kind {
    pub fn is_stop(self) -> bool {
        matches!(self, Self::StopBlock | Self::Stop | Self::StopBypass)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: DateTime<Utc>,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// A fingerprint of the file after the edit, if all of its new behaviour came under a red.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witnessed: Option<String>,
}

impl Entry {
    pub fn new(kind: Kind, path: &str) -> Self {
        Self {
            version: VERSION,
            time: Utc::now(),
            kind,
            session: String::new(),
            path: path.into(),
            tests: Vec::new(),
            reason: String::new(),
            witnessed: None,
        }
    }

    pub fn about(self, mut tests: Vec<String>) -> Self {
        tests.truncate(NAMED_TESTS);
        Self { tests, ..self }
    }

    pub fn because(self, reason: &str) -> Self {
        Self { reason: reason.into(), ..self }
    }
}

pub struct Journal {
    file: PathBuf,
    pub session: String,
}

impl Journal {
    pub fn new(git_dir: &Path, session: &str) -> Self {
        Self { file: git_dir.join("testfirst").join("journal.jsonl"), session: session.into() }
    }

    pub fn record(&self, entry: Entry) -> Result<()> {
        if self.session == SAMPLE_SESSION {
            return Ok(());
        }
        let line = serde_json::to_string(&Entry { session: self.session.clone(), ..entry })?;
        self.append(&line).with_context(|| format!("cannot write to {}", self.file.display()))
    }

    pub fn recent(&self) -> Result<Vec<Entry>> {
        self.last(RECENT_BYTES)
    }

    pub fn all(&self) -> Result<Vec<Entry>> {
        self.last(u64::MAX)
    }

    fn append(&self, line: &str) -> Result<()> {
        fs::create_dir_all(self.file.with_file_name(""))?;
        let mut file = File::options().create(true).read(true).append(true).open(&self.file)?;
        file.lock()?;
        // A hook that was killed while writing leaves half a line, which must not swallow this one.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        let start = if last == [b'\n'] { "" } else { "\n" };
        Ok(file.write_all(format!("{start}{line}\n").as_bytes())?)
    }

    /// Lines that are cut short, or of a kind that a later release added, are passed over.
    fn last(&self, length: u64) -> Result<Vec<Entry>> {
        let mut file = match File::open(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            opened => opened.with_context(|| format!("cannot read {}", self.file.display()))?,
        };
        // On Windows, reading fails while another hook holds the lock.
        file.lock_shared()?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).lines().flat_map(serde_json::from_str).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_writers_lose_nothing_even_after_half_a_line() {
        let git_dir = tempfile::tempdir().unwrap();
        let journal = Journal::new(git_dir.path(), "s");
        fs::create_dir(git_dir.path().join("testfirst")).unwrap();
        fs::write(&journal.file, "{\"version\":1,\"ti").unwrap();
        let entry = Entry::new(Kind::Block, "a.py").because(&"long ".repeat(2000));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| (0..20).for_each(|_| journal.record(entry.clone()).unwrap()));
            }
        });
        assert_eq!(journal.all().unwrap().len(), 160);
    }
}
