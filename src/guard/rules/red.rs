//! Whether a check was a red, waiting for the code that this edit brings.

use anyhow::Result;

use super::Comparison;
use super::excuses::REWORK;
use crate::code::syntax::{Assertion, Word, WordKind, name_parts};
use crate::guard::bag::is_telling;
use crate::guard::checks::Checks;
use crate::guard::edit::{File, Version};
use crate::guard::production::changes_code;

/// Whether the check was written since its subject last changed, and so was this commit's red.
pub fn was_waiting(comparison: &Comparison, test: &Checks, old: &Assertion) -> Result<bool> {
    let has_check = |version: &Version| {
        version.cases().iter().flat_map(|case| &case.assertions).any(|other| other.claim == old.claim)
    };
    let changes_behaviour =
        |file: &File| file.versions().all(Version::is_production) && !is_stub(file) && changes_code(file);
    let answer = comparison.surroundings.look_back(|edit| {
        if edit.files.iter().any(changes_behaviour) {
            return Some(false);
        }
        edit.file(&test.before.file.path).filter(|file| !file.before.as_ref().is_some_and(has_check))?;
        Some(!was_green(comparison, &edit.subject, old))
    })?;
    Ok(answer == Some(true))
}

/// Signs that a test pinned what the code already did, and so was no red.
fn was_green(comparison: &Comparison, subject: &str, old: &Assertion) -> bool {
    let pins = [
        "current",
        "existing",
        "demonstrate",
        "show",
        "document",
        "pin",
        "characterize",
        "characterise",
        "cover",
        "coverage",
    ];
    let says_so = name_parts(subject).iter().any(|word| pins.contains(&word.as_str()));
    let was_merged = subject.starts_with("Merge ") || (subject.ends_with(')') && subject.contains("(#"));
    let is_recorded = old.text.to_lowercase().contains("snapshot") || old.text.contains("str![");
    let leaves_the_code =
        |word: &Word| word.kind == WordKind::Text && comparison.production().removed.has(&word.text);
    says_so
        || was_merged
        || is_recorded
        || comparison.production().added.is_empty() && comparison.production().removed.len() > REWORK
        || old.claim.expected.iter().any(leaves_the_code)
}

/// An edit that only declares what a red calls: it says so, or is a new file that computes nothing.
fn is_stub(file: &File) -> bool {
    let [before, after] = file.texts();
    let is_unwritten = |mark: &&str| after.matches(*mark).count() > before.matches(*mark).count();
    let is_hollow = |version: &Version| {
        version.parsed().is_some_and(|parsed| {
            let computes = |word: &Word| {
                is_telling(word)
                    || ["+", "-", "*", "/", "//", "%", "==", "if", "for"].iter().any(|sign| word.is(sign))
            };
            let brackets = parsed.words.iter().filter(|word| word.is("(")).count();
            !parsed.words.iter().any(computes) && brackets <= parsed.helpers.len()
        })
    };
    ["NotImplemented", "todo!", "unimplemented!", "UnsupportedOperation", "not implemented"]
        .iter()
        .any(is_unwritten)
        || (file.before.is_none() && file.after.as_ref().is_some_and(is_hollow))
}
