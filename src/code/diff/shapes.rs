//! Gives calls, branches, assignments and functions one shape, however a grammar arranges them.

use super::node::{Node, Sort, label};
use super::sorts::{NodeKind, NodeShape};
use crate::code::lex::hash;
use crate::config::Language;

const ELSE: u32 = label("else");
const ELSE_IF: u32 = label("else if");

/// Adds to `out` what a node of this kind, with these children, comes to.
pub(super) fn build(language: &Language, kind: NodeKind, mut children: Vec<Node>, out: &mut Vec<Node>) {
    let node = match (kind.shape, kind.sort) {
        (Some(NodeShape::Spliced), _) => return out.extend(children),
        (Some(NodeShape::Declaration), _) => return declare(children, out),
        (Some(NodeShape::Wrapper | NodeShape::Argument), _) if children.len() == 1 => children.remove(0),
        (Some(NodeShape::Argument), _) | (_, Sort::Pair) => {
            Node::of(Sort::Pair, without(children, [":", "=", "=>"]))
        }
        (Some(NodeShape::Otherwise), _) => Node::new(Sort::Other, ELSE, without(children, ["else", ":"])),
        (Some(NodeShape::OtherwiseIf), _) => Node::new(Sort::Other, ELSE_IF, vec![branch(children, false)]),
        (Some(NodeShape::Unless | NodeShape::Guard), _) => branch(children, true),
        (_, Sort::If) => branch(children, false),
        (_, Sort::Block) => Node::block(without(children, ["do", "then", "begin", ":", "="])),
        (_, Sort::Function | Sort::Lambda) => function(language, kind.sort, children),
        (_, Sort::Parameters) => {
            Node::of(Sort::Parameters, without(children, ["|"]).into_iter().map(parameter).collect())
        }
        (_, Sort::Parameter) => Node::of(Sort::Parameter, without(children, [":", "=", "?"])),
        (_, Sort::Return) if children.first().is_some_and(|first| first.label != label("return")) => {
            Node::of(if children.len() > 1 { Sort::Throw } else { Sort::Jump }, children)
        }
        (_, Sort::Return) => Node::of(Sort::Return, without(children, ["return"])),
        (_, Sort::Assignment) => assignment(children),
        (_, Sort::Call) => call(language, children),
        (_, Sort::Member) => Node::of(Sort::Member, without(children, [".", "->", "::"])),
        (_, Sort::Class) => {
            // Many grammars call a class's name a type.
            if let Some(name) =
                children.iter_mut().find(|child| matches!(child.sort, Sort::Name | Sort::Type))
            {
                *name = Node::leaf(Sort::Name, name.label);
            }
            Node::of(Sort::Class, children)
        }
        (_, Sort::Arguments) => Node::of(Sort::Arguments, children),
        (_, Sort::Other) => operation(kind.label, children),
        (_, sort) => Node::new(sort, kind.label, children),
    };
    out.push(node);
}

fn is_token<const N: usize>(node: &Node, texts: [&str; N]) -> bool {
    node.sort == Sort::Token && texts.iter().any(|text| label(text) == node.label)
}

fn without<const N: usize>(mut nodes: Vec<Node>, tokens: [&str; N]) -> Vec<Node> {
    nodes.retain(|node| !is_token(node, tokens));
    nodes
}

/// One node that stands for several.
fn joined(mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { Node::of(Sort::Other, nodes) }
}

fn operation(kind: u32, mut children: Vec<Node>) -> Node {
    // Python spells `is not` and `not in` as two tokens.
    if let [_, one, other, _] = &children[..]
        && one.sort == Sort::Token
        && one == other
    {
        children.remove(1);
    }
    match &children[..] {
        [not, _] if is_token(not, ["!", "not"]) => Node::of(Sort::Not, children.split_off(1)),
        [_, equals, _] if is_token(equals, ["="]) => assignment(children),
        [left, operator, right]
            if operator.sort == Sort::Token && ![left, right].iter().any(|it| it.sort == Sort::Token) =>
        {
            let operator = children.remove(1).label;
            Node::new(Sort::Binary, operator, children)
        }
        _ => Node::new(Sort::Other, kind, children),
    }
}

