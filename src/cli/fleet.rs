//! One or more repositories, audited over one window and through one filter.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::scope::{MethodArgs, Target, WindowArgs};
use crate::audit::{Audit, Filter, Verdict, Window};
use crate::config::Globs;
use crate::history::Repo;
use crate::mine::Focus;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Only features whose author's name or address holds this text (repeatable)
    #[arg(long, value_name = "TEXT")]
    author: Vec<String>,
    /// Only features that change a file in this folder or glob (repeatable)
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self) -> Result<Filter> {
        let paths = Globs::new(self.path.clone()).map_err(|error| anyhow!("--path: {error}"))?;
        Ok(Filter { authors: self.author.clone(), paths, verdicts: Vec::new() })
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
}

pub struct Fleet {
    /// Never empty. Audits come in this order.
    pub targets: Vec<Target>,
    names: Vec<String>,
    filter: Filter,
    pub method: MethodArgs,
}

impl FleetArgs {
    pub fn open(&self) -> Result<Fleet> {
        let revision = self.revision.as_deref();
        let open = |path: &PathBuf| {
            let target = Target::new(Repo::open(path)?, revision);
            if self.repo.len() > 1 { target.with_context(|| path.display().to_string()) } else { target }
        };
        let targets = match self.repo[..] {
            [] => vec![Target::new(Repo::here()?, revision)?],
            _ => self.repo.iter().map(open).collect::<Result<_>>()?,
        };
        Ok(Fleet {
            names: distinct_names(&targets)?,
            targets,
            filter: self.filter.filter()?,
            method: self.method.clone(),
        })
    }
}

/// Each repository's name, behind as many of its parent folders as it takes to tell it from the others.
fn distinct_names(targets: &[Target]) -> Result<Vec<String>> {
    let folders = |target: &Target| -> Vec<String> {
        let root = target.repo.workdir().unwrap_or(target.repo.git_dir());
        let parents = root.ancestors().skip(1).filter_map(Path::file_name);
        [target.repo.name()].into_iter().chain(parents.map(|name| name.to_string_lossy().into())).collect()
    };
    let all: Vec<Vec<String>> = targets.iter().map(folders).collect();
    let name = |own: &Vec<String>| {
        let is_unique =
            |&depth: &usize| all.iter().filter(|other| other.starts_with(&own[..depth])).count() == 1;
        let copies = all.iter().filter(|other| *other == own).count();
        ensure!(copies == 1, "the repository {} is given twice; leave one --repo out", own[0]);
        let depth = (1..own.len()).find(is_unique).unwrap_or(own.len());
        Ok(own[..depth].iter().rev().cloned().collect::<Vec<_>>().join("/"))
    };
    all.iter().map(name).collect()
}

impl Fleet {
    pub fn with_verdicts(mut self, args: &VerdictArgs) -> Self {
        self.filter.verdicts.clone_from(&args.verdict);
        self
    }

    /// When the newest of the tips was committed.
    pub fn tip_time(&self) -> i64 {
        self.targets.iter().map(|target| target.tip_time).max().unwrap_or_default()
    }

    /// Whether neither dates nor a range were given.
    pub fn is_default(&self, window: &WindowArgs) -> bool {
        !window.is_given() && self.targets[0].revisions.base.is_none()
    }

    /// In the first repository's time zone.
    pub fn window(&self, args: &WindowArgs) -> Result<Window> {
        let window = args.window(&self.targets[0])?;
        Ok(if self.is_default(args) { Window::ending_at(self.tip_time(), window.timezone) } else { window })
    }

    /// The window to compare with. A range has no past of its own.
    pub fn previous(&self, window: &Window) -> Option<Window> {
        window.previous().filter(|_| self.targets[0].revisions.base.is_none())
    }

    pub fn audit(&self, window: &Window) -> Result<Vec<Audit>> {
        let audit = |(target, name): (&Target, &String)| {
            let audit = if self.targets.len() == 1 {
                target.audit(window.clone(), &self.method)?
            } else {
                // Unlike `Target::audit`, this frees each repository's facts before the next is read.
                let mined = target.mine(&Focus::Landed(window.span()), &self.method);
                target.judge(&mut mined.with_context(|| name.clone())?, window.clone(), &self.method)
            };
            Ok(self.filter.apply(Audit { repository: name.clone(), ..audit }))
        };
        self.targets.iter().zip(&self.names).map(audit).collect()
    }

    /// Audits the first of `windows` that the clones hold: a shallow one may lack the longer ones.
    pub fn audit_longest(&self, windows: &[Window]) -> Result<Vec<Audit>> {
        let is_shallow = self.targets.iter().any(|target| target.repo.is_shallow());
        match self.audit(&windows[0]) {
            Err(_) if is_shallow && windows.len() > 1 => self.audit_longest(&windows[1..]),
            audits => audits,
        }
    }
}
