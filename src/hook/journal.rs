//! The hooks' record of reds, greens, blocks and bypasses: one JSON object a line.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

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
    /// An edit that a failing test allowed, or tests that were seen to fail.
    Red,
    Green,
    /// An edit that needed no failing test.
    Tidy,
    /// An edit that only adds helpers, which the next edit may use.
    Halfway,
    /// An edit during a declared refactoring.
    Restructured,
    /// The file's committed text changed under uncommitted work, as in a pull.
    Rebased,
    /// A subagent's edit to something other than production code.
    Edit,
    /// A change of behaviour that came with no failing test, and not through the edit hook.
    Unchecked,
    /// A change that was made while the agent waited for a prompt.
    ByUser,
    Block,
    Bypass,
    /// The first event of a conversation.
    Start,
    /// The prompt with which a piece of work began.
    Prompt,
    /// A prompt in the middle of a piece of work.
    FollowUp,
    /// A stop to wait for the command in the background whose id is `reason`.
    Wait,
    /// How the files and the tests stood before a command.
    Look,
    Refactor,
    Refactored,
    /// Permission to change the tests that are waiting for their code.
    Mend,
    /// Permission for the next stop.
    Pause,
    StopBlock,
    /// A stop with nothing wrong.
    Stop,
    /// A stop with a reason, where only the newly written tests fail.
    StopAtRed,
    /// A stop that was let through although something else was wrong.
    StopBypass,
}

impl Kind {
    pub fn is_stop(self) -> bool {
        matches!(self, Self::StopBlock | Self::Stop | Self::StopAtRed | Self::StopBypass)
    }

    pub fn needs_no_test(self) -> bool {
        matches!(self, Self::Tidy | Self::Halfway | Self::Restructured)
    }

    pub fn begins_work(self) -> bool {
        matches!(self, Self::Start | Self::Prompt | Self::Stop | Self::StopAtRed | Self::StopBypass)
    }
}

/// Whose event it is. Git and a command typed in a shell have neither name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Speaker {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub session: String,
    /// The subagent within the conversation.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub agent: String,
}

/// One test as it was at some time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub file: String,
    /// With its groups. Empty where the file cannot be told apart into tests.
    pub name: String,
    /// The id of its file's text.
    pub copy: String,
}

impl Test {
    pub fn is_version_of(&self, other: &Self) -> bool {
        (&self.file, &self.name) == (&other.file, &other.name)
    }
}

/// The last four fields are ids of copies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: DateTime<Utc>,
    pub kind: Kind,
    #[serde(flatten)]
    pub speaker: Speaker,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Test>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

impl Entry {
    pub fn new(kind: Kind, path: &str) -> Self {
        Self {
            version: VERSION,
            time: Utc::now(),
            kind,
            speaker: Speaker::default(),
            path: path.into(),
            tests: Vec::new(),
            reason: String::new(),
            cases: Vec::new(),
            before: None,
            after: None,
            snapshot: None,
            run: None,
        }
    }

    pub fn about(self, mut tests: Vec<String>) -> Self {
        tests.truncate(NAMED_TESTS);
        Self { tests, ..self }
    }

    pub fn under(self, mut cases: Vec<Test>) -> Self {
        cases.truncate(NAMED_TESTS);
        let own_name = |test: &Test| test.name.rsplit(" > ").next().unwrap_or_default().to_owned();
        Self { tests: cases.iter().map(own_name).collect(), cases, ..self }
    }

    pub fn because(self, reason: &str) -> Self {
        Self { reason: reason.into(), ..self }
    }
}

pub struct Journal {
    file: PathBuf,
    pub speaker: Speaker,
    /// Read once, so that a place in it stays the same for the whole event.
    recent: RefCell<Option<Rc<Vec<Entry>>>>,
}

impl Journal {
    pub fn new(git_dir: &Path, speaker: Speaker) -> Self {
        Self { file: git_dir.join("testfirst").join("journal.jsonl"), speaker, recent: RefCell::default() }
    }

    pub fn record(&self, entry: Entry) -> Result<()> {
        if self.speaker.session == SAMPLE_SESSION {
            return Ok(());
        }
        let entry = Entry { speaker: self.speaker.clone(), ..entry };
        self.append(&serde_json::to_string(&entry)?)
            .with_context(|| format!("cannot write to {}", self.file.display()))?;
        if let Some(recent) = &mut *self.recent.borrow_mut() {
            Rc::make_mut(recent).push(entry);
        }
        Ok(())
    }

    pub fn recent(&self) -> Result<Rc<Vec<Entry>>> {
        let mut recent = self.recent.borrow_mut();
        match &*recent {
            Some(entries) => Ok(Rc::clone(entries)),
            None => Ok(Rc::clone(recent.insert(Rc::new(self.last(RECENT_BYTES)?)))),
        }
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
        let journal = || Journal::new(git_dir.path(), Speaker::default());
        fs::create_dir(git_dir.path().join("testfirst")).unwrap();
        fs::write(journal().file, "{\"version\":1,\"ti").unwrap();
        let entry = Entry::new(Kind::Block, "a.py").because(&"long ".repeat(2000));
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| (0..20).for_each(|_| journal().record(entry.clone()).unwrap()));
            }
        });
        assert_eq!(journal().all().unwrap().len(), 160);
    }
}
