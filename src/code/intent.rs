//! What a commit's message and its other files claim. It may support what the diff shows, and never decides alone.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{Bag, words};
use crate::config::{LAYOUT, VOCABULARY};
use crate::file::file_name;
use crate::model::Wording;

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Intent {
    pub refactors: bool,
    /// It uses a word that restructurings often do.
    pub tidies: bool,
    pub fixes: bool,
    pub adds: bool,
    /// It announces a failing test.
    pub red: bool,
    /// It announces a test of what the code does today.
    pub pins: bool,
    /// It speaks of work that is already under way.
    pub continues: bool,
    /// It speaks of a compiler, a linter or the docs.
    pub serves_tools: bool,
    /// It speaks of time or memory.
    pub speeds_up: bool,
    /// It says when something happens, as descriptions of behaviour do.
    pub names_a_case: bool,
    /// The message, body and all, speaks of something going wrong.
    pub names_a_symptom: bool,
    /// It has more than a few words.
    pub says_much: bool,
    /// It says that behaviour stays the same.
    pub denies_change: bool,
    /// The subject opens with `feat:` or `fix:`.
    pub is_marked_for_users: bool,
    /// It opens with `refactor:`, `chore:` or the like.
    pub is_marked_as_chore: bool,
    /// The log-odds that the words of the message add to its changing behaviour.
    pub wording: f32,
    /// The keys of the first names in the subject, which may be those of the code.
    pub names: [u32; 10],
    pub cites_ticket: bool,
    pub edits_changelog: bool,
    pub edits_dependencies: bool,
    /// The commit edits templates, styles or translations.
    pub edits_pages: bool,
}

static LISTS: LazyLock<[Bag; 10]> = LazyLock::new(|| {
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
        &VOCABULARY.pinning_words,
    ]
    .map(|list| words::stems(list))
});

static SYMPTOMS: LazyLock<Bag> = LazyLock::new(|| words::stems(&VOCABULARY.symptom_words));
/// How much of a message is read. A squash goes on to quote all its commits.
const MESSAGE_CHARACTERS: usize = 600;
const FEW_WORDS: usize = 6;

impl Intent {
    /// This intent, with what the paths of the commit's other files say.
    pub fn with_files<'a>(mut self, paths: impl Iterator<Item = &'a str>) -> Self {
        for path in paths {
            let (name, lowered) = (file_name(path), path.to_ascii_lowercase());
            self.edits_changelog |= LAYOUT.changelogs.iter().any(|mark| lowered.contains(mark));
            self.edits_dependencies |= LAYOUT.manifests.matches(name);
            self.edits_pages |= LAYOUT.pages.matches(name) && !lowered.starts_with("doc");
        }
        self
    }

    pub fn of(message: &str) -> Self {
        let subject = message.trim_start().lines().next().unwrap_or_default();
        let lowered =
            message.trim_start().chars().take(MESSAGE_CHARACTERS).collect::<String>().to_lowercase();
        let mut names = words::names(subject.as_bytes()).skip(1).filter(|name| name.len() > 2);
        let mut all_words = lowered.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
        Self {
            names: std::array::from_fn(|_| names.next().map_or(0, words::name_key)),
            wording: Wording::of_message(message).odds(),
            names_a_symptom: all_words.any(|word| SYMPTOMS.has(words::stem(word.as_bytes()))),
            says_much: lowered.split_whitespace().nth(FEW_WORDS).is_some(),
            denies_change: VOCABULARY.denials.iter().any(|denial| lowered.contains(denial)),
            ..Self::of_subject(subject)
        }
    }

    /// Without what only the weighing of an edit to production code asks for.
    pub fn of_subject(subject: &str) -> Self {
        let mark =
            subject.split(['(', ':', '!']).next().filter(|_| subject.contains(':')).unwrap_or_default();
        let is_marked = |marks: &[String]| marks.iter().any(|known| known.eq_ignore_ascii_case(mark));
        // Whole words only: `addItem` in a subject is a name, not a claim.
        let stems: Vec<u32> = subject
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(|word| words::stem(word.as_bytes()))
            .collect();
        let [refactors, tidies, fixes, adds, red, continues, serves_tools, names_a_case, speeds_up, pins] =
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
            red: red.is_some() && (leads(red, fixes) || leads(adds, red)),
            pins: pins.is_some(),
            continues: continues.is_some(),
            serves_tools: serves_tools.is_some(),
            names_a_case: names_a_case.is_some(),
            speeds_up: speeds_up.is_some(),
            is_marked_for_users: is_marked(&VOCABULARY.user_marks),
            is_marked_as_chore: is_marked(&VOCABULARY.chore_marks),
            ..Self::default()
        }
    }
}
