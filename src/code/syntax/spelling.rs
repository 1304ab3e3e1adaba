//! Takes an assertion's call apart into subject, matcher and arguments, in each of the usual styles:
//! `assertEqual(x, 5)`, `expect(x).toBe(5)`, `assertThat(x, is(5))` and `x.Should().Be(5)`.

use super::chain::{Chain, ChainLink};
use super::claim::{Claim, Strength};
use super::framework::Assertions;
use super::matcher::{Matcher, Meaning, VOCABULARY};
use super::meaning::{self, fixedness, of_condition};
use super::word::{Word, WordKind, find, keyed, spaced};

/// The claims of a chain; none if it is not an assertion.
pub fn claims(rules: &Assertions, chain: &Chain, path: &str) -> Vec<Claim> {
    let entry = chain.links.iter().position(|link| rules.is_entry(link.name));
    let entry = entry.or_else(|| {
        rules.leading.matches(path).then(|| chain.links.iter().position(ChainLink::is_called))?
    });
    let Some(entry) = entry.or_else(|| rules.qualified.matches(path).then_some(1)) else {
        return Vec::new();
    };
    let links = &chain.links[entry..];
    // `expect.any(Date)` is a value in another check.
    if links.get(1).is_some_and(|next| {
        links[0].name == "expect" && !links[0].is_called() && VOCABULARY.wildcard.matches(next.name)
    }) {
        return Vec::new();
    }
    // What follows a promise's check says what becomes of its result.
    let handlers = links.iter().skip(1).position(|link| ["catch", "then", "finally"].contains(&link.name));
    let links = &links[..handlers.map_or(links.len(), |at| at + 1)];
    let receiver = chain.receiver(entry);
    let has_receiver = !matches!(receiver, [] | [Word { kind: WordKind::Symbol, .. }])
        && !matches!(receiver, [own] if own.is("self") || own.is("this"));
    if has_receiver && rules.on_subject.matches(links[0].name) {
        let subject = chain.links[0].arguments().first().copied().filter(|_| chain.links[0].name == "_");
        return of_steps(rules, subject.unwrap_or(receiver), links, &[]);
    }
    let Some(called) = links.iter().position(ChainLink::is_called) else {
        return Vec::new();
    };
    let (call, rest) = (&links[called], &links[called + 1..]);
    let mut arguments = call.arguments();
    if arguments.first().is_some_and(|first| rules.context.matches(&spaced(first))) {
        arguments.remove(0);
    }
    match called {
        _ if rules.takes_subject.matches(call.name) => of_subject(rules, call, &arguments, rest, called == 0),
        // `is_expected.to eq 5` has its subject elsewhere.
        1.. if matches!(call.name, "to" | "not_to" | "to_not") => of_steps(rules, &[], links, &[]),
        // `s.Require().Equal(a, b)`
        0 if arguments.is_empty() && !rest.is_empty() => of_function(rules, &rest[..1], rest[0].arguments()),
        _ => of_function(rules, &links[..=called], arguments),
    }
}

fn of_subject(
    rules: &Assertions,
    call: &ChainLink,
    arguments: &[&[Word]],
    rest: &[ChainLink],
    is_bare: bool,
) -> Vec<Claim> {
    let subject = arguments.first().copied().or(call.block).unwrap_or_default();
    let is_message = |words: &[Word]| words[0].kind == WordKind::Text;
    match arguments {
        // `assertThatThrownBy(code).isInstanceOf(Error.class)`
        _ if Matcher::read(&[call.name]).meaning == Meaning::Raises => {
            let all = arguments.iter().copied().chain(rest.iter().flat_map(ChainLink::arguments));
            let (code, stated): (Vec<_>, Vec<_>) = all.partition(|argument| is_code(argument));
            meaning::of_matcher(
                &Matcher::of(Meaning::Raises, call.name, false),
                code.first().unwrap_or(&subject),
                &stated,
            )
        }
        // `assertWithMessage("why").that(x).isNull()`
        _ if rest.first().is_some_and(|next| next.name == "that") => {
            of_subject(rules, &rest[0], &rest[0].arguments(), &rest[1..], true)
        }
        _ if !rest.is_empty() => of_steps(rules, subject, rest, &[]),
        // Dart's `expect(total, 5)`.
        [_, value, ..] if rules.only_matchers.is_set() => match Chain::whole(value) {
            Some(chain) if rules.only_matchers.matches(chain.links[0].name) => {
                of_nested(rules, subject, value, &[])
            }
            _ => meaning::of_matcher(&Matcher::of(Meaning::Equal, "equals", false), subject, &[value]),
        },
        [condition, ..] if rules.takes_condition => of_condition(condition, false),
        [reason, subject, matcher] if is_message(reason) => of_nested(rules, subject, matcher, &[]),
        [reason, condition] if is_message(reason) && rules.message_first => of_condition(condition, false),
        [_, matcher, ..] if !is_message(matcher) => of_nested(rules, subject, matcher, &[]),
        [_] if is_bare && Matcher::read(&[call.name]).meaning == Meaning::Plain => {
            vec![Claim::new(call.name, Strength::Nothing, subject, &[])]
        }
        _ => of_condition(subject, false),
    }
}

