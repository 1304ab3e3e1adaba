//! Reads a check on part of an object as checks on its fields: `expect(r).toMatchObject({ a: 1 })`
//! says what `expect(r.a).toBe(1)` does.

use super::tally::same;
use crate::code::syntax::{Assertion, Strength, TestCase, Word, WordKind, keyed, last_bracket, split, terms};

/// One test, before and after an edit.
#[derive(Clone, Copy)]
pub struct TestVersions<'e> {
    pub before: &'e TestCase,
    pub after: &'e TestCase,
}

/// Whether `new` holds the field that `old` was about to the same value.
pub fn restates(test: TestVersions, old: &Assertion, new: &Assertion) -> bool {
    let Some(value) = stated_value(old, new) else { return false };
    let was = &old.claim;
    let is_same_value = match (was.strength, value) {
        (Strength::Truth, [flag]) => flag.is(if was.negated { "false" } else { "true" }),
        // An inner object is matched in part too, so it may now have more fields.
        (Strength::Exact, _) if same(&was.expected, value) => !value.iter().any(|word| word.is("{")),
        (Strength::Exact, [name]) => name.is_name() && is_same_variable(test, old, name),
        _ => false,
    };
    is_same_value && !new.is_swallowed && new.conditions <= old.conditions
}

/// Whether `new` lets the field that `old` was about be anything of a kind.
pub fn leaves_open(old: &Assertion, new: &Assertion) -> bool {
    stated_value(old, new).is_some_and(|value| value.iter().any(|word| word.is("any") || word.is("anything")))
}

/// Whether a new check takes part of the object that `old` was about a field of, so the field is still there.
pub fn is_left_out(test: TestVersions, old: &Assertion) -> bool {
    let is_new = |new: &Assertion| test.before.assertions.iter().all(|other| other.claim != new.claim);
    let is_heir = |new| test.before.assertions.iter().any(|other| restates(test, other, new));
    test.after.assertions.iter().any(|new| {
        old.claim.subject.starts_with(&new.claim.subject)
            && is_new(new)
            && is_heir(new)
            && stated_value(old, new).is_none()
    })
}

/// The old claim holds the variable's value in place of its name.
fn is_same_variable(test: TestVersions, old: &Assertion, name: &Word) -> bool {
    let is_kept = |word| test.after.words.contains(word) || !test.before.words.contains(word);
    terms(&old.text).last() == Some(&name.text) && old.claim.expected.iter().all(is_kept)
}

/// What `new` expects of the subject of `old`, if that is a field of its own subject.
fn stated_value<'a>(old: &Assertion, new: &'a Assertion) -> Option<&'a [Word]> {
    let is = &new.claim;
    if is.strength != Strength::Partial || is.negated || is.subject.is_empty() {
        return None;
    }
    let access = old.claim.subject.strip_prefix(&is.subject[..])?;
    let path: Vec<&str> =
        access.iter().filter(|word| !word.is_punctuation()).map(|word| word.text.as_str()).collect();
    if path.is_empty() || access.iter().any(|word| word.is("(")) {
        return None;
    }
    match split(&is.expected, &[","])[..] {
        // `toHaveProperty('a.b', 1)`
        [[key], value] if key.kind == WordKind::Text => key.text.split('.').eq(path).then_some(value),
        _ => path.iter().try_fold(&is.expected[..], |object, name| field(object, name)),
    }
}

/// Looks in `a: 1`, `{ a: 1 }`, `{ a }` and `objectContaining({ a: 1 })`.
fn field<'w>(object: &'w [Word], name: &str) -> Option<&'w [Word]> {
    split(object, &[","]).into_iter().find_map(|entry| match keyed(entry) {
        (Some(key), value) => (key == name).then_some(value),
        (None, [short]) => short.is(name).then_some(entry),
        (None, _) if entry.iter().any(|word| word.is("not")) || entry[0].is("[") => None,
        (None, _) => field(last_bracket(entry)?, name),
    })
}
