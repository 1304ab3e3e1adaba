//! Words: the tokens of a file with their spelling evened out, and ways to cut a run of them.

/// What sort of token a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordKind {
    /// An identifier or a keyword.
    Name,
    /// A string, without its quotes.
    Text,
    Number,
    /// `true`, `false` or `null`, however the language spells them.
    Constant,
    Open,
    Close,
    Symbol,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub kind: WordKind,
    pub text: String,
}

impl Word {
    pub fn new(kind: WordKind, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { kind, text }
    }

    /// Reads any token but a string.
    pub(super) fn from_token(token: &str) -> Self {
        let starts = |test: fn(char) -> bool| token.trim_start_matches(['.', '@']).starts_with(test);
        match token {
            "(" | "[" | "{" | "#[" => Self::new(WordKind::Open, token),
            ")" | "]" | "}" => Self::new(WordKind::Close, token),
            "true" | "True" | "TRUE" => Self::new(WordKind::Constant, "true"),
            "false" | "False" | "FALSE" => Self::new(WordKind::Constant, "false"),
            "null" | "NULL" | "None" | "nil" | "undefined" | "nullptr" => {
                Self::new(WordKind::Constant, "null")
            }
            _ if token.len() > 2 && token.starts_with('`') => {
                Self::new(WordKind::Name, token.trim_matches('`'))
            }
            // An Elixir atom.
            _ if token.strip_prefix(':').is_some_and(|name| name.starts_with(char::is_alphabetic)) => {
                Self::new(WordKind::Constant, token)
            }
            _ if starts(|c| c.is_ascii_digit()) => Self::new(WordKind::Number, plain_number(token)),
            _ if starts(|c| c.is_alphabetic() || c == '_') => Self::new(WordKind::Name, token),
            _ => Self::new(WordKind::Symbol, token),
        }
    }

    /// Reads a string so that its quotes, escapes and indentation make no difference.
    pub(super) fn from_string(token: &str) -> Self {
        let quotes = ['"', '\'', '`'];
        let body = token.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "@$#:".contains(c));
        let inner = match body.chars().next().filter(|first| quotes.contains(first)) {
            Some(quote) => body.trim_end_matches('#').trim_matches(quote),
            None if token.starts_with('/') => {
                token[1..].rsplit_once('/').map_or(token, |(pattern, _)| pattern)
            }
            // Ruby's `%r{..}` and Elixir's `~r/../`.
            None if token.starts_with(['%', '~'])
                && token.is_ascii()
                && token.len() > 3
                && token.as_bytes()[1].is_ascii_alphabetic() =>
            {
                let body = token[3..].trim_end_matches(char::is_alphabetic);
                &body[..body.len().saturating_sub(1)]
            }
            None => token.trim_start_matches(':'),
        };
        if !inner.contains(['\n', '\\']) {
            return Self::new(WordKind::Text, inner);
        }
        // Whether a block of text starts and ends on the line of its quotes is layout.
        let inner = if inner.contains('\n') { inner.trim() } else { inner };
        let lines: Vec<&str> = inner.lines().map(str::trim_start).collect();
        let unescaped = lines.join("\n").replace("\\n", "\n").replace("\\\\", "\\");
        Self::new(WordKind::Text, unescaped.replace("\\\"", "\"").replace("\\'", "'"))
    }

    /// Whether this is the given keyword, name or symbol; a string that spells it is not.
    pub fn is(&self, text: &str) -> bool {
        self.kind != WordKind::Text && self.text == text
    }

    pub fn is_name(&self) -> bool {
        self.kind == WordKind::Name
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, WordKind::Text | WordKind::Number | WordKind::Constant)
    }

    pub fn is_punctuation(&self) -> bool {
        !self.is_name() && !self.is_literal()
    }

    pub fn number(&self) -> Option<f64> {
        (self.kind == WordKind::Number).then(|| self.text.parse().ok())?
    }
}

