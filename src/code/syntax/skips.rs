//! Finds what keeps each test from running: markers, calls, early returns and conditions.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::model::{Assertion, Form, Label, Skip};
use super::outline::{SyntaxOutline, WordSpan};
use super::routine::{Marker, Purpose, is_inner_attribute};
use super::scope::{Scope, assignment, is_one_sided};
use super::shape::Construct;
use super::word::{Word, WordKind, closing, compact, keyed, last_bracket, spaced, split, unwrapped};

/// Attributes that speak of a whole file or module stand among its first.
const MAX_OUTER_ATTRIBUTES: usize = 4;

/// The skips that apply to each routine, in the order of [`Scope::routines`].
pub fn by_routine(scope: &Scope, assertions: &[Vec<Assertion>]) -> Vec<Vec<Skip>> {
    let mut declared: FxHashMap<Option<usize>, Vec<Skip>> = FxHashMap::default();
    for (reach, skip) in from_calls(scope).chain(from_variables(scope)).chain(from_file(scope)) {
        declared.entry(reach).or_default().push(skip);
    }
    let skipping = |(reach, skips): (&Option<usize>, &Vec<Skip>)| {
        let routine = &scope.routines[(*reach)?];
        (routine.purpose == Purpose::Helper).then(|| (routine.name.as_str(), skips.clone()))
    };
    let helpers: FxHashMap<&str, Vec<Skip>> = declared.iter().filter_map(skipping).collect();
    let mut found: Vec<Vec<Skip>> = Vec::new();
    for (index, routine) in scope.routines.iter().enumerate() {
        let mut skips = routine
            .parent
            .map_or_else(|| declared.get(&None).cloned().unwrap_or_default(), |parent| found[parent].clone());
        skips.extend(declared.remove(&Some(index)).unwrap_or_default());
        skips.extend(routine.markers.iter().filter_map(|marker| from_marker(scope.outline, marker)));
        skips.extend(conditions_round(scope, index));
        if routine.purpose == Purpose::Test {
            let names = scope.outline.words[routine.all.clone()]
                .iter()
                .filter(|word| word.is_name() && !helpers.is_empty());
            skips.extend(names.filter_map(|name| helpers.get(name.text.as_str())).flatten().cloned());
            skips.extend(early_returns(scope, index, &assertions[index]));
            skips.extend(condition_round_checks(scope, &assertions[index]));
            skips.extend(marked_rows(scope, &assertions[index]));
        }
        skips.dedup();
        found.push(skips);
    }
    add_redefinitions(scope, &mut found);
    found
}

/// What a routine and those round it are marked with, and what `pytestmark` and its kin give them.
pub fn labels(scope: &Scope, routine: usize) -> Vec<Label> {
    let markers = scope.lineage(routine).flat_map(|outer| &scope.routines[outer].markers);
    let mut labels: Vec<Label> =
        markers.map(|marker| Label { line: marker.line, text: marker.text.clone() }).collect();
    let outline = scope.outline;
    let start = scope.routines[routine].all.start;
    let shared = scope.value_of("pytestmark", start).map(|value| outline.range_of(value));
    let outer =
        outline.spans_in(Construct::Attribute, &(0..start)).take(MAX_OUTER_ATTRIBUTES).filter(|span| {
            is_inner_attribute(outline, span)
                && scope.owner(span.all.start).is_none_or(|owner| scope.routines[owner].all.contains(&start))
        });
    let words = shared.into_iter().chain(outer.map(|span| span.all.clone()));
    labels.extend(words.map(|words| Label { line: outline.line(words.start), text: outline.quote(&words) }));
    labels
}

pub fn focus(scope: &Scope) -> Vec<Skip> {
    let markers =
        scope.routines.iter().filter(|routine| !routine.is_definition).flat_map(|routine| &routine.markers);
    let focused = markers.filter(|marker| scope.outline.framework.skips.focus.matches(&marker.form));
    focused
        .map(|marker| Skip {
            line: marker.line,
            text: marker.text.clone(),
            form: marker.form.clone(),
            always: true,
            breadth: 0,
        })
        .collect()
}

