//! Sees through extracted variables, constants and helpers, and through renamed ones.
//!
//! A name that only one version has is replaced by what it stands for, or by the other's name for it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{Node, Sort, label};

/// Each name is one more pass over the tree.
const MAX_INLINED: usize = 12;
/// Inlining stops before it makes a tree this many times as large.
const MAX_GROWTH: u32 = 4;

fn names(tree: &Node) -> FxHashSet<u32> {
    tree.walk().filter(|node| node.sort == Sort::Name).map(|node| node.label).collect()
}

/// Both trees, without the names that only one of them has.
pub(super) fn see_through(old: Node, new: Node) -> (Node, Node) {
    let (old_names, new_names) = (names(&old), names(&new));
    let (old, new) = (inline_all(old, &new_names), inline_all(new, &old_names));
    let (ours, theirs) = (bound_only_here(&old, &new_names), bound_only_here(&new, &old_names));
    if ours.is_empty() || ours.len() != theirs.len() {
        return (old, new);
    }
    let renamed = theirs.into_iter().zip(ours).map(|(now, was)| (now, Node::leaf(Sort::Name, was))).collect();
    (old, substitute(new, &renamed))
}

/// The names that the tree gives to its own variables, parameters and functions, in order.
fn bound_only_here(tree: &Node, others: &FxHashSet<u32>) -> Vec<u32> {
    let binders = tree.walk().flat_map(|node| match node.sort {
        Sort::Assignment if node.children[0].sort != Sort::Member => node.children[0].walk().collect(),
        Sort::Function | Sort::Parameter => node.child(Sort::Name).into_iter().collect(),
        Sort::Loop => loop_variables(node),
        _ => Vec::new(),
    });
    let mut seen = others.clone();
    binders.filter(|it| it.sort == Sort::Name).map(|it| it.label).filter(|name| seen.insert(*name)).collect()
}

/// What stands before the `in`, `of` or `:` of a loop's heading.
fn loop_variables(node: &Node) -> Vec<&Node> {
    let divides = |it: &Node| ["in", "of", ":", ":=", "<-"].map(label).contains(&it.label);
    let heading = || node.children.iter().filter(|it| it.sort != Sort::Block).flat_map(Node::walk);
    let after_for = heading().skip_while(|it| ![label("for"), label("foreach")].contains(&it.label));
    if heading().any(divides) { after_for.take_while(|it| !divides(it)).collect() } else { Vec::new() }
}

fn substitute(tree: Node, values: &FxHashMap<u32, Node>) -> Node {
    tree.rewritten(&mut |node| match values.get(&node.label) {
        Some(value) if node.sort == Sort::Name => value.clone(),
        _ => node,
    })
}

fn inline_all(mut tree: Node, others: &FxHashSet<u32>) -> Node {
    let (limit, mut tried) = (tree.size * MAX_GROWTH, others.clone());
    for _ in 0..MAX_INLINED {
        let is_new = |node: &&Node| {
            let is_variable = node.sort == Sort::Assignment && node.children[0].sort == Sort::Name;
            (is_variable || node.sort == Sort::Function) && node.name().is_some_and(|name| tried.insert(name))
        };
        let Some(definition) = tree.walk().find(is_new).cloned() else { break };
        let name = definition.name().expect("it was chosen by its name");
        let uses =
            |tree: &Node| tree.walk().filter(|it| it.sort == Sort::Name && it.label == name).count() as u32;
        if uses(&definition) > 1 || uses(&tree) < 2 || tree.size + uses(&tree) * definition.size > limit {
            continue;
        }
        let inlined = match definition.sort {
            Sort::Function => {
                Some(as_value(inline_function(without(&tree, &definition), &definition), &definition))
            }
            _ => inline_variable(without(&tree, &definition), &definition),
        };
        if let Some(inlined) = inlined.filter(|inlined| uses(inlined) == 0) {
            tree = inlined;
            tried.clone_from(others);
        }
    }
    tree
}

fn without(tree: &Node, definition: &Node) -> Node {
    tree.clone().rewritten(&mut |mut node| {
        node.children.retain(|child| node.sort != Sort::Block || child != definition);
        Node::new(node.sort, node.label, node.children)
    })
}

/// `total`, `self.total` or `Cart.total`.
fn refers_to(node: &Node, name: Option<u32>) -> bool {
    let is_plain = |member: &Node| matches!(&member.children[..], [owner, _] if owner.sort == Sort::Name);
    node.name() == name && (node.sort == Sort::Name || (node.sort == Sort::Member && is_plain(node)))
}

