//! What an edit did to production code, and whether that bears on a given test.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::edit::{Edit, File, Version};
use super::surroundings::Surroundings;
use super::tally::{Tally, terms};
use crate::code::Role;
use crate::code::syntax::{Word, name_parts};

/// A test that reaches more files than this is taken to reach them all.
const MAX_REACH: usize = 25;

/// Code reaches code in ways that names do not show, so a change of more words than this may affect any test.
const MAX_UNRELATED: usize = 60;

pub struct Source<'e> {
    pub file: &'e File,
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
}

#[derive(Default)]
pub struct Production<'e> {
    /// The files whose code changed; comments and layout do not count.
    pub sources: Vec<Source<'e>>,
    /// Over all of them, so that moved code is in neither. Templates and other data count too.
    pub added: Tally<'e>,
    pub removed: Tally<'e>,
    /// Removed words that no changed file has any longer, and definitions that none has.
    pub vanished: FxHashSet<&'e str>,
}

impl<'e> Production<'e> {
    pub fn of(edit: &'e Edit) -> Self {
        edit.parse(|file| file.versions().all(Version::is_production));
        let mut production = Self::default();
        let (mut before, mut after, mut definitions) =
            (Tally::default(), Tally::default(), [Tally::default(), Tally::default()]);
        for file in edit
            .files
            .iter()
            .filter(|file| file.versions().all(|version| version.is_production() || is_resource(version)))
        {
            let [old, new] =
                [&file.before, &file.after].map(|side| side.as_ref().map(words).unwrap_or_default());
            before.add(&old);
            after.add(&new);
            if file.versions().any(Version::is_production) && changes_code(file) {
                production.sources.push(Source { file, added: new.minus(&old), removed: old.minus(&new) });
                for (names, side) in definitions.iter_mut().zip([&file.before, &file.after]) {
                    let defined = side.iter().flat_map(|version| {
                        version
                            .parsed()
                            .into_iter()
                            .flat_map(|file| &file.definitions)
                            .filter(|definition| !is_test_line(version, definition.line))
                    });
                    names.extend(defined.map(|definition| definition.name.as_str()));
                }
            }
        }
        (production.added, production.removed) = (after.minus(&before), before.minus(&after));
        production.vanished.extend(production.removed.distinct().filter(|word| !after.has(word)));
        production.vanished.extend(definitions[0].minus(&definitions[1]).distinct());
        production
    }

    pub fn touches(&self, text: &str) -> bool {
        self.added.has(text) || self.removed.has(text)
    }

    /// The changed sources that a test file is named after, or names.
    pub fn subjects_of(&self, test: &Version) -> impl Iterator<Item = &Source<'e>> {
        let mentions = mentions(test);
        let own = topic(&test.path);
        self.sources.iter().filter(move |source| {
            let path = &source.file.path;
            *path == test.path
                || topic(path) == own
                || handles(path).iter().any(|handle| mentions.contains(handle))
        })
    }

    /// False only when everything that the test reaches is known, and none of it changed.
    pub fn may_affect(&self, test: &Version, surroundings: &Surroundings) -> Result<bool> {
        if self.sources.is_empty() || self.subjects_of(test).next().is_some() {
            return Ok(!self.sources.is_empty());
        }
        if self.added.len() + self.removed.len() > MAX_UNRELATED {
            return Ok(true);
        }
        let changed =
            self.sources.iter().flat_map(|source| source.file.versions()).filter_map(Version::parsed);
        let defined: Vec<String> =
            changed.flat_map(|file| &file.definitions).map(|definition| folded(&definition.name)).collect();
        let mut unreached: Vec<_> =
            surroundings.files(Role::Source)?.map(|file| (handles(&file.path), file)).collect();
        let (mut pending, mut reached) = (vec![mentions(test)], 0);
        while let Some(names) = pending.pop() {
            if defined.iter().any(|name| names.contains(name)) {
                return Ok(true);
            }
            for (_, file) in
                unreached.extract_if(.., |(handles, _)| handles.iter().any(|handle| names.contains(handle)))
            {
                reached += 1;
                let Some(version) = surroundings.version(file)?.filter(|_| reached <= MAX_REACH) else {
                    return Ok(true);
                };
                if self.subjects_of(&version).next().is_some() {
                    return Ok(true);
                }
                pending.push(mentions(&version));
            }
        }
        Ok(reached == 0)
    }
}

/// Data that the product may read, as opposed to prose about it.
fn is_resource(version: &Version) -> bool {
    let name = version.name().to_lowercase();
    let is_prose = [".md", ".rst", ".txt", ".adoc", ".lock", ".sum", "-lock.json"]
        .iter()
        .any(|ending| name.ends_with(ending))
        || !name.contains('.');
    !version.is_code && !version.role.is_test_side() && !is_prose && !version.path.starts_with('.')
}

fn is_test_line(version: &Version, line: usize) -> bool {
    version.cases().iter().chain(version.helpers()).any(|case| case.lines.contains(&line))
}

/// A file's code without its inline tests; None if there is no grammar for it.
fn code(version: &Version) -> Option<Vec<&Word>> {
    let parsed = version.parsed()?;
    let mut is_test = vec![false; parsed.words.len()];
    for case in version.cases().iter().chain(version.helpers()) {
        is_test[case.extent.clone()].fill(true);
    }
    Some(parsed.words.iter().zip(is_test).filter(|(_, is_test)| !is_test).map(|(word, _)| word).collect())
}

fn words(version: &Version) -> Tally<'_> {
    version
        .is_code
        .then(|| code(version))
        .flatten()
        .map_or_else(|| terms(&version.text).collect(), Tally::with_terms)
}

pub fn changes_code(file: &File) -> bool {
    let [before, after] = [&file.before, &file.after].map(|side| side.as_ref().and_then(code));
    before.is_none() || before != after
}

/// Spellings differ between a file and what it defines: `rate_limit.rb` holds `RateLimit`.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What a file is about: its name without the words that mark a test.
pub fn topic(path: &str) -> String {
    let mut parts = path.rsplit('/');
    let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let mut words = name_parts(stem);
    words.retain(|word| {
        !["test", "tests", "spec", "specs", "index", "mod", "init", "lib", "main"].contains(&word.as_str())
    });
    if words.is_empty() {
        folded(parts.find(|folder| *folder != "src").unwrap_or(stem))
    } else {
        words.concat()
    }
}

/// The names by which other files refer to a file. In Go that is its folder.
fn handles(path: &str) -> Vec<String> {
    let folder = path.rsplit('/').nth(1).filter(|_| path.ends_with(".go"));
    let unnamed_package = path.ends_with(".go").then(|| "package".to_owned()).filter(|_| folder.is_none());
    [topic(path)].into_iter().chain(folder.map(folded)).chain(unnamed_package).collect()
}

fn mentions(version: &Version) -> FxHashSet<String> {
    let words: FxHashSet<&str> =
        version.text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').collect();
    let own = [topic(&version.path)].into_iter().chain(handles(&version.path));
    words.into_iter().map(folded).chain(own).collect()
}
