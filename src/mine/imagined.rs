//! A straight history that exists only in memory, for quick tests of the judging.

use std::collections::BTreeMap;

use super::touched::{Known, Touched, add_edits};
use super::{CommitFacts, Mined, Step, message, relate};
use crate::code::{Classifier, Draft, Elsewhere, Intent, words};
use crate::history::{Commit, Id, Linguist, Person};

pub struct History<'a> {
    classifier: &'a Classifier<'a>,
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

impl<'a> History<'a> {
    pub fn new(classifier: &'a Classifier<'a>) -> Self {
        Self { classifier, files: BTreeMap::new(), steps: Vec::new() }
    }

    /// Writes `files`, each a path and its text, `seconds` after the last commit.
    pub fn commit(&mut self, seconds: i64, message: &str, files: &[(&str, &str)]) -> &mut Step {
        let id: Id = format!("{:012x}{:028}", self.steps.len() + 1, 0).parse().unwrap();
        let parent = self.steps.last().map(|step| &step.commit);
        let time = parent.map_or(0, |parent| parent.authored) + seconds;
        let commit = Commit {
            id,
            tree: id,
            parents: parent.map(|parent| parent.id).into_iter().collect(),
            cut_off: false,
            author: Person::default(),
            authored: time,
            committed: time,
            message: message.into(),
        };
        let facts = self.facts(&commit, files);
        let mut step = Step::new(commit, time, true);
        step.facts = facts;
        self.steps.push_mut(step)
    }

    fn facts(&mut self, commit: &Commit, files: &[(&str, &str)]) -> CommitFacts {
        let mut elsewhere = Elsewhere::default();
        let mut drafts = Vec::new();
        for &(path, text) in files {
            let known = Known::of(self.classifier, path, Linguist::default()).unwrap();
            let (old, role) =
                (self.files.insert(path.into(), text.into()), known.place.role(text.as_bytes()));
            let file =
                Touched { known, old: old.as_ref().map(|_| commit.id), new: Some(commit.id), joined: None };
            let (before, after) = (Vec::from(old.unwrap_or_default()), Vec::from(text));
            let draft = Draft::new(self.classifier.dialect(path), before, after, role.is_test_side());
            elsewhere.note(&draft);
            drafts.push((file, role, draft));
        }
        let mut facts = CommitFacts {
            intent: Intent::of(&commit.message),
            subject_words: words::telling(commit.subject().as_bytes()).collect(),
            ticket: message::ticket(commit, self.classifier.settings),
            ..CommitFacts::default()
        };
        drafts.iter().for_each(|(file, role, draft)| add_edits(&mut facts, file, *role, draft, &elsewhere));
        facts
    }

    pub fn mined(mut self) -> Mined {
        relate(&mut self.steps);
        Mined { steps: self.steps, openings: Vec::new() }
    }
}
