//! Runs tests for a hook, and remembers each result for as long as the files stay the same.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use xxhash_rust::xxh3::Xxh3;

use super::outcome::{Outcome, SHOWN_LINES};
use super::workspace::Workspace;
use crate::code::Role;
use crate::history::Content;
use crate::runner::{self, Invocation, Missing, Run, Runner, RunnerMessages};

/// Things outside the repository change too, so a result is not trusted for long.
const SHELF_LIFE: Duration = Duration::from_secs(600);
/// The longest that a shell command waits for our look at the tests.
const GLANCE: Duration = Duration::from_secs(60);

impl Workspace<'_> {
    /// Runs the test `files`, which are about `sources`.
    pub(super) fn run_tests(&self, files: &[String], sources: &[String]) -> Result<Outcome> {
        self.run_within(self.timeout(), files, sources)
    }

    pub(super) fn glance_at_tests(&self, files: &[String], sources: &[String]) -> Result<Outcome> {
        if files.is_empty() {
            Ok(Outcome::default())
        } else {
            self.run_within(self.timeout().min(GLANCE), files, sources)
        }
    }

    fn run_within(&self, timeout: Duration, files: &[String], sources: &[String]) -> Result<Outcome> {
        let settings = &self.classifier.settings.run;
        let runner = Runner {
            timeout,
            ..self.runner(settings.command.as_deref().or(settings.suite.as_deref()), sources)
        };
        let copy = |path: &String| Ok((path.clone(), self.copies.keep(&self.text(path))?));
        let copies = files.iter().map(copy).collect::<Result<_>>()?;
        let vocabulary = RunnerMessages::for_files(files);
        // An install can fix this without changing any file that we see.
        let lacks_module =
            |message: &str| vocabulary.missing(message).iter().any(|it| matches!(it, Missing::Module(_)));
        let run = || {
            let plan = runner.plan(files);
            ensure!(
                !plan.is_empty(),
                "no runner is known for {}; set `command` under [run] in testfirst.toml",
                files[0]
            );
            runner.run(&plan)
        };
        let run =
            self.remembered(files, run, |run| !run.failing().any(|case| lacks_module(&case.message)))?;
        Ok(Outcome { files: copies, run })
    }

    pub fn run_suite(&self) -> Result<Outcome> {
        let tests = self.test_files()?;
        let run = || self.suite_runner().run(&self.suite_runner().plan_suite(&tests));
        let run = self.remembered(&[], run, |run| run.failing().next().is_none())?;
        Ok(Outcome { files: tests.into_iter().map(|path| (path, String::new())).collect(), run })
    }

    /// The commands that run every test.
    pub fn suite(&self) -> Result<Vec<Invocation>> {
        Ok(self.suite_runner().plan_suite(&self.test_files()?))
    }

    fn test_files(&self) -> Result<Vec<String>> {
        let holds_tests = |(path, role): &(String, Role)| {
            *role == Role::Test || (*role == Role::Source && self.has_inline_tests(path))
        };
        Ok(self.files()?.into_iter().filter(holds_tests).map(|(path, _)| path).collect())
    }

    fn suite_runner(&self) -> Runner<'_> {
        let run = &self.classifier.settings.run;
        self.runner(run.suite.as_deref().or(run.command.as_deref()), &[])
    }

    fn timeout(&self) -> Duration {
        runner::timeout(self.classifier.settings.run.timeout)
    }

    fn runner<'r>(&'r self, command: Option<&'r str>, sources: &'r [String]) -> Runner<'r> {
        Runner { root: &self.root, work_tree: Some(&self.root), command, sources, timeout: self.timeout() }
    }

    fn remembered(
        &self,
        files: &[String],
        run: impl FnOnce() -> Result<Run>,
        lasts: impl FnOnce(&Run) -> bool,
    ) -> Result<Run> {
        let folder = self.repo.git_dir().join("testfirst").join("runs");
        let file = folder.join(format!("{:032x}", self.state(files)?));
        let stored = is_fresh(&file).then(|| postcard::from_bytes(&fs::read(&file).ok()?).ok());
        if let Some(run) = stored.flatten() {
            return Ok(run);
        }
        let mut run = run()?;
        ensure!(
            !run.timed_out,
            "the tests did not finish in {} s, and were ended; see `timeout` under [run]",
            self.timeout().as_secs()
        );
        run.output = run.last_lines(SHOWN_LINES);
        if lasts(&run) {
            // Without a stored result the tests only run again.
            let _ = store(&folder, &file, &run);
        }
        Ok(run)
    }

    /// Differs whenever any file does, or what is to be run.
    fn state(&self, files: &[String]) -> Result<u128> {
        let mut hash = Xxh3::new();
        let what = (env!("CARGO_PKG_VERSION"), self.classifier.settings.fingerprint, self.head, files);
        hash.update(&serde_json::to_vec(&what)?);
        for change in self.changes()? {
            let contents = match &change.new {
                Some(Content::Stored(id)) => id.bytes(),
                Some(Content::Bytes(bytes)) => bytes,
                None => b"deleted",
            };
            [change.path.as_bytes(), &contents.len().to_le_bytes(), contents]
                .iter()
                .for_each(|part| hash.update(part));
        }
        Ok(hash.digest128())
    }
}

fn is_fresh(file: &Path) -> bool {
    let age = file.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age < SHELF_LIFE)
}

fn store(folder: &Path, file: &Path, run: &Run) -> Result<()> {
    crate::file::write(file, postcard::to_stdvec(run)?)?;
    for stale in fs::read_dir(folder)?.flatten().filter(|entry| !is_fresh(&entry.path())) {
        fs::remove_file(stale.path())?;
    }
    Ok(())
}