/// A matcher that is passed as an argument, as in `to(eq(5))`. Anything else is the expected value.
pub fn of_nested<'w>(
    rules: &Assertions,
    subject: &[Word],
    matcher: &'w [Word],
    prefix: &[&'w str],
) -> Vec<Claim> {
    if let [be, operator, limit @ ..] = matcher
        && be.is("be")
        && operator.kind == WordKind::Symbol
        && !operator.is(".")
    {
        let matcher = Matcher { meaning: Meaning::Operator, ..Matcher::read(prefix) };
        return meaning::of_matcher(&matcher, subject, &[std::slice::from_ref(operator), limit]);
    }
    match Chain::whole(matcher) {
        Some(chain) => of_steps(rules, subject, &chain.links, prefix),
        None => vec![Claim::new("", Strength::Unknown, subject, matcher)],
    }
}

/// Each called link is a matcher, spelt together with the uncalled links before it.
fn of_steps<'w>(
    rules: &Assertions,
    subject: &[Word],
    links: &[ChainLink<'w>],
    prefix: &[&'w str],
) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    let mut names = prefix.to_vec();
    let mut is_choice = false;
    for (at, link) in links.iter().enumerate() {
        is_choice |= link.name.eq_ignore_ascii_case("or");
        names.push(link.name);
        let arguments = link.arguments();
        let matcher = Matcher::read(&names);
        let is_last = at + 1 == links.len();
        if !is_last
            && (!link.is_called()
                || (arguments.is_empty() && link.types.is_empty() && matcher.meaning == Meaning::Plain))
        {
            continue;
        }
        let wraps = |argument: &&[Word]| is_wrapper(link.name) && is_matcher(link.name, argument);
        match (matcher.meaning, claims.last_mut()) {
            _ if !arguments.is_empty() && (wraps(&arguments[0])) => {
                let inner = arguments.iter().filter(|argument| wraps(argument));
                let prefix: &[&str] = if matcher.negated { &["not"] } else { &[] };
                let inner = inner.flat_map(|argument| of_nested(rules, subject, argument, prefix)).collect();
                claims.extend(if matcher.meaning == Meaning::Either { Claim::either(inner) } else { inner });
            }
            (Meaning::Near, last) if matcher.phrase == "within" && arguments.len() == 1 => {
                let slack = meaning::tolerance(arguments[0]).into_iter().collect();
                let centre =
                    links.get(at + 1).and_then(|next| next.calls.last().copied()).unwrap_or_default();
                let base = last.map_or_else(
                    || Claim::new(link.name, Strength::Partial, subject, centre),
                    |last| last.clone(),
                );
                claims.pop();
                claims.push(Claim { slack, strength: Strength::Partial, ..base });
            }
            (Meaning::Plain, _) if !link.types.is_empty() && arguments.is_empty() => {
                claims.push(Claim::new(link.name, Strength::Unknown, subject, link.types))
            }
            (Meaning::Plain, _) if link.is_called() && arguments.is_empty() => {
                claims.push(Claim::new(link.name, Strength::Nothing, subject, &[]))
            }
            _ => claims.extend(of_operands(rules, matcher, subject, with_types(link, arguments))),
        }
        names.clear();
    }
    if is_choice { Claim::either(claims) } else { claims }
}

/// A link whose argument may be another matcher.
fn is_wrapper(name: &str) -> bool {
    let wrappers = [
        "to",
        "not_to",
        "to_not",
        "should",
        "should_not",
        "and",
        "or",
        "is",
        "not",
        "allOf",
        "anyOf",
        "To",
        "ToNot",
        "NotTo",
        "toNot",
        "toEventually",
        "must",
        "shouldNot",
    ];
    wrappers.contains(&name)
}

/// `is(5)` holds a value and `is(notNullValue())` a matcher; `to` never holds a value.
pub fn is_matcher(wrapper: &str, argument: &[Word]) -> bool {
    let known =
        |chain: Chain| chain.is_called() && Matcher::read(&[chain.links[0].name]).meaning != Meaning::Unknown;
    argument[0].is_name() && (!matches!(wrapper, "is" | "not") || Chain::whole(argument).is_some_and(known))
}

fn with_types<'w>(link: &ChainLink<'w>, mut arguments: Vec<&'w [Word]>) -> Vec<&'w [Word]> {
    let meaning = Matcher::read(&[link.name]).meaning;
    if !link.types.is_empty() && matches!(meaning, Meaning::Raises | Meaning::Presence) {
        arguments.insert(0, link.types);
    }
    arguments
}

