//! Says what kind of edit each difference between two trees is.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::compare::{Difference, Setting};
use super::node::{Node, Sort};
use super::parse::Spellings;
use crate::code::{Bag, words};
use crate::config::VOCABULARY;
use crate::model::Behaviour as Edit;

static LOGGING: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.logging_words));
static STYLING: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.styling_words));
static FAILING: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.error_words));

/// What the rest of the commit does to a name.
pub trait RestOfCommit {
    fn renames(&self, old: u32, new: u32) -> bool;
    /// Whether it rewrites the heading of a definition that was there before.
    fn redefines(&self, name: u32) -> bool;
    /// Whether it takes the definition away.
    fn undefines(&self, name: u32) -> bool;
}

pub(super) struct DiffClassifier<'a> {
    spellings: &'a Spellings<'a>,
    commit: &'a dyn RestOfCommit,
    /// The hashes of all parts of each version.
    old: FxHashSet<u64>,
    new: FxHashSet<u64>,
}

fn branches(node: &Node) -> usize {
    node.walk().filter(|it| matches!(it.sort, Sort::If | Sort::Arm) || it.is_logical()).count()
}

impl<'a> DiffClassifier<'a> {
    pub fn new(old: &Node, new: &Node, spellings: &'a Spellings<'a>, commit: &'a dyn RestOfCommit) -> Self {
        let parts = |tree: &Node| tree.walk().map(|node| node.hash).collect();
        Self { spellings, commit, old: parts(old), new: parts(new) }
    }

    pub fn edit(&self, difference: &Difference, setting: &Setting) -> Edit {
        let node = match difference {
            Difference::Restructured => return Edit::Restructured,
            Difference::Added(node) | Difference::Removed(node) | Difference::Reordered(node) => node,
            Difference::Replaced(_, new) => new,
        };
        let edit = match difference {
            Difference::Replaced(old, new) => self.replacement(old, new, setting),
            Difference::Added(node) => self.addition(node, setting),
            Difference::Removed(node) => self.removal(node, setting),
            _ => reordering(node, setting),
        };
        let is_logged = setting.call.into_iter().chain([*node]).any(|call| self.calls(call, &LOGGING));
        match edit {
            _ if edit.is_harmless() || edit == Edit::TypeChanged => edit,
            _ if setting.in_annotation || node.sort == Sort::Annotation => Edit::AnnotationChanged,
            _ if is_logged && !setting.in_condition => Edit::LoggingChanged,
            _ if setting.in_markup && self.is_style(node, setting) => Edit::StyleChanged,
            Edit::WordingChanged
                if setting.in_throw || setting.call.is_some_and(|it| self.calls(it, &FAILING)) =>
            {
                Edit::ErrorWordingChanged
            }
            _ => edit,
        }
    }

    fn says(&self, name: &Node, list: &Bag) -> bool {
        let parts = self.spellings.get(&name.label).into_iter().flat_map(|text| words::parts(text));
        name.sort == Sort::Name && parts.take(3).any(|part| list.has(words::stem(part)))
    }

    fn calls(&self, node: &Node, list: &Bag) -> bool {
        node.sort == Sort::Call && node.children[0].walk().take(6).any(|name| self.says(name, list))
    }

    /// A literal in markup, or anything in an attribute such as `className`.
    fn is_style(&self, node: &Node, setting: &Setting) -> bool {
        let mut attributes = setting.parent.into_iter().chain([node]).filter(|it| it.sort == Sort::Markup);
        attributes.any(|it| it.children.first().is_some_and(|name| self.says(name, &STYLING)))
            || setting.call.is_some_and(|call| self.calls(call, &STYLING))
    }

    /// Whether it has a value, a test or a call that `other` version lacks.
    fn brings_news(node: &Node, other: &FxHashSet<u64>) -> bool {
        let telling = node.walk().filter_map(|it| match it.sort {
            Sort::Call => it.children[0].walk().last(),
            Sort::If => it.children.first(),
            _ => it.is_literal().then_some(it),
        });
        telling.into_iter().any(|it| !other.contains(&it.hash))
    }

