//! `weakened`: a test still runs, but more wrong answers would pass it.

mod dropped;

use anyhow::Result;

use dropped::dropped;

use super::comparison::Comparison;
use super::doubts::{of_looser_check, of_lost_check};
use super::excuses::{REWORK, clues};
use crate::code::syntax::{Assertion, Strength, Word};
use crate::guard::checks::{Checks, MAX_HEIRS, is_no_longer_awaited, quotes, same_subject};
use crate::guard::finding::{Finding, GuardRule};
use crate::guard::strictness::{all_words, how_weaker, is_half_open};
use crate::guard::tally::Tally;

pub fn find(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for test in super::red::running(comparison)? {
        let finding = |line, message| {
            Finding::new(GuardRule::Weakened, &test.after.file.path, line, message)
                .in_test(test.after.code.full_name())
        };
        for (old, new) in &test.changed {
            if let Some(message) = how_weaker(test, old, new)
                && !is_made_up_for(comparison, test, old, new)
            {
                let [before, after] = quotes(old, new);
                findings.push(
                    finding(new.line, message)
                        .showing(&before, &after)
                        .doubting(of_looser_check(comparison, test, old, new)),
                );
            }
        }
        for (old, new) in dropped(comparison, test) {
            let found = match new {
                Some(new) => {
                    let [before, after] = quotes(old, new);
                    finding(new.line, "a check was replaced by a looser one")
                        .showing(&before, &after)
                        .doubting(of_looser_check(comparison, test, old, new))
                }
                None => finding(test.after.code.line, "a check was removed")
                    .showing(&old.text, "")
                    .doubting(of_lost_check(comparison, test, old)),
            };
            findings.push(found);
        }
    }
    Ok(findings)
}

/// Whether a looser check is balanced by another, or follows from what the code now does.
fn is_made_up_for(comparison: &Comparison, test: &Checks, old: &Assertion, new: &Assertion) -> bool {
    if new.is_swallowed || is_no_longer_awaited(old, new) || new.claim.strength == Strength::Nothing {
        return false;
    }
    let is_as_strict = |other: &&Assertion| {
        let closes_range =
            is_half_open(&old.claim, &new.claim) && same_subject(old, other) && !other.claim.slack.is_empty();
        let is_equal = other.claim.strength >= old.claim.strength && how_weaker(test, old, other).is_none();
        let keeps_example = old.claim.expected.iter().any(Word::is_literal)
            && Tally::of(all_words(other)).share_of(Tally::of(&old.claim.expected).distinct()) >= 0.5;
        !std::ptr::eq(*other, new)
            && (closes_range || is_equal && (keeps_example || same_subject(old, other)))
    };
    if test.is_split(old, new)
        || test.fresh().take(MAX_HEIRS).any(|other| is_as_strict(&other))
        || comparison.gains().has(old)
    {
        return true;
    }
    let production = comparison.production();
    let chance = ["rand", "random", "jitter", "shuffle", "uuid", "now", "rng", "randint", "uniform"];
    let adds_chance = new.claim.strength >= Strength::Partial
        && chance.iter().any(|word| production.added_parts.contains(*word));
    let (was, is) = (Tally::with_terms(&old.claim.expected), Tally::with_terms(&new.claim.expected));
    let is_same_sort = old.claim.strength == new.claim.strength;
    let follows_code = is_same_sort
        && is.minus(&was).distinct().any(|text| text.len() > 1 && production.added.has(text))
        || was.minus(&is).distinct().any(|text| text.len() > 1 && production.removed.has(text));
    let is_rework = production.bearing_on(test.after.file).replaced > 2 * REWORK;
    let is_other_check = !same_subject(old, new)
        || !test.has_same_inputs()
        || (old.claim.strength == new.claim.strength
            && new.claim.alternatives == 1
            && new.claim.slack.is_empty());
    let lost_names = all_words(old).filter(|word| !all_words(new).any(|kept| kept == *word));
    let lost_its_feature = comparison.uses_vanished(&clues(lost_names), test.before.file);
    lost_its_feature || adds_chance || follows_code || (is_rework && is_other_check)
}
