//! Edits whose diff alone shows whether they change behaviour, whatever the odds.

use super::draft::mentions;
use super::rewrite::{Rewrite, count};
use crate::code::Intent;
use crate::code::lex::{Class, Kind, Line, Token};

const MAX_EXTRACTION_TOKENS: usize = 60;

fn is_statement(line: &&Line) -> bool {
    line.class == Class::Code && line.scope.function.is_some()
}

impl Rewrite<'_> {
    pub(super) fn plainly_restructures(&self, intent: Intent) -> bool {
        (self.extracts_a_function() || self.extracts_a_variable()) && !intent.fixes
    }

    pub(super) fn plainly_changes_behaviour(&self, new_values: &[&Token], intent: Intent) -> bool {
        // As often as not, an edit that is said to be a tidy-up swaps one thing for its equal.
        let is_said_to_be_equal = intent.refactors || intent.tidies;
        self.is_tweak()
            || self.turns_on_a_new_number(new_values)
            || self.swaps_an_error()
            || self.only_adds()
            || (!is_said_to_be_equal && (self.is_swap() || self.recomputes()))
    }

    /// All that is new is the heading of a function and calls to it, so its body is old code.
    fn extracts_a_function(&self) -> bool {
        let adds_logic =
            |token: &&Token| token.is_literal() || matches!(token.kind, Kind::Branch | Kind::Operator);
        if self.gained.len() > MAX_EXTRACTION_TOKENS || self.gained.iter().any(adds_logic) {
            return false;
        }
        let helpers: Vec<u32> = self.new_functions().map(|name| name.hash).collect();
        let names_one =
            |line: &&Line| self.came.all.tokens(line).iter().any(|token| helpers.contains(&token.hash));
        let is_call = |line: &&Line| line.defines.is_none();
        self.came.lines.iter().all(names_one) && self.came.lines.iter().any(is_call)
    }

    /// All that is new is a variable, which holds what was there.
    fn extracts_a_variable(&self) -> bool {
        let Some(name) = self.gained.iter().find(|token| token.kind == Kind::Name) else { return false };
        let assigns = |token: &&Token| token.is_any(["=", ":="]);
        let is_part =
            |token: &&Token| token.hash == name.hash || token.kind == Kind::Keyword || assigns(token);
        self.lost.is_empty()
            && self.gained.iter().all(is_part)
            && self.gained.iter().any(assigns)
            && count(&self.gained, Kind::Name) > 1
            && self.came.lines.iter().all(|line| line.class != Class::Heading)
            && !mentions(self.gone.text, name.text(self.came.text))
    }

    fn is_the_only_edit(&self) -> bool {
        self.elsewhere.edited_files + self.elsewhere.barren_files == 1
    }

    /// A value, an operator or a grouping changes, and nothing else.
    fn is_tweak(&self) -> bool {
        let changed = || self.lost.iter().chain(&self.gained);
        let is_replaceable = |token: &&Token| {
            matches!(token.kind, Kind::Number | Kind::Constant | Kind::Operator | Kind::Branch)
                || token.is("*")
        };
        let is_key = |token: &&Token| token.kind == Kind::Text && !token.text(self.came.text).contains(&b' ');
        let sets_a_key = self.is_the_only_edit() && matches!(self.gained[..], [key] if is_key(&key));
        (1..=4).contains(&changed().count())
            && ((self.lost.len() == self.gained.len() && changed().all(is_replaceable))
                || changed().all(|token| token.is_any(["!", "not", "(", ")"]))
                || (sets_a_key && changed().all(|token| token.is_literal())))
    }

    /// A few tokens in a function change, and one is a number that the code never had.
    fn turns_on_a_new_number(&self, new_values: &[&Token]) -> bool {
        count(new_values, Kind::Number) > 0
            && (self.lost.len()..=12).contains(&self.gained.len())
            && self.came.lines.iter().all(|line| line.scope.function.is_some())
    }

    fn swaps_an_error(&self) -> bool {
        self.gained.len().max(self.lost.len()) <= 2
            && self.gained.iter().any(|token| token.names_an_error(self.came.text))
            && self.came.tokens().any(|token| token.is_any(["throw", "raise", "catch", "except", "rescue"]))
    }

    /// A new branch, statement, function or file of statements, in a commit that takes nothing away.
    fn only_adds(&self) -> bool {
        let branches = count(&self.gained, Kind::Branch) > 0;
        let extends_a_statement = self.is_the_only_edit() && self.lost.is_empty() && self.is_one_statement();
        let is_new_file =
            self.gone.text.is_empty() && self.came.lines.iter().any(|line| line.class == Class::Code);
        let adds_code = self.new_functions().next().is_some()
            || (self.is_the_only_edit() && self.came.lines.iter().any(is_statement));
        (extends_a_statement && (branches || self.recomputes()))
            || (self.elsewhere.source_lines.is_empty()
                && (branches || is_new_file || (adds_code && !self.is_shuffled)))
    }

    fn is_one_statement(&self) -> bool {
        matches!(&self.came.lines[..], [line] if is_statement(line)) && self.gone.lines.len() == 1
    }

    /// A few statements keep their tokens but for their order, or for one member or known name.
    fn is_swap(&self) -> bool {
        let swaps_a_name = match (&self.lost[..], &self.gained[..]) {
            ([old], [new]) => {
                let is_member =
                    self.is_the_only_edit() && self.came.text[..new.start as usize].ends_with(b".");
                is_member
                    || (mentions(self.came.text, old.text(self.gone.text))
                        && mentions(self.gone.text, new.text(self.came.text)))
            }
            (lost, gained) => lost.is_empty() && gained.is_empty(),
        };
        swaps_a_name && (1..=6).contains(&self.came.lines.len()) && self.came.lines.iter().all(is_statement)
    }

    /// One statement of one file gains an operator or a call.
    fn recomputes(&self) -> bool {
        let is_call = |token: &Token| {
            token.kind == Kind::Name && self.came.text[token.end as usize..].starts_with(b"(")
        };
        self.is_one_statement()
            && self.elsewhere.edited_files == 1
            && self.lost.len() <= self.gained.len()
            && self.gained.iter().any(|token| token.kind == Kind::Operator || token.is("*") || is_call(token))
    }
}
