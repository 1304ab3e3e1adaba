//! Finds a runner's program, and sets the variables that make it test this checkout.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::command::CommandLine;
use super::managed;
use super::preset::{Imports, Preset};
use crate::history::git_shell;

/// The checkout whose tests run, the working tree with the installed tools, and the files under test.
pub struct TestSite<'a> {
    pub root: &'a Path,
    pub work_tree: Option<&'a Path>,
    pub sources: &'a [String],
}

pub struct Launch<'a> {
    pub site: &'a TestSite<'a>,
    pub preset: Option<&'static Preset>,
    /// Relative to the root.
    pub folder: &'a Path,
    /// The command is the user's, not the preset's.
    pub is_own: bool,
}

impl Launch<'_> {
    /// The process for `line`, without its arguments.
    pub fn prepare(&self, line: &CommandLine) -> Result<Command> {
        let folder = self.site.root.join(self.folder);
        let inherited = |name: &str| {
            let own = line.variables.iter().rfind(|(own, _)| own == name);
            own.map(|(_, value)| OsString::from(value)).or_else(|| env::var_os(name))
        };
        let path = self.search_path(inherited("PATH"))?;
        let mut command = Command::new(self.program(&line.words[0], &path)?);
        command.current_dir(&folder).env("PWD", &folder).env("NO_COLOR", "1").env_remove("FORCE_COLOR");
        if let Some(preset) = self.preset {
            command.envs(&preset.env);
            let scratch_env =
                preset.scratch_env.iter().filter(|_| self.site.work_tree != Some(self.site.root));
            for (name, value) in scratch_env {
                command.env(name, value.replace("{root}", &self.site.root.to_string_lossy()));
            }
        }
        command.envs(line.variables.iter().cloned()).env("PATH", path);
        if let Some(imports) = self.preset.and_then(|preset| preset.imports.as_ref()) {
            let rest = inherited(&imports.variable);
            let roots = import_roots(self.site, &folder, imports);
            let paths = roots.into_iter().chain(rest.iter().flat_map(env::split_paths));
            command.env(&imports.variable, env::join_paths(paths)?);
        }
        Ok(command)
    }

    /// A preset prefers the project's own tools; a user's command means what it means in their shell.
    fn search_path(&self, inherited: Option<OsString>) -> Result<OsString> {
        let system: Vec<PathBuf> = inherited.iter().flat_map(env::split_paths).collect();
        let mut project = Vec::new();
        if let (Some(work_tree), Some(preset)) = (self.site.work_tree, self.preset) {
            for folder in self.folder.ancestors() {
                let tools = preset.tool_folders.iter().map(|tools| work_tree.join(folder).join(tools));
                project.extend(tools.filter(|tools| tools.is_dir()));
            }
            if project.is_empty() && !self.is_own && work_tree != self.site.root && preset.runs("a.py") {
                project
                    .extend(self.folder.ancestors().find_map(|it| managed::tool_folder(&work_tree.join(it))));
            }
        }
        let order = if self.is_own { [system, project] } else { [project, system] };
        Ok(env::join_paths(order.concat())?)
    }

    fn program(&self, word: &str, path: &OsString) -> Result<PathBuf> {
        let preset = self.preset.filter(|it| !self.is_own && it.command.split(' ').next() == Some(word));
        let spellings = preset.iter().flat_map(|preset| &preset.programs).map(String::as_str);
        // A relative program may be untracked, and so be in the working tree alone.
        let roots = [self.site.root].into_iter().chain(self.site.work_tree);
        let folders: Vec<PathBuf> =
            roots.flat_map(|root| self.folder.ancestors().map(|folder| root.join(folder))).collect();
        let find =
            |name: &str| folders.iter().find_map(|folder| which::which_in(name, Some(path), folder).ok());
        let shell = || (word == "sh").then(|| which::which(git_shell()).ok()).flatten();
        spellings
            .chain([word])
            .find_map(find)
            .or_else(shell)
            .with_context(|| format!("`{word}` was not found"))
    }
}

/// The folders from which the sources under test are imported.
fn import_roots(site: &TestSite, folder: &Path, imports: &Imports) -> Vec<PathBuf> {
    let is_package = |folder: &Path| folder.join(&imports.package_file).exists();
    let mut roots = Vec::new();
    for source in site.sources {
        let source = site.root.join(source);
        let above: Vec<&Path> = source.ancestors().skip(1).take_while(|it| *it != site.root).collect();
        let conventional = above.iter().find(|it| it.ends_with("src") && !is_package(it));
        let top_package = above.iter().rfind(|it| is_package(it));
        roots.extend(conventional.copied().or(top_package.and_then(|it| it.parent())).map(Path::to_owned));
    }
    roots.extend([folder.join("src")].into_iter().filter(|src| src.is_dir() && !is_package(src)));
    roots.push(folder.to_owned());
    let mut seen = rustc_hash::FxHashSet::default();
    roots.retain(|root| seen.insert(root.clone()));
    roots
}
