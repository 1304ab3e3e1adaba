//! Which of a project's other test files lead to a definition.

use std::cell::OnceCell;

use anyhow::Result;

use crate::audit::Definition;
use crate::code::{Bag, Classifier, FileName, Role, syntax, words};
use crate::history::{FileDiff, Id, Repo};
use crate::project::{Answer, Budget, Project, Reach};

/// At most this many test files are run for one definition, the nearest first.
const MOST_TESTS: usize = 25;
/// A test's calls are followed through this many files.
const FOLLOWED: Budget = Budget::files(300);

pub struct Reaching<'a> {
    repo: &'a Repo,
    classifier: &'a Classifier<'a>,
    project: Project<'a>,
    /// Each is followed only once a definition goes unnoticed.
    tests: Vec<(FileDiff, OnceCell<Reach>)>,
}

impl<'a> Reaching<'a> {
    pub fn at(
        repo: &'a Repo,
        classifier: &'a Classifier<'a>,
        commit: Id,
        left_out: &[String],
    ) -> Result<Self> {
        let (tree, mut project) =
            (repo.commit(commit)?.tree, Project::in_repository(classifier, repo.clone()));
        project.move_to(repo, tree)?;
        let may_hold_tests = |file: &FileDiff| {
            let place = classifier.place(&file.path, file.linguist);
            let is_inline =
                place.likely == Role::Source && place.language.is_some_and(|it| !it.inline_tests.is_empty());
            (place.likely == Role::Test || is_inline) && !left_out.contains(&file.path)
        };
        let tests = repo
            .files(tree)?
            .into_iter()
            .filter(may_hold_tests)
            .map(|file| (file, OnceCell::new()))
            .collect();
        Ok(Self { repo, classifier, project, tests })
    }

    /// Those that surely reach it come first. A call that is made by a string or an operator cannot be
    /// followed, so those that only reach its file are worth running too.
    pub fn tests_of(&self, definition: &Definition) -> Vec<String> {
        let name_of = |path: &str, is_test| FileName::new(path, self.classifier.language(path), is_test);
        let (source, name) = (name_of(&definition.path, false), words::name_key(definition.name.as_bytes()));
        let mut found = Vec::new();
        for (file, reach) in self.tests.iter().filter(|(file, _)| name_of(&file.path, true).can_test(&source))
        {
            let reach = reach.get_or_init(|| self.follow(file).unwrap_or_default());
            let is_sure = reach.to(&source, [name]) == Answer::Reaches;
            if is_sure || reach.opens(&source) {
                found.push((
                    f32::from(u8::from(is_sure)) * 10.0 + name_of(&file.path, true).nearness(&source),
                    &file.path,
                ));
            }
        }
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut paths: Vec<String> =
            found.into_iter().take(MOST_TESTS).map(|(_, path)| path.clone()).collect();
        paths.sort();
        paths
    }

    fn follow(&self, file: &FileDiff) -> Option<Reach> {
        let bytes = self.repo.blob(file.new?).ok()?.bytes()?;
        let text = crate::file::decode(&bytes);
        let is_test = self.classifier.place(&file.path, file.linguist).likely == Role::Test;
        let tests = if is_test {
            Vec::from_iter(Some(0..text.len()))
        } else {
            syntax::inline_tests(&file.path, &text)
        };
        let names: Vec<u32> = tests
            .into_iter()
            .flat_map(|test| words::names(text[test].as_bytes()))
            .map(words::name_key)
            .collect();
        (!names.is_empty()).then(|| self.project.reach(&file.path, &Bag::whole(names), FOLLOWED))
    }
}
