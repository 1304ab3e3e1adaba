//! Counted sets of names and literals, for asking what an edit added and what it took away.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::code::syntax::{Word, WordKind, terms};

/// How often each text occurs, and the sum of those counts.
#[derive(Clone, Debug, Default)]
pub struct Tally<'w>(FxHashMap<&'w str, usize>, usize);

impl<'w> FromIterator<&'w str> for Tally<'w> {
    fn from_iter<T: IntoIterator<Item = &'w str>>(texts: T) -> Self {
        let mut tally = Self::default();
        tally.extend(texts);
        tally
    }
}

impl<'w> Extend<&'w str> for Tally<'w> {
    fn extend<T: IntoIterator<Item = &'w str>>(&mut self, texts: T) {
        for text in texts {
            *self.0.entry(text).or_default() += 1;
            self.1 += 1;
        }
    }
}

impl<'w> Tally<'w> {
    /// The names and literals among some words.
    pub fn of(words: impl IntoIterator<Item = &'w Word>) -> Self {
        words.into_iter().filter(|word| !word.is_punctuation()).map(|word| word.text.as_str()).collect()
    }

    /// The same, and also the terms inside each string.
    pub fn with_terms(words: impl IntoIterator<Item = &'w Word>) -> Self {
        let mut tally = Self::default();
        for word in words.into_iter().filter(|word| !word.is_punctuation()) {
            tally.extend([word.text.as_str()]);
            tally.extend(
                terms(&word.text).filter(|term| word.kind == WordKind::Text && term.len() < word.text.len()),
            );
        }
        tally
    }

    pub fn has(&self, text: &str) -> bool {
        self.0.contains_key(text)
    }

    pub fn count(&self, text: &str) -> usize {
        self.0.get(text).copied().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.1
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn distinct(&self) -> impl Iterator<Item = &'w str> {
        self.0.keys().copied()
    }

    pub fn add(&mut self, other: &Self) {
        self.1 += other.1;
        for (text, count) in &other.0 {
            *self.0.entry(text).or_default() += count;
        }
    }

    pub fn minus(&self, other: &Self) -> Self {
        let left = |(text, count): (&&'w str, &usize)| {
            (*text, count.saturating_sub(other.0.get(text).copied().unwrap_or(0)))
        };
        let counts: FxHashMap<_, _> = self.0.iter().map(left).filter(|(_, count)| *count > 0).collect();
        let total = counts.values().sum();
        Self(counts, total)
    }

    /// From 0 for nothing in common to 1 for the same.
    pub fn similarity(&self, other: &Self) -> f64 {
        let shared: usize =
            self.0.iter().map(|(text, count)| other.0.get(text).map_or(0, |other| *count.min(other))).sum();
        2.0 * shared as f64 / (self.len() + other.len()).max(1) as f64
    }

    /// The share of these texts that the tally has; 1 if there are none.
    pub fn share_of<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> f64 {
        let (all, held) =
            texts.into_iter().fold((0, 0), |(all, held), text| (all + 1, held + u32::from(self.has(text))));
        if all == 0 { 1.0 } else { f64::from(held) / f64::from(all) }
    }
}

/// A literal that is too rare to turn up by chance.
pub fn is_telling(word: &Word) -> bool {
    matches!(word.kind, WordKind::Text | WordKind::Number)
        && !["", "0", "1", "-1", "2"].contains(&word.text.as_str())
}

/// Whether two runs differ in nothing but brackets and separators.
pub fn same(a: &[Word], b: &[Word]) -> bool {
    a.iter().filter(matters).eq(b.iter().filter(matters))
}

/// Equal for runs that are the [`same`].
pub fn key(words: &[Word]) -> u64 {
    words.iter().filter(matters).fold(0, |state, word| FxBuildHasher.hash_one((state, word)))
}

fn matters(word: &&Word) -> bool {
    !matches!(word.kind, WordKind::Open | WordKind::Close) && !word.is(",") && !word.is(";")
}
