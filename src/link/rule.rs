//! The named reasons for which a test can belong to a change.

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    WentGreen,
    UsesNewName,
    SharesNewName,
    SharesText,
    CallsChanged,
    CallsCaller,
    Reaches,
    PairRule,
    Inline,
    SameName,
    SimilarName,
    Imports,
    ImportsCaller,
    ThroughCaller,
    ChangesTogether,
    SharesWords,
    SharesSubject,
    SameTicket,
    MarkedRed,
    Neighbour,
    SameWork,
}

/// Each rule in words, strongest first. `{}` stands for the name that decided it.
const MEANINGS: [(Rule, &str); 21] = [
    (Rule::WentGreen, "a replay saw a test fail without this commit, and pass with it"),
    (Rule::UsesNewName, "it uses {} that this change defines"),
    (Rule::SharesNewName, "both bring in or drop {}"),
    (Rule::SharesText, "it expects text or a number that this change writes or removes"),
    (Rule::CallsChanged, "it calls or is named after a function that this change edits"),
    (Rule::CallsCaller, "it calls a function of the same file that leads to one that this change edits"),
    (Rule::Reaches, "its calls lead, through other files, to a function that this change edits"),
    (Rule::PairRule, "a [[pair]] rule in testfirst.toml matches both files"),
    (Rule::Inline, "it is in the same file"),
    (Rule::SameName, "its file is named after the source"),
    (Rule::SimilarName, "its file's name shares words with the source's"),
    (Rule::Imports, "it imports or names the source's module"),
    (Rule::ImportsCaller, "its subject imports or calls the source"),
    (Rule::ThroughCaller, "it tests code in the same commit that uses what this change defines"),
    (Rule::ChangesTogether, "the two files have changed together before"),
    (Rule::SharesWords, "the changed lines share unusual words"),
    (Rule::SharesSubject, "it shares words with the commit's subject"),
    (Rule::SameTicket, "both commits name the same ticket"),
    (Rule::MarkedRed, "it was committed as failing or skipped"),
    (Rule::Neighbour, "it is in the same or a neighbouring commit"),
    (Rule::SameWork, "the same piece of work adds it, and nothing shows that it is about something else"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules(u32);

impl Rules {
    /// For a test, if there is one, that only the piece of work as a whole connects to a change.
    pub fn of_the_work(has_test: bool) -> Self {
        Self(u32::from(has_test) << Rule::SameWork as u32)
    }

    pub fn insert(&mut self, rule: Rule) {
        self.0 |= 1 << rule as u32;
    }

    pub fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 == 1
    }

    pub fn has_any(self, rules: &[Rule]) -> bool {
        rules.iter().any(|rule| self.has(*rule))
    }

    pub fn iter(self) -> impl Iterator<Item = Rule> {
        MEANINGS.iter().map(|(rule, _)| *rule).filter(move |rule| self.has(*rule))
    }

    /// Why the test belongs, a clause for each rule.
    pub fn in_words(self, name: Option<&str>) -> Vec<String> {
        let name = name.map_or("a name".to_owned(), |name| format!("the name `{name}`"));
        let said_already = |rule| rule == Rule::SharesNewName && self.has(Rule::UsesNewName);
        let held = MEANINGS.iter().filter(|(rule, _)| self.has(*rule) && !said_already(*rule));
        held.map(|(_, meaning)| meaning.replace("{}", &name)).collect()
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reads_well_with_its_name_and_without() {
        let mut rules = Rules::default();
        rules.insert(Rule::SharesNewName);
        assert_eq!(rules.in_words(Some("fee")), ["both bring in or drop the name `fee`"]);
        assert_eq!(rules.in_words(None), ["both bring in or drop a name"]);
    }
}
