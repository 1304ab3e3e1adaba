//! One repository with the commits and settings to read it by, and its audit.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustc_hash::FxHashSet;

use super::settings;
use crate::audit::{self, Audit, FindProof, SCHEMA, Summary, Terms, Window, instant};
use crate::config::{FILE_NAME, Globs, Policy, Settings};
use crate::history::{Commit, Id, Repo, Revisions};
use crate::mine::{self, Focus, Mined, Request, Step};
use crate::replay::Proofs;

const QUIET_FOR: Duration = Duration::from_millis(500);

/// How to read and judge.
#[derive(Clone, Copy)]
pub struct Method {
    /// In place of the one in the settings.
    pub policy: Option<Policy>,
    /// Whether to look inside squashes through their pull-request refs.
    pub pull_refs: bool,
    pub paths_only: bool,
    pub cache: bool,
}

impl Default for Method {
    fn default() -> Self {
        Self { policy: None, pull_refs: true, paths_only: false, cache: true }
    }
}

pub struct Target {
    pub repo: Repo,
    /// As the user typed it.
    pub revision: String,
    pub revisions: Revisions,
    pub settings: Settings,
    pub method: Method,
    /// When the tip was committed.
    pub tip_time: i64,
    /// The commits that `check` or `verify` was asked about.
    pub request: Option<Request>,
    /// Unless it is empty, only the changes to these files are judged.
    pub paths: Globs,
    /// Whether stored replays settle verdicts.
    pub heeds_replays: bool,
    /// The corrections that were named as matching nothing, since a command may audit several windows.
    warned: RefCell<FxHashSet<String>>,
}

impl Target {
    pub fn new(repo: Repo, revision: Option<&str>, method: Method) -> Result<Self> {
        Self::with_settings(repo, revision, method, |repo, revisions| {
            settings::current(repo, Some(revisions.tip))
        })
    }

    pub fn with_settings(
        repo: Repo,
        revision: Option<&str>,
        method: Method,
        read: impl Fn(&Repo, Revisions) -> Result<Settings>,
    ) -> Result<Self> {
        let revisions = repo.revisions(revision)?;
        let (settings, tip_time) = (read(&repo, revisions)?, repo.commit(revisions.tip)?.committed);
        Ok(Self {
            repo,
            revision: revision.unwrap_or("HEAD").into(),
            revisions,
            settings,
            method,
            tip_time,
            request: None,
            paths: Globs::default(),
            heeds_replays: true,
            warned: RefCell::default(),
        })
    }

    /// The settings, and all that says which files count, come from the base, so that a branch cannot loosen them.
    pub fn held_to_base(repo: Repo, revision: Option<&str>, method: Method) -> Result<Self> {
        let of_base = |repo: &Repo, revisions| settings::committed(repo, repo.base_of(revisions)?);
        let mut target = Self::with_settings(repo, revision, method, of_base)?;
        target.request =
            Some(Request::read(&mut target.repo, &target.settings, target.revisions, method.paths_only)?);
        Ok(target)
    }

    pub fn is_range(&self) -> bool {
        self.revisions.base.is_some()
    }

    pub fn policy(&self) -> Policy {
        self.method.policy.unwrap_or(self.settings.policy)
    }

    pub fn audit(&self, window: Window) -> Result<Audit> {
        let mut mined = self.mine(&Focus::Landed(window.span()))?;
        let audit = self.judge(&mut mined, window);
        // The process is about to end, and freeing millions of small facts takes a tenth of the run.
        std::mem::forget(mined);
        for commit in
            audit.unmatched_corrections.iter().filter(|it| self.warned.borrow_mut().insert(it.to_string()))
        {
            eprintln!("testfirst: the correction for {commit} in {FILE_NAME} matches no feature");
        }
        Ok(audit)
    }

    /// The work around these commits.
    pub fn audit_around(&self, commits: Vec<Id>) -> Result<Audit> {
        let mut mined = self.mine(&Focus::Commits(commits))?;
        Ok(self.judge(&mut mined, Window::all(self.settings.timezone.0)))
    }

    /// The work around a commit: in this history if it is there, and else in its own.
    pub fn audit_holding(&self, commit: Id) -> Result<Audit> {
        let audit = self.audit_around(vec![commit])?;
        if audit.findings.commits.iter().any(|row| row.is_or_landed_with(commit)) {
            return Ok(audit);
        }
        Self::new(self.repo.clone(), Some(&commit.to_string()), self.method)?.audit_around(vec![commit])
    }

    /// A request's net diff, as one piece of work.
    pub fn audit_squashed(&self, squash: &Commit) -> Result<Audit> {
        let mut mined = self.mining(|options| mine::squashed(&self.repo, &self.settings, squash, options))?;
        Ok(self.judge(&mut mined, Window::all(self.settings.timezone.0)))
    }

    /// With each squash replaced by its pull request's own commits.
    pub fn steps(&self, focus: &Focus) -> Result<Vec<Step>> {
        let mut mined = self.mine(focus)?;
        mined.open();
        Ok(mined.steps)
    }

    pub fn mine(&self, focus: &Focus) -> Result<Mined> {
        self.mining(|options| mine::steps(&self.repo, &self.settings, self.revisions, focus, options))
    }

    fn mining(&self, mine: impl Fn(&mine::Options) -> Result<Mined>) -> Result<Mined> {
        let (began, bar) = (Instant::now(), OnceLock::new());
        let progress = |done: usize, total: usize| {
            if done.is_multiple_of(64) && began.elapsed() > QUIET_FOR {
                bar.get_or_init(|| progress_bar("Reading commits", total)).set_position(done as u64);
            }
        };
        mine(&mine::Options {
            pull_refs: self.method.pull_refs,
            paths_only: self.method.paths_only,
            cache: self.method.cache,
            is_request: self.request.is_some(),
            progress: &progress,
        })
    }

    pub fn judge(&self, mined: &mut Mined, window: Window) -> Audit {
        let (settings, span, policy) = (&self.settings, window.span(), self.policy());
        let proofs = self.heeds_replays.then(|| Proofs::stored(&self.repo, settings)).flatten();
        let find = |commit: &Commit| proofs.as_ref()?.of(commit);
        let findings = audit::judge(
            mined,
            Terms { settings, span, paths: &self.paths, policy, now: self.tip_time },
            proofs.is_some().then_some(&find as FindProof),
        );
        let summary = Summary::of(&findings.features);
        Audit {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            repository: self.repo.name(),
            revision: self.revision.clone(),
            tip: self.revisions.tip,
            newest: instant(self.tip_time),
            window,
            policy,
            target: self.settings.target.map(|target| target.0),
            paths_only: self.method.paths_only,
            filter: None,
            summary,
            reveal_squashes: (summary.squashed > 0 && self.method.pull_refs)
                .then(|| self.repo.pull_ref_fetch_line())
                .flatten(),
            unmatched_corrections: findings.unmatched(&settings.correction, &self.repo, self.revisions, span),
            findings,
        }
    }
}

/// On standard error, and only if that is a terminal.
fn progress_bar(doing: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")
        .expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}