fn branch(mut children: Vec<Node>, is_negated: bool) -> Node {
    let mut otherwise = Vec::new();
    while let Some(last) =
        children.pop_if(|last| last.sort == Sort::Other && [ELSE, ELSE_IF].contains(&last.label))
    {
        let mut inner = last.children;
        if last.label == ELSE_IF && !otherwise.is_empty() {
            let parts = &mut inner[0].children;
            inner = vec![Node::branch(parts.remove(0), parts.remove(0).children, otherwise)];
        }
        otherwise = inner;
    }
    let is_ternary = children.iter().any(|child| is_token(child, ["?"]));
    let divides = |child: &Node| child.label == ELSE || (is_ternary && is_token(child, [":"]));
    if let Some(at) = children.iter().position(divides) {
        otherwise = children.split_off(at).split_off(1);
    }
    // `a if b` names its condition last.
    let is_trailing = children.get(1).is_some_and(|second| is_token(second, ["if", "unless"]));
    let is_guard = children.first().is_some_and(|first| is_token(first, ["guard"]));
    let mut parts = without(children, ["if", "unless", "guard", "elif", "elsif", "elseif", "then", "?", ":"]);
    let then = match () {
        () if is_trailing && !parts.is_empty() => vec![parts.remove(0)],
        () if is_guard => std::mem::take(&mut otherwise),
        () => parts.split_off(parts.len().saturating_sub(1).max(1).min(parts.len())),
    };
    let condition = joined(parts);
    Node::branch(if is_negated { Node::of(Sort::Not, vec![condition]) } else { condition }, then, otherwise)
}

/// The body comes last, as a block. A body that is one expression returns it.
fn function(language: &Language, sort: Sort, mut children: Vec<Node>) -> Node {
    let arrow = children.iter().rposition(|child| is_token(child, ["=>", "=", "->", "in", ":"]));
    let has_block = children.last().is_some_and(|last| last.sort == Sort::Block);
    let body = match arrow {
        _ if has_block => children.pop().map(|block| block.children),
        Some(at) if children.get(at + 1).is_some_and(|next| next.sort != Sort::Type) => {
            let mut body = children.split_off(at + 1);
            let last = body.pop().map(|last| Node::of(Sort::Return, vec![last]));
            Some(body.into_iter().chain(last).collect())
        }
        _ => None,
    };
    children
        .retain(|child| !is_token(child, ["=>", "=", "->", ":", "lambda"]) && !is_keyword(language, child));
    if sort == Sort::Lambda
        && children.first().is_some_and(|first| first.sort == Sort::Name)
        && children.len() == 1
    {
        children = vec![Node::of(Sort::Parameters, children.into_iter().map(parameter).collect())];
    }
    // Swift lists the parameters among the rest.
    let loose: Vec<Node> = children.extract_if(.., |child| child.sort == Sort::Parameter).collect();
    children.extend((!loose.is_empty()).then(|| Node::of(Sort::Parameters, loose)));
    children.push(Node::block(body.unwrap_or_default()));
    Node::of(sort, children)
}

fn is_keyword(language: &Language, node: &Node) -> bool {
    node.children.is_empty() && language.functions.iter().any(|word| hash(word.as_bytes()) == node.label)
}

fn parameter(node: Node) -> Node {
    if node.sort == Sort::Parameter { node } else { Node::of(Sort::Parameter, vec![node]) }
}

/// Types and modifiers follow the target and the value.
fn assignment(children: Vec<Node>) -> Node {
    // Kotlin wraps the target and its type in a declaration of their own.
    let is_target = |node: &Node| {
        node.sort == Sort::Assignment && node.children.get(1).is_none_or(|it| it.sort == Sort::Type)
    };
    let children =
        children.into_iter().flat_map(|it| if is_target(&it) { it.children } else { vec![it] }).collect();
    let is_aside = |node: &Node| matches!(node.sort, Sort::Type | Sort::Modifier | Sort::Annotation);
    let (asides, mut parts): (Vec<Node>, Vec<Node>) =
        without(children, [":"]).into_iter().partition(is_aside);
    let operator = parts.iter().skip(1).position(|part| part.sort == Sort::Token).map(|at| at + 1);
    let value = operator.map(|at| parts.split_off(at));
    let operator =
        value.as_ref().map(|value| value[0].label).filter(|it| *it != label(":=")).unwrap_or(label("="));
    let value = value.map(|mut value| joined(value.split_off(1)));
    let target = joined(parts);
    // `total = function () {}` and `total = () => {}` define a function.
    if let Some(lambda) =
        value.as_ref().filter(|value| value.sort == Sort::Lambda && target.sort == Sort::Name)
    {
        let (keywords, rest) =
            lambda.children.split_at(lambda.children.iter().take_while(|it| it.sort == Sort::Token).count());
        return Node::of(Sort::Function, [keywords, &[target], rest].concat());
    }
    Node::new(Sort::Assignment, operator, [target].into_iter().chain(value).chain(asides).collect())
}

