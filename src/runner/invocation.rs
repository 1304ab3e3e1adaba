//! One test command: starting it, and making sense of how it ended.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::command::CommandLine;
use super::environment::{Launch, TestSite};
use super::{Case, Preset, Run, RunnerMessages, Secrets, Status, process};

pub struct Invocation {
    pub preset: Option<&'static Preset>,
    pub template: String,
    /// The template is the user's, not the preset's.
    pub is_own: bool,
    /// Where it runs, relative to the root.
    pub folder: PathBuf,
    /// Relative to the root.
    pub files: Vec<String>,
}

impl Invocation {
    /// The command as a user would type it in `root`.
    pub fn display(&self, root: &Path) -> Result<String> {
        let line = Secrets::of(&self.template).hide(&self.line(root)?.display());
        let is_root = self.folder.as_os_str().is_empty();
        Ok(if is_root { line } else { format!("cd {} && {line}", self.folder.display()) })
    }

    pub(super) fn run(&self, site: &TestSite, timeout: Duration) -> Result<Run> {
        let cannot_start = || {
            let template = Secrets::of(&self.template).hide(&self.template);
            format!("cannot start `{template}`; install it, or set `command` under [run] in testfirst.toml")
        };
        process::check_interrupt()?;
        let reports = tempfile::tempdir()?;
        // The file system's own clock, which can lag behind the system's.
        let started = reports.path().metadata()?.modified()?;
        let command = self.command(site, reports.path()).with_context(cannot_start)?;
        let finished = process::run(command, timeout).with_context(cannot_start);
        process::check_interrupt()?;
        let finished = finished?;
        let secrets = Secrets::of(&self.template);
        let mut output = without_colours(&finished.output).replace("\r\n", "\n");
        let Some(exit) = finished.status else {
            return Ok(Run { cases: Vec::new(), timed_out: true, output: secrets.hide(&output) });
        };

        let files = self.report_files(site.root, reports.path(), started);
        let mut cases = self.preset.map_or(Vec::new(), |preset| {
            preset.reporting(site.root, &self.folder).0.read(&files, &mut output)
        });
        let vocabulary = RunnerMessages::for_files(&self.files);
        for case in &mut cases {
            self.refine(case, &output, &vocabulary);
        }
        if output.trim().is_empty() {
            // A runner with one reporter prints nothing while it writes ours.
            output = cases
                .iter()
                .filter(|it| it.is_failing())
                .map(|it| format!("{}: {}\n", it.title(), it.headline()))
                .collect();
        }
        if cases.is_empty() {
            cases.extend(self.whole_case(exit, &output, &vocabulary).with_context(cannot_start)?);
        } else if !exit.success() && !cases.iter().any(Case::is_failing) {
            // A crash, or a module that did not build after another had passed.
            cases.push(Case::new("", "", Status::NotLoaded, &output));
        }
        cases.iter_mut().for_each(|case| case.message = secrets.hide(&case.message));
        Ok(Run { cases, timed_out: false, output: secrets.hide(&output) })
    }

    fn line(&self, root: &Path) -> Result<CommandLine> {
        let inside = |file: &String| {
            let path = Path::new(file);
            path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().into_owned()
        };
        let files: Vec<String> = self.files.iter().map(inside).collect();
        CommandLine::expand(&self.template, &root.join(&self.folder), &files)
    }

    fn names_its_runner(&self) -> bool {
        self.preset.is_some_and(|preset| preset.recognise.regex().is_match(&self.template))
    }

