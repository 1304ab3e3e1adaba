//! Flattens a tree-sitter tree into an outline.

use std::borrow::Cow;

use tree_sitter::{Language, Node, Parser};

use super::framework::Framework;
use super::outline::{Position, SyntaxOutline, WordSpan};
use super::shape::Construct;
use super::word::{Word, WordKind};

/// Deeper nesting than this is generated data, and would make bracket matching quadratic.
const MAX_BRACKET_DEPTH: usize = 200;

impl<'s> SyntaxOutline<'s> {
    pub fn read(source: &'s str, language: &Language, framework: &'static Framework) -> Option<Self> {
        let outline = Self::empty(source, framework);
        let shapes = shapes_by_kind(language, framework);
        let mut reader = OutlineReader {
            outline,
            language,
            shapes,
            open_angles: 0,
            depth: 0,
            macros: 0,
            directives: Vec::new(),
        };
        reader.read(None)?;
        let OutlineReader { mut outline, depth, .. } = reader;
        if framework.has_macros {
            outline.errors =
                outline.places.last().filter(|_| depth > 0).map(|last| last.line).into_iter().collect();
        }
        super::parts::complete(&mut outline);
        outline.index();
        Some(outline)
    }
}

impl Position {
    fn of(node: Node) -> Self {
        let end = node.end_position();
        let line = node.start_position().row + 1;
        let last_line = line.max(end.row + usize::from(end.column > 0));
        Self { bytes: node.byte_range(), line, last_line }
    }
}

/// Whether a text starts with a type's name and the bracket that closes it.
fn opens_type(text: &str) -> bool {
    text.starts_with(char::is_uppercase)
        && text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '.').starts_with('>')
}

fn shapes_by_kind(language: &Language, framework: &Framework) -> Vec<Option<Construct>> {
    let mut shapes = vec![None; language.node_kind_count()];
    for (shape, kinds) in &framework.nodes {
        for kind in kinds {
            let id = language.id_for_node_kind(kind, true);
            if id != 0 {
                shapes[usize::from(id)] = Some(*shape);
            }
        }
    }
    shapes
}

/// A node that has been entered and not yet left.
struct Frame {
    shape: Option<Construct>,
    span: Option<usize>,
    first_word: usize,
    needs_closing: bool,
}

struct OutlineReader<'s, 'l> {
    outline: SyntaxOutline<'s>,
    language: &'l Language,
    shapes: Vec<Option<Construct>>,
    open_angles: usize,
    depth: usize,
    macros: usize,
    /// The spans of the directives that are open.
    directives: Vec<Option<usize>>,
}

impl OutlineReader<'_, '_> {
    fn read(&mut self, part: Option<tree_sitter::Range>) -> Option<()> {
        let mut parser = Parser::new();
        parser.set_language(self.language).ok()?;
        parser.set_included_ranges(part.as_slice()).ok()?;
        let stand_ins = self.outline.framework.misread.iter();
        let source = stand_ins.fold(Cow::from(self.outline.source), |source, (text, stand_in)| {
            source.replace(text, stand_in).into()
        });
        let tree = parser.parse(&*source, None)?;
        let mut cursor = tree.walk();
        let mut frames: Vec<Frame> = Vec::new();
        loop {
            let node = cursor.node();
            let is_operator = frames.last().is_some_and(|parent| self.is_named_operator(parent, node));
            if is_operator {
                self.push_implied(Word::new(WordKind::Symbol, "."), node.start_byte());
            }
            let (frame, descend) = self.enter(node, frames.last().and_then(|parent| parent.shape))?;
            if let Some(parent) = frames.last_mut().filter(|parent| parent.shape == Some(Construct::Infix)) {
                parent.needs_closing |= is_operator && self.open_operand(node);
            }
            frames.push(frame);
            if descend && cursor.goto_first_child() {
                continue;
            }
            loop {
                let frame = frames.pop()?;
                self.leave(&frame, cursor.node());
                if let Some(parent) = frames.last().and_then(|parent| parent.span) {
                    self.note_part(parent, cursor.field_name(), frame.first_word);
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return Some(());
                }
            }
        }
    }

    /// Whether a node is the `shouldBe` of `x shouldBe 5`.
    fn is_named_operator(&self, parent: &Frame, node: Node) -> bool {
        parent.shape == Some(Construct::Infix)
            && node.kind() == "identifier"
            && parent.first_word < self.outline.words.len()
            && node.next_sibling().is_some()
    }

