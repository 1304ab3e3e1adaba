//! Tells a restructuring from a change of behaviour, where the diff proves neither.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Elsewhere, Side};
use super::{Exemption, Shape};
use crate::code::lex::{Kind, Token};
use crate::code::{Intent, words};

/// `gone` and `came` are the lines that really differ; `unmoved` are those of `came` that the
/// commit does not take from another place.
pub(super) fn shape(
    gone: &Side,
    came: &Side,
    unmoved: &Side,
    elsewhere: &Elsewhere,
    intent: Intent,
) -> Shape {
    let (lost, gained) = (surplus(gone, came), surplus(unmoved, gone));
    let count = |tokens: &[&Token], kind| tokens.iter().filter(|token| token.kind == kind).count() as i32;
    let (old_size, new_size) = (gone.tokens().count() as i32, unmoved.tokens().count() as i32);
    let is_small = lost.len() + gained.len() <= 6;
    let moved_in = unmoved.lines.len() * 2 <= came.lines.len() && came.lines.len() > 3;

    let new_values = new_values(gone, unmoved, &gained, &lost, elsewhere);
    let new_branches = count(&gained, Kind::Branch) - count(&lost, Kind::Branch);
    let flips = is_small
        && count(&gained, Kind::Operator) + count(&lost, Kind::Operator) + count(&gained, Kind::Constant) > 0;
    let only_inserts = lost.is_empty() && !moved_in;
    let grows = new_size - old_size > 12 + old_size / 2;
    let swaps_one_name = gained.len() == 1 && lost.len() == 1 && came.lines.len() == 1;
    let is_large = old_size + new_size > 200;

    if gained.is_empty() && new_size < old_size && !flips {
        return Shape::Likely { exemption: Exemption::Removal, doubt: !intent.refactors };
    }
    let signs = [
        (new_values > 0, 2),
        (new_values > if is_large { 4 } else { 1 }, 2),
        (new_branches > 0, 2),
        (new_branches > 2, 1),
        (flips, 2),
        (only_inserts, 2),
        (grows, 2),
        (swaps_one_name, 2),
        (moved_in, -2),
        (intent.fixes || intent.adds, 2),
        (intent.refactors, -3),
    ];
    match signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>() {
        2.. => Shape::Behaviour,
        signs => Shape::Likely { exemption: Exemption::Refactor, doubt: signs >= 0 && !intent.refactors },
    }
}

/// The tokens of `side` that `other` does not have, one for one.
fn surplus<'a>(side: &Side<'a>, other: &Side) -> Vec<&'a Token> {
    let mut counts: FxHashMap<u32, i32> = FxHashMap::default();
    other.tokens().for_each(|token| *counts.entry(token.hash).or_default() += 1);
    side.tokens()
        .filter(|token| {
            counts.get_mut(&token.hash).is_none_or(|left| {
                *left -= 1;
                *left < 0
            })
        })
        .collect()
}

/// How many strings and numbers appear that the code did not hold in any form.
fn new_values(gone: &Side, came: &Side, gained: &[&Token], lost: &[&Token], elsewhere: &Elsewhere) -> usize {
    let only_values_change = gained.iter().chain(lost).all(|token| token.is_literal());
    let mut old_words: Option<FxHashSet<u32>> = None;
    let mut is_new = |token: &Token| {
        let text = token.text(came.text);
        if only_values_change {
            return true;
        }
        if elsewhere.literals.contains(&token.hash)
            || token.kind == Kind::Constant
            || matches!(text, b"0" | b"1" | b"")
        {
            return false;
        }
        // Another way to format the same message keeps its words.
        let known = old_words.get_or_insert_with(|| {
            gone.tokens().flat_map(|old| words::parts(old.text(gone.text))).map(words::stem).collect()
        });
        let reformats = token.kind == Kind::Text && text.find_byteset(b"{%$").is_some();
        !reformats || words::parts(text).any(|word| word.len() > 2 && !known.contains(&words::stem(word)))
    };
    gained.iter().filter(|token| token.is_literal() && is_new(token)).take(10).count()
}
