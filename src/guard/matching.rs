//! Pairs each test from before an edit with what became of it, in whichever file that is.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::edit::{Edit, Version};
use super::names::{folded, topic};
use super::tally::{Tally, is_telling};
use crate::code::syntax::{TestCase, name_parts};

/// Beyond this many candidate pairs, only tests near each other are compared for likeness.
const MAX_PAIRS: usize = 40_000;

/// A longer list is searched only near where the answer should be.
const FEW: usize = 120;

/// A test or a helper, in one version of a file.
#[derive(Clone, Copy)]
pub struct TestVersion<'e> {
    pub file: &'e Version,
    pub code: &'e TestCase,
    pub is_test: bool,
}

impl TestVersion<'_> {
    pub fn ending(&self) -> &str {
        self.file.path.rsplit('.').next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Matching<'e> {
    pub pairs: Vec<(TestVersion<'e>, TestVersion<'e>)>,
    pub gone: Vec<TestVersion<'e>>,
    pub new: Vec<TestVersion<'e>>,
    new_by_topic: FxHashMap<String, Range<usize>>,
}

impl<'e> Matching<'e> {
    pub fn of(edit: &'e Edit) -> Self {
        let gone = edit.compared().flat_map(|file| &file.before).flat_map(cases).collect();
        let new = edit.compared().flat_map(|file| &file.after).flat_map(cases).collect();
        let mut matching = Self { gone, new, ..Self::default() };
        matching
            .pair_by(|case| Some((&case.file.path, &case.code.groups, &case.code.name, &case.code.words)));
        matching.pair_by(|case| Some((&case.code.name, &case.code.words)));
        matching.pair_by(|case| (!case.code.assertions.is_empty()).then_some(&case.code.words));
        matching.pair_by(|case| Some((&case.file.path, &case.code.groups, &case.code.name)));
        // A move to another language.
        matching.pair_by(|case| case.is_test.then(|| (topic(&case.file.path), folded(&case.code.name))));
        // In a large move, names find what likeness would look for too far off.
        if matching.is_crowded() {
            matching.pair_by(|case| Some(&case.code.name));
        }
        matching.pair_by_likeness();
        // Bad syntax can hide a test or a check, but takes nothing from the tests away from it.
        let has_errors = |case: &TestVersion| {
            case.file.parsed().is_some_and(|file| {
                file.errors
                    .iter()
                    .any(|line| (*case.code.lines.start()..=case.code.lines.end() + 1).contains(line))
            })
        };
        matching.gone.retain(|case| !edit.is_unread(&case.file.path));
        matching.pairs.retain(|(_, after)| !(edit.is_unread(&after.file.path) && has_errors(after)));
        for (at, case) in matching.new.iter().enumerate() {
            matching.new_by_topic.entry(topic(&case.file.path)).or_insert(at..at).end = at + 1;
        }
        matching
    }

    /// The new cases that could have taken over from a lost one: all, or of many only some in a file like its own.
    pub fn new_near(&self, lost: TestVersion) -> &[TestVersion<'e>] {
        if self.new.len() <= FEW {
            return &self.new;
        }
        let alike =
            self.new_by_topic.get(&topic(&lost.file.path)).map_or(&[][..], |range| &self.new[range.clone()]);
        &alike[nearby(alike.partition_point(|case| case.code.line < lost.code.line), alike.len())]
    }

    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(TestVersion<'e>) -> Option<K>) {
        let mut waiting: FxHashMap<(K, bool), Vec<usize>> = FxHashMap::default();
        for (at, &case) in self.new.iter().enumerate().rev() {
            if let Some(key) = key(case) {
                waiting.entry((key, case.is_test)).or_default().push(at);
            }
        }
        let partner = |(at, &case): (usize, &TestVersion<'e>)| {
            Some((at, waiting.get_mut(&(key(case)?, case.is_test))?.pop()?))
        };
        let found: Vec<(usize, usize)> = self.gone.iter().enumerate().filter_map(partner).collect();
        self.take(found);
    }

    fn is_crowded(&self) -> bool {
        self.gone.len() * self.new.len() > MAX_PAIRS
    }

    fn pair_by_likeness(&mut self) {
        let is_crowded = self.is_crowded();
        let profiles =
            |cases: &[TestVersion<'e>]| cases.iter().map(|&case| Profile::of(case)).collect::<Vec<_>>();
        let (gone, new) = (profiles(&self.gone), profiles(&self.new));
        let mut scored = Vec::new();
        for (old_at, old) in gone.iter().enumerate() {
            let others = if is_crowded { nearby(old_at, new.len()) } else { 0..new.len() };
            let candidates =
                others.map(|at| (at, &new[at])).filter(|(_, other)| other.case.is_test == old.case.is_test);
            scored.extend(
                candidates.filter_map(|(new_at, other)| Some((old.likeness(other)?, old_at, new_at))),
            );
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.take(scored.into_iter().map(|(_, old, new)| (old, new)));
    }

    /// Makes these pairs, in order, passing over those with a side already taken.
    fn take(&mut self, found: impl IntoIterator<Item = (usize, usize)>) {
        let slots = |cases: &mut Vec<TestVersion<'e>>| cases.drain(..).map(Some).collect::<Vec<_>>();
        let (mut gone, mut new) = (slots(&mut self.gone), slots(&mut self.new));
        for (old_at, new_at) in found {
            if gone[old_at].is_some() && new[new_at].is_some() {
                self.pairs.extend(gone[old_at].take().zip(new[new_at].take()));
            }
        }
        self.gone.extend(gone.into_iter().flatten());
        self.new.extend(new.into_iter().flatten());
    }
}

/// The places in a list where to look for what stood at `place`: all, unless that would take quadratic time.
pub fn nearby(place: usize, length: usize) -> Range<usize> {
    const REACH: usize = FEW / 2;
    if length <= FEW { 0..length } else { place.saturating_sub(REACH).min(length)..length.min(place + REACH) }
}

fn cases(file: &Version) -> impl Iterator<Item = TestVersion<'_>> {
    let tests = file.cases().iter().map(move |code| TestVersion { file, code, is_test: true });
    tests.chain(file.helpers().map(move |code| TestVersion { file, code, is_test: false }))
}

struct Profile<'e> {
    case: TestVersion<'e>,
    words: Tally<'e>,
    literals: Tally<'e>,
    name: Vec<String>,
}

impl<'e> Profile<'e> {
    fn of(case: TestVersion<'e>) -> Self {
        let words = &case.code.words;
        let mut name = name_parts(&case.code.name);
        name.retain(|part| part != "test" && part != "should");
        Self {
            case,
            words: Tally::of(words),
            literals: Tally::of(words.iter().filter(|word| is_telling(word))),
            name,
        }
    }

    /// Tests share much scaffolding, so a likeness must also show in the name or the examples.
    fn likeness(&self, other: &Self) -> Option<f64> {
        let code = self.words.similarity(&other.words);
        if code < 0.3 {
            return None;
        }
        let shared = self.name.iter().filter(|part| other.name.contains(part)).count();
        let name = 2.0 * shared as f64 / (self.name.len() + other.name.len()).max(1) as f64;
        let examples = other.literals.share_of(self.literals.distinct());
        let is_alike = self.name == other.name
            || (code >= 0.4 && name >= 0.75)
            || (code >= 0.6 && (name >= 0.6 || examples >= 0.6));
        is_alike.then_some(code + name + examples)
    }
}
