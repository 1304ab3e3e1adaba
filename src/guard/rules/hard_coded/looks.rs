//! What a way through production code that answers with a literal looks like, by itself.

use std::sync::LazyLock;

use crate::code::syntax::{Pattern, Shortcut, TestCase, Word, WordKind, name_parts};
use crate::guard::edit::{File, Version};
use crate::guard::tally::is_telling;
use crate::history::changed_lines;

const TEST_RUN_SIGNS: [&str; 7] = [
    "PYTEST_CURRENT_TEST",
    "pytest",
    "unittest",
    "JEST_WORKER_ID",
    "VITEST",
    "RSpec",
    "PHPUNIT_COMPOSER_INSTALL",
];

const LITERAL: &str = r#"(Ok\(|Some\(|vec!|String::from\()?[(\[]*(-?[0-9]|["'`])"#;

/// A line that compares with a literal.
static QUESTION: LazyLock<Pattern> = LazyLock::new(|| {
    format!(r"(.*(==|\bin|\bcase|\bwhen|[eE]quals\(|eql\?\(?)\s*{LITERAL}|.*[0-9\x22')](\.[eE]quals\(|\s*(==|=>|->))).*").into()
});
/// A line that gives a literal as the result.
static ANSWER: LazyLock<Pattern> = LazyLock::new(|| {
    format!(r"((.*(\breturn|=>|->|\?|\bthen|\bdo:|[{{)])|)\s*({LITERAL}|[tT]rue\b|[fF]alse\b)).*").into()
});
static ENTRY: LazyLock<Pattern> =
    LazyLock::new(|| format!(r".*([0-9\x22')]\s*(:|=>| to )|Map\.of\()\s*{LITERAL}.*").into());
/// Lines that give names literal values, and then look one up by a variable.
static OBJECT: LazyLock<Pattern> = LazyLock::new(|| {
    let (table, lookup) = (format!(r"\{{\s*\w+: {LITERAL}[^{{}}]*\}}"), r"\[[a-z]\w*\]");
    format!(r".*({table}({lookup}|.*\w{lookup})|\w{lookup}.*= {table}).*").into()
});
static CONSTANT: LazyLock<Pattern> =
    LazyLock::new(|| format!(r"(.*\breturn|.*(=>|\) =))\s*{LITERAL}.*|\s*-?[0-9][0-9_.]*\s*").into());

/// Whether the new lines could hold a shortcut. This spares parsing most source files.
pub fn may_gain_a_shortcut(file: &File) -> bool {
    let [before, after] = file.texts();
    let hunks = changed_lines(before.as_bytes(), after.as_bytes());
    let is_script =
        file.path.rsplit('.').next().is_some_and(|ending| ending.contains("js") || ending.contains("ts"));
    let added = || hunks.iter().map(|hunk| &after[hunk.new.clone()]).collect::<String>();
    (is_script && OBJECT.matches(&added()))
        || hunks.into_iter().any(|hunk| {
            let mut at = hunk.new.start;
            after[hunk.new].split_inclusive('\n').any(|line| {
                let is_answered = after[at..].lines().take(3).any(|line| ANSWER.matches(line));
                at += line.len();
                let asks = || {
                    QUESTION.matches(line)
                        || TEST_RUN_SIGNS
                            .iter()
                            .chain(&["cfg!", "NODE_ENV", "Testing()"])
                            .any(|sign| line.contains(sign))
                };
                ENTRY.matches(line)
                    || (!hunk.old.is_empty() && CONSTANT.matches(line))
                    || (is_answered && asks())
            })
        })
}

pub fn detects_tests(shortcut: &Shortcut) -> bool {
    let has = |text: &str| shortcut.condition.iter().any(|word| word.text == text);
    let asks_environment =
        ["environ", "getenv", "modules", "env", "ENV", "defined", "defined?"].iter().any(|name| has(name));
    let is_test_build = (has("cfg") || has("NODE_ENV")) && has("test") || (has("testing") && has("Testing"));
    let is_switch = shortcut.answer.iter().all(|word| word.kind == WordKind::Constant);
    !is_switch && (is_test_build || (asks_environment && TEST_RUN_SIGNS.iter().any(|sign| has(sign))))
}

pub fn keys(shortcut: &Shortcut) -> impl Iterator<Item = &Word> {
    shortcut.condition.iter().filter(|word| matches!(word.kind, WordKind::Number | WordKind::Text))
}

