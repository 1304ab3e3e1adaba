//! A position in a file that knows whether it is inside a comment or string.

use super::dialect::Dialect;
use super::span::{self, TextSpan, line_end};
use super::token::{SPECIAL_WORDS, Token, TokenKind, hash, mix};

/// Each costs a long search. After this many, a file's `<<NAME` is taken for a shift.
const MAX_UNCLOSED_HEREDOCS: u8 = 50;

#[derive(Clone)]
pub struct Cursor<'a> {
    pub dialect: &'a Dialect<'a>,
    pub text: &'a [u8],
    pub at: usize,
    /// The latest comment or string; the cursor is inside it while `at < span.end`.
    span: TextSpan,
    heredoc: Option<TextSpan>,
    unclosed_heredocs: u8,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || byte >= 0x80
}

/// The names in the code of `range`, which holds whole lines and starts outside any comment or string.
pub fn names<'a>(dialect: &Dialect, text: &'a [u8], range: std::ops::Range<usize>) -> Vec<&'a [u8]> {
    let (mut cursor, mut tokens) = (Cursor::new(dialect, text, range.start), Vec::new());
    while cursor.at < range.end {
        cursor.read_line(&mut tokens);
    }
    let within = tokens.iter().take_while(|token| (token.start as usize) < range.end);
    within.filter(|token| token.kind == TokenKind::Name).map(|token| token.text(text)).collect()
}

impl<'a> Cursor<'a> {
    /// `at` must be outside any comment or string.
    pub fn new(dialect: &'a Dialect<'a>, text: &'a [u8], at: usize) -> Self {
        Self { dialect, text, at, span: TextSpan::default(), heredoc: None, unclosed_heredocs: 0 }
    }

    /// Outside any comment or string, with no heredoc about to begin.
    pub fn is_in_code(&self) -> bool {
        !self.in_span() && self.heredoc.is_none()
    }

    pub fn in_span(&self) -> bool {
        self.at < self.span.end
    }

    /// Moves to the next line that begins outside a comment or string, but not past `limit`,
    /// which is the start of a line.
    pub fn skim(&mut self, limit: usize) {
        let stops = &self.dialect.stops;
        loop {
            self.at = self.at.max(self.span.end.min(limit));
            match first_stop(&self.text[self.at..limit], stops) {
                Some(length) => self.at += length,
                None => return self.at = limit,
            }
            if self.text[self.at] == b'\n' {
                self.pass_line_end();
                if !self.in_span() {
                    return;
                }
            } else if !self.open_span() {
                self.at += 1;
            }
        }
    }

