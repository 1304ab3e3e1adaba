//! How much two nearby commits look like one piece of work.

use std::cell::OnceCell;
use std::collections::VecDeque;

use super::WEEK;
use super::rarity::Rarity;
use crate::code::{Bag, words};
use crate::mine::{Squash, Step};
use crate::model::{Closeness, Signal, chance};

const LOOK_BACK: usize = 30;
/// Weaker bonds than this neither join nor help to.
const WEAKEST: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Bond {
    pub earlier: usize,
    pub later: usize,
    /// The chance that the two are one piece of work.
    pub strength: f32,
    /// Whether they share a file or a subject in the code. Time and author alone never join.
    pub shares_content: bool,
}

/// A commit's edits, pooled.
struct Pooled {
    files: Bag,
    file_words: Bag,
    names: Bag,
    dropped_names: Bag,
    functions: Bag,
    /// The words of its subject that its code holds too.
    words: Bag,
    code_words: Bag,
}

impl Pooled {
    fn of(step: &Step) -> Self {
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

        Self {
            files: files().map(|name| name.subject).collect(),
            file_words: files().flat_map(|name| name.words.iter()).collect(),
            names: contents().flat_map(|content| content.names.iter()).collect(),
            dropped_names: contents().flat_map(|content| content.dropped_names.iter()).collect(),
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
        }
    }
}

fn has_code(step: &Step) -> bool {
    !step.facts.sources.is_empty() || step.facts.touches_tests
}

pub(super) struct Sweep<'a> {
    steps: &'a [Step],
    /// Most commits have no neighbour to be compared with, and are never pooled.
    recent: VecDeque<(usize, OnceCell<Pooled>)>,
}

impl<'a> Sweep<'a> {
    pub fn before(steps: &'a [Step], start: usize) -> Self {
        let recent = (start.saturating_sub(LOOK_BACK)..start).filter(|&at| has_code(&steps[at]));
        Self { steps, recent: recent.map(|at| (at, OnceCell::new())).collect() }
    }

    /// Adds the bonds between step `later` and those just before it.
    pub fn bonds(&mut self, later: usize, rarity: &Rarity, bonds: &mut Vec<Bond>) {
        if !has_code(&self.steps[later]) {
            return;
        }
        let own = OnceCell::new();
        self.recent.retain(|(at, _)| later - at <= LOOK_BACK);
        for (between, (earlier, theirs)) in self.recent.iter().rev().enumerate() {
            let (one, other) = (&self.steps[*earlier], &self.steps[later]);
            let seconds = (one.commit.authored - other.commit.authored).abs();
            let is_settled = one.is_other_work_than(other) || one.shares_topic(other);
            if seconds > WEEK || one.commit.author.name != other.commit.author.name || is_settled {
                continue;
            }
            let (theirs, ours) =
                (theirs.get_or_init(|| Pooled::of(one)), own.get_or_init(|| Pooled::of(other)));
            let shares_a_file = theirs.files.meets(&ours.files);
            let odds = by_content([one, other], [theirs, ours], rarity)
                + by_occasion([one, other], seconds, between, shares_a_file);
            let strength = chance(odds);
            if strength >= WEAKEST {
                let shares_content = shares_a_file
                    || theirs.file_words.meets(&ours.file_words)
                    || theirs.words.meets(&other.facts.subject_words)
                    || ours.words.meets(&one.facts.subject_words);
                bonds.push(Bond { earlier: *earlier, later, strength, shares_content });
            }
        }
        self.recent.push_back((later, own));
    }
}

/// From 0 to 1. Large sets share much by chance, so they must share in proportion.
fn overlap(one: &Bag, other: &Bag, worth: impl Fn(u32) -> f32) -> f32 {
    let (fewer, more) = (one.len().min(other.len()).max(1) as f32, one.len().max(other.len()) as f32);
    (one.shared(other).map(worth).sum::<f32>() / fewer.sqrt().max(0.25 * (fewer * more).sqrt())).min(1.0)
}

fn by_content([one, other]: [&Step; 2], [theirs, ours]: [&Pooled; 2], rarity: &Rarity) -> f32 {
    // The words of a long feature become common through that very feature, so rarity counts gently.
    let rare = |term: u32| rarity.of(term).sqrt();
    let telling = |name: u32| rare(name) * words::distinctiveness(name);
    let reworks = overlap(&theirs.names, &ours.dropped_names, telling);
    let echo = |step: &Step, pooled: &Pooled| {
        rarity.of_shared(&step.facts.subject_words, &pooled.code_words)
            / (pooled.code_words.len() as f32 / 40.0).max(1.0)
    };
    Closeness::SubjectWords.weight() * overlap(&one.facts.subject_words, &other.facts.subject_words, rare)
        + Closeness::CodeWords.weight() * overlap(&theirs.code_words, &ours.code_words, rare)
        + Closeness::Reworks.times(reworks)
        + Closeness::SubjectInCode.weight() * (echo(one, ours) + echo(other, theirs)).min(2.0)
        + Closeness::Names.weight() * overlap(&theirs.names, &ours.names, telling)
        + Closeness::FileWords.weight() * overlap(&theirs.file_words, &ours.file_words, |_| 1.0)
        + Closeness::Functions.weight() * overlap(&theirs.functions, &ours.functions, |_| 1.0)
        + Closeness::SameFiles.when(theirs.files.covers(&ours.files))
}

fn by_occasion([one, other]: [&Step; 2], seconds: i64, between: usize, shares_a_file: bool) -> f32 {
    let (earlier, later) = (&one.facts, &other.facts);
    let follows_up = between == 0 && shares_a_file;
    let signs = [
        (later.intent.adds && earlier.changes_behaviour(), Closeness::AddsMore),
        (one.topic.is_some() || other.topic.is_some(), Closeness::OneOnABranch),
        (one.is_in_pull_request() && other.is_in_pull_request(), Closeness::BothInRequests),
        (earlier.ticket.is_some() && later.ticket.is_some(), Closeness::BothCiteTickets),
        (follows_up && !later.changes_behaviour(), Closeness::Tidies),
        (later.intent.continues || later.subject_words.len() <= 1, Closeness::Continues),
        (follows_up && seconds <= 180 && !later.has_substance(), Closeness::Formats),
        (earlier.ticket.is_some() != later.ticket.is_some(), Closeness::OneCitesATicket),
        (one.squash != Squash::No || other.squash != Squash::No, Closeness::Squash),
        (earlier.sets_a_version() || later.sets_a_version(), Closeness::Release),
        (
            later.changes_behaviour() && later.tests.iter().any(|test| test.edit.adds_cases),
            Closeness::Complete,
        ),
    ];
    let fade = |seconds: f32| (seconds / 240.0).ln_1p();
    Closeness::Apart.weight()
        + Closeness::Adjacent.weight() / (1 + between) as f32
        + Closeness::Soon.weight() * (1.0 - fade(seconds as f32) / fade(86_400.0)).max(0.0)
        + signs.into_iter().map(|(holds, signal)| signal.when(holds)).sum::<f32>()
}