fn from_marker(outline: &SyntaxOutline, marker: &Marker) -> Option<Skip> {
    let rules = &outline.framework.skips;
    let words = &outline.words[marker.words.clone()];
    let widening = if words.is_empty() { count_joints(&marker.form) } else { breadth(words) };
    let (always, breadth) = match &marker.form {
        form if rules.harmless.matches(form) => return None,
        form if rules.always.matches(form) => (true, 0),
        form if rules.sometimes.matches(form) => {
            (form.contains("(true,") || form.contains("(true)"), widening)
        }
        form if rules.unless.matches(form) => {
            (form.contains("(false,") || form.contains("(false)"), -widening)
        }
        _ => return None,
    };
    Some(Skip { line: marker.line, text: marker.text.clone(), form: marker.form.clone(), always, breadth })
}

fn count_joints(text: &str) -> i32 {
    text.matches("||").count() as i32 - text.matches("&&").count() as i32
}

/// Alternatives less restrictions, in `a or b` as in `any(a, b)`.
fn breadth(words: &[Word]) -> i32 {
    let mut total = 0;
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let end =
            if words.get(at + 1).is_some_and(|next| next.is("(")) { closing(words, at + 1) } else { at };
        let inside = words.get(at + 2..end).unwrap_or_default();
        let extra = || split(inside, &[","]).len().saturating_sub(1) as i32;
        match word.text.as_str() {
            _ if word.kind == WordKind::Text => {}
            "or" | "||" => total += 1,
            "and" | "&&" => total -= 1,
            "any" => total += extra(),
            "all" => total -= extra(),
            "not" | "!" => (total, at) = (total - breadth(inside), end),
            _ => {}
        }
        at += 1;
    }
    total
}

/// A skip made by the statement at `words`, under whatever conditions stand round it.
fn statement(scope: &Scope, words: &Range<usize>, form: &str) -> Skip {
    let outline = scope.outline;
    let branches = scope.around(Construct::Branch, words.start);
    let conditions: Vec<&[Word]> =
        branches.map(|branch| unwrapped(&outline.words[branch.condition.clone()])).collect();
    let is_handled = [Construct::Catch, Construct::Arm]
        .iter()
        .any(|&shape| scope.around(shape, words.start).next().is_some());
    let always =
        !is_handled && conditions.iter().all(|condition| matches!(condition, [only] if only.is("true")));
    let breadth = conditions.iter().map(|condition| breadth(condition) - 1).sum();
    let form = conditions.iter().fold(form.to_owned(), |form, condition| form + " if " + &spaced(condition));
    Skip { line: outline.line(words.start), text: outline.quote(words), form, always, breadth }
}

fn from_calls<'s>(scope: &'s Scope) -> impl Iterator<Item = (Option<usize>, Skip)> + 's {
    let rules = &scope.outline.framework.skips;
    scope.chains.iter().filter_map(|(chain, path)| {
        let is_conditional = rules.conditional_call.matches(path);
        let words = scope.outline.range_of(chain.words);
        let owner = scope.owner(words.start).map(|owner| &scope.routines[owner]);
        let declares = owner.is_some_and(|owner| words.start <= owner.name_at);
        if declares || !(is_conditional || rules.call.matches(path)) {
            return None;
        }
        let mut skip = statement(scope, &words, path);
        if is_conditional {
            skip.always &= path.contains("assumeTrue") && compact(chain.words).contains("(false");
            skip.breadth -= breadth(chain.words);
        }
        Some((scope.reach(words.start), skip))
    })
}

/// `pytestmark = pytest.mark.skip` and `__test__ = False`.
fn from_variables<'s>(scope: &'s Scope) -> impl Iterator<Item = (Option<usize>, Skip)> + 's {
    let outline = scope.outline;
    let assignments =
        outline.all(Construct::Assignment).filter_map(|span| Some((span, assignment(outline, span)?)));
    let relevant =
        assignments.filter(|(_, (target, _))| outline.framework.skips.variable.matches(&spaced(target)));
    relevant.flat_map(move |(span, (_, value))| {
        let marks = last_bracket(value)
            .filter(|_| value[0].kind == WordKind::Open)
            .map_or(vec![value], |list| split(list, &[","]));
        marks.into_iter().filter_map(move |mark| {
            let skip = if mark[0].is("false") {
                statement(scope, &span.all, "off")
            } else {
                from_marker(outline, &Marker::of(outline, outline.range_of(mark)))?
            };
            Some((scope.reach(span.all.start), skip))
        })
    })
}

