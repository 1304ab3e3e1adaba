//! Follows imports and calls from a test, by name, to the definitions that it can run.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Project, folders};
use crate::code::{Bag, FileName, Outline, Role, words};
use crate::config::{Language, VOCABULARY};

/// Of many files with one name, only this many are tried.
const MAX_NAMESAKES: usize = 200;
/// Where classes need no import, a framework may wire in any of them, unless the project is as small as this.
const SMALL_PROJECT: usize = 40;
const SET_UP: [&str; 5] = ["setup", "setup_method", "setup_class", "before_each", "async_setup"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Reaches,
    /// Every call was followed, and none leads to the file.
    CannotReach,
    /// It may get there through another language, HTTP, a command line or reflection.
    Unresolved,
}

/// How much a search may read.
#[derive(Clone, Copy)]
pub struct Budget {
    pub files: usize,
    pub bytes: usize,
}

impl Budget {
    pub const fn files(files: usize) -> Self {
        Self { files, bytes: usize::MAX }
    }
}

/// What a test's calls lead to.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Reach {
    files: Bag,
    /// Each is a file and a name.
    definitions: Bag,
    /// The language family in which it has found all that there is to find, if it has.
    complete_in: Option<u32>,
}

fn file_key(name: &FileName) -> u32 {
    name.subject ^ name.folder.rotate_left(16)
}

impl Reach {
    /// Whether its imports and calls lead to the file at all.
    pub fn opens(&self, source: &FileName) -> bool {
        self.files.has(file_key(source))
    }

    /// Whether it leads to no production code at all, as a test that starts a program does.
    pub fn is_blind(&self) -> bool {
        self.files.is_empty()
    }

    /// `definitions` are the keys of names in `source`; one of them is enough.
    pub fn to(&self, source: &FileName, definitions: impl IntoIterator<Item = u32>) -> Answer {
        let file = file_key(source);
        match () {
            () if definitions.into_iter().any(|name| self.definitions.has(file.rotate_left(9) ^ name)) => {
                Answer::Reaches
            }
            () if self.complete_in == Some(source.family) && !self.opens(source) => Answer::CannotReach,
            () => Answer::Unresolved,
        }
    }
}

struct Opened<'p> {
    path: Arc<str>,
    outline: &'p Outline,
    /// Its functions that are called.
    reached: FxHashSet<u32>,
    /// Names that it was asked for, and does not define.
    asked: FxHashSet<u32>,
}

struct Search<'p> {
    project: &'p Project<'p>,
    /// What is left of it.
    budget: Budget,
    opened: Vec<Opened<'p>>,
    /// Every name that reached code uses. A method is taken to be that of any opened file.
    called: FxHashSet<u32>,
    /// The opened files that define each name that is not called yet.
    uncalled: FxHashMap<u32, Vec<usize>>,
    /// For each opened file, its definitions that are called and not read yet.
    due: BTreeMap<usize, Vec<u32>>,
    /// A value or a type is followed only once something names it, and not as soon as its file is opened.
    is_narrow: bool,
    /// A file, and names that it uses but whose files have not been looked for.
    pending: VecDeque<(usize, Vec<u32>)>,
    is_complete: bool,
}

impl Project<'_> {
    /// What a test case that uses `names` in the file `test` leads to, within a `budget`.
    pub fn reach(&self, test: &str, names: &Bag, budget: Budget) -> Reach {
        self.search(test, names, budget, false)
    }

    /// The same without what the files on the way merely declare, which in a large package is nearly all of it.
    pub fn calls(&self, test: &str, names: &Bag, budget: Budget) -> Reach {
        self.search(test, names, budget, true)
    }

    fn search(&self, test: &str, names: &Bag, budget: Budget, is_narrow: bool) -> Reach {
        let (Some(language), Some((test, _))) =
            (self.classifier.language(test), self.files.get_key_value(test))
        else {
            return Reach::default();
        };
        let mut search = Search {
            project: self,
            budget,
            opened: Vec::new(),
            called: SET_UP.iter().map(|name| words::name_key(name.as_bytes())).collect(),
            uncalled: FxHashMap::default(),
            due: BTreeMap::new(),
            is_narrow,
            pending: VecDeque::new(),
            is_complete: language.imports_files
                || language.tests_beside_source
                || self.files.len() <= SMALL_PROJECT,
        };
        search.open(test, names.iter().collect());
        for fixtures in folders(test).map(|folder| format!("{folder}conftest.py")) {
            self.files
                .get_key_value(&*fixtures)
                .into_iter()
                .for_each(|(path, _)| search.open(path, Vec::new()));
        }
        while let Some((at, names)) = search.pending.pop_front() {
            search.follow(language, at, names);
        }
        search.found(language)
    }

    /// The files that `from` most likely means by a module's name, which `words` may qualify.
    fn modules_named(&self, name: u32, from: &str, words: &Bag) -> Vec<&Arc<str>> {
        let family = |path: &str| self.classifier.language(path).map(Language::family);
        let fitting = self.modules.get(&name).into_iter().flatten().take(MAX_NAMESAKES).filter(|path| {
            family(path) == family(from) && matches!(self.likely_role(path), Role::Source | Role::Support)
        });
        let closeness = |path: &&Arc<str>| {
            let own = || path.rsplit('/').skip(1);
            let named = own().take_while(|folder| words.has(words::name_key(folder.as_bytes()))).count();
            let shared = own().filter(|folder| from.split('/').any(|theirs| theirs == *folder)).count();
            (named, shared, std::cmp::Reverse(own().count()))
        };
        let fitting: Vec<_> = fitting.collect();
        let best = fitting.iter().map(closeness).max();
        fitting.into_iter().filter(|path| Some(closeness(path)) == best).collect()
    }
}

