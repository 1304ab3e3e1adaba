//! Which routine each word belongs to, and what was assigned to each variable.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::matcher::is_expectation;
use super::model::DefinedName;
use super::outline::{SyntaxOutline, WordSpan};
use super::routine::{self, Purpose, TestRoutine};
use super::shape::Construct;
use super::word::{Word, WordKind, find, split};

pub struct Scope<'o> {
    pub outline: &'o SyntaxOutline<'o>,
    pub routines: Vec<TestRoutine>,
    /// Every chain that could be an assertion, a skip or a mock, with its path.
    pub chains: Vec<(Chain<'o>, String)>,
    owners: Vec<Option<u32>>,
    values: FxHashMap<&'o str, Vec<&'o [Word]>>,
    /// The last value that the tests of a group, or of the file, can see under a name.
    shared: FxHashMap<(&'o str, Option<usize>), &'o [Word]>,
}

impl<'o> Scope<'o> {
    pub fn new(outline: &'o SyntaxOutline<'o>) -> Self {
        let routines = routine::find(outline);
        let mut owners = vec![None; outline.words.len()];
        for (index, routine) in (0..).zip(&routines) {
            owners[routine.all.clone()].fill(Some(index));
        }
        let mut values: FxHashMap<&str, Vec<&[Word]>> = FxHashMap::default();
        for (targets, value) in
            outline.all(Construct::Assignment).filter_map(|span| assignment(outline, span))
        {
            for name in split(targets, &[","]).iter().filter_map(|target| target.last()) {
                values.entry(&name.text).or_default().push(value);
            }
        }
        let mut scope = Self {
            outline,
            routines,
            chains: statements(outline),
            owners,
            values,
            shared: FxHashMap::default(),
        };
        let all =
            scope.values.iter().flat_map(|(&name, values)| values.iter().map(move |&value| (name, value)));
        scope.shared =
            all.map(|(name, value)| ((name, scope.reach(outline.range_of(value).start)), value)).collect();
        scope
    }

    /// The innermost routine that a word lies in.
    pub fn owner(&self, word: usize) -> Option<usize> {
        self.owners.get(word).copied().flatten().map(|index| index as usize)
    }

    pub fn lineage(&self, routine: usize) -> impl Iterator<Item = usize> {
        routine::lineage(&self.routines, Some(routine))
    }

    pub fn children(&self, routine: usize) -> impl Iterator<Item = usize> {
        let end = self.routines[routine].all.end;
        let inside =
            (routine + 1..self.routines.len()).take_while(move |&inner| self.routines[inner].all.start < end);
        inside.filter(move |&inner| self.routines[inner].parent == Some(routine))
    }

    /// The routine whose tests a word applies to: set-up stands for its group, `None` for the file.
    pub fn reach(&self, word: usize) -> Option<usize> {
        let owner = self.owner(word)?;
        let routine = &self.routines[owner];
        let is_automatic = routine.markers.iter().any(|marker| marker.form.contains("autouse=true"));
        if routine.purpose == Purpose::Setup || is_automatic { routine.parent } else { Some(owner) }
    }

    /// What a variable last held before a word, or else what its file or class gives it.
    pub fn value_of(&self, name: &str, at: usize) -> Option<&'o [Word]> {
        let values = self.values.get(name)?;
        let position = |value: &[Word]| self.outline.range_of(value);
        let around: Vec<usize> = routine::lineage(&self.routines, self.owner(at)).collect();
        let start = around.first().map_or(0, |&own| self.routines[own].all.start);
        let earlier = &values[..values.partition_point(|value| position(value).start < at)];
        let mut own = earlier.iter().rev().take_while(|value| position(value).start >= start);
        let groups = around.iter().skip(1).copied().map(Some).chain([None]);
        let shared = || {
            groups
                .filter_map(|group| self.shared.get(&(name, group)).copied())
                .max_by_key(|value| position(value).start)
        };
        own.find(|value| position(value).end <= at).copied().or_else(shared)
    }

    /// An expression with the variable at its head replaced by its value.
    pub fn resolve(&self, words: &[Word], at: usize) -> Vec<Word> {
        let skip = if matches!(words, [own, _, _, ..] if own.is("self") || own.is("this")) { 2 } else { 0 };
        match &words[skip..] {
            [head, rest @ ..] if head.is_name() && !rest.first().is_some_and(|next| next.is("(")) => {
                self.value_of(&head.text, at).map_or_else(|| words.to_vec(), |value| [value, rest].concat())
            }
            _ => words.to_vec(),
        }
    }

    /// The spans of a shape that hold a word within its routine, outermost first.
    pub fn around(&self, shape: Construct, word: usize) -> impl Iterator<Item = &'o WordSpan> + use<'o> {
        let start = self.owner(word).map_or(0, |owner| self.routines[owner].all.start);
        let inside: Vec<&WordSpan> =
            self.outline.holding(shape, word).take_while(|span| span.all.start >= start).collect();
        inside.into_iter().rev()
    }

    /// The places of the names and literals that lead up to the checks: in a routine, or else outside all functions.
    /// `is_checked` marks the words of the file that lie in an assertion or a row.
    pub fn steps(&self, routine: Option<usize>, is_checked: &[bool]) -> impl Iterator<Item = usize> {
        let all = &routine.map_or(0..self.owners.len(), |routine| self.routines[routine].all.clone());
        let is_own = move |at: usize| match self.owner(at).map(|owner| (owner, &self.routines[owner])) {
            Some((owner, found)) => {
                at != found.name_at
                    && routine.map_or(found.purpose == Purpose::Group, |routine| routine == owner)
            }
            None => true,
        };
        let imports = self.outline.spans_in(Construct::Import, all).map(|span| span.all.clone());
        let assignments = self
            .outline
            .spans_in(Construct::Assignment, all)
            .filter_map(|span| assignment(self.outline, span));
        let expectations =
            assignments.filter(|(target, _)| target.last().is_some_and(|name| is_expectation(&name.text)));
        let expectations =
            expectations.filter(|(_, value)| Chain::whole(value).is_none_or(|chain| !chain.is_called()));
        let mut is_input = vec![true; all.len()];
        let expected = expectations.map(|(_, value)| self.outline.range_of(value));
        for words in expected.chain(imports) {
            (words.start.max(all.start)..words.end.min(all.end))
                .for_each(|at| is_input[at - all.start] = false);
        }
        let start = all.start;
        let own = all.clone().filter(move |&at| is_input[at - start] && !is_checked[at] && is_own(at));
        own.filter(|&at| !self.outline.words[at].is_punctuation())
    }

    pub fn definitions(&self) -> Vec<DefinedName> {
        let defined = self
            .outline
            .spans
            .iter()
            .filter(|span| matches!(span.shape, Construct::Function | Construct::Class));
        let lambdas =
            self.routines.iter().filter(|routine| routine.is_definition).map(|routine| routine.name_at);
        let mut names: Vec<usize> =
            defined.filter_map(|span| span.name.clone().last()).chain(lambdas).collect();
        // Swift may extend a type that is defined elsewhere.
        names.retain(|&at| at == 0 || !self.outline.words[at - 1].is("extension"));
        names.sort_unstable();
        names.dedup();
        let definition = |at: usize| {
            let holder = self
                .owner(at)
                .and_then(|own| self.lineage(own).map(|i| &self.routines[i]).find(|r| r.name_at != at));
            let in_type = holder.is_some_and(|holder| {
                holder.is_definition
                    && holder.purpose == Purpose::Group
                    && !self.outline.words[holder.name_at - 1].is("mod")
            });
            let has_receiver = at > 0 && self.outline.words[at - 1].is(")");
            DefinedName {
                name: self.outline.words[at].text.clone(),
                line: self.outline.line(at),
                is_free: !in_type && !has_receiver,
            }
        };
        names.into_iter().map(definition).collect()
    }
}

