//! Tells a restructuring from a change of behaviour, where the diff proves neither.
//!
//! The weights are log-odds, fitted to the model-labelled changes of `tests/accuracy`.

use super::draft::Side;
use super::rewrite::{Rewrite, count, functions};
use crate::code::lex::{Class, Kind, Line, Token, find};
use crate::code::{Intent, when};

/// The least odds of a plain case, either way.
pub(super) const PLAIN: f32 = 1.0;

/// An `untested` accuses someone, so a close call goes to the author.
const BENEFIT_OF_THE_DOUBT: f32 = 0.5;

/// Above zero, the edit is taken to change behaviour.
pub(super) fn odds(edit: &Rewrite, intent: Intent) -> f32 {
    let values = edit.new_values();
    let odds = by_additions(edit, &values) + by_losses(edit) + by_place(edit) + by_message(intent) + 0.30
        - BENEFIT_OF_THE_DOUBT;
    if edit.plainly_restructures(intent) {
        odds.min(-PLAIN)
    } else if edit.plainly_changes_behaviour(&values, intent) {
        odds.max(PLAIN)
    } else {
        odds
    }
}

/// Whether a hunk has lines on this side only, inside a function that was there and stays.
fn has_lone_statement(side: &Side, other: &Side) -> bool {
    let whole: Vec<u32> = functions(side).map(|name| name.hash).collect();
    side.lines.iter().take(100).any(|line| {
        line.scope.function.is_some_and(|function| !whole.contains(&function.hash))
            && other.lines.binary_search_by_key(&line.hunk, |line| line.hunk).is_err()
    })
}

fn by_additions(edit: &Rewrite, values: &[&Token]) -> f32 {
    let Rewrite { gone, came, lost, gained, .. } = edit;
    let is_sentence = |token: &&Token| token.text(came.text).trim_ascii().contains(&b' ');
    let is_type = |token: &&Token| match token.kind {
        Kind::Name => token.text(came.text)[0].is_ascii_uppercase(),
        kind => matches!(kind, Kind::Symbol | Kind::Keyword) || token.is_any(["<", ">"]),
    };
    let is_called_here =
        |name: &Token| came.tokens().filter(|token| token.hash == name.hash).nth(1).is_some();
    let (helpers, entries): (Vec<Token>, Vec<Token>) =
        edit.new_functions().take(20).partition(is_called_here);
    let is_small = (1..=6).contains(&(lost.len() + gained.len())) && !gained.is_empty();
    0.35 * (gained.len() as f32).ln_1p()
        + when(values.len() * 25 > gained.len(), 0.80)
        + when(values.iter().any(is_sentence), 0.95)
        + when(count(gained, Kind::Branch) > count(lost, Kind::Branch), 0.90)
        + when(has_lone_statement(came, gone), 0.55)
        + when(!gained.is_empty() && gained.iter().all(is_type), -0.55)
        + when(values.is_empty() && count(gained, Kind::Name) == 0, -0.35)
        + when(!gone.lines.is_empty() && !helpers.is_empty(), -0.30)
        + when(!entries.is_empty() && functions(came).count() > functions(gone).count(), 0.20)
        + when(edit.is_shuffled && !helpers.is_empty(), -0.45)
        + when(is_small && came.lines.iter().all(|line| line.class == Class::Code), 0.30)
        - 1.50 * edit.moved
}

fn by_losses(Rewrite { gone, came, lost, gained, .. }: &Rewrite) -> f32 {
    -0.35 * (lost.len() as f32).ln_1p()
        + when(came.lines.is_empty(), -0.60)
        + when(count(lost, Kind::Branch) > count(gained, Kind::Branch), 0.55)
        + when(count(lost, Kind::Text) + count(lost, Kind::Number) > 0, 0.60)
        + when(has_lone_statement(gone, came), 0.35)
}

fn by_place(Rewrite { gone, came, elsewhere, .. }: &Rewrite) -> f32 {
    let lines = || came.lines.iter().chain(&gone.lines);
    let is_for_the_compiler = |line: &&Line| {
        let text = came.text_of(line).trim_ascii_start();
        text.starts_with(b"#") && (line.class == Class::Field || find(text, "cfg").is_some())
    };
    when(lines().all(|line| line.scope.function.is_none()), -0.80)
        + when(lines().all(|line| matches!(line.class, Class::Heading | Class::Field)), -0.50)
        + when(!came.lines.is_empty() && came.lines.iter().all(is_for_the_compiler), -1.75)
        + when(gone.text.is_empty(), -1.30)
        // A sweep over file after file is rarely about behaviour.
        - 0.50 * (elsewhere.edited_files as f32).ln_1p()
        - 0.70 * elsewhere.barren_files as f32 / (elsewhere.edited_files + elsewhere.barren_files + 1) as f32
}

fn by_message(intent: Intent) -> f32 {
    when(intent.refactors, -1.50)
        + when(intent.tidies && !intent.refactors, -0.90)
        + when(intent.serves_tools, -0.55)
        + when(intent.fixes && !intent.serves_tools, 1.45)
        + when(intent.speeds_up, -1.05)
        + when(intent.adds, 0.55)
        + when(intent.names_a_case, 0.65)
        + when(intent.is_announced, 0.80)
}
