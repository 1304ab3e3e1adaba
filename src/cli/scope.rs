//! The arguments that say what to audit, and the audit that they ask for.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustc_hash::FxHashSet;

use super::common;
use crate::audit::{self, Audit, FindProof, SCHEMA, Summary, Terms, Window, instant};
use crate::config::{FILE_NAME, Globs, Policy, Settings};
use crate::history::{Commit, Id, Repo, Revisions};
use crate::mine::{self, Focus, Mined, Request, Step};
use crate::replay::Proofs;

const QUIET_FOR: Duration = Duration::from_millis(500);

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// All history [default: the 30 days that end at the tip commit, or all of a range]
    #[arg(long, conflicts_with_all = ["month", "quarter", "since", "until"])]
    pub all: bool,
    /// One calendar month; `last` is the one before today's
    #[arg(long, value_name = "YYYY-MM|last", conflicts_with_all = ["quarter", "since", "until"])]
    pub month: Option<String>,
    /// One calendar quarter, such as 2026-Q1
    #[arg(long, value_name = "YYYY-QN|last", conflicts_with_all = ["since", "until"])]
    pub quarter: Option<String>,
    /// From the start of this day
    #[arg(long, value_name = "DATE")]
    pub since: Option<String>,
    /// To the end of this day
    #[arg(long, value_name = "DATE")]
    pub until: Option<String>,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Judging")]
pub struct MethodArgs {
    /// What complies [default: with-tests, or what testfirst.toml says]
    #[arg(long, value_name = "with-tests|same-commit|test-first")]
    pub policy: Option<Policy>,
    /// Do not open squashes through their pull-request refs
    #[arg(long)]
    pub no_pr_refs: bool,
    /// A rough estimate from file names alone
    #[arg(long)]
    pub paths_only: bool,
    /// Neither read nor write the cache under the git directory
    #[arg(long)]
    pub no_cache: bool,
}

/// A repository, and the commits and settings to read it with.
pub struct Target {
    pub repo: Repo,
    /// As the user typed it.
    pub revision: String,
    pub revisions: Revisions,
    pub settings: Settings,
    /// When the tip was committed.
    pub tip_time: i64,
    /// For a gate on a range or a commit.
    pub request: Option<Request>,
    /// Unless it is empty, only the changes to these files are judged.
    pub paths: Globs,
    /// Whether stored replays settle verdicts.
    pub heeds_replays: bool,
    /// The corrections that were named as matching nothing, since a command may audit several windows.
    warned: RefCell<FxHashSet<String>>,
}

impl WindowArgs {
    pub fn is_given(&self) -> bool {
        self.all || [&self.month, &self.quarter, &self.since, &self.until].iter().any(|it| it.is_some())
    }

    pub fn window(&self, target: &Target) -> Result<Window> {
        let zone = target.settings.timezone.0;
        match (&self.month, &self.quarter) {
            (Some(month), _) => Window::named(month, zone),
            (_, Some(quarter)) => Window::quarter(quarter, zone),
            _ if self.is_given() || target.revisions.base.is_some() => {
                Window::typed(self.since.as_deref(), self.until.as_deref(), zone)
            }
            _ => Ok(Window::ending_at(target.tip_time, zone)),
        }
    }
}

impl Target {
    pub fn new(repo: Repo, revision: Option<&str>) -> Result<Self> {
        Self::with_settings(repo, revision, |repo, revisions| common::settings(repo, Some(revisions.tip)))
    }

    pub fn with_settings(
        repo: Repo,
        revision: Option<&str>,
        read: impl Fn(&Repo, Revisions) -> Result<Settings>,
    ) -> Result<Self> {
        let revisions = repo.revisions(revision)?;
        let (settings, tip_time) = (read(&repo, revisions)?, repo.commit(revisions.tip)?.committed);
        Ok(Self {
            repo,
            revision: revision.unwrap_or("HEAD").into(),
            revisions,
            settings,
            tip_time,
            request: None,
            paths: Globs::default(),
            heeds_replays: true,
            warned: RefCell::default(),
        })
    }