/// The two sides of an assignment.
pub fn assignment<'o>(outline: &'o SyntaxOutline, span: &WordSpan) -> Option<(&'o [Word], &'o [Word])> {
    let words = &outline.words[span.all.clone()];
    let mark = find(words, &["=", ":="])?;
    let target = if span.name.is_empty() {
        &words[..find(&words[..mark], &[":"]).unwrap_or(mark)]
    } else {
        &outline.words[span.name.clone()]
    };
    let value = &words[mark + 1..];
    let value = value.strip_suffix(&[Word::new(WordKind::Symbol, ";")]).unwrap_or(value);
    (!value.is_empty()).then_some((target, value))
}

/// Whether a branch has no `else`.
pub fn is_one_sided(outline: &SyntaxOutline, branch: &WordSpan) -> bool {
    let rest: Range<usize> = branch.body.end.max(branch.condition.end)..branch.all.end;
    !outline.words[rest].first().is_some_and(|word| word.text.starts_with("el"))
}

/// Chains that do something: calls, dotted paths, and names that stand alone on a line.
fn statements<'o>(outline: &'o SyntaxOutline) -> Vec<(Chain<'o>, String)> {
    let mut is_declared = vec![false; outline.words.len()];
    for span in &outline.spans {
        match span.shape {
            Construct::Function => is_declared[span.name.clone()].fill(true),
            Construct::Import => is_declared[span.all.clone()].fill(true),
            _ => {}
        }
    }
    let stands_alone = |at: usize| {
        let before = at.checked_sub(1).map(|before| &outline.words[before]);
        let starts = before.is_some_and(|word| {
            word.is("raise")
                || word.is("do")
                || (outline.line(at - 1) < outline.line(at)
                    && !word.is(",")
                    && (word.kind != WordKind::Open || word.is("do")))
        });
        let next = outline.words.get(at + 1);
        starts
            && next.is_none_or(|word| {
                word.is("if")
                    || word.is("end")
                    || word.is("unless")
                    || outline.line(at + 1) > outline.line(at)
            })
    };
    let acts = |chain: &Chain| {
        let at = outline.range_of(chain.words).start;
        !is_declared[at] && (chain.links.len() > 1 || chain.is_called() || stands_alone(at))
    };
    let with_path = |chain: Chain<'o>| {
        let path = chain.path();
        (chain, path)
    };
    Chain::all(&outline.words).filter(acts).map(with_path).collect()
}
