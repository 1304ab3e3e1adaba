//! Finds the Python environment that Poetry or Pipenv keeps outside a project.
//!
//! They find it by the project's path, so in a scratch checkout they would make an empty one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

use super::process;

/// Each tool's lock file, and the command that prints the environment's folder.
const TOOLS: [(&str, &str, &[&str]); 2] =
    [("poetry.lock", "poetry", &["env", "info", "--path"]), ("Pipfile.lock", "pipenv", &["--venv"])];
const PATIENCE: Duration = Duration::from_secs(60);

/// The folder with the programs of the project in `folder`. Asking takes a second, so it is done once.
pub fn tool_folder(folder: &Path) -> Option<PathBuf> {
    static KNOWN: Mutex<BTreeMap<PathBuf, Option<PathBuf>>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().expect("no job panics").entry(folder.to_owned()).or_insert_with(|| ask(folder)).clone()
}

fn ask(folder: &Path) -> Option<PathBuf> {
    let (_, tool, args) = TOOLS.iter().find(|(lock, ..)| folder.join(lock).is_file())?;
    let mut command = Command::new(which::which(tool).ok()?);
    command.args(*args).current_dir(folder);
    let output = process::run(command, PATIENCE).ok()?.output;
    // Warnings may stand round the answer.
    let answers = output.lines().map(|line| Path::new(line.trim())).filter(|it| it.is_absolute());
    answers.map(|it| it.join(if cfg!(windows) { "Scripts" } else { "bin" })).find(|it| it.is_dir())
}
