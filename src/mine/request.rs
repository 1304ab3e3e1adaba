//! The commits that a gate is asked about, read so that they cannot hide their own files.

use anyhow::{Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::{self, Mark};
use super::{branches, merges, message};
use crate::code::{Classifier, Role};
use crate::config::Settings;
use crate::file::file_name;
use crate::history::{Commit, FileDiff, Id, Repo, Revisions};

pub struct Request {
    /// Parents first.
    pub commits: Vec<Commit>,
    /// The files that it calls generated or vendored, and that its base does not.
    pub marks: Vec<Mark>,
    /// The newest commit that its base and its tip share.
    fork: Option<Id>,
    /// For each path, the commits that change it, parents first.
    editors: FxHashMap<String, Vec<Id>>,
    /// The first commit that changes production code.
    opener: Option<Id>,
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
        let base = repo.commit(repo.base_of(revisions)?)?;
        let (fork, base) = (repo.merge_base(base.id, revisions.tip), base.tree);
        let (makers, mut versions): (Vec<Id>, Vec<FileDiff>) =
            versions(repo, &commits, paths_only)?.into_iter().unzip();
        // New attributes also reach files that no commit touches, such as a list of requirements.
        let is_new = |file: &FileDiff| file_name(&file.path) == ".gitattributes";
        if versions.iter().any(is_new) {
            versions.extend(repo.files(repo.commit(revisions.tip)?.tree)?);
        }
        let of_base = repo.attributes(base, versions.iter().map(|file| file.path.as_str()))?;
        let differing = versions.iter().filter(|file| file.linguist != of_base[file.path.as_str()]);
        let mut overruled: FxHashMap<_, _> =
            differing.map(|file| (file.path.clone(), of_base[file.path.as_str()])).collect();
        let classifier = Classifier::new(settings);
        let marks = marks::find(repo, &classifier, base, &versions[..makers.len()], &of_base, paths_only)?;
        for mark in marks.iter().filter(|mark| mark.standing == marks::MarkStanding::IgnoredHeader) {
            overruled.entry(mark.path.clone()).or_insert(of_base[mark.path.as_str()]).ignores_marks = true;
        }
        repo.overrule(overruled);
        let (mut editors, mut opener) = (FxHashMap::<String, Vec<Id>>::default(), None);
        for (&commit, file) in makers.iter().zip(&versions) {
            editors.entry(file.path.clone()).or_default().push(commit);
            let is_source =
                || classifier.place(&file.path, of_base[file.path.as_str()]).likely == Role::Source;
            opener = opener.or_else(|| is_source().then_some(commit));
        }
        Ok(Self { commits, marks, fork, editors, opener })
    }

    /// The commits that change `path`, parents first.
    pub fn editors(&self, path: &str) -> &[Id] {
        self.editors.get(path).map_or(&[], Vec::as_slice)
    }

    /// The commit that squashing the request would make, under the tip's id. None for an empty range.
    /// Its message holds all of theirs, and its subject is that of the first to change production code.
    pub fn squashed(&self) -> Option<Commit> {
        let tip = self.commits.last()?;
        let opener =
            self.commits.iter().find(|commit| Some(commit.id) == self.opener).unwrap_or(&self.commits[0]);
        let others = self.commits.iter().filter(|commit| commit.id != opener.id);
        let messages: Vec<&str> =
            [opener].into_iter().chain(others).map(|commit| commit.message.trim()).collect();
        Some(Commit {
            id: tip.id,
            tree: tip.tree,
            parents: self.fork.into_iter().collect(),
            committed: tip.committed,
            message: messages.join("\n\n"),
            ..opener.clone()
        })
    }

    /// Whether it is a stretch of a main line on which several pieces of work have landed, and no one request.
    pub fn holds_several_landings(&self) -> bool {
        let mut next = self.commits.last().map(|tip| tip.id);
        let is_first_parent = |commit: &&Commit| {
            let is_next = next == Some(commit.id);
            next = if is_next { commit.parents.first().copied() } else { next };
            is_next
        };
        let line: Vec<&Commit> = self.commits.iter().rev().filter(is_first_parent).collect();
        let numbers: FxHashSet<u64> =
            line.iter().filter_map(|commit| message::pull_request(commit)).collect();
        // A branch that has merged its base in does not start at the fork.
        next == self.fork
            && line.len() > 1
            && (numbers.len() > 1 || line.iter().any(|commit| branches::lands_a_branch(commit)))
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

/// Every version of a file that the commits bring, with its commit. A partial clone fetches them in one batch.
fn versions(repo: &Repo, commits: &[Commit], paths_only: bool) -> Result<Vec<(Id, FileDiff)>> {
    let trees = commits.iter().map(|commit| Ok((repo.parent_tree(commit)?, commit.tree)));
    let trees = trees.collect::<Result<Vec<_>>>()?;
    repo.fetch_trees(trees.iter().flat_map(|&(old, new)| old.into_iter().chain([new])))?;
    let list = || {
        let (mut versions, mut absent_attributes) = (Vec::new(), Vec::new());
        for (commit, &(old, new)) in commits.iter().zip(&trees) {
            let compared =
                if commit.is_merge() { merges::reworked(repo, commit)? } else { repo.compare(old, new)? };
            versions.extend(compared.files.into_iter().map(|file| (commit.id, file)));
            absent_attributes.extend(compared.absent_attributes);
        }
        anyhow::Ok((versions, absent_attributes))
    };
    let (versions, absent_attributes) = list()?;
    if paths_only {
        return Ok(versions);
    }
    let contents = versions.iter().flat_map(|(_, file)| [file.old, file.new]).flatten();
    repo.fetch_contents(contents.chain(absent_attributes.iter().copied()))?;
    Ok(if absent_attributes.is_empty() { versions } else { list()?.0 })
}
