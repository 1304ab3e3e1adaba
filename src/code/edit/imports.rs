//! The modules and names that a file imports.

use bstr::ByteSlice;

use crate::code::lex::{begins, find};
use crate::code::{Bag, words};
use crate::config::Language;

/// How much of a file is searched for imports.
pub const IMPORT_BYTES: usize = 8000;
/// Imports are taken to have ended after this many other lines.
const MAX_LINES_BETWEEN: usize = 25;

pub fn imported_names(language: &Language, text: &[u8]) -> Bag {
    let mut names = Vec::new();
    let (mut continues, mut since_last) = (false, 0);
    for line in text[..text.len().min(IMPORT_BYTES)].lines().map(<[u8]>::trim_ascii) {
        let requires = language.regex_literals && find(line, "require(").is_some();
        if continues || requires || begins(line.strip_prefix(b"pub ").unwrap_or(line), &language.imports) {
            if line.starts_with(b"namespace") || line.starts_with(b"package") {
                continue;
            }
            // Of `a.b.c.D`, only `c` and `D` can be a file.
            for path in line.split(|byte| b" ,{}();".contains(byte)) {
                let parts = path.rsplit(|byte| b"./:\\".contains(byte)).filter(|part| !part.is_empty());
                names.extend(parts.take(2).map(words::name_key));
            }
            continues = if continues {
                !line.contains(&b')') && !line.contains(&b'}')
            } else {
                line.ends_with(b"(") || line.ends_with(b"{")
            };
            since_last = 0;
        } else if !names.is_empty() {
            since_last += 1;
            if since_last > MAX_LINES_BETWEEN {
                break;
            }
        }
    }
    names.into()
}
