//! Which source files a whole test file is about.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pair::{Pair, PairReason};
use super::when;
use crate::code::{Bag, FileName, Role, words};
use crate::config::Settings;
use crate::mine::ListedFile;

/// No pair is a better answer than a forced one.
const LEAST_SCORE: f32 = 0.9;
/// A runner-up must have this much of the best score.
const RUNNER_UP: f32 = 0.88;

/// A name or word that more sources than this have picks out none of them.
const MAX_HOLDERS: usize = 60;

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

#[derive(Clone, Copy)]
struct Score {
    total: f32,

    reason: PairReason,
}

#[derive(Default)]
struct Project<'a> {
    files: &'a [ListedFile],
    sources: Vec<usize>,
    by_subject: FxHashMap<u32, Vec<usize>>,
    /// By subject and project, and by subject and folder.
    by_home: FxHashMap<u32, Vec<usize>>,
    by_file_word: FxHashMap<u32, Vec<usize>>,
    by_definition: FxHashMap<u32, Vec<usize>>,
    /// How many tests use or import each name.
    users: FxHashMap<u32, u32>,
    importers: FxHashMap<u32, u32>,

    by_word: FxHashMap<u32, Vec<usize>>,
    /// The projects that have sources.
    projects: FxHashSet<u32>,
}

