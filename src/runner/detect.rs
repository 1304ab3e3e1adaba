//! Finds the runner for a test file, the folder to start it in, and how the project starts it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::preset::{LazyPattern, Preset, Weight, presets_for};
use super::script::{self, Script};
use crate::file;

/// The file that shows each package manager, and how it runs the test script.
const NODE_MANAGERS: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm test"),
    ("yarn.lock", "yarn test"),
    ("bun.lock", "bun run test"),
    ("bun.lockb", "bun run test"),
];
/// Tools that keep a project's packages where no folder of the project shows them.
const LAUNCHERS: [(&str, &str, &str); 5] = [
    ("py", "uv.lock", "uv run"),
    ("py", "poetry.lock", "poetry run"),
    ("py", "pdm.lock", "pdm run"),
    ("py", "Pipfile.lock", "pipenv run"),
    ("js", ".pnp.cjs", "yarn exec"),
];

pub struct Found {
    pub preset: &'static Preset,
    /// Relative to the root.
    pub folder: PathBuf,
    start: Start,
}

enum Start {
    AsPreset,
    /// With the words of the project's own script.
    Call(Vec<String>),
    /// The whole script, which cannot be given files.
    Script,
}

/// Remembers what each folder is marked as, since test files share their folders.
pub struct Detector<'a> {
    root: &'a Path,
    listings: FxHashMap<PathBuf, Vec<OsString>>,
    marked: FxHashMap<(PathBuf, &'static str), Option<Weight>>,
    scripts: FxHashMap<PathBuf, Option<Script>>,
}

impl<'a> Detector<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            listings: FxHashMap::default(),
            marked: FxHashMap::default(),
            scripts: FxHashMap::default(),
        }
    }

    /// The nearest folder that says anything decides.
    pub fn runner_of(&mut self, file: &str) -> Option<Found> {
        let folders: Vec<&Path> = Path::new(file).ancestors().skip(1).collect();
        let found = |preset, folder: &Path, start| Some(Found { preset, folder: folder.to_owned(), start });
        for &folder in &folders {
            let marked = self.best_in(folder, file);
            match (self.script(folder, file), marked) {
                (Some(Script::Calls(preset, call)), _) if preset.runs(file) => {
                    return found(preset, folder, Start::Call(call));
                }
                (Some(Script::Unknown), Some((Weight::Settings, preset))) => {
                    return found(preset, folder, Start::AsPreset);
                }
                (Some(Script::Unknown), _) if let Some(preset) = self.by_its_text(file) => {
                    return found(preset, folder, Start::AsPreset);
                }
                (Some(_), _) => return found(presets_for(file).next()?, folder, Start::Script),
                (None, Some((Weight::Convention, preset))) => {
                    let mut outer =
                        folders.iter().filter_map(|&outer| Some((self.best_in(outer, file)?, outer)));
                    let chosen = outer.find(|((weight, _), _)| *weight == Weight::Settings);
                    let (preset, folder) =
                        chosen.map_or((preset, folder), |((_, preset), outer)| (preset, outer));
                    return found(preset, folder, Start::AsPreset);
                }
                (None, Some((_, preset))) => {
                    let mut outer = folders.iter().rev().filter(|_| preset.outermost);
                    let home = outer.find(|outer| self.weight(outer, preset).is_some()).unwrap_or(&folder);
                    return found(preset, home, Start::AsPreset);
                }
                (None, None) => {}
            }
        }
        found(self.by_its_text(file)?, Path::new(""), Start::AsPreset)
    }

    /// A preset's `template` as this project would type it. A launcher works only in the working tree.
    pub fn command(&mut self, found: &Found, template: &str, is_work_tree: bool) -> String {
        let command = match &found.start {
            Start::AsPreset => template.to_owned(),
            Start::Call(call) => script::merged(found.preset, call, template),
            Start::Script => {
                let manager = NODE_MANAGERS.iter().find(|(lock, _)| self.is_above(&found.folder, lock));
                return format!("CI=true {}", manager.map_or("npm test", |(_, command)| command));
            }
        };
        let launcher = LAUNCHERS.iter().find(|(extension, lock, _)| {
            is_work_tree
                && found.preset.extensions.iter().any(|it| it == extension)
                && self.is_above(&found.folder, lock)
        });
        let has_own_tools = || {
            let mut folders = found.folder.ancestors().map(|folder| self.root.join(folder));
            folders.any(|folder| found.preset.tool_folders.iter().any(|tools| folder.join(tools).is_dir()))
        };
        let is_installed =
            |launcher: &str| launcher.split(' ').next().is_some_and(|it| which::which(it).is_ok());
        match launcher.filter(|(.., launcher)| !has_own_tools() && is_installed(launcher)) {
            Some((.., launcher)) => {
                let program =
                    command.split(' ').take_while(|word| word.contains('=')).map(|word| word.len() + 1).sum();
                format!("{}{launcher} {}", &command[..program], &command[program..])
            }
            None => command,
        }
    }

    fn by_its_text(&self, file: &str) -> Option<&'static Preset> {
        let path = self.root.join(file);
        presets_for(file).find(|preset| preset.test_contains.as_ref().is_some_and(|it| holds(&path, it)))
    }

    fn script(&mut self, folder: &Path, file: &str) -> Option<Script> {
        presets_for(file).next().filter(|preset| preset.runs("a.js"))?;
        self.scripts.entry(folder.to_owned()).or_insert_with(|| Script::read(&self.root.join(folder))).clone()
    }

    /// Of two that weigh the same, the first.
    fn best_in(&mut self, folder: &Path, file: &str) -> Option<(Weight, &'static Preset)> {
        let marked = presets_for(file).filter_map(|preset| Some((self.weight(folder, preset)?, preset)));
        marked.min_by_key(|(weight, _)| std::cmp::Reverse(*weight))
    }

    fn weight(&mut self, folder: &Path, preset: &'static Preset) -> Option<Weight> {
        let key = (folder.to_owned(), preset.name.as_str());
        if let Some(known) = self.marked.get(&key) {
            return *known;
        }
        let (inside, names) = (self.root.join(folder), self.listing(folder));
        let present = preset.markers.iter().filter(|marker| {
            let mut found = names.iter().filter(|name| marker.file.matches(name));
            found.any(|name| marker.contains.as_ref().is_none_or(|it| holds(&inside.join(name), it)))
        });
        let weight = present.map(|marker| marker.weight).max();
        *self.marked.entry(key).or_insert(weight)
    }

    fn is_above(&mut self, folder: &Path, name: &str) -> bool {
        folder.ancestors().any(|folder| self.listing(folder).iter().any(|it| it == name))
    }

    fn listing(&mut self, folder: &Path) -> &[OsString] {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            entries.map(|entry| entry.file_name()).collect()
        })
    }
}

