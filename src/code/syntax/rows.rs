//! The rows of data that a test is run on: in attributes, `each` calls, providers and tables.

use std::ops::Range;

use super::chain::Chain;
use super::claim::{Claim, Strength};
use super::matcher::is_expectation;
use super::routine::{Purpose, TestRoutine};
use super::scope::Scope;
use super::shape::Construct;
use super::word::{Word, WordKind, keyed, last_bracket, split, top_level};

/// Each row as a claim, with its words.
pub fn of(scope: &Scope, test: usize) -> Vec<(Claim, Range<usize>)> {
    let routine = &scope.routines[test];
    let mut rows = from_markers(scope, routine);
    let own = &scope.outline.words[routine.all.clone()];
    if !routine.is_definition
        && let Some(chain) = Chain::at(own, 0)
    {
        let tables = chain.links.iter().filter(|link| ["each", "for", "with"].contains(&link.name));
        rows.extend(tables.filter_map(|link| link.calls.first()).flat_map(|table| elements(scope, table)));
    }
    rows.extend(from_loops(scope, test));
    rows.into_iter().map(|row| (claim_of_row(row), scope.outline.range_of(row))).collect()
}

fn claim_of_row(row: &[Word]) -> Claim {
    match row {
        // Cells in one string, as `@CsvSource` has them.
        [line] if line.kind == WordKind::Text => {
            let cell = |text: &str| {
                Word::new(if text.parse::<f64>().is_ok() { WordKind::Number } else { WordKind::Text }, text)
            };
            let cells: Vec<Word> = line.text.split(',').map(str::trim).map(cell).collect();
            claim_of_cells("", &cells.chunks(1).collect::<Vec<_>>())
        }
        _ => claim_of_cells("", &cells(row)),
    }
}

fn from_markers<'o>(scope: &Scope<'o>, routine: &TestRoutine) -> Vec<&'o [Word]> {
    let tests = &scope.outline.framework.tests;
    let mut rows = Vec::new();
    for marker in &routine.markers {
        let words = &scope.outline.words[marker.words.clone()];
        let call = Chain::all(words)
            .find(|chain| chain.links.last().is_some_and(|last| last.is_called() && !last.name.is_empty()));
        if tests.row_attribute.matches(&marker.form) {
            rows.extend(call.map(|call| call.words));
        } else if tests.rows_attribute.matches(&marker.form) {
            let arguments = call.and_then(|call| Some(call.links.last()?.arguments())).unwrap_or_default();
            let names_columns = marker.form.contains("parametrize");
            rows.extend(
                arguments
                    .get(usize::from(names_columns))
                    .into_iter()
                    .flat_map(|table| elements(scope, keyed(table).1)),
            );
        } else if tests.provider_attribute.matches(&marker.form) {
            let named = |name: &str| {
                marker.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|part| part == name)
            };
            let providers =
                scope.routines.iter().filter(|other| other.purpose == Purpose::Helper && named(&other.name));
            rows.extend(
                providers.flat_map(|provider| {
                    first_table(&scope.outline.words[provider.name_at..provider.all.end])
                }),
            );
        }
    }
    rows
}

