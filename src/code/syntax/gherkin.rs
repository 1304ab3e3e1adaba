//! Reads the scenarios of a Gherkin file as test cases. Their `Then` steps and their examples are the checks.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::claim::{Claim, Strength};
use super::model::{Assertion, Callback, Form, Label, Skip, TestCase, TestSyntax};
use super::word::{Word, WordKind};

const SCENARIOS: [&str; 4] = ["Scenario", "Scenario Outline", "Scenario Template", "Example"];
const SKIPS: [&str; 9] =
    ["@skip", "@skipped", "@ignore", "@ignored", "@wip", "@pending", "@manual", "@disabled", "@xfail"];

pub fn is_gherkin(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("feature"))
}

/// What the lines being read belong to.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Prose,
    Steps,
    Outcomes,
    ExampleHeader,
    Examples,
}

pub fn parse(source: &str) -> TestSyntax {
    let mut file = TestSyntax { is_collected: true, ..TestSyntax::default() };
    // The tags of the feature, of the rule, and of whatever comes next.
    let mut tags: [Vec<Label>; 3] = Default::default();
    let (mut groups, mut part, mut in_scenario, mut end) = (Vec::new(), Part::Prose, false, 0);
    // Whether the lines are those of a text under a step, where nothing is a keyword.
    let mut in_text = false;
    for (line, whole) in (1..).zip(source.split_inclusive('\n')) {
        let (text, start) = (whole.trim(), end);
        end += whole.len();
        let (keyword, title) =
            text.split_once(':').map_or(("", ""), |(keyword, title)| (keyword, title.trim()));
        in_text ^= text.starts_with("\"\"\"") || text.starts_with("```");
        match if in_text { "" } else { keyword } {
            _ if text.is_empty() => {}
            _ if !in_text && text.starts_with('#') => file.comments.push((line, text.to_owned())),
            _ if !in_text && text.starts_with('@') => {
                let own = text.split_whitespace().take_while(|tag| tag.starts_with('@'));
                tags[2].extend(own.map(|tag| Label { line, text: tag.to_owned() }));
            }
            "Feature" | "Rule" => {
                let level = usize::from(keyword == "Rule");
                tags[level] = std::mem::take(&mut tags[2]);
                groups.truncate(level);
                groups.push(title.to_owned());
                (part, in_scenario) = (Part::Prose, false);
            }
            "Background" => (part, in_scenario) = (Part::Steps, false),
            keyword if SCENARIOS.contains(&keyword) => {
                file.cases.push(scenario(title, &groups, tags.concat(), line, start, file.words.len()));
                tags[2].clear();
                (part, in_scenario) = (Part::Steps, true);
            }
            "Examples" | "Scenarios" => {
                let own = std::mem::take(&mut tags[2]);
                if let Some(case) = file.cases.last_mut() {
                    case.skips.extend(own.iter().filter_map(|tag| skip(tag, false)));
                    case.attributes.extend(own.into_iter().map(|tag| tag.text));
                }
                part = Part::ExampleHeader;
            }
            _ if part == Part::Prose => {}
            _ => {
                let words = words(text);
                file.words.extend_from_slice(&words);
                match file.cases.last_mut().filter(|_| in_scenario) {
                    Some(case) => {
                        part = add_line(case, part, text, words, line);
                        (case.lines, case.bytes.end, case.extent.end) =
                            (case.line..=line, end, file.words.len());
                    }
                    None => file.inputs.extend(words.into_iter().filter(Word::is_literal)),
                }
            }
        }
    }
    file
}

fn scenario(
    title: &str,
    groups: &[String],
    labels: Vec<Label>,
    line: usize,
    byte: usize,
    word: usize,
) -> TestCase {
    TestCase {
        name: title.to_owned(),
        groups: groups.to_vec(),
        line,
        lines: line..=line,
        bytes: byte..byte,
        extent: word..word,
        attributes: labels.iter().map(|tag| tag.text.clone()).collect(),
        skips: labels.iter().filter_map(|tag| skip(tag, true)).collect(),
        labels,
        comment: String::new(),
        has_subtests: false,
        is_setup: false,
        assertions: Vec::new(),
        mocks: Vec::new(),
        words: Vec::new(),
        steps: Vec::new(),
        inputs: Vec::new(),
    }
}

fn skip(tag: &Label, always: bool) -> Option<Skip> {
    let form = tag.text.to_lowercase();
    SKIPS.contains(&form.as_str()).then(|| Skip {
        line: tag.line,
        text: tag.text.clone(),
        form,
        always,
        breadth: 0,
    })
}

/// Returns the part that the next line is in.
fn add_line(case: &mut TestCase, part: Part, text: &str, words: Vec<Word>, line: usize) -> Part {
    let first = text.split_whitespace().next().unwrap_or_default();
    let is_step = ["Then", "And", "But", "*"].contains(&first);
    let part = match first {
        "Given" | "When" => Part::Steps,
        "Then" => Part::Outcomes,
        _ => part,
    };
    let (values, names): (Vec<Word>, Vec<Word>) =
        words.iter().skip(usize::from(is_step)).cloned().partition(Word::is_literal);
    match (part, case.assertions.last_mut()) {
        (Part::Outcomes, _) if is_step => {
            let lead = FxBuildHasher.hash_one(&case.steps);
            case.assertions.push(Assertion { lead, ..check(Form::Direct, &names, &values, text, line) });
        }
        // A table or a text under a step.
        (Part::Outcomes, Some(step)) => step.claim.expected.extend_from_slice(&words),
        (Part::Examples, _) => {
            let (inputs, expected) = words.split_at(words.len().saturating_sub(1).max(1).min(words.len()));
            case.assertions.push(check(Form::Row, inputs, expected, text, line));
        }
        _ => {
            case.steps.extend_from_slice(&words);
            case.inputs.extend(values);
        }
    }
    case.words.extend(words);
    if part == Part::ExampleHeader { Part::Examples } else { part }
}

fn check(form: Form, subject: &[Word], expected: &[Word], text: &str, line: usize) -> Assertion {
    Assertion {
        line,
        text: text.to_owned(),
        form,
        claim: Claim::new("", Strength::Exact, subject, expected),
        origin: subject.to_vec(),
        calls: Vec::new(),
        is_swallowed: false,
        is_left_running: false,
        callback: Callback::None,
        condition: String::new(),
        conditions: 0,
        is_for_version: false,
        lead: 0,
        words: 0..0,
    }
}

/// Cells, quoted texts and numbers are values. The rest are names.
fn words(text: &str) -> Vec<Word> {
    let value = |text: &str| {
        Word::new(if text.parse::<f64>().is_ok() { WordKind::Number } else { WordKind::Text }, text)
    };
    if text.starts_with('|') {
        return text.trim_matches('|').split('|').map(str::trim).map(value).collect();
    }
    let plain = |word: &str| {
        if word.contains(|c: char| c.is_ascii_digit()) {
            value(word)
        } else {
            Word::new(WordKind::Name, word)
        }
    };
    let piece = |(at, piece): (usize, &str)| {
        if at % 2 == 1 {
            vec![Word::new(WordKind::Text, piece)]
        } else {
            piece.split_whitespace().map(plain).collect()
        }
    };
    text.split('"').enumerate().flat_map(piece).collect()
}