    /// For a gate: the settings, and all that says which files count, come from the base.
    pub fn held_to_base(repo: Repo, revision: Option<&str>, paths_only: bool) -> Result<Self> {
        let of_base = |repo: &Repo, revisions| common::committed_settings(repo, repo.base_of(revisions)?);
        let mut target = Self::with_settings(repo, revision, of_base)?;
        target.request =
            Some(Request::read(&mut target.repo, &target.settings, target.revisions, paths_only)?);
        Ok(target)
    }

    pub fn policy(&self, method: &MethodArgs) -> Policy {
        method.policy.unwrap_or(self.settings.policy)
    }

    pub fn audit(&self, window: Window, method: &MethodArgs) -> Result<Audit> {
        let mut mined = self.mine(&Focus::Landed(window.span()), method)?;
        let audit = self.judge(&mut mined, window, method);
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
    pub fn audit_around(&self, commits: Vec<Id>, method: &MethodArgs) -> Result<Audit> {
        let mut mined = self.mine(&Focus::Commits(commits), method)?;
        Ok(self.judge(&mut mined, Window::all(self.settings.timezone.0), method))
    }

    /// The work around a commit: in this history if it is there, and else in its own.
    pub fn audit_holding(&self, commit: Id, method: &MethodArgs) -> Result<Audit> {
        let audit = self.audit_around(vec![commit], method)?;
        if audit.findings.commits.iter().any(|row| row.is_or_landed_with(commit)) {
            return Ok(audit);
        }
        Self::new(self.repo.clone(), Some(&commit.to_string()))?.audit_around(vec![commit], method)
    }

    /// A request's net diff, as one piece of work.
    pub fn audit_squashed(&self, squash: &Commit, method: &MethodArgs) -> Result<Audit> {
        let mut mined =
            self.mining(method, |options| mine::squashed(&self.repo, &self.settings, squash, options))?;
        Ok(self.judge(&mut mined, Window::all(self.settings.timezone.0), method))
    }

    /// With squashes opened.
    pub fn steps(&self, focus: &Focus, method: &MethodArgs) -> Result<Vec<Step>> {
        let mut mined = self.mine(focus, method)?;
        mined.open();
        Ok(mined.steps)
    }

    pub fn mine(&self, focus: &Focus, method: &MethodArgs) -> Result<Mined> {
        self.mining(method, |options| mine::steps(&self.repo, &self.settings, self.revisions, focus, options))
    }

    fn mining(&self, method: &MethodArgs, mine: impl Fn(&mine::Options) -> Result<Mined>) -> Result<Mined> {
        let (began, bar) = (Instant::now(), OnceLock::new());
        let progress = |done: usize, total: usize| {
            if done.is_multiple_of(64) && began.elapsed() > QUIET_FOR {
                bar.get_or_init(|| progress_bar("Reading commits", total)).set_position(done as u64);
            }
        };
        mine(&mine::Options {
            pull_refs: !method.no_pr_refs,
            paths_only: method.paths_only,
            cache: !method.no_cache,
            is_request: self.request.is_some(),
            progress: &progress,
        })
    }

    pub fn judge(&self, mined: &mut Mined, window: Window, method: &MethodArgs) -> Audit {
        let (settings, span, policy) = (&self.settings, window.span(), self.policy(method));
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
            paths_only: method.paths_only,
            filter: None,
            summary,
            reveal_squashes: (summary.squashed > 0 && !method.no_pr_refs)
                .then(|| self.repo.pull_ref_fetch_line())
                .flatten(),
            unmatched_corrections: findings.unmatched(&settings.correction, &self.repo, self.revisions, span),
            findings,
        }
    }
}

/// On standard error, and only if that is a terminal.
pub fn progress_bar(doing: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")
        .expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}
