//! Which source files a whole test file is about.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::code::{Role, words};
use crate::config::Settings;
use crate::mine::ListedFile;

/// No pair is a better answer than a forced one.
const LEAST_SCORE: f32 = 0.9;
/// A runner-up must have this much of the best score.
const RUNNER_UP: f32 = 0.88;
/// A name or word that more sources than this have picks out none of them.
const MAX_HOLDERS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PairReason {
    PairRule,
    SameName,
    SimilarName,
    SameFolder,
    UsesItsNames,
    DefinesTheSubject,
    Imports,
    SharesWords,
    Implementation,
}

impl PairReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::PairRule => "pair-rule",
            Self::SameName => "same-name",
            Self::SimilarName => "similar-name",
            Self::SameFolder => "same-folder",
            Self::UsesItsNames => "uses-its-names",
            Self::DefinesTheSubject => "defines-the-subject",
            Self::Imports => "imports",
            Self::SharesWords => "shares-words",
            Self::Implementation => "implementation",
        }
    }
}

pub struct Pair {
    /// An index into the listing.
    pub source: usize,
    /// The one that weighed most.
    pub reason: PairReason,
}

/// For each file, its sources, best first. Only tests have any.
pub fn pair_files(files: &[ListedFile], settings: &Settings) -> Vec<Vec<Pair>> {
    let project = Project::new(files);
    let pair = |test: &ListedFile| {
        let by_rule = |&at: &usize| settings.pair.iter().any(|rule| rule.pairs(&files[at].path, &test.path));
        let is_ruled = settings
            .pair
            .iter()
            .flat_map(|rule| &rule.test)
            .any(|pattern| pattern.capture(&test.path).is_some());
        let ruled: Vec<Pair> = project
            .sources
            .iter()
            .copied()
            .filter(|at| is_ruled && by_rule(at))
            .map(|source| Pair { source, reason: PairReason::PairRule })
            .collect();
        if ruled.is_empty() { project.subjects(test) } else { ruled }
    };
    files.par_iter().map(|file| if file.role == Role::Test { pair(file) } else { Vec::new() }).collect()
}

#[derive(Default)]
struct Project<'a> {
    files: &'a [ListedFile],
    sources: Vec<usize>,
    by_subject: FxHashMap<u32, Vec<usize>>,
    by_file_word: FxHashMap<u32, Vec<usize>>,
    by_definition: FxHashMap<u32, Vec<usize>>,
    /// How many tests use or import each name.
    users: FxHashMap<u32, u32>,
    importers: FxHashMap<u32, u32>,
    /// How many sources hold each word.
    word_holders: FxHashMap<u32, u32>,
}

fn holders(index: &FxHashMap<u32, Vec<usize>>, key: u32) -> &[usize] {
    index.get(&key).map_or(&[], Vec::as_slice)
}

impl<'a> Project<'a> {
    fn new(files: &'a [ListedFile]) -> Self {
        let mut project = Self { files, ..Self::default() };
        for (at, ListedFile { role, name, summary, .. }) in files.iter().enumerate() {
            if *role == Role::Source {
                project.sources.push(at);
                project.by_subject.entry(name.subject).or_default().push(at);
                name.words
                    .iter()
                    .chain(name.parent_words.iter())
                    .for_each(|word| project.by_file_word.entry(word).or_default().push(at));
                summary
                    .defined
                    .keys()
                    .for_each(|name| project.by_definition.entry(*name).or_default().push(at));
                summary.words.iter().for_each(|word| *project.word_holders.entry(*word).or_default() += 1);
            } else if *role == Role::Test {
                summary.used.keys().for_each(|name| *project.users.entry(*name).or_default() += 1);
                summary.imports.iter().for_each(|name| *project.importers.entry(name).or_default() += 1);
            }
        }
        project
    }

    fn subjects(&self, test: &ListedFile) -> Vec<Pair> {
        let usage = self.usage(test);
        let most_used = usage.values().map(|(plain, _)| *plain).fold(1.0, f32::max);
        let by_word = test
            .name
            .words
            .iter()
            .chain(test.name.parent_words.iter())
            .map(|word| holders(&self.by_file_word, word));
        let by_import = test.summary.imports.iter().map(|name| holders(&self.by_subject, name));
        let loose = by_word.chain(by_import).filter(|found| found.len() <= MAX_HOLDERS).flatten();
        let mut candidates: Vec<usize> =
            loose.chain(holders(&self.by_subject, test.name.subject)).chain(usage.keys()).copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let score = |source: usize| {
            let (plain, echoing) = usage.get(&source).copied().unwrap_or_default();
            let (score, reason) =
                self.score(test, &self.files[source], 1.5 * plain / most_used + 0.5 * echoing.min(1.0));
            (score, Pair { source, reason })
        };
        let mut scored: Vec<(f32, Pair)> = candidates
            .into_iter()
            .filter(|&at| test.name.can_test(&self.files[at].name))
            .map(score)
            .collect();
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        let least = scored.first().map_or(0.0, |(best, _)| LEAST_SCORE.max(best * RUNNER_UP));
        let mut pairs: Vec<Pair> =
            scored.into_iter().take(3).filter(|(score, _)| *score >= least).map(|(_, pair)| pair).collect();
        let inline_part = |pair: &Pair| {
            let (stem, ending) = self.files[pair.source].path.rsplit_once('.')?;
            let is_part = |at: &&usize| self.files[**at].path == format!("{stem}-inl.{ending}");
            holders(&self.by_subject, self.files[pair.source].name.subject).iter().find(is_part).copied()
        };
        let parts: Vec<usize> = pairs
            .iter()
            .filter_map(inline_part)
            .filter(|part| pairs.iter().all(|pair| pair.source != *part))
            .collect();
        pairs.extend(parts.into_iter().map(|source| Pair { source, reason: PairReason::Implementation }));
        pairs
    }

