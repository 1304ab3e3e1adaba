//! Finds the names, conditions and bodies of constructs whose grammar does not point them out.

use std::ops::Range;

use super::outline::{SyntaxOutline, WordSpan};
use super::shape::Construct;
use super::word::{Word, WordKind, closing, find, top_level};

pub fn complete(outline: &mut SyntaxOutline) {
    let by_calls = !outline.framework.forms.is_empty();
    let words = &outline.words;
    for span in outline.spans.iter_mut().filter(|span| !span.all.is_empty()) {
        match span.shape {
            Construct::Function | Construct::Class | Construct::Branch if by_calls => of_call(words, span),
            Construct::Function => of_function(words, span),
            Construct::Branch if span.body.is_empty() && !span.condition.is_empty() => {
                let start = span.condition.end
                    + usize::from(words.get(span.condition.end).is_some_and(|word| word.is(")")));
                let rest = words.get(start..span.all.end).unwrap_or_default();
                span.body = start.min(span.all.end)
                    ..start.min(span.all.end) + find(rest, &["else", "elsif"]).unwrap_or(rest.len());
            }
            // In Dart a handler's block follows its clause.
            Construct::Catch
                if words[span.all.end - 1].is(")")
                    && words.get(span.all.end).is_some_and(|next| next.is("{")) =>
            {
                span.body = bracket(words, span.all.end);
                span.all.end = span.body.end;
            }
            _ => {}
        }
    }
}

fn bracket(words: &[Word], open: usize) -> Range<usize> {
    open..words.len().min(closing(words, open) + 1)
}

fn of_function(words: &[Word], span: &mut WordSpan) {
    let (start, own) = (span.all.start, &words[span.all.clone()]);
    if span.name.is_empty() {
        let is_name = |&at: &usize| {
            own[at].is_name()
                && own.get(at + 1).is_some_and(|next| next.is("("))
                && (at == 0 || !own[at - 1].is("@"))
        };
        if let Some(at) = top_level(own).find(is_name) {
            span.name = start + at..start + at + 1;
        }
    }
    if span.body.is_empty()
        && let Some(at) = find(own, &["{", "="])
    {
        span.body = start + at..span.all.end;
    }
}

/// `def(name(a)) do .. end` and `if(a > 1) do .. end`.
fn of_call(words: &[Word], span: &mut WordSpan) {
    let open = span.all.start + 1;
    if open + 1 >= span.all.end || words[open].kind != WordKind::Open {
        return;
    }
    let arguments = bracket(&words[..span.all.end], open);
    let first = &words[open + 1..arguments.end - 1];
    let first_end = open + 1 + find(first, &[","]).unwrap_or(first.len());
    let block = words.get(arguments.end + 1..span.all.end).unwrap_or_default();
    span.body = match find(block, &["else"]) {
        _ if block.is_empty() => first_end..span.all.end,
        Some(at) => arguments.end..arguments.end + 1 + at,
        None => arguments.end..span.all.end,
    };
    if span.shape == Construct::Branch {
        span.condition = open + 1..first_end;
    } else {
        span.name = open + 1..open + 2;
    }
}
