//! Stored replays: a file for each commit and way of running it, under the git directory.
//!
//! A replay of one commit is filed under its patch too, so that a squash or a rebase finds it.

use std::fmt;
use std::fs;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::outcome::{Outcome, Replay};
use crate::file;
use crate::history::{Id, Repo};

const VERSION: u32 = 1;

/// A replay, and what it is filed under. The first release stored only `version` and the replay.
#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    version: u32,
    /// Stands for the commits, the command, the settings and the release.
    #[serde(default)]
    pub key: Key,
    #[serde(default)]
    pub replayed_at: DateTime<Utc>,
    #[serde(default)]
    pub patch: Option<PatchName>,
    /// The patch of each of the replay's `test_commits`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test_patches: Vec<PatchName>,
    /// It is about a request's net change, and not about the commit at its tip.
    #[serde(default)]
    pub is_request: bool,
    /// It tried tests that might have belonged, and none did. It is kept only to spare a second try.
    #[serde(default)]
    pub is_void: bool,
    #[serde(flatten)]
    pub replay: Replay,
}

#[derive(Clone, Copy, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Key(pub u64);

impl TryFrom<String> for Key {
    type Error = std::num::ParseIntError;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        format!("{:016x}", key.0)
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct PatchName {
    /// No squash of it can be much older than this.
    pub committed: i64,
    pub paths: u64,
    pub lines: u128,
}

impl fmt::Display for PatchName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "patch.{}.{:016x}.{:032x}", self.committed.max(0), self.paths, self.lines)
    }
}

impl FromStr for PatchName {
    type Err = anyhow::Error;
    fn from_str(text: &str) -> Result<Self> {
        let ["patch", committed, paths, lines] = text.split('.').collect::<Vec<_>>()[..] else {
            bail!("not a patch's name")
        };
        Ok(Self {
            committed: committed.parse()?,
            paths: u64::from_str_radix(paths, 16)?,
            lines: u128::from_str_radix(lines, 16)?,
        })
    }
}

impl TryFrom<String> for PatchName {
    type Error = anyhow::Error;
    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<PatchName> for String {
    fn from(name: PatchName) -> Self {
        name.to_string()
    }
}

impl Record {
    pub fn new(replay: Replay, key: Key) -> Self {
        Self {
            version: VERSION,
            key,
            replayed_at: Utc::now(),
            patch: None,
            test_patches: Vec::new(),
            is_request: false,
            is_void: false,
            replay,
        }
    }
}

pub struct Store(PathBuf);

/// A file of the store, not yet read.
pub struct Filed {
    /// A commit's id, or a patch's name.
    pub under: String,
    path: PathBuf,
    key: Key,
}

impl Store {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.state_dir().join("replays"))
    }

    pub fn get(&self, under: impl fmt::Display, key: Key) -> Option<Record> {
        Filed { under: under.to_string(), path: self.path(under, key), key }.read()
    }

    /// An inconclusive replay is worth trying again, so it is not kept.
    pub fn put(&self, record: &Record) -> Result<()> {
        if record.replay.judgement.outcome == Outcome::Inconclusive {
            return Ok(());
        }
        let commit: Option<Id> = (!record.is_request).then_some(record.replay.commit);
        for under in commit.map(|it| it.to_string()).into_iter().chain(record.patch.map(String::from)) {
            let path = self.path(under, record.key);
            file::write(&path, serde_json::to_vec(record)?)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    pub fn list(&self) -> impl Iterator<Item = Filed> + use<> {
        fs::read_dir(&self.0).into_iter().flatten().flatten().filter_map(|entry| {
            let name = entry.file_name();
            let (under, key) = name.to_str()?.strip_suffix(".json")?.split_once('-')?;
            Some(Filed { under: under.into(), path: entry.path(), key: key.to_owned().try_into().ok()? })
        })
    }

    fn path(&self, under: impl fmt::Display, key: Key) -> PathBuf {
        self.0.join(format!("{under}-{}.json", String::from(key)))
    }
}

impl Filed {
    /// A damaged file is the same as none: the commit is replayed again.
    pub fn read(&self) -> Option<Record> {
        let mut record: Record = serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        if record.replayed_at == DateTime::<Utc>::from(UNIX_EPOCH) {
            (record.key, record.replayed_at) = (self.key, self.path.metadata().ok()?.modified().ok()?.into());
        }
        Some(record)
    }
}
