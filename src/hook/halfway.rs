//! Recognises the first half of a change: a private helper that nothing uses yet.

use super::assess::FileTexts;
use crate::code::mentions;
use crate::code::routines::{self, Routine};

/// The text after the edit without its new, unused helpers and constants; none if it adds no such thing.
pub fn without_unused_helpers(&FileTexts { path, before, after }: &FileTexts) -> Option<String> {
    if before.is_empty() || after.len() <= before.len() {
        return None;
    }
    let is_new = |it: &Routine| !mentions(before.as_bytes(), it.name.as_bytes());
    let mut helpers: Vec<Routine> = routines::find(path, after)?.into_iter().filter(is_new).collect();
    helpers.retain(|it| is_private(path, it, &after[lines(after, it)]));
    let mut rest = after.to_owned();
    for helper in helpers.iter().rev() {
        let place = lines(after, helper);
        rest.get(place.clone())?;
        rest.replace_range(place, "");
    }
    let is_unused = |it: &Routine| !mentions(rest.as_bytes(), it.name.as_bytes());
    (!helpers.is_empty() && helpers.iter().all(is_unused)).then_some(rest)
}

fn lines(text: &str, routine: &Routine) -> std::ops::Range<usize> {
    let start = text[..routine.bytes.start].rfind('\n').map_or(0, |end| end + 1);
    start..text[routine.bytes.end..].find('\n').map_or(text.len(), |end| routine.bytes.end + end)
}

/// Whether nothing but a mention of its name in this file or package can make it run.
fn is_private(path: &str, routine: &Routine, code: &str) -> bool {
    let (name, heading) = (routine.name.as_str(), code.lines().next().unwrap_or_default().trim_start());
    let says = |words: &[&str]| words.iter().any(|word| mentions(heading.as_bytes(), word.as_bytes()));
    let is_free = routine.owner.is_empty();
    if routine.body.is_none() {
        // A value is worked out when the file loads, so it must call nothing. A field could override another.
        return is_free
            && !code.contains('(')
            && (name.chars().all(|c| !c.is_lowercase()) || says(&["const"]));
    }
    let by_language = match path.rsplit('.').next().unwrap_or_default() {
        "go" => name.starts_with(char::is_lowercase) && name != "init" && name != "main",
        "rs" => is_free && !says(&["pub", "main"]),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => {
            is_free && !says(&["export", "exports"])
        }
        _ => false,
    };
    let by_name = name.starts_with(['_', '#']) && !name.ends_with('_');
    !heading.starts_with('@') && (by_language || by_name || says(&["private", "defp"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_run_yet_is_set_aside() {
        for (path, before, added, is_set_aside) in [
            ("a.py", "x = 1\n", "def _fee(n):\n    return n + 1\n", true),
            ("a.py", "x = 1\n", "CAP = 20\n", true),
            ("a.py", "x = 1\n", "def fee(n):\n    return n + 1\n", false),
            ("a.py", "x = 1\n", "@route\ndef _fee(n):\n    return n + 1\n", false),
            ("a.py", "x = 1\n", "def _fee(n):\n    return n + 1\nx = _fee(1)\n", false),
            ("a.ts", "let x = 1\n", "const fee = (n: number) => n + 1\n", true),
            ("a.ts", "let x = 1\n", "export function fee(n: number) { return n + 1 }\n", false),
            ("a.go", "package a\n", "func fee(n int) int { return n + 1 }\n", true),
            ("a.go", "package a\n", "func init() { x++ }\n", false),
        ] {
            let rest =
                without_unused_helpers(&FileTexts { path, before, after: &format!("{before}{added}") });
            assert_eq!(rest.is_some_and(|rest| rest.trim() == before.trim()), is_set_aside, "{added}");
        }
    }
}
