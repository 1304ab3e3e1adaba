//! What the words of a commit's subject say about whether it alters behaviour.

use super::weights;

/// The table of `weights.toml` that weighs each word.
pub const WORDS: &str = "subject_words";

/// In lower case, each once. The first is also given with a `^` before it, since it is mostly the verb.
pub fn subject_words(subject: &str) -> Vec<String> {
    let lowered = subject.to_ascii_lowercase();
    let is_word = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let words = |text| str::split(text, |c: char| !c.is_alphanumeric() && c != '_').filter(is_word).take(30);
    let verb = words(lowered.split_once(": ").map_or(&*lowered, |(_, rest)| rest))
        .next()
        .map(|word| format!("^{word}"));
    let mut words: Vec<String> = words(&lowered).map(str::to_owned).chain(verb).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// The log-odds that they add.
pub fn wording(subject: &str) -> f32 {
    subject_words(subject).iter().map(|word| weights::weight(WORDS, word)).sum()
}
