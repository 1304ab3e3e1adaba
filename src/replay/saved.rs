//! Moves stored replays between clones, as a file with one line of JSON for each.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

use super::store::{Key, Record, Store};
use crate::file;
use crate::history::{Id, Repo};

const MAX_BYTES: u64 = 1 << 30;

/// The newest record for each commit and way of running it.
#[derive(Default)]
struct Newest(BTreeMap<(Id, Key), Record>);

impl Newest {
    fn stored(repo: &Repo) -> Self {
        let mut all = Self::default();
        Store::of(repo).list().filter_map(|file| file.read()).for_each(|record| _ = all.add(record));
        all
    }

    /// Whether it is news.
    fn add(&mut self, record: Record) -> bool {
        let place = (record.replay.commit, record.key);
        let is_news = self.0.get(&place).is_none_or(|known| known.replayed_at < record.replayed_at);
        self.0.extend(is_news.then_some((place, record)));
        is_news
    }
}

/// Adds this clone's replays to those in `path`. Returns how many it then holds.
pub fn save(repo: &Repo, path: &Path) -> Result<usize> {
    let mut all = Newest::default();
    let saved = if path.is_file() { read(path)? } else { Vec::new() };
    saved.into_iter().chain(Newest::stored(repo).0.into_values()).for_each(|record| _ = all.add(record));
    let mut records: Vec<Record> = all.0.into_values().collect();
    records.sort_by_key(|record| record.replayed_at);
    let mut text = String::new();
    for record in &mut records {
        // The first release stored the user's own command, with any secret in it.
        record.replay.command.clear();
        // One test of a kind settles as much as the thousand that parameters can make of it.
        let mut seen = FxHashSet::default();
        record
            .replay
            .judgement
            .tests
            .retain(|it| seen.insert((it.outcome.name(), it.path.clone(), it.commit, it.added)));
        text += &(serde_json::to_string(record)? + "\n");
    }
    file::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(records.len())
}

/// Adds the replays in these files to this clone's. Returns how many were news.
pub fn load(repo: &Repo, paths: &[impl AsRef<Path>]) -> Result<usize> {
    let mut records = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        ensure!(
            !is_committed(repo, path)?,
            "{} is committed to the branch that is checked out, which must not supply its own proof; load a file that your CI kept",
            path.display()
        );
        records.extend(read(path)?);
    }
    let (store, mut known, mut news) = (Store::of(repo), Newest::stored(repo), 0);
    for record in records.iter().filter(|record| known.add((*record).clone())) {
        store.put(record)?;
        news += 1;
    }
    Ok(news)
}

/// Whether `HEAD` holds the file, or a link or submodule that leads to it.
fn is_committed(repo: &Repo, path: &Path) -> Result<bool> {
    let Some((root, head)) = repo.workdir().zip(repo.head()?) else { return Ok(false) };
    let (root, committed) = (dunce::canonicalize(root)?, repo.snapshot(repo.commit(head)?.tree)?);
    let committed: FxHashSet<_> = committed.into_keys().map(|name| root.join(name)).collect();
    let typed = std::path::absolute(path)?;
    let real = |place: &Path| Some(dunce::canonicalize(place.parent()?).ok()?.join(place.file_name()?));
    Ok(typed
        .ancestors()
        .filter_map(real)
        .chain(dunce::canonicalize(path))
        .any(|place| committed.contains(&place)))
}

fn read(path: &Path) -> Result<Vec<Record>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let size = fs::metadata(path).with_context(cannot_read)?.len();
    ensure!(
        size <= MAX_BYTES,
        "{} is over 1 GiB; save each year's proofs in a file of its own",
        path.display()
    );
    let text = file::read_text(path).with_context(cannot_read)?;
    let record = |(number, line)| {
        let remedy = "name a file that `testfirst proofs save` wrote";
        serde_json::from_str(line)
            .with_context(|| format!("line {number} of {} is not a saved proof; {remedy}", path.display()))
    };
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(record).collect()
}