/// `1_000L`, `1000.0` and `0x3e8` are all "1000".
fn plain_number(token: &str) -> String {
    let digits = token.replace('_', "").to_ascii_lowercase();
    if let Some(hex) = digits.strip_prefix("0x") {
        return u128::from_str_radix(hex, 16).map_or(digits.clone(), |value| value.to_string());
    }
    let bare = digits.split(['u', 'i', 'l', 'f', 'd', 'm', 'n']).next().unwrap_or_default();
    match (bare.parse::<u128>(), bare.parse::<f64>()) {
        (Ok(whole), _) => whole.to_string(),
        (_, Ok(fraction)) => fraction.to_string(),
        _ => digits,
    }
}

/// The runs of letters, digits and underscores in a text.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|term| !term.is_empty())
}

/// The lower-case words in a name or a text: `parseHTTPDate` has parse, http and date.
pub fn name_parts(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut parts = vec![String::new()];
    for (at, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts_part =
            letter.is_uppercase() && at > 0 && (!letters[at - 1].is_uppercase() || ends_acronym);
        if starts_part || !letter.is_alphanumeric() {
            parts.push(String::new());
        }
        if let Some(part) = parts.last_mut().filter(|_| letter.is_alphanumeric()) {
            part.extend(letter.to_lowercase());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// The index of the bracket that closes the one at `open`, or the length if none does.
pub fn closing(words: &[Word], open: usize) -> usize {
    let mut depth = 0;
    for (at, word) in words.iter().enumerate().skip(open) {
        match word.kind {
            WordKind::Open => depth += 1,
            WordKind::Close if depth == 1 => return at,
            WordKind::Close => depth -= 1,
            _ => {}
        }
    }
    words.len()
}

/// The indices of the words that lie inside no bracket. Opening brackets are among them.
pub fn top_level(words: &[Word]) -> impl Iterator<Item = usize> {
    let next = move |&at: &usize| match words.get(at)?.kind {
        WordKind::Open => Some(closing(words, at) + 1),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(0), next).take_while(|&at| at < words.len())
}

/// The first of these symbols or keywords outside brackets.
pub fn find(words: &[Word], symbols: &[&str]) -> Option<usize> {
    top_level(words).find(|&at| symbols.iter().any(|symbol| words[at].is(symbol)))
}

/// The non-empty runs between separators that lie outside brackets.
pub fn split<'w>(mut words: &'w [Word], separators: &[&str]) -> Vec<&'w [Word]> {
    let mut parts = Vec::new();
    while let Some(at) = find(words, separators) {
        parts.push(&words[..at]);
        words = &words[at + 1..];
    }
    parts.push(words);
    parts.retain(|part| !part.is_empty());
    parts
}

/// An expression without the parentheses round the whole of it.
pub fn unwrapped(mut words: &[Word]) -> &[Word] {
    while words.first().is_some_and(|first| first.is("(")) && closing(words, 0) + 1 == words.len() {
        words = &words[1..words.len() - 1];
    }
    words
}

/// The contents of the bracket that ends an expression: the cells of `Point{1, 2}` or `[1, 2]`.
pub fn last_bracket(words: &[Word]) -> Option<&[Word]> {
    let open = top_level(words).last()?;
    (words[open].kind == WordKind::Open).then(|| &words[open + 1..closing(words, open)])
}

/// Splits `key: value`, `key = value` or `key => value`.
pub fn keyed(words: &[Word]) -> (Option<&str>, &[Word]) {
    match words {
        [key, mark, value @ ..] if mark.is(":") || mark.is("=") || (mark.is("=>") && key.is_literal()) => {
            (Some(&key.text), value)
        }
        _ => (None, words),
    }
}

/// The words written without spaces, and every string as `""`: the form that patterns match.
pub fn compact(words: &[Word]) -> String {
    let spelling = |word| match word {
        &Word { kind: WordKind::Text, .. } => "\"\"",
        Word { text, .. } => text.as_str(),
    };
    words.iter().map(spelling).collect()
}

pub fn spaced(words: &[Word]) -> String {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}
