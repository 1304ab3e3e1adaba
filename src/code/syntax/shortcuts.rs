//! Finds the ways through production code that answer with a literal.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::model::Shortcut;
use super::outline::WordSpan;
use super::scope::Scope;
use super::shape::Construct;
use super::word::{self, Word, WordKind, closing, split};

pub fn find(scope: &Scope) -> Vec<Shortcut> {
    let mut found: Vec<Shortcut> =
        scope.outline.spans.iter().filter_map(|span| from_span(scope, span)).collect();
    let words = &scope.outline.words;
    let is_lookup = |run: &&[Word]| run[0].is_name() && run[1].is("[") && run[2].is_name();
    let looked_up: FxHashSet<&str> =
        words.windows(3).filter(is_lookup).map(|run| run[0].text.as_str()).collect();
    for at in 0..words.len() {
        if words[at].is("{") || words[at].is("[") {
            found.extend(from_map(scope, at, &looked_up));
        } else if words[at].is("(") && at > 0 && ["of", "mapOf"].iter().any(|name| words[at - 1].is(name)) {
            found.extend(from_pairs(scope, at));
        } else if words[at].is("?") {
            found.extend(from_ternary(scope, at));
        } else if words[at].is("if") {
            found.extend(from_conditional(scope, at));
        }
    }
    found
}

fn from_span(scope: &Scope, span: &WordSpan) -> Option<Shortcut> {
    let words = &scope.outline.words;
    let (condition, body) = match span.shape {
        Construct::Branch => (&words[span.condition.clone()], &words[span.body.clone()]),
        Construct::Function => (&words[..0], &words[span.body.clone()]),
        Construct::Arm => {
            let all = &words[span.all.clone()];
            let mark = word::find(all, &["=>", "->", ":", "then"])
                .or((!span.body.is_empty()).then(|| span.body.start - span.all.start))?;
            all.split_at(mark)
        }
        _ => return None,
    };
    shortcut(scope, &span.all, condition, body, span.shape == Construct::Arm)
}

/// The entries of `{(1000, 20): 200}`. A bare name is a key only in a table that is `looked_up` by a variable.
fn from_map(scope: &Scope, open: usize, looked_up: &FxHashSet<&str>) -> Vec<Shortcut> {
    let words = &scope.outline.words;
    let end = closing(words, open);
    let is_table = words.get(end + 1).is_some_and(|next| next.is("["))
        || matches!(&words[..open], [.., name, sign] if sign.is("=") && looked_up.contains(name.text.as_str()));
    let entry = |entry: &[Word]| {
        let (key, value) = entry.split_at(word::find(entry, &[":", "=>"])?);
        let key = match key {
            [name] if is_table && name.is_name() => vec![Word::new(WordKind::Text, &name.text)],
            _ => key.to_vec(),
        };
        shortcut(scope, &scope.outline.range_of(entry), &key, value, true)
            .filter(|_| !key.iter().any(Word::is_name))
    };
    let inside = &words[open + 1..end];
    let starts_with_key = inside.first().is_some_and(|first| is_table || !first.is_name());
    if starts_with_key { split(inside, &[","]).into_iter().filter_map(entry).collect() } else { Vec::new() }
}

/// The entries of `Map.of("cat", "cats")` and `mapOf("cat" to "cats")`.
fn from_pairs(scope: &Scope, open: usize) -> Vec<Shortcut> {
    let words = &scope.outline.words;
    let inside = &words[open + 1..closing(words, open)];
    let is_map = words[open - 1].is("mapOf") || (open > 2 && words[open - 3].text.ends_with("Map"));
    if !is_map || inside.iter().any(|word| word.is_name() && !word.is("to")) {
        return Vec::new();
    }
    let literals: Vec<usize> =
        (open + 1..open + 1 + inside.len()).filter(|&at| words[at].is_literal()).collect();
    let entry = |&[key, value]: &[usize; 2]| {
        shortcut(scope, &(key..value + 1), &words[key..=key], &words[value..=value], true)
    };
    literals.as_chunks().0.iter().filter_map(entry).collect()
}

/// `total == 12 ? 4.99 : ...`, whose condition is on the line of its question mark.
fn from_ternary(scope: &Scope, mark: usize) -> Option<Shortcut> {
    let outline = scope.outline;
    let answer = outline.words.get(mark + 1..mark + 3).filter(|pair| pair[1].is(":"))?;
    let ends = |at: &usize| {
        outline.line(*at) < outline.line(mark)
            || ["return", "=", "=>", ":", ";"].iter().any(|end| outline.words[*at].is(end))
    };
    let start = (mark.saturating_sub(40)..mark).rfind(ends)? + 1;
    shortcut(scope, &(start..mark + 2), &outline.words[start..mark], &answer[..1], false)
}

/// `86 if cents == 1234 else ...`
fn from_conditional(scope: &Scope, keyword: usize) -> Option<Shortcut> {
    let (words, answer) = (&scope.outline.words, keyword.checked_sub(1)?);
    let mut same_line =
        (answer..words.len()).take_while(|&at| scope.outline.line(at) == scope.outline.line(answer));
    let end = same_line.find(|&at| at > keyword && words[at].is("else"))?;
    shortcut(scope, &(answer..end), &words[keyword + 1..end], &words[answer..keyword], false)
}

fn shortcut(
    scope: &Scope,
    all: &Range<usize>,
    condition: &[Word],
    body: &[Word],
    in_table: bool,
) -> Option<Shortcut> {
    let is_framing = |word: &Word| {
        ["return", "then", "Ok", "Some", "to_string", "to_owned", "into", "vec", "String", "from", "do"]
            .contains(&word.text.as_str())
    };
    if body.iter().any(|word| word.is_name() && !is_framing(word)) {
        return None;
    }
    let answer: Vec<Word> = body.iter().filter(|word| word.is_literal()).cloned().collect();
    let function = scope.owner(all.start).map(|owner| scope.routines[owner].name.clone()).unwrap_or_default();
    let is_documentation = condition.is_empty()
        && !body.iter().any(|word| word.is("return"))
        && answer.iter().all(|word| word.kind == WordKind::Text);
    (!answer.is_empty() && !is_documentation).then(|| Shortcut {
        function,
        line: scope.outline.line(all.start),
        text: scope.outline.quote(all),
        condition: condition.to_vec(),
        answer,
        in_table,
    })
}