    fn addition(&self, node: &Node, setting: &Setting) -> Edit {
        let parent = setting.parent.map_or(Sort::Block, |parent| parent.sort);
        let follows = setting.call.and_then(Node::name).is_some_and(|name| self.commit.redefines(name));
        match (parent, node.sort) {
            (_, Sort::Type) => Edit::TypeChanged,
            (_, Sort::Modifier) => modifier(setting),
            (Sort::Block, _) if node.size > 2 && self.old.contains(&node.hash) => moved(node),
            (Sort::Parameters, _) => Edit::ParameterAdded,
            (_, Sort::Function | Sort::Class) if branches(node) > 0 => Edit::LogicDefined,
            (_, Sort::Function | Sort::Class) => Edit::PlainDefinitionAdded,
            (Sort::Markup, _) | (_, Sort::Markup) if branches(node) == 0 => Edit::MarkupChanged,
            (_, Sort::Arm) => Edit::CaseAdded,
            (_, Sort::If) if !Self::brings_news(node, &self.old) => Edit::KnownStatementAdded,
            (_, Sort::If) => Edit::BranchAdded,
            (Sort::Arguments, _) if follows && !node.is_literal() => Edit::ArgumentFollows,
            (Sort::Arguments, _) => Edit::ArgumentAdded,
            (Sort::Collection, _) if setting.in_function => Edit::ItemAdded,
            (Sort::Collection, _) => Edit::TableChanged,
            (Sort::Block, Sort::Assignment) if !setting.in_function => {
                match node.walk().any(Node::is_literal) {
                    true => Edit::ConstantAdded,
                    false => Edit::FieldChanged,
                }
            }
            (Sort::Block, Sort::Return | Sort::Throw | Sort::Jump) if node.size <= 3 => Edit::ExitChanged,
            (Sort::Block, Sort::Call) if !self.old.contains(&node.children[0].hash) => Edit::CallAdded,
            (Sort::Block, _) if Self::brings_news(node, &self.old) => Edit::StatementAdded,
            (Sort::Block, Sort::Assignment) if node.children[0].sort == Sort::Member => Edit::StateSet,
            (Sort::Block, _) => Edit::KnownStatementAdded,
            (_, Sort::Token) => Edit::KeywordChanged,
            (Sort::Class, _) => Edit::BaseChanged,
            _ if setting.in_parameters => Edit::DefaultChanged,
            _ if setting.in_condition => Edit::ConditionChanged,
            _ => Edit::PartAdded,
        }
    }

    fn removal(&self, node: &Node, setting: &Setting) -> Edit {
        let parent = setting.parent.map_or(Sort::Block, |parent| parent.sort);
        let is_gone = |name: &Node| name.sort == Sort::Name && self.commit.undefines(name.label);
        let follows = setting.call.and_then(Node::name).is_some_and(|name| self.commit.redefines(name));
        match (parent, node.sort) {
            (_, Sort::Type) => Edit::TypeChanged,
            (_, Sort::Modifier) => modifier(setting),
            (Sort::Block, _) if node.size > 2 && self.new.contains(&node.hash) => moved(node),
            (Sort::Parameters, _) => Edit::ParameterRemoved,
            (_, Sort::Function | Sort::Class) => Edit::DefinitionRemoved,
            (Sort::Block, Sort::Assignment) if !setting.in_function => Edit::DefinitionRemoved,
            (Sort::Markup, _) | (_, Sort::Markup) => Edit::MarkupChanged,
            _ if node.walk().any(is_gone) => Edit::UseOfRemovedGoes,
            (_, Sort::Arm | Sort::If) if Self::brings_news(node, &self.new) => Edit::BranchRemoved,
            (Sort::Arguments, _) if follows => Edit::ArgumentFollows,
            (Sort::Arguments, _) => Edit::ArgumentRemoved,
            (Sort::Collection, _) => Edit::ItemRemoved,
            (Sort::Block, Sort::Return | Sort::Throw | Sort::Jump) if node.size <= 3 => Edit::ExitChanged,
            (Sort::Block, Sort::Call) if Self::brings_news(node, &self.new) => Edit::CallRemoved,
            (Sort::Block | Sort::If, _) => Edit::StatementRemoved,
            (_, Sort::Token) => Edit::KeywordChanged,
            (Sort::Class, _) => Edit::BaseChanged,
            _ if setting.in_condition => Edit::ConditionChanged,
            _ => Edit::PartRemoved,
        }
    }

