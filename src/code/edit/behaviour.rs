//! Measures the signals that tell a restructuring from a change of behaviour.

use std::sync::LazyLock;

use super::draft::Side;
use super::rewrite::{Rewrite, count, functions};
use crate::code::lex::{Class, Line, Token, TokenKind, begins, find};
use crate::code::{Bag, Intent, words};
use crate::config::VOCABULARY;
use crate::model::{Behaviour, flag};

/// With more edits than this, some may undo others.
const FEW_EDITS: usize = 3;
/// In bytes.
const MAX_WRITTEN_LINE: usize = 1000;

static TOOLING: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.tooling_words));

pub type Signals = Vec<(Behaviour, f32)>;

/// `edits` are those of the syntax diff, if there is one.
pub(super) fn signals(edit: &Rewrite, edits: Option<&[Behaviour]>, path: &str, intent: Intent) -> Signals {
    let mut signals =
        edits.map_or_else(|| vec![(Behaviour::NotParsed, flag(!edit.gone.text.is_empty()))], by_syntax);
    signals.extend(by_additions(edit));
    signals.extend(by_losses(edit));
    signals.extend(by_place(edit, path));
    signals.extend(by_message(intent));
    let signed = |odds: f32, above, below| (if odds > 0.0 { above } else { below }, odds.abs());
    signals.push(signed(intent.wording, Behaviour::WordsOfChange, Behaviour::WordsOfUpkeep));
    signals.push(signed(words::of_path(path).odds(), Behaviour::PathOfChange, Behaviour::PathOfUpkeep));
    signals.push((Behaviour::SaysSwap, flag(intent.tidies && edit.has_any_name(&intent.names))));
    signals.retain(|(_, value)| *value != 0.0);
    signals
}

fn by_syntax(edits: &[Behaviour]) -> Signals {
    let mut edits = edits.to_vec();
    edits.sort_unstable();
    let kinds = || edits.chunk_by(PartialEq::eq);
    // A large rewrite has edits of every kind, so each says less.
    let share = (kinds().count() as f32).sqrt().recip();
    let telling = edits.iter().filter(|edit| edit.is_telling()).count();
    let harmless = edits.iter().filter(|edit| edit.is_harmless()).count();
    let is_retyped_constant = edits == [Behaviour::TypeChanged, Behaviour::ConstantChanged];
    let whole = [
        (Behaviour::ManyEdits, (edits.len().max(1) as f32).ln()),
        (Behaviour::OnlyHarmlessEdits, flag(harmless == edits.len())),
        (Behaviour::LoneEdit, flag(matches!(edits[..], [only] if !only.is_incidental()))),
        (
            Behaviour::OneTellingEdit,
            flag(
                (1..=FEW_EDITS).contains(&telling)
                    && (telling + harmless == edits.len() || is_retyped_constant),
            ),
        ),
    ];
    kinds().map(|same| (same[0], share)).chain(whole).collect()
}

/// Whether a hunk has lines on this side only, inside a function that was there and stays.
fn has_lone_statement(side: &Side, other: &Side) -> bool {
    let whole: Vec<u32> = functions(side).map(|name| name.hash).collect();
    side.lines.iter().take(100).any(|line| {
        line.scope.function.is_some_and(|function| !whole.contains(&function.hash))
            && other.lines.binary_search_by_key(&line.hunk, |line| line.hunk).is_err()
    })
}

fn by_additions(edit: &Rewrite) -> [(Behaviour, f32); 14] {
    let Rewrite { gone, came, lost, gained, commit, .. } = edit;
    let values = edit.new_values();
    let is_sentence = |token: &&Token| token.text(came.text).trim_ascii().contains(&b' ');
    let is_type = |token: &&Token| match token.kind {
        TokenKind::Name => token.text(came.text)[0].is_ascii_uppercase(),
        kind => matches!(kind, TokenKind::Symbol | TokenKind::Keyword) || token.is_any(["<", ">"]),
    };
    let is_called_here =
        |name: &Token| came.tokens().filter(|token| token.hash == name.hash).nth(1).is_some();
    let (helpers, entries): (Vec<Token>, Vec<Token>) =
        edit.new_functions().take(20).partition(is_called_here);
    let words = || gained.iter().filter(|token| token.kind == TokenKind::Name || token.is_literal());
    let borrowed = words().filter(|token| commit.lost_words.contains(&token.hash)).count();
    let adds_logic = count(gained, TokenKind::Branch) > 0
        || came.lines.iter().any(|line| line.class == Class::Code && line.scope.function.is_some());
    [
        (Behaviour::TokensGained, (gained.len() as f32).ln_1p()),
        (Behaviour::DenseInNewValues, flag(values.len() * 25 > gained.len())),
        (Behaviour::NewSentence, flag(values.iter().any(is_sentence))),
        (Behaviour::MoreBranches, flag(count(gained, TokenKind::Branch) > count(lost, TokenKind::Branch))),
        (Behaviour::LoneStatementAdded, flag(has_lone_statement(came, gone))),
        (Behaviour::OnlyTypesGained, flag(!gained.is_empty() && gained.iter().all(is_type))),
        (Behaviour::NothingNamedGained, flag(values.is_empty() && count(gained, TokenKind::Name) == 0)),
        (Behaviour::HelperAdded, flag(!gone.lines.is_empty() && !helpers.is_empty())),
        (
            Behaviour::EntryAdded,
            flag(!entries.is_empty() && functions(came).count() > functions(gone).count()),
        ),
        (Behaviour::LinesShuffled, flag(edit.is_shuffled)),
        (Behaviour::MovedIn, edit.moved),
        (Behaviour::WordsFromElsewhere, borrowed as f32 / (words().count() + 1) as f32),
        (Behaviour::RepeatedEdit, edit.repeated),
        (Behaviour::OnlyAdds, flag(adds_logic && commit.source_lines.is_empty() && !edit.is_shuffled)),
    ]
}

