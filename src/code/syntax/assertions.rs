//! Finds each routine's assertions, with what stands round them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::chain::{Chain, ChainLink};
use super::claim::{Claim, Strength};
use super::matcher::{Matcher, Meaning, VOCABULARY};
use super::meaning::{self, of_condition};
use super::model::{Assertion, Call, Form};
use super::routine::{Purpose, TestRoutine};
use super::scope::{Scope, is_one_sided};
use super::shape::Construct;
use super::unheard::{Unheard, callback_round, is_handed_on};
use super::word::{Word, WordKind, keyed, split, top_level};
use super::{fluent, rows, spelling};

/// The assertions of each routine, in the order of [`Scope::routines`].
pub fn by_routine(scope: &Scope) -> Vec<Vec<Assertion>> {
    let mut found = vec![Vec::new(); scope.routines.len()];
    let rules = &scope.outline.framework.assertions;
    let definitions = scope.definitions();
    let defined: FxHashSet<&str> = definitions.iter().map(|definition| definition.name.as_str()).collect();
    let unheard = &Unheard::of(scope);
    let mut plain_calls = Vec::new();
    for (chain, path) in &scope.chains {
        let words = scope.outline.range_of(chain.words);
        let Some(owner) = scope.owner(words.start).filter(|&owner| {
            words.start > scope.routines[owner].name_at
                || !scope.routines[owner].is_definition && words.start > scope.routines[owner].all.start
        }) else {
            continue;
        };
        if rules.failure.matches(path) {
            found[owner].extend(of_failure(scope, unheard, words));
            continue;
        }
        if let Some(links) = fluent::claims(scope.outline.framework, chain, path) {
            let of_link =
                |(claim, link)| assertion(scope, unheard, Form::Direct, claim, scope.outline.range_of(link));
            found[owner].extend(links.into_iter().map(of_link));
            continue;
        }
        let is_stub = scope.outline.framework.mocks.call.matches(path)
            && !rules.takes_subject.matches(chain.links[0].name);
        let is_local = own_call(chain).is_some_and(|link| defined.contains(link.name));
        let claims = if is_stub || is_local { Vec::new() } else { spelling::claims(rules, chain, path) };
        if claims.is_empty() {
            plain_calls.push((owner, chain));
        }
        found[owner].extend(
            claims.into_iter().map(|claim| assertion(scope, unheard, Form::Direct, claim, words.clone())),
        );
    }
    add_helper_calls(scope, unheard, &plain_calls, &mut found);
    for (index, routine) in
        scope.routines.iter().enumerate().filter(|(_, routine)| routine.purpose == Purpose::Test)
    {
        for marker in routine.markers.iter().filter(|marker| rules.raises_attribute.matches(&marker.form)) {
            let matcher = Matcher::of(Meaning::Raises, "expected_exception", false);
            let stated = scope.outline.words[marker.words.clone()]
                .iter()
                .skip_while(|word| !word.is("(") && !word.is("="));
            let claims = meaning::of_matcher(&matcher, &[], &[&stated.cloned().collect::<Vec<_>>()]);
            let stated = |claim| Assertion {
                line: marker.line,
                text: marker.text.clone(),
                ..assertion(scope, unheard, Form::Marker, claim, marker.words.clone())
            };
            found[index].extend(claims.into_iter().map(stated));
        }
        let rows = rows::of(scope, index).into_iter();
        found[index].extend(rows.map(|(claim, words)| assertion(scope, unheard, Form::Row, claim, words)));
    }
    found
}

