//! What an edit is about: the names, phrases and words that it brings in and takes out.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::draft::{Side, mentions};
use super::imports::imported_names;
use crate::code::lex::{Dialect, Token, TokenKind};
use crate::code::{Bag, words};

/// Each name costs a search of the old file, and a few dozen say enough.
const MAX_SEARCHES: usize = 60;
const MAX_DATA_LINES: usize = 40;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct EditContent {
    /// Names on added lines that are on no removed line.
    pub names: Bag,
    /// Those of them that the file never had.
    pub fresh: Bag,
    pub dropped_names: Bag,
    /// Word pairs of added strings, and unusual numbers.
    pub phrases: Bag,
    pub dropped_phrases: Bag,
    /// The words of added names and strings.
    pub words: Bag,
    /// What the whole file imports.
    pub imports: Bag,
}

impl EditContent {
    pub(super) fn of(dialect: &Dialect, removed: &Side, added: &Side) -> Self {
        let (mut came, mut gone) = (LineTerms::only_in(added, removed), LineTerms::only_in(removed, added));
        if dialect.language.strings.is_empty() {
            // Recorded output has no quotes: all of it is text.
            for (terms, side) in [(&mut came, added), (&mut gone, removed)] {
                terms.literals.extend(
                    side.lines.iter().take(MAX_DATA_LINES).map(|line| (side.text_of(line), TokenKind::Text)),
                );
            }
        }
        let is_fresh = |(index, (name, _)): &(usize, &(&[u8], u32))| {
            removed.text.is_empty() || (*index < MAX_SEARCHES && !mentions(removed.text, name))
        };
        let keys = |terms: &LineTerms| terms.names.iter().map(|(_, key)| *key).collect::<Bag>();
        let (names, dropped_names) = (keys(&came), keys(&gone));
        let (phrases, dropped_phrases) = (came.phrases(), gone.phrases());
        let changed = if came.names.is_empty() && came.literals.is_empty() { &gone } else { &came };
        let texts =
            changed.names.iter().map(|(name, _)| *name).chain(changed.literals.iter().map(|(text, _)| *text));
        Self {
            fresh: came
                .names
                .iter()
                .enumerate()
                .filter(is_fresh)
                .map(|(_, (_, key))| *key)
                .filter(|&key| !dropped_names.has(key))
                .collect(),
            names: names.without(&dropped_names),
            dropped_names: dropped_names.without(&names),
            phrases: phrases.without(&dropped_phrases),
            dropped_phrases: dropped_phrases.without(&phrases),
            words: texts.flat_map(words::telling).collect(),
            imports: imported_names(dialect.language, added.text),
        }
    }
}

struct LineTerms<'a> {
    names: Vec<(&'a [u8], u32)>,
    literals: Vec<(&'a [u8], TokenKind)>,
}

impl<'a> LineTerms<'a> {
    fn only_in(side: &Side<'a>, other: &Side) -> Self {
        let mut terms = Self { names: Vec::new(), literals: Vec::new() };
        if side.lines.is_empty() {
            return terms;
        }
        let tells =
            |token: &&Token| matches!(token.kind, TokenKind::Name | TokenKind::Text | TokenKind::Number);
        let mut seen: FxHashSet<u32> = other.tokens().filter(tells).map(|token| token.hash).collect();
        for token in side.tokens().filter(tells).filter(|token| seen.insert(token.hash)) {
            let text = token.text(side.text);
            if token.kind == TokenKind::Name {
                terms.add_name(text);
                continue;
            }
            terms.literals.push((text, token.kind));
            // An option or key is a name too; a word of a sentence is not.
            let is_sentence = text.trim_ascii().contains(&b' ');
            let is_name =
                |name: &&[u8]| !is_sentence || name.starts_with(b"--") || words::parts(name).nth(1).is_some();
            words::names(text).filter(is_name).for_each(|name| terms.add_name(name));
        }
        terms
    }

    fn add_name(&mut self, name: &'a [u8]) {
        if name.len() > 2 && !name[0].is_ascii_digit() {
            self.names.push((name, words::name_key(name)));
        }
    }

    fn phrases(&self) -> Bag {
        let is_unusual =
            |number: &[u8]| number.len() > 1 && !matches!(number, b"10" | b"100" | b"1000" | b"0.0" | b"1.0");
        let numbers =
            self.literals.iter().filter(|(text, kind)| *kind == TokenKind::Number && is_unusual(text));
        let pairs = self.literals.iter().flat_map(|(text, _)| words::phrases(text));
        pairs.chain(numbers.map(|(text, _)| words::name_key(text))).collect()
    }
}
