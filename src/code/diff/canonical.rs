//! One form for the ways of writing the same logic: turned conditions, guard clauses, ternaries.

use super::node::{Node, Sort, label};
use crate::config::Language;

const AND: u32 = label("&&");
const EQUAL: u32 = label("==");
const LESS: u32 = label("<");
/// Past this size, copying what follows a branch into its arms costs too much.
const MAX_SIZE: u32 = 2000;

/// Whether two runs of statements do the same, as far as their form shows.
pub(super) fn are_equivalent(language: &Language, old: &[Node], new: &[Node]) -> bool {
    let (old, new) = (Node::block(old.to_vec()), Node::block(new.to_vec()));
    old.size.max(new.size) <= MAX_SIZE && canonical(language, old) == canonical(language, new)
}

fn canonical(language: &Language, tree: Node) -> Node {
    tree.rewritten(&mut |node| match node.sort {
        Sort::Not => negated(node.children.into_iter().next().expect("a negation has an operand")),
        Sort::Binary => filled(&node).unwrap_or_else(|| comparison(node)),
        Sort::Call => filled(&node).unwrap_or(node),
        Sort::Assignment => assignment(node),
        Sort::Return => into_branches(&node, 0).unwrap_or(node),
        Sort::Member if is_own_member(language, &node) => node.children[1].clone(),
        Sort::Pair if node.children.len() == 2 && node.children[0] == node.children[1] => {
            node.children[0].clone()
        }
        Sort::If => branch(node),
        Sort::Block => Node::block(statements(node.children)),
        Sort::Function | Sort::Lambda => with_last_block(node, |last| ending_a_function(language, last)),
        Sort::Loop => with_last_block(node, ending_a_turn),
        _ => node,
    })
}

/// `"%s" % a` and `"{}".format(a)` are the string with `a` inside it.
fn filled(node: &Node) -> Option<Node> {
    let (template, values) = match &node.children[..] {
        [template, values] if node.label == label("%") && values.sort == Sort::Collection => {
            (template, values.children.clone())
        }
        [template, value] if node.label == label("%") => (template, vec![value.clone()]),
        [callee, values] if node.sort == Sort::Call && node.name() == Some(label("format")) => {
            (callee.children.first()?, values.children.clone())
        }
        _ => return None,
    };
    let has_gaps = template.is_literal() && template.child(Sort::Token).is_some();
    has_gaps.then(|| Node::new(template.sort, template.label, values))
}

fn binary(operator: u32, left: Node, right: Node) -> Node {
    Node::new(Sort::Binary, operator, vec![left, right])
}

fn negated(mut node: Node) -> Node {
    if node.sort == Sort::Not { node.children.remove(0) } else { Node::of(Sort::Not, vec![node]) }
}

/// `a && (b && c)` and `(a && b) && c` are one list.
fn both(left: Node, right: Node) -> Node {
    let terms =
        |node: Node| if node.sort == Sort::Binary && node.label == AND { node.children } else { vec![node] };
    Node::new(Sort::Binary, AND, [terms(left), terms(right)].concat())
}

/// Only `==`, `<` and `&&` remain, with negations round them.
fn comparison(node: Node) -> Node {
    let operator = node.label;
    let is = |texts: &[&str]| texts.iter().any(|text| label(text) == operator);
    let Ok([left, right]) = <[Node; 2]>::try_from(node.children.clone()) else { return node };
    let unordered = |operator, left: Node, right: Node| match left.hash < right.hash {
        true => binary(operator, left, right),
        false => binary(operator, right, left),
    };
    match () {
        () if is(&["&&", "and"]) => both(left, right),
        () if is(&["||", "or"]) => negated(both(negated(left), negated(right))),
        () if is(&["==", "===", "*"]) => unordered(operator, left, right),
        () if is(&["!="]) => negated(unordered(EQUAL, left, right)),
        () if is(&["!=="]) => negated(unordered(label("==="), left, right)),
        () if is(&["is not"]) => negated(binary(label("is"), left, right)),
        () if is(&["not in"]) => negated(binary(label("in"), left, right)),
        () if is(&[">"]) => binary(LESS, right, left),
        () if is(&[">="]) => negated(binary(LESS, left, right)),
        () if is(&["<="]) => negated(binary(LESS, right, left)),
        () => node,
    }
}

/// `a += b` is `a = a + b`. The declared type of a variable that has a value is left out.
fn assignment(mut node: Node) -> Node {
    if node.children.get(1).is_some_and(|value| value.sort != Sort::Type) {
        node.children.retain(|part| part.sort != Sort::Type);
    }
    let compound =
        [("+=", "+"), ("-=", "-"), ("*=", "*"), ("/=", "/")].into_iter().find(|it| label(it.0) == node.label);
    if let (Some((_, operator)), [target, value]) = (compound, &node.children[..]) {
        let value = comparison(binary(label(operator), target.clone(), value.clone()));
        return Node::new(Sort::Assignment, label("="), vec![target.clone(), value]);
    }
    let node = Node::new(node.sort, node.label, node.children);
    into_branches(&node, 1).unwrap_or(node)
}