fn last_folder(name: &FileName) -> u32 {
    name.parent_words.iter().fold(1, u32::wrapping_add)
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
                for home in [name.project, last_folder(name)] {
                    project.by_home.entry(name.subject ^ home).or_default().push(at);
                }
                project.by_subject.entry(name.subject).or_default().push(at);
                name.words
                    .iter()
                    .chain(name.parent_words.iter())
                    .for_each(|word| project.by_file_word.entry(word).or_default().push(at));
                summary
                    .defined
                    .keys()
                    .for_each(|name| project.by_definition.entry(*name).or_default().push(at));
                summary.words.keys().for_each(|word| project.by_word.entry(*word).or_default().push(at));
                project.projects.insert(name.project);
            } else if *role == Role::Test {
                summary.used.keys().for_each(|name| *project.users.entry(*name).or_default() += 1);
                summary.imports.iter().for_each(|name| *project.importers.entry(name).or_default() += 1);
            }
        }
        project
    }

    fn candidates(&self, test: &ListedFile, used: impl Iterator<Item = usize>) -> Vec<usize> {
        let name = &test.name;
        let by_file_word =
            name.words.iter().chain(name.parent_words.iter()).map(|word| holders(&self.by_file_word, word));
        let by_word = name.words.iter().map(|word| holders(&self.by_word, word));
        let by_import = test.summary.imports.iter().map(|name| holders(&self.by_subject, name));
        let loose = by_file_word.chain(by_word).chain(by_import).filter(|found| found.len() <= MAX_HOLDERS);
        let mut found: Vec<usize> =
            loose.chain([self.namesakes(name)]).flatten().copied().chain(used).collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|&at| name.can_test(&self.files[at].name));
        found
    }

    /// Where hundreds of packages each have a file of one name, only the test's own package counts.
    fn namesakes(&self, name: &FileName) -> &[usize] {
        let all = holders(&self.by_subject, name.subject);
        let choices = [
            all,
            holders(&self.by_home, name.subject ^ name.project),
            holders(&self.by_home, name.subject ^ last_folder(name)),
        ];
        choices.into_iter().find(|found| (1..=MAX_HOLDERS).contains(&found.len())).unwrap_or_default()
    }

    fn subjects(&self, test: &ListedFile) -> Vec<Pair> {
        let usage = self.usage(test);
        let most_used = usage.values().map(|(plain, _)| *plain).fold(2.8, f32::max);
        let score = |source: usize| {
            let (plain, echoing) = usage.get(&source).copied().unwrap_or_default();
            (self.score(test, &self.files[source], 1.9 * plain / most_used + 0.2 * echoing), source)
        };
        let mut scored: Vec<_> =
            self.candidates(test, usage.keys().copied()).into_iter().map(score).collect();
        scored.sort_by(|one, other| other.0.total.total_cmp(&one.0.total));
        let Some(&(best, first)) = scored.first().filter(|(best, _)| best.total >= LEAST_SCORE) else {
            return Vec::new();
        };
        // A header and its implementation are one subject, where both hold logic.
        let is_other_half = |source: usize| {
            let [one, other] = [first, source].map(|at| &self.files[at]);
            let endings_differ =
                one.path.rsplit(['.', '-']).take(2).ne(other.path.rsplit(['.', '-']).take(2));
            one.name.subject == other.name.subject
                && endings_differ
                && other.summary.logic_lines * 3 > one.summary.logic_lines
        };
        let joins = |&(score, source): &(Score, usize)| {
            score.total
                >= best.total
                    * if is_other_half(source) {
                        0.65
                    } else if best.reason == PairReason::SameName {
                        0.66
                    } else {
                        RUNNER_UP
                    }
        };
        scored
            .into_iter()
            .filter(joins)
            .take(3)
            .map(|(score, source)| Pair { source, reason: score.reason })
            .collect()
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
            for &source in if definers.len() <= MAX_HOLDERS { definers } else { &[] } {
                let summary = &self.files[source].summary;
                let echo = summary.defined[&name].shared(&test.name.words).count() as f32
                    / test.name.words.len().max(1) as f32;
                let (plain, echoing) = usage.entry(source).or_default();
                *plain += weight * (if summary.types.has(name) { 1.3 } else { 0.8 } + 2.0 * echo);
                *echoing = echoing.max(echo);
            }
        }
        usage
    }

    fn score(&self, test: &ListedFile, source: &ListedFile, usage: f32) -> Score {
        let (ours, theirs) = (&test.name, &source.name);
        let is_same_name = ours.subject == theirs.subject;
        let covers = |all: &Bag, part: &Bag| !part.is_empty() && part.iter().all(|word| all.has(word));
        let defines = |name: u32| {
            when(
                source.summary.defined.contains_key(&name),
                (holders(&self.by_definition, name).len() as f32).recip(),
            )
        };
        let titled = test.summary.titles.iter().map(defines).sum::<f32>()
            / (test.summary.titles.len().clamp(1, 8) as f32).sqrt();
        let importers =
            self.importers.get(&theirs.subject).filter(|_| test.summary.imports.has(theirs.subject));
        let is_touched = usage > 0.0 || importers.is_some() || source.summary.defined.is_empty();
        let is_the_subject = |words: &Bag| !words.is_empty() && *words == ours.words;
        let defines_the_subject = source.summary.types.iter().any(|name| {
            is_the_subject(&source.summary.defined[&name]) && test.summary.used.contains_key(&name)
        });
        // A folder that both lie in is the package, and picks out no file.
        let is_in_its_folder = covers(&ours.parent_words, &theirs.words)
            && !theirs.folder_words.meets(&theirs.words)
            && !theirs.folder_words.meets(&ours.parent_words);
        let by_name = [
            (when(is_same_name, if is_touched { 3.1 } else { 2.6 }), PairReason::SameName),
            (when(!is_same_name, 2.6 * self.similarity(&ours.words, &theirs.words)), PairReason::SimilarName),
            (
                when(covers(&ours.words, &theirs.parent_words), 0.7) + when(is_in_its_folder, 1.0),
                PairReason::SameFolder,
            ),
        ];
        let by_content = [
            (usage, PairReason::UsesItsNames),
            (
                when(defines_the_subject, 1.8) + 0.6 * defines(ours.subject) + 0.9 * titled.min(1.0),
                PairReason::DefinesTheSubject,
            ),
            (importers.map_or(0.0, |count| 1.3 / (*count as f32).sqrt()), PairReason::Imports),
            (3.4 * self.recurrence(&ours.words, source), PairReason::SharesWords),
        ];
        let in_other_project = ours.project != theirs.project && self.projects.contains(&ours.project);
        let substance = match source.summary.logic_lines {
            _ if source.summary.holds_no_logic => 0.4,
            _ if source.path.contains("/testing/") && !test.path.contains("/testing/") => 0.6,

            _ => 1.0,
        };
        let discount = ours.nearness(theirs).powf(0.7) * substance * if in_other_project { 0.7 } else { 1.0 };
        let sum =
            |signals: &[(f32, PairReason)]| signals.iter().map(|signal| signal.0).sum::<f32>() * discount;
        let strongest = by_content.iter().chain(&by_name).max_by(|one, other| one.0.total_cmp(&other.0));
        Score {
            total: sum(&by_name) + sum(&by_content),

            reason: strongest.map_or(PairReason::SameName, |signal| signal.1),
        }
    }

    /// From 0 to 1: how much of two file names is shared, rare words counting more.
    fn similarity(&self, test: &Bag, source: &Bag) -> f32 {
        let rarity = |word: u32| ((3 + holders(&self.by_file_word, word).len()) as f32).ln().recip();
        let shared: f32 = test.shared(source).map(rarity).sum();
        let share = |all: &Bag| shared / all.iter().map(rarity).sum::<f32>().max(f32::EPSILON);
        share(test).powf(0.7) * share(source).powf(0.6)
    }

    /// From 0 to 1: how far the words of a test's name are at home in `source` and nowhere else.
    fn recurrence(&self, words: &Bag, source: &ListedFile) -> f32 {
        let at_home = |word: u32| {
            let count = *source.summary.words.get(&word)? as f32;
            Some(count / (count + 6.0) / (holders(&self.by_word, word).len() as f32).powf(0.2))
        };
        words.iter().filter_map(at_home).sum::<f32>() / (words.len().max(1) as f32).sqrt()
    }
}
