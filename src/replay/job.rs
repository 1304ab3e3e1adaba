//! Replays pieces of work one after another in one checkout, or takes their results from the store.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::checkout::Checkout;
use super::each::{TimeLeft, Undoer};
use super::outcome::{Judgement, Outcome, Replay, Undoing};
use super::patch::Patch;
use super::plan::Plan;
use super::reaching::Reaching;
use super::store::{Key, PatchName, Record, Store};
use super::trial::Trial;
use super::undo;
use super::work::Work;
use crate::code::Classifier;
use crate::config::Settings;
use crate::file;
use crate::history::{Commit, Id, Repo};
use crate::runner::{Invocation, Runner, UnsafeName};

/// How to replay.
pub struct ReplayOptions<'a> {
    pub settings: &'a Settings,
    /// The user's test command, in place of the presets.
    pub command: Option<&'a str>,
    pub timeout: Duration,
    /// Whether stored results are read. New ones are stored either way.
    pub reuse: bool,
    /// With one, each changed definition is also undone on its own.
    pub budget: Option<TimeLeft>,
}

pub struct Job<'a> {
    options: &'a ReplayOptions<'a>,
    repo: &'a Repo,
    classifier: Classifier<'a>,
    store: Store,
    checkout: Checkout,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a ReplayOptions<'a>, repo: &'a Repo) -> Result<Self> {
        Ok(Self {
            options,
            repo,
            classifier: Classifier::new(options.settings),
            store: Store::of(repo),
            checkout: Checkout::new()?,
        })
    }

    /// A replay for each of the work's commits, or none if it lacks code or tests.
    pub fn replay(&mut self, work: &Work, announce: &dyn Fn(&str)) -> Result<Vec<Replay>> {
        let key = self.key(work);
        let stored =
            work.commits.iter().map(|commit| self.stored(work, commit, key)).collect::<Option<Vec<_>>>();
        let records = match stored {
            Some(records) => records,
            None => self.run_and_store(work, key, announce)?,
        };
        records
            .into_iter()
            .filter(|record| !record.is_void)
            .map(|record| self.with_own_command(record.replay))
            .collect()
    }

    fn key(&self, work: &Work) -> Key {
        let Work { before, after, linked, candidates, changes_behaviour, is_request, .. } = work;
        let way = (self.options.command, self.options.settings.fingerprint, env!("CARGO_PKG_VERSION"));
        let all = (before, after, linked, candidates, changes_behaviour, is_request, way);
        Key(xxh3_64(&serde_json::to_vec(&all).expect("plain data")))
    }

    fn stored(&self, work: &Work, commit: &Commit, key: Key) -> Option<Record> {
        let under =
            if work.is_request { self.patch_name(commit).ok()?.to_string() } else { commit.id.to_string() };
        let record = self.store.get(under, key).filter(|_| self.options.reuse)?;
        let is_whole =
            record.is_void || record.replay.undoing.as_ref().is_some_and(|it| !it.ran_out_of_time());
        (is_whole || self.options.budget.is_none()).then_some(record)
    }

    fn patch_name(&self, commit: &Commit) -> Result<PatchName> {
        let patch = Patch::of(self.repo, &self.classifier, commit)?;
        Ok(PatchName {
            committed: commit.committed,
            paths: patch.hash_of_paths(),
            lines: patch.hash(self.repo)?,
        })
    }

    /// The store leaves out the user's own command, so it is spelled out again.
    fn with_own_command(&self, mut replay: Replay) -> Result<Replay> {
        if self.options.command.is_some() && replay.judgement.outcome != Outcome::Inconclusive {
            let (root, ReplayOptions { command, timeout, .. }) = (self.checkout.root(), self.options);
            let runner = Runner { root, work_tree: None, command: *command, sources: &[], timeout: *timeout };
            replay.command = display(&runner.plan(&replay.test_files), root)?;
        }
        Ok(replay)
    }

    fn run_and_store(&mut self, work: &Work, key: Key, announce: &dyn Fn(&str)) -> Result<Vec<Record>> {
        let mut best: Option<(Replay, bool)> = None;
        for plan in Plan::all(self.repo, &self.classifier, work)? {
            let replay = self.run(work, &plan, announce)?;
            let was_red = replay.judgement.outcome.was_red();
            if was_red || best.as_ref().is_none_or(|(_, is_void)| *is_void) {
                best = Some((replay, plan.is_speculative && !was_red));
            }
            if was_red {
                break;
            }
        }
        let Some((replay, is_void)) = best else { return Ok(Vec::new()) };
        let patch_of = |id: &Id| self.patch_name(&self.repo.commit(*id)?);
        let test_patches: Vec<_> = replay.test_commits.iter().map(patch_of).collect::<Result<_>>()?;
        let mut records = Vec::new();
        for commit in &work.commits {
            let mut record = Record::new(
                Replay { commit: commit.id, subject: commit.subject().into(), ..replay.clone() },
                key,
            );
            (record.is_request, record.is_void) = (work.is_request, is_void);
            record.patch = (work.commits.len() == 1).then(|| self.patch_name(commit).ok()).flatten();
            record.test_patches.clone_from(&test_patches);
            let mut kept = record.clone();
            if self.options.command.is_some() {
                kept.replay.command.clear();
            }
            // A read-only repository still gets its answer.
            let _ = self.store.put(&kept);
            records.push(record);
        }
        Ok(records)
    }

    fn run(&mut self, work: &Work, plan: &Plan, announce: &dyn Fn(&str)) -> Result<Replay> {
        let Self { options, repo, classifier, checkout, .. } = self;
        let replay = |judgement, command, undoing| Replay {
            commit: work.after,
            subject: String::new(),
            judgement,
            test_commits: plan.test_commits.iter().copied().collect(),
            changes_behaviour: work.changes_behaviour && plan.selection.brings_tests(),
            command,
            test_files: plan.test_files.clone(),
            undoing,
        };
        let unable = |cause: String| {
            Ok(replay(
                Judgement::inconclusive(cause),
                String::new(),
                options.budget.as_ref().map(|_| Undoing::default()),
            ))
        };
        let (before, after) = plan.trees(repo, work)?;
        checkout.switch_to(repo, &after)?;
        let (root, sources) = (checkout.root().to_owned(), plan.production.paths());
        let runner = Runner {
            root: &root,
            work_tree: repo.workdir(),
            command: options.command,
            sources: &sources,
            timeout: options.timeout,
        };
        let invocations = runner.plan(&plan.test_files);
        if invocations.is_empty() {
            return unable(format!("no runner is known for {}; give one with --command", plan.test_files[0]));
        }
        let command = match display(&invocations, &root) {
            Err(error) if error.is::<UnsafeName>() => return unable(error.to_string()),
            command => command?,
        };
        let leaves_files_out =
            invocations.iter().map(|it| it.files.len()).sum::<usize>() < plan.test_files.len();
        let undoable = sources.iter().filter(|path| options.budget.is_some() && !work.exempt.contains(*path));
        let texts: Vec<_> = undoable
            .filter_map(|path| Some((path.as_str(), file::read_text(root.join(path)).ok()?)))
            .collect();

        announce(&format!("running {command}"));
        let invocations = [(plan.test_files.clone(), invocations)].into_iter().collect();
        let mut trial =
            Trial { repo, classifier, checkout, plan, runner, invocations, before, after, on_new: None };
        let mut judgement = trial.judge(work.changes_behaviour)?;
        judgement.partial |= leaves_files_out;
        let Some(budget) =
            options.budget.as_ref().filter(|_| judgement.outcome.was_red() || !plan.is_speculative)
        else {
            return Ok(replay(judgement, command, None));
        };
        let reaching = Reaching::at(repo, classifier, work.after, &plan.test_files)?;
        let mut undoer =
            Undoer { trial: &mut trial, budget, other_tests: &|it| reaching.tests_of(it), announce };
        let undoing = undoer.run(undo::each(classifier, &plan.production, &texts))?;
        Ok(replay(judgement, command, Some(undoing)))
    }
}

fn display(invocations: &[Invocation], root: &Path) -> Result<String> {
    let commands: Result<Vec<_>> = invocations.iter().map(|it| it.display(root)).collect();
    Ok(commands?.join("; "))
}
