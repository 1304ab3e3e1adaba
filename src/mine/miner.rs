//! Reads the facts of one commit.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::merges::{MergeSides, OwnWork};
use super::renames::Deleted;
use super::touched::{Known, Touched, add_bulk_data, add_edits, add_unread};
use super::{CommitFacts, Ticket, Undone, message};
use crate::code::{Classifier, Draft, Elsewhere, Exemption, Intent, Landmarks, Place, Role, Shape, words};
use crate::file::file_name;
use crate::history::{Blob, Bytes, Commit, Compared, FileChange, FileDiff, Id, Linguist, Repo};
use crate::project::{self, Project};

/// Past this many, a commit's data files are a bulk update and are not read.
const MAX_DATA_FILES: usize = 12;
const MAX_DATA_BYTES: usize = 200_000;
/// Past this much text, a commit's edited files are read twice rather than held in memory.
const MAX_HELD_BYTES: usize = 32 << 20;
const MAX_FOLDERS_WITHOUT_IMPORTS: usize = 100;
const MAX_LANDMARKED_FILES: usize = 2000;

pub(super) struct Miner<'a> {
    pub repo: Repo,
    classifier: &'a Classifier<'a>,
    paths_only: bool,
    paths: RefCell<FxHashMap<String, Option<Known<'a>>>>,
    /// Commits are read newest first, so one edit's old version is mostly the next one's new.
    landmarks: RefCell<FxHashMap<(Arc<str>, Id), Landmarks>>,
    /// It is moved to a commit only when a question needs it there.
    project: RefCell<Project<'a>>,
}

impl<'a> Miner<'a> {
    pub fn new(repo: Repo, classifier: &'a Classifier<'a>, paths_only: bool) -> Self {
        let project = RefCell::new(Project::in_repository(classifier, repo.clone()));
        Self {
            repo,
            classifier,
            paths_only,
            paths: RefCell::default(),
            landmarks: RefCell::default(),
            project,
        }
    }

    pub fn mine(&self, commit: &Commit, parent_tree: Option<Id>) -> Result<CommitFacts> {
        if commit.is_merge() {
            return self.facts(commit, &[], self.own_work(commit)?);
        }
        let diffs = self.repo.compare(parent_tree, commit.tree)?.files;
        let mut facts = self.facts(commit, &diffs, self.touched(&diffs))?;
        if !self.paths_only && facts.has_substance() && message::claims_revert(&commit.message) {
            self.exempt_undone(commit, diffs, &mut facts)?;
        }
        Ok(facts)
    }

    fn exempt_undone(
        &self,
        commit: &Commit,
        mut diffs: Vec<FileDiff>,
        facts: &mut CommitFacts,
    ) -> Result<()> {
        let Some(&parent) = commit.parents.first() else { return Ok(()) };
        diffs.retain(|diff| self.known(diff).is_some());
        let changes: Vec<FileChange> = diffs.into_iter().map(FileChange::from).collect();
        let undone = Undone::of(&self.repo, self.classifier, parent, &commit.message, &changes)?;
        for source in facts.sources.iter_mut().filter(|source| source.is_open() && undone.has(&source.path)) {
            source.edit.shape = Shape::Exempt(Exemption::Revert);
            facts.reverts = undone.original(&source.path);
        }
        facts.tests.retain(|test| !undone.has(&test.path));
        Ok(())
    }

    fn sides(&self, merge: &Commit) -> Result<MergeSides> {
        MergeSides::of(&self.repo, merge, |diff| {
            self.known(diff).is_some_and(|known| !known.place.is_test_data)
        })
    }

