//! Every file of one commit, with its role and a summary of its code.

use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use super::{ListedFile, edits};
use crate::code::{Classifier, FileName, FileSummary, Place, Role};
use crate::history::{Blob, FileDiff, Id, Repo};
use crate::project::Project;

pub fn listing(
    repo: &Repo,
    classifier: &Classifier,
    commit: Id,
    paths_only: bool,
) -> Result<Vec<ListedFile>> {
    let tree = repo.commit(commit)?.tree;
    let files = if paths_only { repo.compare(None, tree)?.files } else { repo.files(tree)? };
    let is_read = |file: &FileDiff| {
        let place = classifier.place(&file.path, file.linguist);
        !paths_only && (place.needs_contents() || matches!(place.likely, Role::Source | Role::Test))
    };
    repo.fetch_contents(files.iter().filter(|file| is_read(file)).filter_map(|file| file.new))?;
    let mut project = Project::in_repository(classifier, repo.clone());
    files.iter().for_each(|file| project.insert(&file.path, file.new.filter(|_| !paths_only), file.linguist));
    let settled =
        |file: FileDiff| (project.settle(&file.path, classifier.place(&file.path, file.linguist)), file);
    let files: Vec<(Place, FileDiff)> = files.into_iter().map(settled).collect();
    let list = |repo: &mut Repo, (place, file): (Place, FileDiff)| {
        let (role, text) =
            match file.new.filter(|_| is_read(&file)).map(|blob| repo.blob(blob)).transpose()? {
                Some(Blob::Bytes(text)) => (place.role(&text), Some(text)),
                Some(Blob::TooLarge) => (Role::Generated, None),
                Some(Blob::Missing) | None => (place.likely, None),
            };
        let code = text.filter(|_| matches!(role, Role::Source | Role::Test));
        let summary =
            code.map(|text| FileSummary::of(classifier.dialect(&file.path), &text)).unwrap_or_default();
        Ok(ListedFile {
            name: FileName::new(&file.path, place.language, role.is_test_side()),
            path: file.path,
            role,
            summary,
            edits: Vec::new(),
        })
    };
    let shared = Mutex::new(repo.clone());
    let mut files: Vec<ListedFile> = files
        .into_par_iter()
        .with_min_len(64)
        .map_init(|| shared.lock().expect("no holder panics").clone(), list)
        .collect::<Result<_>>()?;
    edits::add(&mut files, repo, classifier, commit)?;
    Ok(files)
}
