//! How much two nearby commits look like one piece of work.

use std::collections::VecDeque;

use super::WEEK;
use super::rarity::Rarity;
use crate::code::{Bag, words};
use crate::mine::Step;

const LOOK_BACK: usize = 30;
/// Weaker bonds than this neither join nor help to.
const WEAKEST: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Bond {
    pub earlier: usize,
    pub later: usize,
    pub strength: f32,
    /// Whether they share a file or a subject in the code. Time and author alone never join.
    pub shares_content: bool,
}

/// A commit's edits, pooled.
#[derive(Default)]
struct Outline {
    files: Bag,
    file_words: Bag,
    names: Bag,
    functions: Bag,
    /// The words of its subject that its code holds too.
    words: Bag,
    code_words: Bag,
}

impl Outline {
    fn of(step: &Step) -> Option<Self> {
        let facts = &step.facts;
        let files = || {
            facts
                .sources
                .iter()
                .map(|source| &source.name)
                .chain(facts.tests.iter().map(|test| &test.name))
                .take(40)
        };
        let sources = || facts.sources.iter().filter_map(|source| source.edit.about.as_ref()).take(20);
        let contents = || {
            sources()
                .map(|about| &about.content)
                .chain(facts.tests.iter().take(10).map(|test| &test.edit.content))
        };
        let names = contents().flat_map(|content| content.names.iter().chain(content.dropped_names.iter()));
        (!facts.sources.is_empty() || facts.touches_tests).then(|| Self {
            files: files().map(|name| name.subject).collect(),
            file_words: files().flat_map(|name| name.words.iter()).collect(),
            names: names.collect(),
            functions: sources()
                .flat_map(|about| about.functions.iter().chain(about.defined.iter()))
                .collect(),
            code_words: contents().flat_map(|content| content.words.iter()).collect(),
            words: facts
                .subject_words
                .iter()
                .filter(|&word| {
                    contents().any(|content| content.words.has(word))
                        || files().any(|name| name.words.has(word))
                })
                .collect(),
        })
    }
}

pub(super) struct Sweep<'a> {
    steps: &'a [Step],
    recent: VecDeque<(usize, Outline)>,
}

impl<'a> Sweep<'a> {
    pub fn before(steps: &'a [Step], start: usize) -> Self {
        let recent =
            (start.saturating_sub(LOOK_BACK)..start).filter_map(|at| Some((at, Outline::of(&steps[at])?)));
        Self { steps, recent: recent.collect() }
    }

    /// Adds the bonds between step `later` and those just before it.
    pub fn bonds(&mut self, later: usize, rarity: &Rarity, bonds: &mut Vec<Bond>) {
        let Some(ours) = Outline::of(&self.steps[later]) else { return };
        self.recent.retain(|(at, _)| later - at <= LOOK_BACK);
        for (between, (earlier, theirs)) in self.recent.iter().rev().enumerate() {
            let (one, other) = (&self.steps[*earlier], &self.steps[later]);
            let seconds = (one.commit.authored - other.commit.authored).abs();
            let is_settled = one.is_other_work_than(other) || one.shares_topic(other);
            if seconds > WEEK || one.commit.author.name != other.commit.author.name || is_settled {
                continue;
            }
            let shared_names: f32 = theirs
                .names
                .shared(&ours.names)
                .map(|name| rarity.of(name).sqrt() * words::distinctiveness(name))
                .sum();
            let share = |shared: f32, one: &Bag, other: &Bag| {
                (shared / (one.len().min(other.len()).max(1) as f32).sqrt()).min(1.0)
            };
            let files = share(theirs.files.shared(&ours.files).count() as f32, &theirs.files, &ours.files);
            let file_words = share(
                theirs.file_words.shared(&ours.file_words).count() as f32,
                &theirs.file_words,
                &ours.file_words,
            );
            let (said, says) = (&one.facts.subject_words, &other.facts.subject_words);
            let strength = 0.7 * (1.0 - (1.0 + seconds as f32 / 240.0).ln() / 289_f32.ln()).max(0.0)
                + 0.55 * share(shared_names, &theirs.names, &ours.names)
                + share(said.shared(says).map(|word| rarity.of(word).sqrt()).sum(), said, says)
                + 0.3 / (1 + between) as f32
                + 0.4 * files
                + 0.3 * file_words
                + 0.3
                    * share(
                        theirs.functions.shared(&ours.functions).count() as f32,
                        &theirs.functions,
                        &ours.functions,
                    )
                + 0.3
                    * (rarity.of_shared(said, &ours.code_words) + rarity.of_shared(says, &theirs.code_words))
                        .min(2.0)
                    / 2.0
                + if between == 0 && files > 0.0 && !other.facts.changes_behaviour() { 0.3 } else { 0.0 }
                + if between == 0 && files > 0.0 && seconds <= 180 && !other.facts.has_substance() {
                    0.4
                } else {
                    0.0
                }
                + if one.facts.ticket.is_some() && other.facts.ticket.is_some() { 0.3 } else { 0.0 }
                - if one.facts.ticket.is_some() != other.facts.ticket.is_some() { 0.2 } else { 0.0 }
                - if other.facts.intent.adds && one.facts.changes_behaviour() { 0.2 } else { 0.0 }
                - if one.is_in_pull_request() || other.is_in_pull_request() { 0.4 } else { 0.0 };
            if strength >= WEAKEST {
                let shares_content =
                    files + file_words > 0.0 || theirs.words.meets(says) || ours.words.meets(said);
                bonds.push(Bond { earlier: *earlier, later, strength, shares_content });
            }
        }
        self.recent.push_back((later, ours));
    }
}
