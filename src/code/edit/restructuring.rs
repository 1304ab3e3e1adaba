//! Tells a restructuring from a change of behaviour, where the diff proves neither.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Elsewhere, Side, mentions};
use super::{Exemption, Shape};
use crate::code::lex::{Class, Defines, Kind, Line, Token, find};
use crate::code::{Intent, words};

/// Signs must add up to this for a change of behaviour. The weights follow the model-labelled
/// changes of `tests/accuracy`, and a tie goes to the author.
const BEHAVIOUR: i32 = 0;
/// Below this, only strong evidence from a test overrules the exemption.
const DOUBTFUL: i32 = -4;
const MAX_EXTRACTION_TOKENS: usize = 60;

/// The lines of an edit that really differ.
pub(super) struct Rewrite<'a> {
    pub gone: Side<'a>,
    /// Without those that the commit takes from another place.
    pub came: Side<'a>,
    pub is_mostly_moved: bool,
    pub elsewhere: &'a Elsewhere,
}

impl Rewrite<'_> {
    pub fn shape(&self, intent: Intent) -> Shape {
        let (lost, gained) = (surplus(&self.gone, &self.came), surplus(&self.came, &self.gone));
        if self.only_extracts(&gained) && !intent.fixes {
            return Shape::Likely { exemption: Exemption::Refactor, doubt: !intent.refactors };
        }
        if self.is_plainly_behaviour(&lost, &gained) {
            return Shape::Behaviour;
        }
        if gained.is_empty()
            && lost.is_empty()
            && self.came.lines.len() <= 6
            && !intent.refactors
            && !intent.tidies
        {
            // The same tokens in another order: swapped arguments, or conditions.
            return Shape::Behaviour;
        }
        if gained.is_empty() && !lost.is_empty() {
            return Shape::Likely { exemption: Exemption::Removal, doubt: !intent.refactors };
        }
        let by_subject = [
            (intent.fixes, 4),
            (intent.adds, 2),
            (intent.tidies && !intent.refactors, -4),
            (intent.refactors, -6),
        ];
        let signs = self
            .signs_of_behaviour(&lost, &gained)
            .into_iter()
            .chain(self.signs_of_restructuring(&lost, &gained))
            .chain(by_subject);
        match signs.filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>() {
            BEHAVIOUR.. => Shape::Behaviour,
            sum => Shape::Likely { exemption: Exemption::Refactor, doubt: sum >= DOUBTFUL },
        }
    }

    /// All that is new is the heading of a function and calls to it, so its body is old code.
    fn only_extracts(&self, gained: &[&Token]) -> bool {
        let adds_logic =
            |token: &&Token| token.is_literal() || matches!(token.kind, Kind::Branch | Kind::Operator);
        if gained.len() > MAX_EXTRACTION_TOKENS || gained.iter().any(adds_logic) {
            return false;
        }
        let helpers: Vec<u32> = self.new_functions().map(|name| name.hash).collect();
        let names_one =
            |line: &&Line| self.came.all.tokens(line).iter().any(|token| helpers.contains(&token.hash));
        let is_call = |line: &&Line| line.defines.is_none();
        self.came.lines.iter().all(names_one) && self.came.lines.iter().any(is_call)
    }

    /// What no subject can explain away: a changed value or comparison, or new code that replaces nothing.
    fn is_plainly_behaviour(&self, lost: &[&Token], gained: &[&Token]) -> bool {
        let changed = || lost.iter().chain(gained);
        let is_tweak = (1..=4).contains(&changed().count())
            && changed().all(|token| {
                matches!(token.kind, Kind::Number | Kind::Constant | Kind::Operator | Kind::Branch)
            })
            && (lost.len() == gained.len() || changed().all(|token| token.is_any(["!", "not"])));
        let is_all_new =
            self.gone.lines.is_empty() && !self.is_mostly_moved && self.elsewhere.source_lines.is_empty();
        let branches = gained.iter().any(|token| token.kind == Kind::Branch);
        is_tweak || (is_all_new && (branches || self.new_functions().next().is_some()))
    }

    fn signs_of_behaviour(&self, lost: &[&Token], gained: &[&Token]) -> [(bool, i32); 7] {
        let count = |tokens: &[&Token], kind| tokens.iter().filter(|token| token.kind == kind).count();
        let new_values = self.new_values(lost, gained);
        [
            (new_values > 0, 4),
            (new_values * 25 > gained.len(), 3),
            (count(gained, Kind::Branch) > count(lost, Kind::Branch), 3),
            (count(gained, Kind::Constant) > 0, 1),
            (lost.is_empty(), 2),
            (gained.len() > lost.len() + self.gone.tokens().count() / 4, 1),
            (gained.len() == 1 && lost.len() == 1 && self.came.lines.len() == 1, 1),
        ]
    }

    fn signs_of_restructuring(&self, lost: &[&Token], gained: &[&Token]) -> [(bool, i32); 10] {
        let Self { gone, came, elsewhere, .. } = self;
        let is_type = |token: &&Token| match token.kind {
            Kind::Name => token.text(came.text)[0].is_ascii_uppercase(),
            kind => matches!(kind, Kind::Symbol | Kind::Keyword) || token.is_any(["<", ">"]),
        };
        let values = || gained.iter().filter(|token| token.is_literal());
        let had_them = values().next().is_some()
            && values().take(20).all(|token| gone.text.contains_str(token.text(came.text)));
        let is_called_here =
            |name: Token| came.tokens().filter(|token| token.hash == name.hash).nth(1).is_some();
        let distinct: FxHashSet<u32> = gained.iter().map(|token| token.hash).collect();
        [
            (came.lines.iter().all(|line| line.class == Class::Heading), -4),
            (came.lines.iter().all(|line| line.scope.function.is_none()), -3),
            (gained.iter().all(is_type), -3),
            (had_them && !lost.iter().any(|token| token.is_literal()), -3),
            (self.is_mostly_moved, -4),
            (!gone.lines.is_empty() && self.new_functions().take(20).any(is_called_here), -2),
            // The same replacement over and over, or in file after file.
            (!lost.is_empty() && gained.len() >= 3 * distinct.len(), -2),
            (elsewhere.edited_files >= 5, -2),
            (elsewhere.edited_files >= 15, -2),
            (gained.len() < lost.len(), -2),
        ]
    }

    fn new_functions(&self) -> impl Iterator<Item = Token> {
        let name =
            |line: &&Line| line.defines.filter(|(kind, _)| *kind == Defines::Function).map(|(_, name)| name);
        self.came
            .lines
            .iter()
            .filter_map(name)
            .take(50)
            .filter(|name| !mentions(self.gone.text, name.text(self.came.text)))
    }

    /// How many strings and numbers appear that the code did not hold in any form.
    fn new_values(&self, lost: &[&Token], gained: &[&Token]) -> usize {
        let Self { gone, came, elsewhere, .. } = self;
        let only_values_change = gained.iter().chain(lost).all(|token| token.is_literal());
        let mut old_words: Option<FxHashSet<u32>> = None;
        let mut is_new = |token: &Token| {
            let text = token.text(came.text);
            if elsewhere.literals.contains(&token.hash)
                || token.kind == Kind::Constant
                || matches!(text, b"0" | b"1" | b"")
            {
                return false;
            }
            // Another way to format the same message keeps its words.
            if token.kind != Kind::Text || ["{", "%", "$"].iter().all(|mark| find(text, mark).is_none()) {
                return true;
            }
            let known = old_words.get_or_insert_with(|| {
                gone.tokens().flat_map(|old| words::parts(old.text(gone.text))).map(words::stem).collect()
            });
            words::parts(text).any(|word| word.len() > 2 && !known.contains(&words::stem(word)))
        };
        gained
            .iter()
            .filter(|token| token.is_literal() && (only_values_change || is_new(token)))
            .take(10)
            .count()
    }
}

/// The tokens of `side` that `other` does not have, one for one.
fn surplus<'a>(side: &Side<'a>, other: &Side) -> Vec<&'a Token> {
    let mut counts: FxHashMap<u32, u32> = FxHashMap::default();
    other.tokens().for_each(|token| *counts.entry(token.hash).or_default() += 1);
    side.tokens()
        .filter(|token| {
            counts.get_mut(&token.hash).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        })
        .collect()
}