    fn command(&self, site: &TestSite, reports: &Path) -> Result<Command> {
        let line = self.line(site.root)?;
        let mut command =
            Launch { site, preset: self.preset, folder: &self.folder, is_own: self.is_own }.prepare(&line)?;
        let (head, tail) = line.words.split_at(line.options_at.max(1));
        command.args(&head[1..]);
        if let Some(preset) = self.preset {
            let fill = |arg: &String| arg.replace("{reports}", &reports.to_string_lossy());
            let args: Vec<String> = preset.reporting(site.root, &self.folder).1.iter().map(fill).collect();
            if self.names_its_runner() && !line.is_script {
                // Some runners refuse a flag that is given twice.
                let is_repeated = |arg: &String| args.len() == 1 && head.contains(arg);
                command.args(args.iter().filter(|arg| !is_repeated(arg)));
            } else if let Some(variable) = &preset.report_args_variable {
                let args = shlex::try_join(args.iter().map(String::as_str))?;
                command.env(variable, format!("{} {args}", env::var(variable).unwrap_or_default()));
            }
        }
        command.args(tail);
        Ok(command)
    }

    /// The text of every report written since the run started.
    fn report_files(&self, root: &Path, reports: &Path, started: SystemTime) -> Vec<String> {
        let mut folders = BTreeSet::from([reports.to_owned()]);
        for place in self.preset.iter().flat_map(|preset| &preset.report_folders) {
            let above = self.files.iter().flat_map(|file| Path::new(file).ancestors().skip(1));
            folders.extend(above.map(|folder| root.join(folder).join(place)));
        }
        let is_fresh = |entry: &fs::DirEntry| {
            entry.metadata().and_then(|it| it.modified()).is_ok_and(|written| written >= started)
        };
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten().filter(is_fresh);
        entries.flat_map(|entry| crate::file::read_text(entry.path())).collect()
    }

    /// Some reports list a file that did not load as if it were a failed test.
    fn refine(&self, case: &mut Case, output: &str, vocabulary: &RunnerMessages) {
        case.message = without_colours(&case.message).into_owned();
        let is_file = self.files.iter().any(|file| Path::new(&case.name).ends_with(file));
        let says_not_loaded = || {
            let headline = case.message.lines().next().unwrap_or_default();
            vocabulary.find(|said| &said.not_loaded, headline).is_some()
        };
        if is_file && case.status == Status::Passed {
            case.status = Status::Skipped;
        } else if case.status == Status::Failed && (is_file || says_not_loaded()) {
            case.status = Status::NotLoaded;
            case.scope = std::mem::take(&mut case.name);
            if is_file {
                case.message = output.to_owned();
            }
        }
        case.locate(&self.files);
        if let [only] = &self.files[..]
            && self.template.contains("{files}")
            && !case.name.is_empty()
        {
            case.file.get_or_insert_with(|| only.clone());
        }
    }

    /// Without a report, the whole run is one nameless case, or none if no test ran.
    fn whole_case(
        &self,
        exit: ExitStatus,
        output: &str,
        vocabulary: &RunnerMessages,
    ) -> Result<Option<Case>> {
        let shell_found_nothing = matches!(exit.code(), Some(126 | 127));
        let not_installed = vocabulary.find(|said| &said.not_installed, output).is_some();
        if shell_found_nothing || (not_installed && !exit.success()) {
            bail!("{}", output.trim().lines().last().unwrap_or("it was not found"));
        }
        let not_loaded = vocabulary.find(|said| &said.not_loaded, output).is_some();
        let report_was_asked = self.names_its_runner() && !self.line(Path::new(""))?.is_script;
        // `cargo test -q` names no test, and says "running 0 tests" of its empty targets.
        let some_ran = output.contains("test result: FAILED") || SOME_PASSED.is_match(output);
        let none_ran = vocabulary.find(|said| &said.no_tests, output).is_some();
        let status = match exit.success() {
            _ if none_ran && !some_ran && !not_loaded => return Ok(None),
            true if report_was_asked && !some_ran => return Ok(None),
            true => Status::Passed,
            false if not_loaded || (report_was_asked && !some_ran) => Status::NotLoaded,
            false => Status::Failed,
        };
        Ok(Some(Case::new("", "", status, output)))
    }
}

static SOME_PASSED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[1-9]\d* passed").expect("the pattern is valid"));

fn without_colours(text: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("the pattern is valid"));
    COLOUR.replace_all(text, "")
}
