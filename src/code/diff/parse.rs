//! Parses an excerpt, and keeps of the grammar's tree only what can affect behaviour.

use std::borrow::Cow;
use std::cell::RefCell;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use tree_sitter::{Language, Parser, TreeCursor};

use super::node::{Node, Sort, label};
use super::shapes;
use super::sorts::{NodeKind, NodeShape};
use crate::code::lex::{Dialect, SPECIAL_WORDS, TokenKind, hash, mix};

/// Each level of a tree takes stack.
const MAX_DEPTH: usize = 120;
const PUNCTUATION: [&[u8]; 11] = [b"(", b")", b"[", b"]", b"{", b"}", b",", b";", b"${", b"#{", b"\\("];

/// The kinds of node that a parser has met, by the grammar's number for them.
type Kinds = Vec<Option<NodeKind>>;

thread_local! {
    static PARSERS: RefCell<FxHashMap<Language, (Parser, Kinds)>> = RefCell::default();
}

pub(super) struct Parsed {
    pub tree: Node,
    pub has_errors: bool,
}

/// The text of each name, by its label.
pub(super) type Spellings<'a> = FxHashMap<u32, &'a [u8]>;

/// None if there is no grammar, or the code nests too deeply.
pub(super) fn parse<'a>(dialect: &Dialect, text: &'a [u8], spellings: &mut Spellings<'a>) -> Option<Parsed> {
    let grammar = dialect.grammar.as_ref()?;
    PARSERS.with_borrow_mut(|parsers| {
        let (parser, kinds) = parsers.entry(grammar.clone()).or_insert_with(|| {
            let mut parser = Parser::new();
            parser.set_language(grammar).expect("the grammars are built in");
            (parser, vec![None; grammar.node_kind_count()])
        });
        let tree = parser.parse(text, None)?;
        let mut reader = TreeReader { dialect, text, kinds, spellings, cursor: tree.walk(), depth: 0 };
        let statements = reader.children(tree.root_node().is_error())?;
        Some(Parsed { tree: Node::block(statements), has_errors: tree.root_node().has_error() })
    })
}

struct TreeReader<'a, 'r> {
    dialect: &'r Dialect<'r>,
    text: &'a [u8],
    kinds: &'r mut Kinds,
    spellings: &'r mut Spellings<'a>,
    cursor: TreeCursor<'r>,
    depth: usize,
}