/// `if got != want { t.Error(..) }` claims the opposite of its condition.
fn of_failure(scope: &Scope, unheard: &Unheard, words: Range<usize>) -> Vec<Assertion> {
    let outline = scope.outline;
    let Some(branch) = scope.around(Construct::Branch, words.start).last() else {
        // In a handler it only does what the exception would have done.
        if scope.around(Construct::Catch, words.start).next().is_some() {
            return Vec::new();
        }
        return vec![assertion(
            scope,
            unheard,
            Form::Direct,
            Claim::new("fail", Strength::Unknown, &[], &[]),
            words,
        )];
    };
    let in_else = !branch.body.contains(&words.start);
    let is_unless =
        branch.condition.start.checked_sub(1).is_some_and(|keyword| outline.words[keyword].is("unless"));
    let condition = &outline.words[branch.condition.clone()];
    let mut claims = of_condition(condition, in_else == is_unless);
    // `if diff := cmp.Diff(want, got); diff != ""`
    let comparison =
        claims.first().and_then(|claim| scope.value_of(&claim.subject.first()?.text, words.start));
    if let Some(diff) =
        comparison.filter(|value| Chain::whole(value).is_some_and(|chain| chain.path().ends_with("Diff")))
    {
        claims = of_condition(diff, false);
    }
    let heading = branch.all.start..branch.condition.end;
    let of_claim = |claim| {
        let inner = assertion(scope, unheard, Form::Direct, claim, branch.condition.clone());
        let conditions = inner.conditions.saturating_sub(usize::from(is_one_sided(outline, branch)));
        Assertion {
            conditions,
            text: outline.quote(&heading),
            words: branch.condition.start.min(words.start)..words.end,
            ..inner
        }
    };
    claims.into_iter().map(of_claim).collect()
}

fn add_helper_calls(
    scope: &Scope,
    unheard: &Unheard,
    calls: &[(usize, &Chain)],
    found: &mut [Vec<Assertion>],
) {
    let helpers = scope.routines.iter().zip(found.iter());
    let asserting =
        helpers.filter(|(routine, assertions)| routine.purpose == Purpose::Helper && !assertions.is_empty());
    let asserting: FxHashSet<&str> = asserting.map(|(routine, _)| routine.name.as_str()).collect();
    let is_asynchronous = |routine: &&TestRoutine| {
        scope.outline.words[routine.all.start..routine.name_at].iter().any(|word| word.is("async"))
    };
    let asynchronous: FxHashSet<&str> =
        scope.routines.iter().filter(is_asynchronous).map(|it| it.name.as_str()).collect();
    for (owner, chain) in calls {
        let asserts = |link: &&ChainLink| {
            asserting.contains(link.name) || scope.outline.framework.assertions.is_entry(link.name)
        };
        if let Some(link) = own_call(chain)
            .filter(asserts)
            .filter(|link| !link.arguments().is_empty() || asserting.contains(link.name))
        {
            let claim = rows::claim_of_cells(link.name, &link.arguments());
            let mut check =
                assertion(scope, unheard, Form::Helper, claim, scope.outline.range_of(chain.words));
            check.is_left_running |=
                asynchronous.contains(link.name) && !is_handed_on(scope, check.words.start);
            found[*owner].push(check);
        }
    }
}

/// A call to a free function, or to a method of the test's own class.
fn own_call<'c, 'w>(chain: &'c Chain<'w>) -> Option<&'c ChainLink<'w>> {
    match &chain.links[..] {
        [own, link] if ["self", "this", "static", "s", "suite"].contains(&own.name) => Some(link),
        [link] => Some(link),
        _ => None,
    }
    .filter(|link| link.is_called())
}

