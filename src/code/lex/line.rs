//! Reads chosen lines of a file, each with its tokens and what encloses it.

use std::ops::Range;

use bstr::ByteSlice;

use super::cursor::Cursor;
use super::definition::Defines;
use super::dialect::{Dialect, begins};
use super::hints;
use super::landmarks::Landmarks;
pub use super::scope::Class;
use super::scope::LineScope;
use super::token::{Token, TokenKind, mix};

const BYPASS_MARK: &[u8] = b"tdd-bypass:";
/// A longer signature is taken to have ended unnoticed.
const SIGNATURE_BYTES: usize = 8000;

/// A line with at least one token.
#[derive(Clone, Debug)]
pub struct Line {
    pub bytes: Range<u32>,
    pub class: Class,
    pub defines: Option<(Defines, Token)>,
    pub is_case: bool,
    pub scope: LineScope,
    /// Whether it is an argument or an item of a list.
    pub is_item: bool,
    pub has_type_hint: bool,
    /// Whether it is a later line of an import.
    pub continues_import: bool,
    /// Which of the ranges asked for it is in.
    pub hunk: u32,
    /// Of its significant tokens.
    pub hash: u32,
    tokens: Range<u32>,
    brackets: Range<u32>,
}

impl Line {
    pub fn defined_function(&self) -> Option<Token> {
        self.defines.filter(|(kind, _)| *kind == Defines::Function).map(|(_, name)| name)
    }
}

#[derive(Debug, Default)]
pub struct Lines {
    pub lines: Vec<Line>,
    tokens: Vec<Token>,
    /// The hash of each bracket.
    brackets: Vec<u32>,
    /// The reasons of `tdd-bypass:` comments.
    pub bypasses: Vec<String>,
    pub has_comments: bool,
    hunks: u32,
}

impl Lines {
    /// The tokens of `line` that can affect behaviour.
    pub fn tokens(&self, line: &Line) -> &[Token] {
        &self.tokens[line.tokens.start as usize..line.tokens.end as usize]
    }

    pub fn brackets(&self, line: &Line) -> &[u32] {
        &self.brackets[line.brackets.start as usize..line.brackets.end as usize]
    }
}

/// A line that the present one is indented under.
#[derive(Clone)]
struct Parent {
    indent: u32,
    start: u32,
    /// Worked out only when a line under it is read.
    inner: Option<LineScope>,
}

#[derive(Clone)]
pub struct Reader<'a> {
    cursor: Cursor<'a>,
    parents: Vec<Parent>,
    scratch: Vec<Token>,
    /// Those that it has passed.
    pub landmarks: Landmarks,
}

impl<'a> Reader<'a> {
    pub fn new(dialect: &'a Dialect<'a>, text: &'a [u8]) -> Self {
        let start = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        Self {
            cursor: Cursor::new(dialect, text, start),
            parents: Vec::new(),
            scratch: Vec::new(),
            landmarks: Landmarks::default(),
        }
    }

    /// Moves this reader to `to`, and `twin` to `twin_to`, over text that their two files share.
    /// Where both start out alike, that text is skimmed only once, and from the last `known` landmark.
    pub fn skim_along(&mut self, to: usize, twin: &mut Self, twin_to: usize, known: &Landmarks) {
        let (from, twin_from) = (self.cursor.at, twin.cursor.at);
        let is_in_step = self.is_in_step(to, twin, twin_to);
        let are_alike = is_in_step
            && self
                .parents
                .iter()
                .map(|parent| parent.indent)
                .eq(twin.parents.iter().map(|parent| parent.indent));
        let lends = is_in_step && self.reads_on_alone();
        if let Some(landmark) = known.within(from..to).next_back() {
            self.cursor = Cursor::new(self.cursor.dialect, self.cursor.text, landmark);
            self.parents.clear();
        }
        self.skim_to(to);
        if lends {
            known
                .within(from..to)
                .chain(self.landmarks.within(from..to))
                .for_each(|at| twin.landmarks.add(at - from + twin_from));
        }
        // A comment or string that is still open may end differently in the other file.
        if !are_alike || !self.cursor.is_in_code() {
            return twin.skim_to(twin_to);
        }
        let older = self.parents.partition_point(|parent| (parent.start as usize) < from);
        let moved =
            |parent: &Parent| Parent { start: (parent.start as usize - from + twin_from) as u32, ..*parent };
        twin.parents.truncate(older);
        twin.parents.extend(self.parents[older..].iter().map(moved));
        twin.cursor.at = twin_to;
    }

