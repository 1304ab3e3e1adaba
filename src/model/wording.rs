//! What the words of a commit's message, and of a file's path, say about whether a change alters behaviour.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::weights;

/// The table of `weights.toml` that weighs each word.
pub const WORDS: &str = "words";
const MAX_WORDS: usize = 60;
const MAX_LETTERS: usize = 24;

/// Where a word stands. In the table, it has this mark before it.
#[derive(Clone, Copy)]
#[repr(u8)]
enum WordPlace {
    Subject = b':',
    /// First in the subject, and so mostly its verb.
    First = b'^',
    Body = b'~',
    Path = b'/',
}

fn key(mark: u8, word: &str) -> u64 {
    let mut letters = [0; MAX_LETTERS];
    letters.iter_mut().zip(word.bytes()).for_each(|(lower, letter)| *lower = letter.to_ascii_lowercase());
    xxh3_64_with_seed(&letters, mark.into())
}

static WEIGHTS: LazyLock<FxHashMap<u64, f32>> = LazyLock::new(|| {
    weights::entries(WORDS).map(|(word, weight)| (key(word.as_bytes()[0], &word[1..]), weight)).collect()
});

/// Words, each once, with how much each counts.
#[derive(Default)]
pub struct Wording<'a>(Vec<(WordPlace, &'a str, f32)>);

/// Names such as `max_size` and `utf8` are no words.
fn plain_words(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_word)
}

impl<'a> Wording<'a> {
    pub fn of_message(message: &'a str) -> Self {
        let (subject, body) = message.trim_start().split_once('\n').unwrap_or((message, ""));
        let first = plain_words(subject.split_once(": ").map_or(subject, |(_, rest)| rest)).take(1);
        // Lines such as `Signed-off-by:` name people and tools, which must not sway a verdict.
        let is_prose = |line: &&str| line.split_once(": ").is_none_or(|(key, _)| key.contains(' '));
        let mut wording = Self::default();
        wording.add(WordPlace::Subject, plain_words(subject));
        wording.add(WordPlace::First, first);
        wording.add(
            WordPlace::Body,
            body.lines().filter(is_prose).flat_map(plain_words).filter(|it| it.len() > 2),
        );
        wording
    }

    /// `words` are the parts of a path.
    pub fn of_path(words: impl Iterator<Item = &'a str>) -> Self {
        let mut wording = Self::default();
        wording.add(WordPlace::Path, words.flat_map(plain_words));
        wording
    }

    fn add(&mut self, mark: WordPlace, words: impl Iterator<Item = &'a str>) {
        let mut words: Vec<(u64, &str)> = words.take(MAX_WORDS).map(|it| (key(mark as u8, it), it)).collect();
        words.sort_unstable_by_key(|(key, _)| *key);
        words.dedup_by_key(|(key, _)| *key);
        // In a long text each word says less.
        let share = match mark {
            WordPlace::Subject | WordPlace::First => 1.0,
            WordPlace::Body | WordPlace::Path => (4.0 / words.len().max(4) as f32).sqrt(),
        };
        self.0.extend(words.into_iter().map(|(_, word)| (mark, word, share)));
    }

    /// The log-odds that they add.
    pub fn odds(&self) -> f32 {
        let worth = |&(mark, word, share): &(WordPlace, &str, f32)| {
            Some(WEIGHTS.get(&key(mark as u8, word))? * share)
        };
        self.0.iter().filter_map(worth).sum()
    }

    /// As the table spells them, for the fit.
    pub fn spelled(&self) -> impl Iterator<Item = (String, f32)> {
        let spell =
            |mark: WordPlace, word: &str| format!("{}{}", char::from(mark as u8), word.to_ascii_lowercase());
        self.0.iter().map(move |&(mark, word, share)| (spell(mark, word), share))
    }
}