/// The rows of the tables that a test loops over.
fn from_loops<'o>(scope: &Scope<'o>, test: usize) -> Vec<&'o [Word]> {
    let (outline, all) = (scope.outline, &scope.routines[test].all);
    let mut rows: Vec<&[Word]> = Vec::new();
    for at in all.clone().filter(|&at| scope.owner(at) == Some(test)) {
        let word = &outline.words[at];
        let in_loop = || {
            outline.words[at.saturating_sub(12).max(all.start)..at]
                .iter()
                .any(|word| word.is("for") || word.is("foreach"))
        };
        if !(word.is("range") || word.is("in") || word.is("of"))
            || !in_loop()
            || scope.around(Construct::Attribute, at).next().is_some()
        {
            continue;
        }
        let rest = &outline.words[at + 1..all.end];
        let table = match rest {
            [name, next, ..] if name.is_name() && !name.is("map") && !next.is("(") => {
                scope.value_of(&name.text, at).unwrap_or_default()
            }
            [open, ..] if open.kind == WordKind::Open || open.is("map") => {
                let ends_table = |&end: &usize| {
                    rest[end].is(":")
                        || rest[end].kind == WordKind::Close
                        || (rest[end].is("{")
                            && rest[..end].last().is_some_and(|last| last.kind == WordKind::Close)
                            && !is_struct_body(&rest[..end]))
                };
                &rest[..top_level(rest).find(ends_table).unwrap_or(0)]
            }
            _ => continue,
        };
        let found = elements(scope, table);
        if found.iter().all(|row| last_bracket(row).is_some())
            && !found.first().is_some_and(|first| rows.iter().any(|row| std::ptr::eq(*row, *first)))
        {
            rows.extend(found);
        }
    }
    rows
}

/// Whether these words end with the fields of `struct { ... }`.
fn is_struct_body(words: &[Word]) -> bool {
    top_level(words).last().is_some_and(|open| open > 0 && words[open - 1].is("struct"))
}

/// The elements of a list, or of the list that a variable holds.
fn elements<'o>(scope: &Scope<'o>, table: &'o [Word]) -> Vec<&'o [Word]> {
    let at = scope.outline.range_of(table).start;
    let table = match table {
        [name] if name.is_name() => scope.value_of(&name.text, at).unwrap_or_default(),
        _ => table,
    };
    let is_call = Chain::whole(table).is_some_and(|chain| chain.is_called());
    last_bracket(table).filter(|_| !is_call).map(|inside| split(inside, &[","])).unwrap_or_default()
}

/// What a provider yields, or else its first bracket that holds nothing but bracketed rows.
fn first_table(words: &[Word]) -> Vec<&[Word]> {
    let yielded =
        words.split(|word| word.is("yield")).skip(1).filter_map(|rest| split(rest, &[";"]).first().copied());
    let yielded: Vec<&[Word]> = yielded.collect();
    if !yielded.is_empty() {
        return yielded;
    }
    let opens = (0..words.len()).filter(|&at| words[at].kind == WordKind::Open);
    let mut lists = opens.map(|open| split(&words[open + 1..super::word::closing(words, open)], &[","]));
    lists
        .find(|rows| {
            !rows.is_empty()
                && rows.iter().all(|row| last_bracket(row).is_some_and(|cells| !cells.is_empty()))
        })
        .unwrap_or_default()
}

fn cells(row: &[Word]) -> Vec<&[Word]> {
    let mut cells = last_bracket(row).map_or_else(|| vec![row], |inside| split(inside, &[","]));
    if let [only] = cells[..]
        && only.len() < row.len()
        && only[0].is("[")
    {
        cells = last_bracket(only).map_or(cells, |inside| split(inside, &[","]));
    }
    let is_label =
        |key: &str| ["name", "id", "desc", "description", "title", "marks", "TestName"].contains(&key);
    cells.retain(|cell| !keyed(cell).0.is_some_and(is_label));
    cells
}

/// The cells named as expectations are what is expected; if none has a name, the last is.
pub fn claim_of_cells(name: &str, cells: &[&[Word]]) -> Claim {
    let has_keys = cells.iter().any(|cell| keyed(cell).0.is_some());
    let is_expected = |at: usize| match keyed(cells[at]).0 {
        Some(key) => is_expectation(key),
        None => !has_keys && at > 0 && at + 1 == cells.len(),
    };
    let joined = |expected: bool| {
        let chosen: Vec<&[Word]> =
            (0..cells.len()).filter(|&at| is_expected(at) == expected).map(|at| cells[at]).collect();
        chosen.join(&Word::new(WordKind::Symbol, ","))
    };
    Claim::new(name, Strength::Unknown, &joined(false), &joined(true))
}