    /// After the last hunk, gives `twin` the `known` landmarks of the text that remains.
    pub fn lend_the_rest(&self, twin: &mut Self, known: &Landmarks) {
        let (from, end, twin_from) = (self.cursor.at, self.cursor.text.len(), twin.cursor.at);
        if self.is_in_step(end, twin, twin.cursor.text.len()) && self.reads_on_alone() {
            known.within(from..end).for_each(|at| twin.landmarks.add(at - from + twin_from));
        }
    }

    fn is_in_step(&self, to: usize, twin: &Self, twin_to: usize) -> bool {
        to.checked_sub(self.cursor.at).is_some_and(|length| twin.cursor.at + length == twin_to)
            && self.cursor.is_in_code()
            && twin.cursor.is_in_code()
    }

    /// Whether what follows reads the same whatever stands before it. A slash may divide or open a pattern.
    fn reads_on_alone(&self) -> bool {
        let Cursor { dialect, text, at, .. } = self.cursor;
        !dialect.language.regex_literals || !text[at..].trim_ascii_start().starts_with(b"/")
    }

    fn skim_to(&mut self, line_start: usize) {
        while self.cursor.at < line_start {
            self.enter_line();
            self.cursor.skim(line_start);
        }
    }

    /// Appends the lines of `range` to `found`. Ranges must come in order.
    pub fn read(&mut self, range: Range<usize>, found: &mut Lines) {
        if !range.is_empty() {
            self.skim_to(range.start);
        }
        while !range.is_empty() && self.cursor.at < range.end {
            self.read_line(found);
        }
        found.hunks += 1;
    }

    fn read_line(&mut self, found: &mut Lines) {
        let (start, Cursor { dialect, text, .. }) = (self.cursor.at, self.cursor.clone());
        let is_parent = self.enter_line();
        let mut tokens = std::mem::take(&mut self.scratch);
        tokens.clear();
        let comment = self.cursor.read_line(&mut tokens);
        found.has_comments |= comment.is_some();
        let knows_comments = !dialect.language.line_comments.is_empty();
        found.bypasses.extend(
            if knows_comments { comment } else { Some(&text[start..self.cursor.at]) }.and_then(bypass_reason),
        );
        if !tokens.is_empty() {
            let depth = self.parents.len() - usize::from(is_parent);
            let outer = self.scope_under(depth);
            let reading = outer.read(dialect, text, start, &tokens);
            if is_parent {
                self.parents[depth].inner = Some(reading.inner);
            }
            let (first_token, first_bracket) = (found.tokens.len(), found.brackets.len());
            let has_type_hint = hints::keep_significant(dialect, &outer, &tokens, &mut found.tokens);
            let kept = &found.tokens[first_token..];
            let brackets =
                tokens.iter().filter(|token| matches!(token.kind, TokenKind::Open | TokenKind::Close));
            found.brackets.extend(brackets.map(|bracket| bracket.hash));
            found.lines.push(Line {
                bytes: start as u32..self.cursor.at as u32,
                class: reading.class,
                defines: reading.defines,
                is_case: reading.is_case,
                scope: reading.inner,
                is_item: outer.in_brackets,
                has_type_hint,
                continues_import: outer.is_in_import(),
                hunk: found.hunks,
                hash: kept.iter().fold(0, |state, token| mix(state, token.hash)),
                tokens: first_token as u32..found.tokens.len() as u32,
                brackets: first_bracket as u32..found.brackets.len() as u32,
            });
        }
        self.scratch = tokens;
    }

