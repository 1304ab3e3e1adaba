//! Whether a bug fix changed a feature's lines soon after it landed.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use anyhow::Result;
use chrono::TimeDelta;
use rayon::prelude::*;

use super::{Audit, Feature, LaterFix, Rework, Verdict, Window};
use crate::history::{FileEdit, Id, Repo};

const FOLLOWED_FOR: TimeDelta = TimeDelta::days(30);

impl Audit {
    /// The 30 days after the window, if the history goes on.
    pub fn aftermath(&self) -> Option<Window> {
        let end = self.window.end.filter(|end| *end <= self.newest)?;
        Some(Window::between(Some(end), Some(end + FOLLOWED_FOR), self.window.timezone))
    }

    /// Sets each feature's `rework`. `later` are the features of the aftermath.
    pub fn trace_rework(&mut self, later: &[Feature], repo: &Repo) -> Result<()> {
        let features: Vec<&Feature> = self.findings.features.iter().chain(later).collect();
        let is_told = |feature: &Feature| feature.verdict < Verdict::Unknown;
        let mut by_path: BTreeMap<&str, Vec<(usize, Id)>> = BTreeMap::new();
        for (at, feature) in features.iter().enumerate().filter(|(_, feature)| is_told(feature)) {
            for change in feature.changes.iter().filter(|change| change.verdict < Verdict::Unknown) {
                by_path.entry(&change.path).or_default().push((at, change.commit));
            }
        }
        let shared = Mutex::new(repo.clone());
        let pairs: Vec<Vec<(usize, usize)>> = by_path
            .par_iter()
            .map_init(
                || shared.lock().expect("no holder panics").clone(),
                |repo, (path, changes)| fixes_in(repo, path, changes, &features),
            )
            .collect::<Result<_>>()?;
        let mut fixes: Vec<Option<LaterFix>> = vec![None; features.len()];
        let mut pairs = pairs.concat();
        pairs.sort_unstable();
        for (fixed, by) in pairs {
            let Feature { id, title, source_commit, landed, .. } = features[by];
            fixes[fixed].get_or_insert_with(|| LaterFix {
                id: id.clone(),
                title: title.clone(),
                commit: *source_commit,
                landed: *landed,
            });
        }
        for (feature, fix) in
            self.findings.features.iter_mut().zip(fixes).filter(|(feature, _)| is_told(feature))
        {
            feature.rework = Some(Rework { fix, is_complete: feature.landed + FOLLOWED_FOR <= self.newest });
        }
        Ok(())
    }
}

/// Pairs of a feature and a fix of it. `changes` are those of one file, oldest first, each with its feature's place.
/// Only changes that a fix follows are read, and only 30 days of them are held.
fn fixes_in(
    repo: &Repo,
    path: &str,
    changes: &[(usize, Id)],
    features: &[&Feature],
) -> Result<Vec<(usize, usize)>> {
    let mut recent: VecDeque<(usize, Id, Option<FileEdit>)> = VecDeque::new();
    let mut pairs = Vec::new();
    for &(at, commit) in changes {
        let own = features[at];
        recent.retain(|(earlier, ..)| own.landed - features[*earlier].landed <= FOLLOWED_FOR);
        let mut edit = None;
        if own.is_fix && recent.iter().any(|(earlier, ..)| *earlier != at) {
            let fix = edit.insert(repo.file_edit(commit, path)?);
            let mut fixed = Vec::new();
            for (earlier, commit, edit) in recent.iter_mut().filter(|(earlier, ..)| *earlier != at) {
                let edit = match edit {
                    Some(edit) => edit,
                    None => edit.insert(repo.file_edit(*commit, path)?),
                };
                fixed.extend(fix.changes_lines_of(edit).then_some(*earlier));
            }
            recent.retain(|(earlier, ..)| !fixed.contains(earlier));
            pairs.extend(fixed.into_iter().map(|earlier| (earlier, at)));
        }
        recent.push_back((at, commit, edit));
    }
    Ok(pairs)
}