fn holds(file: &Path, pattern: &LazyPattern) -> bool {
    file::read_text(file).is_ok_and(|text| pattern.regex().is_match(&text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<T>(files: &[(&str, &str)], read: impl FnOnce(&mut Detector, Found) -> T) -> Option<T> {
        let root = tempfile::tempdir().unwrap();
        files.iter().for_each(|(path, text)| file::write(root.path().join(path), text).unwrap());
        let mut detector = Detector::new(root.path());
        detector.runner_of(files[0].0).map(|found| read(&mut detector, found))
    }

    fn detect(files: &[(&str, &str)]) -> Option<(&'static str, PathBuf)> {
        find(files, |_, found| (found.preset.name.as_str(), found.folder))
    }

    #[test]
    fn settings_beat_a_convention_which_beats_a_mention() {
        let mention = ("package.json", r#"{"devDependencies": {"jest": "30"}}"#);
        assert_eq!(detect(&[("a.test.ts", ""), mention, ("vitest.config.ts", "")]).unwrap().0, "vitest");
        let django = [
            ("site/a/tests.py", ""),
            ("site/manage.py", "import django"),
            ("site/requirements.txt", "pytest"),
        ];
        assert_eq!(detect(&django), Some(("django", "site".into())));
        let configured = [&django[..], &[("pyproject.toml", "[tool.pytest.ini_options]")]].concat();
        assert_eq!(detect(&configured), Some(("pytest", "".into())));
    }

    #[test]
    fn an_unknown_script_is_run_by_the_projects_package_manager() {
        let manifest = r#"{"scripts": {"test": "ava"}, "eslintConfig": {"env": {"jest": true}}}"#;
        let files = [("web/a.test.js", ""), ("web/package.json", manifest), ("pnpm-lock.yaml", "")];
        let command = find(&files, |detector, found| detector.command(&found, &found.preset.suite, true));
        assert_eq!(command.unwrap(), "CI=true pnpm test");
    }

    #[test]
    fn the_nearest_marked_folder_wins() {
        let files = [
            ("web/a.test.ts", ""),
            ("web/package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
            ("package.json", r#"{"devDependencies": {"jest": "30"}}"#),
        ];
        assert_eq!(detect(&files), Some(("vitest", "web".into())));
    }

    #[test]
    fn a_maven_module_is_built_from_the_top() {
        let files = [("core/src/test/ATest.java", ""), ("core/pom.xml", ""), ("pom.xml", "")];
        assert_eq!(detect(&files), Some(("maven", "".into())));
    }

    #[test]
    fn without_markers_the_test_itself_tells() {
        assert_eq!(detect(&[("test_a.py", "def test_a(): ...")]).unwrap().0, "pytest");
        assert_eq!(detect(&[("test_a.py", "import unittest")]).unwrap().0, "unittest");
        assert_eq!(detect(&[("a.cut", "")]), None);
    }
}