    fn replacement(&self, old: &Node, new: &Node, setting: &Setting) -> Edit {
        let names_it =
            |pair: &Node, value: &Node| pair.sort == Sort::Pair && pair.children.last() == Some(value);
        let is_argument = setting.parent.is_some_and(|parent| parent.sort == Sort::Arguments);
        match (old.sort, new.sort) {
            (Sort::Name, Sort::Name) | (Sort::Type, Sort::Type)
                if self.commit.renames(old.label, new.label) =>
            {
                Edit::Renamed
            }
            _ if is_argument && (names_it(old, new) || names_it(new, old)) => Edit::Restructured,
            (Sort::Type, _) | (_, Sort::Type) => Edit::TypeChanged,
            (Sort::Name, Sort::Name) => self.swap(old, new, setting),
            _ if old.is_literal() && new.is_literal() => value(old, new, setting),
            (Sort::Binary, Sort::Binary) | (Sort::Assignment, Sort::Assignment)
                if old.children == new.children =>
            {
                Edit::OperatorChanged
            }
            (Sort::Token, Sort::Token) => Edit::OperatorChanged,
            (Sort::Binary, Sort::Binary) if old.size == new.size && leaves(old).eq(leaves(new)) => {
                Edit::OperatorChanged
            }
            (Sort::Return, _) | (_, Sort::Return) if old.children.last() == new.children.last() => {
                Edit::ExitChanged
            }
            (Sort::Not, _) | (_, Sort::Not) if old.holds(new) || new.holds(old) => Edit::OperatorChanged,
            (_, Sort::Collection) if old.children == new.children || new.children == [old.clone()] => {
                Edit::FormChanged
            }
            (Sort::Collection, _) if old.children == [new.clone()] => Edit::FormChanged,
            (_, Sort::Call) if is_called(old, new) => Edit::FormChanged,
            (Sort::Call, _) if is_called(new, old) => Edit::FormChanged,
            (_, Sort::Member) if new.children.last() == Some(old) => Edit::QualifierChanged,
            (Sort::Member, _) if old.children.last() == Some(new) => Edit::QualifierChanged,
            _ if branches(new) > branches(old) && new.holds(old) => Edit::ConditionAdded,
            _ if branches(new) < branches(old) && old.holds(new) => Edit::ConditionRemoved,
            _ if new.holds(old) && new.sort == Sort::Binary => Edit::ComputationAdded,
            _ if new.holds(old) => Edit::Wrapped,
            _ if old.holds(new) => Edit::Unwrapped,
            _ if old.is_literal() && matches!(new.sort, Sort::Name | Sort::Member) => Edit::ValueNamed,
            _ if setting.in_condition => Edit::ConditionChanged,
            (Sort::Markup, _) | (_, Sort::Markup) => Edit::MarkupChanged,
            _ if new.walk().any(|it| it.is_literal() && !self.old.contains(&it.hash)) => {
                Edit::RewrittenWithValues
            }
            _ => Edit::Rewritten,
        }
    }

    fn swap(&self, old: &Node, new: &Node, setting: &Setting) -> Edit {
        let parent = setting.parent.map_or(Sort::Block, |parent| parent.sort);
        let is_owner =
            parent == Sort::Member && setting.parent.is_some_and(|it| it.children.last() != Some(new));
        let key = |name: &Node| self.spellings.get(&name.label).map(|text| words::name_key(text));
        match parent {
            _ if key(old) == key(new) || self.commit.undefines(old.label) => Edit::NameReplaced,
            Sort::Function | Sort::Parameter => Edit::NameReplaced,
            _ if setting.in_throw && setting.is_callee => Edit::ErrorChanged,
            _ if setting.is_callee => Edit::CalleeChanged,
            _ if is_owner => Edit::QualifierChanged,
            _ if self.old.contains(&new.hash) && self.new.contains(&old.hash) => Edit::NameSwapped,
            Sort::Member => Edit::MemberChanged,
            _ => Edit::NameChanged,
        }
    }
}

fn leaves(node: &Node) -> impl Iterator<Item = &Node> {
    node.walk().filter(|it| it.children.is_empty())
}

/// `call` is `callee()`.
fn is_called(callee: &Node, call: &Node) -> bool {
    matches!(&call.children[..], [called, arguments] if called == callee && arguments.children.is_empty())
}

fn moved(node: &Node) -> Edit {
    if matches!(node.sort, Sort::Function | Sort::Class) { Edit::Restructured } else { Edit::StatementMoved }
}

/// Whether a variable is shared matters; whether a function is, does not.
fn modifier(setting: &Setting) -> Edit {
    let is_on_a_variable = setting.parent.is_some_and(|parent| parent.sort == Sort::Assignment);
    if is_on_a_variable { Edit::SharingChanged } else { Edit::TypeChanged }
}

fn reordering(node: &Node, setting: &Setting) -> Edit {
    match (setting.parent.map_or(Sort::Block, |parent| parent.sort), node.sort) {
        (_, Sort::Function | Sort::Class | Sort::Pair | Sort::Modifier | Sort::Type | Sort::Annotation) => {
            Edit::Restructured
        }
        (Sort::Block, _) if !setting.in_function => Edit::ItemsReordered,
        (Sort::Block, _) => Edit::StatementsReordered,
        (Sort::Arguments | Sort::Binary, _) => Edit::NameSwapped,
        (Sort::Markup, _) => Edit::MarkupChanged,
        _ => Edit::ItemsReordered,
    }
}

fn value(old: &Node, new: &Node, setting: &Setting) -> Edit {
    match (old.sort, new.sort) {
        (Sort::Sentence, Sort::Sentence | Sort::Text) | (Sort::Text, Sort::Sentence) => Edit::WordingChanged,
        _ if setting.in_parameters => Edit::DefaultChanged,
        _ if !setting.in_function && !setting.in_markup => Edit::ConstantChanged,
        (Sort::Text, Sort::Text) => Edit::KeyChanged,
        _ => Edit::ValueChanged,
    }
}
