//! Vue and Svelte files, which hold a script, markup and styles.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex};

static INERT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)<!--.*?-->|(?m:^)<style[ >].*?</style>").expect("the pattern is valid")
});
/// In a line of markup, these decide what is shown or what happens.
const DIRECTIVES: [&str; 14] = [
    "v-if", "v-else", "v-show", "v-for", "v-model", "v-on", " @", "{#if", "{:else", "{#each", "{#await",
    " on:", " onclick", " bind:",
];

/// The file with its styles and the markup's comments blanked. Every line keeps its number.
pub fn without_styles(text: &[u8]) -> Vec<u8> {
    INERT.replace_all(text, |found: &Captures| b"\n".repeat(found[0].find_iter("\n").count())).into_owned()
}

/// The lines of its longest script.
pub fn script(text: &[u8]) -> Range<usize> {
    let inside = |opening: usize| {
        let start = opening + text[opening..].find(">")?;
        let start = start + text[start..].find("\n")? + 1;
        let end = start + text[start..].find("</script>")?;
        Some(start..text[..end].rfind("\n").map_or(start, |last| last + 1).max(start))
    };
    text.find_iter("<script").take(4).filter_map(inside).max_by_key(Range::len).unwrap_or_default()
}

pub fn has_directive(line: &[u8]) -> bool {
    DIRECTIVES.iter().any(|directive| line.contains_str(directive))
}