impl<'a> TreeReader<'a, '_> {
    fn kind(&mut self, node: tree_sitter::Node) -> NodeKind {
        let read = || NodeKind::named(node.kind(), self.dialect.language.type_hints);
        match self.kinds.get_mut(usize::from(node.kind_id())) {
            Some(known) => *known.get_or_insert_with(read),
            None => read(),
        }
    }

    /// Calls `visit` at each child of the cursor's node.
    fn each_child(&mut self, mut visit: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        if self.cursor.goto_first_child() {
            visit(self)?;
            while self.cursor.goto_next_sibling() {
                visit(self)?;
            }
            self.cursor.goto_parent();
        }
        self.depth -= 1;
        Some(())
    }

    /// A node's kind says what its brackets and commas mean, unless the grammar could not read them.
    fn children(&mut self, keeps_punctuation: bool) -> Option<Vec<Node>> {
        let mut children = Vec::new();
        self.each_child(|reader| reader.read(keeps_punctuation, &mut children))?;
        Some(children)
    }

    fn read(&mut self, keeps_punctuation: bool, out: &mut Vec<Node>) -> Option<()> {
        let node = self.cursor.node();
        let text = &self.text[node.byte_range()];
        if text.is_empty() {
            return Some(());
        }
        if !node.is_named() {
            let is_punctuation = PUNCTUATION.contains(&text) && !keeps_punctuation;
            out.extend(word(text).filter(|_| !is_punctuation));
            return Some(());
        }
        let kind = self.kind(node);
        let is_annotation = kind.sort == Sort::Annotation
            || (kind.label == label("attribute") && !self.dialect.language.significant_indent);
        match (kind.shape, kind.sort) {
            (Some(NodeShape::Ignored), _) => {}
            (Some(NodeShape::Hint), _) if !self.is_field_type(node) => {}
            (Some(NodeShape::Hinted | NodeShape::Nullable), _) => {
                out.extend(self.children(false)?.into_iter().next())
            }
            (Some(NodeShape::Prose), _) => out.extend(prose(text)),
            (_, Sort::Name) => out.push(self.name(text)),
            (_, Sort::Text) => out.push(self.string(node)?),
            (_, Sort::Number) => out.push(Node::leaf(Sort::Number, number(text))),
            (_, Sort::Constant) => out.push(constant(text)),
            (_, Sort::Modifier) => out.extend(word(text)),
            (_, Sort::Type) => out.push(self.type_name(text)),
            _ if is_annotation => {
                let annotation = Node::of(Sort::Annotation, self.children(false)?);
                let is_inert = |name: &Node| self.dialect.is_inert(name.label);
                let is_kept = !annotation.walk().filter(|it| it.children.is_empty()).take(4).any(is_inert);
                out.extend(is_kept.then_some(annotation));
            }
            (_, Sort::Other) if node.child_count() == 0 => out.extend(word(text)),
            _ => {
                let mut children = self.children(node.is_error() || kind.label == label("token_tree"))?;
                if kind.label == label("token_tree") {
                    drop_trailing_comma(&mut children);
                }
                // To Swift's grammar, brackets round one value are a tuple.
                if kind.label == label("tuple_expression") && children.len() == 1 && !text.ends_with(b",)") {
                    out.extend(children);
                    return Some(());
                }
                shapes::build(self.dialect.language, kind, children, out);
            }
        }
        Some(())
    }

    /// The type of a class's field in Python, which libraries read as the program runs.
    fn is_field_type(&self, node: tree_sitter::Node) -> bool {
        let mut outer = std::iter::successors(node.parent(), |node| node.parent()).take(4);
        self.dialect.language.significant_indent
            && node.parent().is_some_and(|parent| parent.kind() == "assignment")
            && outer
                .find(|node| node.kind().ends_with("_definition"))
                .is_some_and(|it| it.kind() == "class_definition")
    }

    fn name(&mut self, text: &'a [u8]) -> Node {
        let text = text.trim_ascii_end().strip_suffix(b":").unwrap_or(text);
        self.spellings.insert(hash(text), text);
        let is_constant = SPECIAL_WORDS.get(&hash(text)) == Some(&TokenKind::Constant) && text != b"None";
        Node::leaf(if is_constant { Sort::Constant } else { Sort::Name }, hash(text))
    }

    fn type_name(&mut self, text: &'a [u8]) -> Node {
        // Whether a value may be null is for the compiler.
        let letters = text.iter().filter(|byte| !byte.is_ascii_whitespace() && !b",?".contains(byte));
        let label = letters.fold(hash(b""), |state, &byte| mix(state, byte.into()));
        self.spellings.insert(label, text);
        Node::leaf(Sort::Type, label)
    }

    /// The label is of the text between the quotes, and the children are the code inside it.
    fn string(&mut self, node: tree_sitter::Node) -> Option<Node> {
        let (mut inside, mut content, mut from, mut escapes) = (Vec::new(), Vec::new(), node.start_byte(), 0);
        let mut whole = None;
        self.each_child(|reader| {
            let child = reader.cursor.node();
            let kind = child.is_named().then(|| reader.kind(child));
            match kind.map(|kind| (kind.shape, kind.sort)) {
                None | Some((Some(NodeShape::Fragment), _)) => {}
                Some((Some(NodeShape::Escape), _)) => {
                    escapes += u32::from(!is_quoting(&reader.text[child.byte_range()]))
                }
                _ if child.byte_range() == node.byte_range() => whole = Some(reader.string(child)?),
                _ => {
                    content.extend([&reader.text[from..child.start_byte()], b"\0"].concat());
                    from = child.end_byte();
                    reader.read(false, &mut inside)?;
                }
            }
            Some(())
        })?;
        content.extend(&self.text[from..node.end_byte()]);
        Some(whole.unwrap_or_else(|| string(&content, escapes, inside)))
    }
}

