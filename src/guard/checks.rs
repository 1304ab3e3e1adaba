//! Pairs the assertions of a test before and after.

use std::cell::OnceCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields;
use super::matching::TestVersion;
use super::tally::{Tally, is_telling, key, same};
use crate::code::syntax::{Assertion, Callback, Form, Strength, Word};

/// Of a test's new checks, only this many are searched for one that stands in for another.
pub const MAX_HEIRS: usize = 100;

/// What became of one test's assertions. Those that did not change are left out.
pub struct Checks<'e> {
    pub before: TestVersion<'e>,
    pub after: TestVersion<'e>,
    pub changed: Vec<(&'e Assertion, &'e Assertion)>,
    pub lost: Vec<&'e Assertion>,
    pub gained: Vec<&'e Assertion>,
    /// How many say what they said before, with another matcher.
    pub respelt: usize,
    rest: OnceCell<Rest<'e>>,
}

/// How the test as a whole changed.
pub struct Rest<'e> {
    pub removed: Tally<'e>,
    pub added: Tally<'e>,
    /// The names and values that came or went outside its checks.
    pub steps: Tally<'e>,
    /// How many of those came.
    pub new_steps: usize,
    pub has_same_inputs: bool,
    /// How often it now makes each claim, by key.
    pub claims: FxHashMap<u64, usize>,
    gained_words: FxHashSet<&'e Word>,
}

impl<'e> Checks<'e> {
    pub fn of(before: TestVersion<'e>, after: TestVersion<'e>) -> Self {
        let (lost, gained) =
            (before.code.assertions.iter().collect(), after.code.assertions.iter().collect());
        let mut checks =
            Self { before, after, changed: Vec::new(), lost, gained, respelt: 0, rest: OnceCell::new() };
        checks.drop_unchanged();
        checks.pair(is_unchanged);
        checks.pair(|old, new| {
            same(&old.claim.subject, &new.claim.expected) && same(&old.claim.expected, &new.claim.subject)
        });
        checks.pair(|old, new| {
            same(&old.claim.subject, &new.claim.subject)
                && denies_presence(old)
                && denies_presence(new)
                && old.claim.strength != new.claim.strength
                && old.conditions >= new.conditions
                && !new.is_swallowed
        });
        checks.respelt =
            checks.changed.iter().filter(|(old, new)| old.claim.matcher != new.claim.matcher).count();
        checks.changed.clear();
        checks.drop_restated_fields();
        checks.pair(|old, new| {
            same_subject(old, new)
                && same(&old.claim.expected, &new.claim.expected)
                && old.claim.strength <= new.claim.strength
        });
        checks.pair(|old, new| {
            same_subject(old, new)
                && old.claim.strength == new.claim.strength
                && bound_sort(old) == bound_sort(new)
        });
        checks.pair(|old, new| same_subject(old, new) && old.claim.strength <= new.claim.strength);
        checks.pair(same_subject);
        if !checks.lost.is_empty() && !checks.gained.is_empty() {
            let all = checks.lost.iter().chain(&checks.gained);
            let tallies: FxHashMap<*const Assertion, Tally> =
                all.map(|&check| (std::ptr::from_ref(check), operands(check))).collect();
            let tally = |check: &Assertion| &tallies[&std::ptr::from_ref(check)];
            for least in [0.8, 0.5] {
                checks.pair(|old, new| {
                    (old.form == Form::Row) == (new.form == Form::Row)
                        && tally(old).similarity(tally(new)) >= least
                });
            }
        }
        checks
    }

