//! Finds the sources that a test file could be about, and measures the signs for each.

use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::doubts;
use super::likeness::Likeness;
use super::project::PairingIndex;
use super::signs::Signs;

use crate::code::words;
use crate::mine::ListedFile;

/// Only this many of the best by the cheap signs are read word by word.
const SHORTLIST: usize = 30;

/// Best first.
pub(super) fn ranked<'a>(project: &PairingIndex<'a>, test: &ListedFile) -> Vec<Candidate<'a>> {
    let (mut candidates, likeness) = (gather(project, test), Likeness::new(project, test));
    make_relative(&mut candidates, |signs| &mut signs.rare_names, 0.5);
    make_relative(&mut candidates, |signs| &mut signs.together, 0.3);
    candidates.iter_mut().for_each(|it| likeness.by_name(it.file, &mut it.signs));
    sort(&mut candidates);
    candidates.truncate(SHORTLIST);

    candidates.iter_mut().for_each(|it| likeness.by_content(it.source, &mut it.signs));
    make_relative(&mut candidates, |signs| &mut signs.exercised, 0.05);
    make_relative(&mut candidates, |signs| &mut signs.titles, 0.1);
    make_relative(&mut candidates, |signs| &mut signs.vocabulary, 0.1);
    doubts::raise(project, test, &mut candidates);
    sort(&mut candidates);
    candidates
}

/// Every source that shares something rare with the test.
fn gather<'a>(project: &PairingIndex<'a>, test: &ListedFile) -> Vec<Candidate<'a>> {
    let mut found: FxHashMap<usize, Signs> = FxHashMap::default();
    for (&name, &uses) in &test.summary.names {
        let holders = project.names.few_sources(name);
        let commonness = (holders.len() * project.names.tests(name)) as f32;
        let weight = (uses as f32).ln_1p() * words::distinctiveness(name) / commonness.sqrt();
        holders.iter().for_each(|&source| found.entry(source).or_default().rare_names += weight);
    }
    for edit in &test.edits {
        for &source in project.edits.sources(edit.age) {
            // A file that every commit edits is no one test's subject.
            let how_often = (project.files[source].edits.len() as f32).powf(0.3);
            found.entry(source).or_default().together += 1.0 / (edit.others as f32 * how_often);
        }
    }
    let name = &test.name;
    let by_path =
        name.words.iter().chain(name.parent_words.iter()).map(|word| project.file_words.few_sources(word));
    let by_word = name.words.iter().map(|word| project.words.few_sources(word));
    let by_import = test.summary.imports.iter().map(|name| project.subjects.few_sources(name));
    for &source in by_path.chain(by_word).chain(by_import).chain([project.namesakes(name)]).flatten() {
        found.entry(source).or_default();
    }
    let candidate = |(source, signs): (usize, Signs)| {
        let signs = Signs { rare_names_sum: signs.rare_names, ..signs };
        Candidate { source, file: &project.files[source], signs, score: 0.0 }
    };
    found.into_iter().map(candidate).filter(|candidate| name.can_test(&candidate.file.name)).collect()
}

/// Divides a sign by its best value. `slack` keeps the best of a poor lot from looking good.
fn make_relative(candidates: &mut [Candidate], sign: fn(&mut Signs) -> &mut f32, slack: f32) {
    let best = candidates.iter_mut().map(|candidate| *sign(&mut candidate.signs)).fold(0.0, f32::max);
    candidates.iter_mut().for_each(|candidate| *sign(&mut candidate.signs) /= best + slack);
}

fn sort(candidates: &mut [Candidate]) {
    candidates.iter_mut().for_each(|candidate| candidate.score = candidate.signs.score());
    candidates.sort_by(|one, other| other.score.total_cmp(&one.score).then(one.source.cmp(&other.source)));
}
