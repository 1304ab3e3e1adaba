//! What a line is, and what that makes of the lines indented under it.

use super::definition::{self, Defines, depth_change};
use super::dialect::{Dialect, begins, is_case};
use super::token::{Token, TokenKind};

const CONSTRUCTORS: [&str; 6] =
    ["__init__", "__post_init__", "__call__", "initialize", "constructor", "__construct"];

/// What sort of line it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Import,
    /// Types and annotations that only a compiler sees.
    Declaration,
    /// The signature of a function or type.
    Heading,
    Field,
    Stub,
    Code,
}

/// What encloses a line.
#[derive(Clone, Copy, Debug, Default)]
pub struct LineScope {
    pub function: Option<Token>,
    pub container: Option<Token>,
    /// Where the enclosing test case's heading starts.
    pub case: Option<u32>,
    pub in_inline_test: bool,
    /// An import or declaration that goes on over several lines.
    inherited: Option<Class>,
    in_interface: bool,
    pub in_signature: bool,
    /// Among arguments or the items of a list.
    pub in_brackets: bool,
    /// Blocks opened by `:` since the function began.
    pub nesting: u8,
}

pub struct LineReading {
    pub class: Class,
    pub defines: Option<(Defines, Token)>,
    pub is_case: bool,
    /// The scope of this line's own tokens, and of the lines under it.
    pub inner: LineScope,
}

impl LineScope {
    /// The name by which the enclosing function is called. A constructor is called by its type's.
    pub fn called_as(&self, file: &[u8]) -> Option<Token> {
        let function = self.function?;
        let is_constructor = CONSTRUCTORS.iter().any(|name| function.text(file) == name.as_bytes());
        Some(self.container.filter(|_| is_constructor).unwrap_or(function))
    }

    pub fn is_in_import(&self) -> bool {
        self.inherited == Some(Class::Import)
    }

    /// Reads a line of this scope that starts at `start` and has at least one token.
    pub fn read(&self, dialect: &Dialect, file: &[u8], start: usize, tokens: &[Token]) -> LineReading {
        let language = dialect.language;
        let (first, last) = (&tokens[0], &tokens[tokens.len() - 1]);
        let text = &file[first.start as usize..last.end as usize];
        let is_code = first.kind != TokenKind::Text;
        // A string may open a case, as in `"adds" in {`, but the text inside one does not.
        let is_case = is_case(language, text) && (is_code || !begins(text, &language.cases));
        let defines = definition::find(dialect, tokens, self.function.is_some() || self.case.is_some())
            .filter(|_| is_code && self.inherited.is_none() && !self.in_signature);
        let class = self
            .inherited
            .unwrap_or_else(|| self.classify(dialect, file, tokens, defines.map(|found| found.0)));

        let mut inner = *self;
        let opens_type = matches!(defines, Some((Defines::Type, _)));
        inner.in_signature &= !last.is_any(["{", ":"]);
        inner.in_brackets = !opens_type && opens_list(tokens, language.significant_indent, self.in_brackets);
        inner.nesting += u8::from(language.significant_indent && last.is(":") && self.nesting < u8::MAX);
        match defines {
            _ if class == Class::Import && first.is_any(["namespace", "package"]) => {}
            _ if matches!(class, Class::Import | Class::Declaration) && !self.in_interface => {
                inner.inherited = Some(class)
            }
            Some((Defines::Function, name)) => {
                inner.function = Some(name);
                inner.in_signature = depth_change(tokens) > 0 && !last.is_any(["{", "do"]);
                (inner.in_interface, inner.nesting) = (false, 0);
            }
            Some((Defines::Type, name)) => {
                inner.container = Some(name);
                inner.in_interface = tokens.iter().any(|token| dialect.interfaces.contains(&token.hash));
            }
            _ => inner.in_interface &= !gives_a_value(tokens),
        }
        let is_function = matches!(defines, Some((Defines::Function, _)));
        if is_case || (is_function && self.case.is_none() && self.function.is_none()) {
            inner.case = Some(start as u32);
        }
        let may_be_marked = defines.is_some() || class == Class::Import || first.is("#") || last.is("{");
        inner.in_inline_test |= is_code
            && may_be_marked
            && !self.in_inline_test
            && !language.inline_tests.is_empty()
            && is_marked(file, start, &language.inline_tests);
        LineReading { class, defines, is_case, inner }
    }

