//! Whether a test is still the one that it was: the same code, or that code with checks added.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::code::syntax::{TestCase, TestSyntax, Word};

/// `name` is a test's full name, or empty for the whole file. `is_inline` says that the file also holds
/// production code, which may change.
pub fn is_kept(
    name: &str,
    [old, new]: [&str; 2],
    is_inline: bool,
    parse: impl Fn(&str) -> Option<Rc<TestSyntax>>,
) -> bool {
    let (Some(before), Some(after)) = (parse(old), parse(new)) else {
        return is_inline || only_gains(lines(old), lines(new));
    };
    let stays = |was: &TestCase, now: &[TestCase]| {
        // Of two functions with one name, it is the later that runs.
        let namesakes = |all: &[TestCase]| all.iter().filter(|it| is_namesake(it, was)).count();
        let is_shadowed = namesakes(now) > namesakes(&before.cases) + namesakes(&before.helpers);
        !is_shadowed
            && now.iter().filter(|it| is_namesake(it, was)).any(|it| {
                let is_same = code(&was.words).eq(code(&it.words))
                    || only_gains_checks(&old[was.bytes.clone()], &new[it.bytes.clone()]);
                is_same && it.skips.len() <= was.skips.len() && it.mocks.len() <= was.mocks.len()
            })
    };
    let mut tests = before.cases.iter().filter(|test| name.is_empty() || test.full_name() == name);
    tests.all(|test| {
        stays(test, &after.cases) && helpers(&before, test, is_inline).all(|it| stays(it, &after.helpers))
    }) && (is_inline || only_gains(before.inputs.iter(), after.inputs.iter()))
}

fn is_namesake(one: &TestCase, other: &TestCase) -> bool {
    one.name == other.name && one.groups == other.groups
}

/// The set-up of a test, and the functions of its file that it names.
fn helpers<'a>(
    file: &'a TestSyntax,
    test: &'a TestCase,
    is_inline: bool,
) -> impl Iterator<Item = &'a TestCase> {
    let is_test_code = move |it: &&TestCase| {
        !is_inline || (!it.groups.is_empty() && it.groups.first() == test.groups.first())
    };
    let is_used = |it: &&TestCase| {
        (it.is_setup && test.groups.starts_with(&it.groups))
            || test.words.iter().any(|word| word.is(&it.name))
    };
    file.helpers.iter().filter(is_test_code).filter(is_used)
}

/// Without what a formatter adds and takes away.
fn code(words: &[Word]) -> impl Iterator<Item = &Word> {
    words.iter().filter(|word| ![",", ";", "(", ")"].iter().any(|mark| word.is(mark)))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.trim_end().trim_end_matches(',')).filter(|line| !line.is_empty())
}

/// Anything may follow the old lines. Other code than a check or a table's row could change what they check.
fn only_gains_checks(old: &str, new: &str) -> bool {
    let is_harmless = |line: &str| {
        let line = line.trim_start();
        is_field(line)
            || line.starts_with(['(', '[', '{', '"', '\'', '#', '/', ')', ']', '}'])
            || ["assert", "expect", "require.", "should", "param("].iter().any(|word| line.contains(word))
    };
    let mut old: VecDeque<&str> = lines(old).collect();
    let only_closes = |line: &&str| !line.contains(char::is_alphanumeric) || line.trim() == "end";
    lines(new).all(|line| {
        old.pop_front_if(|next| *next == line).is_some() || is_harmless(line) || old.iter().all(only_closes)
    }) && old.is_empty()
}

/// As in `name: "empty"`, in a row that takes several lines.
fn is_field(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(name, value)| {
        name.chars().all(|c| c.is_alphanumeric() || c == '_') && !value.contains(" = ")
    })
}

fn only_gains<T: PartialEq>(mut old: impl Iterator<Item = T>, mut new: impl Iterator<Item = T>) -> bool {
    old.all(|item| new.any(|other| other == item))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parser(path: &str) -> impl Fn(&str) -> Option<Rc<TestSyntax>> {
        move |text| crate::code::syntax::parse(path, text).map(Rc::new)
    }

    const TEST: &str = "from inn import stay\n\nCAP = 20\n\ndef nights():\n    return 10\n\n\
                        def test_cap():\n    assert stay(nights(), 'a') == CAP\n\ndef test_one():\n    assert stay(1) == 3\n";

    fn keeps(old: &str, new: &str) -> bool {
        assert!(TEST.contains(old));
        is_kept("test_cap", [TEST, &TEST.replace(old, new)], false, parser("test_a.py"))
    }

    #[test]
    fn layout_more_checks_and_other_tests_leave_a_test_the_same() {
        for (old, new) in [
            ("nights(), 'a')", "\n        nights(),\n        \"a\",  # why\n    )"),
            ("== CAP\n", "== CAP\n    assert stay(11) == CAP\n"),
            ("== CAP\n", "== CAP\n    more = stay(11)\n    assert more == CAP\n"),
            ("    assert stay(n", "    assert stay(9) < CAP\n    assert stay(n"),
            ("== 3", "== 4"),
            ("import stay", "import park, stay"),
            ("CAP = 20\n", "CAP = 20\nFEE = 5\n"),
        ] {
            assert!(keeps(old, new), "{new}");
        }
    }

    #[test]
    fn another_input_expectation_or_helper_makes_another_test() {
        for (old, new) in [
            ("== CAP", "== CAP + 5"),
            ("== CAP", ">= CAP"),
            ("    assert stay(n", "    CAP = stay(10, 'a')\n    assert stay(n"),
            ("    assert stay(n", "    return\n    assert stay(n"),
            ("CAP = 20", "CAP = 25"),
            ("return 10", "return 5"),
            ("def test_cap", "@pytest.mark.skip\ndef test_cap"),
            ("def test_cap", "def cap"),
            ("def test_one", "def test_cap"),
        ] {
            assert!(!keeps(old, new), "{new}");
        }
    }

    #[test]
    fn the_code_beside_an_inline_test_may_change() {
        let old = "const A: u8 = 1;\nfn a() -> u8 { A }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() { assert_eq!(a(), 2); }\n}\n";
        let keeps = |new: String| is_kept("tests > two", [old, &new], true, parser("a.rs"));
        assert!(
            keeps(old.replace("= 1", "= 7").replace("{ A }", "{ 2 }")) && !keeps(old.replace(", 2)", ", 1)"))
        );
    }
}