    pub fn rest(&self) -> &Rest<'e> {
        self.rest.get_or_init(|| {
            let [before, after] = [self.before.code, self.after.code];
            let [old, new] = [before, after].map(|case| Tally::of(&case.words));
            let [old_inputs, new_inputs] = [before, after].map(|case| Tally::of(&case.inputs));
            let [old_steps, new_steps] = [before, after].map(|case| Tally::of(&case.steps));
            let mut steps = old_steps.minus(&new_steps);
            let new_steps = new_steps.minus(&old_steps);
            steps.add(&new_steps);
            let mut claims = FxHashMap::default();
            after.assertions.iter().for_each(|check| *claims.entry(check.claim.key()).or_default() += 1);
            Rest {
                removed: old.minus(&new),
                added: new.minus(&old),
                steps,
                new_steps: new_steps.len(),
                has_same_inputs: old_inputs.len() == new_inputs.len()
                    && old_inputs.minus(&new_inputs).is_empty(),
                claims,
                gained_words: self
                    .gained
                    .iter()
                    .flat_map(|new| new.claim.subject.iter().chain(&new.claim.expected))
                    .collect(),
            }
        })
    }

    pub fn versions(&self) -> fields::TestVersions<'e> {
        fields::TestVersions { before: self.before.code, after: self.after.code }
    }

    /// However far they have moved.
    fn drop_unchanged(&mut self) {
        let identity = |check: &Assertion| {
            (
                check.claim.key(),
                key(&check.origin),
                check.is_swallowed,
                check.is_left_running,
                check.callback,
                check.conditions,
            )
        };
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        self.gained
            .iter()
            .enumerate()
            .rev()
            .for_each(|(at, new)| waiting.entry(identity(new)).or_default().push(at));
        let mut twins = FxHashSet::default();
        self.lost.retain(|old| {
            waiting.get_mut(&identity(old)).and_then(Vec::pop).map(|at| twins.insert(at)).is_none()
        });
        self.gained =
            (0..).zip(&self.gained).filter(|(at, _)| !twins.contains(at)).map(|(_, new)| *new).collect();
    }

    /// One check on part of an object can take over from any number on its fields.
    fn drop_restated_fields(&mut self) {
        let partial = self.gained.iter().copied().filter(|new| new.claim.strength == Strength::Partial);
        let partial: Vec<&Assertion> = partial.take(MAX_HEIRS).collect();
        let heir = |old| partial.iter().copied().find(|new| fields::restates(self.versions(), old, new));
        let heirs: FxHashSet<*const Assertion> =
            self.lost.iter().filter_map(|old| heir(old)).map(std::ptr::from_ref).collect();
        self.lost = self.lost.iter().copied().filter(|old| heir(old).is_none()).collect();
        self.gained.retain(|new| {
            !heirs.contains(&std::ptr::from_ref(*new)) || self.lost.iter().any(|old| same_subject(old, new))
        });
    }

    fn pair(&mut self, fits: impl Fn(&Assertion, &Assertion) -> bool) {
        // The checks that were passed over, and those still ahead. Only the nearest of each are tried.
        let (mut behind, mut ahead) = (Vec::new(), VecDeque::from(std::mem::take(&mut self.gained)));
        self.lost.retain(|&old| {
            let partner = match (behind.len().saturating_sub(MAX_HEIRS)..behind.len())
                .find(|&at| fits(old, behind[at]))
            {
                Some(at) => Some(behind.remove(at)),
                None => ahead
                    .iter()
                    .take(MAX_HEIRS)
                    .position(|new| fits(old, new))
                    .and_then(|at| ahead.remove(at)),
            };
            match partner {
                Some(new) => self.changed.push((old, new)),
                None => behind.extend(ahead.pop_front()),
            }
            partner.is_none()
        });
        self.gained = behind.into_iter().chain(ahead).collect();
    }

    /// Whether what one check stopped expecting is now expected by another, as when a message gets its own.
    pub fn is_split(&self, old: &Assertion, new: &Assertion) -> bool {
        let mut dropped = old
            .claim
            .expected
            .iter()
            .filter(|word| is_telling(word) && !new.claim.expected.contains(word))
            .peekable();
        let is_taken_up = |word| self.rest().gained_words.contains(word);
        dropped.peek().is_some() && dropped.all(is_taken_up)
    }

    pub fn has_same_inputs(&self) -> bool {
        self.rest().has_same_inputs
    }

    /// Every assertion of the test that is not as it was.
    pub fn fresh(&self) -> impl Iterator<Item = &'e Assertion> {
        self.changed.iter().map(|(_, new)| *new).chain(self.gained.iter().copied())
    }
}

/// Two versions of a check, in whichever form shows how they differ.
pub fn quotes(old: &Assertion, new: &Assertion) -> [String; 2] {
    let spelt = |words: &[Word]| words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let forms: [&dyn Fn(&Assertion) -> String; 5] = [
        &|check| check.text.clone(),
        &|check| format!("{} {}", check.condition, check.text).trim_start().to_owned(),
        &|check| match (check.is_swallowed, check.is_left_running || check.callback == Callback::Silent) {
            (true, _) => format!("(failure ignored) {}", check.text),
            (_, true) => format!("(not waited for) {}", check.text),
            _ => check.text.clone(),
        },
        &|check| spelt(&check.claim.expected),
        &|check| spelt(&check.origin),
    ];
    let differing = forms.iter().map(|form| [form(old), form(new)]).find(|[before, after]| before != after);
    differing.unwrap_or_else(|| [old.text.clone(), String::new()])
}

pub fn is_no_longer_awaited(old: &Assertion, new: &Assertion) -> bool {
    (new.is_left_running && !old.is_left_running)
        || (old.callback, new.callback) == (Callback::Signals, Callback::Silent)
}

fn is_unchanged(old: &Assertion, new: &Assertion) -> bool {
    old.claim == new.claim
        && old.is_swallowed == new.is_swallowed
        && !is_no_longer_awaited(old, new)
        && old.conditions >= new.conditions
}

/// `toBeUndefined()` and `not.toBeDefined()`, or `assert.Nil(t, err)` and `assert.NoError(t, err)`.
fn denies_presence(check: &Assertion) -> bool {
    match check.claim.strength {
        Strength::Exact => matches!(&check.claim.expected[..], [only] if only.is("null")),
        Strength::Unknown => {
            check.claim.negated && check.claim.expected.is_empty() && !check.claim.is_raising()
        }
        _ => false,
    }
}

/// Whether nothing that leads up to a check has changed, whatever the test now does after it.
pub fn has_same_lead(old: &Assertion, new: &Assertion) -> bool {
    old.form == Form::Direct && old.lead == new.lead && !old.claim.subject.is_empty()
}

pub fn same_subject(old: &Assertion, new: &Assertion) -> bool {
    let is_computed = || old.origin.iter().any(|word| word.is("("));
    same(&old.claim.subject, &new.claim.subject)
        || (same(&old.origin, &new.origin) && is_computed())
        || fields::leaves_open(old, new)
}

fn bound_sort(assertion: &Assertion) -> Option<char> {
    assertion.claim.slack.first().map(|slack| slack.0)
}

pub fn operands(assertion: &Assertion) -> Tally<'_> {
    Tally::of(assertion.claim.subject.iter().chain(&assertion.claim.expected))
}