/// `#![cfg(..)]` and `//go:build ..`.
fn from_file<'s>(scope: &'s Scope) -> impl Iterator<Item = (Option<usize>, Skip)> + 's {
    let outline = scope.outline;
    let attributes = outline.all(Construct::Attribute).filter(|span| is_inner_attribute(outline, span));
    let attributes =
        attributes.map(|span| (scope.owner(span.all.start), Marker::of(outline, span.all.clone())));
    let comments = outline.comments.iter().filter_map(|comment| {
        let text = outline.source[comment.bytes.clone()].trim_end();
        let form = outline.framework.skips.file_comment.capture(text)?.to_owned();
        Some((None, Marker { form, text: text.to_owned(), line: comment.line, words: 0..0 }))
    });
    attributes.chain(comments).filter_map(|(reach, marker)| Some((reach, from_marker(outline, &marker)?)))
}

fn branch_skip(outline: &SyntaxOutline, branch: &WordSpan) -> Skip {
    let condition = unwrapped(&outline.words[branch.condition.clone()]);
    let heading = branch.condition.start.saturating_sub(1)..branch.condition.end;
    let always = matches!(condition, [only] if only.is("false") || only.is("0"));
    let is_unless = outline.words[heading.start].is("unless");
    Skip {
        line: outline.line(heading.start),
        text: outline.quote(&heading),
        form: compact(condition),
        always,
        breadth: if is_unless { breadth(condition) } else { -breadth(condition) },
    }
}

/// The `if`s between a routine and its parent.
fn conditions_round<'s>(scope: &'s Scope, index: usize) -> impl Iterator<Item = Skip> + 's {
    let routine = &scope.routines[index];
    let from = routine.parent.map_or(0, |parent| scope.routines[parent].all.start);
    let branches = scope.outline.spans_in(Construct::Branch, &(from..routine.all.start));
    branches
        .filter(|branch| branch.all.end >= routine.all.end && !has_tests_either_way(scope, branch))
        .map(|branch| branch_skip(scope.outline, branch))
}

/// Whether an `if` chooses between two sets of tests, as for two versions of a library.
fn has_tests_either_way(scope: &Scope, branch: &WordSpan) -> bool {
    let starts_in = |words: Range<usize>| {
        let first = scope.routines.partition_point(|routine| routine.all.start < words.start);
        scope.routines.get(first).is_some_and(|routine| routine.all.start < words.end)
    };
    !is_one_sided(scope.outline, branch)
        && starts_in(branch.body.clone())
        && starts_in(branch.body.end..branch.all.end)
}

/// An `if` that holds every one of a test's checks.
fn condition_round_checks(scope: &Scope, assertions: &[Assertion]) -> Option<Skip> {
    let holds_all = |branch: &&WordSpan| {
        let inside = |assertion: &Assertion| {
            branch.all.contains(&assertion.words.start) && !branch.condition.contains(&assertion.words.start)
        };
        is_one_sided(scope.outline, branch)
            && assertions.iter().filter(|assertion| assertion.form != Form::Row).all(inside)
    };
    let first = assertions.iter().find(|assertion| assertion.form != Form::Row)?;
    scope
        .around(Construct::Branch, first.words.start)
        .find(holds_all)
        .map(|branch| branch_skip(scope.outline, branch))
}