    /// For each source, how much the test uses its names: all of them, and those that echo the test's own.
    fn usage(&self, test: &ListedFile) -> FxHashMap<usize, (f32, f32)> {
        let mut names: Vec<(u32, u32)> =
            test.summary.used.iter().map(|(name, uses)| (*name, *uses)).collect();
        names.sort_unstable();
        let mut usage: FxHashMap<usize, (f32, f32)> = FxHashMap::default();
        for (name, uses) in names.into_iter().filter(|(name, _)| !test.summary.defined.contains_key(name)) {
            let definers = holders(&self.by_definition, name);
            let weight = (1.0 + uses as f32).ln() * words::distinctiveness(name)
                / (self.users[&name] as f32).powf(0.7)
                / definers.len().max(1) as f32;
            for &source in definers.iter().filter(|_| definers.len() <= MAX_HOLDERS) {
                let echo = self.files[source].summary.defined[&name].shared(&test.name.words).count() as f32
                    / test.name.words.len().max(1) as f32;
                let (plain, echoing) = usage.entry(source).or_default();
                *plain += weight * (1.0 + 2.0 * echo);
                *echoing = echoing.max(echo);
            }
        }
        usage
    }

    fn score(&self, test: &ListedFile, source: &ListedFile, usage: f32) -> (f32, PairReason) {
        let (ours, theirs) = (&test.name, &source.name);
        let rarity = |word: u32| 1.0 / (1.0 + (1.0 + holders(&self.by_file_word, word).len() as f32).ln());
        let weight = |words: &mut dyn Iterator<Item = u32>| words.map(rarity).sum::<f32>().max(0.0);
        let shared = weight(&mut ours.words.shared(&theirs.words));
        let similarity =
            shared * shared / (weight(&mut ours.words.iter()) * weight(&mut theirs.words.iter())).max(1e-6);
        let is_same_name = ours.subject == theirs.subject;
        let folder_names_test =
            !theirs.parent_words.is_empty() && theirs.parent_words.iter().all(|word| ours.words.has(word));
        let names_test_folder =
            !theirs.words.is_empty() && theirs.words.iter().all(|word| ours.parent_words.has(word));
        let word_rarity =
            |word: u32| 1.0 - (self.word_holders[&word] as f32 / (self.sources.len() + 1) as f32).sqrt();
        let recurring: f32 =
            ours.words.iter().filter(|word| source.summary.words.contains(word)).map(word_rarity).sum();
        let defines = |name: u32| {
            if source.summary.defined.contains_key(&name) {
                1.0 / holders(&self.by_definition, name).len() as f32
            } else {
                0.0
            }
        };
        let titled = test.summary.titles.iter().map(defines).sum::<f32>()
            / (test.summary.titles.len().clamp(1, 8) as f32).sqrt();
        let imported = if test.summary.imports.has(theirs.subject) {
            1.0 / (self.importers[&theirs.subject] as f32).sqrt()
        } else {
            0.0
        };
        let signals = [
            (if is_same_name { 3.5 } else { 0.0 }, PairReason::SameName),
            (
                if is_same_name { 0.0 } else { 2.2 * similarity.sqrt() * similarity.sqrt().max(0.6) },
                PairReason::SimilarName,
            ),
            (
                0.7 * f32::from(u8::from(folder_names_test) + u8::from(names_test_folder)),
                PairReason::SameFolder,
            ),
            (usage, PairReason::UsesItsNames),
            (defines(ours.subject) + titled.min(1.0), PairReason::DefinesTheSubject),
            (imported, PairReason::Imports),
            (0.7 * recurring / ours.words.len().max(1) as f32, PairReason::SharesWords),
        ];
        let strongest = signals
            .iter()
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .map_or(PairReason::SameName, |signal| signal.1);
        let discount = ours.nearness(theirs) * if source.summary.only_forwards { 0.3 } else { 1.0 };
        (signals.iter().map(|signal| signal.0).sum::<f32>() * discount, strongest)
    }
}
