//! What an assertion claims and how strictly, whichever library spells it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::matcher::{Matcher, Meaning};
use super::word::{Word, unwrapped};

/// How few values pass. The order runs from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// Cannot fail.
    Nothing,
    /// Not null, not equal, of some type, raises something.
    Presence,
    /// The subject is true: exact for a predicate, loose for anything else.
    Truth,
    /// Contains, matches, within bounds.
    Partial,
    Size,
    Exact,
    /// A matcher that the vocabulary lacks, which is given the benefit of the doubt.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The matcher's name or the operator, as written.
    pub matcher: String,
    pub strength: Strength,
    pub negated: bool,
    pub subject: Vec<Word>,
    pub expected: Vec<Word>,
    /// For each bound or tolerance, its sort and a figure that grows as it lets more through.
    pub slack: Vec<(char, f64)>,
    /// How many outcomes are accepted.
    pub alternatives: usize,
}

impl Claim {
    pub(super) fn new(matcher: &str, strength: Strength, subject: &[Word], expected: &[Word]) -> Self {
        let (subject, expected) = (unwrapped(subject).to_vec(), unwrapped(expected).to_vec());
        Self {
            matcher: matcher.to_owned(),
            strength,
            negated: false,
            subject,
            expected,
            slack: Vec::new(),
            alternatives: 1,
        }
    }

    /// Equal for equal claims.
    pub fn key(&self) -> u64 {
        let slack: Vec<_> = self.slack.iter().map(|(sort, figure)| (sort, figure.to_bits())).collect();
        FxBuildHasher.hash_one((
            &self.matcher,
            self.strength,
            self.negated,
            &self.subject,
            &self.expected,
            slack,
            self.alternatives,
        ))
    }

    /// Whether it is about an exception.
    pub fn is_raising(&self) -> bool {
        Matcher::read(&[&self.matcher]).meaning == Meaning::Raises
    }

    /// One claim that accepts whatever any of several would.
    pub(super) fn either(claims: Vec<Self>) -> Vec<Self> {
        let alternatives = claims.iter().map(|claim| claim.alternatives).sum();
        claims.into_iter().take(1).map(|first| Self { alternatives, ..first }).collect()
    }
}
