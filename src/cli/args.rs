//! The flags that several commands share.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::audit::{Filter, Measure, Verdict};
use crate::config::{Globs, Policy};
use crate::history::Repo;
use crate::task::{Dates, FleetSpec, Method};

#[derive(clap::Args)]
pub struct RepoArg {
    /// The repository to read [default: the one you are in]
    #[arg(long, value_name = "PATH")]
    pub repo: Option<PathBuf>,
}

impl RepoArg {
    pub fn open(&self) -> Result<Repo> {
        self.repo.as_deref().map_or_else(Repo::here, Repo::open)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Window")]
pub struct WindowArgs {
    /// All history [default: the 30 days that end at the tip commit, or all of a range]
    #[arg(long, conflicts_with_all = ["month", "quarter", "since", "until"])]
    pub all: bool,
    /// One calendar month; `last` is the previous month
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

impl WindowArgs {
    pub fn dates(&self) -> Dates<'_> {
        match (&self.month, &self.quarter, self.since.as_deref(), self.until.as_deref()) {
            (Some(month), ..) => Dates::Month(month),
            (_, Some(quarter), ..) => Dates::Quarter(quarter),
            (.., None, None) if !self.all => Dates::NotGiven,
            (.., since, until) => Dates::Between(since, until),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Judging")]
pub struct MethodArgs {
    /// The policy that features must meet [default: with-tests, or what testfirst.toml says]
    #[arg(long, value_name = "with-tests|same-commit|test-first")]
    pub policy: Option<Policy>,
    /// Do not use pull-request refs to see the commits inside squash merges
    #[arg(long)]
    pub no_pr_refs: bool,
    /// Make a rough estimate from file names alone
    #[arg(long)]
    pub paths_only: bool,
    /// Neither read nor write the cache under the git directory
    #[arg(long)]
    pub no_cache: bool,
}

impl MethodArgs {
    pub fn method(&self) -> Method {
        Method {
            policy: self.policy,
            pull_refs: !self.no_pr_refs,
            paths_only: self.paths_only,
            cache: !self.no_cache,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Only features whose author's name or address contains this text (repeatable)
    #[arg(long, value_name = "TEXT")]
    author: Vec<String>,
    /// Only features that change a file in this folder or glob (repeatable)
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Only features whose main change is in this area or folder (repeatable)
    #[arg(long, value_name = "NAME")]
    area: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self) -> Result<Filter> {
        let paths = Globs::new(self.path.clone()).map_err(|error| anyhow!("--path: {error}"))?;
        Ok(Filter { authors: self.author.clone(), paths, areas: self.area.clone(), ..Filter::default() })
    }
}

/// Only for commands that list features: a rate among chosen verdicts means nothing.
#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct VerdictArgs {
    /// Only features with one of these verdicts, such as untested,test-after
    #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
    pub verdict: Vec<Verdict>,
}

#[derive(clap::Args)]
pub struct FleetArgs {
    /// A branch, a commit, or a range such as main..HEAD [default: HEAD]
    revision: Option<String>,
    /// A repository to read (repeatable) [default: the one you are in]
    #[arg(long, value_name = "PATH")]
    repo: Vec<PathBuf>,
    #[command(flatten)]
    method: MethodArgs,
    #[command(flatten)]
    filter: FilterArgs,
    /// Only features whose main change this team owns, by CODEOWNERS (repeatable)
    #[arg(long, value_name = "NAME", help_heading = "Filters")]
    team: Vec<String>,
}

impl FleetArgs {
    pub fn spec(&self) -> Result<FleetSpec<'_>> {
        Ok(FleetSpec {
            repos: &self.repo,
            revision: self.revision.as_deref(),
            method: self.method.method(),
            filter: Filter { teams: self.team.clone(), ..self.filter.filter()? },
        })
    }
}

#[derive(clap::Args)]
pub struct RateArg {
    /// The rate to show first: with-tests, test-first or compliance [default: set by the policy]
    #[arg(long, value_name = "RATE")]
    pub rate: Option<Measure>,
}

#[derive(clap::Args)]
pub struct CoverageArg {
    /// A coverage report: LCOV, Cobertura, JaCoCo, Clover or a Go profile (repeatable)
    #[arg(long, value_name = "FILE")]
    pub coverage: Vec<PathBuf>,
}
