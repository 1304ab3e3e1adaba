//! Makes strangers' text safe to print, and numbers easy to read.

use std::borrow::Cow;

/// One line that a terminal or a CI log shows and does not obey.
pub fn plain(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    // GitHub's runner obeys `::` at the start of a line, and `##[` anywhere.
    if !text.contains(hidden) && !text.contains("##[") && !text.trim_start().starts_with("::") {
        return text.into();
    }
    let shown = |c| {
        if c == '\t' || c == '\n' {
            ' '
        } else if hidden(c) {
            '\u{fffd}'
        } else {
            c
        }
    };
    let line = text.chars().map(shown).collect::<String>().replace("##[", "## [");
    if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line }.into()
}

/// Several lines, each made `plain`.
pub fn plain_lines(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n")
}

/// One line that Markdown shows as it is, also in a table cell.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in plain(text).chars() {
        if "\\`*_[]<>|~&!$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A cell that a spreadsheet does not take for a formula.
pub fn spreadsheet(text: &str) -> Cow<'_, str> {
    let formula = text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠']);
    if formula { format!("'{}", plain(text)).into() } else { plain(text) }
}

/// `45 s`, `12 min`, `3 h` or `2 days`.
pub fn duration(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds} s"),
        60..5400 => format!("{} min", (seconds + 30) / 60),
        5400..172_800 => format!("{} h", (seconds + 1800) / 3600),
        _ => format!("{} days", (seconds + 43_200) / 86_400),
    }
}

/// `1 feature`, `2 features`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `most` characters, ending in `…` if cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}
