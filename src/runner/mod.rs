//! Runs a project's tests and reads the result test by test. Only `verify` and `hook` do this.

mod command;
mod detect;
mod environment;
mod invocation;
mod managed;
mod messages;
mod placeholder;
mod preset;
mod process;
mod report;
mod result;
mod script;
mod secrets;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

pub use invocation::Invocation;
pub use messages::{Missing, RunnerMessages};
pub use placeholder::UnsafeName;
pub use preset::{Preset, is_manifest, presets_for};
pub use process::check_interrupt;
pub use report::failures_before_time_out;
pub use result::{Case, Run, Status};
pub use secrets::Secrets;

use detect::Detector;
use environment::TestSite;
use preset::{PRESETS, Weight};

/// The time limit of one test run. The default is shorter than agents wait for a hook, so that
/// it is we who end the tests, and none is left running.
pub fn timeout(seconds: Option<NonZeroU32>) -> Duration {
    Duration::from_secs(seconds.map_or(540, NonZeroU32::get).into())
}

/// Where and how tests are run.
pub struct Runner<'a> {
    /// The checkout whose tests run.
    pub root: &'a Path,
    /// The user's working tree, which holds installed tools. Not `root` in a scratch checkout.
    pub work_tree: Option<&'a Path>,
    /// The user's own command, in place of the presets.
    pub command: Option<&'a str>,
    /// Production files under test, which must be imported from `root`.
    pub sources: &'a [String],
    pub timeout: Duration,
}

impl Runner<'_> {
    /// The commands that run the test `files`: one for each runner and project folder.
    /// Files that no runner is known for are left out.
    pub fn plan(&self, files: &[String]) -> Vec<Invocation> {
        self.plan_with(files, |preset| &preset.command)
    }

    /// The commands that run everything, given all of the project's test files.
    pub fn plan_suite(&self, files: &[String]) -> Vec<Invocation> {
        let mut plan = self.plan_with(files, |preset| &preset.suite);
        // A runner that searches folders covers the projects inside its own, or leaves them out on purpose.
        let searches =
            |it: &&Invocation| it.preset.is_some_and(|it| !it.compiled) && !it.template.contains("{files}");
        let outer: Vec<_> =
            plan.iter().filter(searches).map(|it| (it.template.clone(), it.folder.clone())).collect();
        plan.retain(|it| {
            !outer.iter().any(|(template, folder)| {
                *template == it.template && *folder != it.folder && it.folder.starts_with(folder)
            })
        });
        plan
    }

    /// Fails only if a command cannot be started, or on Ctrl-C.
    pub fn run(&self, plan: &[Invocation]) -> Result<Run> {
        let site = TestSite { root: self.root, work_tree: self.work_tree, sources: self.sources };
        let mut whole = Run::default();
        for invocation in plan {
            let run = invocation.run(&site, self.timeout)?;
            whole.timed_out |= run.timed_out;
            // The end of the output is what gets shown, so a failure keeps that place.
            let at = if run.failing().next().is_some() { whole.output.len() } else { 0 };
            whole.output.insert_str(at, &run.output);
            whole.cases.extend(run.cases);
        }
        Ok(whole)
    }

    fn plan_with(&self, files: &[String], template: fn(&Preset) -> &String) -> Vec<Invocation> {
        if let Some(command) = self.command {
            return self.plan_own(command, files).into_iter().collect();
        }
        let mut detector = Detector::new(self.root);
        let mut plan: Vec<Invocation> = Vec::new();
        for file in files {
            let Some(found) = detector.runner_of(file) else { continue };
            let command = detector.command(&found, template(found.preset), self.work_tree == Some(self.root));
            let (preset, folder) = (found.preset, found.folder);
            let is_alone = preset.one_file_a_run && command.contains("{files}");
            let is_same = |it: &&mut Invocation| !is_alone && it.folder == folder && it.template == command;
            match plan.iter_mut().find(is_same) {
                Some(invocation) => invocation.files.push(file.clone()),
                None => plan.push(Invocation {
                    preset: Some(preset),
                    template: command,
                    is_own: false,
                    folder,
                    files: vec![file.clone()],
                }),
            }
        }
        plan
    }

    /// A user's command runs in the root, on the files of its language if that can be told.
    fn plan_own(&self, command: &str, files: &[String]) -> Option<Invocation> {
        let named = PRESETS.iter().find(|preset| preset.recognise.regex().is_match(command));
        let runs = |file: &&String| named.is_none_or(|preset| preset.runs(file));
        let own: Vec<String> = files.iter().filter(runs).cloned().collect();
        if own.is_empty() && command.contains("{files}") {
            return None;
        }
        let detected = || {
            let mut detector = Detector::new(self.root);
            let marked = own.iter().find_map(|file| detector.runner_of(file)).map(|found| found.preset);
            marked.or_else(|| {
                presets_for(own.first()?)
                    .find(|it| it.markers.iter().all(|it| it.weight != Weight::Convention))
            })
        };
        let preset = named.or_else(detected);
        Some(Invocation {
            preset,
            template: command.into(),
            is_own: true,
            folder: PathBuf::new(),
            files: own,
        })
    }
}
