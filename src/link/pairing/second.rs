//! Whether a test file is about a second source as well.

use super::candidate::Candidate;
use super::likeness::times;
use super::project::PairingIndex;
use crate::code::words;
use crate::file::file_name;
use crate::mine::ListedFile;
use crate::model::{SecondSubject, Signal};

/// `chance` is that of `other` being the only subject.
pub(super) fn joins(
    project: &PairingIndex,
    test: &ListedFile,
    [first, other]: [&Candidate; 2],
    chance: f32,
) -> bool {
    let (signs, name) = (&other.signs, &other.file.name);
    let in_titles =
        |word: u32| (times(&test.summary.title_words, word) / test.summary.cases.max(1) as f32).min(1.0);
    let has_own_test = project.has_another_test(other.file, test);
    let odds = SecondSubject::Chance.times(chance.ln())
        + SecondSubject::RunnerUp.weight()
        + SecondSubject::RareNames.times(signs.rare_names_sum.ln_1p())
        + SecondSubject::Together.times(signs.together)
        + SecondSubject::Headings.times(signs.headings)
        + SecondSubject::Imported.times(signs.imported)
        + SecondSubject::InTitles.weight() * name.words.iter().map(in_titles).sum::<f32>()
            / name.words.len().max(1) as f32
        + SecondSubject::ReliedOn.weight() * reliance(project, first.file, other.file)
        + SecondSubject::OtherHalf.when(are_halves(first.file, other.file))
        + SecondSubject::NamedAfterItsFolder.when(test.name.words.covers(&name.parent_words))
        + SecondSubject::HasOwnTest.when(has_own_test)
        + SecondSubject::BesideANamesake.when(has_own_test && first.is_near_namesake())
        + SecondSubject::FirstIsLarge.weight() * (first.file.summary.branches as f32).ln_1p();
    odds > 0.0 && other.file.summary.logic_lines != Some(0)
}

/// From 0 to 1: how much `user` uses what only `used` defines.
fn reliance(project: &PairingIndex, user: &ListedFile, used: &ListedFile) -> f32 {
    let weight = |name: u32| {
        let (definers, users) = (project.definitions.sources(name).len(), project.names.sources(name).len());
        words::distinctiveness(name) / definers as f32 / (users as f32).sqrt()
    };
    used.summary.used_by(&user.summary).map(weight).sum::<f32>().min(1.0)
}

/// A header and its implementation are one subject, where both hold logic.
fn are_halves(one: &ListedFile, other: &ListedFile) -> bool {
    let lines = |file: &ListedFile| file.summary.logic_lines.unwrap_or(1);
    one.name.subject == other.name.subject
        && file_name(&one.path) != file_name(&other.path)
        && lines(other) * 3 > lines(one)
}