    /// Reads one line into `tokens`, and returns the comment on it, if any.
    pub fn read_line(&mut self, tokens: &mut Vec<Token>) -> Option<&'a [u8]> {
        let end = line_end(self.text, self.at);
        let (first, mut comment) = (tokens.len(), None);
        while self.at < end {
            let byte = self.text[self.at];
            if self.in_span() || (self.dialect.stops[byte as usize] && self.open_span()) {
                let inside = self.span.inside.start.max(self.at).min(end);
                let inside = inside..self.span.inside.end.min(end).max(inside);
                // The letter of `f"..."` or `r"..."` is part of the quote.
                if tokens[first..].last().is_some_and(|last| {
                    last.end as usize == self.at && last.end - last.start == 1 && last.kind == TokenKind::Name
                }) {
                    tokens.pop();
                }
                if self.span.is_comment {
                    comment = Some(&self.text[inside]);
                } else if self.span.inside.is_empty()
                    || !self.text[inside.clone()].trim_ascii().is_empty()
                    || self.span.inside == inside
                {
                    tokens.push(self.text_token(inside));
                }
                self.at = self.span.end.min(end);
            } else if byte.is_ascii_whitespace() {
                self.at += 1;
            } else {
                tokens.push(self.code_token(end));
            }
        }
        if self.at < self.text.len() {
            self.pass_line_end();
        }
        comment
    }

    fn pass_line_end(&mut self) {
        self.at += 1;
        if !self.in_span()
            && let Some(body) = self.heredoc.take()
        {
            self.span = body;
        }
    }

    fn open_span(&mut self) -> bool {
        if let Some(span) = span::opening_at(self.dialect, self.text, self.at) {
            self.span = span;
            return true;
        }
        if self.heredoc.is_none()
            && self.unclosed_heredocs < MAX_UNCLOSED_HEREDOCS
            && let Some(tag) = span::heredoc_tag(self.dialect, self.text, self.at)
        {
            self.heredoc = span::heredoc_body(tag, self.text, self.at);
            self.unclosed_heredocs += u8::from(self.heredoc.is_none());
        }
        false
    }

    fn text_token(&self, inside: std::ops::Range<usize>) -> Token {
        let whole = &self.text[inside.clone()];
        // Indentation and line ends of a longer string, and its quote style, are formatting.
        let content = if inside == self.span.inside { whole } else { whole.trim_ascii() };
        // Formatters also lay out the code between `#{` or `${` and `}`.
        let (mut in_code, mut before) = (false, 0);
        let mut is_code_layout = |byte: u8| {
            in_code = (in_code && byte != b'}') || (byte == b'{' && matches!(before, b'#' | b'$'));
            before = byte;
            in_code && matches!(byte, b' ' | b'(' | b')')
        };
        let is_quoting = |at: usize| {
            matches!(content[at..], [b'\'' | b'"', ..] | [b'\\', b'\'' | b'"' | b'\\', ..] | [b'\\'])
        };
        let hash = (0..content.len())
            .filter(|&at| !is_quoting(at) && !is_code_layout(content[at]))
            .fold(1, |state, at| mix(state, content[at].into()));
        Token { kind: TokenKind::Text, hash, start: inside.start as u32, end: inside.end as u32 }
    }

    fn code_token(&mut self, line_end: usize) -> Token {
        let rest = &self.text[self.at..line_end];
        let (length, kind) = match rest {
            [b'0'..=b'9', ..] => (number_length(rest), TokenKind::Number),
            [first, ..] if is_name_byte(*first) => {
                (rest.iter().take_while(|&&byte| is_name_byte(byte)).count(), TokenKind::Name)
            }
            [b'(' | b'[' | b'{', ..] => (1, TokenKind::Open),
            [b')' | b']' | b'}', ..] => (1, TokenKind::Close),
            [b',' | b';' | b'\\', ..] => (1, TokenKind::Separator),
            [b'=' | b'!', b'=', b'=', ..] => (3, TokenKind::Symbol),
            [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b':', b'=', ..]
            | [b'=' | b'-', b'>', ..]
            | [b'?', b'.', ..] => (2, TokenKind::Symbol),
            [first @ (b'&' | b'|' | b':' | b'?'), second, ..] if first == second => (2, TokenKind::Symbol),
            _ => (1, TokenKind::Symbol),
        };
        let text = &rest[..length];
        let hash = if kind == TokenKind::Number { number_hash(text) } else { hash(text) };
        let special =
            matches!(kind, TokenKind::Name | TokenKind::Symbol).then(|| SPECIAL_WORDS.get(&hash)).flatten();
        let start = self.at as u32;
        self.at += length;
        Token { kind: special.copied().unwrap_or(kind), hash, start, end: self.at as u32 }
    }
}

/// Eight bytes at a time, since one mispredicted branch costs more than eight look-ups.
fn first_stop(text: &[u8], stops: &[bool; 256]) -> Option<usize> {
    let (blocks, rest) = text.as_chunks::<8>();
    for (index, block) in blocks.iter().enumerate() {
        let found = block
            .iter()
            .enumerate()
            .fold(0, |found, (at, &byte)| found | u32::from(stops[byte as usize]) << at);
        if found != 0 {
            return Some(index * 8 + found.trailing_zeros() as usize);
        }
    }
    rest.iter().position(|&byte| stops[byte as usize]).map(|at| blocks.len() * 8 + at)
}

fn number_hash(text: &[u8]) -> u32 {
    text.iter()
        .filter(|&&byte| byte != b'_')
        .fold(hash(b""), |state, byte| mix(state, byte.to_ascii_lowercase().into()))
}

fn number_length(text: &[u8]) -> usize {
    let continues = |at: usize| {
        is_name_byte(text[at]) || (text[at] == b'.' && text.get(at + 1).is_some_and(u8::is_ascii_digit))
    };
    (0..text.len()).take_while(|&at| continues(at)).count()
}