impl<'p> Search<'p> {
    /// `wanted` are the names that led here. The file may only hand them on from another.
    fn open(&mut self, path: &Arc<str>, mut wanted: Vec<u32>) {
        if let Some(at) = self.opened.iter().position(|file| file.path == *path) {
            let outline = self.opened[at].outline;
            wanted.retain(|name| {
                !outline.definitions.contains_key(name) && self.opened[at].asked.insert(*name)
            });
            return self.pending.extend((!wanted.is_empty()).then_some((at, wanted)));
        }
        let size = (self.budget.files > 0).then(|| self.project.size(path)).flatten();
        let left = size.and_then(|size| self.budget.bytes.checked_sub(size));
        self.budget = left.map_or(Budget::files(0), |bytes| Budget { files: self.budget.files - 1, bytes });
        let Some(outline) = left.and_then(|_| self.project.outline(path)) else {
            return self.is_complete = false;
        };
        self.opened.push(Opened {
            path: path.clone(),
            outline,
            reached: FxHashSet::default(),
            asked: FxHashSet::default(),
        });
        let (at, declared) = (self.opened.len() - 1, outline.declared_names().filter(|_| self.is_narrow));
        for name in outline.definitions.keys().copied().chain(declared) {
            match self.called.contains(&name) {
                true => self.due.entry(at).or_default().push(name),
                false => self.uncalled.entry(name).or_default().push(at),
            }
        }
        match self.is_narrow {
            true => wanted.extend(outline.statement_uses(self.project.classifier.dialect(path)).iter()),
            false => wanted.extend(outline.loose_names.iter()),
        }
        self.pending.push_back((at, wanted));
    }

    fn follow(&mut self, language: &Language, at: usize, names: Vec<u32>) {
        for &name in names.iter().filter(|name| self.called.insert(**name)) {
            for at in self.uncalled.remove(&name).unwrap_or_default() {
                self.due.entry(at).or_default().push(name);
            }
        }
        for (at, mut newly) in std::mem::take(&mut self.due) {
            let file = &mut self.opened[at];
            newly.retain(|name| file.reached.insert(*name));
            newly.sort_unstable();
            let (dialect, mut uses) = (self.project.classifier.dialect(&file.path), Vec::new());
            newly.iter().for_each(|name| uses.extend(file.outline.uses(dialect, *name).iter()));
            for name in newly.iter().filter(|_| self.is_narrow) {
                uses.extend(file.outline.declaration_uses(dialect, *name).iter());
            }
            self.pending.extend((!uses.is_empty()).then_some((at, uses)));
        }
        let (project, from, outline) = (self.project, self.opened[at].path.clone(), self.opened[at].outline);
        if self.budget.files == 0 {
            return self.is_complete = false;
        }
        for import in &outline.imports {
            let wanted: Vec<u32> = names.iter().copied().filter(|name| import.names.has(*name)).collect();
            let is_renamed = self.is_narrow
                && !wanted.is_empty()
                && outline.declared_names().any(|it| wanted.contains(&it));
            let is_followed = !wanted.is_empty() || (import.is_whole && !language.tests_beside_source);
            for name in import.names.iter().filter(|_| is_followed) {
                // As in `import inn` and then `inn.quote()`, where `inn` only hands the name on.
                let hands_on_all =
                    import.is_whole || is_renamed || (self.is_narrow && wanted.contains(&name));
                for path in project.modules_named(name, &from, &import.names) {
                    self.open(path, if hands_on_all { names.clone() } else { wanted.clone() });
                }
            }
        }
        if language.tests_beside_source {
            let folder = folders(&from).next().unwrap_or_default();
            let beside = project.under(folder).filter(|path| !path[folder.len()..].contains('/'));
            beside
                .filter(|path| project.likely_role(path) == Role::Source)
                .for_each(|path| self.open(path, Vec::new()));
        } else if !language.imports_files {
            // A class needs no import here, and its file has its name.
            for &name in &names {
                project
                    .modules_named(name, &from, &Bag::default())
                    .into_iter()
                    .for_each(|it| self.open(it, Vec::new()));
            }
        }
    }

    fn found(self, language: &Language) -> Reach {
        let sources = self.opened.iter().filter(|file| self.project.likely_role(&file.path) == Role::Source);
        let (mut files, mut definitions) = (Vec::new(), Vec::new());
        for file in sources {
            let key =
                file_key(&FileName::new(&file.path, self.project.classifier.language(&file.path), false));
            let defined = file.reached.iter().filter(|name| file.outline.definitions.contains_key(name));
            definitions.extend(defined.map(|name| key.rotate_left(9) ^ name));
            files.push(key);
        }
        // A test that calls nothing of the project's must drive it some other way.
        let drives = |word: &String| self.called.contains(&words::name_key(word.as_bytes()));
        let is_complete =
            self.is_complete && !definitions.is_empty() && !VOCABULARY.driving_names.iter().any(drives);
        let family = FileName::new(
            &self.opened.first().map(|it| it.path.clone()).unwrap_or_default(),
            Some(language),
            true,
        )
        .family;
        Reach {
            files: Bag::whole(files),
            definitions: Bag::whole(definitions),
            complete_in: is_complete.then_some(family),
        }
    }
}
