//! Finds the runner for a test file, and the folder to start it in.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::preset::{Pattern, Preset, presets_for};

/// Remembers what each folder is marked as, since test files share their folders.
pub struct Detector<'a> {
    root: &'a Path,
    listings: FxHashMap<PathBuf, Vec<OsString>>,
    marked: FxHashMap<(PathBuf, &'static str), bool>,
}

impl<'a> Detector<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, listings: FxHashMap::default(), marked: FxHashMap::default() }
    }

    /// The preset for `file` and its project folder, relative to the root.
    pub fn runner_of(&mut self, file: &str) -> Option<(&'static Preset, PathBuf)> {
        let folders: Vec<&Path> = Path::new(file).ancestors().skip(1).collect();
        for &folder in &folders {
            if let Some(preset) = presets_for(file).find(|preset| self.is_marked(folder, preset)) {
                let mut outer = folders.iter().rev().filter(|_| preset.outermost);
                let home = outer.find(|outer| self.is_marked(outer, preset)).unwrap_or(&folder);
                return Some((preset, home.to_path_buf()));
            }
        }
        let path = self.root.join(file);
        let fits = |preset: &&Preset| preset.test_contains.as_ref().is_some_and(|p| holds(&path, p));
        presets_for(file).find(fits).map(|preset| (preset, PathBuf::new()))
    }

    fn is_marked(&mut self, folder: &Path, preset: &'static Preset) -> bool {
        let folder = self.root.join(folder);
        let names = self.listings.entry(folder.clone()).or_insert_with(|| {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            entries.map(|entry| entry.file_name()).collect()
        });
        *self.marked.entry((folder.clone(), &preset.name)).or_insert_with(|| {
            preset.markers.iter().any(|marker| {
                let mut found = names.iter().filter(|name| marker.file.matches(name));
                found.any(|name| marker.contains.as_ref().is_none_or(|p| holds(&folder.join(name), p)))
            })
        })
    }
}

fn holds(file: &Path, pattern: &Pattern) -> bool {
    fs::read(file).is_ok_and(|bytes| pattern.regex().is_match(&String::from_utf8_lossy(&bytes)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(files: &[(&str, &str)]) -> Option<(&'static str, PathBuf)> {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let found = Detector::new(root.path()).runner_of(files[0].0);
        found.map(|(preset, folder)| (preset.name.as_str(), folder))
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