    /// Opens a bracket for what follows such an operator, unless that is a block. Says whether it did.
    fn open_operand(&mut self, operator: Node) -> bool {
        let is_value =
            operator.next_sibling().is_some_and(|operand| self.shape_of(operand) != Some(Construct::Block));
        if is_value {
            self.push_implied(Word::new(WordKind::Open, "("), operator.end_byte());
        }
        is_value
    }

    fn shape_of(&self, node: Node) -> Option<Construct> {
        match self.shapes.get(usize::from(node.kind_id())).copied().flatten()? {
            Construct::Form => {
                let key =
                    node.child_by_field_name("operator").or_else(|| node.child_by_field_name("target"))?;
                self.outline.framework.forms.get(self.outline.source.get(key.byte_range())?).copied()
            }
            shape => Some(shape),
        }
    }

    /// Returns the node's frame, and whether its children are still to be read.
    fn enter(&mut self, node: Node, parent: Option<Construct>) -> Option<(Frame, bool)> {
        let shape = self.shape_of(node);
        let text = self.outline.source.get(node.byte_range()).unwrap_or_default();
        self.end_statement_before(node, text);
        let first_word = self.outline.words.len();
        let mut frame =
            Frame { shape, span: None, first_word, needs_closing: shape == Some(Construct::KeywordCall) };
        if (node.is_error() || node.is_missing()) && self.macros == 0 {
            self.outline.errors.push(Position::of(node).line);
        }
        match shape {
            _ if node.is_extra() && node.kind().contains("comment") => {
                self.outline.comments.push(Position::of(node))
            }
            Some(Construct::Text) => self.push(Word::from_string(text), Position::of(node)),
            Some(Construct::Macro) if self.holds_tests(text, parent) => self.read_macro(node)?,
            _ => {
                self.open(&mut frame, node, text);
                if node.child_count() == 0 && !text.trim().is_empty() {
                    self.push_token(text, node, parent);
                }
                return (self.depth <= MAX_BRACKET_DEPTH).then_some((frame, true));
            }
        }
        Some((frame, false))
    }

    fn open(&mut self, frame: &mut Frame, node: Node, text: &str) {
        let start = frame.first_word;
        match frame.shape {
            Some(Construct::BareArguments) if !(text.starts_with('(') && text.ends_with(')')) => {
                self.push_implied(Word::new(WordKind::Open, "("), node.start_byte());
                frame.needs_closing = true;
            }
            None
            | Some(
                Construct::BareArguments
                | Construct::Generics
                | Construct::Infix
                | Construct::KeywordCall
                | Construct::Macro,
            ) => {}
            Some(shape) => {
                frame.span = Some(self.outline.spans.len());
                let (all, name, condition, body) = (start..start, start..start, start..start, start..start);
                self.outline.spans.push(WordSpan { shape, all, name, condition, body });
                // Scala may open a block with a colon and close it by indentation.
                if node.kind() == "colon_argument"
                    && let Some(colon) = self.outline.words.last_mut().filter(|last| last.is(":"))
                {
                    (*colon, frame.needs_closing) = (Word::new(WordKind::Open, "do"), true);
                    self.depth += 1;
                }
            }
        }
    }

    fn leave(&mut self, frame: &Frame, node: Node) {
        if frame.needs_closing {
            self.push_implied(Word::new(WordKind::Close, ")"), node.end_byte());
        }
        if let Some(span) = frame.span {
            self.outline.spans[span].all.end = self.outline.words.len();
        }
        match (frame.shape, self.directives.last_mut()) {
            (Some(Construct::Directive), _) => self.directives.push(frame.span),
            (Some(Construct::DirectiveElse), Some(open)) => *open = None,
            (Some(Construct::DirectiveEnd), _) => {
                if let Some(span) = self.directives.pop().flatten().map(|span| &mut self.outline.spans[span])
                {
                    span.body = span.all.end..frame.first_word;
                    (span.shape, span.all.end) = (Construct::Branch, frame.first_word);
                }
            }
            _ => {}
        }
    }

    fn note_part(&mut self, span: usize, field: Option<&str>, first_word: usize) {
        let words = first_word..self.outline.words.len();
        let span = &mut self.outline.spans[span];
        match field {
            Some("name" | "left" | "pattern") if span.name.is_empty() => span.name = words,
            Some("condition") => span.condition = words,
            Some("body" | "consequence") => span.body = words,
            _ => {}
        }
    }

