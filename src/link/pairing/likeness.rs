//! Measures what a test file and a source have in common.

use super::project::{PairingIndex, TermIndex};
use super::signs::Signs;
use crate::code::Counts;
use crate::mine::ListedFile;
use crate::model::flag;

pub(super) fn times(counts: &Counts, term: u32) -> f32 {
    counts.get(&term).map_or(0.0, |&count| count as f32)
}

/// A test file, with the worth of its words worked out once for all its candidates.
pub(super) struct Likeness<'a> {
    project: &'a PairingIndex<'a>,
    test: &'a ListedFile,
    name_worth: f32,
    name_words: Vec<(u32, f32)>,
    title_words: Vec<(u32, f32)>,
    words: Vec<(u32, f32)>,
    /// How often the sources mention the test's whole name.
    mentions: f32,
}

/// The summed worth of those `words` that `counts` has, each scaled by how often.
fn shared(words: &[(u32, f32)], counts: &Counts, scale: impl Fn(f32) -> f32) -> f32 {
    words.iter().filter_map(|(word, worth)| Some(worth * scale(*counts.get(word)? as f32))).sum()
}

impl<'a> Likeness<'a> {
    pub fn new(project: &'a PairingIndex<'a>, test: &'a ListedFile) -> Self {
        let weighed = |counts: &Counts, terms: &TermIndex, scale: fn(f32) -> f32| {
            let known = counts.iter().filter(|(word, _)| !project.words.sources(**word).is_empty());
            known
                .map(|(&word, &count)| (word, scale(count as f32) * project.rare_in_both(terms, word)))
                .collect()
        };
        let mentions = |&at: &usize| times(&project.files[at].summary.names, test.name.subject);
        Self {
            project,
            test,
            name_worth: project.worth_in_names(test.name.words.iter()),
            name_words: test.name.words.iter().map(|word| (word, project.rare_in_sources(word))).collect(),
            title_words: weighed(&test.summary.title_words, &project.title_words, f32::sqrt),
            words: weighed(&test.summary.words, &project.words, |count| 1.0 + count.ln()),
            mentions: project.names.few_sources(test.name.subject).iter().map(mentions).sum(),
        }
    }

    /// The signs that need only the two files' names, and a few lookups.
    pub fn by_name(&self, source: &ListedFile, signs: &mut Signs) {
        let (project, ours, theirs) = (self.project, &self.test.name, &source.name);
        signs.is_namesake = ours.subject == theirs.subject;
        if signs.is_namesake {
            signs.similar_name = 1.0;
        } else if ours.words.meets(&theirs.words) {
            let shared = project.worth_in_names(ours.words.shared(&theirs.words));
            let their_worth = project.worth_in_names(theirs.words.iter());
            signs.similar_name = (shared / self.name_worth).powf(0.7) * (shared / their_worth).powf(0.6);
        }

        let our_path = || ours.words.iter().chain(ours.parent_words.iter());
        let in_their_path = |word: &u32| theirs.words.has(*word) || theirs.folder_words.has(*word);
        signs.path_words = our_path().filter(in_their_path).count() as f32 / our_path().count().max(1) as f32;
        // A folder that both lie in is the package, and picks out no file.
        let is_package =
            || theirs.folder_words.meets(&theirs.words) || theirs.folder_words.meets(&ours.parent_words);
        signs.in_its_folder = flag(ours.parent_words.covers(&theirs.words) && !is_package());
        signs.nearness = ours.nearness(theirs);

        signs.name_in_text =
            shared(&self.name_words, &source.summary.words, |count| count / (count + 5.0)).ln_1p();
        if self.test.summary.imports.has(theirs.subject) {
            signs.imported = (project.imports.tests(theirs.subject) as f32).sqrt().recip();
        }
    }

    pub fn by_content(&self, source: usize, signs: &mut Signs) {
        let (file, bulk) = (&self.project.files[source], self.project.bulk[source]);
        let (ours, theirs) = (&self.test.summary, &file.summary);
        let defines = |name: &u32| theirs.defined.contains(name);
        let share_of_definers = |name: u32| 1.0 / self.project.definitions.sources(name).len() as f32;
        let headings: f32 = ours.headings.iter().filter(defines).map(share_of_definers).sum();
        signs.headings = (headings / (ours.headings.len().clamp(1, 8) as f32).sqrt()).min(1.0);
        let used = theirs.used_by(ours).map(share_of_definers).sum::<f32>();
        signs.exercised = used / (theirs.defined.len() + 2) as f32;
        signs.named_in_cases = (times(&ours.names, file.name.subject) / ours.cases.max(1) as f32).min(1.0);
        signs.holds_subject = flag(self.mentions > 0.0)
            * (times(&theirs.names, self.test.name.subject) / self.mentions.max(1.0)).sqrt();
        signs.titles = shared(&self.title_words, &theirs.words, |count| count / (count + 3.0)) / bulk.sqrt();
        signs.vocabulary = shared(&self.words, &theirs.words, |count| 1.0 + count.ln()) / bulk;
    }
}
