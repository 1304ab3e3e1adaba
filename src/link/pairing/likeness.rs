//! Measures what a test file and a source have in common.

use super::project::Project;
use super::signs::Signs;
use crate::code::{Bag, Counts};
use crate::link::when;
use crate::mine::ListedFile;

pub(super) fn times(counts: &Counts, term: u32) -> f32 {
    counts.get(&term).map_or(0.0, |&count| count as f32)
}

/// The signs that need only the two files' names, and a few lookups.
pub(super) fn by_name(project: &Project, test: &ListedFile, source: &ListedFile, signs: &mut Signs) {
    let (ours, theirs) = (&test.name, &source.name);
    let rarity = |word: u32| ((3 + project.file_words.sources(word).len()) as f32).ln().recip();
    let shared: f32 = ours.words.shared(&theirs.words).map(rarity).sum();
    let share = |all: &Bag| shared / all.iter().map(rarity).sum::<f32>().max(f32::EPSILON);
    signs.is_namesake = ours.subject == theirs.subject;
    signs.similar_name =
        if signs.is_namesake { 1.0 } else { share(&ours.words).powf(0.7) * share(&theirs.words).powf(0.6) };

    let our_path = || ours.words.iter().chain(ours.parent_words.iter());
    let in_their_path = |word: &u32| theirs.words.has(*word) || theirs.folder_words.has(*word);
    signs.path_words = our_path().filter(in_their_path).count() as f32 / our_path().count().max(1) as f32;
    // A folder that both lie in is the package, and picks out no file.
    let is_package =
        theirs.folder_words.meets(&theirs.words) || theirs.folder_words.meets(&ours.parent_words);
    signs.in_its_folder = when(ours.parent_words.covers(&theirs.words) && !is_package, 1.0);
    signs.nearness = ours.nearness(theirs);

    let at_home = |word: u32| {
        let count = times(&source.summary.words, word);
        count / (count + 5.0) * project.rare_in_sources(word)
    };
    signs.name_in_text = ours.words.iter().map(at_home).sum::<f32>().ln_1p();
    let importers = project.imports.tests(theirs.subject) as f32;
    signs.imported = when(test.summary.imports.has(theirs.subject), importers.sqrt().recip());
}

pub(super) fn by_content(project: &Project, test: &ListedFile, source: usize, signs: &mut Signs) {
    let (file, bulk) = (&project.files[source], project.bulk[source]);
    let (ours, theirs) = (&test.summary, &file.summary);
    let defines = |name: u32| {
        when(theirs.defined.contains(&name), 1.0 / project.definitions.sources(name).len() as f32)
    };
    let headings =
        ours.headings.iter().map(defines).sum::<f32>() / (ours.headings.len().clamp(1, 8) as f32).sqrt();
    signs.headings = headings.min(1.0);
    let used =
        theirs.defined.iter().filter(|name| ours.names.contains_key(name) && !ours.defined.contains(name));
    signs.exercised = used.copied().map(defines).sum::<f32>() / (theirs.defined.len() + 2) as f32;
    signs.named_in_cases = (times(&ours.names, file.name.subject) / ours.cases.max(1) as f32).min(1.0);

    let mentions = |&at: &usize| times(&project.files[at].summary.names, test.name.subject);
    let everywhere: f32 = project.names.few_sources(test.name.subject).iter().map(mentions).sum();
    signs.holds_subject = when(everywhere > 0.0, (mentions(&source) / everywhere).sqrt());

    let in_both = |(word, count): (&u32, &u32)| Some((*word, *count as f32, *theirs.words.get(word)? as f32));
    let in_titles = |(word, ours, theirs): (u32, f32, f32)| {
        ours.sqrt() * theirs / (theirs + 3.0) * project.rare_in_both(&project.title_words, word)
    };
    signs.titles = ours.title_words.iter().filter_map(in_both).map(in_titles).sum::<f32>() / bulk.sqrt();
    let in_text = |(word, ours, theirs): (u32, f32, f32)| {
        (1.0 + ours.ln()) * (1.0 + theirs.ln()) * project.rare_in_both(&project.words, word)
    };
    signs.vocabulary = ours.words.iter().filter_map(in_both).map(in_text).sum::<f32>() / bulk;
}
