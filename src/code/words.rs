//! Names and prose, reduced to hashes that survive differences of case, separators and endings.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Bag;
use super::lex::{hash, mix};
use crate::config::VOCABULARY;
use crate::model::Wording;

static STOP_WORDS: LazyLock<FxHashSet<u32>> =
    LazyLock::new(|| stems(&VOCABULARY.stop_words).iter().collect());

/// Each byte of a word in lower case, and zero for any other. A look-up beats three comparisons.
static WORD_BYTES: [u8; 256] = {
    let (mut table, mut at) = ([0; 256], 0);
    while at < table.len() {
        let byte = at as u8;
        if byte.is_ascii_alphanumeric() || byte >= 0x80 {
            table[at] = byte.to_ascii_lowercase();
        }
        at += 1;
    }
    table
};

fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)] != 0
}

/// The same for `max_size`, `maxSize`, `--max-size` and `MAX_SIZE`. Its lowest bits keep the length.
pub fn name_key(name: &[u8]) -> u32 {
    let letters = name.iter().map(|&byte| WORD_BYTES[usize::from(byte)]).filter(|&letter| letter != 0);
    let (key, length) =
        letters.fold((hash(b""), 0), |(key, length), letter| (mix(key, letter.into()), length + 1));
    key & !3 | (length / 4).min(3)
}

/// From 0 to 1: the longer a name, the less likely two edits share it by chance.
pub fn distinctiveness(key: u32) -> f32 {
    [0.3, 0.55, 0.9, 1.0][key as usize & 3]
}

/// The names in any text, `--max-size` being one.
pub fn names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_word_byte(byte) && byte != b'_' && byte != b'-')
        .filter(|name| name.iter().any(|&byte| is_word_byte(byte)))
}

/// `parse`, `HTTP`, `Url` and `2` in `parseHTTPUrl_2`.
pub fn parts(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|&byte| is_word_byte(byte))?..];
        let ends = |at: usize| {
            let (before, byte) = (rest[at - 1], rest[at]);
            let starts_word =
                !before.is_ascii_uppercase() || rest.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            !is_word_byte(byte)
                || before.is_ascii_digit() != byte.is_ascii_digit()
                || (byte.is_ascii_uppercase() && starts_word)
        };
        let part;
        (part, rest) = rest.split_at((1..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len()));
        Some(part)
    })
}

/// The same for `validate`, `validates`, `validator` and `validation`.
pub fn stem(word: &[u8]) -> u32 {
    let mut buffer = [0; 24];
    let lower = &mut buffer[..word.len().min(24)];
    lower.copy_from_slice(&word[..lower.len()]);
    lower.make_ascii_lowercase();
    let mut word = match &*lower {
        [rest @ .., b'i', b'e', b's' | b'd'] if rest.len() > 1 => rest,
        [.., b's', b's'] => &*lower,
        [rest @ .., b's'] if rest.len() > 2 => rest,
        whole => whole,
    };
    word = match word {
        [rest @ .., b'i', b'n', b'g']
        | [rest @ .., b'i', b'o', b'n']
        | [rest @ .., b'e', b'd' | b'r']
        | [rest @ .., b'o', b'r']
            if rest.len() > 2 =>
        {
            rest
        }
        [rest @ .., b'e' | b'y'] if rest.len() > 2 => rest,
        whole => whole,
    };
    hash(match word {
        [rest @ .., b'a', b't'] if rest.len() > 3 => rest,
        [.., before, last] if before == last && word.len() > 3 => &word[..word.len() - 1],
        whole => whole,
    })
}

pub fn stems(words: &[String]) -> Bag {
    words.iter().map(|word| stem(word.as_bytes())).collect()
}

/// The stems of the words in `text` that say something.
pub fn telling(text: &[u8]) -> impl Iterator<Item = u32> {
    let is_word = |part: &&[u8]| part.len() > if part[0].is_ascii_digit() { 2 } else { 1 };
    parts(text).filter(is_word).map(stem).filter(|stem| !STOP_WORDS.contains(stem))
}

/// Each pair of neighbouring words in a string.
pub fn phrases(text: &[u8]) -> impl Iterator<Item = u32> {
    let mut previous: Option<&[u8]> = None;
    names(text).filter_map(move |word| {
        let before = previous.replace(word).filter(|before| before.len() + word.len() > 6)?;
        Some(name_key(before).rotate_left(7) ^ name_key(word))
    })
}

pub fn of_path(path: &str) -> Wording<'_> {
    Wording::of_path(parts(path.as_bytes()).filter_map(|part| str::from_utf8(part).ok()))
}

/// The name in `text` that has `key`.
pub fn find_name(text: &[u8], key: u32) -> Option<String> {
    let mut candidates =
        names(text).flat_map(|name| [name].into_iter().chain(name.split(|&byte| byte == b'-')));
    candidates.find(|name| name_key(name) == key).map(|name| String::from_utf8_lossy(name).into_owned())
}
