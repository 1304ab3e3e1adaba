//! How unusual a name or word is, judged by the commits just before.

use crate::code::Bag;
use crate::mine::{CommitFacts, Step};

/// Only the past counts, and only this much of it, so that no window or later commit moves a verdict.
pub(super) const MEMORY: usize = 96;
const SLOTS: usize = 1 << 18;

pub(super) struct Rarity<'a> {
    steps: &'a [Step],
    /// In how many remembered commits each term occurs.
    counts: Vec<u8>,
    /// The slots that each remembered commit raised.
    raised: Vec<Vec<u32>>,
    in_this_commit: Vec<bool>,
}

fn slot(term: u32) -> usize {
    (term >> 2) as usize % SLOTS
}

fn bags(facts: &CommitFacts) -> impl Iterator<Item = &Bag> {
    let sources =
        facts.sources.iter().filter_map(|source| source.edit.about.as_ref()).map(|about| &about.content);
    let contents = sources.chain(facts.tests.iter().map(|test| &test.edit.content));
    let tests = facts.tests.iter().flat_map(|test| [&test.edit.used, &test.edit.title_words]);
    contents
        .flat_map(|content| [&content.names, &content.words, &content.phrases])
        .chain(tests)
        .chain([&facts.subject_words])
}

impl<'a> Rarity<'a> {
    pub fn before(steps: &'a [Step], start: usize) -> Self {
        let mut rarity = Self {
            steps,
            counts: vec![0; SLOTS],
            raised: vec![Vec::new(); MEMORY],
            in_this_commit: vec![false; SLOTS],
        };
        (start.saturating_sub(MEMORY)..start).for_each(|at| rarity.pass(at));
        rarity
    }

    /// Remembers step `at`, and forgets the oldest.
    pub fn pass(&mut self, at: usize) {
        let raised = &mut self.raised[at % MEMORY];
        raised.drain(..).for_each(|slot| self.counts[slot as usize] -= 1);
        // The terms of a sweep over hundreds of files would fill the table and say nothing.
        for slot in bags(&self.steps[at].facts).take(150).flat_map(Bag::iter).map(slot) {
            if !std::mem::replace(&mut self.in_this_commit[slot], true) {
                self.counts[slot] += 1;
                raised.push(slot as u32);
            }
        }
        raised.iter().for_each(|&slot| self.in_this_commit[slot as usize] = false);
    }

    /// 1 for a term that at most two recent commits hold, falling towards 0.
    pub fn of(&self, term: u32) -> f32 {
        4.0 / f32::from(2 + self.counts[slot(term)].max(2))
    }

    /// The summed rarity of what two bags share.
    pub fn of_shared(&self, one: &Bag, other: &Bag) -> f32 {
        one.shared(other).map(|term| self.of(term)).sum()
    }
}
