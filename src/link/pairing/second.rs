//! Whether a test file is about a second source as well.

use super::likeness::times;
use super::project::Project;
use super::ranking::Candidate;
use crate::code::{when, words};
use crate::mine::ListedFile;

/// `chance` is that of `other` being the only subject. The weights are log-odds.
pub(super) fn joins(
    project: &Project,
    test: &ListedFile,
    [first, other]: [&Candidate; 2],
    chance: f32,
) -> bool {
    let (signs, name) = (&other.signs, &other.file.name);
    let in_titles =
        |word: u32| (times(&test.summary.title_words, word) / test.summary.cases.max(1) as f32).min(1.0);
    let odds = 0.85 * chance.ln()
        + 0.55
        + 0.6 * signs.rare_names_sum.ln_1p()
        + 1.7 * signs.together
        + 1.55 * signs.headings
        + 0.6 * signs.imported
        + 0.95 * name.words.iter().map(in_titles).sum::<f32>() / name.words.len().max(1) as f32
        + 0.5 * reliance(project, first.file, other.file)
        + when(are_halves(first.file, other.file), 1.0)
        + when(test.name.words.covers(&name.parent_words), 0.35)
        - when(project.has_another_test(other.file, test), if first.is_near_namesake() { 1.1 } else { 0.25 })
        - 0.15 * (first.file.summary.branches as f32).ln_1p();
    odds > 0.0 && other.file.summary.logic_lines != Some(0)
}

/// From 0 to 1: how much `user` uses what only `used` defines.
fn reliance(project: &Project, user: &ListedFile, used: &ListedFile) -> f32 {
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
        && one.path.rsplit('/').next() != other.path.rsplit('/').next()
        && lines(other) * 3 > lines(one)
}