/// Returns that leave the test before a check, without having made one.
fn early_returns(scope: &Scope, index: usize, assertions: &[Assertion]) -> Vec<Skip> {
    let (outline, routine) = (scope.outline, &scope.routines[index]);
    let is_early = |leave: &&WordSpan| {
        let at = leave.all.start;
        let nesting: usize = [Construct::Function, Construct::Lambda, Construct::Block]
            .iter()
            .map(|&shape| scope.around(shape, at).count())
            .sum();
        let value = &outline.words[at + 1..leave.all.end];
        let is_bare = value.iter().all(|word| {
            !word.is_name() || ["Ok", "done", "Task", "CompletedTask"].contains(&word.text.as_str())
        });
        let enclosing = [Construct::Branch, Construct::Catch, Construct::Arm]
            .iter()
            .filter_map(|&shape| scope.around(shape, at).last())
            .max_by_key(|span| span.all.start);
        let has_checked = enclosing
            .is_some_and(|span| assertions.iter().any(|assertion| span.all.contains(&assertion.words.start)));
        // C# puts its local functions after a `return`.
        let is_in_later_function = |check: &Assertion| {
            outline.holding(Construct::Function, check.words.start).any(|function| function.all.start > at)
        };
        // `try { .. } catch (Error e) { return; } fail();`
        let expects_an_error = enclosing.is_some_and(|span| span.shape == Construct::Catch)
            && assertions.iter().any(|check| check.claim.matcher == "fail" && check.words.start > at);
        let precedes_check = assertions.iter().any(|assertion| {
            assertion.form != Form::Row && assertion.words.start > at && !is_in_later_function(assertion)
        });
        scope.owner(at) == Some(index)
            && !["continue", "break"].iter().any(|keyword| outline.words[at].is(keyword))
            && is_bare
            && precedes_check
            && !has_checked
            && !expects_an_error
            && (nesting <= 1 || nesting <= 1 + subtests_round(scope, index, at))
    };
    let returns = outline.spans_in(Construct::Return, &routine.all).filter(is_early);
    returns.map(|leave| statement(scope, &leave.all, "return")).collect()
}

/// How many unnamed subtests, such as a table's `t.Run`, hold a word of a test.
fn subtests_round(scope: &Scope, test: usize, word: usize) -> usize {
    let start = scope.routines[test].name_at;
    let holds = |words: Range<usize>| words.start > start && words.contains(&word);
    let is_subtest = |path: &str| scope.outline.framework.tests.call.matches(path);
    let before = |word: usize| {
        scope.chains.partition_point(|(chain, _)| scope.outline.range_of(chain.words).start < word)
    };
    scope.chains[before(start).min(before(word))..before(word)]
        .iter()
        .filter(|(chain, path)| holds(scope.outline.range_of(chain.words)) && is_subtest(path))
        .count()
}

/// `pytest.param(1, marks=pytest.mark.skip)` leaves the other rows running.
fn marked_rows(scope: &Scope, assertions: &[Assertion]) -> Vec<Skip> {
    let outline = scope.outline;
    let rows = assertions.iter().filter(|assertion| assertion.form == Form::Row);
    let cells = rows
        .filter_map(|row| last_bracket(&outline.words[row.words.clone()]))
        .flat_map(|inside| split(inside, &[","]));
    let marks = cells.map(keyed).filter(|(key, _)| *key == Some("marks"));
    let skips =
        marks.filter_map(|(_, mark)| from_marker(outline, &Marker::of(outline, outline.range_of(mark))));
    skips.map(|skip| Skip { always: false, ..skip }).collect()
}

/// Where a second definition replaces the first, the first never runs.
fn add_redefinitions(scope: &Scope, found: &mut [Vec<Skip>]) {
    let mut seen = FxHashMap::default();
    let tests = scope
        .routines
        .iter()
        .enumerate()
        .filter(|(_, routine)| routine.purpose == Purpose::Test && routine.is_definition);
    for (index, routine) in tests.filter(|_| scope.outline.framework.tests.redefinition_hides) {
        if let Some(first) = seen.insert((routine.parent, &routine.name), index) {
            let text = format!("a second definition of {}", routine.name);
            let line = scope.outline.line(routine.name_at);
            found[first].push(Skip { line, form: "redefined".to_owned(), text, always: true, breadth: 0 });
        }
    }
}