    fn holds_tests(&self, text: &str, parent: Option<Construct>) -> bool {
        let outermost = parent != Some(Construct::Macro) && self.macros < 4;
        outermost
            && text.starts_with('{')
            && text.contains("test]")
            && text.contains("fn ")
            && !text.contains('$')
    }

    /// Reads what is between a macro's braces as if it were a file.
    fn read_macro(&mut self, node: Node) -> Option<()> {
        let mut inside = node.range();
        inside.start_byte += 1;
        inside.start_point.column += 1;
        inside.end_byte -= 1;
        self.macros += 1;
        self.read(Some(inside))?;
        self.macros -= 1;
        Some(())
    }

    /// A bracket that opens a line starts a statement: it does not call the line above.
    fn end_statement_before(&mut self, node: Node, text: &str) {
        let last = self.outline.words.last().zip(self.outline.places.last());
        if let Some((word, place)) = last
            && text.starts_with(['(', '['])
            && !matches!(word.kind, WordKind::Symbol | WordKind::Open)
            && place.last_line <= node.start_position().row
        {
            self.push_implied(Word::new(WordKind::Symbol, ";"), place.bytes.end);
        }
    }

    fn push_token(&mut self, text: &str, node: Node, parent: Option<Construct>) {
        let mut place = Position::of(node);
        let (words, places) = (&mut self.outline.words, &mut self.outline.places);
        let touches_last = places.last().is_some_and(|last| last.bytes.end == place.bytes.start);
        let ends_value = |word: &Word| !matches!(word.kind, WordKind::Symbol | WordKind::Open);
        let mut word = match (text, parent) {
            ("$", _) => return,
            // A macro's mark, or a promise that a value is not null.
            ("!" | "!!", _) if touches_last && words.last().is_some_and(ends_value) => return,
            ("do" | "{", Some(Construct::Block)) => Word::new(WordKind::Open, "do"),
            ("end" | "}", Some(Construct::Block)) => Word::new(WordKind::Close, "end"),
            ("<" | "[", Some(Construct::Generics)) => Word::new(WordKind::Open, "<"),
            (">" | "]", Some(Construct::Generics)) => Word::new(WordKind::Close, ">"),
            ("<", Some(Construct::Macro))
                if self.open_angles > 0 || words.last().is_some_and(|last| last.is(".")) =>
            {
                self.open_angles += 1;
                Word::new(WordKind::Open, text)
            }
            // Kotlin's grammar may take `assertFailsWith<Late> { }` for a comparison.
            ("<", _)
                if self.outline.framework.nodes.contains_key(&Construct::Infix)
                    && touches_last
                    && opens_type(&self.outline.source[place.bytes.end..]) =>
            {
                self.open_angles += 1;
                Word::new(WordKind::Open, text)
            }
            (">" | ">>", _) if self.open_angles > 0 && (touches_last || parent == Some(Construct::Macro)) => {
                for _ in 0..text.len().min(self.open_angles) {
                    self.open_angles -= 1;
                    self.push(Word::new(WordKind::Close, ">"), place.clone());
                }
                return;
            }
            _ if self.outline.framework.connectors.iter().any(|c| c == text) => {
                Word::new(WordKind::Symbol, ".")
            }
            // Elixir's `key: `.
            _ if node.kind() == "keyword" => {
                words.push(Word::from_token(text.trim_end().trim_end_matches(':')));
                places.push(place.clone());
                Word::new(WordKind::Symbol, ":")
            }
            // Where a dot connects nothing, it joins strings.
            (".", _) => Word::new(WordKind::Symbol, "+"),
            _ => Word::from_token(text),
        };
        if let [.., before, sign] = &words[..]
            && word.kind == WordKind::Number
            && sign.is("-")
            && (!ends_value(before) || before.is("return"))
        {
            words.pop();
            place.bytes.start = places.pop().map_or(place.bytes.start, |sign| sign.bytes.start);
            word.text.insert(0, '-');
        }
        let calls = parent == Some(Construct::KeywordCall) && word.is("assert");
        self.push(word, place);
        if calls {
            self.push_implied(Word::new(WordKind::Open, "("), node.end_byte());
        }
    }

    fn push_implied(&mut self, word: Word, byte: usize) {
        let line = self.outline.places.last().map_or(1, |last| last.last_line);
        self.push(word, Position { bytes: byte..byte, line, last_line: line });
    }

    fn push(&mut self, word: Word, place: Position) {
        match word.kind {
            WordKind::Open => self.depth += 1,
            WordKind::Close => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.outline.words.push(word);
        self.outline.places.push(place);
    }
}
