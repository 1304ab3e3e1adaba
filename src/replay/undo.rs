//! Rewrites a file with one changed definition undone: back to its old text, or with an empty body.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::production::ProductionTexts;
use crate::audit::Definition;
use crate::code::routines::{self, Routine};
use crate::code::{Classifier, Draft, Elsewhere, Intent, Shape, mentions, syntax};

/// With fewer lines than this, an extraction is left to the syntax diff to recognise.
const MOVED_LINES: usize = 4;

pub struct Undo {
    pub definition: Definition,
    /// The whole file in each way of undoing it. A later one is for when the earlier does not build.
    pub versions: Vec<String>,
}

/// A changed file's path, old text and old routines.
type Old<'a> = (&'a str, &'a str, Vec<Routine>);

/// The definitions whose behaviour the work changes, in these paths with their new texts.
pub fn each(classifier: &Classifier, production: &ProductionTexts, texts: &[(&str, String)]) -> Vec<Undo> {
    let olds = production.0.iter().filter_map(|(path, old, _)| Some((path.as_str(), old.as_deref()?)));
    let olds: Vec<Old> =
        olds.map(|(path, old)| (path, old, routines::find(path, old).unwrap_or_default())).collect();
    // One that is the same, here or in another file, has only moved.
    let known = olds
        .iter()
        .flat_map(|(_, old, routines)| routines.iter().map(|it| words(&old[it.bytes.clone()])))
        .collect();
    texts.iter().flat_map(|(path, text)| in_file(classifier, &olds, &known, path, text)).collect()
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn in_file(
    classifier: &Classifier,
    olds: &[Old],
    known: &FxHashSet<String>,
    path: &str,
    text: &str,
) -> Vec<Undo> {
    let (tests, mut new) = (syntax::inline_tests(path, text), routines::find(path, text).unwrap_or_default());
    new.retain(|it| !tests.iter().any(|test| test.contains(&it.bytes.start)));
    let kept: FxHashSet<String> = new.iter().map(|it| words(&text[it.bytes.clone()])).collect();
    let own = olds.iter().filter(|(old_path, ..)| *old_path == path);
    let old_text = own.clone().next().map_or("", |(_, old, _)| *old);
    let mut replaced: Vec<(&Routine, &str)> =
        own.flat_map(|(_, old, routines)| routines.iter().map(|it| (it, &old[it.bytes.clone()]))).collect();
    replaced.retain(|(_, code)| !kept.contains(&words(code)));

    let undo = |routine: &Routine| {
        let namesake =
            replaced.iter().position(|(old, _)| (&old.owner, &old.name) == (&routine.owner, &routine.name));
        let old = namesake.map(|at| replaced.remove(at).1);
        let restored = spliced(text, &routine.bytes, old.unwrap_or_default());
        let code = &text[routine.bytes.clone()];
        let is_helper = |it: &&Routine| {
            let is_in = |code: &str| mentions(code.as_bytes(), it.name.as_bytes());
            it.name != routine.name && is_in(code) && !is_in(old_text)
        };
        let helpers: Vec<&Routine> = new.iter().filter(|_| old.is_some()).filter(is_helper).collect();
        if old.is_some_and(|old| has_moved_into(old, code, helpers.iter().map(|it| &text[it.bytes.clone()])))
        {
            return None;
        }
        // Without the new helpers that it calls, their extraction can be seen for what it is.
        let mut cuts: Vec<_> = helpers.iter().map(|it| (&it.bytes, "")).collect();
        cuts.push((&routine.bytes, old.unwrap_or_default()));
        cuts.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
        let before =
            cuts.into_iter().fold(text.to_owned(), |text, (place, with)| spliced(&text, place, with));
        let draft =
            Draft::new(classifier.dialect(path), before.into_bytes(), text.as_bytes().to_vec(), false);
        match draft.source_edit(path, &Elsewhere::default(), Intent::default())?.shape {
            Shape::Exempt(_) => return None,
            Shape::Likely(_) if old.is_some() => return None,
            _ => {}
        }
        let body = routine.body.iter();
        let emptied = body.flat_map(|body| {
            empty_bodies(path, &text[body.clone()], &routine.returns)
                .into_iter()
                .map(|it| spliced(text, body, &it))
        });
        let versions: Vec<String> =
            old.map(|_| restored).into_iter().chain(emptied).filter(|it| it != text).collect();
        let definition =
            Definition { path: path.into(), line: routine.line as u32, name: routine.name.clone() };
        (!versions.is_empty()).then_some(Undo { definition, versions })
    };
    new.iter().filter(|it| !known.contains(&words(&text[it.bytes.clone()]))).filter_map(undo).collect()
}

/// Whether most lines that a function lost are now in its new `helpers`. Its old text would then do what they do.
fn has_moved_into<'t>(old: &str, new: &str, helpers: impl Iterator<Item = &'t str>) -> bool {
    let kept: FxHashSet<&str> = new.lines().map(str::trim).collect();
    let moved: FxHashSet<&str> = helpers.flat_map(str::lines).map(str::trim).collect();
    let lost = old
        .lines()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphanumeric) && !kept.contains(line));
    let (found, others): (Vec<&str>, Vec<&str>) = lost.partition(|line| moved.contains(line));
    found.len() >= MOVED_LINES && found.len() >= 4 * others.len()
}

fn spliced(text: &str, place: &std::ops::Range<usize>, with: &str) -> String {
    [&text[..place.start], with, &text[place.end..]].concat()
}

