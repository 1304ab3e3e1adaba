//! What a commit's subject claims. It may support what the diff shows, and never decides alone.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Bag, words};
use crate::config::VOCABULARY;

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Intent {
    pub refactors: bool,
    /// It uses a word that restructurings often do.
    pub tidies: bool,
    pub fixes: bool,
    pub adds: bool,
    /// It announces a failing test.
    pub red: bool,
    /// It speaks of work that is already under way.
    pub continues: bool,
    /// It speaks of a compiler, a linter or the docs.
    pub serves_tools: bool,
    /// It speaks of time or memory.
    pub speeds_up: bool,
    /// It says when something happens, as descriptions of behaviour do.
    pub names_a_case: bool,
    /// The commit cites a ticket or edits a changelog.
    pub is_announced: bool,
}

static LISTS: LazyLock<[Bag; 9]> = LazyLock::new(|| {
    [
        &VOCABULARY.refactoring_words,
        &VOCABULARY.tidying_words,
        &VOCABULARY.fixing_words,
        &VOCABULARY.feature_words,
        &VOCABULARY.red_words,
        &VOCABULARY.follow_up_words,
        &VOCABULARY.tool_words,
        &VOCABULARY.case_words,
        &VOCABULARY.speed_words,
    ]
    .map(|list| words::stems(list))
});

impl Intent {
    pub fn of(subject: &str) -> Self {
        // Whole words only: `addItem` in a subject is a name, not a claim.
        let stems: Vec<u32> = subject
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(|word| words::stem(word.as_bytes()))
            .collect();
        let [refactors, tidies, fixes, adds, red, continues, serves_tools, names_a_case, speeds_up] =
            LISTS.each_ref().map(|list| stems.iter().position(|&stem| list.has(stem)));
        // The earlier word is the verb: "Add a split view", but "Split the code that adds".
        let leads = |word: Option<usize>, other: Option<usize>| {
            word.is_some_and(|at| other.is_none_or(|other| at < other))
        };
        let refactors = leads(refactors, adds) && (leads(refactors, fixes) || stems.len() <= 5);
        Self {
            refactors,
            tidies: tidies.is_some(),
            fixes: fixes.is_some() && !refactors,
            adds: adds.is_some() && !refactors,
            red: red.is_some() && leads(red, fixes),
            continues: continues.is_some(),
            serves_tools: serves_tools.is_some(),
            names_a_case: names_a_case.is_some(),
            speeds_up: speeds_up.is_some(),
            is_announced: false,
        }
    }
}
