//! What an assertion claims and how strictly, whichever library spells it.

use super::chain::Chain;
use super::condition::{of_comparison, of_condition};
use super::matcher::{Matcher, Meaning, VOCABULARY, is_expectation};
use super::word::{Word, WordKind, keyed, split, unwrapped};

/// How few values pass. The order runs from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strength {
    /// Cannot fail.
    Nothing,
    /// Not null, not equal, of some type, raises something.
    Presence,
    /// The subject is true: exact for a predicate, loose for anything else.
    Truth,
    /// Contains, matches, within bounds.
    Partial,
    Size,
    Exact,
    /// A matcher that the vocabulary lacks, which is given the benefit of the doubt.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The matcher's name or the operator, as written.
    pub matcher: String,
    pub strength: Strength,
    pub negated: bool,
    pub subject: Vec<Word>,
    pub expected: Vec<Word>,
    /// For each bound or tolerance, its sort and a figure that grows as it lets more through.
    pub slack: Vec<(char, f64)>,
    /// How many outcomes are accepted.
    pub alternatives: usize,
}

impl Claim {
    pub(super) fn new(matcher: &str, strength: Strength, subject: &[Word], expected: &[Word]) -> Self {
        let (subject, expected) = (unwrapped(subject).to_vec(), unwrapped(expected).to_vec());
        Self {
            matcher: matcher.to_owned(),
            strength,
            negated: false,
            subject,
            expected,
            slack: Vec::new(),
            alternatives: 1,
        }
    }

    /// Whether it is about an exception.
    pub fn is_raising(&self) -> bool {
        Matcher::read(&[&self.matcher]).meaning == Meaning::Raises
    }

    /// One claim that accepts whatever any of several would.
    pub(super) fn either(claims: Vec<Self>) -> Vec<Self> {
        let alternatives = claims.iter().map(|claim| claim.alternatives).sum();
        claims.into_iter().take(1).map(|first| Self { alternatives, ..first }).collect()
    }
}

/// How much an operand looks like a value fixed in advance, rather than a result.
pub fn fixedness(words: &[Word]) -> u8 {
    let is_call = |pair: &[Word]| pair[0].is_name() && pair[1].is("(");
    let ends_in_expectation = words.last().is_some_and(|last| {
        last.is_name() && is_expectation(&last.text) && !last.text.starts_with(['r', 'o', 's', 'R', 'O', 'S'])
    });
    match words.first() {
        _ if !words.iter().any(Word::is_name) => 3,
        _ if ends_in_expectation => 2,
        Some(first) if first.is_literal() && !words.windows(2).any(is_call) => 2,
        _ if words.iter().any(|word| word.is("approx")) => 2,
        _ => 0,
    }
}

/// The claims of a matcher applied to a subject.
pub fn of_matcher(matcher: &Matcher, subject: &[Word], arguments: &[&[Word]]) -> Vec<Claim> {
    let first = arguments.first().copied().unwrap_or_default();
    let negated = matcher.negated;
    let claim = |strength, expected: &[Word]| Claim {
        negated,
        ..Claim::new(&matcher.name, strength, subject, expected)
    };
    let named = |claims: Vec<Claim>| {
        claims.into_iter().map(|claim| Claim { matcher: matcher.name.clone(), ..claim }).collect()
    };
    let exact_unless_negated = if negated { Strength::Presence } else { Strength::Exact };
    let bound = |is_upper: bool, limit: &[Word]| {
        let slack = figure(limit).map(|value| if is_upper != negated { ('<', value) } else { ('>', -value) });
        Claim {
            slack: slack.into_iter().collect(),
            negated: false,
            ..unsize(claim(Strength::Partial, limit))
        }
    };
    let all_arguments = arguments.join(&Word::new(WordKind::Symbol, ","));
    let found = match matcher.meaning {
        Meaning::Note => return Vec::new(),
        Meaning::Holds => return named(of_condition(subject, negated)),
        Meaning::Fails => return named(of_condition(subject, !negated)),
        Meaning::Plain if arguments.is_empty() => return of_condition(subject, negated),
        Meaning::Equal | Meaning::Plain => match first {
            [flag] | [_, _, flag]
                if (flag.is("true") || flag.is("false"))
                    && first.iter().all(|word| word.is_literal() || word.is("Boolean") || word.is(".")) =>
            {
                return named(of_condition(subject, negated ^ flag.is("false")));
            }
            _ => refine_equality(claim(exact_unless_negated, &all_arguments)),
        },
        Meaning::State if matcher.phrase.starts_with(['n', 'u']) => {
            claim(exact_unless_negated, &[Word::new(WordKind::Constant, "null")])
        }
        Meaning::State => claim(exact_unless_negated, &[]),
        Meaning::Size => claim(Strength::Size, first),
        Meaning::Presence if negated => claim(Strength::Unknown, first),
        Meaning::Presence => claim(Strength::Presence, first),
        Meaning::Partial => Claim {
            alternatives: alternatives_in(&all_arguments),
            ..claim(Strength::Partial, &all_arguments)
        },
        Meaning::Either => Claim { alternatives: arguments.len().max(2), ..claim(Strength::Exact, first) },
        Meaning::Above => bound(false, first),
        Meaning::Below => bound(true, first),
        Meaning::Between => {
            return [false, true]
                .into_iter()
                .zip(arguments)
                .map(|(upper, limit)| bound(upper, limit))
                .collect();
        }
        Meaning::Operator => return named(of_operator(subject, arguments, negated)),
        Meaning::Near => {
            let tolerance = arguments.get(1).and_then(|argument| tolerance(argument));
            Claim { slack: tolerance.into_iter().collect(), ..claim(Strength::Partial, first) }
        }
        Meaning::Raises if negated => claim(Strength::Unknown, &[]),
        Meaning::Raises => {
            let is_specific = |word: &Word| {
                (word.is_name() || is_class_name(&word.text))
                    && word.text.starts_with(char::is_uppercase)
                    && !VOCABULARY.any_error.matches(&word.text)
            };
            let has_message = arguments.iter().any(|argument| matches!(keyed(argument), (Some("match"), _)))
                || all_arguments.iter().any(|word| word.kind == WordKind::Text && !is_class_name(&word.text));
            let strength = if has_message {
                Strength::Exact
            } else if all_arguments.iter().any(is_specific) || matcher.phrase.matches(' ').count() > 1 {
                Strength::Partial
            } else {
                Strength::Presence
            };
            let types = if first.first().is_some_and(|open| open.is("(")) {
                split(unwrapped(first), &[","]).len()
            } else {
                1
            };
            Claim {
                alternatives: alternatives_in(&all_arguments).max(types),
                ..claim(strength, &all_arguments)
            }
        }
        Meaning::Unknown => claim(Strength::Unknown, &all_arguments),
    };
    vec![found]
}