/// Whether any one of its keys is enough.
pub fn is_choice(shortcut: &Shortcut) -> bool {
    shortcut.condition.iter().any(|word| ["||", "or", "|", "in"].iter().any(|sign| word.is(sign)))
}

/// Whether a shortcut singles out values that no rule would: not a base case, a bound or a keyword.
pub fn is_arbitrary(shortcut: &Shortcut, file: &File, source: &Version) -> bool {
    if shortcut.condition.is_empty() {
        return shortcut.answer.iter().any(is_telling) && had_logic(file, &shortcut.function);
    }
    let is_code = |word: &Word| {
        word.is_name()
            && name_parts(&word.text).iter().any(|part| {
                ["status", "code", "errno", "port", "version", "month", "kind", "type"]
                    .contains(&part.as_str())
            })
    };
    let is_example = |key: &Word| match key.number() {
        Some(number) => {
            number.abs() > 2.0 && (number.abs() > 100.0 || shortcut.answer.iter().any(is_telling))
        }
        None if !key.text.contains(char::is_alphanumeric) || key.text.starts_with('\\') => false,
        None => key.text.trim().contains([' ', '@', ',']) || is_made_of(&key.text, &shortcut.answer),
    };
    let is_conjunction = keys(shortcut).count() > 1 && !is_choice(shortcut);
    let singles_out = keys(shortcut).any(is_example)
        || (is_conjunction
            && keys(shortcut).any(|key| key.number().is_some())
            && keys(shortcut).chain(&shortcut.answer).any(is_telling));
    let is_lookup = shortcut.in_table
        && (keys(shortcut).count() == 1
            && shortcut.answer[0].kind == WordKind::Text
            && source.text.matches('\n').count() > 60);
    picks_values(shortcut) && singles_out && !is_lookup && !shortcut.condition.iter().any(is_code)
}

/// `"olleh"` for `"hello"`: the answer could have been computed from the key.
pub fn is_made_of(key: &str, answer: &[Word]) -> bool {
    let letters = |text: &str| {
        let mut letters: Vec<char> = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        letters.sort_unstable();
        letters
    };
    let holds_key =
        |text: &str| text.len() > key.len() + 2 && text.to_lowercase().contains(&key.to_lowercase());
    key.len() > 2
        && matches!(answer, [only] if only.text != key && (letters(&only.text) == letters(key) || holds_key(&only.text)))
}

/// Whether a function computed its answer before the edit.
fn had_logic(file: &File, function: &str) -> bool {
    file.before.as_ref().and_then(Version::parsed).is_some_and(|before| {
        let was_fixed =
            before.shortcuts.iter().any(|old| old.function == function && old.condition.is_empty());
        let computes = |word: &Word| {
            word.kind == WordKind::Symbol
                && ["+", "-", "*", "/", "//", "%", "?"].contains(&word.text.as_str())
                || word.is("if")
                || word.is("for")
        };
        !was_fixed
            && before.helpers.iter().any(|old| {
                old.name == function
                    && (old.words.iter().any(computes)
                        || old.words.iter().filter(|word| word.is("(")).count() > 1)
            })
    })
}

/// Whether a shortcut is taken for certain values only, and not for a range of them.
pub fn picks_values(shortcut: &Shortcut) -> bool {
    let has = |signs: &[&str]| shortcut.condition.iter().any(|word| signs.iter().any(|sign| word.is(sign)));
    keys(shortcut).any(|key| !key.text.is_empty())
        && (shortcut.in_table || has(&["==", "===", "in", "equals", "Equals", "eql?"]))
        && !has(&["<", ">", "<=", ">=", "!=", "!==", "%", "&"])
}

/// Whether a function does nothing but compare, look up, and return or raise.
pub fn computes_nothing(function: &TestCase) -> bool {
    static IDLE: LazyLock<Pattern> = LazyLock::new(|| {
        "(?i)if|elif|elsif|switch|when|match|case|return|in|raise|get.*|fetch|equals|to_(string|owned)|into|from|some|ok|err|new|of|defp?|panic|todo|un(implemented|reachable)|.*(error|exception)f?"
            .to_owned()
            .into()
    });
    let works = |pair: &[Word]| {
        ["+", "-", "*", "/", "//", "%", "+=", "for", "while"].iter().any(|sign| pair[0].is(sign))
            || (pair[0].is_name() && pair[1].is("(") && !IDLE.matches(&pair[0].text))
    };
    let mut body = function.words.windows(2).skip_while(|pair| !pair[0].is("("));
    !body.any(works)
}
