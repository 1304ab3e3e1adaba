//! What a matcher or a boolean expression claims: `toBe(5)`, or `a == 5 && b.contains(c)`.

use super::chain::Chain;
use super::claim::{Claim, Strength};
use super::matcher::{Matcher, Meaning, VOCABULARY, is_expectation};
use super::word::{Word, WordKind, find, keyed, split, unwrapped};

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
        .or_else(|| find(words, &["<", "<=", ">", ">="]))
        // Elixir's `{:ok, cart} = add(item)`.
        .or_else(|| find(words, &["="]).filter(|&at| at > 1));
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
    let swapped = if operator == "=" {
        true
    } else if operator == "in" {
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
            Meaning::Partial
                if last.name == "matches" && chain.links.len() == 1 && is_one_variant(&arguments) =>
            {
                Meaning::Equal
            }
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

/// Whether a Rust pattern is a plain path such as `Fault::Empty`, which only one value fits.
fn is_one_variant(pattern: &[&[Word]]) -> bool {
    matches!(pattern, [path @ [_, _, ..]] if path.iter().skip(1).step_by(2).all(|joint| joint.is(".")))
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
    // The first argument of `toHaveBeenNthCalledWith` picks the call.
    let arguments = &arguments[usize::from(matcher.phrase.starts_with("nth ") && !arguments.is_empty())..];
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
            alternatives: if is_about_patterns(&matcher.name) { alternatives_in(&all_arguments) } else { 1 },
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

/// Whether a matcher reads its text as a regular expression, in which a bar means "or".
pub fn is_about_patterns(matcher: &str) -> bool {
    let name = matcher.to_lowercase();
    ["match", "reg", "search", "=~"].iter().any(|sign| name.contains(sign))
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