    fn classify(&self, dialect: &Dialect, file: &[u8], tokens: &[Token], defines: Option<Defines>) -> Class {
        let language = dialect.language;
        let end = (tokens[tokens.len() - 1].end as usize + 1).min(file.len());
        let begins_at = |token: &Token, marks: &[String]| {
            token.kind != TokenKind::Text && begins(&file[token.start as usize..end], marks)
        };
        let is_plain =
            |token: &&Token| !matches!(token.kind, TokenKind::Modifier | TokenKind::Open | TokenKind::Close);
        let unadorned = tokens.iter().find(is_plain).unwrap_or(&tokens[0]);
        let starts = |marks: &[String]| {
            begins_at(&tokens[0], marks) || (unadorned != &tokens[0] && begins_at(unadorned, marks))
        };
        let in_body = self.function.is_some() || self.case.is_some();
        // `type = 1`, `import: 2`, or `using (var file = Open())`.
        let is_statement = tokens.get(1).is_some_and(|next| {
            next.is_any(["=", "var"])
                || (next.is_any([":", "."]) && next.start == tokens[0].end)
                || (in_body && language.typed_functions && tokens.iter().any(|token| token.is("(")))
                || (in_body && next.is("("))
        });
        let is_one_line_stub = defines == Some(Defines::Function)
            && tokens
                .windows(2)
                .any(|two| two[0].is_any(["{", "=", "=>"]) && begins_at(&two[1], &language.stubs));
        if (!in_body && is_common_js(tokens, file))
            || (starts(&language.imports) && (!is_statement || unadorned.text(file).starts_with(b"__")))
        {
            Class::Import
        } else if (starts(&language.declarations) && !is_statement)
            || (!in_body && tokens.iter().take(5).any(|token| token.is_any(["TypeAlias", "TypeVar"])))
        {
            Class::Declaration
        } else if starts(&language.stubs)
            || is_one_line_stub
            || tokens.iter().any(|token| says_unimplemented(token, file))
        {
            Class::Stub
        } else if tokens[0].is("#")
            && tokens
                .get(1)
                .is_some_and(|next| next.is_any(["if", "ifdef", "ifndef", "else", "elif", "endif"]))
        {
            Class::Field
        } else if starts(&language.annotations)
            && defines.is_none()
            && !self.in_brackets
            && !self.in_signature
            && !tokens[tokens.len() - 1].is(";")
        {
            let is_inert =
                tokens.iter().take_while(|token| !token.is("(")).any(|token| dialect.is_inert(token.hash));
            if is_inert { Class::Declaration } else { Class::Code }
        } else if self.in_signature
            || (matches!(defines, Some(Defines::Function | Defines::Type))
                && !has_body(tokens, language.significant_indent))
        {
            Class::Heading
        } else if self.in_interface && defines != Some(Defines::Function) && !gives_a_value(tokens) {
            Class::Declaration
        } else if !in_body
            && defines != Some(Defines::Function)
            && !tokens[0].is_any(["use", "include", "extend", "prepend"])
            && self.container.is_some()
            && !self.in_brackets
            && tokens.iter().all(|token| !token.is_literal() && !token.is("="))
        {
            Class::Field
        } else {
            Class::Code
        }
    }
}

/// Whether a member of an interface has a value or opens a body, and so is more than a signature.
fn gives_a_value(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is_any(["=", "=>"])) || matches!(tokens, [_, .., last] if last.is("{"))
}

/// `const a = require("a")`, `module.exports = { a }` or `"use strict"`.
fn is_common_js(tokens: &[Token], file: &[u8]) -> bool {
    let only_names = |rest: &[Token]| {
        rest.iter().all(|token| !token.is_literal() && !token.is_any(["(", "class"]))
            && depth_change(rest) == 0
    };
    match tokens {
        [text, ..] if text.kind == TokenKind::Text => text.text(file) == b"use strict",
        [module, _, exports, rest @ ..]
            if module.is("module") && exports.is("exports") && only_names(rest) =>
        {
            true
        }
        _ => tokens.windows(3).any(|three| three[0].is("=") && three[1].is("require") && three[2].is("(")),
    }
}

fn says_unimplemented(token: &Token, file: &[u8]) -> bool {
    let says = |text: &[u8], words: &str| {
        [text.get(..words.len()), text.get(text.len().wrapping_sub(words.len())..)]
            .into_iter()
            .flatten()
            .any(|end| end.eq_ignore_ascii_case(words.as_bytes()))
    };
    token.kind == TokenKind::Text
        && ["not implemented", "not yet implemented", "unimplemented"]
            .iter()
            .any(|words| says(token.text(file), words))
}

/// Whether a definition's first line holds more than its signature.
fn has_body(tokens: &[Token], indented: bool) -> bool {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        if depth == 0
            && (token.is_any(["{", "=>", "do"])
                || (indented && token.is(":"))
                || (token.is("=") && !tokens.iter().any(|token| token.is_any(["=>", "function"]))))
        {
            return tokens[at + 1..].iter().any(|token| {
                !matches!(token.kind, TokenKind::Open | TokenKind::Close | TokenKind::Separator)
                    && !token.is_any(["pass", ".", "get", "set", "end"])
            });
        }
        depth += i32::from(token.kind == TokenKind::Open) - i32::from(token.kind == TokenKind::Close);
    }
    false
}

fn opens_list(tokens: &[Token], indented: bool, in_brackets: bool) -> bool {
    match tokens {
        [.., before, last] if last.is("{") => {
            indented
                || before.is_any(["=", "(", ",", ":", "return", "[", "]", "%"])
                || tokens
                    .windows(2)
                    .any(|two| two[0].is("[") && two[1].is("]") && !tokens.iter().any(|token| token.is("(")))
        }
        [last] if last.is("{") => in_brackets,
        [.., last] => last.is_any(["(", "[", ","]),
        [] => false,
    }
}

/// Whether the line at `start`, or an attribute directly above it, begins with one of `marks`.
fn is_marked(file: &[u8], start: usize, marks: &[String]) -> bool {
    let above = file[..start].rsplit(|&byte| byte == b'\n').skip(1).take(8).map(<[u8]>::trim_ascii_start);
    begins(file[start..].trim_ascii_start(), marks)
        || above.take_while(|line| line.starts_with(b"#")).any(|line| begins(line, marks))
}
