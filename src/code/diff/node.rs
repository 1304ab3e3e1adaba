//! A syntax tree that has the same shape in every language.

use serde::Deserialize;

use crate::code::lex::hash;

/// What a node is. `sorts.toml` says which of each grammar's nodes are which.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    /// A string that is a key, a path or a pattern.
    Text,
    /// A string with spaces in it, which people read.
    Sentence,
    Number,
    /// `true`, `null` and the like.
    Constant,
    /// A keyword or an operator.
    Token,
    Modifier,
    Type,
    Annotation,
    /// A function or method with a name.
    Function,
    Lambda,
    Class,
    Parameters,
    Parameter,
    Block,
    /// Always a condition and two blocks.
    If,
    /// The other ways to branch: a case, a catch.
    Arm,
    Loop,
    Return,
    Throw,
    /// `break` and `continue`.
    Jump,
    /// A target, and then its value if it has one. Its label is the operator.
    Assignment,
    /// A callee, its arguments, and any block that follows them.
    Call,
    Arguments,
    /// A key and its value, or an argument with its name.
    Pair,
    /// An owner, and then a name.
    Member,
    Not,
    /// Its label is the operator.
    Binary,
    Collection,
    Markup,
    Other,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub sort: Sort,
    /// A hash of a leaf's text, or of what sets an inner node apart from others of its sort.
    pub label: u32,
    pub children: Vec<Node>,
    /// Equal for equal trees.
    pub hash: u64,
    /// The number of nodes, itself included.
    pub size: u32,
}

pub const fn label(text: &str) -> u32 {
    hash(text.as_bytes())
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Node {
    pub fn new(sort: Sort, label: u32, children: Vec<Node>) -> Self {
        let mix =
            |state: u64, value: u64| (state.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let own = mix(sort as u64 + 1, label.into());
        let hash = children.iter().fold(own, |state, child| mix(state, child.hash));
        let size = 1 + children.iter().map(|child| child.size).sum::<u32>();
        Self { sort, label, children, hash, size }
    }

    pub fn leaf(sort: Sort, label: u32) -> Self {
        Self::new(sort, label, Vec::new())
    }

    pub fn of(sort: Sort, children: Vec<Node>) -> Self {
        Self::new(sort, 0, children)
    }

    /// A block of these statements. A block that is alone in another adds nothing.
    pub fn block(mut statements: Vec<Node>) -> Self {
        match &statements[..] {
            [only] if only.sort == Sort::Block => statements.remove(0),
            _ => Self::of(Sort::Block, statements),
        }
    }

    pub fn branch(condition: Node, then: Vec<Node>, otherwise: Vec<Node>) -> Self {
        Self::of(Sort::If, vec![condition, Self::block(then), Self::block(otherwise)])
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.sort, Sort::Text | Sort::Sentence | Sort::Number | Sort::Constant)
    }

    /// `a && b`, `a or b` or `a ?? b`.
    pub fn is_logical(&self) -> bool {
        self.sort == Sort::Binary && ["&&", "||", "and", "or", "??", "?:"].map(label).contains(&self.label)
    }

    /// `a - b` or `a < b`, whose two sides cannot change places.
    pub fn is_ordered_pair(&self) -> bool {
        self.sort == Sort::Binary
            && ["-", "/", "//", "%", "<", ">", "<=", ">="].map(label).contains(&self.label)
    }

    pub fn child(&self, sort: Sort) -> Option<&Node> {
        self.children.iter().find(|child| child.sort == sort)
    }

    /// Itself and all under it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn holds(&self, other: &Node) -> bool {
        self.size >= other.size && self.walk().any(|node| node == other)
    }

    /// The tree with `rewrite` applied to each node, children first.
    pub fn rewritten(self, rewrite: &mut impl FnMut(Node) -> Node) -> Node {
        let children = self.children.into_iter().map(|child| child.rewritten(rewrite)).collect();
        rewrite(Self::new(self.sort, self.label, children))
    }

    /// The name of a definition, a parameter, a member or what a call calls.
    pub fn name(&self) -> Option<u32> {
        match self.sort {
            Sort::Name => Some(self.label),
            Sort::Member => self.children.last()?.name(),
            Sort::Call | Sort::Assignment | Sort::Pair => self.children.first()?.name(),
            Sort::Function | Sort::Class | Sort::Parameter => Some(self.child(Sort::Name)?.label),
            _ => None,
        }
    }

    /// The statements of a function's body.
    pub fn body(&self) -> Option<&[Node]> {
        self.children.last().filter(|last| last.sort == Sort::Block).map(|block| &block.children[..])
    }
}