/// `return a ? b : c` is `if a return b else return c`, where child `at` is such a choice.
fn into_branches(node: &Node, at: usize) -> Option<Node> {
    let choice = node.children.get(at).filter(|choice| choice.sort == Sort::If)?;
    let arm = |block: &Node| {
        let (value, earlier) = block.children.split_last()?;
        let mut children = node.children.clone();
        children[at] = value.clone();
        let last = Node::new(node.sort, node.label, children);
        Some(earlier.iter().cloned().chain([into_branches(&last, at).unwrap_or(last)]).collect())
    };
    Some(branch(Node::branch(
        choice.children[0].clone(),
        arm(&choice.children[1])?,
        arm(&choice.children[2])?,
    )))
}

/// `this.total` where plain `total` means the same.
fn is_own_member(language: &Language, member: &Node) -> bool {
    language.implicit_this
        && matches!(&member.children[..], [owner, _] if [label("this"), label("self")].contains(&owner.label))
}

fn branch(node: Node) -> Node {
    let [condition, then, otherwise] =
        <[Node; 3]>::try_from(node.children).expect("a branch has three parts");
    let (condition, then, otherwise) = match condition.sort {
        Sort::Not => (negated(condition), otherwise, then),
        _ => (condition, then, otherwise),
    };
    let returns = |block: &Node, value: &str| match &block.children[..] {
        [only] => {
            only.sort == Sort::Return && only.children.first().is_some_and(|it| it.label == label(value))
        }
        _ => false,
    };
    let nested = |block: &Node| match &block.children[..] {
        [inner] if inner.sort == Sort::If => Some([0, 1, 2].map(|at| inner.children[at].clone())),
        _ => None,
    };
    let merged =
        |condition, then: Node, otherwise: Node| Node::branch(condition, then.children, otherwise.children);
    match (nested(&then), nested(&otherwise)) {
        _ if returns(&then, "true") && returns(&otherwise, "false") => {
            Node::of(Sort::Return, vec![condition])
        }
        _ if returns(&then, "false") && returns(&otherwise, "true") => {
            Node::of(Sort::Return, vec![negated(condition)])
        }
        (Some([inner, yes, no]), _) if no == otherwise => merged(both(condition, inner), yes, no),
        (Some([inner, yes, no]), _) if yes == otherwise => merged(both(condition, negated(inner)), no, yes),
        (_, Some([inner, yes, no])) if yes == then => {
            merged(both(negated(condition), negated(inner)), no, yes)
        }
        (_, Some([inner, yes, no])) if no == then => merged(both(negated(condition), inner), yes, no),
        _ => merged(condition, then, otherwise),
    }
}

fn leaves(statements: &[Node]) -> bool {
    statements.last().is_some_and(|last| match last.sort {
        Sort::If => last.children[1..].iter().all(|block| leaves(&block.children)),
        sort => matches!(sort, Sort::Return | Sort::Throw | Sort::Jump),
    })
}

/// What follows a branch with an arm that leaves moves into the other arm.
fn statements(mut list: Vec<Node>) -> Vec<Node> {
    for at in (0..list.len().saturating_sub(1)).rev() {
        let arms = if list[at].sort == Sort::If { &list[at].children[1..] } else { &[] };
        let staying = match arms {
            [then, _] if leaves(&then.children) => 2,
            [_, otherwise] if leaves(&otherwise.children) => 1,
            _ => continue,
        };
        let rest = list.split_off(at + 1);
        let mut parts = list.remove(at).children;
        parts[staying] =
            Node::block(statements([std::mem::take(&mut parts[staying].children), rest].concat()));
        list.push(branch(Node::of(Sort::If, parts)));
    }
    list
}

/// Rewrites each statement that can be the last to run in the node's body.
fn with_last_block(mut node: Node, ending: impl Fn(Node) -> Vec<Node> + Copy) -> Node {
    if let Some(body) = node.children.pop_if(|last| last.sort == Sort::Block) {
        node.children.push(with_ending(body, ending));
    }
    Node::new(node.sort, node.label, node.children)
}

fn with_ending(block: Node, ending: impl Fn(Node) -> Vec<Node> + Copy) -> Node {
    let mut list = block.children;
    match list.pop() {
        Some(mut last) if last.sort == Sort::If => {
            let arms = last.children.split_off(1).into_iter().map(|arm| with_ending(arm, ending));
            list.push(branch(Node::of(Sort::If, last.children.into_iter().chain(arms).collect())));
        }
        last => list.extend(last.into_iter().flat_map(ending)),
    }
    Node::block(list)
}

fn ending_a_function(language: &Language, last: Node) -> Vec<Node> {
    match last.sort {
        Sort::Return if last.children.is_empty() || language.implicit_return => last.children,
        _ => vec![last],
    }
}

fn ending_a_turn(last: Node) -> Vec<Node> {
    let goes_on = |word: &Node| [label("continue"), label("next")].contains(&word.label);
    if last.sort == Sort::Jump && last.size <= 2 && last.walk().any(goes_on) {
        Vec::new()
    } else {
        vec![last]
    }
}