    /// Notes the line at the cursor, and says whether it may become a parent of later ones.
    fn enter_line(&mut self) -> bool {
        let Cursor { dialect, text, at, .. } = self.cursor;
        if self.cursor.in_span() {
            return false;
        }
        let indent = indentation(&text[at..]);
        self.cursor.at += indent;
        let rest = &text[at + indent..];
        let continues = match rest {
            [] | [b'\n' | b'\r', ..] | [b'/', b'*', ..] | [b'#', b'a'..=b'z', ..]
                if !rest.starts_with(b"#define") =>
            {
                return false;
            }
            [first, ..]
                if dialect.stops[*first as usize] && begins(rest, &dialect.language.line_comments) =>
            {
                return false;
            }
            [b')' | b']' | b'}' | b'{' | b'>', ..] | [b'e', b'n', b'd', b'\n' | b'\r', ..] => true,
            [b'(', b'\n' | b'\r', ..] => dialect.language.typed_functions,
            [b'w', ..] => rest.starts_with(b"where"),
            [b'r', ..] => rest.starts_with(b"rescue"),
            _ => false,
        };
        let indent = indent as u32;
        while self
            .parents
            .last()
            .is_some_and(|parent| parent.indent > indent || (parent.indent == indent && !continues))
        {
            self.parents.pop();
        }
        if continues && self.parents.last().is_some_and(|parent| parent.indent == indent) {
            return false;
        }
        // Whether `<<NAME` opens a heredoc depends on text further down.
        if indent == 0 && !continues && dialect.language.heredoc.is_none() {
            self.landmarks.add(at);
        }
        self.parents.push(Parent { indent, start: at as u32, inner: None });
        true
    }

    /// The scope under the outermost `depth` parents.
    fn scope_under(&mut self, depth: usize) -> LineScope {
        let Cursor { dialect, text, at, .. } = self.cursor;
        let known = self.parents[..depth].iter().rposition(|parent| parent.inner.is_some());
        let mut scope = known.and_then(|index| self.parents[index].inner).unwrap_or_default();
        for parent in &mut self.parents[known.map_or(0, |index| index + 1)..depth] {
            let mut tokens = Vec::new();
            Cursor::new(dialect, text, parent.start as usize).read_line(&mut tokens);
            if !tokens.is_empty() {
                scope = scope.read(dialect, text, parent.start as usize, &tokens).inner;
            }
            parent.inner = Some(scope);
        }
        if scope.in_signature
            && scope.function.is_some_and(|name| signature_has_ended(&text[name.end as usize..at]))
        {
            (scope.in_signature, scope.in_brackets) = (false, false);
        }
        scope
    }
}

pub fn indentation(line: &[u8]) -> usize {
    let spaces = line.first_chunk().map_or(0, |start| {
        (u128::from_le_bytes(*start) ^ u128::from_le_bytes([b' '; 16])).trailing_zeros() as usize / 8
    });
    spaces + line[spaces..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count()
}

/// `read` runs from a function's name to the end of the present line.
fn signature_has_ended(read: &[u8]) -> bool {
    if read.len() > SIGNATURE_BYTES {
        return true;
    }
    let earlier = read.lines().take(40).count().saturating_sub(1);
    let ends = |line: &[u8]| {
        line.trim_ascii_end().last().is_some_and(|byte| b"{:;".contains(byte)) || line.trim_ascii() == b")"
    };
    earlier == 39 || read.lines().take(earlier).any(ends)
}

fn bypass_reason(comment: &[u8]) -> Option<String> {
    let dash = memchr::memchr_iter(b'-', comment).find(|&dash| {
        dash >= 3
            && comment[dash - 3..]
                .get(..BYPASS_MARK.len())
                .is_some_and(|mark| mark.eq_ignore_ascii_case(BYPASS_MARK))
    })?;
    // Inside backticks, the mark is being talked about.
    if comment[..dash - 3].ends_with(b"`") {
        return None;
    }
    let reason = comment[dash - 3 + BYPASS_MARK.len()..].to_str_lossy();
    Some(reason.trim().trim_end_matches("*/").trim_end().to_owned()).filter(|reason| !reason.is_empty())
}