fn inline_variable(tree: Node, definition: &Node) -> Option<Node> {
    let is_value = |it: &&Node| !matches!(it.sort, Sort::Type | Sort::Modifier | Sort::Annotation);
    let value = definition.children.get(1).filter(is_value).filter(|_| definition.label == label("="))?;
    let name = definition.name();
    // An empty list is there to be filled.
    let is_filled_later = value.sort == Sort::Collection && value.children.is_empty();
    let is_reassigned = tree.walk().any(|it| it.sort == Sort::Assignment && it.name() == name);
    (!is_reassigned && !is_filled_later)
        .then(|| replace(tree, &|node| refers_to(node, name).then(|| value.clone())))
}

/// Outermost first, so that `self.total` is replaced whole.
fn replace(node: Node, replacement: &dyn Fn(&Node) -> Option<Node>) -> Node {
    replacement(&node).unwrap_or_else(|| {
        Node::new(
            node.sort,
            node.label,
            node.children.into_iter().map(|child| replace(child, replacement)).collect(),
        )
    })
}

fn inline_function(tree: Node, function: &Node) -> Node {
    let name = function.name();
    let is_call = |node: &Node| node.sort == Sort::Call && refers_to(&node.children[0], name);
    let body_of = |call: &Node| applied(function, &call.children[1].children);
    let returned = |statement: Node| match statement.sort {
        Sort::Return if statement.children.len() == 1 => statement.children[0].clone(),
        _ => statement,
    };
    let statements = |statement: Node| match (statement.sort, &statement.children[..]) {
        (Sort::Call, _) if is_call(&statement) => body_of(&statement),
        (Sort::Return, [call]) if is_call(call) => body_of(call),
        _ => {
            let Some(call) = statement.walk().find(|node| is_call(node)).cloned() else {
                return vec![statement];
            };
            // What the helper does first comes first, and its result stands where it was called.
            let mut body = body_of(&call);
            let Some(result) = body.pop().map(returned) else { return vec![statement] };
            let statement =
                replace(statement, &|node| is_call(node).then(|| body_of(node).pop().map(returned))?);
            let is_needless = statement.sort == Sort::Assignment
                && statement.children.starts_with(&[result.clone(), result]);
            body.into_iter().chain((!is_needless).then_some(statement)).collect()
        }
    };
    tree.rewritten(&mut |node| match node.sort {
        Sort::Block => Node::block(node.children.into_iter().flat_map(statements).collect()),
        _ => node,
    })
}

/// Where a function is handed on and not called, it could as well have been written there without a name.
fn as_value(tree: Node, function: &Node) -> Node {
    let is_part = |child: &&Node| !matches!(child.sort, Sort::Name | Sort::Modifier);
    let nameless = Node::of(Sort::Lambda, function.children.iter().filter(is_part).cloned().collect());
    tree.rewritten(&mut |mut node| {
        let values = match node.sort {
            Sort::Arguments => &mut node.children[..],
            Sort::Pair => node.children.get_mut(1..).unwrap_or_default(),
            _ => return node,
        };
        values
            .iter_mut()
            .filter(|it| it.sort == Sort::Name && it.name() == function.name())
            .for_each(|it| *it = nameless.clone());
        Node::new(node.sort, node.label, node.children)
    })
}

/// The function's statements, with these arguments in place of its parameters.
fn applied(function: &Node, arguments: &[Node]) -> Vec<Node> {
    let lists = function.children.iter().filter(|child| child.sort == Sort::Parameters);
    // Go lists the receiver first, and Python names it among the rest.
    let own =
        lists.filter(|list| list.children.len() >= arguments.len()).min_by_key(|list| list.children.len());
    let parameters = own.into_iter().flat_map(|list| &list.children).filter_map(Node::name);
    let parameters = parameters.filter(|name| ![label("self"), label("cls")].contains(name));
    let value = |(parameter, argument): (u32, &Node)| match (argument.sort, &argument.children[..]) {
        (Sort::Pair, [key, value]) => (key.label, value.clone()),
        _ => (parameter, argument.clone()),
    };
    let values = parameters.zip(arguments).map(value).collect();
    substitute(Node::block(function.body().unwrap_or_default().to_vec()), &values).children
}
