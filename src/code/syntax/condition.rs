//! What a boolean expression claims: `a == 5 && b.contains(c)`.

use super::chain::Chain;
use super::claim::{Claim, Strength, fixedness, of_matcher};
use super::matcher::{Matcher, Meaning};
use super::word::{Word, find, split, unwrapped};

/// The claims of a condition that must be true, or false if `negated`.
pub fn of_condition(words: &[Word], negated: bool) -> Vec<Claim> {
    let words = unwrapped(words);
    // A tuple is always true.
    if find(words, &[","]).is_some() {
        return vec![Claim::new("", Strength::Nothing, words, &[])];
    }
    for (joints, is_choice) in [(["||", "or"], !negated), (["&&", "and"], negated)] {
        let parts = split(words, &joints);
        if parts.len() > 1 {
            let claims = parts.iter().map(|part| of_condition(part, negated));
            return if is_choice {
                Claim::either(claims.flat_map(|of_part| of_part.into_iter().take(1)).collect())
            } else {
                claims.flatten().collect()
            };
        }
    }
    let comparison = find(words, &["==", "===", "!=", "!==", "is", "in", "=~", "instanceof"])
        .or_else(|| find(words, &["<", "<=", ">", ">="]));
    match (words, comparison) {
        ([], _) => Vec::new(),
        ([not, rest @ ..], _) if not.is("not") || (not.is("!") && comparison.is_none()) => {
            let repeats = rest.iter().take_while(|word| word.is("!")).count();
            of_condition(&rest[repeats..], negated ^ (repeats % 2 == 0))
        }
        (_, Some(at)) => of_comparison(&words[..at], &words[at].text, &words[at + 1..], negated),
        ([only], _) if only.is_literal() => {
            let fails = only.is("false") != negated;
            vec![Claim::new("", if fails { Strength::Unknown } else { Strength::Nothing }, words, &[])]
        }
        _ => vec![of_predicate(words, negated)],
    }
}

pub fn of_comparison(mut left: &[Word], operator: &str, mut right: &[Word], mut negated: bool) -> Vec<Claim> {
    if let [rest @ .., not] = left
        && not.is("not")
    {
        (left, negated) = (rest, !negated);
    }
    if let [not, rest @ ..] = right
        && not.is("not")
    {
        (right, negated) = (rest, !negated);
    }
    let mut claims = Vec::new();
    // In `1 < x < 5`, the middle belongs to both comparisons.
    if let Some(at) = find(right, &["<", "<=", ">", ">="]).filter(|_| operator.starts_with(['<', '>'])) {
        let last = &right[at + 1..];
        let last = &last[..find(last, &["<", "<=", ">", ">="]).unwrap_or(last.len())];
        claims = of_comparison(&right[..at], &right[at].text, last, negated);
        right = &right[..at];
    }
    let swapped = if operator == "in" {
        fixedness(left) >= fixedness(right)
    } else {
        fixedness(left) > fixedness(right)
    };
    let (subject, expected) = if swapped { (right, left) } else { (left, right) };
    let meaning = match operator {
        "in" | "=~" => Meaning::Partial,
        "instanceof" => Meaning::Presence,
        "<" | "<=" | ">" | ">=" if operator.starts_with('<') != swapped => Meaning::Below,
        "<" | "<=" | ">" | ">=" => Meaning::Above,
        _ => Meaning::Equal,
    };
    let matcher = Matcher::of(meaning, operator, negated ^ operator.starts_with('!'));
    claims.splice(0..0, of_matcher(&matcher, subject, &[expected]));
    claims
}

/// `x.contains(y)` and `isinstance(x, Y)` mean what the matchers of those names do.
fn of_predicate(words: &[Word], negated: bool) -> Claim {
    let known = Chain::whole(words).and_then(|chain| {
        let last = chain.links.last()?;
        let mut matcher = Matcher::read(&[last.name]);
        matcher.negated ^= negated;
        let mut arguments = last.arguments();
        let mut subject = chain.receiver(chain.links.len() - 1);
        let operands = if matches!(matcher.meaning, Meaning::State | Meaning::Presence) { 1 } else { 2 };
        if arguments.len() >= operands && (subject.is_empty() || operands == 2) {
            subject = arguments.remove(0);
        }
        let meaning = match matcher.meaning {
            Meaning::Holds if last.name == "is_ok" => Meaning::Presence,
            Meaning::Plain if last.name == "Is" => Meaning::Equal,
            known @ (Meaning::Equal
            | Meaning::Partial
            | Meaning::Presence
            | Meaning::State
            | Meaning::Near) => known,
            _ => return None,
        };
        let claims = (!subject.is_empty())
            .then(|| of_matcher(&Matcher { meaning, ..matcher }, subject, &arguments))?;
        claims.into_iter().next()
    });
    known.unwrap_or_else(|| Claim { negated, ..Claim::new("", Strength::Truth, words, &[]) })
}