/// The style in which the subject is one of the arguments.
fn of_function<'w>(
    rules: &Assertions,
    links: &[ChainLink<'w>],
    mut arguments: Vec<&'w [Word]>,
) -> Vec<Claim> {
    let names: Vec<&str> = links.iter().map(|link| link.name).collect();
    let call = &links[links.len() - 1];
    let mut matcher = Matcher::read(&names);
    // `assert.Error(t, err)` and `assert_ok!(result)` say only which way a result went.
    if matcher.meaning == Meaning::Holds && call.name.ends_with("_ok") {
        matcher.meaning = Meaning::Presence;
    }
    if matcher.meaning == Meaning::Plain
        && ["is", "Is", "is_not", "IsNot"].iter().any(|end| call.name.ends_with(end))
    {
        matcher.meaning = Meaning::Equal;
    }
    let operands = match matcher.meaning {
        Meaning::Holds | Meaning::Fails | Meaning::Plain | Meaning::State => 1,
        Meaning::Presence
            if !matcher.phrase.contains(' ')
                && !matcher.phrase.contains("instance")
                && !matcher.phrase.contains("type") =>
        {
            1
        }
        Meaning::Near | Meaning::Between | Meaning::Operator => 3,
        _ => 2,
    };
    let is_text = |argument: &&[Word]| argument[0].kind == WordKind::Text;
    if rules.message_first
        && arguments.len() > operands
        && is_text(&arguments[0])
        && !arguments[operands..].last().is_some_and(|last| is_text(last) || is_code(last))
    {
        arguments.remove(0);
    }
    let subject_at = match (matcher.meaning, &arguments[..]) {
        (Meaning::Raises, _) => {
            arguments.iter().position(|argument| is_code(argument) || is_plain_call(argument))
        }
        // `expectExceptionMessage(text)` is about whatever follows.
        (_, []) | (Meaning::Equal, [[Word { kind: WordKind::Text, .. }, ..]]) => None,
        (
            Meaning::Holds
            | Meaning::Fails
            | Meaning::Plain
            | Meaning::State
            | Meaning::Operator
            | Meaning::Between,
            _,
        )
        | (_, [_]) => Some(0),
        (Meaning::Presence, _) if operands == 1 => Some(0),
        (Meaning::Above | Meaning::Below, _) => Some(usize::from(rules.bound_first)),
        (_, [first, second, ..]) if fixedness(first) != fixedness(second) => {
            Some(usize::from(fixedness(first) > fixedness(second)))
        }
        _ => Some(usize::from(rules.expected_first)),
    };
    let subject = subject_at.map(|at| arguments.remove(at)).or(call.block).unwrap_or_default();
    let arguments = match matcher.meaning {
        Meaning::Raises | Meaning::Unknown => with_types(call, arguments),
        Meaning::Equal => {
            let tolerance = arguments.get(1).filter(|extra| is_tolerance(extra));
            matcher.meaning = if tolerance.is_some() { Meaning::Near } else { Meaning::Equal };
            arguments.truncate(1 + usize::from(tolerance.is_some()));
            arguments
        }
        _ => with_types(call, arguments.into_iter().take(operands - 1).collect()),
    };
    of_operands(rules, matcher, subject, arguments)
}

fn of_operands(
    rules: &Assertions,
    mut matcher: Matcher,
    subject: &[Word],
    mut arguments: Vec<&[Word]>,
) -> Vec<Claim> {
    if matcher.meaning == Meaning::Plain
        || (matcher.meaning == Meaning::Equal && !matcher.phrase.contains("called"))
    {
        matcher.meaning = if arguments.get(1).is_some_and(|extra| is_tolerance(extra)) {
            Meaning::Near
        } else {
            matcher.meaning
        };
        arguments.truncate(1 + usize::from(matcher.meaning == Meaning::Near));
    }
    let mut claims = meaning::of_matcher(&matcher, subject, &arguments);
    let counts_digits = matches!(arguments.get(1), Some([digits]) if !digits.text.contains('.'))
        && rules.digits.matches(&matcher.name);
    for slack in claims.iter_mut().flat_map(|claim| &mut claim.slack).filter(|_| counts_digits) {
        *slack = ('.', -slack.1);
    }
    claims
}

fn is_tolerance(argument: &[Word]) -> bool {
    matches!(keyed(argument).1, [number] if number.kind == WordKind::Number)
}

/// `load(url)`, whose promise is to fail, as opposed to a type or a message.
fn is_plain_call(argument: &[Word]) -> bool {
    let is_call = |chain: Chain| {
        chain.is_called()
            && chain.links[0].name.starts_with(char::is_lowercase)
            && !["typeof", "re"].contains(&chain.links[0].name)
    };
    Chain::whole(argument).is_some_and(is_call)
}

pub fn is_code(argument: &[Word]) -> bool {
    find(argument, &["=>", "->", "lambda", "function", "func", "fn", "||", "do"]).is_some()
}