fn assertion(
    scope: &Scope,
    unheard: &Unheard,
    form: Form,
    mut claim: Claim,
    words: Range<usize>,
) -> Assertion {
    let at = words.start;
    let origin = scope.resolve(&claim.subject, at);
    let is_echo =
        |claim: &Claim| claim.subject == claim.expected && !claim.subject.iter().any(|word| word.is("("));
    let was_echo = is_echo(&claim);
    resolve_expected(scope, &mut claim, at);
    let is_constant = |words: &[Word]| !words.is_empty() && words.iter().all(Word::is_literal);
    let is_circular = was_echo
        || is_echo(&claim)
        || (origin == claim.expected && is_settled(scope, &claim.subject, at))
        || (is_constant(&claim.subject) && is_constant(&claim.expected));
    if form == Form::Direct && is_circular && !claim.subject.is_empty() && claim.strength == Strength::Exact {
        claim.strength = Strength::Nothing;
    }
    let branches: Vec<_> =
        scope.around(Construct::Branch, at).filter(|branch| is_one_sided(scope.outline, branch)).collect();
    Assertion {
        line: scope.outline.line(at),
        text: scope.outline.quote(&words),
        form,
        calls: calls(scope, &origin, &claim.subject, at),
        claim,
        origin,
        is_swallowed: unheard.is_swallowed(scope, at),
        is_left_running: unheard.is_left_running(at),
        callback: callback_round(scope, at),
        condition: branches
            .last()
            .map(|branch| {
                scope.outline.quote(&(branch.condition.start.saturating_sub(1)..branch.condition.end))
            })
            .unwrap_or_default(),
        is_for_version: scope.around(Construct::Branch, at).any(|branch| {
            !branch.condition.contains(&at)
                && scope.outline.words[branch.condition.clone()]
                    .iter()
                    .any(|word| VOCABULARY.version.matches(&word.text))
        }),
        conditions: branches.len(),
        lead: 0,
        words,
    }
}

/// Whether nothing but its assignment and this check touches a variable; a counter is not.
fn is_settled(scope: &Scope, subject: &[Word], at: usize) -> bool {
    let routine =
        scope.owner(at).map_or(&[][..], |owner| &scope.outline.words[scope.routines[owner].all.clone()]);
    !matches!(subject, [name] if routine.iter().filter(|word| *word == name).count() != 2)
}

/// Puts in the value of each expected operand that is a plain variable.
fn resolve_expected(scope: &Scope, claim: &mut Claim, at: usize) {
    let resolved = |operand: &[Word]| match keyed(operand).1 {
        [name] if name.is_name() => scope.value_of(&name.text, at).unwrap_or(operand).to_vec(),
        _ => operand.to_vec(),
    };
    let operands: Vec<Vec<Word>> = split(&claim.expected, &[","]).into_iter().map(resolved).collect();
    let expected = operands.join(&Word::new(WordKind::Symbol, ","));
    if expected != claim.expected
        && (claim.is_raising() || meaning::is_about_patterns(&claim.matcher) || claim.subject.is_empty())
    {
        claim.alternatives = claim.alternatives.max(meaning::alternatives_in(&expected));
    }
    let has_message = expected != claim.expected && expected.iter().any(|word| word.kind == WordKind::Text);
    if has_message && claim.is_raising() && !claim.negated {
        claim.strength = Strength::Exact;
    }
    claim.expected = expected;
}

/// The calls of the chain that gave the subject, or of the chain that a lone wrapper holds.
fn calls(scope: &Scope, origin: &[Word], subject: &[Word], at: usize) -> Vec<Call> {
    let starts = top_level(origin).filter_map(|start| Chain::at(origin, start));
    let mut found = Vec::new();
    for chain in starts {
        for (index, link) in
            chain.links.iter().enumerate().filter(|(index, link)| link.is_called() || *index > 0)
        {
            let head = subject
                .iter()
                .find(|word| !word.is("self") && !word.is("this") && !word.is("."))
                .filter(|head| head.is_name() && origin.first() != Some(head));
            let mut receiver: Vec<String> =
                head.iter().map(|head| head.text.clone()).filter(|_| index > 0).collect();
            receiver.extend(chain.links[..index].iter().map(|link| link.name.to_owned()));
            if let Some(value) = scope.value_of(chain.links[0].name, at).filter(|_| index > 0) {
                receiver.extend(
                    top_level(value)
                        .map(|at| &value[at])
                        .filter(|word| word.is_name())
                        .map(|word| word.text.clone()),
                );
            }
            let arguments =
                link.arguments().into_iter().flat_map(|argument| scope.resolve(keyed(argument).1, at));
            found.push(Call {
                name: link.name.to_owned(),
                receiver,
                inputs: arguments.filter(Word::is_literal).collect(),
            });
        }
    }
    found
}
