//! An index of a commit's files, which says who holds each name and word.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{FileName, Role};
use crate::mine::ListedFile;

/// A name or word that more sources than this have picks out none of them.
const MAX_HOLDERS: usize = 60;

/// For each term of one sort: the sources that hold it, and how many tests do.
#[derive(Default)]
pub(super) struct TermIndex(FxHashMap<u32, (Vec<usize>, u32)>);

impl TermIndex {
    fn add(&mut self, at: usize, role: Role, terms: impl IntoIterator<Item = u32>) {
        for term in terms {
            let (sources, tests) = self.0.entry(term).or_default();
            if role == Role::Source { sources.push(at) } else { *tests += 1 }
        }
    }

    pub fn sources(&self, term: u32) -> &[usize] {
        self.0.get(&term).map_or(&[], |(sources, _)| sources)
    }

    /// The same, but none if they are too many to tell anything.
    pub fn few_sources(&self, term: u32) -> &[usize] {
        Some(self.sources(term)).filter(|sources| sources.len() <= MAX_HOLDERS).unwrap_or_default()
    }

    pub fn tests(&self, term: u32) -> usize {
        self.0.get(&term).map_or(0, |(_, tests)| *tests as usize)
    }
}

#[derive(Default)]
pub(super) struct PairingIndex<'a> {
    pub files: &'a [ListedFile],
    pub sources: Vec<usize>,
    tests: usize,
    pub subjects: TermIndex,
    /// A subject together with its project, and with its folder.
    homes: TermIndex,
    pub file_words: TermIndex,
    pub definitions: TermIndex,
    pub imports: TermIndex,
    pub names: TermIndex,
    pub words: TermIndex,
    pub title_words: TermIndex,
    /// By the age of a recent commit, what it edited.
    pub edits: TermIndex,
    /// The projects that have sources.
    pub projects: FxHashSet<u32>,
    /// For each source, the length of its vector of words: a long file shares many by chance.
    pub bulk: Vec<f32>,
}

fn homes(name: &FileName) -> [u32; 2] {
    [name.project, name.parent_words.iter().fold(1, u32::wrapping_add)].map(|home| name.subject ^ home)
}

fn rarity(holders: usize, of: usize) -> f32 {
    ((of as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

impl<'a> PairingIndex<'a> {
    pub fn new(files: &'a [ListedFile]) -> Self {
        let mut project = Self { files, ..Self::default() };
        for (at, ListedFile { role, name, summary, edits, .. }) in files.iter().enumerate() {
            match role {
                Role::Source => {
                    project.sources.push(at);
                    project.projects.insert(name.project);
                    project.homes.add(at, *role, homes(name));
                    project.file_words.add(at, *role, name.words.iter().chain(name.parent_words.iter()));
                    project.definitions.add(at, *role, summary.defined.iter().copied());
                    project.edits.add(at, *role, edits.iter().map(|edit| edit.age));
                }
                Role::Test => {
                    project.tests += 1;
                    project.imports.add(at, *role, summary.imports.iter());
                    project.title_words.add(at, *role, summary.title_words.keys().copied());
                }
                _ => continue,
            }
            project.subjects.add(at, *role, [name.subject]);
            project.names.add(at, *role, summary.names.keys().copied());
            project.words.add(at, *role, summary.words.keys().copied());
        }
        let bulk = |file: &ListedFile| {
            let weight =
                |(word, count): (&u32, &u32)| (1.0 + (*count as f32).ln()) * project.rare_in_sources(*word);
            file.summary.words.iter().map(|word| weight(word).powi(2)).sum::<f32>().sqrt().max(1.0)
        };
        let bulk =
            files.iter().map(|file| if file.role == Role::Source { bulk(file) } else { 0.0 }).collect();
        Self { bulk, ..project }
    }

    /// Whether a test other than `test` is named after `source`.
    pub fn has_another_test(&self, source: &ListedFile, test: &ListedFile) -> bool {
        source.name.subject != test.name.subject && self.subjects.tests(source.name.subject) > 0
    }

    /// Words that few file names have count more.
    pub fn worth_in_names(&self, words: impl Iterator<Item = u32>) -> f32 {
        words.map(|word| ((3 + self.file_words.sources(word).len()) as f32).ln().recip()).sum()
    }

    pub fn rare_in_sources(&self, word: u32) -> f32 {
        rarity(self.words.sources(word).len(), self.sources.len())
    }

    /// Rare in the sources, and among the `terms` of the tests.
    pub fn rare_in_both(&self, terms: &TermIndex, word: u32) -> f32 {
        self.rare_in_sources(word) * rarity(terms.tests(word), self.tests)
    }

    /// Where hundreds of packages each have a file of one name, only the test's own package counts.
    pub fn namesakes(&self, name: &FileName) -> &[usize] {
        let nearby = homes(name).map(|home| self.homes.few_sources(home));
        let mut choices = [self.subjects.few_sources(name.subject)].into_iter().chain(nearby);
        choices.find(|found| !found.is_empty()).unwrap_or_default()
    }
}