/// PHP names a class in a string.
fn is_class_name(text: &str) -> bool {
    !text.contains(' ') && (text.ends_with("Exception") || text.ends_with("Error"))
}

fn of_operator(subject: &[Word], arguments: &[&[Word]], negated: bool) -> Vec<Claim> {
    match arguments {
        [[operator], right, ..] => of_comparison(subject, &operator.text, right, negated),
        _ => vec![Claim::new("", Strength::Unknown, subject, &[])],
    }
}

/// Equality is looser with a wildcard or an approximation in it, or when only a size is compared.
fn refine_equality(mut claim: Claim) -> Claim {
    let approximation = Chain::all(&claim.expected).find(|chain| {
        chain.links.last().is_some_and(|last| last.is_called() && VOCABULARY.approximation.matches(last.name))
    });
    if let Some(chain) = approximation {
        let arguments = chain.links.last().map(|last| last.arguments()).unwrap_or_default();
        claim.slack = arguments.iter().skip(1).filter_map(|argument| tolerance(argument)).collect();
        claim.strength = claim.strength.min(Strength::Partial);
        if chain.words.len() == claim.expected.len() {
            claim.expected = arguments.first().copied().unwrap_or_default().to_vec();
        }
    }
    if claim.expected.iter().any(|word| {
        word.is_name() && VOCABULARY.wildcard.matches(&word.text) && !word.is("_") && !word.is("any")
    }) || claim.expected.windows(3).any(|w| w[0].is("expect") && w[2].is("any"))
    {
        claim.strength = claim.strength.min(Strength::Partial);
    }
    let whole = claim.subject.len();
    let claim = unsize(claim);
    let is_zero = matches!(&claim.expected[..], [zero] if zero.is("0"));
    match claim.strength {
        Strength::Exact if claim.subject.len() < whole && is_zero => Claim { expected: Vec::new(), ..claim },
        Strength::Exact if claim.subject.len() < whole => Claim { strength: Strength::Size, ..claim },
        _ => claim,
    }
}

/// A claim about `len(x)` or `x.size()` is about `x`.
fn unsize(mut claim: Claim) -> Claim {
    let measured = Chain::whole(&claim.subject).and_then(|chain| {
        let last = chain.links.last().filter(|last| Matcher::read(&[last.name]).meaning == Meaning::Size)?;
        match (chain.links.len(), &last.arguments()[..]) {
            (1, [only]) => Some(only.to_vec()),
            (2.., []) => Some(chain.receiver(chain.links.len() - 1).to_vec()),
            _ => None,
        }
    });
    claim.subject = measured.unwrap_or(claim.subject);
    claim
}

/// One more than the bars in a pattern.
pub fn alternatives_in(words: &[Word]) -> usize {
    let bars = |word: &Word| match word.kind {
        WordKind::Text => word.text.matches('|').count() - word.text.matches("\\|").count(),
        _ => usize::from(word.is("|")),
    };
    1 + words.iter().map(bars).sum::<usize>()
}

pub fn tolerance(argument: &[Word]) -> Option<(char, f64)> {
    let (key, value) = keyed(argument);
    let is_digits = matches!(key, Some("places" | "decimal"));
    let figure = figure(value).filter(|_| !value.iter().any(|word| word.kind == WordKind::Text))?;
    Some(if is_digits { ('.', -figure) } else { ('~', figure) })
}

/// A figure that rises and falls with an expression's last number.
fn figure(words: &[Word]) -> Option<f64> {
    let at = words.iter().rposition(|word| word.kind == WordKind::Number)?;
    let number = words[at].number()?;
    Some(match at.checked_sub(1).map(|before| words[before].text.as_str()) {
        Some("/") => number.recip(),
        Some("-") => -number,
        _ => number,
    })
}
