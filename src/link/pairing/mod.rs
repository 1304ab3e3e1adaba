//! Which source files a whole test file is about.

mod candidate;
mod doubts;
mod likeness;
mod pair;
mod project;
mod ranking;
mod second;
mod signs;

use rayon::prelude::*;

use self::candidate::Candidate;
pub use self::pair::Pair;
use self::pair::PairReason;
use self::project::PairingIndex;
use crate::code::Role;
use crate::config::Settings;
use crate::mine::ListedFile;

/// No pair is a better answer than a forced one.
const LEAST_CHANCE: f32 = 0.25;
const RUNNERS_UP: usize = 5;

/// For each file, its sources, best first. Only tests have any.
pub fn pair_files(files: &[ListedFile], settings: &Settings) -> Vec<Vec<Pair>> {
    let project = PairingIndex::new(files);
    let pair = |test: &ListedFile| {
        let ruled = by_rule(&project, test, settings);
        if ruled.is_empty() { by_evidence(&project, test) } else { ruled }
    };
    files.par_iter().map(|file| if file.role == Role::Test { pair(file) } else { Vec::new() }).collect()
}

fn by_rule(project: &PairingIndex, test: &ListedFile, settings: &Settings) -> Vec<Pair> {
    let mut patterns = settings.pair.iter().flat_map(|rule| &rule.test);
    if !patterns.any(|pattern| pattern.capture(&test.path).is_some()) {
        return Vec::new();
    }
    let is_paired =
        |&at: &usize| settings.pair.iter().any(|rule| rule.pairs(&project.files[at].path, &test.path));
    let sources = project.sources.iter().copied().filter(is_paired);
    sources.map(|source| Pair { source, reason: PairReason::PairRule }).collect()
}

fn by_evidence(project: &PairingIndex, test: &ListedFile) -> Vec<Pair> {
    let ranked = ranking::ranked(project, test);
    // The candidates compete with each other, and with the answer "no one file", whose odds are 1.
    let all = 1.0 + ranked.iter().map(|candidate| candidate.score.exp()).sum::<f32>();
    let chance = |candidate: &Candidate| candidate.score.exp() / all;
    let Some((first, rest)) =
        ranked.split_first().filter(|(first, _)| chance(first) >= LEAST_CHANCE || first.is_near_namesake())
    else {
        return Vec::new();
    };
    let seconds = rest
        .iter()
        .take(RUNNERS_UP)
        .filter(|other| second::joins(project, test, [first, other], chance(other)));
    let pair = |candidate: &Candidate| Pair { source: candidate.source, reason: candidate.signs.strongest() };
    [first].into_iter().chain(seconds).map(pair).collect()
}
