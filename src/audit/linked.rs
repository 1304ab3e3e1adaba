//! The commits to judge, with the links between their tests and their changes.

use crate::code::Classifier;
use crate::config::{Globs, Policy, Settings};
use crate::link::{self, At, Links};
use crate::mine::{SourceFile, Span, Step, TestFile};

/// What to judge, and by which rules.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub settings: &'a Settings,
    /// Only the features whose last code landed in it are judged.
    pub span: Span,
    /// Unless it is empty, only the changes to these files are judged.
    pub paths: &'a Globs,
    pub policy: Policy,
    pub now: i64,
}

/// Steps with their links: all that judging needs.
pub(super) struct LinkedSteps<'a> {
    pub steps: &'a [Step],
    pub links: Links,
    pub classifier: Classifier<'a>,
    pub terms: Terms<'a>,
}

impl<'a> LinkedSteps<'a> {
    pub fn new(steps: &'a [Step], terms: Terms<'a>) -> Self {
        Self {
            steps,
            links: link::link(steps, terms.settings),
            classifier: Classifier::new(terms.settings),
            terms,
        }
    }

    pub fn source(&self, at: At) -> &'a SourceFile {
        &self.steps[at.step].facts.sources[at.file]
    }

    pub fn test(&self, at: At) -> &'a TestFile {
        &self.steps[at.step].facts.tests[at.file]
    }

    /// The changes of a step that are to be judged.
    pub fn changes_of(&self, step: usize) -> impl Iterator<Item = At> {
        let (sources, paths) = (&self.steps[step].facts.sources, self.terms.paths);
        let is_wanted = move |&file: &usize| paths.patterns.is_empty() || paths.matches(&sources[file].path);
        (0..sources.len()).filter(is_wanted).map(move |file| At { step, file })
    }
}
