//! Finds the checks whose failure never reaches the runner: it is caught, or comes after the test's end.

use std::ops::Range;

use super::chain::Chain;
use super::matcher::VOCABULARY;
use super::model::Callback;
use super::outline::WordSpan;
use super::scope::Scope;
use super::shape::Construct;
use super::word::{Word, find};

/// Only so many words of a callback are searched for each check in it.
const MAX_CALLBACK: usize = 2000;

/// For each word of a file.
pub struct Unheard {
    is_caught: Vec<bool>,
    is_left_running: Vec<bool>,
}

impl Unheard {
    pub fn of(scope: &Scope) -> Self {
        let (outline, rules) = (scope.outline, &scope.outline.framework.assertions);
        let none = vec![false; outline.words.len()];
        let mut unheard = Self { is_caught: none.clone(), is_left_running: none };
        for (chain, path) in scope.chains.iter().filter(|_| rules.deferring.is_set()) {
            let words = outline.range_of(chain.words);
            let ignoring = chain.links.iter().skip(1).rfind(|link| {
                ["catch", "catchError"].contains(&link.name)
                    && link.calls.last().is_some_and(|handler| !objects(scope, handler))
            });
            if let Some(link) = ignoring {
                unheard.is_caught[words.start..words.start + link.offset].fill(true);
            }
            let is_kept = outline.words[..words.start].iter().rev().take(2).any(|word| word.is("="));
            if path == "Promise.allSettled" && !is_kept {
                unheard.is_caught[words.clone()].fill(true);
            }
            if (rules.asynchronous.matches(path) || rules.deferring.matches(path))
                && !is_waited_for(scope, chain, &words)
            {
                unheard.is_left_running[words].fill(true);
            }
        }
        unheard
    }

    pub fn is_swallowed(&self, scope: &Scope, at: usize) -> bool {
        self.is_caught.get(at) == Some(&true) || is_in_a_handler(scope, at)
    }

    pub fn is_left_running(&self, at: usize) -> bool {
        self.is_left_running.get(at) == Some(&true)
    }
}

/// Whether the value of the expression that starts at a word is awaited, returned or kept.
pub fn is_handed_on(scope: &Scope, at: usize) -> bool {
    const HANDS_ON: [&str; 10] = ["await", "return", "yield", "=>", "->", "=", "(", "[", ",", ":"];
    match &scope.outline.words[..at] {
        [.., discard, sign] if discard.is("_") && sign.is("=") => false,
        // A colon that ends a line opens a block.
        [.., colon] if colon.is(":") && scope.outline.line(at - 1) < scope.outline.line(at) => false,
        [.., before] => HANDS_ON.iter().any(|text| before.is(text)),
        [] => false,
    }
}

/// What tells the runner to wait for a callback that holds a word.
pub fn callback_round(scope: &Scope, at: usize) -> Callback {
    let words = &scope.outline.words;
    let mut lambdas = scope.around(Construct::Lambda, at);
    let (Some(test), Some(callback)) = (lambdas.next(), lambdas.next()) else { return Callback::None };
    let has = |span: &WordSpan, signs: &[&str]| {
        words[span.all.clone()].iter().take(MAX_CALLBACK).any(|word| signs.iter().any(|sign| word.is(sign)))
    };
    match () {
        () if has(callback, &["done"]) => Callback::Signals,
        () if has(test, &["await", "return", "plan", "assertions", "hasAssertions"]) => Callback::None,
        () => Callback::Silent,
    }
}

/// Whether a chain's promise is awaited or handed on, or the chain itself tells the runner when it is done.
fn is_waited_for(scope: &Scope, chain: &Chain, words: &Range<usize>) -> bool {
    const ENDS: [&str; 11] =
        ["done", "resolve", "callback", "cb", "Done", "Wait", "Result", "GetAwaiter", "join", "await", "get"];

    let last = chain.links.last().map_or("", |link| link.name);
    let is_one_of = |word: &Word, texts: &[&str]| texts.iter().any(|text| word.is(text));
    // `forEach` waits for a callback, unless that is asynchronous.
    let is_plain_loop = last == "forEach"
        && !chain
            .links
            .last()
            .and_then(|link| link.calls.last()?.first())
            .is_some_and(|first| first.is("async"));
    is_plain_loop
        || (last != "forEach" && is_handed_on(scope, words.start))
        || ENDS.contains(&last)
        || chain.words.iter().any(|word| is_one_of(word, &ENDS[..5]))
}

/// Whether a handler's code passes the failure on, or checks something itself.
fn objects(scope: &Scope, handler: &[Word]) -> bool {
    const SIGNS: [&str; 10] =
        ["raise", "reraise", "throw", "rethrow", "fail", "Fail", "flunk", "done", "reject", "XCTFail"];
    let rules = &scope.outline.framework.assertions;
    let is_sign =
        |text: &str| SIGNS.contains(&text) || rules.entry.matches(text) || rules.failure.matches(text);
    handler.iter().any(|word| word.is_name() && is_sign(&word.text))
}

fn is_in_a_handler(scope: &Scope, at: usize) -> bool {
    let Some(routine) = scope.owner(at).map(|owner| &scope.routines[owner]) else {
        return false;
    };
    let covers = |catch: &&WordSpan| {
        scope.around(Construct::Try, catch.all.start).last().is_none_or(|attempt| attempt.all.start < at)
    };
    let mut handlers = scope.outline.spans_in(Construct::Catch, &(at..routine.all.end)).filter(covers);
    let suppresses = |with: &WordSpan| {
        let header = &scope.outline.words[with.all.start..with.body.start];
        header.iter().any(|word| word.is("suppress"))
            && header.iter().any(|word| word.is("AssertionError") || word.is("Exception"))
    };
    handlers.any(|catch| swallows(scope, catch)) || scope.around(Construct::With, at).any(suppresses)
}

/// Whether a handler takes every failure and does nothing about it.
fn swallows(scope: &Scope, catch: &WordSpan) -> bool {
    let words = &scope.outline.words[catch.all.clone()];
    let header = if catch.body.is_empty() {
        find(words, &[":", "{"]).unwrap_or(words.len())
    } else {
        catch.body.start - catch.all.start
    };
    let is_type = |word: &&Word| word.is_name() && word.text.starts_with(char::is_uppercase);
    let last_type = words[..header].iter().rfind(is_type);
    let is_broad = last_type.is_none_or(|name| {
        VOCABULARY.any_error.matches(&name.text)
            || name.text.contains("Assert")
            || name.text.contains("Expectation")
    });
    is_broad && !objects(scope, &words[header..])
}
