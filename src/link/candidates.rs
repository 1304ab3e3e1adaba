//! Finds the few changes that a test edit could belong to, without trying them all.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::evidence::Fit;
use super::fit::FitContext;
use super::rarity::{MEMORY, Rarity};
use super::{At, WEEK};
use crate::config::Settings;
use crate::mine::{REACH, SourceFile, Step, TestFile};

/// Every change is tried in commits this many steps of work away, unless the commit is large.
const NEAR: usize = 3;
const LARGE_COMMIT: usize = 30;
/// A name with more changes than this in reach picks out none of them.
const MAX_HOLDERS: usize = 24;

pub(super) struct Index<'a> {
    steps: &'a [Step],
    settings: &'a Settings,
    /// Changes by the names that they define or first use.
    by_name: FxHashMap<u32, Vec<At>>,
    /// All source edits, exempt ones too, by their file's subject.
    by_subject: FxHashMap<u32, Vec<At>>,
    /// The steps that edit a test, by its subject.
    test_steps: FxHashMap<u32, Vec<usize>>,
}

fn within<T>(sorted: Option<&Vec<T>>, steps: Range<usize>, step: impl Fn(&T) -> usize) -> &[T] {
    let all = sorted.map_or(&[][..], Vec::as_slice);
    &all[all.partition_point(|item| step(item) < steps.start)
        ..all.partition_point(|item| step(item) < steps.end)]
}

impl<'a> Index<'a> {
    pub fn new(steps: &'a [Step], run: Range<usize>, settings: &'a Settings) -> Self {
        let mut index = Self {
            steps,
            settings,
            by_name: FxHashMap::default(),
            by_subject: FxHashMap::default(),
            test_steps: FxHashMap::default(),
        };
        for (step, Step { facts, .. }) in
            steps.iter().enumerate().take(run.end + REACH).skip(run.start.saturating_sub(MEMORY))
        {
            for (file, source) in facts.sources.iter().enumerate() {
                index.by_subject.entry(source.name.subject).or_default().push(At { step, file });
                if let Some(about) = &source.edit.about {
                    about
                        .defined
                        .iter()
                        .for_each(|name| index.by_name.entry(name).or_default().push(At { step, file }));
                }
            }
            for test in &facts.tests {
                index.test_steps.entry(test.name.subject).or_default().push(step);
            }
        }
        index
    }

    fn source(&self, at: At) -> &'a SourceFile {
        &self.steps[at.step].facts.sources[at.file]
    }

    /// Adds how well each test of step `at` fits each change that it could belong to.
    pub fn fits(&self, at: usize, rarity: &Rarity, fits: &mut Vec<Fit>) {
        if self.steps[at].facts.tests.is_empty() {
            return;
        }
        let reach = at.saturating_sub(REACH)..self.steps.len().min(at + REACH + 1);
        let distances = self.distances(at);
        let distance = |step: usize| distances[step + REACH - at];
        let size = |step: usize| {
            self.steps[step]
                .facts
                .sources
                .iter()
                .filter(|source| source.is_open())
                .count()
                .max(self.steps[at].facts.tests.len())
        };
        let is_near = |step: &usize| {
            distance(*step).is_some_and(|apart| apart <= NEAR || !self.settings.pair.is_empty())
                && size(*step) <= LARGE_COMMIT
        };
        let near: Vec<At> = reach
            .clone()
            .filter(is_near)
            .flat_map(|step| (0..self.steps[step].facts.sources.len()).map(move |file| At { step, file }))
            .collect();
        for (file, test) in self.steps[at].facts.tests.iter().enumerate() {
            let holders = |map, key: u32| {
                Some(within(FxHashMap::get(map, &key), reach.clone(), |at: &At| at.step))
                    .filter(|found| found.len() <= MAX_HOLDERS)
            };
            let named = test.edit.content.names.iter().filter_map(|name| holders(&self.by_name, name));
            let namesakes = self.namesakes(test, at, reach.clone());
            let mut candidates: Vec<At> = named.flatten().chain(&near).chain(&namesakes).copied().collect();
            candidates.retain(|&change| {
                distance(change.step).is_some()
                    && self.source(change).is_open()
                    && test.name.can_test(&self.source(change).name)
            });
            candidates.sort_unstable();
            candidates.dedup();
            let subject = namesakes
                .iter()
                .map(|&namesake| self.source(namesake))
                .filter(|source| test.name.nearness(&source.name) > 0.6);
            let subject: Vec<&SourceFile> = subject.collect();
            for change in candidates {
                let context = FitContext {
                    steps: self.steps,
                    settings: self.settings,
                    rarity,
                    distance: distance(change.step).expect("others were left out"),
                    subject: &subject,
                    times_together: self.times_together(test, self.source(change), at.min(change.step), at),
                };
                fits.extend(context.fit(At { step: at, file }, change));
            }
        }
    }

    /// The edits nearest to `at` of files that have the test's own name.
    fn namesakes(&self, test: &TestFile, at: usize, reach: Range<usize>) -> Vec<At> {
        let mut found = within(self.by_subject.get(&test.name.subject), reach, |at| at.step).to_vec();
        if found.len() > MAX_HOLDERS {
            found.retain(|&change| test.name.nearness(&self.source(change).name) > 0.9);
            found.sort_by_key(|change| change.step.abs_diff(at));
            found.truncate(MAX_HOLDERS);
        }
        found
    }

    /// For the steps from `at - REACH` to `at + REACH`: how many steps of work away each is, if a
    /// test at `at` can reach it.
    fn distances(&self, at: usize) -> [Option<usize>; 2 * REACH + 1] {
        let (here, mut distances) = (&self.steps[at], [None; 2 * REACH + 1]);
        distances[REACH] = Some(0);
        for earlier in [true, false] {
            let mut distance = 1;
            for places in 1..=if earlier { at } else { self.steps.len() - at - 1 }.min(REACH) {
                let (other, slot) = if earlier {
                    (&self.steps[at - places], REACH - places)
                } else {
                    (&self.steps[at + places], REACH + places)
                };
                if if earlier { here } else { other }.descends_from(places) {
                    let in_time = (here.commit.authored - other.commit.authored).abs() <= WEEK
                        || here.shares_topic(other);
                    distances[slot] = in_time.then_some(distance);
                    distance += usize::from(other.facts.has_substance());
                }
            }
        }
        distances
    }

    /// In how many small commits before `end` the two files both changed.
    fn times_together(&self, test: &TestFile, source: &SourceFile, end: usize, at: usize) -> usize {
        let stretch = at.saturating_sub(MEMORY)..end.max(at.saturating_sub(MEMORY));
        let test_steps = within(self.test_steps.get(&test.name.subject), stretch.clone(), |step| *step);
        if test_steps.is_empty() {
            return 0;
        }
        let edits =
            within(self.by_subject.get(&source.name.subject), stretch, |at| at.step).iter().take(MEMORY);
        let is_small =
            |step: usize| self.steps[step].facts.sources.len() + self.steps[step].facts.tests.len() <= 8;
        edits
            .filter(|edit| {
                is_small(edit.step)
                    && self.source(**edit).is_open()
                    && test_steps.binary_search(&edit.step).is_ok()
            })
            .count()
    }
}
