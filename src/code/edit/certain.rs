//! Recognises, from the changed lines alone, the edits that certainly leave behaviour as it was.

use super::draft::{Draft, Side, mentions};
use super::elsewhere::Elsewhere;
use super::exemption::Exemption;
use super::rewrite::Rewrite;
use super::version::is_version;
use crate::code::diff::RestOfCommit;
use crate::code::lex::{Class, Line, Token};

/// Whether each hunk keeps its code to the letter, but for white space, and its depth of nesting.
pub(super) fn has_same_text(removed: &Side, added: &Side) -> bool {
    fn letters<'a>(side: &'a Side) -> impl Iterator<Item = (u8, u32, u8)> + 'a {
        let lines =
            side.lines.iter().filter(|line| !matches!(line.class, Class::Import | Class::Declaration));
        lines.flat_map(|line| {
            let letters = side.text_of(line).iter().filter(|byte| !byte.is_ascii_whitespace());
            letters.map(|&letter| (letter, line.hunk, line.scope.nesting))
        })
    }
    letters(removed).eq(letters(added))
}

/// For an edit whose significant tokens differ. `removed` and `added` are its lines of code.
pub(super) fn exemption(path: &str, removed: &Side, added: &Side, rewrite: &Rewrite) -> Option<Exemption> {
    let (gone, came) = (&rewrite.gone, &added.minus(removed));
    let keeps_brackets = removed.has_the_brackets_of(added);
    let is_moved_in =
        rewrite.moved > 0.5 && came.lines.len() > 2 && rewrite.came.lines.iter().all(holds_no_logic);
    match () {
        () if gone.reads_like(came) => {
            (keeps_brackets && !reorders_statements(removed, added)).then_some(Exemption::Moved)
        }
        () if is_version(path, gone, came) => Some(Exemption::Version),
        () if keeps_brackets
            && (is_rename(removed, added, rewrite.commit) || is_rename(gone, came, rewrite.commit)) =>
        {
            Some(Exemption::Rename)
        }
        () if is_moved_in => Some(Exemption::Moved),
        () => (gone.lines.is_empty() && is_stub(came)).then_some(Exemption::Stub),
    }
}

pub(super) fn holds_no_logic(line: &&Line) -> bool {
    matches!(line.class, Class::Heading | Class::Field)
}

/// Why an edit that leaves every significant token of the code alone is exempt.
pub(super) fn cosmetic(draft: &Draft, removed: &Side, added: &Side) -> Exemption {
    let differs =
        |class| !removed.only(|line| line.class == class).reads_like(&added.only(|line| line.class == class));
    let hints = |side: &Side| side.lines.iter().filter(|line| line.has_type_hint).count();
    if differs(Class::Declaration) || hints(removed) != hints(added) {
        Exemption::Declarations
    } else if differs(Class::Import) {
        Exemption::Imports
    } else if draft.dialect.is_component && removed.lines.is_empty() && added.lines.is_empty() {
        Exemption::Style
    } else if removed.lines.is_empty()
        && added.lines.is_empty()
        && (draft.removed.has_comments || draft.added.has_comments)
    {
        Exemption::Comments
    } else {
        Exemption::Formatting
    }
}

/// With the same lines on both sides: whether some function now runs its statements in another order.
fn reorders_statements(removed: &Side, added: &Side) -> bool {
    let is_statement = |line: &&Line| !line.is_item && line.scope.function.is_some();
    let moves_definitions = added.lines.iter().any(|line| line.class == Class::Heading);
    !moves_definitions && added.lines.iter().chain(&removed.lines).any(is_statement)
}

fn is_rename(removed: &Side, added: &Side, elsewhere: &Elsewhere) -> bool {
    let is_local = |old: &Token, new: &Token| {
        let is_member = |token: &Token| {
            let before = &added.text[..token.start as usize];
            let own = [&b"self."[..], b"this.", b"this->"].iter().any(|owner| before.ends_with(owner));
            !own && (before.ends_with(b".") || before.ends_with(b"->") || before.ends_with(b"::"))
        };
        // A name that is bound here stands at least twice; one that stands once is a swap.
        let uses = added.tokens().filter(|token| token.hash == new.hash).count();
        let was_there =
            mentions(removed.text, new.text(added.text)) && mentions(added.text, old.text(removed.text));
        uses > 1
            && !is_member(new)
            && !was_there
            && !added.text[..new.start as usize].ends_with(b"<")
            && !added.text[new.end as usize..].starts_with(b"(")
            && !new.text(added.text)[0].is_ascii_uppercase()
    };
    // In markup, `@click="show"` defines nothing.
    let is_attribute = |name: &Token| matches!(added.text[name.end as usize..], [b'=', b'"' | b'{', ..]);
    removed.swapped_names(added).is_some_and(|swaps| {
        swaps.len() < 200
            && !swaps.iter().any(|(_, new)| is_attribute(new))
            && swaps.iter().all(|(old, new)| elsewhere.renames(old.hash, new.hash) || is_local(old, new))
    })
}

/// New signatures, with bodies that only say that there is none yet.
fn is_stub(came: &Side) -> bool {
    let is_new = |function: Token| {
        came.lines.iter().any(|line| line.defines.is_some_and(|(_, name)| name.hash == function.hash))
    };
    let has_stub = came.lines.iter().any(|line| line.class == Class::Stub);
    came.lines.len() < 400
        && came.lines.iter().all(|line| match line.class {
            Class::Heading | Class::Stub => line.scope.function.is_none_or(is_new),
            Class::Field => has_stub,
            _ => false,
        })
}
