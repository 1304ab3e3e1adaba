//! A quick, forgiving lexer for every language, driven by its preset.
//!
//! A file is skimmed from the top only to know what is comment, what is string and what encloses
//! what. Just the lines asked for become tokens.

mod cursor;
mod definition;
mod dialect;
mod hints;
mod landmarks;
mod layout;
mod line;
mod scope;
mod span;
mod token;

pub use cursor::names;
pub use definition::Defines;
pub use dialect::{Dialect, begins, find, is_case};
pub use landmarks::Landmarks;
pub use layout::{Row, rows, rows_until};
pub use line::{Class, Line, Lines, Reader, indentation};
pub use token::{SPECIAL_WORDS, Token, TokenKind, hash, mix};