/// A keyword, operator or modifier. None for one that no test could see.
fn word(text: &[u8]) -> Option<Node> {
    let label = hash(text.trim_ascii());
    match SPECIAL_WORDS.get(&label) {
        _ if text.trim_ascii().is_empty() || text == b"const" || text == b"$" => None,
        Some(TokenKind::Modifier) if text == b"static" => Some(Node::leaf(Sort::Modifier, label)),
        Some(TokenKind::Modifier) if text == b"this" => Some(Node::leaf(Sort::Name, label)),
        Some(TokenKind::Modifier) => None,
        Some(TokenKind::Constant) => Some(constant(text)),
        _ => Some(Node::leaf(Sort::Token, label)),
    }
}

fn constant(text: &[u8]) -> Node {
    Node::leaf(
        Sort::Constant,
        if text == b"nullptr" { label("null") } else { hash(&text.to_ascii_lowercase()) },
    )
}

fn number(text: &[u8]) -> u32 {
    let is_character = text.starts_with(b"'");
    let digits = text.iter().filter(|&&byte| is_character || byte != b'_');
    digits.fold(0, |state, byte| {
        mix(state, if is_character { *byte } else { byte.to_ascii_lowercase() }.into())
    })
}

fn is_quoting(escape: &[u8]) -> bool {
    matches!(escape, [b'\\', b'"' | b'\'' | b'`'])
}

fn string(content: &[u8], escapes: u32, mut inside: Vec<Node>) -> Node {
    let is_quote = |byte: &u8| b"\"'`".contains(byte);
    let (prefix, quoted) = content.split_at(content.iter().take(4).position(is_quote).unwrap_or(0));
    let marks = quoted.iter().take_while(|byte| is_quote(byte) && Some(*byte) == quoted.first()).count();
    let marks = if marks >= 3 && quoted.len() >= 6 { 3 } else { marks.min(1) };
    let text = quoted.get(marks..quoted.len() - marks).unwrap_or_default();
    // Bytes are not text, and in a raw string a backslash is itself.
    let has = |letter: u8| prefix.iter().any(|byte| byte.eq_ignore_ascii_case(&letter));
    let manner =
        escapes * 4 + u32::from(has(b'b')) * 2 + u32::from((has(b'r') || has(b'@')) && text.contains(&b'\\'));
    // `%s` and `{}` read as the gap that code inside a string leaves, and a child keeps them apart.
    let gap = ["%s", "{}"].into_iter().find(|gap| inside.is_empty() && text.contains_str(gap));
    let plain = gap.map_or(Cow::Borrowed(text), |gap| text.replace(gap, "\0").into());
    inside.extend(gap.map(|gap| Node::leaf(Sort::Token, label(gap))));
    let letters =
        (0..plain.len()).filter(|&at| plain[at] != b'\r' && !is_quoting(&plain[at..plain.len().min(at + 2)]));
    let label = letters.fold(mix(1, manner), |state, at| mix(state, plain[at].into()));
    let is_sentence = text.trim_ascii().contains(&b' ') || !text.is_ascii();
    Node::new(if is_sentence { Sort::Sentence } else { Sort::Text }, label, inside)
}

fn prose(text: &[u8]) -> Option<Node> {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map(hash).reduce(mix).map(|label| Node::leaf(Sort::Sentence, label))
}

/// In the arguments of a macro, which the grammar leaves as tokens.
fn drop_trailing_comma(tokens: &mut Vec<Node>) {
    if let [.., comma, _] = &tokens[..]
        && comma.label == label(",")
    {
        tokens.remove(tokens.len() - 2);
    }
}