/// Bodies that do nothing, and last one that fails, for a function whose result cannot be made up.
fn empty_bodies(path: &str, body: &str, returns: &[String]) -> Vec<String> {
    let ending = Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let plain = |bodies: &[&str]| bodies.iter().map(|it| it.to_string()).collect();
    // The old statements stay, since a compiler may refuse the imports and helpers that they alone use.
    let early = |condition: &str, exits: &[&str]| {
        exits.iter().map(|exit| format!("{{ if {condition} {{ {exit}; }}; {}", &body[1..])).collect()
    };
    let returned = returns.first().map_or("", String::as_str);
    match (ending.as_str(), body.starts_with('{')) {
        ("py", _) => plain(&["None"]),
        ("ex" | "exs", _) if body.split_whitespace().next() == Some("do") => plain(&["do nil end"]),
        ("rb" | "ex" | "exs", _) => plain(&["nil"]),
        ("ts" | "tsx" | "mts" | "cts", _) => plain(&["{ return undefined as any; }", "{}"]),
        ("rs", true) if returned.contains("Result") => {
            early("true", &["return Ok(Default::default())", "panic!()"])
        }
        ("rs", true) => early("true", &["return Default::default()", "panic!()"]),
        ("go", true) => {
            let zeros: Vec<String> = returns.iter().map(|kind| format!("*new({kind})")).collect();
            early("true", &[&format!("return {}", zeros.join(", "))])
        }
        ("java", true) => match returned {
            "" => plain(&["{}", "{ throw new Error(); }"]),
            "void" => plain(&["{}"]),
            "boolean" => plain(&["{ return false; }"]),
            "byte" | "char" | "short" | "int" | "long" | "float" | "double" => plain(&["{ return 0; }"]),
            _ => plain(&["{ return null; }"]),
        },
        ("cs", true) if returned.is_empty() || returned == "void" => plain(&["{}", "{ throw null!; }"]),
        ("cs", true) => plain(&["{ return default!; }", "{ throw null!; }"]),
        ("cs", false) => plain(&["=> default!", "=> throw null!"]),
        ("kt" | "kts", true) => plain(&["{}", "{ TODO() }"]),
        ("kt" | "kts", false) => plain(&["= null", "= TODO()"]),
        ("scala" | "sc", _) => plain(&["{}", "???"]),
        ("swift", _) => plain(&["{}", "{ fatalError() }"]),
        ("dart", _) => plain(&["{}", "{ throw 0; }"]),
        ("js" | "jsx" | "mjs" | "cjs" | "php", _) => plain(&["{}"]),
        _ if returned == "void" => plain(&["{}"]),
        _ => plain(&["{ return 0; }", "{ return {}; }", "{}"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    /// The first way of undoing each definition, by name.
    fn undone(path: &str, old: &str, new: &str) -> Vec<(String, String)> {
        let (settings, production) = (
            Settings::parse(b"").unwrap(),
            ProductionTexts(vec![(path.into(), Some(old.into()), new.into())]),
        );
        let undos = each(&Classifier::new(&settings), &production, &[(path, new.into())]);
        undos.into_iter().map(|mut it| (it.definition.name, it.versions.remove(0))).collect()
    }

    #[test]
    fn a_changed_definition_gets_its_old_text_and_a_new_one_an_empty_body() {
        let file = |rate, fee, tax| {
            format!("RATE = {rate}\ndef same():\n    return 1\ndef fee(n):\n    return n + {fee}\n{tax}")
        };
        let tax = "def tax(n):\n    return n * 7\n";
        let wanted = [
            ("RATE", file(1, 4, tax)),
            ("fee", file(2, 3, tax)),
            ("tax", file(2, 4, "def tax(n):\n    None\n")),
        ];
        assert_eq!(
            undone("a.py", &file(1, 3, ""), &file(2, 4, tax)),
            wanted.map(|(name, text)| (name.to_owned(), text))
        );
    }

    #[test]
    fn what_no_test_could_notice_is_left_alone() {
        let old = "def fee(n):\n    return n + 3\nclass A:\n    def f(self):\n        return 2\n";
        let new = "class A:\n    def f(self):\n        return 2\ndef fee(n: int):\n    # In cents.\n    return n + 3\nLIMIT = 4\n";
        assert_eq!(undone("a.py", old, new), []);
    }

    #[test]
    fn a_function_that_only_gave_code_to_a_new_helper_is_left_alone() {
        let names = |old: &str, new: &str| -> Vec<String> {
            undone("a.py", old, new).into_iter().map(|it| it.0).collect()
        };
        let (old, helper) = ("def fee(n):\n    return n * 3 + 1\n", "def _base(n):\n    return n * 3\n");
        assert_eq!(names(old, &format!("{helper}def fee(n):\n    return _base(n) + 1\n")), ["_base"]);
        assert_eq!(names(old, &format!("{helper}def fee(n):\n    return _base(n) + 2\n")), ["_base", "fee"]);

        let steps = "    a = lex(s)\n    if not a:\n        return NONE\n    b = a[0]\n    c = b.upper()\n    d = c.strip()\n";
        let old = format!("def parse(s):\n{}    return [d]\n", steps.replace("NONE", "[]"));
        let rest = "def parse(s):\n    d = _head(s)\n    if d is None:\n        return []\n    return [d]\n";
        assert_eq!(
            names(&old, &format!("def _head(s):\n{}    return d\n{rest}", steps.replace("NONE", "None"))),
            ["_head"]
        );
    }

    #[test]
    fn namesakes_in_two_classes_are_kept_apart() {
        let file = |a, b| {
            format!(
                "class A {{\n  int f() {{\n    return {a};\n  }}\n}}\nclass B {{\n  int f() {{\n    return {b};\n  }}\n}}\n"
            )
        };
        assert_eq!(undone("A.java", &file(1, 2), &file(1, 3)), [("f".to_owned(), file(1, 2))]);
    }
}
