//! The commits that a gate is asked about, read so that they cannot hide their own files.

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::marks::{self, Mark};
use super::merges::Sides;
use crate::code::Classifier;
use crate::config::Settings;
use crate::history::{Commit, Compared, FileDiff, Repo, Revisions};

pub struct Request {
    /// Parents first.
    pub commits: Vec<Commit>,
    /// The files that it calls generated or vendored, and that its base does not.
    pub marks: Vec<Mark>,
}

impl Request {
    /// Reads a range, or one commit. Afterwards `repo` gives its files the attributes of its base.
    pub fn read(
        repo: &mut Repo,
        settings: &Settings,
        revisions: Revisions,
        paths_only: bool,
    ) -> Result<Self> {
        let commits = commits(repo, revisions)?;
        let base = repo.commit(repo.base_of(revisions)?)?.tree;
        let mut versions = versions(repo, &commits, paths_only)?;
        // New attributes also reach files that no commit touches, such as a list of requirements.
        let is_new = |file: &FileDiff| file.path.rsplit('/').next() == Some(".gitattributes");
        let touched = versions.len();
        if versions.iter().any(is_new) {
            versions.extend(repo.files(repo.commit(revisions.tip)?.tree)?);
        }
        let of_base = repo.attributes(base, versions.iter().map(|file| file.path.as_str()))?;
        let differing = versions.iter().filter(|file| file.linguist != of_base[file.path.as_str()]);
        let mut overruled: FxHashMap<_, _> =
            differing.map(|file| (file.path.clone(), of_base[file.path.as_str()])).collect();
        let classifier = Classifier::new(settings);
        let marks = marks::find(repo, &classifier, base, &versions[..touched], &of_base, paths_only)?;
        for mark in marks.iter().filter(|mark| mark.standing == marks::Standing::IgnoredHeader) {
            overruled.entry(mark.path.clone()).or_insert(of_base[mark.path.as_str()]).ignores_marks = true;
        }
        repo.overrule(overruled);
        Ok(Self { commits, marks })
    }
}

fn commits(repo: &Repo, Revisions { base, tip }: Revisions) -> Result<Vec<Commit>> {
    let commits = if base.is_some() { repo.range(base, tip)? } else { vec![repo.commit(tip)?] };
    if let Some(cut) = commits.iter().find(|commit| commit.cut_off) {
        bail!(
            "this shallow clone lacks the parent of {}; run `git fetch --unshallow` (in CI, fetch with depth 0)",
            cut.id.short()
        );
    }
    ensure!(
        !commits.is_empty() || base == Some(tip),
        "the range is backwards, or has landed already: its base has every commit of its tip; \
         name the older commit first, as in main..topic"
    );
    Ok(commits)
}

/// Every version of a file that the commits bring. A partial clone fetches them in one batch.
fn versions(repo: &Repo, commits: &[Commit], paths_only: bool) -> Result<Vec<FileDiff>> {
    let trees = commits.iter().map(|commit| Ok((repo.parent_tree(commit)?, commit.tree)));
    let trees = trees.collect::<Result<Vec<_>>>()?;
    repo.fetch_trees(trees.iter().flat_map(|&(old, new)| old.into_iter().chain([new])))?;
    let list = || {
        let mut all = Compared::default();
        for (commit, &(old, new)) in commits.iter().zip(&trees) {
            if commit.is_merge() {
                all.files.extend(Sides::of(repo, commit, |_| true)?.reworked().map(|sides| sides[0].clone()));
            } else {
                let Compared { files, absent_attributes } = repo.compare(old, new)?;
                all.files.extend(files);
                all.absent_attributes.extend(absent_attributes);
            }
        }
        anyhow::Ok(all)
    };
    let Compared { files, absent_attributes } = list()?;
    if paths_only {
        return Ok(files);
    }
    let contents = files.iter().flat_map(|file| [file.old, file.new]).flatten();
    repo.fetch_contents(contents.chain(absent_attributes.iter().copied()))?;
    Ok(if absent_attributes.is_empty() { files } else { list()?.files })
}