/// Each declarator becomes an assignment, with the type and modifiers that they share.
fn declare(children: Vec<Node>, out: &mut Vec<Node>) {
    let is_declarator = |node: &Node| matches!(node.sort, Sort::Assignment | Sort::Function);
    let (declarators, shared): (Vec<Node>, Vec<Node>) = children.into_iter().partition(is_declarator);
    match (&declarators[..], shared.iter().any(|node| node.sort == Sort::Parameters)) {
        ([], true) => out.push(Node::of(Sort::Function, shared)),
        ([], false) => out.push(assignment(shared)),
        _ => {
            let with_shared =
                |node: Node| Node::new(node.sort, node.label, [&node.children[..], &shared].concat());
            out.extend(declarators.into_iter().map(with_shared));
        }
    }
}

fn call(language: &Language, mut children: Vec<Node>) -> Node {
    let is_after_callee = |child: &Node| matches!(child.sort, Sort::Arguments | Sort::Block | Sort::Lambda);
    let at = children.iter().skip(1).position(is_after_callee).map_or(children.len(), |at| at + 1);
    let mut rest = children.split_off(at);
    if rest.first().is_none_or(|first| first.sort != Sort::Arguments) {
        rest.insert(0, Node::of(Sort::Arguments, Vec::new()));
    }
    let constructs = children.first().is_some_and(|first| is_token(first, ["new"]));
    let mut parts = without(children, [".", "->", "::", "!", "new"]);
    if constructs && let Some(class) = parts.first_mut().filter(|class| class.sort == Sort::Type) {
        *class = Node::leaf(Sort::Name, class.label);
    }
    let callee = if parts.len() == 1 { parts.remove(0) } else { Node::of(Sort::Member, parts) };
    match () {
        () if is_keyword(language, &callee) && callee.sort == Sort::Name && language.defines_by_calls => {
            definition_by_call(rest)
        }
        () if [label("if"), label("unless")].contains(&callee.label) => branch_by_call(callee.label, rest),
        () if callee.label == label("raise") => Node::of(Sort::Throw, rest),
        () => Node::new(Sort::Call, constructs.into(), [callee].into_iter().chain(rest).collect()),
    }
}

/// The values of `do:` and `else:` among a call's arguments, or the parts of its block.
fn blocks_of_call(mut parts: Vec<Node>) -> (Vec<Node>, Vec<Node>, Vec<Node>) {
    let mut arguments = parts.remove(0).children;
    let mut take = |key: &str| {
        let found =
            arguments.extract_if(.., |it| it.sort == Sort::Pair && it.name() == Some(label(key))).next();
        found.map(|mut pair| pair.children.split_off(1)).unwrap_or_default()
    };
    let (mut body, mut otherwise) = (take("do"), take("else"));
    body.extend(parts.into_iter().flat_map(|block| block.children));
    if let Some(last) = body.pop_if(|last| last.label == label("else_block")) {
        otherwise = without(last.children, ["else"]);
    }
    (arguments, body, otherwise)
}

/// Elixir's `def total(cents) do`.
fn definition_by_call(parts: Vec<Node>) -> Node {
    let (heading, body, _) = blocks_of_call(parts);
    let spread = |part: Node| match part.sort {
        Sort::Call | Sort::Binary => part.children,
        _ => vec![part],
    };
    let as_parameters = |part: Node| match part.sort {
        Sort::Arguments => Node::of(Sort::Parameters, part.children.into_iter().map(parameter).collect()),
        _ => part,
    };
    let heading = heading
        .into_iter()
        .flat_map(spread)
        .flat_map(|it| if it.sort == Sort::Call { it.children } else { vec![it] });
    Node::of(Sort::Function, heading.map(as_parameters).chain([Node::block(body)]).collect())
}

/// Elixir's `if member do`.
fn branch_by_call(keyword: u32, parts: Vec<Node>) -> Node {
    let (condition, then, otherwise) = blocks_of_call(parts);
    let condition = joined(condition);
    Node::branch(
        if keyword == label("if") { condition } else { Node::of(Sort::Not, vec![condition]) },
        then,
        otherwise,
    )
}