fn by_losses(Rewrite { gone, came, lost, gained, commit, .. }: &Rewrite) -> [(Behaviour, f32); 7] {
    let moved_out = gone.lines.iter().filter(|line| commit.gained_lines.contains(&line.hash)).count();
    [
        (Behaviour::TokensLost, (lost.len() as f32).ln_1p()),
        (Behaviour::OnlyRemoves, flag(came.lines.is_empty() && !gone.lines.is_empty())),
        (Behaviour::SameWords, flag(lost.is_empty() && gained.is_empty())),
        (Behaviour::FewerBranches, flag(count(lost, TokenKind::Branch) > count(gained, TokenKind::Branch))),
        (Behaviour::ValuesLost, flag(count(lost, TokenKind::Text) + count(lost, TokenKind::Number) > 0)),
        (Behaviour::LoneStatementRemoved, flag(has_lone_statement(gone, came))),
        (Behaviour::MovedOut, moved_out as f32 / gone.lines.len().max(1) as f32),
    ]
}

fn by_place(Rewrite { gone, came, commit, .. }: &Rewrite, path: &str) -> [(Behaviour, f32); 11] {
    let lines = || came.lines.iter().chain(&gone.lines);
    let all = |holds: fn(&Line) -> bool| lines().next().is_some() && lines().copied().all(holds);
    let is_for_the_compiler = |line: &&Line| {
        let text = came.text_of(line).trim_ascii_start();
        text.starts_with(b"#") && (line.class == Class::Field || find(text, "cfg").is_some())
    };
    let is_conditional =
        |line: &&Line| begins(came.text_of(line).trim_ascii_start(), &VOCABULARY.build_conditions);
    let (with, without) = (commit.files_with_new_code as f32, commit.files_without_new_code as f32);
    [
        (Behaviour::OutsideFunctions, flag(all(|line| line.scope.function.is_none()))),
        (Behaviour::OnlyHeadings, flag(all(|line| matches!(line.class, Class::Heading | Class::Field)))),
        (
            Behaviour::ForTheCompiler,
            flag(!came.lines.is_empty() && came.lines.iter().all(is_for_the_compiler)),
        ),
        (
            Behaviour::PathOfTooling,
            flag(words::parts(path.as_bytes()).any(|word| TOOLING.has(words::stem(word)))),
        ),
        (Behaviour::BuiltConditionally, flag(came.lines.iter().take(100).any(is_conditional))),
        (Behaviour::Minified, flag(came.lines.iter().any(|line| line.bytes.len() > MAX_WRITTEN_LINE))),
        (Behaviour::HoldsCases, flag(came.lines.iter().any(|line| line.is_case))),
        (Behaviour::NewFile, flag(gone.text.is_empty())),
        (Behaviour::FilesWithNewCode, with.max(1.0).ln()),
        (Behaviour::FilesWithoutNewCode, flag(with + without > 1.0) * without / (with + without + 1.0)),
        (
            Behaviour::LooksLikeAScript,
            flag(came.text.starts_with(b"#!/") || (!path.contains('/') && !path.ends_with(".go"))),
        ),
    ]
}

fn by_message(intent: Intent) -> [(Behaviour, f32); 16] {
    [
        (Behaviour::SaysRefactor, intent.refactors),
        (Behaviour::SaysTidy, intent.tidies && !intent.refactors),
        (Behaviour::SaysTools, intent.serves_tools),
        (Behaviour::SaysFix, intent.fixes && !intent.serves_tools),
        (Behaviour::SaysFaster, intent.speeds_up),
        (Behaviour::SaysAdd, intent.adds),
        (Behaviour::SaysWhen, intent.names_a_case),
        (Behaviour::SaysSymptom, intent.names_a_symptom),
        (Behaviour::SaysLittle, !intent.says_much),
        (Behaviour::SaysNoChange, intent.denies_change),
        (Behaviour::MarkedFeatureOrFix, intent.is_marked_for_users),
        (Behaviour::MarkedChore, intent.is_marked_as_chore),
        (Behaviour::CitesTicket, intent.cites_ticket),
        (Behaviour::EditsChangelog, intent.edits_changelog),
        (Behaviour::EditsDependencies, intent.edits_dependencies),
        (Behaviour::EditsPages, intent.edits_pages),
    ]
    .map(|(signal, holds)| (signal, flag(holds)))
}
