//! Finds what each test puts in the place of real code.

use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::model::Mock;
use super::outline::WordSpan;
use super::scope::{Scope, assignment};
use super::shape::Construct;
use super::word::{Word, WordKind, keyed, split};

/// The mocks that apply to each routine, in the order of [`Scope::routines`].
pub fn by_routine(scope: &Scope) -> Vec<Vec<Mock>> {
    let mut declared: FxHashMap<Option<usize>, Vec<Mock>> = FxHashMap::default();
    let calls = scope.chains.iter().filter_map(|(chain, path)| from_call(scope, chain, path));
    let replacements =
        scope.outline.all(Construct::Assignment).filter_map(|span| from_replacement(scope, span));
    for (at, mock) in calls.chain(replacements) {
        declared.entry(scope.reach(at)).or_default().push(mock);
    }
    let mut found: Vec<Vec<Mock>> = Vec::new();
    for (index, routine) in scope.routines.iter().enumerate() {
        let mut mocks = routine
            .parent
            .map_or_else(|| declared.get(&None).cloned().unwrap_or_default(), |parent| found[parent].clone());
        mocks.extend(declared.remove(&Some(index)).unwrap_or_default());
        found.push(mocks);
    }
    found
}

fn from_call(scope: &Scope, chain: &Chain, path: &str) -> Option<(usize, Mock)> {
    let (outline, rules) = (scope.outline, &scope.outline.framework.mocks);
    let is_module = rules.module.matches(path);
    let calls_through = || {
        chain.words.iter().any(|word| {
            [
                "and_call_original",
                "wraps",
                "thenCallRealMethod",
                "requireActual",
                "importActual",
                "importOriginal",
            ]
            .contains(&word.text.as_str())
        })
    };
    let is_plain_check = || path.starts_with("expect") && !chain.words.iter().any(|word| word.is("receive"));
    if !(is_module || rules.call.matches(path)) || calls_through() || is_plain_check() {
        return None;
    }
    let words = outline.range_of(chain.words);
    let names = if is_module { module_name(chain).into_iter().collect() } else { replaced_names(chain) };
    let sides =
        scope.around(Construct::Assignment, words.start).last().and_then(|span| assignment(outline, span));
    let is_value =
        |value: &[Word]| Chain::whole(value).is_some_and(|whole| std::ptr::eq(whole.words, chain.words));
    let target =
        sides.filter(|(_, value)| is_value(value)).map(|(target, _)| names_in(target)).unwrap_or_default();
    Some((
        words.start,
        Mock { line: outline.line(words.start), text: outline.quote(&words), names, target, is_module },
    ))
}

/// `tax = lambda ..` or `fees.Delivery = func(..)` in a test.
fn from_replacement(scope: &Scope, span: &WordSpan) -> Option<(usize, Mock)> {
    let outline = scope.outline;
    let (target, value) = assignment(outline, span)?;
    let value = outline.range_of(value);
    outline.spans_in(Construct::Lambda, &value).next().filter(|lambda| lambda.all == value)?;
    let (line, text) = (outline.line(span.all.start), outline.quote(&span.all));
    Some((span.all.start, Mock { line, text, names: Vec::new(), target: names_in(target), is_module: false }))
}

fn module_name(chain: &Chain) -> Option<String> {
    let path = chain.words.iter().find(|word| word.kind == WordKind::Text)?;
    Some(path.text.rsplit('/').next()?.split('.').next()?.to_owned())
}

/// The links, and the names in the arguments that say what is replaced; not what is returned.
fn replaced_names(chain: &Chain) -> Vec<String> {
    let mut names = Vec::new();
    for link in &chain.links {
        names.push(link.name.trim_start_matches("expect_").to_owned());
        if link.name.to_lowercase().contains("return") || link.name.starts_with("mockImpl") {
            continue;
        }
        names.extend(names_in(link.types));
        let arguments = link.calls.first().map(|call| split(call, &[","])).unwrap_or_default();
        let count =
            if arguments.first().is_some_and(|first| first[0].kind == WordKind::Text) { 1 } else { 2 };
        let naming = arguments.iter().take(count).filter(|argument| keyed(argument).0.is_none());
        names.extend(naming.flat_map(|argument| {
            names_in(
                argument.split(|word| word.is("and_return") || word.is("with")).next().unwrap_or_default(),
            )
        }));
    }
    names
}

/// Names, and strings, which may be dotted paths.
fn names_in(words: &[Word]) -> Vec<String> {
    let named = words.iter().filter(|word| word.is_name() || word.kind == WordKind::Text);
    named.map(|word| word.text.clone()).collect()
}
