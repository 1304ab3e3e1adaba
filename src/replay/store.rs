//! Stored replays: a file for each commit and way of running it, under the git directory.

use std::fs::{self, DirEntry};
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Outcome, Replay};
use crate::audit::CommitRow;
use crate::file;
use crate::history::{Id, Repo};

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    replay: Replay,
}

pub struct Store(PathBuf);

impl Store {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.state_dir().join("replays"))
    }

    pub fn get(&self, commit: Id, key: u64) -> Option<Replay> {
        read(self.file(commit, key))
    }

    /// An inconclusive replay is worth trying again, so it is not kept.
    pub fn put(&self, replay: &Replay, key: u64) -> Result<()> {
        if replay.judgement.outcome != Outcome::Inconclusive {
            let stored = Stored { version: VERSION, replay: replay.clone() };
            file::write(self.file(replay.commit, key), serde_json::to_vec(&stored)?)?;
        }
        Ok(())
    }

    /// The newest outcome for each of these commits or their squashes, whichever command gave it.
    pub fn outcomes(&self, commits: &[CommitRow]) -> FxHashMap<Id, Outcome> {
        let Ok(folder) = fs::read_dir(&self.0) else { return FxHashMap::default() };
        let wanted: FxHashSet<Id> =
            commits.iter().flat_map(|row| [Some(row.commit), row.landed_with]).flatten().collect();
        let commit_of = |file: &DirEntry| file.file_name().to_str()?.split('-').next()?.parse::<Id>().ok();
        let mut files: Vec<_> =
            folder.flatten().filter(|file| commit_of(file).is_some_and(|it| wanted.contains(&it))).collect();
        files
            .sort_by_cached_key(|file| (file.metadata().and_then(|it| it.modified()).ok(), file.file_name()));
        files
            .iter()
            .filter_map(|file| read(file.path()))
            .map(|it| (it.commit, it.judgement.outcome))
            .collect()
    }

    fn file(&self, commit: Id, key: u64) -> PathBuf {
        self.0.join(format!("{commit}-{key:016x}.json"))
    }
}

/// A damaged file is the same as none: the commit is replayed again.
fn read(file: PathBuf) -> Option<Replay> {
    serde_json::from_slice::<Stored>(&fs::read(file).ok()?).ok().map(|stored| stored.replay)
}