    /// What a merge brings in is judged in the commits that wrote it.
    fn own_work(&self, merge: &Commit) -> Result<Vec<Touched<'a>>> {
        let touched = |OwnWork { file, before }| {
            let old = before.as_ref().and(file.old.or(file.new));
            Some(Touched { known: self.known(&file)?, old, new: file.new, joined: before })
        };
        Ok(self.sides(merge)?.own_work(&self.repo)?.into_iter().filter_map(touched).collect())
    }

    fn old_blob(&self, file: &Touched) -> Result<Option<Blob>> {
        match &file.joined {
            Some(text) => Ok(Some(Blob::Bytes(text.clone()))),
            None => file.old.map(|blob| self.repo.blob(blob)).transpose(),
        }
    }

    /// In a partial clone, fetches what mining these commits reads. Each comes with its parent's tree.
    pub fn fetch(&self, commits: &[(&Commit, Option<Id>)]) -> Result<()> {
        let trees = commits.iter().flat_map(|(commit, parent_tree)| [Some(commit.tree), *parent_tree]);
        self.repo.fetch_trees(trees.flatten())?;
        // Attributes come with the first batch. Where they claim back a vendored file, a second follows.
        let mut may_lack_more = !self.paths_only;
        while std::mem::take(&mut may_lack_more) {
            let mut blobs = Vec::new();
            for &(commit, parent_tree) in commits {
                if commit.is_merge() {
                    blobs.extend(self.sides(commit)?.blobs());
                    continue;
                }
                let Compared { files, absent_attributes } = self.repo.compare(parent_tree, commit.tree)?;
                may_lack_more |= !absent_attributes.is_empty();
                blobs.extend(absent_attributes);
                blobs.extend(self.touched(&files).iter().flat_map(|file| [file.old, file.new]).flatten());
            }
            self.repo.fetch_contents(blobs)?;
        }
        Ok(())
    }

    fn touched(&self, diffs: &[FileDiff]) -> Vec<Touched<'a>> {
        let mut files: Vec<_> = diffs
            .iter()
            .filter_map(|diff| {
                Some(Touched { known: self.known(diff)?, old: diff.old, new: diff.new, joined: None })
            })
            .collect();
        if files.iter().filter(|file| file.known.place.is_test_data).count() > MAX_DATA_FILES {
            let mut kept = 0..MAX_DATA_FILES;
            files.retain(|file| !file.known.place.is_test_data || kept.next().is_some());
        }
        files
    }

    fn known(&self, diff: &FileDiff) -> Option<Known<'a>> {
        let is_current = |known: &&Option<Known>| {
            known.as_ref().map_or(Linguist::default(), |known| known.linguist) == diff.linguist
        };
        if let Some(known) = self.paths.borrow().get(&diff.path).filter(is_current) {
            return known.clone();
        }
        let known = Known::of(self.classifier, &diff.path, diff.linguist);
        if known.is_some() || diff.linguist == Linguist::default() {
            self.paths.borrow_mut().insert(diff.path.clone(), known.clone());
        }
        known
    }

    fn facts(&self, commit: &Commit, diffs: &[FileDiff], mut files: Vec<Touched<'a>>) -> Result<CommitFacts> {
        self.settle_roles(commit, &mut files)?;
        if files.is_empty() {
            return Ok(CommitFacts::default());
        }
        let ticket = message::ticket(commit, self.classifier.settings);
        let paths = diffs.iter().map(|diff| diff.path.as_str());
        let intent = match self.paths_only {
            true => Intent::of_subject(commit.subject()),
            false => Intent::of(&commit.message)
                .with_files(paths.filter(|path| self.classifier.language(path).is_none())),
        };
        let mut facts = CommitFacts {
            touches_tests: files.iter().any(|file| file.known.place.likely.is_test_side()),
            intent: Intent { cites_ticket: matches!(ticket, Some(Ticket::Issue(_))), ..intent },
            subject_words: words::telling(commit.subject().as_bytes()).collect(),
            ticket,
            ..CommitFacts::default()
        };
        self.take_out_plain_moves(&mut files, &mut facts);
        if self.paths_only {
            files
                .iter()
                .filter(|file| file.new.is_some())
                .for_each(|file| add_unread(&mut facts, file, Shape::Behaviour));
        } else if files.iter().any(|file| file.new.is_some()) {
            self.read(&files, &mut facts)?;
        }
        facts.sources.sort_by(|one, other| one.path.cmp(&other.path));
        if !self.paths_only && facts.needs_reach() && self.can_follow_calls(commit, &facts)? {
            self.project.borrow_mut().move_to(&self.repo, commit.tree)?;
            facts.add_reach(&self.project.borrow());
        }
        Ok(facts)
    }

    /// Where a class needs no import, calls say little in a large project, and listing it costs much.
    fn can_follow_calls(&self, commit: &Commit, facts: &CommitFacts) -> Result<bool> {
        let mut languages = facts.tests.iter().filter_map(|test| self.classifier.language(&test.path));
        Ok(languages.any(|language| language.imports_files || language.tests_beside_source)
            || !self.repo.has_more_folders_than(commit.tree, MAX_FOLDERS_WITHOUT_IMPORTS)?)
    }

    /// Asks the project about the files whose paths leave in doubt whether they ship.
    fn settle_roles(&self, commit: &Commit, files: &mut Vec<Touched>) -> Result<()> {
        for Touched { known: Known { path, place, .. }, new, .. } in files.iter_mut() {
            if !self.paths_only && new.is_some() && project::is_in_doubt(path, place) {
                self.project.borrow_mut().move_to(&self.repo, commit.tree)?;
                *place = self.project.borrow().settle(path, *place);
            }
        }
        let is_kept = |place: &Place| place.likely != Role::Other || (place.is_story() && !self.paths_only);
        files.retain(|file| is_kept(&file.known.place));
        Ok(())
    }

    /// A file that moves unchanged need not be read. Without contents, one that keeps its name counts too.
    fn take_out_plain_moves(&self, files: &mut Vec<Touched>, facts: &mut CommitFacts) {
        let deleted = || files.iter().filter(|file| file.new.is_none());
        let blobs: FxHashSet<Id> = deleted().filter_map(|file| file.old).collect();
        let names: FxHashSet<String> =
            deleted().filter(|_| self.paths_only).map(|file| file_name(&file.known.path).into()).collect();
        let has_moved = |file: &mut Touched| {
            file.old.is_none()
                && (file.new.is_some_and(|blob| blobs.contains(&blob))
                    || names.contains(file_name(&file.known.path)))
        };
        let mut moved = FxHashSet::default();
        for file in files.extract_if(.., has_moved) {
            moved.extend(file.new);
            if file.known.place.likely == Role::Source {
                add_unread(facts, &file, Shape::Exempt(Exemption::Moved));
            }
        }
        files.retain(|file| file.new.is_some() || file.old.is_some_and(|blob| !moved.contains(&blob)));
    }

    fn read(&self, files: &[Touched<'a>], facts: &mut CommitFacts) -> Result<()> {
        let (mut deleted, mut elsewhere) = (Deleted::default(), Elsewhere::default());
        for file in files.iter().filter(|file| file.new.is_none()) {
            if let Some(text) = file.old.map(|blob| self.repo.blob(blob)).transpose()?.and_then(Blob::shared)
            {
                deleted.add(&file.known.path, text);
            }
        }
        // Files with a past come first, since what they lose explains what the others gain. Brand-new
        // files are then judged one at a time, so that importing a whole project needs little memory.
        let (mut edited, mut one_by_one, mut held_bytes) = (Vec::new(), Vec::new(), 0);
        for file in files.iter().filter(|file| file.new.is_some()) {
            if file.old.is_none() && deleted.is_empty() {
                one_by_one.push(file);
                continue;
            }
            let Some((role, new)) = self.contents(file, facts)? else { continue };
            let old = match self.old_blob(file)? {
                Some(Blob::Bytes(old)) => Some(old),
                Some(Blob::TooLarge) => continue,
                Some(Blob::Missing) => {
                    add_unread(facts, file, Shape::Unknown);
                    continue;
                }
                None => deleted.take_original(&file.known.path, &new),
            };
            let Some(old) = old else {
                one_by_one.push(file);
                continue;
            };
            held_bytes += old.len() + new.len();
            let draft = self.draft_of_edit(file, role, old, new);
            elsewhere.note(&draft);
            if held_bytes > MAX_HELD_BYTES && file.old.is_some() {
                one_by_one.push(file);
            } else {
                edited.push((file, role, draft));
            }
        }
        let roles: FxHashMap<&str, Role> = files
            .iter()
            .filter(|file| file.new.is_none())
            .map(|file| (&*file.known.path, file.known.place.likely))
            .collect();
        deleted
            .remaining()
            .for_each(|(path, old)| elsewhere.note(&self.draft(path, roles[path], old, Bytes::default())));
        for (file, role, draft) in edited {
            add_edits(facts, file, role, &draft, &elsewhere);
        }
        for file in one_by_one {
            if let Some((role, new)) = self.contents(file, facts)? {
                let old = self.old_blob(file)?.and_then(Blob::shared);
                let draft = self.draft(&file.known.path, role, old.unwrap_or_default(), new);
                add_edits(facts, file, role, &draft, &elsewhere);
            }
        }
        Ok(())
    }

    /// The new contents and the role that they give, unless the file turns out not to be ours.
    fn contents(&self, file: &Touched, facts: &mut CommitFacts) -> Result<Option<(Role, Bytes)>> {
        let place = &file.known.place;
        let text = match file.new.map(|blob| self.repo.blob(blob)).transpose()? {
            Some(Blob::Bytes(text)) => text,
            Some(Blob::Missing) if !place.is_test_data => {
                add_unread(facts, file, Shape::Unknown);
                return Ok(None);
            }
            _ => return Ok(None),
        };
        let is_bulk_data =
            place.is_test_data && (text.len() > MAX_DATA_BYTES || text[..text.len().min(8000)].contains(&0));
        if is_bulk_data {
            add_bulk_data(facts, file);
            return Ok(None);
        }
        let role = place.role(&text);
        Ok((role == Role::Source || role.is_test_side()).then_some((role, text)))
    }

    fn draft_of_edit(&self, file: &Touched, role: Role, old: Bytes, new: Bytes) -> Draft<'a> {
        let (path, mut known) = (&file.known.path, self.landmarks.borrow_mut());
        let mut landmarks = file.new.and_then(|blob| known.remove(&(path.clone(), blob))).unwrap_or_default();
        let draft = Draft::with_landmarks(
            self.classifier.dialect(path),
            old,
            new,
            role.is_test_side(),
            &mut landmarks,
        );
        // Those of a branch's oldest version are never asked for.
        if known.len() >= MAX_LANDMARKED_FILES {
            known.clear();
        }
        let is_reusable = !landmarks.is_empty() && file.joined.is_none();
        known.extend(file.old.filter(|_| is_reusable).map(|blob| ((path.clone(), blob), landmarks)));
        draft
    }

    fn draft(&self, path: &str, role: Role, old: Bytes, new: Bytes) -> Draft<'a> {
        Draft::new(self.classifier.dialect(path), old, new, role.is_test_side())
    }
}
