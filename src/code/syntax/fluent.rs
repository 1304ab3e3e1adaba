//! Chains that make a request and then check the answer, link by link: MockMvc, WebTestClient,
//! REST Assured, supertest and their kin.

use super::chain::{Chain, ChainLink};
use super::claim::{Claim, Strength};
use super::framework::Framework;
use super::matcher::{Matcher, Meaning};
use super::meaning::of_matcher;
use super::spelling::{is_code, is_matcher, of_nested};
use super::word::{Word, WordKind};

/// Each claim with the words of its link. None if the chain is of another sort.
pub fn claims<'w>(framework: &Framework, chain: &Chain<'w>, path: &str) -> Option<Vec<(Claim, &'w [Word])>> {
    let rules = &framework.fluent;
    if !rules.path.matches(path) {
        return None;
    }
    let start = 1 + chain.links.iter().skip(1).position(|link| rules.start.matches(link.name))?;
    let has_request = chain.links[..start].iter().any(ChainLink::is_called);
    // `chai.expect(total)` is no request.
    if !has_request && framework.assertions.takes_subject.matches(chain.links[start].name) {
        return None;
    }
    let (request, mut aspect, mut found) = (chain.receiver(start), &[][..], Vec::new());
    for (at, link) in
        chain.links.iter().enumerate().skip(start).take_while(|(_, link)| !rules.end.matches(link.name))
    {
        let words = &chain.words
            [link.offset..chain.links.get(at + 1).map_or(chain.words.len(), |next| next.offset - 1)];
        if rules.selector.matches(link.name) {
            aspect = words;
        } else if link.is_called() && rules.check.matches(link.name) {
            found.extend(of_link(framework, request, aspect, link).into_iter().map(|claim| (claim, words)));
        }
    }
    Some(found)
}

fn of_link(framework: &Framework, request: &[Word], aspect: &[Word], link: &ChainLink) -> Vec<Claim> {
    let mut arguments = link.arguments();
    // `andExpect(status().isOk())` holds an aspect and its check.
    if link.name.starts_with("andExpect") && link.block.is_none() {
        let of_argument = |argument: &[Word]| match Chain::whole(argument) {
            Some(inner) if inner.is_called() => {
                let last = inner.links.len() - 1;
                of_link(framework, request, inner.receiver(last), &inner.links[last])
            }
            _ => vec![Claim::new(link.name, Strength::Unknown, request, argument)],
        };
        return arguments.into_iter().flat_map(of_argument).collect();
    }
    // A callback's own assertions count by themselves.
    if link.block.is_some() || arguments.first().is_some_and(|first| is_code(first)) {
        return Vec::new();
    }
    arguments.retain(|argument| !is_code(argument) && !argument[0].is("done"));
    let dot = Word::new(WordKind::Symbol, ".");
    let subject = |aspect: &[Word], keys: &[&[Word]]| [&[request, aspect], keys].concat().join(&dot);
    let matcher = Matcher::read(&[link.name]);
    let own = [Word::new(WordKind::Name, link.name)];
    let equal = |subject: &[Word], value: &[Word]| {
        of_matcher(&Matcher::of(Meaning::Equal, "fluent", false), subject, &[value])
    };
    let status = [Word::new(WordKind::Name, "status")];
    let is_number = |words: &[Word]| matches!(words, [only] if only.kind == WordKind::Number);
    match arguments[..] {
        // supertest's `expect(200)` and `expect(200, body)`.
        [code, ref body @ ..] if link.name == "expect" && is_number(code) => {
            let body = body.iter().flat_map(|body| equal(&subject(&own, &[]), body));
            equal(&subject(&status, &[]), code).into_iter().chain(body).collect()
        }
        [] if matches!(matcher.meaning, Meaning::Presence | Meaning::State)
            && !link.name.contains("Error") =>
        {
            of_matcher(&matcher, &subject(aspect, &[]), &[])
        }
        // The name is the value, as in `isOk()`, or a class of values, as in `is2xxSuccessful()`.
        [] => {
            let strength = if link.name.contains("xx") || link.name.ends_with("Successful") {
                Strength::Partial
            } else {
                Strength::Exact
            };
            vec![Claim::new(
                "fluent",
                strength,
                &subject(aspect, &[]),
                &[Word::new(WordKind::Text, link.name)],
            )]
        }
        [ref keys @ .., value] => {
            let subject = subject(if aspect.is_empty() { &own } else { aspect }, keys);
            match matcher.meaning {
                _ if is_matcher("is", value) || value[0].is("is") => {
                    of_nested(&framework.assertions, &subject, value, &[])
                }
                Meaning::Partial | Meaning::Size | Meaning::Above | Meaning::Below => {
                    of_matcher(&matcher, &subject, &[value])
                }
                _ => equal(&subject, value),
            }
        }
    }
}
