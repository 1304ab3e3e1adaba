//! Reads the requirements that documents state, and whether each is planned or withdrawn.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::ids::in_text;
use super::model::{Requirement, RequirementState};

/// How well a line states an id, best first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    OpensLine,
    OpensTableRow,
    Mention,
}

/// `documents` are paths with their texts.
pub fn requirements(documents: &[(&str, String)], pattern: &Regex) -> BTreeMap<String, Requirement> {
    let mut found: BTreeMap<String, (Rank, Requirement)> = BTreeMap::new();
    let mut marks = Vec::new();
    for (path, document) in documents {
        // The id whose own lines these are.
        let mut subject = None;
        for (line, text) in (1..).zip(document.lines()) {
            let ids: Vec<(usize, &str)> = in_text(pattern, text).collect();
            let first_letter = text.find(char::is_alphabetic).unwrap_or(text.len());
            let is_row = text.trim_start().starts_with('|');
            if let Some(&(at, id)) = ids.first().filter(|(at, _)| *at <= first_letter) {
                subject = Some(id);
                let is_struck = ["~~", "<del>", "<s>"].iter().any(|mark| text[..at].contains(mark));
                marks.extend(
                    is_struck
                        .then_some(RequirementState::Withdrawn)
                        .or(mark(&text[at + id.len()..]))
                        .map(|it| (id, it)),
                );
            } else if let ([(_, id)], true) = (&ids[..], is_row || text.starts_with('#')) {
                subject = Some(*id);
                marks.extend(mark(text).map(|it| (*id, it)));
            } else if text.starts_with('#') {
                subject = None;
            } else if STATUS_LINE.is_match(text) {
                marks.extend(subject.zip(mark(text)));
            }
            for (at, id) in ids {
                let opens = at <= first_letter;
                let rank = if !opens {
                    Rank::Mention
                } else if is_row {
                    Rank::OpensTableRow
                } else {
                    Rank::OpensLine
                };
                if found.get(id).is_none_or(|(best, _)| rank < *best) {
                    let text = wording(if opens { &text[at + id.len()..] } else { text });
                    found.insert(
                        id.into(),
                        (
                            rank,
                            Requirement {
                                text,
                                ..Requirement::new(id, RequirementState::Untested, path, line)
                            },
                        ),
                    );
                }
            }
        }
    }
    for (id, standing) in marks {
        found.entry(id.into()).and_modify(|(_, requirement)| requirement.status = standing);
    }
    found.into_iter().map(|(id, (_, requirement))| (id, requirement)).collect()
}

static STATUS_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)^[\s*_:>|-]*status[\s*_]*[:=|]").expect("the pattern is valid"));

/// The word must stand apart from the sentence, as "money is withdrawn" marks nothing.
fn mark(text: &str) -> Option<RequirementState> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let before = r"(?:^|[(\[|:=.*_`—]|\s-+)\s*";
        let after = r"(?:\s+(?:in|for|on|since)\s+[\w.-]*\d[\w.-]*)?\s*(?:$|[)\]|:;,.*_`—]|-+\s)";
        Regex::new(&format!("(?i){before}(?:(planned)|withdrawn){after}")).expect("the pattern is valid")
    });
    MARK.captures(text).map(|found| {
        if found.get(1).is_some() { RequirementState::Planned } else { RequirementState::Withdrawn }
    })
}

/// A line without the markup round it, and no longer than a table can hold.
fn wording(line: &str) -> String {
    const LONGEST: usize = 100;
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || "*_`:.|])-–—#~".contains(c));
    let text = text.split(" | ").next().unwrap_or(text);
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || "*|~".contains(c));
    let text = text.strip_suffix('`').filter(|rest| !rest.contains('`')).unwrap_or(text);
    text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
